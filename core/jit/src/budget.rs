//! The time that generated code may use, and the instructions that it has run, in one register.
//!
//! Ticks are in the high bits, so the register goes negative when time runs out. Below them a count
//! of instructions goes down from a start that leaves room on both sides. One subtraction does both.

use orrery_isa::timing::Ticks;

use crate::ir::Cost;

pub(crate) const COUNT_BITS: u32 = 20;
const COUNT_START: i64 = 0xf_0000;
/// An instruction takes a tick at least, so this many cannot exhaust the count. It is well short of
/// that, because running out is also how hot code is found.
pub(crate) const MAX_TICKS: Ticks = 1 << 17;

#[inline]
pub(crate) fn start(ticks: Ticks) -> i64 {
    (ticks.min(MAX_TICKS) as i64) << COUNT_BITS | COUNT_START
}

#[inline]
pub(crate) fn amount(cost: Cost) -> i64 {
    (i64::from(cost.ticks) << COUNT_BITS) + i64::from(cost.instructions)
}

/// The ticks and instructions used between two readings.
#[inline]
pub(crate) fn used(start: i64, end: i64) -> (Ticks, u64) {
    let used = (start - end) as u64;
    (used >> COUNT_BITS, used % (1 << COUNT_BITS))
}
