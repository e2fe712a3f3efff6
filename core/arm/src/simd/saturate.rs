//! Saturating arithmetic on lanes. Each operation sets FPSR.QC if any lane saturates, so lanes that
//! an instruction does not use must be zero.

use orrery_isa::{Ops, Size, VectorOp};

use super::Lanes;
use super::lanes::V;
use crate::slots::SATURATED;

/// Sets QC unless `saturated` is zero.
pub(crate) fn note_saturation<E: Ops>(e: &mut E, saturated: V<E>) {
    let (old, low, high) = (e.get(SATURATED), e.lane(saturated, Size::B8, 0), e.lane(saturated, Size::B8, 1));
    let any = e.or(low, high);
    let new = e.or(old, any);
    e.set(SATURATED, new);
}

impl Lanes {
    /// Gives `result`, which has saturated wherever it differs from `plain`.
    fn noting<E: Ops>(self, e: &mut E, result: V<E>, plain: V<E>) -> V<E> {
        let changed = self.xor(e, result, plain);
        note_saturation(e, changed);
        result
    }

    pub(crate) fn saturating_add<E: Ops>(self, e: &mut E, a: V<E>, b: V<E>) -> V<E> {
        let result = e.vector(VectorOp::AddSaturating { signed: self.signed }, self.size, a, b);
        let plain = self.add(e, a, b);
        self.noting(e, result, plain)
    }

    pub(crate) fn saturating_sub<E: Ops>(self, e: &mut E, a: V<E>, b: V<E>) -> V<E> {
        let result = e.vector(VectorOp::SubSaturating { signed: self.signed }, self.size, a, b);
        let plain = self.sub(e, a, b);
        self.noting(e, result, plain)
    }

    /// `b` has the other signedness. Flipping the top bit takes `a` to that range and back.
    pub(crate) fn saturating_add_mixed<E: Ops>(self, e: &mut E, a: V<E>, b: V<E>) -> V<E> {
        let top = self.splat(e, 1 << (self.bits() - 1));
        let flipped = self.xor(e, a, top);
        let sum = self.signed(!self.signed).saturating_add(e, flipped, b);
        self.xor(e, sum, top)
    }

    pub(crate) fn saturating_neg<E: Ops>(self, e: &mut E, a: V<E>) -> V<E> {
        let negated = self.neg(e, a);
        self.unwrap_lowest(e, negated)
    }

    pub(crate) fn saturating_abs<E: Ops>(self, e: &mut E, a: V<E>) -> V<E> {
        let magnitude = self.abs(e, a);
        self.unwrap_lowest(e, magnitude)
    }

    /// For a result that can be the lowest number only by wrapping from just above the highest.
    fn unwrap_lowest<E: Ops>(self, e: &mut E, a: V<E>) -> V<E> {
        let lowest = self.splat(e, self.lowest());
        let wrapped = self.equal(e, a, lowest);
        note_saturation(e, wrapped);
        self.xor(e, a, wrapped)
    }

    pub(crate) fn saturating_shl<E: Ops>(self, e: &mut E, a: V<E>, amount: u8) -> V<E> {
        let shifted = self.shl(e, a, amount);
        let back = self.shr(e, shifted, amount);
        let fits = self.equal(e, back, a);
        let overflowed = self.not(e, fits);
        note_saturation(e, overflowed);
        if !self.signed {
            return self.or(e, shifted, overflowed);
        }
        let (negative, highest) = (self.negative(e, a), self.splat(e, self.highest()));
        let limit = self.xor(e, negative, highest);
        self.select(e, fits, shifted, limit)
    }

    /// From signed to unsigned.
    pub(crate) fn saturate_negative<E: Ops>(self, e: &mut E, a: V<E>) -> V<E> {
        let negative = self.negative(e, a);
        note_saturation(e, negative);
        self.and_not(e, a, negative)
    }

    /// From the wide lanes `from` to these.
    pub(crate) fn saturating_narrow<E: Ops>(self, e: &mut E, from: Self, a: V<E>) -> V<E> {
        let highest = from.splat(e, self.highest());
        let mut clamped = from.min(e, a, highest);
        if from.signed {
            let lowest = from.splat(e, self.lowest());
            clamped = from.max(e, clamped, lowest);
        }
        from.noting(e, clamped, a);
        self.narrow(e, clamped)
    }

    pub(crate) fn doubling_mul_long<E: Ops>(self, e: &mut E, a: V<E>, b: V<E>) -> V<E> {
        let product = self.mul_long(e, a, b);
        let doubled = self.wide().add(e, product, product);
        self.wide().unwrap_lowest(e, doubled)
    }

    pub(crate) fn doubling_mul_high<E: Ops, const ROUND: bool>(self, e: &mut E, a: V<E>, b: V<E>) -> V<E> {
        let wide = self.wide();
        let [low, high] = [false, true].map(|high| {
            let [a, b] =
                [a, b].map(|v| if high { e.vector(VectorOp::Zip { high }, Size::B8, v, v) } else { v });
            let mut product = self.mul_long(e, a, b);
            if ROUND {
                let half = wide.splat(e, 1 << (self.bits() - 2));
                product = wide.add(e, product, half);
            }
            wide.add(e, product, product)
        });
        let result = e.vector(VectorOp::Unzip { odd: true }, self.size, low, high);
        self.unwrap_lowest(e, result)
    }
}
