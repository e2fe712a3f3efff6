//! Addresses, for every load and store.

use orrery_isa::{Size, Step};

use super::{ArmOps, Extend, Reg, RegOrSp};
use crate::{Exception, mode};

/// Reads a base register. The stack pointer may have to be aligned.
#[inline(always)]
pub(super) fn base_address<E: ArmOps>(e: &mut E, n: RegOrSp) -> Step<E::Int> {
    let base = n.read(e);
    if n == RegOrSp::SP && e.mode().has(mode::SP_ALIGNMENT_CHECK) {
        let misaligned = e.any_bits(base, 15);
        e.raise_if(misaligned, Exception::SpAlignment)?;
    }
    Ok(base)
}

/// The offset of `[base, m, extend #amount]`, where `scaled` is the S bit.
#[inline(always)]
pub(super) fn register_offset<E: ArmOps>(
    e: &mut E,
    m: Reg,
    extend: Extend,
    scaled: bool,
    size: Size,
) -> E::Int {
    extend.read(e, m, if scaled { size.log2() } else { 0 })
}
