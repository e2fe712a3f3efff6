//! Ways of writing and reading operands that several groups share. They follow GNU binutils.

use orrery_isa::table::Style::{self, Address, UnlessZero};
use orrery_isa::table::{Operand, OperandKind as Kind, Reader, Reading, Stuck};

use crate::flags::Cond;

pub(super) const OPERANDS: &[Kind] = &[
    // `{x:n}`, `{w:n}`, and `{r:s,n}`, which is an X register if `s` is not zero.
    Kind::text("x", |o| register(true, o.fields[0].value), |r| read_register(r, 0)),
    Kind::text("w", |o| register(false, o.fields[0].value), |r| read_register(r, 0)),
    Kind::text("r", |o| register(o.unsigned(0) != 0, o.fields[1].value), |r| read_register(r, 1)),
    // The same, where 31 is the stack pointer.
    Kind::text("xsp", |o| register_or_sp(true, o.fields[0].value), |r| read_register_or_sp(r, 0)),
    Kind::text(
        "rsp",
        |o| register_or_sp(o.unsigned(0) != 0, o.fields[1].value),
        |r| read_register_or_sp(r, 1),
    ),
    Kind::text("cond", |o| Cond(o.fields[0].value).name().into(), read_condition),
    // A signed count of words from this instruction.
    Kind::number("label", Address, |o| (o.pc as i64).wrapping_add(o.signed(0) * 4)),
    // `{index:m,o,S,z}`: the register offset of an access of `1 << z` bytes.
    Kind::text("index", index, read_index),
    // `{scaled:i,z}`: an offset that counts such accesses.
    Kind::number("scaled", OFFSET, |o| o.unsigned(0) << o.unsigned(1)),
    Kind::number("doublewords", OFFSET, |o| o.unsigned(0) * 8),
    Kind::number("unscaled", OFFSET, |o| o.signed(0)),
    // A pair's offset counts registers of `4 << z` bytes, or words if there is no `z`.
    Kind::number("pair_scaled", OFFSET, pair_bytes),
    Kind::number("pair_index", Style::Decimal, pair_bytes),
    // The shift of an immediate, by whole bytes, halfwords or 12 bits.
    Kind::number("lsl8", SHIFT, |o| 8 * o.unsigned(0)),
    Kind::number("lsl12", SHIFT, |o| 12 * o.unsigned(0)),
    Kind::number("lsl16", SHIFT, |o| 16 * o.unsigned(0)),
    // Operands that can only be zero.
    Kind::number("zero", Style::Decimal, |_| 0),
    Kind::number("no_offset", OFFSET, |_| 0),
    Kind::number("no_shift", SHIFT, |_| 0),
];

const GENERAL: &str = "a general register";
const OFFSET: Style = UnlessZero(", #");
const SHIFT: Style = UnlessZero(", lsl #");

pub(super) const EXTENDS: [&str; 8] = ["uxtb", "uxth", "uxtw", "uxtx", "sxtb", "sxth", "sxtw", "sxtx"];

pub(super) fn synonym(word: &str) -> Option<&'static str> {
    Some(match word {
        "ip0" => "x16",
        "ip1" => "x17",
        "fp" => "x29",
        "lr" => "x30",
        "hs" => "cs",
        "lo" => "cc",
        _ => return None,
    })
}

pub(super) fn is_register(word: &str) -> bool {
    general(word).or(numbered(word, "bhsdqv")).is_some() || matches!(word, "sp" | "wsp")
}

/// The number of a register that begins with one of `letters`.
pub(super) fn numbered(word: &str, letters: &str) -> Option<u32> {
    word.strip_prefix(|c| letters.contains(c))?.parse().ok().filter(|&number| number < 32)
}

pub(super) fn general(word: &str) -> Option<u32> {
    if matches!(word, "xzr" | "wzr") { Some(31) } else { numbered(word, "xw").filter(|&number| number != 31) }
}

pub(super) fn register(wide: bool, number: u32) -> String {
    let letter = if wide { 'x' } else { 'w' };
    if number == 31 { format!("{letter}zr") } else { format!("{letter}{number}") }
}

pub(super) fn read_register(reader: &mut Reader<'_>, field: usize) -> Result<Reading, Stuck> {
    if matches!(reader.peek(), "sp" | "wsp") {
        reader.word();
        return Ok(Reading::Unfit("a register other than the stack pointer"));
    }
    read_general(reader, field).map(|()| Reading::AsWritten)
}

/// Sets the number alone, whatever the width.
pub(super) fn read_general(reader: &mut Reader<'_>, field: usize) -> Result<(), Stuck> {
    let number = general(reader.word()).ok_or(Stuck::Expected(GENERAL))?;
    reader.set(field, number);
    Ok(())
}

fn register_or_sp(wide: bool, number: u32) -> String {
    match (number, wide) {
        (31, true) => "sp".into(),
        (31, false) => "wsp".into(),
        _ => register(wide, number),
    }
}

fn read_register_or_sp(reader: &mut Reader<'_>, field: usize) -> Result<Reading, Stuck> {
    let number = match reader.word() {
        "sp" | "wsp" => 31,
        "xzr" | "wzr" => return Ok(Reading::Unfit("a register other than the zero register")),
        word => general(word).ok_or(Stuck::Expected(GENERAL))?,
    };
    reader.set(field, number);
    Ok(Reading::AsWritten)
}

pub(super) fn read_condition(reader: &mut Reader<'_>) -> Result<Reading, Stuck> {
    if reader.word().is_empty() {
        Err(Stuck::Expected("a condition such as `eq`"))
    } else {
        Ok(Reading::AsWritten)
    }
}

fn pair_bytes(operand: &Operand<'_>) -> i64 {
    operand.signed(0) << (2 + operand.fields.get(1).map_or(0, |size| size.value))
}

fn index(operand: &Operand<'_>) -> String {
    let [m, option, scaled, size] = operand.values();
    let m = register(option & 1 != 0, m);
    match (option, scaled) {
        (3, 0) => m,
        (3, _) => format!("{m}, lsl #{size}"),
        (_, 0) => format!("{m}, {}", EXTENDS[option as usize]),
        _ => format!("{m}, {} #{size}", EXTENDS[option as usize]),
    }
}

/// A shift by zero is as good as none, except for bytes, where it has an encoding of its own.
fn read_index(reader: &mut Reader<'_>) -> Result<Reading, Stuck> {
    let m = reader.peek();
    read_general(reader, 0)?;
    if !reader.eat(",") {
        return Ok(Reading::AsWritten);
    }
    let extension = reader.word();
    let amount = if extension == "lsl" || reader.has_more() { Some(reader.number()?) } else { None };
    Ok(Reading::Text(match amount.filter(|&amount| amount != 0 || reader.field(3) == 0) {
        Some(amount) => format!("{m}, {extension} #{amount}"),
        None if extension == "lsl" => m.into(),
        None => format!("{m}, {extension}"),
    }))
}
