//! The bits of [`Mode`]. Each says what holds at the current exception level, so that a control
//! for EL0 does not multiply the modes in which a kernel is compiled.

use orrery_float::{Environment, Rounding, Rules};
use orrery_isa::Mode;
use orrery_memory::Privilege;

/// FPCR's AHP, DN, FZ and RMode: all that it has. They are the lowest bits of the mode.
pub(crate) const FPCR_MASK: u64 = 0x1f << FPCR_SHIFT;
pub(crate) const FPCR_SHIFT: u32 = 22;

pub(crate) const FP_ENABLED: u32 = 1 << 5;
/// SCTLR.A.
pub(crate) const ALIGNMENT_CHECK: u32 = 1 << 6;
/// The MMU is off, so all data is in Device memory.
pub(crate) const UNTRANSLATED: u32 = 1 << 7;
pub(crate) const SP_ALIGNMENT_CHECK: u32 = 1 << 8;
/// PSTATE.SP.
pub(crate) const OWN_STACK: u32 = 1 << 9;
pub(crate) const MAY_ZERO_BLOCKS: u32 = 1 << 10;
pub(crate) const MAY_MAINTAIN_CACHES: u32 = 1 << 11;
pub(crate) const MAY_READ_CACHE_TYPE: u32 = 1 << 12;
pub(crate) const MAY_MASK_INTERRUPTS: u32 = 1 << 13;
/// Debug exceptions hang on PSTATE.D, so a change to it is not just a change to a slot.
pub(crate) const KERNEL_DEBUG: u32 = 1 << 14;

/// SCTLR.CP15BEN, in AArch32.
pub(crate) const CP15_BARRIERS: u32 = 1 << 18;

/// What EL1 may always do.
pub(crate) const EL1_RIGHTS: u32 =
    MAY_ZERO_BLOCKS | MAY_MAINTAIN_CACHES | MAY_READ_CACHE_TYPE | MAY_MASK_INTERRUPTS;

#[inline(always)]
pub(crate) fn at_el0(mode: Mode) -> bool {
    mode.privilege() == Privilege::User
}

/// Whether every access must be aligned.
#[inline(always)]
pub(crate) fn strict_alignment(mode: Mode) -> bool {
    mode.has(ALIGNMENT_CHECK | UNTRANSLATED)
}

/// By the value of FPCR.RMode, or of an instruction's `rmode`.
pub(crate) const ROUNDINGS: [Rounding; 4] =
    [Rounding::NearestEven, Rounding::Up, Rounding::Down, Rounding::TowardZero];

#[inline(always)]
pub(crate) fn float_environment(mode: Mode) -> Environment {
    Environment {
        rules: Rules::Arm,
        rounding: ROUNDINGS[mode.bits() as usize & 3],
        flush_to_zero: mode.has(1 << 2),
        default_nan: mode.has(1 << 3),
        alternative_half: mode.has(1 << 4),
    }
}
