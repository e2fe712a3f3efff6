//! Floating point, scalar and vector. A scalar is a vector of one lane, so both share their meanings.

mod arithmetic;
mod compare;
mod convert;
mod moves;
mod operands;
mod pairwise;
mod register;
mod shape;

use orrery_isa::table::Form;

use crate::Arm;
pub(super) use operands::OPERANDS;

orrery_isa::instruction_groups!(Arm; arithmetic, compare, convert, moves, pairwise);

pub(super) fn aliases() -> Vec<Form> {
    Vec::new()
}
