//! The A64 instruction set, grouped as in the manual. This module also gathers what the groups share.
#![allow(clippy::too_many_arguments, reason = "an instruction takes an argument for each of its fields")]

mod access;
mod base;
mod fields;
mod float;
mod operands;
mod simd;
mod spellings;

use std::sync::LazyLock;

use orrery_isa::table::Notation;
use orrery_isa::{Ops, Semantics, Step, Table};

use crate::flags::{Cond, Flags, holds};
use crate::mode::{self, float_environment, strict_alignment};
use crate::{Arm, Exception};
use access::{access, base_address, element_access, register_offset};
use fields::{Extend, Reg, RegOrSp};

/// The primitive operations, on this guest.
pub(crate) trait ArmOps: Ops<Guest = Arm> {}

impl<E: Ops<Guest = Arm>> ArmOps for E {}

pub(crate) static TABLE: LazyLock<Table> = LazyLock::new(|| {
    Table::new(
        [base::rows(), simd::rows(), float::rows()].concat(),
        [base::aliases(), simd::aliases(), float::aliases()].concat(),
        [operands::OPERANDS, base::OPERANDS, simd::OPERANDS, float::OPERANDS].concat(),
        Notation {
            spellings: spellings::ALIASES,
            synonym: operands::synonym,
            is_register: operands::is_register,
        },
    )
});

pub(crate) fn semantics<E: ArmOps>() -> Vec<Semantics<E>> {
    [base::semantics(), simd::semantics(), float::semantics()].concat()
}

/// Begins every instruction that uses the SIMD and floating-point registers.
#[inline(always)]
fn require_fp<E: ArmOps>(e: &mut E) -> Step {
    if e.mode().has(mode::FP_ENABLED) { Ok(()) } else { Err(e.raise(Exception::FpDisabled)) }
}
