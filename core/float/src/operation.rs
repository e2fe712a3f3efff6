//! The operations, as data: the interpreter evaluates them and the JIT compiles them.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Format {
    Half,
    Single,
    Double,
}

impl Format {
    pub const fn bits(self) -> u32 {
        match self {
            Self::Half => 16,
            Self::Single => 32,
            Self::Double => 64,
        }
    }
}

/// The integer or fixed-point side of a conversion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Integer {
    /// 16, 32 or 64.
    pub bits: u8,
    pub signed: bool,
    pub fraction_bits: u8,
}

/// The result of [`Op::Compare`]. One bit is set, so any predicate is a mask.
pub struct Relation;

impl Relation {
    pub const UNORDERED: u64 = 1;
    pub const EQUAL: u64 = 2;
    pub const LESS: u64 = 4;
    pub const GREATER: u64 = 8;
}

/// An operation on operands `a`, `b` and `c`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Op {
    Add,
    Sub,
    Mul,
    Div,
    Sqrt,
    /// `a * b + c`, rounded once.
    MulAdd,
    Min,
    Max,
    /// As `Min`, but a number beats a quiet NaN.
    MinNumber,
    MaxNumber,
    /// Gives a [`Relation`]. When `signalling`, a quiet NaN is invalid too.
    Compare {
        signalling: bool,
    },
    /// All ones if `a == b`, else zero. Quiet.
    Equal,
    /// All ones if `a >= b`, else zero. Signalling.
    GreaterOrEqual,
    /// All ones if `a > b`, else zero. Signalling.
    Greater,
    /// To an integral value in the same format. Only when `exact` may it be inexact.
    Round {
        exact: bool,
    },
    Convert(Format),
    /// The result is zero-extended from the integer's width.
    ToInteger(Integer),
    /// Here the format is the result's.
    FromInteger(Integer),
    /// Arm's FMULX: as `Mul`, but zero times infinity is two.
    MulExtended,
    /// Arm's FRECPE.
    ReciprocalEstimate,
    /// Arm's FRECPS: `2 - a * b`.
    ReciprocalStep,
    /// Arm's FRECPX.
    ReciprocalExponent,
    /// Arm's FRSQRTE.
    ReciprocalSqrtEstimate,
    /// Arm's FRSQRTS: `(3 - a * b) / 2`.
    ReciprocalSqrtStep,
}

impl Op {
    /// How many operands it reads.
    pub const fn arity(self) -> usize {
        match self {
            Self::MulAdd => 3,
            Self::Sqrt
            | Self::Round { .. }
            | Self::Convert(_)
            | Self::ToInteger(_)
            | Self::FromInteger(_)
            | Self::ReciprocalEstimate
            | Self::ReciprocalExponent
            | Self::ReciprocalSqrtEstimate => 1,
            _ => 2,
        }
    }

    /// The widths in bits of an operand and of the result.
    pub const fn widths(self, format: Format) -> (u32, u32) {
        match self {
            Self::Convert(to) => (format.bits(), to.bits()),
            Self::ToInteger(integer) => (format.bits(), integer.bits as u32),
            Self::FromInteger(integer) => (integer.bits as u32, format.bits()),
            _ => (format.bits(), format.bits()),
        }
    }
}
