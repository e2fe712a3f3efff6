//! The general registers, as instructions name them.

use orrery_isa::{Bits, FromField, Slot};

use super::{ArmOps, WORD};

/// The manual's `R[n]`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct R(pub(super) u8);

impl FromField for R {
    #[inline(always)]
    fn from_field(bits: Bits) -> Self {
        Self(bits.value as u8)
    }
}

impl R {
    pub(super) const SP: Self = Self(13);
    pub(super) const LR: Self = Self(14);
    pub(super) const PC: Self = Self(15);

    #[inline]
    pub(super) fn read<E: ArmOps>(self, e: &mut E) -> E::Int {
        if self == Self::PC { from_pc(e, 0) } else { e.get(Slot(self.0)) }
    }

    /// As the base of an address, the PC is rounded down to a word.
    #[inline]
    pub(super) fn base<E: ArmOps>(self, e: &mut E) -> E::Int {
        let value = self.read(e);
        if self == Self::PC { e.and(value, !3) } else { value }
    }

    /// The value must have no more than 32 bits. Where the manual leaves a write to the PC
    /// unpredictable, this ignores it.
    #[inline]
    pub(super) fn write<E: ArmOps>(self, e: &mut E, value: impl Into<E::Int>) {
        if self != Self::PC {
            e.set(Slot(self.0), value);
        }
    }
}

/// The PC, which reads as two instructions ahead, plus `distance`.
#[inline]
pub(super) fn from_pc<E: ArmOps>(e: &mut E, distance: i64) -> E::Int {
    let address = e.relative(2 * e.mode().alignment() as i64 + distance);
    e.and(address, WORD)
}
