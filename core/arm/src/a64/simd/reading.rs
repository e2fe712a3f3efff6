//! Reads SIMD&FP operands, and puts them as `syntax` would print them.

use orrery_isa::table::{Reader, Reading, Stuck};

use super::syntax::list;
use crate::a64::operands::{general, numbered};

/// `s0` or `v0.4s`, whose number goes into `field`.
pub(crate) fn read_vector(reader: &mut Reader<'_>, field: usize) -> Result<Reading, Stuck> {
    let number =
        numbered(reader.word(), "bhsdqv").ok_or(Stuck::Expected("a floating-point or vector register"))?;
    reader.set(field, number);
    if reader.eat(".") {
        reader.word();
    }
    Ok(Reading::AsWritten)
}

/// The number and the suffix of `v0.4s`.
fn suffixed<'a>(reader: &mut Reader<'a>, expected: &'static str) -> Result<(u32, &'a str), Stuck> {
    let number = numbered(reader.word(), "v").filter(|_| reader.eat(".")).ok_or(Stuck::Expected(expected))?;
    Ok((number, reader.word()))
}

/// The size and the `[1]` that pick a lane, if that follows. A count of lanes is passed over.
fn subscript<'a>(reader: &mut Reader<'_>, suffix: &'a str) -> Result<Option<(&'a str, i64)>, Stuck> {
    if !reader.eat("[") {
        return Ok(None);
    }
    let index = reader.number()?;
    let size = suffix.trim_start_matches(|c: char| c.is_ascii_digit());
    if reader.eat("]") { Ok(Some((size, index))) } else { Err(Stuck::Expected("an index and `]`")) }
}

/// `v0.s[1]`, whose number may have a field to itself.
pub(crate) fn read_indexed(reader: &mut Reader<'_>, field: Option<usize>) -> Result<Reading, Stuck> {
    const LANE: &str = "a lane such as `v0.s[1]`";
    let (number, suffix) = suffixed(reader, LANE)?;
    let (size, index) = subscript(reader, suffix)?.ok_or(Stuck::Expected(LANE))?;
    if let Some(field) = field {
        reader.set(field, number);
    }
    Ok(Reading::Text(format!("v{number}.{size}[{index}]")))
}

/// `{v0.4s, v1.4s}` or `{v0.4s-v3.4s}`, and perhaps a lane of those.
pub(super) fn read_list(reader: &mut Reader<'_>) -> Result<Reading, Stuck> {
    const LIST: &str = "a list of consecutive registers such as `{v0.4s, v1.4s}`";
    if !reader.eat("{") {
        return Err(Stuck::Expected(LIST));
    }
    let (first, suffix) = suffixed(reader, LIST)?;
    let mut count = 1;
    while !reader.eat("}") {
        let is_range = reader.eat("-");
        if !is_range && !reader.eat(",") {
            return Err(Stuck::Expected(LIST));
        }
        let (next, next_suffix) = suffixed(reader, LIST)?;
        let new_count = (next + 32 - first) % 32 + 1;
        if next_suffix != suffix || new_count <= count || !is_range && new_count != count + 1 {
            return Err(Stuck::Expected(LIST));
        }
        count = new_count;
    }
    reader.set(0, first);
    Ok(Reading::Text(match subscript(reader, suffix)? {
        Some((size, index)) => format!("{}[{index}]", list(first as u8, count as u8, size)),
        None => list(first as u8, count as u8, suffix),
    }))
}

/// What follows the address of a structure: nothing, a register, or the size of the transfer.
pub(super) fn read_step(reader: &mut Reader<'_>) -> Result<Reading, Stuck> {
    let is_indexed = reader.eat(",");
    reader.set(0, is_indexed.into());
    let (m, text) = match general(reader.peek()) {
        _ if !is_indexed => (0, String::new()),
        Some(m) => (m, format!(", {}", reader.word())),
        None => (31, format!(", #{}", reader.number()?)),
    };
    reader.set(1, m);
    Ok(Reading::Text(text))
}

/// Signed or not.
pub(super) fn read_byte(reader: &mut Reader<'_>) -> Result<Reading, Stuck> {
    let value = reader.number()?;
    Ok(Reading::Number(if (-128..0).contains(&value) { value & 0xff } else { value }))
}
