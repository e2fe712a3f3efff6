//! Arithmetic on every lane of a vector, composed from the primitives. The instructions add the
//! reading and writing of registers.

use orrery_isa::{Ops, Size, VectorOp};

/// How to take a vector: as numbers of this size and signedness.
#[derive(Clone, Copy)]
pub(crate) struct Lanes {
    pub size: Size,
    pub signed: bool,
}

pub(crate) type V<E> = <E as Ops>::Vector;
pub(crate) type UnaryOp<E> = fn(Lanes, &mut E, V<E>) -> V<E>;
pub(crate) type BinaryOp<E> = fn(Lanes, &mut E, V<E>, V<E>) -> V<E>;

macro_rules! primitives {
    ($($name:ident $op:ident $({$signed:ident})?),*) => {$(
        #[inline(always)]
        pub(crate) fn $name<E: Ops>(self, e: &mut E, a: V<E>, b: V<E>) -> V<E> {
            e.vector(VectorOp::$op $({ $signed: self.signed })?, self.size, a, b)
        }
    )*};
}

impl Lanes {
    pub(crate) const BYTES: Self = Self { size: Size::B1, signed: false };

    primitives!(and And, or Or, xor Xor, and_not AndNot, add Add, sub Sub, mul Mul, equal Equal);
    primitives!(greater Greater{signed}, min Min{signed}, max Max{signed});

    pub(crate) fn bits(self) -> u8 {
        self.size.bits() as u8
    }

    pub(crate) fn wide(self) -> Self {
        Self { size: Size::from_log2(self.size.log2() + 1), ..self }
    }

    pub(crate) fn signed(self, signed: bool) -> Self {
        Self { signed, ..self }
    }

    /// The least number, with its sign extended.
    pub(crate) fn lowest(self) -> u64 {
        if self.signed { u64::MAX << (self.bits() - 1) } else { 0 }
    }

    pub(crate) fn highest(self) -> u64 {
        self.size.mask() >> u32::from(self.signed)
    }

    /// `value` in each lane of a doubleword.
    #[inline]
    pub(crate) fn repeat(self, value: u64) -> u64 {
        const ONES: [u64; 4] = [u64::MAX / 0xff, u64::MAX / 0xffff, u64::MAX / 0xffff_ffff, 1];
        (value & self.size.mask()) * ONES[self.size.log2() as usize]
    }

    #[inline]
    pub(crate) fn splat<E: Ops>(self, e: &mut E, value: u64) -> V<E> {
        let half = u128::from(self.repeat(value));
        e.vector_constant(half << 64 | half)
    }

    pub(crate) fn not<E: Ops>(self, e: &mut E, a: V<E>) -> V<E> {
        let ones = e.vector_constant(u128::MAX);
        self.xor(e, a, ones)
    }

    pub(crate) fn or_not<E: Ops>(self, e: &mut E, a: V<E>, b: V<E>) -> V<E> {
        let b = self.not(e, b);
        self.or(e, a, b)
    }

    /// Bit by bit.
    pub(crate) fn select<E: Ops>(self, e: &mut E, mask: V<E>, yes: V<E>, no: V<E>) -> V<E> {
        let (yes, no) = (self.and(e, yes, mask), self.and_not(e, no, mask));
        self.or(e, yes, no)
    }

    pub(crate) fn at_least<E: Ops>(self, e: &mut E, a: V<E>, b: V<E>) -> V<E> {
        if self.size == Size::B8 {
            let less = self.greater(e, b, a);
            return self.not(e, less);
        }
        let larger = self.max(e, a, b);
        self.equal(e, larger, a)
    }

    pub(crate) fn less<E: Ops>(self, e: &mut E, a: V<E>, b: V<E>) -> V<E> {
        self.greater(e, b, a)
    }

    pub(crate) fn at_most<E: Ops>(self, e: &mut E, a: V<E>, b: V<E>) -> V<E> {
        self.at_least(e, b, a)
    }

    pub(crate) fn any_bits<E: Ops>(self, e: &mut E, a: V<E>, b: V<E>) -> V<E> {
        let (common, zero) = (self.and(e, a, b), e.vector_constant(0));
        let none = self.equal(e, common, zero);
        self.not(e, none)
    }

    /// Ones in each lane whose top bit is set.
    pub(crate) fn negative<E: Ops>(self, e: &mut E, a: V<E>) -> V<E> {
        let zero = e.vector_constant(0);
        self.signed(true).greater(e, zero, a)
    }

    pub(crate) fn neg<E: Ops>(self, e: &mut E, a: V<E>) -> V<E> {
        let zero = e.vector_constant(0);
        self.sub(e, zero, a)
    }

    pub(crate) fn abs<E: Ops>(self, e: &mut E, a: V<E>) -> V<E> {
        let negated = self.neg(e, a);
        self.max(e, a, negated)
    }

    pub(crate) fn abs_diff<E: Ops>(self, e: &mut E, a: V<E>, b: V<E>) -> V<E> {
        let (larger, smaller) = (self.max(e, a, b), self.min(e, a, b));
        self.sub(e, larger, smaller)
    }

    /// The halving operations use a + b = 2(a & b) + (a ^ b) and its like, so need no extra bit.
    fn half_xor<E: Ops>(self, e: &mut E, a: V<E>, b: V<E>) -> V<E> {
        let differing = self.xor(e, a, b);
        self.shr(e, differing, 1)
    }

    pub(crate) fn halving_add<E: Ops>(self, e: &mut E, a: V<E>, b: V<E>) -> V<E> {
        let (both, half) = (self.and(e, a, b), self.half_xor(e, a, b));
        self.add(e, both, half)
    }

    pub(crate) fn rounding_halving_add<E: Ops>(self, e: &mut E, a: V<E>, b: V<E>) -> V<E> {
        let (either, half) = (self.or(e, a, b), self.half_xor(e, a, b));
        self.sub(e, either, half)
    }

    pub(crate) fn halving_sub<E: Ops>(self, e: &mut E, a: V<E>, b: V<E>) -> V<E> {
        let (borrows, half) = (self.and_not(e, b, a), self.half_xor(e, a, b));
        self.sub(e, half, borrows)
    }

    #[inline(always)]
    pub(crate) fn shl<E: Ops>(self, e: &mut E, a: V<E>, amount: u8) -> V<E> {
        if amount == 0 { a } else { e.vector(VectorOp::ShiftLeft(amount), self.size, a, a) }
    }

    #[inline(always)]
    pub(crate) fn shr<E: Ops>(self, e: &mut E, a: V<E>, amount: u8) -> V<E> {
        let op = VectorOp::ShiftRight { amount, signed: self.signed };
        if amount == 0 { a } else { e.vector(op, self.size, a, a) }
    }

    /// Rounds halves up if asked.
    pub(crate) fn shr_rounding<E: Ops>(self, e: &mut E, a: V<E>, amount: u8, round: bool) -> V<E> {
        let truncated = self.shr(e, a, amount);
        if !round {
            return truncated;
        }
        let twice = self.shr(e, a, amount - 1);
        self.sub(e, twice, truncated)
    }

    /// From the low half.
    #[inline(always)]
    pub(crate) fn widen<E: Ops>(self, e: &mut E, a: V<E>) -> V<E> {
        e.vector(VectorOp::Widen { signed: self.signed }, self.size, a, a)
    }

    /// From wide lanes to these, in the low half.
    #[inline(always)]
    pub(crate) fn narrow<E: Ops>(self, e: &mut E, a: V<E>) -> V<E> {
        e.vector(VectorOp::Unzip { odd: false }, self.size, a, a)
    }

    /// The long operations take low halves and give wide lanes.
    pub(crate) fn add_long<E: Ops>(self, e: &mut E, a: V<E>, b: V<E>) -> V<E> {
        let (a, b) = (self.widen(e, a), self.widen(e, b));
        self.wide().add(e, a, b)
    }

    pub(crate) fn sub_long<E: Ops>(self, e: &mut E, a: V<E>, b: V<E>) -> V<E> {
        let (a, b) = (self.widen(e, a), self.widen(e, b));
        self.wide().sub(e, a, b)
    }

    pub(crate) fn abs_diff_long<E: Ops>(self, e: &mut E, a: V<E>, b: V<E>) -> V<E> {
        let difference = self.abs_diff(e, a, b);
        self.signed(false).widen(e, difference)
    }

    pub(crate) fn mul_long<E: Ops>(self, e: &mut E, a: V<E>, b: V<E>) -> V<E> {
        let (a, b) = (self.widen(e, a), self.widen(e, b));
        match self.size {
            Size::B4 => e.vector(VectorOp::MulEven { signed: self.signed }, self.size, a, b),
            _ => self.wide().mul(e, a, b),
        }
    }

    /// The sum of each pair of lanes, in a wide lane.
    pub(crate) fn add_pairs_long<E: Ops>(self, e: &mut E, a: V<E>) -> V<E> {
        let (wide, bits) = (self.wide(), self.bits());
        let raised = wide.shl(e, a, bits);
        let (even, odd) = (wide.shr(e, raised, bits), wide.shr(e, a, bits));
        wide.add(e, even, odd)
    }

    /// Joins the lanes of the lowest `extent` by `op`, into the first.
    pub(crate) fn reduce<E: Ops>(self, e: &mut E, op: BinaryOp<E>, extent: Size, a: V<E>) -> V<E> {
        (self.size.log2()..extent.log2()).rev().fold(a, |a, half| {
            let upper = e.vector(VectorOp::Extract(1 << half), Size::B1, a, a);
            op(self, e, a, upper)
        })
    }
}

/// For each byte of `indices`, that byte of `table`, or zero.
#[inline(always)]
pub(crate) fn shuffle<E: Ops>(e: &mut E, table: V<E>, indices: V<E>) -> V<E> {
    e.vector(VectorOp::Shuffle, Size::B1, table, indices)
}

/// The constant with `byte(index)` in each byte.
#[inline(always)]
pub(crate) fn bytes<E: Ops>(e: &mut E, byte: impl Fn(u8) -> u8) -> V<E> {
    e.vector_constant(u128::from_le_bytes(std::array::from_fn(|index| byte(index as u8))))
}
