//! The SIMD&FP registers, as floating-point instructions use them.

use orrery_isa::{Bits, FromField, Step, VectorSlot};

use crate::a64::{ArmOps, require_fp};

/// The manual's `V[n]`.
#[derive(Clone, Copy)]
pub(super) struct V(VectorSlot);

impl FromField for V {
    #[inline(always)]
    fn from_field(bits: Bits) -> Self {
        Self(VectorSlot(bits.value as u8))
    }
}

impl V {
    #[inline(always)]
    pub(super) fn read<E: ArmOps>(self, e: &mut E) -> E::Vector {
        e.get_vector(self.0)
    }
}

/// A whole instruction that replaces all of `d` with a function of `sources`.
#[inline(always)]
pub(super) fn compute<E: ArmOps, const N: usize>(
    e: &mut E,
    d: V,
    sources: [V; N],
    function: impl FnOnce(&mut E, [E::Vector; N]) -> E::Vector,
) -> Step {
    require_fp(e)?;
    let operands = sources.map(|source| source.read(e));
    let result = function(e, operands);
    e.set_vector(d.0, result);
    Ok(())
}
