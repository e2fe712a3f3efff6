//! Addition, multiplication, division, square root and fused multiply-add.

use crate::round::{shift_sticky, shift_sticky_wide};
use crate::unit::Kind::{Infinity, Number, QuietNan, Zero};
use crate::unit::{TOP, Unit, Value};
use crate::{Flags, Rounding};

pub(crate) fn is_zero_times_infinity(a: Value, b: Value) -> bool {
    matches!((a.kind, b.kind), (Zero, Infinity) | (Infinity, Zero))
}

impl<const BITS: u32> Unit<BITS> {
    /// The sum of two values that cancel.
    fn exact_zero(&self) -> u64 {
        Self::signed(self.environment.rounding == Rounding::Down, 0)
    }

    #[inline]
    pub(crate) fn add(&mut self, a: u64, b: u64, subtract: bool) -> u64 {
        let (a, operand) = (self.unpack(a), self.unpack(b));
        let b = Value { negative: operand.negative != subtract, ..operand };
        match (a.kind, b.kind) {
            (Number, Number) => self.add_numbers(a, b),
            _ if a.is_nan() || b.is_nan() => self.propagate(&[a, operand]),
            _ => self.add_special(a, b),
        }
    }

    #[inline(always)]
    fn add_numbers(&mut self, a: Value, b: Value) -> u64 {
        let (large, small) =
            if (a.exponent, a.significand) >= (b.exponent, b.significand) { (a, b) } else { (b, a) };
        let aligned = shift_sticky(small.significand, (large.exponent - small.exponent) as u32);
        let sum =
            if a.negative == b.negative { large.significand + aligned } else { large.significand - aligned };
        if sum == 0 { self.exact_zero() } else { self.round(large.negative, sum, large.exponent) }
    }

    /// At least one operand is zero or infinite, and neither is a NaN.
    fn add_special(&mut self, a: Value, b: Value) -> u64 {
        match (a.kind, b.kind) {
            (Infinity, Infinity) if a.negative != b.negative => self.invalid(),
            (Zero, Zero) if a.negative != b.negative => self.exact_zero(),
            (Infinity, _) | (_, Zero) => self.pack(a),
            _ => self.pack(b),
        }
    }

    #[inline]
    pub(crate) fn mul(&mut self, a: u64, b: u64, extended: bool) -> u64 {
        let (a, b) = (self.unpack(a), self.unpack(b));
        let negative = a.negative != b.negative;
        match (a.kind, b.kind) {
            (Number, Number) => {
                let product = u128::from(a.significand) * u128::from(b.significand);
                self.round(negative, shift_sticky_wide(product, 64) as u64, a.exponent + b.exponent + 64)
            }
            _ if a.is_nan() || b.is_nan() => self.propagate(&[a, b]),
            _ if is_zero_times_infinity(a, b) && extended => self.pack(Value::number(negative, 2, 0)),
            _ if is_zero_times_infinity(a, b) => self.invalid(),
            (Infinity, _) | (_, Infinity) => Self::signed(negative, Self::INFINITY),
            _ => Self::signed(negative, 0),
        }
    }

    #[inline]
    pub(crate) fn div(&mut self, a: u64, b: u64) -> u64 {
        let (a, b) = (self.unpack(a), self.unpack(b));
        let negative = a.negative != b.negative;
        match (a.kind, b.kind) {
            (Number, Number) => {
                let (dividend, divisor) = (u128::from(a.significand) << TOP, u128::from(b.significand));
                let quotient = dividend / divisor;
                let sticky = u64::from(quotient * divisor != dividend);
                self.round(negative, quotient as u64 | sticky, a.exponent - b.exponent - TOP as i32)
            }
            _ if a.is_nan() || b.is_nan() => self.propagate(&[a, b]),
            (Zero, Zero) | (Infinity, Infinity) => self.invalid(),
            (Infinity, _) => Self::signed(negative, Self::INFINITY),
            (_, Zero) => self.divide_by_zero(negative),
            _ => Self::signed(negative, 0),
        }
    }

    pub(crate) fn divide_by_zero(&mut self, negative: bool) -> u64 {
        self.flags |= Flags::DIVIDE_BY_ZERO;
        Self::signed(negative, Self::INFINITY)
    }

    pub(crate) fn sqrt(&mut self, a: u64) -> u64 {
        let a = self.unpack(a);
        match a.kind {
            Number | Infinity if a.negative => self.invalid(),
            Number => {
                // Enough bits for the format and its rounding, with an even exponent.
                let shift = if BITS == 64 { 56 } else { 0 } + (a.exponent & 1);
                let square = u128::from(a.significand) << shift;
                let root = square.isqrt();
                self.round(false, root as u64 | u64::from(root * root != square), (a.exponent - shift) / 2)
            }
            _ => self.pack(a),
        }
    }

    #[inline]
    pub(crate) fn mul_add(&mut self, a: u64, b: u64, c: u64) -> u64 {
        let (a, b, c) = (self.unpack(a), self.unpack(b), self.unpack(c));
        if c.kind == QuietNan && is_zero_times_infinity(a, b) {
            return self.invalid();
        }
        self.fuse(a, b, c)
    }

    /// `a * b + c`, rounded once.
    #[inline]
    pub(crate) fn fuse(&mut self, a: Value, b: Value, c: Value) -> u64 {
        let (negative, exponent) = (a.negative != b.negative, a.exponent + b.exponent);
        let product = u128::from(a.significand) * u128::from(b.significand);
        match (a.kind, b.kind, c.kind) {
            (Number, Number, Number) => {
                let (addend, addend_exponent) = (u128::from(c.significand) << TOP, c.exponent - TOP as i32);
                let common = exponent.max(addend_exponent);
                let product = shift_sticky_wide(product, (common - exponent) as u32) as i128;
                let addend = shift_sticky_wide(addend, (common - addend_exponent) as u32) as i128;
                match if negative == c.negative { product + addend } else { product - addend } {
                    0 => self.exact_zero(),
                    sum => self.round_wide(negative != (sum < 0), sum.unsigned_abs(), common),
                }
            }
            (Number, Number, Zero) => self.round_wide(negative, product, exponent),
            _ if a.is_nan() || b.is_nan() || c.is_nan() => self.propagate(&[c, a, b]),
            _ if is_zero_times_infinity(a, b) => self.invalid(),
            (Infinity, ..) | (_, Infinity, _) => self.add_special(Value { kind: Infinity, negative, ..a }, c),
            // The product is zero, or it is finite beside an infinite addend.
            _ => self.add_special(Value { kind: Zero, negative, ..a }, c),
        }
    }
}
