//! Integer primitives and their values, which the interpreter and constant folding share.

use super::Size;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    W32,
    W64,
}

impl Width {
    #[inline(always)]
    pub const fn bits(self) -> u32 {
        match self {
            Self::W32 => 32,
            Self::W64 => 64,
        }
    }

    #[inline(always)]
    pub const fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    #[inline(always)]
    const fn signed(self, value: u64) -> i64 {
        match self {
            Self::W32 => value as i32 as i64,
            Self::W64 => value as i64,
        }
    }
}

/// Shifts and rotations take their amount modulo the width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    /// The upper half of the double-width product.
    MulHigh,
    MulHighSigned,
    /// Division by zero gives zero.
    Div,
    /// Rounds toward zero, and wraps on overflow.
    DivSigned,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    RotateRight,
}

impl Binary {
    #[inline(always)]
    pub fn evaluate(self, width: Width, a: u64, b: u64) -> u64 {
        let (bits, mask) = (width.bits(), width.mask());
        let (signed_a, signed_b) = (width.signed(a), width.signed(b));
        let (a, b, amount) = (a & mask, b & mask, b as u32 & (bits - 1));
        mask & match self {
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::MulHigh => ((u128::from(a) * u128::from(b)) >> bits) as u64,
            Self::MulHighSigned => ((i128::from(signed_a) * i128::from(signed_b)) >> bits) as u64,
            Self::Div | Self::DivSigned if b == 0 => 0,
            Self::Div => a / b,
            Self::DivSigned => signed_a.wrapping_div(signed_b) as u64,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::ShiftLeft => a << amount,
            Self::ShiftRight => a >> amount,
            Self::ShiftRightSigned => (signed_a >> amount) as u64,
            Self::RotateRight => a >> amount | a << (amount.wrapping_neg() & (bits - 1)),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    /// From 1, 2 or 4 bytes to 64 bits.
    SignExtend(Size),
    LeadingZeros(Width),
    SwapBytes(Width),
}

impl Unary {
    #[inline(always)]
    pub fn evaluate(self, a: u64) -> u64 {
        match self {
            Self::SignExtend(size) => size.sign_extend(a) as u64,
            Self::LeadingZeros(Width::W32) => (a as u32).leading_zeros().into(),
            Self::LeadingZeros(Width::W64) => a.leading_zeros().into(),
            Self::SwapBytes(Width::W32) => (a as u32).swap_bytes().into(),
            Self::SwapBytes(Width::W64) => a.swap_bytes(),
        }
    }
}

/// `Less` and `Greater` are signed; `Below` and `Above` are unsigned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    Equal,
    NotEqual,
    Less,
    GreaterOrEqual,
    Greater,
    LessOrEqual,
    Below,
    AboveOrEqual,
    Above,
    BelowOrEqual,
    /// `a & b != 0`.
    AnyBits,
    NoBits,
}

impl Condition {
    #[inline(always)]
    pub fn evaluate(self, width: Width, a: u64, b: u64) -> bool {
        let (signed_a, signed_b) = (width.signed(a), width.signed(b));
        let (a, b) = (a & width.mask(), b & width.mask());
        match self {
            Self::Equal => a == b,
            Self::NotEqual => a != b,
            Self::Less => signed_a < signed_b,
            Self::GreaterOrEqual => signed_a >= signed_b,
            Self::Greater => signed_a > signed_b,
            Self::LessOrEqual => signed_a <= signed_b,
            Self::Below => a < b,
            Self::AboveOrEqual => a >= b,
            Self::Above => a > b,
            Self::BelowOrEqual => a <= b,
            Self::AnyBits => a & b != 0,
            Self::NoBits => a & b == 0,
        }
    }

    pub const fn negated(self) -> Self {
        match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Less => Self::GreaterOrEqual,
            Self::GreaterOrEqual => Self::Less,
            Self::Greater => Self::LessOrEqual,
            Self::LessOrEqual => Self::Greater,
            Self::Below => Self::AboveOrEqual,
            Self::AboveOrEqual => Self::Below,
            Self::Above => Self::BelowOrEqual,
            Self::BelowOrEqual => Self::Above,
            Self::AnyBits => Self::NoBits,
            Self::NoBits => Self::AnyBits,
        }
    }

    /// The same test with its operands exchanged.
    pub const fn swapped(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::Greater => Self::Less,
            Self::LessOrEqual => Self::GreaterOrEqual,
            Self::GreaterOrEqual => Self::LessOrEqual,
            Self::Below => Self::Above,
            Self::Above => Self::Below,
            Self::BelowOrEqual => Self::AboveOrEqual,
            Self::AboveOrEqual => Self::BelowOrEqual,
            symmetric => symmetric,
        }
    }
}
