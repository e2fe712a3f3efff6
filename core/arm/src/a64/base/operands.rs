//! Ways of writing the operands of base instructions.

use orrery_isa::table::{Operand, OperandKind};
use orrery_isa::{FromField, Width};

use super::logical::bitmask;
use crate::a64::operands::{EXTENDS, offset, register};
use crate::flags::Cond;
use crate::system::SystemRegister;

pub(crate) const OPERANDS: &[OperandKind] = &[
    OperandKind {
        name: "byte_label",
        print: |o| format!("{:#x}", o.pc.wrapping_add_signed(o.fields[0].signed())),
    },
    OperandKind {
        name: "page_label",
        print: |o| format!("{:#x}", (o.pc & !0xfff).wrapping_add_signed(o.fields[0].signed() << 12)),
    },
    OperandKind { name: "opposite", print: |o| Cond(o.fields[0].value ^ 1).name().into() },
    OperandKind { name: "shift", print: shift },
    OperandKind { name: "extended", print: extended },
    OperandKind {
        name: "bitmask",
        print: |o| format!("{:#x}", bitmask(width(o), o.fields[1].value).unwrap_or_default()),
    },
    OperandKind { name: "moved", print: moved },
    // The lowest bit of an inserted field, and a field's length from its top and lowest bits.
    OperandKind { name: "insertion", print: |o| (width(o).bits() - o.fields[1].value).to_string() },
    OperandKind { name: "length", print: |o| (o.fields[0].value + 1 - optional(o, 1)).to_string() },
    // The register of a plain transfer of some size, and that of a signed load.
    OperandKind { name: "data", print: |o| register(o.fields[0].value == 3, o.fields[1].value) },
    OperandKind { name: "widened", print: |o| register(o.fields[0].value == 0, o.fields[1].value) },
    OperandKind { name: "scaled", print: |o| offset(i64::from(o.fields[0].value << o.fields[1].value)) },
    OperandKind { name: "unscaled", print: |o| offset(o.fields[0].signed()) },
    OperandKind { name: "pair_scaled", print: |o| offset(pair_bytes(o)) },
    OperandKind { name: "pair_index", print: |o| pair_bytes(o).to_string() },
    OperandKind { name: "prefetch", print: prefetch },
    OperandKind { name: "barrier", print: barrier },
    OperandKind {
        name: "unless_15",
        print: |o| {
            if o.fields[0].value == 15 { String::new() } else { format!(" #{:#x}", o.fields[0].value) }
        },
    },
    OperandKind { name: "system_register", print: |o| SystemRegister::from_field(o.fields[0]).to_string() },
];

fn width(operand: &Operand<'_>) -> Width {
    Width::from_field(operand.fields[0])
}

fn optional(operand: &Operand<'_>, index: usize) -> u32 {
    operand.fields.get(index).map_or(0, |field| field.value)
}

fn pair_bytes(operand: &Operand<'_>) -> i64 {
    operand.fields[0].signed() << (2 + optional(operand, 1))
}

fn shift(operand: &Operand<'_>) -> String {
    match operand.values() {
        [0, 0] => String::new(),
        [shift, amount] => format!(", {} #{amount}", ["lsl", "lsr", "asr", "ror"][shift as usize]),
    }
}

/// The fields after the first four are the instruction's registers that can be the stack pointer.
fn extended(operand: &Operand<'_>) -> String {
    let [wide, m, option, amount] = operand.values();
    let m = register(wide != 0 && option & 3 == 3, m);
    let is_shift = option == 2 + wide && operand.fields[4..].iter().any(|field| field.value == 31);
    match (is_shift, amount) {
        (true, 0) => m,
        (true, _) => format!("{m}, lsl #{amount}"),
        (false, 0) => format!("{m}, {}", EXTENDS[option as usize]),
        (false, _) => format!("{m}, {} #{amount}", EXTENDS[option as usize]),
    }
}

fn moved(operand: &Operand<'_>) -> String {
    let [_, movz, halfword, immediate] = operand.values();
    let value = u64::from(immediate) << (16 * halfword);
    format!("{:#x}", if movz != 0 { value } else { !value & width(operand).mask() })
}

fn prefetch(operand: &Operand<'_>) -> String {
    let [field] = operand.values();
    let (purpose, level, policy) = (field as usize >> 3, (field >> 1 & 3) + 1, field as usize & 1);
    match ["pld", "pli", "pst"].get(purpose) {
        Some(purpose) if level <= 3 => format!("{purpose}l{level}{}", ["keep", "strm"][policy]),
        _ => format!("#{field:#04x}"),
    }
}

fn barrier(operand: &Operand<'_>) -> String {
    let [field] = operand.values();
    match (["osh", "nsh", "ish", ""][field as usize >> 2], field & 3) {
        (_, 0) => format!("#{field:#04x}"),
        ("", 3) => "sy".into(),
        (domain, accesses) => format!("{domain}{}", ["", "ld", "st", ""][accesses as usize]),
    }
}
