//! Operations on the bits within lanes: counts, reversal, polynomials and shifts by a register.

use orrery_isa::{Function, Ops, Size, VectorOp};

use super::Lanes;
use super::lanes::{V, bytes, shuffle};
use super::saturate::note_saturation;

/// Flags in the immediate of a [`Function`], above the lanes' size.
const SIGNED: u32 = 4;
const ROUNDING: u32 = 8;
const SATURATING: u32 = 16;

impl Lanes {
    fn call<E: Ops>(self, e: &mut E, function: &'static Function, a: V<E>, b: V<E>, flags: u32) -> V<E> {
        e.compute(function, [a, b, b], self.size.log2() | if self.signed { SIGNED } else { 0 } | flags)
    }

    fn from_immediate(immediate: u32) -> Self {
        Self { size: Size::from_log2(immediate & 3), signed: immediate & SIGNED != 0 }
    }

    /// The sum of a function of each byte's low nibble and one of its high nibble.
    fn by_nibbles<E: Ops>(e: &mut E, a: V<E>, low: impl Fn(u8) -> u8, high: impl Fn(u8) -> u8) -> V<E> {
        let nibble = Self::BYTES.splat(e, 15);
        let (lows, highs) = (Self::BYTES.and(e, a, nibble), Self::BYTES.shr(e, a, 4));
        let (low, high) = (bytes(e, low), bytes(e, high));
        let (low, high) = (shuffle(e, low, lows), shuffle(e, high, highs));
        Self::BYTES.add(e, low, high)
    }

    pub(crate) fn count_ones<E: Ops>(self, e: &mut E, a: V<E>) -> V<E> {
        let count = |nibble: u8| nibble.count_ones() as u8;
        Self::by_nibbles(e, a, count, count)
    }

    pub(crate) fn reverse_bits<E: Ops>(self, e: &mut E, a: V<E>) -> V<E> {
        Self::by_nibbles(e, a, u8::reverse_bits, |nibble| nibble.reverse_bits() >> 4)
    }

    /// Reverses the lanes within each group of `BYTES`.
    pub(crate) fn reverse<E: Ops, const BYTES: u8>(self, e: &mut E, a: V<E>) -> V<E> {
        let indices = bytes(e, |index| index ^ (BYTES - self.size.bytes() as u8));
        shuffle(e, a, indices)
    }

    /// Zeros if unsigned, and otherwise copies of the sign bit.
    pub(crate) fn count_leading<E: Ops>(self, e: &mut E, a: V<E>) -> V<E> {
        self.call(e, &COUNT_LEADING, a, a, 0)
    }

    pub(crate) fn polynomial_mul<E: Ops>(self, e: &mut E, a: V<E>, b: V<E>) -> V<E> {
        self.call(e, &POLYNOMIAL_MUL, a, b, 0)
    }

    pub(crate) fn polynomial_mul_long<E: Ops>(self, e: &mut E, a: V<E>, b: V<E>) -> V<E> {
        if self.size == Size::B8 {
            return e.vector(VectorOp::MulCarryless, self.size, a, b);
        }
        let (a, b) = (self.widen(e, a), self.widen(e, b));
        self.wide().polynomial_mul(e, a, b)
    }

    /// Left by the signed byte at the bottom of each lane of `b`.
    pub(crate) fn shift<E: Ops>(self, e: &mut E, a: V<E>, b: V<E>) -> V<E> {
        if self.size < Size::B4 {
            return self.call(e, &SHIFT, a, b, 0);
        }
        // As an unsigned byte, the amount in the wrong direction is so large that it gives zero.
        let (byte, negated) = (self.splat(e, 0xff), self.neg(e, b));
        let (left_by, right_by) = (self.and(e, b, byte), self.and(e, negated, byte));
        let left = e.vector(VectorOp::ShiftLeftEach, self.size, a, left_by);
        let right = if self.signed {
            let direction = self.shl(e, b, self.bits() - 8);
            let fills = self.and(e, a, direction);
            let fill = self.negative(e, fills);
            let flipped = self.xor(e, a, fill);
            let shifted = e.vector(VectorOp::ShiftRightEach, self.size, flipped, right_by);
            self.xor(e, shifted, fill)
        } else {
            e.vector(VectorOp::ShiftRightEach, self.size, a, right_by)
        };
        self.or(e, left, right)
    }

    pub(crate) fn rounding_shift<E: Ops>(self, e: &mut E, a: V<E>, b: V<E>) -> V<E> {
        self.call(e, &SHIFT, a, b, ROUNDING)
    }

    pub(crate) fn saturating_shift<E: Ops, const ROUND: bool>(self, e: &mut E, a: V<E>, b: V<E>) -> V<E> {
        let flags = SATURATING | if ROUND { ROUNDING } else { 0 };
        let saturated = self.call(e, &SHIFT_SATURATES, a, b, flags);
        note_saturation(e, saturated);
        self.call(e, &SHIFT, a, b, flags)
    }
}

static COUNT_LEADING: Function = Function {
    name: "count_leading",
    run: |[a, ..], immediate| {
        let Lanes { size, signed } = Lanes::from_immediate(immediate);
        size.pack(|index| {
            let number = size.number(a, index, signed);
            let significant = 128 - number.max(!number).leading_zeros() + u32::from(signed);
            (size.bits() - significant).into()
        })
    },
};

static POLYNOMIAL_MUL: Function = Function {
    name: "polynomial_mul",
    run: |[a, b, _], immediate| {
        let size = Lanes::from_immediate(immediate).size;
        size.pack(|index| {
            let (a, b) = (size.lane(a, index), size.lane(b, index));
            (0..8).fold(0, |sum, bit| sum ^ (a * (b & 1 << bit)))
        })
    },
};

static SHIFT: Function = Function {
    name: "shift",
    run: |[a, b, _], immediate| {
        Lanes::from_immediate(immediate).size.pack(|index| shift(a, b, index, immediate).0)
    },
};

static SHIFT_SATURATES: Function = Function {
    name: "shift_saturates",
    run: |[a, b, _], immediate| {
        Lanes::from_immediate(immediate).size.pack(|index| shift(a, b, index, immediate).1.into())
    },
};

/// One lane's result, and whether it saturated.
fn shift(a: u128, b: u128, index: u32, immediate: u32) -> (u64, bool) {
    let lanes @ Lanes { size, signed } = Lanes::from_immediate(immediate);
    let (value, amount) = (size.number(a, index, signed), size.lane(b, index) as i8);
    let distance = u32::from(amount.unsigned_abs());
    if amount < 0 {
        let twice = value >> (distance - 1);
        return (((twice + i128::from(immediate & ROUNDING != 0)) >> 1) as u64, false);
    }
    let shifted = (value as u64).unbounded_shl(distance) & size.mask();
    let saturates =
        immediate & SATURATING != 0 && size.number(shifted.into(), 0, signed) >> distance != value;
    match saturates {
        false => (shifted, false),
        true if value < 0 => (lanes.lowest(), true),
        true => (lanes.highest(), true),
    }
}
