//! The types in which instructions receive their fields.

use orrery_isa::{Bits, FromField, Ops, Size, Slot};

/// A general register, where 31 is the zero register.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Reg(pub(super) u8);

/// A general register, where 31 is the stack pointer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct RegOrSp(pub(super) u8);

impl Reg {
    pub(super) const ZERO: Self = Self(31);

    #[inline(always)]
    pub(super) fn read<E: Ops>(self, e: &mut E) -> E::Int {
        if self == Self::ZERO { e.constant(0) } else { e.get(Slot(self.0)) }
    }

    /// Writes all 64 bits, so a 32-bit result must have its upper half clear.
    #[inline(always)]
    pub(super) fn write<E: Ops>(self, e: &mut E, value: impl Into<E::Int>) {
        if self != Self::ZERO {
            e.set(Slot(self.0), value);
        }
    }
}

impl RegOrSp {
    pub(super) const SP: Self = Self(31);

    #[inline(always)]
    pub(super) fn read<E: Ops>(self, e: &mut E) -> E::Int {
        e.get(Slot(self.0))
    }

    #[inline(always)]
    pub(super) fn write<E: Ops>(self, e: &mut E, value: impl Into<E::Int>) {
        e.set(Slot(self.0), value);
    }
}

/// The three-bit `option` field: `uxtb` to `sxtx`.
#[derive(Clone, Copy)]
pub(super) struct Extend(u8);

impl Extend {
    /// The register, extended and then shifted left.
    #[inline(always)]
    pub(super) fn read<E: Ops>(self, e: &mut E, register: Reg, shift: u32) -> E::Int {
        let value = register.read(e);
        let extended = e.extend(value, Size::from_log2(u32::from(self.0 & 3)), self.0 & 4 != 0);
        e.shl(extended, u64::from(shift))
    }
}

macro_rules! byte_fields {
    ($($type:ty),*) => {$(
        impl FromField for $type {
            #[inline(always)]
            fn from_field(bits: Bits) -> Self {
                Self(bits.value as u8)
            }
        }
    )*};
}

byte_fields!(Reg, RegOrSp, Extend);
