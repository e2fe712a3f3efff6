//! Comparisons, minimum and maximum.

use std::cmp::Ordering;

use crate::unit::{Kind, Unit, Value};
use crate::{Flags, Relation};

/// An integer that orders values as they are ordered, with both zeros equal. Not for NaNs.
#[inline(always)]
fn rank(value: Value) -> i128 {
    let magnitude = match value.kind {
        Kind::Zero => 0,
        Kind::Number => i128::from(value.exponent + (1 << 12)) << 64 | i128::from(value.significand),
        _ => i128::MAX,
    };
    if value.negative { -magnitude } else { magnitude }
}

#[inline(always)]
fn relation(a: Value, b: Value) -> u64 {
    match rank(a).cmp(&rank(b)) {
        Ordering::Less => Relation::LESS,
        Ordering::Equal => Relation::EQUAL,
        Ordering::Greater => Relation::GREATER,
    }
}

impl<const BITS: u32> Unit<BITS> {
    #[inline]
    pub(crate) fn compare(&mut self, a: u64, b: u64, signalling: bool) -> u64 {
        let (a, b) = (self.unpack(a), self.unpack(b));
        if !a.is_nan() && !b.is_nan() {
            return relation(a, b);
        }
        if signalling || a.kind == Kind::SignallingNan || b.kind == Kind::SignallingNan {
            self.flags |= Flags::INVALID;
        }
        Relation::UNORDERED
    }

    /// All ones if the operands stand in one of `relations`.
    pub(crate) fn test(&mut self, a: u64, b: u64, relations: u64, signalling: bool) -> u64 {
        if self.compare(a, b, signalling) & relations != 0 { u64::MAX >> (64 - BITS) } else { 0 }
    }

    /// The operand that is `wanted` (less or greater) beside the other. Minus zero is the lesser zero.
    pub(crate) fn extreme(&mut self, a: u64, b: u64, wanted: u64, prefer_number: bool) -> u64 {
        let (a, b) = (self.unpack(a), self.unpack(b));
        let chosen = match (a.kind, b.kind) {
            (Kind::QuietNan, _) if prefer_number && !b.is_nan() => b,
            (_, Kind::QuietNan) if prefer_number && !a.is_nan() => a,
            _ if a.is_nan() || b.is_nan() => return self.propagate(&[a, b]),
            (Kind::Zero, Kind::Zero) if a.negative == (wanted == Relation::LESS) => a,
            _ if relation(a, b) == wanted => a,
            _ => b,
        };
        self.pack(chosen)
    }
}
