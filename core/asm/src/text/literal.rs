//! The values of numbers, characters and strings.

use super::encoding::raw_byte;
use crate::Dialect;
use crate::problem::{Outcome, Problem, quoted};

pub(crate) fn integer(text: &str, dialect: Dialect) -> Outcome<i64> {
    let has_octal = matches!(dialect, Dialect::Gnu | Dialect::Mars | Dialect::WinMips64);
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x' | b'X', _, ..] => (&text[2..], 16),
        [b'0', b'b' | b'B', _, ..] => (&text[2..], 2),
        [b'0', ..] if has_octal && (dialect == Dialect::Gnu || !text.contains(['8', '9'])) => (text, 8),
        _ => (text, 10),
    };
    u64::from_str_radix(digits, radix).map(u64::cast_signed).map_err(|_| {
        if digits.chars().all(|digit| digit.is_digit(radix)) {
            return Problem::about(text, "does not fit in 64 bits");
        }
        let problem = Problem::about(text, "is not a whole number");
        match text.strip_suffix(['h', 'H']) {
            Some(digits) => {
                problem.suggest(format!("hexadecimal is written {}", quoted(&format!("0x{digits}"))))
            }
            None if text.parse::<f64>().is_err() => problem,
            None if radix == 8 && !text.contains('.') => problem.suggest("a leading 0 makes a number octal"),
            None => problem.suggest("keep a fraction in memory, with `.float` or `.double`"),
        }
    })
}

/// The bits of a floating-point number of 4 or 8 bytes.
pub(crate) fn float(text: &str, size: usize) -> Outcome<u64> {
    // EduMIPS64 has names for the special values.
    let plain = match (text.to_ascii_uppercase().as_str(), size) {
        ("QNAN", 8) => return Ok(0x7ff7_ffff_ffff_ffff),
        ("SNAN", 8) => return Ok(0x7fff_ffff_ffff_ffff),
        ("POSITIVEINFINITY", _) => "inf",
        ("NEGATIVEINFINITY", _) => "-inf",
        ("POSITIVEZERO", _) => "0",
        ("NEGATIVEZERO", _) => "-0",
        _ => ["0r", "0f", "0d"].iter().find_map(|prefix| text.strip_prefix(prefix)).unwrap_or(text),
    };
    let parse = |text: &str| match size {
        4 => text.parse::<f32>().ok().map(|value| value.to_bits().into()),
        _ => text.parse::<f64>().ok().map(f64::to_bits),
    };
    parse(plain).or_else(|| parse(text.strip_suffix(['f', 'F', 'd', 'D'])?)).ok_or_else(|| {
        Problem::about(text, "is not a floating-point number").suggest("write it as 2.5 or -1e9")
    })
}

pub(crate) fn character(text: &str) -> Outcome<i64> {
    let inside = &text[1..];
    let inside = inside.strip_suffix('\'').filter(|it| !matches!(*it, "\\")).unwrap_or(inside);
    match (inside.chars().next(), unescape(inside, Dialect::Gnu).as_slice()) {
        (_, &[byte]) => Ok(byte.into()),
        (Some(wide), _) if wide.len_utf8() == inside.len() => Ok(u32::from(wide).into()),
        _ => Err(Problem::about(text, "is not one character").suggest("a string goes in double quotes")),
    }
}

pub(crate) fn string(text: &str, dialect: Dialect) -> Outcome<Vec<u8>> {
    let quote = if dialect == Dialect::WinMips64 && text.starts_with('\'') { '\'' } else { '"' };
    let Some(rest) = text.strip_prefix(quote) else {
        return Err(Problem::unexpected(text, "a string in double quotes"));
    };
    let is_closed = |inside: &&str| (inside.len() - inside.trim_end_matches('\\').len()).is_multiple_of(2);
    match rest.strip_suffix(quote).filter(is_closed) {
        Some(inside) => Ok(unescape(inside, dialect)),
        None if rest.contains(['“', '”']) => Err(Problem::curly(text)),
        None => Err(Problem::new("this string has no closing quote")
            .at(text)
            .suggest("end it on the same line; write `\\n` for a new line and `\\\"` for a quote")),
    }
}

fn unescape(text: &str, dialect: Dialect) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text;
    while let Some(character) = rest.chars().next() {
        rest = &rest[character.len_utf8()..];
        if let Some(byte) = raw_byte(character) {
            bytes.push(byte);
        } else if character != '\\' {
            bytes.extend(character.encode_utf8(&mut [0; 4]).bytes());
        } else if let Some((byte, length)) = escape(rest, dialect) {
            bytes.push(byte);
            rest = &rest[length..];
        }
    }
    bytes
}

/// The byte that the text after a backslash means, and how much of the text that takes.
/// An unknown escape is the character itself.
fn escape(text: &str, dialect: Dialect) -> Option<(u8, usize)> {
    let number = |skip: usize, radix: u32, most: usize| {
        let end = skip + text[skip..].chars().take(most).take_while(|it| it.is_digit(radix)).count();
        Some((u32::from_str_radix(&text[skip..end], radix).ok()? as u8, end))
    };
    let byte = match (*text.as_bytes().first()?, dialect) {
        (b'\\', _) => b'\\',
        (b'n', _) => b'\n',
        (_, Dialect::WinMips64) => return None,
        (b't', _) => b'\t',
        (b'r', _) => b'\r',
        (b'b', _) => 8,
        (b'f', _) => 12,
        (b'0', Dialect::Mars | Dialect::EduMips64) => 0,
        (_, Dialect::Mars) => return None,
        (b'v', _) => 11,
        (b'x' | b'X', _) => return number(1, 16, 2),
        _ => return number(0, 8, 3),
    };
    Some((byte, 1))
}
