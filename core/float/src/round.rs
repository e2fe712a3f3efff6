//! Rounding, with overflow, underflow and flushing.

use crate::unit::Unit;
use crate::{Flags, Rounding, Rules};

/// Shifts right, and sets the lowest bit if anything was lost.
#[inline(always)]
pub(crate) fn shift_sticky(value: u64, amount: u32) -> u64 {
    let amount = amount.min(63);
    value >> amount | u64::from(value & ((1 << amount) - 1) != 0)
}

#[inline(always)]
pub(crate) fn shift_sticky_wide(value: u128, amount: u32) -> u128 {
    let amount = amount.min(127);
    value >> amount | u128::from(value & ((1 << amount) - 1) != 0)
}

impl Rounding {
    /// `magnitude / 2^amount` as an integer, and whether that is inexact. `amount` is at least one.
    #[inline(always)]
    pub(crate) fn shift(self, negative: bool, magnitude: u64, amount: u32) -> (u64, bool) {
        const HALF: u64 = 1 << 63;
        let (whole, rest) = match amount {
            ..64 => (magnitude >> amount, magnitude << (64 - amount)),
            _ => (0, shift_sticky(magnitude, amount - 64)),
        };
        let increment = match self {
            Self::NearestEven => rest | whole & 1 > HALF,
            Self::NearestAway => rest >= HALF,
            Self::Up => rest != 0 && !negative,
            Self::Down => rest != 0 && negative,
            Self::TowardZero => false,
            Self::Odd => rest != 0 && whole & 1 == 0,
        };
        (whole + u64::from(increment), rest != 0)
    }
}

impl<const BITS: u32> Unit<BITS> {
    /// The bits of a left-aligned significand that do not fit a normal number.
    const EXCESS: u32 = 63 - Self::FRACTION_BITS;

    /// Encodes `significand * 2^exponent`, which is not zero. The lowest bit may be sticky.
    #[inline(always)]
    pub(crate) fn round(&mut self, negative: bool, significand: u64, exponent: i32) -> u64 {
        let shift = significand.leading_zeros();
        let (significand, biased) = (significand << shift, exponent + 63 - shift as i32 + Self::BIAS);
        if biased < 1 {
            return self.round_subnormal(negative, significand, biased);
        }
        let (rounded, inexact) = self.environment.rounding.shift(negative, significand, Self::EXCESS);
        // The leading bit, and any carry out of it, add to the exponent.
        let magnitude = (((biased - 1).min(2 * Self::BIAS + 1) as u64) << Self::FRACTION_BITS) + rounded;
        if magnitude >= if self.has_specials() { Self::INFINITY } else { Self::SIGN } {
            return self.overflow(negative);
        }
        self.flags |= if inexact { Flags::INEXACT } else { Flags::NONE };
        Self::signed(negative, magnitude)
    }

    #[inline(always)]
    pub(crate) fn round_wide(&mut self, negative: bool, significand: u128, exponent: i32) -> u64 {
        let excess = 64u32.saturating_sub(significand.leading_zeros());
        self.round(negative, shift_sticky_wide(significand, excess) as u64, exponent + excess as i32)
    }

    #[cold]
    fn round_subnormal(&mut self, negative: bool, significand: u64, biased: i32) -> u64 {
        let (rounding, arm) = (self.environment.rounding, self.environment.rules == Rules::Arm);
        if self.flushes() {
            self.flags |= if arm { Flags::UNDERFLOW } else { Flags::NONE };
            return Self::signed(negative, 0);
        }
        // Arm detects tininess before rounding, and MIPS after rounding with an unbounded exponent.
        let carries = rounding.shift(negative, significand, Self::EXCESS).0 == 2 * Self::SMALLEST_NORMAL;
        let tiny = arm || biased < 0 || !carries;
        let (magnitude, inexact) = rounding.shift(negative, significand, Self::EXCESS + (1 - biased) as u32);
        if inexact {
            self.flags |= if tiny { Flags::UNDERFLOW | Flags::INEXACT } else { Flags::INEXACT };
        }
        Self::signed(negative, magnitude)
    }

    #[cold]
    fn overflow(&mut self, negative: bool) -> u64 {
        if !self.has_specials() {
            self.flags |= Flags::INVALID;
            return Self::signed(negative, Self::SIGN - 1);
        }
        self.flags |= Flags::OVERFLOW | Flags::INEXACT;
        let stays_finite = match self.environment.rounding {
            Rounding::NearestEven | Rounding::NearestAway => false,
            Rounding::Up => negative,
            Rounding::Down => !negative,
            Rounding::TowardZero | Rounding::Odd => true,
        };
        Self::signed(negative, Self::INFINITY - u64::from(stays_finite))
    }
}
