//! The lanes on which an instruction works.

use orrery_float::{Format, Op, Rounding};
use orrery_isa::{Bits, FloatOp, FromField, Size, VectorOp};

use crate::mode::float_environment;
use crate::ops::ArmOps;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Shape {
    pub(crate) format: Format,
    pub(crate) lanes: u8,
    /// AArch32's vector instructions round to nearest, flush to zero and give the default NaN,
    /// whatever FPSCR says. The manual calls that its standard value.
    standard: bool,
}

/// From the bits `z` (a scalar, double if set), `zq` (a vector), or `szq` (a scalar if `s` is set).
impl FromField for Shape {
    #[inline(always)]
    fn from_field(Bits { value, width }: Bits) -> Self {
        let (scalar, double, quad) = match width {
            1 => (true, value, 0),
            _ => (value & 4 != 0, value >> 1 & 1, value & 1),
        };
        let format = if double == 0 { Format::Single } else { Format::Double };
        Self::new(format, if scalar { 1 } else { 2 << quad >> double })
    }
}

/// The manual's two-bit `rmode`.
#[derive(Clone, Copy)]
pub(crate) struct Direction(pub(crate) Rounding);

impl Direction {
    pub(crate) const AWAY: Self = Self(Rounding::NearestAway);
    pub(crate) const TOWARD_ZERO: Self = Self(Rounding::TowardZero);
}

impl FromField for Direction {
    #[inline(always)]
    fn from_field(bits: Bits) -> Self {
        Self(crate::mode::ROUNDINGS[bits.value as usize & 3])
    }
}

impl Shape {
    pub(crate) const SINGLE: Self = Self::new(Format::Single, 1);
    pub(crate) const DOUBLE: Self = Self::new(Format::Double, 1);

    #[inline(always)]
    pub(crate) const fn new(format: Format, lanes: u8) -> Self {
        Self { format, lanes, standard: false }
    }

    #[inline(always)]
    pub(crate) const fn standard(format: Format, lanes: u8) -> Self {
        Self { format, lanes, standard: true }
    }

    #[inline(always)]
    pub(crate) fn lane_size(self) -> Size {
        Size::from_log2(self.format.bits().ilog2() - 3)
    }

    /// Of all the lanes together.
    #[inline(always)]
    pub(crate) fn size(self) -> Size {
        Size::from_log2(self.lane_size().log2() + self.lanes.trailing_zeros())
    }

    #[inline(always)]
    fn mask(self) -> u128 {
        u128::MAX >> (128 - self.size().bits())
    }

    #[inline(always)]
    fn signs(self) -> u128 {
        let size = self.lane_size();
        size.pack(|_| 1 << (size.bits() - 1)) & self.mask()
    }

    /// As FPCR directs, unless `rounding` is given.
    #[inline(always)]
    pub(crate) fn apply_rounded<E: ArmOps>(
        self,
        e: &mut E,
        op: Op,
        rounding: Option<Rounding>,
        operands: [E::Vector; 3],
    ) -> E::Vector {
        let mut environment = float_environment(e.mode());
        if self.standard {
            environment.rounding = Rounding::NearestEven;
            (environment.flush_to_zero, environment.default_nan) = (true, true);
        }
        let environment = environment.rounded(rounding.unwrap_or(environment.rounding));
        e.float(FloatOp { op, format: self.format, lanes: self.lanes, environment }, operands)
    }

    #[inline(always)]
    pub(crate) fn apply<E: ArmOps>(self, e: &mut E, op: Op, a: E::Vector, b: E::Vector) -> E::Vector {
        self.apply_rounded(e, op, None, [a, b, b])
    }

    /// Clears all that lies above the lanes.
    #[inline(always)]
    pub(crate) fn trim<E: ArmOps>(self, e: &mut E, a: E::Vector) -> E::Vector {
        if self.size() == Size::B16 { a } else { e.vector(VectorOp::KeepFirst, self.size(), a, a) }
    }

    /// Also trims.
    #[inline(always)]
    pub(crate) fn absolute<E: ArmOps>(self, e: &mut E, a: E::Vector) -> E::Vector {
        let magnitudes = e.vector_constant(self.mask() ^ self.signs());
        e.vector(VectorOp::And, Size::B8, a, magnitudes)
    }

    /// Even a NaN changes sign. What lies above the lanes stays as it is.
    #[inline(always)]
    pub(crate) fn negate_if<E: ArmOps>(self, e: &mut E, negate: bool, a: E::Vector) -> E::Vector {
        if !negate {
            return a;
        }
        let signs = e.vector_constant(self.signs());
        e.vector(VectorOp::Xor, Size::B8, a, signs)
    }

    /// One lane of `a`, in every lane.
    #[inline(always)]
    pub(crate) fn broadcast<E: ArmOps>(self, e: &mut E, a: E::Vector, index: u8) -> E::Vector {
        if self.lanes == 1 && index == 0 {
            return a;
        }
        e.vector(VectorOp::Broadcast(index), self.lane_size(), a, a)
    }
}
