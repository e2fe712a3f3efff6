//! Ways of writing and reading floating-point operands.

use orrery_float::Format;
use orrery_isa::FromField;
use orrery_isa::table::{Operand, OperandKind as Kind, Style};

use crate::a64::simd::{read_indexed, read_vector};
use crate::float::Shape;
use crate::simd::reading::read_zero;

pub(in crate::a64) const OPERANDS: &[Kind] = &[
    // `{f:szq,n}`: a register of that `Shape`.
    Kind::text("f", register, |r| read_vector(r, 1)),
    Kind::text("s", |o| format!("s{}", o.unsigned(0)), |r| read_vector(r, 0)),
    Kind::text("d", |o| format!("d{}", o.unsigned(0)), |r| read_vector(r, 0)),
    // `{felement:z,m,HL}`.
    Kind::text("felement", element, |r| read_indexed(r, Some(1))),
    Kind::number("fbits", Style::Decimal, |o| 64 - o.unsigned(0)),
    Kind::text("float_zero", |_| "0.0".into(), read_zero),
];

fn register(operand: &Operand<'_>) -> String {
    let (shape, number) = (Shape::from_field(operand.fields[0]), operand.fields[1].value);
    let letter = if shape.format == Format::Single { 's' } else { 'd' };
    if shape.lanes == 1 { format!("{letter}{number}") } else { format!("v{number}.{}{letter}", shape.lanes) }
}

fn element(operand: &Operand<'_>) -> String {
    let [double, number, index] = operand.values();
    format!("v{number}.{}[{}]", if double == 0 { 's' } else { 'd' }, index >> double)
}
