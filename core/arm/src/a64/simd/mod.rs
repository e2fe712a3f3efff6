//! Integer Advanced SIMD, cryptography, and loads and stores of SIMD&FP registers.
//!
//! A row usually covers an instruction's vector and scalar forms, which differ only in bit 28, the
//! field `s`. Its meaning is an operation on [`Lanes`], given to a function that knows where that
//! group of instructions finds its operands.
#![allow(clippy::too_many_arguments, reason = "an instruction takes each of its fields")]

mod bits;
mod copy;
mod crypto;
mod different;
mod element;
mod file;
mod immediate;
mod lanes;
mod load_store;
mod misc;
mod permute;
mod reading;
mod same;
mod saturate;
mod shape;
mod shift;
mod structures;
mod syntax;

pub(super) use file::*;
pub(super) use immediate::expand_float;
pub(super) use permute::unzip;
pub(super) use reading::{read_indexed, read_vector};
pub(super) use shape::{Element, Lane, Shape, Shift};
pub(super) use syntax::OPERANDS;

use orrery_isa::instruction_groups;
use orrery_isa::table::Form;

use super::{Arm, ArmOps, require_fp};
use lanes::Lanes;

instruction_groups!(Arm; load_store, structures, copy, immediate, same, different, misc, shift, element, permute, crypto);

pub(super) fn aliases() -> Vec<Form> {
    [copy::ALIASES, same::ALIASES, shift::ALIASES].concat()
}
