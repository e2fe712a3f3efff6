//! Arm's reciprocal estimates, and the Newton-Raphson steps that refine them.

use crate::arithmetic::is_zero_times_infinity;
use crate::unit::{Kind, TOP, Unit, Value};

/// The reciprocal of `a / 512`, from a half up to one, in units of `1 / 256`.
fn reciprocal(a: u32) -> u32 {
    ((1 << 19) / (2 * a + 1)).div_ceil(2)
}

/// The reciprocal square root of `a / 512`, from a quarter up to one, in units of `1 / 256`.
fn reciprocal_sqrt(a: u32) -> u32 {
    let midpoint = if a < 256 { 2 * a + 1 } else { 2 * (a | 1) };
    (((1 << 28) - 1) / midpoint).isqrt().div_ceil(2)
}

/// Arm's URECPE, on a fraction of 32 bits.
pub fn unsigned_reciprocal_estimate(a: u32) -> u32 {
    if a >> 31 == 0 { u32::MAX } else { reciprocal(a >> 23) << 23 }
}

/// Arm's URSQRTE, on a fraction of 32 bits.
pub fn unsigned_reciprocal_sqrt_estimate(a: u32) -> u32 {
    if a >> 30 == 0 { u32::MAX } else { reciprocal_sqrt(a >> 23) << 23 }
}

impl<const BITS: u32> Unit<BITS> {
    pub(crate) fn reciprocal_estimate(&mut self, a: u64) -> u64 {
        let a = self.unpack(a);
        match a.kind {
            Kind::Zero => self.divide_by_zero(a.negative),
            Kind::Infinity => Self::signed(a.negative, 0),
            Kind::Number => {
                let estimate = reciprocal((a.significand >> (TOP - 8)) as u32);
                self.round(a.negative, estimate.into(), -(a.exponent + TOP as i32 + 1) - 8)
            }
            _ => self.propagate(&[a]),
        }
    }

    pub(crate) fn reciprocal_sqrt_estimate(&mut self, a: u64) -> u64 {
        let a = self.unpack(a);
        match a.kind {
            Kind::Zero => self.divide_by_zero(a.negative),
            Kind::Number | Kind::Infinity if a.negative => self.invalid(),
            Kind::Infinity => 0,
            Kind::Number => {
                // Scale by an even power of two, to between a quarter and one.
                let power = a.exponent + TOP as i32 + 1;
                let estimate = reciprocal_sqrt((a.significand >> (TOP - 8) >> (power & 1)) as u32);
                self.round(false, estimate.into(), (-power >> 1) - 8)
            }
            _ => self.propagate(&[a]),
        }
    }

    pub(crate) fn reciprocal_exponent(&mut self, bits: u64) -> u64 {
        let a = self.unpack(bits);
        if a.is_nan() {
            return self.propagate(&[a]);
        }
        Self::signed(a.negative, (!bits & Self::INFINITY).min(Self::INFINITY - Self::SMALLEST_NORMAL))
    }

    /// `(constant - a * b) * 2^scale`, rounded once. Zero times infinity counts as zero.
    pub(crate) fn newton_step(&mut self, a: u64, b: u64, constant: u64, scale: i32) -> u64 {
        let (a, b) = (self.unpack(a ^ Self::SIGN), self.unpack(b));
        let constant = Value::number(false, constant, scale);
        if is_zero_times_infinity(a, b) {
            return self.pack(constant);
        }
        self.fuse(Value { exponent: a.exponent + scale, ..a }, b, constant)
    }
}
