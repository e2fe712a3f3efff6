//! Ways of writing SIMD&FP operands. They follow GNU objdump.

use orrery_isa::table::{Operand, OperandKind};
use orrery_isa::{FromField, Size};

use super::immediate::{byte_mask, expand_float};
use super::structures::{Multiple, Single};
use super::{Element, Lane, Shape, Shift};
use crate::a64::operands::offset;

pub(crate) const OPERANDS: &[OperandKind] = &[
    // `{v:d,sqz}` is `v0.4s` or `s0`. The next two have lanes of twice the size, as many or half as many.
    OperandKind { name: "v", print: |o| field::<Shape>(o, 1).register(field(o, 0)) },
    OperandKind { name: "wide", print: |o| field::<Shape>(o, 1).wide().register(field(o, 0)) },
    OperandKind { name: "paired", print: |o| field::<Shape>(o, 1).paired().register(field(o, 0)) },
    // The same, from the fields of a `Shift`.
    OperandKind { name: "shifted", print: |o| field::<Shift>(o, 1).shape.register(field(o, 0)) },
    OperandKind { name: "shifted_wide", print: |o| field::<Shift>(o, 1).shape.wide().register(field(o, 0)) },
    OperandKind { name: "left", print: |o| field::<Shift>(o, 0).left().to_string() },
    OperandKind { name: "right", print: |o| field::<Shift>(o, 0).right().to_string() },
    // `{scalar:t,z}` is a register of `1 << z` bytes.
    OperandKind { name: "scalar", print: |o| Shape::scalar(field(o, 1)).register(field(o, 0)) },
    OperandKind {
        name: "element",
        print: |o| field::<Element>(o, 0).lane.of(field::<Element>(o, 0).register),
    },
    // From `imm5`: `{lane:n,i}`, then a vector and a scalar of that size, and a lane indexed by `imm4`.
    OperandKind { name: "lane", print: |o| field::<Lane>(o, 1).of(field(o, 0)) },
    OperandKind {
        name: "lanes",
        print: |o| Shape::vector(field::<Lane>(o, 1).size, field(o, 2)).register(field(o, 0)),
    },
    OperandKind {
        name: "one_lane",
        print: |o| Shape::scalar(field::<Lane>(o, 1).size).register(field(o, 0)),
    },
    OperandKind { name: "other_lane", print: |o| field::<Lane>(o, 1).at_byte(field(o, 2)).of(field(o, 0)) },
    // The general register that matches a lane: `{lane_r:n,i}`.
    OperandKind {
        name: "lane_r",
        print: |o| crate::a64::operands::register(field::<Lane>(o, 1).size == Size::B8, field(o, 0)),
    },
    OperandKind { name: "byte_mask", print: |o| format!("{:#x}", byte_mask(field(o, 0))) },
    OperandKind { name: "vector_float", print: |o| scientific(expand_float(field(o, 0))) },
    OperandKind { name: "table", print: |o| list(field(o, 0), field::<u8>(o, 1) + 1, "16b") },
    // `{unsigned_offset:i,z}` is scaled by the access. A pair's is signed, and its size field is 2 less.
    OperandKind {
        name: "unsigned_offset",
        print: |o| offset(i64::from(field::<u32>(o, 0)) << field::<u32>(o, 1)),
    },
    OperandKind { name: "unscaled_offset", print: |o| offset(field(o, 0)) },
    OperandKind { name: "pair_offset", print: |o| offset(field::<i64>(o, 0) << (field::<u32>(o, 1) + 2)) },
    OperandKind {
        name: "pair_step",
        print: |o| (field::<i64>(o, 0) << (field::<u32>(o, 1) + 2)).to_string(),
    },
    // `{multiple:t,qzo}` is the register list, and `{multiple_step:p,m,qzo}` the post-index, if any.
    OperandKind { name: "interleaving", print: |o| field::<Multiple>(o, 0).interleaving.to_string() },
    OperandKind { name: "multiple", print: multiple },
    OperandKind { name: "multiple_step", print: |o| step(o, field::<Multiple>(o, 2).bytes()) },
    OperandKind { name: "single", print: single },
    OperandKind { name: "single_step", print: |o| step(o, Single::new(field(o, 2), field(o, 3)).bytes()) },
];

fn field<T: FromField>(operand: &Operand<'_>, index: usize) -> T {
    T::from_field(operand.fields[index])
}

fn letter(size: Size) -> char {
    ['b', 'h', 's', 'd', 'q'][size.log2() as usize]
}

impl Shape {
    fn arrangement(self) -> String {
        format!("{}{}", self.count(), letter(self.size))
    }

    pub(crate) fn register(self, number: u8) -> String {
        if self.scalar {
            format!("{}{number}", letter(self.size))
        } else {
            format!("v{number}.{}", self.arrangement())
        }
    }
}

impl Lane {
    pub(crate) fn of(self, register: u8) -> String {
        format!("v{register}.{}[{}]", letter(self.size), self.index)
    }
}

/// As C's `%.18e`.
fn scientific(value: f64) -> String {
    let text = format!("{value:.18e}");
    if text.contains("e-") { text.replace("e-", "e-0") } else { text.replace('e', "e+0") }
}

fn list(first: u8, count: u8, suffix: &str) -> String {
    let names: Vec<String> =
        (first..first + count).map(|number| format!("v{}.{suffix}", number % 32)).collect();
    match &names[..] {
        [from, _, .., to] if first + count <= 32 => format!("{{{from}-{to}}}"),
        _ => format!("{{{}}}", names.join(", ")),
    }
}

fn multiple(operand: &Operand<'_>) -> String {
    let Multiple { shape, registers, .. } = field(operand, 1);
    list(field(operand, 0), registers, &shape.arrangement())
}

fn single(operand: &Operand<'_>) -> String {
    let Single { shape, index, registers } = Single::new(field(operand, 1), field(operand, 2));
    match index {
        Some(index) => {
            format!("{}[{index}]", list(field(operand, 0), registers, &letter(shape.size).to_string()))
        }
        None => list(field(operand, 0), registers, &shape.arrangement()),
    }
}

fn step(operand: &Operand<'_>, bytes: u64) -> String {
    match operand.values() {
        [0, _] => String::new(),
        [_, 31] => format!(", #{bytes}"),
        [_, m] => format!(", x{m}"),
    }
}
