//! The constant that says how the flags follow from the recorded operands A, B and C.

use orrery_float::Relation;
use orrery_isa::Width;

pub(super) const N: u32 = 8;
pub(super) const Z: u32 = 4;
pub(super) const C: u32 = 2;
pub(super) const V: u32 = 1;

/// The flags that each outcome of a floating-point comparison gives.
pub(super) const RELATIONS: [(u64, u32); 4] =
    [(Relation::LESS, N), (Relation::EQUAL, Z | C), (Relation::GREATER, C), (Relation::UNORDERED, C | V)];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Nzcv,
    Sub,
    Add,
    AddWithCarry,
    Logic,
    Relation,
}

/// It fits in 31 bits, so that a host can store it with one instruction.
#[derive(Clone, Copy)]
pub(super) struct Recipe(pub(super) u64);

impl Recipe {
    pub(super) const NZCV: Self = Self::new(Kind::Nzcv, Width::W32);

    const WIDE: u64 = 1 << 3;
    /// The top bits of the recipe stand in for B.
    const IMMEDIATE: u64 = 1 << 4;
    /// When C is zero, the four bits at `PAYLOAD` are the flags. An immediate lies above them.
    const CONDITIONAL: u64 = 1 << 5;
    const PAYLOAD: u32 = 6;

    #[inline(always)]
    pub(super) const fn new(kind: Kind, width: Width) -> Self {
        Self(kind as u64 | if matches!(width, Width::W64) { Self::WIDE } else { 0 })
    }

    #[inline(always)]
    pub(super) fn with_immediate(self, b: u32) -> Self {
        Self(self.0 | Self::IMMEDIATE | u64::from(b) << Self::PAYLOAD)
    }

    #[inline(always)]
    pub(super) fn or_else(self, nzcv: u32) -> Self {
        let payload = (self.0 >> Self::PAYLOAD) << 4 | u64::from(nzcv);
        Self(self.0 & (Self::CONDITIONAL - 1) | Self::CONDITIONAL | payload << Self::PAYLOAD)
    }

    #[inline(always)]
    pub(super) fn kind(self) -> Kind {
        match self.0 & 7 {
            0 => Kind::Nzcv,
            1 => Kind::Sub,
            2 => Kind::Add,
            3 => Kind::AddWithCarry,
            4 => Kind::Logic,
            _ => Kind::Relation,
        }
    }

    #[inline(always)]
    pub(super) fn width(self) -> Width {
        if self.0 & Self::WIDE != 0 { Width::W64 } else { Width::W32 }
    }

    #[inline(always)]
    pub(super) fn immediate(self) -> Option<u64> {
        let shift = Self::PAYLOAD + if self.otherwise().is_some() { 4 } else { 0 };
        (self.0 & Self::IMMEDIATE != 0).then_some(self.0 >> shift)
    }

    /// The flags when C is zero, after a conditional comparison.
    #[inline(always)]
    pub(super) fn otherwise(self) -> Option<u32> {
        (self.0 & Self::CONDITIONAL != 0).then_some((self.0 >> Self::PAYLOAD) as u32 & 15)
    }

    #[inline]
    pub(super) fn nzcv(self, a: u64, b: u64, c: bool) -> u32 {
        let (width, b) = (self.width(), self.immediate().unwrap_or(b));
        // The usual case is worth keeping clear of the jump table below.
        if self.0 & (7 | Self::CONDITIONAL) == Kind::Sub as u64 {
            return add_with_carry(width, a, !b, true);
        }
        match (self.otherwise(), self.kind()) {
            (Some(nzcv), _) if !c => nzcv,
            (_, Kind::Nzcv) => a as u32 & 15,
            (_, Kind::Sub) => add_with_carry(width, a, !b, true),
            (_, Kind::Add) => add_with_carry(width, a, b, false),
            (_, Kind::AddWithCarry) => add_with_carry(width, a, b, c),
            (_, Kind::Logic) => add_with_carry(width, a, 0, false),
            (_, Kind::Relation) => RELATIONS.iter().find(|&&(bit, _)| a & bit != 0).map_or(0, |pair| pair.1),
        }
    }
}

#[inline]
fn add_with_carry(width: Width, a: u64, b: u64, carry: bool) -> u32 {
    let sum = a.wrapping_add(b).wrapping_add(carry.into());
    let top = |bits: u64| (bits >> (width.bits() - 1)) as u32 & 1;
    N * top(sum)
        + Z * u32::from(sum & width.mask() == 0)
        + C * top(a & b | (a | b) & !sum)
        + V * top((a ^ sum) & (b ^ sum))
}
