//! Reads the immediates that A64 and AArch32 write alike.

use orrery_isa::table::{Reader, Reading, Stuck};

use super::immediate::{byte_mask, expand_float};

/// Sets the field to the byte that `expands` to the operand.
fn expanded(reader: &mut Reader<'_>, expands: impl Fn(u8) -> bool, wanted: &'static str) -> Reading {
    let Some(byte) = (0..=u8::MAX).find(|&byte| expands(byte)) else { return Reading::Unfit(wanted) };
    reader.set(0, byte.into());
    Reading::Done
}

pub(crate) fn read_byte_mask(reader: &mut Reader<'_>) -> Result<Reading, Stuck> {
    let value = reader.number()? as u64;
    Ok(expanded(reader, |byte| byte_mask(byte) == value, "a number whose every byte is 0x00 or 0xff"))
}

/// In decimal, or as the bits of a single or a double in hexadecimal.
pub(crate) fn read_float(reader: &mut Reader<'_>) -> Result<Reading, Stuck> {
    let text = reader.expression();
    let value = match text.strip_prefix("0x").and_then(|digits| u64::from_str_radix(digits, 16).ok()) {
        Some(bits) => u32::try_from(bits).map_or(f64::from_bits(bits), |bits| f32::from_bits(bits).into()),
        None => text.parse().map_err(|_| Stuck::Expected("a floating-point number"))?,
    };
    let wanted = "a number from 0.125 to 31, of either sign, with at most five significant bits";
    Ok(expanded(reader, |byte| expand_float(byte) == value, wanted))
}

pub(crate) fn read_zero(reader: &mut Reader<'_>) -> Result<Reading, Stuck> {
    if reader.expression().parse().map(f64::to_bits) == Ok(0) {
        Ok(Reading::Done)
    } else {
        Err(Stuck::Expected("`#0.0`"))
    }
}
