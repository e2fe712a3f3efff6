//! A32 and T32, the instruction sets of AArch32, which this core has at EL0.
//!
//! In `base`, each file has both sets' rows and the functions that they share. `simd_fp` has only
//! A32's rows, from which T32's follow. No row tests its condition: the engines ask [`condition`].
#![allow(clippy::too_many_arguments, reason = "an instruction takes an argument for each of its fields")]

mod base;
mod fields;
pub(crate) mod flags;
mod operands;
mod simd_fp;
mod state;
mod tables;

pub(crate) use state::USER_MODE;
pub(crate) use tables::{A32, T32, semantics};

use orrery_isa::{Binary, Width};

use crate::flags::{Cond, Flags};
use crate::ops::{ArmOps, access};
use crate::{Arm, Exception};
use fields::R;
use tables::as_a32;

const ALWAYS: Cond = Cond(14);
const WORD: u64 = u32::MAX as u64;

/// The condition that ITSTATE gives the next instruction.
#[inline(always)]
fn block_condition(block: u8) -> Cond {
    if block == 0 { ALWAYS } else { Cond(u32::from(block >> 4)) }
}

#[inline]
pub(crate) fn condition<E: ArmOps>(e: &mut E, word: u32) -> E::Bool {
    let is_breakpoint = word >> 8 == 0xbe || word >> 6 == 0x2ea;
    let cond = match e.mode() {
        mode if !mode.is_compact() => Cond(word >> 28),
        _ if is_breakpoint => ALWAYS,
        mode => block_condition(mode.block()),
    };
    if cond.0 >= ALWAYS.0 { true.into() } else { flags::holds(e, cond) }
}

/// The manual's `ITAdvance`, and all that `it` does.
#[inline]
pub(crate) fn next_block(block: u8, word: u32) -> u8 {
    match (word >> 8, word & 15, block & 7) {
        (0xbf, 1.., _) => word as u8,
        (_, _, 0) => 0,
        _ => block & 0xe0 | block << 1 & 0x1f,
    }
}

#[inline(always)]
fn add32<E: ArmOps>(e: &mut E, a: impl Into<E::Int>, b: impl Into<E::Int>) -> E::Int {
    e.binary(Binary::Add, Width::W32, a, b)
}

/// The address of an access at a constant distance from `base`. It is left for the slow path to wrap,
/// so that the JIT can fold the distance into the access and share a lookup between several.
#[inline(always)]
fn offset<E: ArmOps>(e: &mut E, base: E::Int, distance: i64) -> E::Int {
    e.add(base, distance as u64)
}
