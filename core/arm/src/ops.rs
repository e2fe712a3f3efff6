//! What the meanings of all instruction sets start from.

use orrery_isa::{Access, Ops, Size, Step};

use crate::{Arm, Exception, mode};

/// The primitive operations, on this guest.
pub(crate) trait ArmOps: Ops<Guest = Arm> {}

impl<E: Ops<Guest = Arm>> ArmOps for E {}

/// Begins every instruction that uses the SIMD and floating-point registers.
#[inline(always)]
pub(crate) fn require_fp<E: ArmOps>(e: &mut E) -> Step {
    if e.mode().has(mode::FP_ENABLED) { Ok(()) } else { Err(e.raise(Exception::FpDisabled)) }
}

/// An ordinary access in the current mode.
#[inline(always)]
pub(crate) fn access<E: ArmOps>(e: &E, size: Size) -> Access {
    element_access(e, size, size)
}

/// One access that moves several elements, and in Device memory need only be aligned as one is.
/// Under [`mode::strict_alignment`], move the elements one by one instead.
#[inline(always)]
pub(crate) fn element_access<E: ArmOps>(e: &E, size: Size, element: Size) -> Access {
    Access { note: element.log2() as u8, ..Access::new(size).aligned(mode::strict_alignment(e.mode())) }
}
