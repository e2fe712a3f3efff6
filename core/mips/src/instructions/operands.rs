//! How operands are written.

use orrery_isa::table::{Operand, OperandKind};

use super::branch::REGION;
use crate::slots::GPR_NAMES;

const CONDITIONS: [&str; 16] = [
    "f", "un", "eq", "ueq", "olt", "ult", "ole", "ule", "sf", "ngle", "seq", "ngl", "lt", "nge", "le", "ngt",
];

const fn kind(name: &'static str, print: fn(&Operand<'_>) -> String) -> OperandKind {
    OperandKind { name, print }
}

fn first(operand: &Operand<'_>) -> u32 {
    operand.fields[0].value
}

/// The size of a bit field, from its highest and lowest bits.
fn span(operand: &Operand<'_>, more: u32) -> String {
    let [high, low] = operand.values();
    format!("{:#x}", high + more + 1 - low)
}

pub(super) const KINDS: &[OperandKind] = &[
    kind("r", |operand| format!("${}", GPR_NAMES[first(operand) as usize])),
    kind("f", |operand| format!("$f{}", first(operand))),
    kind("fcc", |operand| format!("$fcc{}", first(operand))),
    kind("condition", |operand| CONDITIONS[first(operand) as usize].into()),
    kind("relative", |operand| {
        format!("{:#x}", operand.pc.wrapping_add_signed(4 + 4 * operand.fields[0].signed()))
    }),
    kind("region", |operand| {
        format!("{:#x}", operand.pc.wrapping_add(4) & REGION | u64::from(first(operand)) << 2)
    }),
    kind("plus1", |operand| format!("{:#x}", first(operand) + 1)),
    kind("plus32", |operand| format!("{:#x}", first(operand) + 32)),
    kind("plus33", |operand| format!("{:#x}", first(operand) + 33)),
    kind("span", |operand| span(operand, 0)),
    kind("span32", |operand| span(operand, 32)),
];
