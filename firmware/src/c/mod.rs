//! The parts of C's library that are only calculation, as glibc does them.

mod print;
mod random;
mod scan;

pub(crate) use print::{Arguments, print, print_float};
pub(crate) use random::Random;
pub(crate) use scan::{Scanned, float, integer, is_space, scan};

/// Takes the decimal number at the start of `text`, if there is one.
fn take_number(text: &mut &[u8]) -> Option<usize> {
    let digits = text.split_off(..text.iter().take_while(|byte| byte.is_ascii_digit()).count())?;
    let add = |number: usize, digit: &u8| number.saturating_mul(10).saturating_add((digit - b'0').into());
    (!digits.is_empty()).then(|| digits.iter().fold(0, add))
}

/// Takes the first byte of `text`, if it is one of these.
fn take_any(text: &mut &[u8], wanted: &[u8]) -> Option<u8> {
    let first = *text.first().filter(|byte| wanted.contains(byte))?;
    *text = &text[1..];
    Some(first)
}

/// Takes a length modifier, and gives the bytes in the integer that it names. A `long` has `word`.
fn take_size(format: &mut &[u8], word: usize) -> usize {
    match take_any(format, b"hlLqjzt") {
        Some(b'h') => take_any(format, b"h").map_or(2, |_| 1),
        Some(b'l') => take_any(format, b"l").map_or(word, |_| 8),
        Some(b'z' | b't') => word,
        Some(_) => 8,
        None => 4,
    }
}
