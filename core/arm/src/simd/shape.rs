//! The fields that say which part of a SIMD&FP register an instruction uses, and guards on them.

use orrery_isa::{Bits, FromField, Size};

use super::{Lanes, Vreg};

/// An arrangement such as `4s`, or a scalar.
///
/// As a field it is `sqz` (bit 28, which marks a scalar, then Q and size), `qz` for a vector, `z`
/// for a vector of 64 bits, or `q` alone for a vector of bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    pub size: Size,
    pub q: bool,
    pub scalar: bool,
}

impl FromField for Shape {
    #[inline(always)]
    fn from_field(Bits { value, width }: Bits) -> Self {
        match width {
            1 => Self::vector(Size::B1, value != 0),
            _ => Self { size: Size::from_log2(value & 3), q: value & 4 != 0, scalar: value & 8 != 0 },
        }
    }
}

impl Shape {
    #[inline(always)]
    pub(crate) const fn vector(size: Size, q: bool) -> Self {
        Self { size, q, scalar: false }
    }

    #[inline(always)]
    pub(crate) const fn scalar(size: Size) -> Self {
        Self { size, q: true, scalar: true }
    }

    /// How much of the register it covers.
    #[inline(always)]
    pub(crate) const fn extent(self) -> Size {
        match self {
            Self { scalar: true, .. } => self.size,
            Self { q: false, .. } => Size::B8,
            _ => Size::B16,
        }
    }

    #[inline(always)]
    pub(crate) const fn count(self) -> u32 {
        1 << self.extent().log2() >> self.size.log2()
    }

    /// The wide side of an instruction whose narrow side has this shape.
    #[inline(always)]
    pub(crate) const fn wide(self) -> Self {
        Self { size: Size::from_log2(self.size.log2() + 1), q: true, ..self }
    }

    /// The same bytes, with each pair of lanes as one.
    #[inline(always)]
    pub(crate) const fn paired(self) -> Self {
        Self { q: self.q, ..self.wide() }
    }

    /// Whether this narrow side is the upper half of its register, which the suffix `2` marks.
    #[inline(always)]
    pub(crate) const fn is_upper(self) -> bool {
        self.q && !self.scalar
    }

    #[inline(always)]
    pub(crate) const fn lanes(self, unsigned: bool) -> Lanes {
        Lanes { size: self.size, signed: !unsigned }
    }
}

/// A lane of a register, from `imm5`: the lowest set bit gives the size, and those above the index.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Lane {
    pub size: Size,
    pub index: u8,
}

impl FromField for Lane {
    #[inline(always)]
    fn from_field(Bits { value, .. }: Bits) -> Self {
        let size = Size::from_log2(value.trailing_zeros());
        Self { size, index: (value >> (size.log2() + 1)) as u8 }
    }
}

impl Lane {
    /// The lane of the same size that holds this byte.
    #[inline(always)]
    pub(crate) fn at_byte(self, byte: u8) -> Self {
        Self { index: byte >> self.size.log2(), ..self }
    }
}

/// The last operand of a by-element instruction. A64's is from `zhlm`: size, H, L, then M and Rm.
#[derive(Clone, Copy)]
pub(crate) struct Element(pub Vreg);

impl FromField for Element {
    #[inline(always)]
    fn from_field(Bits { value, .. }: Bits) -> Self {
        let size = Size::from_log2(value >> 7);
        let slot = value as u8 & if size == Size::B2 { 15 } else { 31 };
        Self(Vreg { slot, lane: Lane { size, index: ((value & 0x7f) >> (3 + size.log2())) as u8 } })
    }
}

/// A shift by an immediate, from `sqh` or `qh`. The highest set bit of `immh:immb` gives the size.
#[derive(Clone, Copy)]
pub(crate) struct Shift {
    pub shape: Shape,
    immediate: u8,
}

impl FromField for Shift {
    #[inline(always)]
    fn from_field(Bits { value, .. }: Bits) -> Self {
        let immediate = value as u8 & 0x7f;
        let size = Size::from_log2((immediate >> 3 | 1).ilog2());
        Self { shape: Shape { size, q: value & 0x80 != 0, scalar: value & 0x100 != 0 }, immediate }
    }
}

impl Shift {
    /// Without a size bit the word is a modified immediate instead.
    pub(crate) fn exists(self) -> bool {
        self.immediate >= 8
    }

    #[inline(always)]
    pub(crate) fn left(self) -> u8 {
        self.immediate & (self.shape.size.bits() as u8 - 1)
    }

    #[inline(always)]
    pub(crate) fn right(self) -> u8 {
        self.shape.size.bits() as u8 - self.left()
    }
}

/// Any scalar, or any vector of several lanes.
pub(crate) fn any(shape: Shape) -> bool {
    shape.q || !shape.scalar && shape.size != Size::B8
}

/// The same, but a scalar must be a doubleword.
pub(crate) fn scalar_is_d(shape: Shape) -> bool {
    any(shape) && (!shape.scalar || shape.size == Size::B8)
}

pub(crate) fn bhs(shape: Shape) -> bool {
    any(shape) && shape.size != Size::B8
}

pub(crate) fn hs(shape: Shape) -> bool {
    bhs(shape) && shape.size != Size::B1
}
