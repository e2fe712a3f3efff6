//! Ways of writing floating-point operands.

use orrery_float::Format;
use orrery_isa::FromField;
use orrery_isa::table::{Operand, OperandKind};

use super::shape::Shape;

pub(in crate::a64) const OPERANDS: &[OperandKind] = &[
    // `{f:szq,n}`: a register of that `Shape`.
    OperandKind { name: "f", print: register },
    // `{felement:z,m,HL}`.
    OperandKind { name: "felement", print: element },
    OperandKind { name: "fbits", print: |o| (64 - o.fields[0].value).to_string() },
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
