//! Floating point, Advanced SIMD and cryptography, in their A32 encodings.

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

pub(super) fn spellings() -> Vec<Form> {
    Vec::new()
}
