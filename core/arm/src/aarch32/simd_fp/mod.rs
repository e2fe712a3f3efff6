//! VFP, Advanced SIMD (NEON) and cryptography. Each row is written in its A32 encoding, from which
//! T32's follows. Most of the meanings are A64's, in [`crate::simd`] and [`crate::float`].

mod fields;
mod lists;
mod neon;
mod operands;
mod vfp;

use orrery_isa::table::Form;

use super::{R, add32, as_a32};
use crate::Arm;
use crate::ops::{ArmOps, require_fp};
use fields::*;
pub(super) use operands::OPERANDS;

orrery_isa::instruction_groups!(Arm;
    vfp::arithmetic, vfp::convert, vfp::moves, vfp::load_store,
    neon::same, neon::different, neon::scalar, neon::shift, neon::immediate, neon::misc, neon::float,
    neon::permute, neon::structures, neon::crypto,
);

pub(super) fn aliases() -> Vec<Form> {
    [vfp::load_store::ALIASES, neon::shift::ALIASES].concat()
}

pub(super) fn spellings() -> Vec<Form> {
    neon::spellings::ALIASES.into()
}
