//! Integer Advanced SIMD, cryptography, and loads and stores of SIMD&FP registers.

use orrery_isa::Semantics;
use orrery_isa::table::{Form, OperandKind, Row};

use super::ArmOps;

pub(super) const OPERANDS: &[OperandKind] = &[];

pub(super) fn rows() -> Vec<Row> {
    Vec::new()
}

pub(super) fn semantics<E: ArmOps>() -> Vec<Semantics<E>> {
    Vec::new()
}

pub(super) fn aliases() -> Vec<Form> {
    Vec::new()
}
