//! Integer Advanced SIMD, cryptography, and loads and stores of SIMD&FP registers.
//!
//! A row usually covers an instruction's vector and scalar forms, which differ only in bit 28, the
//! field `s`. The meanings that AArch32 shares are in [`crate::simd`].

mod copy;
mod crypto;
mod different;
mod element;
mod immediate;
mod load_store;
mod misc;
mod permute;
mod reading;
mod same;
mod shift;
mod structures;
mod syntax;

pub(super) use reading::{read_indexed, read_vector};
pub(super) use syntax::OPERANDS;

use orrery_isa::instruction_groups;
use orrery_isa::table::Form;

use super::{Arm, ArmOps, require_fp};
use crate::simd::{BinaryOp, Element, Lane, Lanes, Shape, Shift, Vreg};
use crate::simd::{broadcast, read, read_integer, read_only, write, write_all};

instruction_groups!(Arm; load_store, structures, copy, immediate, same, different, misc, shift, element, permute, crypto);

pub(super) fn aliases() -> Vec<Form> {
    [copy::ALIASES, same::ALIASES, shift::ALIASES].concat()
}
