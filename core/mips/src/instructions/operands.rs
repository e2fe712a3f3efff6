//! How operands are written and read.

use orrery_isa::table::Style::{Address, Hex};
use orrery_isa::table::{Operand, OperandKind as Kind, Reader, Reading, Stuck};

use super::branch::REGION;
use crate::slots::GPR_NAMES;

const CONDITIONS: [&str; 16] = [
    "f", "un", "eq", "ueq", "olt", "ult", "ole", "ule", "sf", "ngle", "seq", "ngl", "lt", "nge", "le", "ngt",
];

pub(super) const KINDS: &[Kind] = &[
    Kind::text("r", print_general, |r| read_general(r, &[0])),
    // One register that goes into two fields.
    Kind::text("twice", print_general, |r| read_general(r, &[0, 1])),
    Kind::text("zero", |_| "$zero".into(), read_zero),
    Kind::text("f", |o| format!("$f{}", o.unsigned(0)), read_float),
    Kind::text("fcc", |o| format!("$fcc{}", o.unsigned(0)), read_flag),
    Kind::text("condition", |o| CONDITIONS[o.fields[0].value as usize].into(), |_| Ok(Reading::AsWritten)),
    Kind::number("relative", Address, |o| (o.pc as i64).wrapping_add(4 + 4 * o.signed(0))),
    Kind::number("region", Address, |o| (o.pc.wrapping_add(4) & REGION) as i64 | o.unsigned(0) << 2),
    Kind::number("plus1", Hex, |o| o.unsigned(0) + 1),
    Kind::number("plus32", Hex, |o| o.unsigned(0) + 32),
    Kind::number("plus33", Hex, |o| o.unsigned(0) + 33),
    // The size of a bit field, from its highest and lowest bits.
    Kind::number("span", Hex, |o| o.unsigned(0) + 1 - o.unsigned(1)),
    Kind::number("span32", Hex, |o| o.unsigned(0) + 33 - o.unsigned(1)),
];

pub(super) fn synonym(word: &str) -> Option<&'static str> {
    Some(match word {
        "$fp" => "$s8",
        "$kt0" => "$k0",
        "$kt1" => "$k1",
        "$ta0" => "$a4",
        "$ta1" => "$a5",
        "$ta2" => "$a6",
        "$ta3" => "$a7",
        _ => return None,
    })
}

pub(super) fn is_register(word: &str) -> bool {
    general(word).or(numbered(word, "$f")).or(numbered(word, "$fcc")).is_some()
}

fn numbered(word: &str, prefix: &str) -> Option<u32> {
    word.strip_prefix(prefix)?.parse().ok().filter(|&number| number < 32)
}

fn general(word: &str) -> Option<u32> {
    let name = word.strip_prefix('$')?;
    numbered(word, "$").or_else(|| Some(GPR_NAMES.iter().position(|&known| known == name)? as u32))
}

fn print_general(operand: &Operand<'_>) -> String {
    format!("${}", GPR_NAMES[operand.fields[0].value as usize])
}

fn read_general(reader: &mut Reader<'_>, fields: &[usize]) -> Result<Reading, Stuck> {
    let number = general(reader.word()).ok_or(Stuck::Expected("a general register"))?;
    fields.iter().for_each(|&field| reader.set(field, number));
    Ok(Reading::Done)
}

fn read_zero(reader: &mut Reader<'_>) -> Result<Reading, Stuck> {
    if general(reader.word()) == Some(0) { Ok(Reading::Done) } else { Err(Stuck::Expected("`$zero`")) }
}

fn read_float(reader: &mut Reader<'_>) -> Result<Reading, Stuck> {
    let number = numbered(reader.word(), "$f").ok_or(Stuck::Expected("a register from `$f0` to `$f31`"))?;
    reader.set(0, number);
    Ok(Reading::Done)
}

fn read_flag(reader: &mut Reader<'_>) -> Result<Reading, Stuck> {
    let word = reader.word();
    let number = numbered(word, "$fcc").or(numbered(word, ""));
    Ok(Reading::Field(0, number.ok_or(Stuck::Expected("a flag from `$fcc0` to `$fcc7`"))?.into()))
}
