//! A format's layout, the taking apart of its values, and the rules for NaNs.

use crate::{Environment, Flags, Rules};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Zero,
    /// Finite and not zero.
    Number,
    Infinity,
    QuietNan,
    SignallingNan,
}

/// Where an unpacked significand has its leading bit, which leaves room for a sum's carry.
pub(crate) const TOP: u32 = 62;

/// A number is `significand * 2^exponent`. A NaN keeps its fraction just below [`TOP`].
#[derive(Clone, Copy)]
pub(crate) struct Value {
    pub(crate) kind: Kind,
    pub(crate) negative: bool,
    pub(crate) exponent: i32,
    pub(crate) significand: u64,
}

impl Value {
    /// `significand` is not zero, and below `2^63`.
    #[inline(always)]
    pub(crate) fn number(negative: bool, significand: u64, exponent: i32) -> Self {
        let shift = significand.leading_zeros() - (63 - TOP);
        let (significand, exponent) = (significand << shift, exponent - shift as i32);
        Self { kind: Kind::Number, negative, exponent, significand }
    }

    #[inline(always)]
    pub(crate) fn is_nan(self) -> bool {
        matches!(self.kind, Kind::QuietNan | Kind::SignallingNan)
    }
}

/// One operation in progress, in the format that is `BITS` wide.
pub(crate) struct Unit<const BITS: u32> {
    pub(crate) environment: Environment,
    pub(crate) flags: Flags,
}

impl<const BITS: u32> Unit<BITS> {
    pub(crate) const FRACTION_BITS: u32 = match BITS {
        16 => 10,
        32 => 23,
        _ => 52,
    };
    pub(crate) const SIGN: u64 = 1 << (BITS - 1);
    pub(crate) const SMALLEST_NORMAL: u64 = 1 << Self::FRACTION_BITS;
    pub(crate) const INFINITY: u64 = Self::SIGN - Self::SMALLEST_NORMAL;
    pub(crate) const BIAS: i32 = (Self::INFINITY >> (Self::FRACTION_BITS + 1)) as i32;
    const TOP_FRACTION_BIT: u64 = Self::SMALLEST_NORMAL >> 1;

    #[inline(always)]
    pub(crate) fn new(environment: Environment) -> Self {
        Self { environment, flags: Flags::NONE }
    }

    #[inline(always)]
    pub(crate) fn signed(negative: bool, magnitude: u64) -> u64 {
        u64::from(negative) << (BITS - 1) | magnitude
    }

    /// Half precision is never flushed.
    #[inline(always)]
    pub(crate) fn flushes(&self) -> bool {
        BITS != 16 && self.environment.flush_to_zero
    }

    /// Arm's alternative half precision uses the highest exponent for numbers.
    #[inline(always)]
    pub(crate) fn has_specials(&self) -> bool {
        BITS != 16 || !self.environment.alternative_half
    }

    #[inline(always)]
    pub(crate) fn unpack(&mut self, bits: u64) -> Value {
        let (negative, magnitude) = (bits & Self::SIGN != 0, bits & (Self::SIGN - 1));
        let significand = (bits & (Self::SMALLEST_NORMAL - 1)) << (TOP - Self::FRACTION_BITS);
        let exponent = (magnitude >> Self::FRACTION_BITS) as i32 - Self::BIAS - TOP as i32;
        let value = |kind, significand| Value { kind, negative, exponent, significand };
        if magnitude >= Self::SMALLEST_NORMAL && (magnitude < Self::INFINITY || !self.has_specials()) {
            return value(Kind::Number, 1 << TOP | significand);
        }
        let arm = self.environment.rules == Rules::Arm;
        match magnitude {
            0 => value(Kind::Zero, 0),
            _ if magnitude == Self::INFINITY => value(Kind::Infinity, 0),
            _ if magnitude > Self::INFINITY => {
                let quiet = (bits & Self::TOP_FRACTION_BIT != 0) == arm;
                value(if quiet { Kind::QuietNan } else { Kind::SignallingNan }, significand)
            }
            _ if arm && self.flushes() => {
                self.flags |= Flags::INPUT_DENORMAL;
                value(Kind::Zero, 0)
            }
            _ => Value::number(negative, significand, exponent + 1),
        }
    }

    /// The encoding of a value, rounded if it has to be.
    pub(crate) fn pack(&mut self, value: Value) -> u64 {
        match value.kind {
            Kind::Zero => Self::signed(value.negative, 0),
            Kind::Number => self.round(value.negative, value.significand, value.exponent),
            Kind::Infinity => Self::signed(value.negative, Self::INFINITY),
            Kind::QuietNan | Kind::SignallingNan => self.propagate(&[value]),
        }
    }

    fn default_nan(&self) -> u64 {
        match self.environment.rules {
            Rules::Arm => Self::INFINITY | Self::TOP_FRACTION_BIT,
            Rules::MipsLegacy => Self::INFINITY | (Self::TOP_FRACTION_BIT - 1),
        }
    }

    #[cold]
    pub(crate) fn invalid(&mut self) -> u64 {
        self.flags |= Flags::INVALID;
        self.default_nan()
    }

    /// The result when an operand is a NaN. Arm takes the first that signals, or else the first.
    #[cold]
    pub(crate) fn propagate(&mut self, operands: &[Value]) -> u64 {
        let first = |kind| operands.iter().find(|operand| operand.kind == kind);
        let signalling = first(Kind::SignallingNan);
        if signalling.is_some() {
            self.flags |= Flags::INVALID;
        }
        match signalling.or(first(Kind::QuietNan)) {
            Some(nan) if self.environment.rules == Rules::Arm && !self.environment.default_nan => {
                let fraction = nan.significand >> (TOP - Self::FRACTION_BITS);
                Self::signed(nan.negative, self.default_nan() | fraction)
            }
            _ => self.default_nan(),
        }
    }
}
