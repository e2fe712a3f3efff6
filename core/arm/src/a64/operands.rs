//! Ways of writing operands that several groups share. They follow GNU objdump.

use orrery_isa::table::{Operand, OperandKind};

use crate::flags::Cond;

pub(super) const OPERANDS: &[OperandKind] = &[
    // `{x:n}`, `{w:n}`, and `{r:s,n}`, which is an X register if `s` is not zero.
    OperandKind { name: "x", print: |o| register(true, o.fields[0].value) },
    OperandKind { name: "w", print: |o| register(false, o.fields[0].value) },
    OperandKind { name: "r", print: |o| register(o.fields[0].value != 0, o.fields[1].value) },
    // The same, where 31 is the stack pointer.
    OperandKind { name: "xsp", print: |o| register_or_sp(true, o.fields[0].value) },
    OperandKind { name: "rsp", print: |o| register_or_sp(o.fields[0].value != 0, o.fields[1].value) },
    OperandKind { name: "cond", print: |o| Cond(o.fields[0].value).name().into() },
    // A signed count of words from this instruction.
    OperandKind {
        name: "label",
        print: |o| format!("{:#x}", o.pc.wrapping_add_signed(o.fields[0].signed() * 4)),
    },
    // `{index:m,o,S,z}`: the register offset of an access of `1 << z` bytes.
    OperandKind { name: "index", print: index },
];

pub(super) const EXTENDS: [&str; 8] = ["uxtb", "uxth", "uxtw", "uxtx", "sxtb", "sxth", "sxtw", "sxtx"];

pub(super) fn register(wide: bool, number: u32) -> String {
    let letter = if wide { 'x' } else { 'w' };
    if number == 31 { format!("{letter}zr") } else { format!("{letter}{number}") }
}

fn register_or_sp(wide: bool, number: u32) -> String {
    match (number, wide) {
        (31, true) => "sp".into(),
        (31, false) => "wsp".into(),
        _ => register(wide, number),
    }
}

/// The `, #offset` of an address, which is left out when zero.
pub(super) fn offset(bytes: i64) -> String {
    if bytes == 0 { String::new() } else { format!(", #{bytes}") }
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
