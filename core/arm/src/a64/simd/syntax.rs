//! Ways of writing SIMD&FP operands. They follow GNU objdump.

use orrery_isa::table::Style::{Decimal, Hex};
use orrery_isa::table::{Operand, OperandKind as Kind};
use orrery_isa::{FromField, Size};

use super::reading::*;
use super::structures::single_form;
use super::{Element, Lane, Shape, Shift};
use crate::a64::operands::{read_register, register};
use crate::simd::immediate::{byte_mask, expand_float};
use crate::simd::reading::{read_byte_mask, read_float};
use crate::simd::structures::{Multiple, Single};

pub(crate) const OPERANDS: &[Kind] = &[
    // `{v:d,sqz}` is `v0.4s` or `s0`. The next two have lanes of twice the size, as many or half as many.
    vector("v", |o| field::<Shape>(o, 1).register(field(o, 0))),
    vector("wide", |o| field::<Shape>(o, 1).wide().register(field(o, 0))),
    vector("paired", |o| field::<Shape>(o, 1).paired().register(field(o, 0))),
    // The same, from the fields of a `Shift`.
    vector("shifted", |o| field::<Shift>(o, 1).shape.register(field(o, 0))),
    vector("shifted_wide", |o| field::<Shift>(o, 1).shape.wide().register(field(o, 0))),
    Kind::number("left", Decimal, |o| field::<Shift>(o, 0).left().into()),
    Kind::number("right", Decimal, |o| field::<Shift>(o, 0).right().into()),
    // `{scalar:t,z}` is a register of `1 << z` bytes.
    vector("scalar", |o| Shape::scalar(field(o, 1)).register(field(o, 0))),
    Kind::text(
        "element",
        |o| field::<Element>(o, 0).0.lane.of(field::<Element>(o, 0).0.slot),
        |r| read_indexed(r, None),
    ),
    // From `imm5`: `{lane:n,i}`, then a vector and a scalar of that size, and a lane indexed by `imm4`.
    Kind::text("lane", |o| field::<Lane>(o, 1).of(field(o, 0)), |r| read_indexed(r, Some(0))),
    vector("lanes", |o| Shape::vector(field::<Lane>(o, 1).size, field(o, 2)).register(field(o, 0))),
    vector("one_lane", |o| Shape::scalar(field::<Lane>(o, 1).size).register(field(o, 0))),
    Kind::text(
        "other_lane",
        |o| field::<Lane>(o, 1).at_byte(field(o, 2)).of(field(o, 0)),
        |r| read_indexed(r, Some(0)),
    ),
    // The general register that matches a lane: `{lane_r:n,i}`.
    Kind::text(
        "lane_r",
        |o| register(field::<Lane>(o, 1).size == Size::B8, field(o, 0)),
        |r| read_register(r, 0),
    ),
    Kind::number("byte", Hex, |o| o.unsigned(0)).read_by(read_byte),
    Kind::number("byte_mask", Hex, |o| byte_mask(field(o, 0)) as i64).read_by(read_byte_mask),
    Kind::text("vector_float", |o| scientific(expand_float(field(o, 0))), read_float),
    Kind::text("table", |o| list(field(o, 0), field::<u8>(o, 1) + 1, "16b"), read_list),
    // `{multiple:t,qzo}` is the register list, and `{multiple_step:p,m,qzo}` the post-index, if any.
    Kind::number("interleaving", Decimal, |o| field::<Multiple>(o, 0).interleaving.into()),
    Kind::text("multiple", multiple, read_list),
    Kind::text("multiple_step", |o| step(o, field::<Multiple>(o, 2).bytes()), read_step),
    Kind::text("single", single, read_list),
    Kind::text("single_step", |o| step(o, single_form(field(o, 2), field(o, 3)).bytes()), read_step),
];

/// A register whose number is the first field.
const fn vector(name: &'static str, print: fn(&Operand<'_>) -> String) -> Kind {
    Kind::text(name, print, |reader| read_vector(reader, 0))
}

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

pub(super) fn list(first: u8, count: u8, suffix: &str) -> String {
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
    let Single { shape, index, registers } = single_form(field(operand, 1), field(operand, 2));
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
