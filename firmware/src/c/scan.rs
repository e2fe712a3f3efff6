//! Reading numbers from text, and `scanf`'s formats.

use super::{take_any, take_number, take_size};

pub(crate) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

fn skip_while(text: &mut &[u8], test: impl Fn(u8) -> bool) -> usize {
    let count = text.iter().take_while(|&&byte| test(byte)).count();
    *text = &text[count..];
    count
}

/// As `strtol`, though with room for any 64-bit number: the value, and how much of `text` it took.
pub(crate) fn integer(text: &[u8], base: u32) -> (i128, usize) {
    let rest = &mut &text[..];
    skip_while(rest, is_space);
    let sign = if take_any(rest, b"+-") == Some(b'-') { -1 } else { 1 };
    let base = match (base, *rest) {
        (0 | 16, [b'0', b'x' | b'X', digit, ..]) if digit.is_ascii_hexdigit() => {
            *rest = &rest[2..];
            16
        }
        (0, [b'0', ..]) => 8,
        (0, _) => 10,
        (2..=36, _) => base,
        _ => return (0, 0),
    };
    let digits = rest.iter().map_while(|&byte| char::from(byte).to_digit(base));
    let value = digits
        .clone()
        .fold(0, |value: i128, digit| (value * i128::from(base) + i128::from(digit)).min(1 << 64));
    match digits.count() {
        0 => (0, 0),
        count => (sign * value, text.len() - rest.len() + count),
    }
}

/// As `strtod`, for decimal numbers: the value, and how much of `text` it took.
pub(crate) fn float(text: &[u8]) -> (f64, usize) {
    const LONGEST: usize = 400;
    let rest = &mut &text[..];
    let spaces = skip_while(rest, is_space);
    let length =
        rest.iter().take(LONGEST).take_while(|&&byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte));
    let number = |length| Some((str::from_utf8(&rest[..length]).ok()?.parse().ok()?, spaces + length));
    (1..=length.count()).rev().find_map(number).unwrap_or((0.0, 0))
}

/// What a conversion stores.
#[derive(Debug, PartialEq)]
pub(crate) enum Scanned {
    /// Its size in bytes, and its bits.
    Number(usize, u64),
    Bytes(Vec<u8>),
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Scan {
    pub values: Vec<Scanned>,
    /// What `scanf` returns.
    pub result: i32,
    /// How much of the input it took.
    pub used: usize,
    /// More input could have made a difference.
    pub wants_more: bool,
}

/// `word` is the bytes in a `long`.
pub(crate) fn scan(mut format: &[u8], text: &[u8], word: usize) -> Scan {
    let (mut scan, input) = (Scan::default(), &mut &text[..]);
    let mut step = |format: &mut &[u8], input: &mut &[u8], byte: u8| {
        if is_space(byte) {
            skip_while(input, is_space);
            scan.wants_more |= input.is_empty();
            return Some(());
        }
        if byte != b'%' || take_any(format, b"%").is_some() {
            scan.wants_more |= input.is_empty();
            return take_any(input, &[byte]).map(drop);
        }
        let (keeps, width) = (take_any(format, b"*").is_none(), take_number(format));
        let (is_long, size) = (format.starts_with(b"l"), take_size(format, word));
        let kind = *format.split_off_first()?;
        if kind == b'n' {
            scan.values.extend(keeps.then_some(Scanned::Number(size, (text.len() - input.len()) as u64)));
            return Some(());
        }
        if !b"c[".contains(&kind) {
            skip_while(input, is_space);
        }
        let width = width.unwrap_or(if kind == b'c' { 1 } else { usize::MAX });
        let field = &input[..input.len().min(width)];
        let converted =
            convert(kind, if is_long && b"feg".contains(&kind) { 8 } else { size }, word, format, field);
        let length = converted.as_ref().map_or(0, |&(_, length)| length);
        let is_number = !b"cs[".contains(&kind);
        // A number may go on until a space, even if what there is of it so far makes no sense.
        scan.wants_more |=
            field.len() < width && field[length..].iter().all(|&byte| is_number && !is_space(byte));
        let (value, _) = converted.filter(|_| length != 0)?;
        *input = &input[length..];
        scan.values.extend(keeps.then_some(value));
        scan.result += i32::from(keeps);
        Some(())
    };
    let mut failed = false;
    while !failed && let Some(&byte) = format.split_off_first() {
        failed = step(&mut format, input, byte).is_none();
    }
    if failed && scan.result == 0 && input.is_empty() {
        scan.result = -1;
    }
    Scan { used: text.len() - input.len(), ..scan }
}

/// The value at the start of `field`, and its length there.
fn convert(kind: u8, size: usize, word: usize, format: &mut &[u8], field: &[u8]) -> Option<(Scanned, usize)> {
    let whole = |base| {
        let (value, length) = integer(field, base);
        // It saturates as a `long` does, or a `long long`.
        let half = 1 << (8 * size.max(word) - 1);
        let most = if b"di".contains(&kind) { half - 1 } else { 2 * half - 1 };
        (Scanned::Number(size, value.clamp(-half, most) as u64), length)
    };
    let string = |test: &dyn Fn(u8) -> bool| {
        let length = skip_while(&mut &field[..], test);
        (Scanned::Bytes([&field[..length], b"\0"].concat()), length)
    };
    Some(match kind {
        b'd' | b'u' => whole(10),
        b'i' => whole(0),
        b'o' => whole(8),
        b'x' | b'X' => whole(16),
        b'f' | b'e' | b'g' => match float(field) {
            (value, length) if size == 8 => (Scanned::Number(8, value.to_bits()), length),
            (value, length) => (Scanned::Number(4, (value as f32).to_bits().into()), length),
        },
        b'c' => (Scanned::Bytes(field.to_vec()), field.len()),
        b's' => string(&|byte| !is_space(byte)),
        b'[' => {
            let excludes = take_any(format, b"^").is_some();
            let set = format.split_off(..1 + format.get(1..)?.iter().position(|&byte| byte == b']')?)?;
            take_any(format, b"]");
            let mut members = [false; 256];
            for (index, &byte) in set.iter().enumerate() {
                let is_range = byte == b'-' && (1..set.len() - 1).contains(&index);
                let range = if is_range { set[index - 1]..=set[index + 1] } else { byte..=byte };
                range.for_each(|member| members[usize::from(member)] = true);
            }
            string(&|byte| members[usize::from(byte)] != excludes)
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::Scanned::{Bytes, Number};
    use super::*;

    #[test]
    fn formats_read_what_glibc_reads() {
        let read = scan(b"%d,%lx %c%lf %3s%*s %[^\n]", b" -7,0x1f z2.5e1 abcdef the rest\nmore", 8);
        let text = |text: &str| Bytes(text.into());
        let numbers = [Number(4, -7i64 as u64), Number(8, 31), text("z"), Number(8, 25f64.to_bits())];
        assert_eq!(read.values[..4], numbers);
        assert_eq!(read.values[4..], [text("abc\0"), text("the rest\0")]);
        assert_eq!((read.result, read.used, read.wants_more), (6, 31, false));
    }

    #[test]
    fn it_asks_for_more_only_when_that_could_matter() {
        let cases =
            [("12", 1, true), ("12\n", 1, false), ("-", 0, true), ("x\n", 0, false), (" \n", -1, true)];
        for (input, result, wants_more) in cases {
            let read = scan(b"%d", input.as_bytes(), 8);
            assert_eq!((read.result, read.wants_more), (result, wants_more), "{input:?}");
        }
    }
}
