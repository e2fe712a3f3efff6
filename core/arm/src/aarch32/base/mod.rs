//! The base instructions.

use super::ArmOps;
use orrery_isa::Semantics;
use orrery_isa::table::{Form, OperandKind, Row};

pub(super) const OPERANDS: &[OperandKind] = &[];
pub(super) mod a32 {
    use super::*;
    pub(crate) fn rows() -> Vec<Row> {
        Vec::new()
    }

    pub(crate) fn semantics<E: ArmOps>() -> Vec<Semantics<E>> {
        Vec::new()
    }

    pub(crate) fn aliases() -> Vec<Form> {
        Vec::new()
    }

    pub(crate) fn spellings() -> Vec<Form> {
        Vec::new()
    }
}
pub(super) mod t32 {
    use super::*;
    pub(crate) fn rows() -> Vec<Row> {
        Vec::new()
    }

    pub(crate) fn semantics<E: ArmOps>() -> Vec<Semantics<E>> {
        Vec::new()
    }

    pub(crate) fn aliases() -> Vec<Form> {
        Vec::new()
    }

    pub(crate) fn spellings() -> Vec<Form> {
        Vec::new()
    }
}
