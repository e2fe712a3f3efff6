//! Integer primitives on 128-bit vectors: those that hosts do in an instruction or a few.

use bytemuck::{cast, cast_mut, cast_ref};
use serde::{Deserialize, Serialize};

use super::{Size, aes};

/// A pure function of three vectors and an immediate.
#[derive(Debug)]
pub struct Function {
    pub name: &'static str,
    pub run: fn([u128; 3], u32) -> u128,
}

/// Lanes are 1 to 8 bytes. A comparison gives all ones or zero in each lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum VectorOp {
    And,
    Or,
    Xor,
    /// `a & !b`.
    AndNot,
    Add,
    Sub,
    Mul,
    /// The full products of the even lanes. Only for lanes of 4 bytes.
    MulEven {
        signed: bool,
    },
    /// The product, as polynomials, of the first lanes. Only for lanes of 8 bytes.
    MulCarryless,
    Equal,
    Greater {
        signed: bool,
    },
    Min {
        signed: bool,
    },
    Max {
        signed: bool,
    },
    AddSaturating {
        signed: bool,
    },
    SubSaturating {
        signed: bool,
    },
    /// Of `a`. The amount may be the lane's whole width.
    ShiftLeft(u8),
    ShiftRight {
        amount: u8,
        signed: bool,
    },
    /// Each lane of `a` by that of `b`, giving zero from the lane's width up. Only for lanes of 4
    /// and 8 bytes.
    ShiftLeftEach,
    /// Likewise, and unsigned.
    ShiftRightEach,
    /// The lanes of the low half of `a`, each made twice as wide.
    Widen {
        signed: bool,
    },
    /// Lanes from the low or high halves of `a` and `b` in turn.
    Zip {
        high: bool,
    },
    /// The even or odd lanes of `a`, then those of `b`.
    Unzip {
        odd: bool,
    },
    /// The 16 bytes that start this many bytes into `a` followed by `b`.
    Extract(u8),
    /// For each byte of `b`, the byte of `a` with that index, or zero past 15.
    Shuffle,
    /// This lane of `a`, in every lane.
    Broadcast(u8),
    /// `a`, with this lane replaced by the first of `b`.
    Insert(u8),
    /// The first lane of `a`, and zero above.
    KeepFirst,
    /// ShiftRows and SubBytes of `a`, or their inverses. Only for lanes of 1 byte.
    AesSubstitute {
        inverse: bool,
    },
    /// MixColumns of `a`, or its inverse. Only for lanes of 1 byte.
    AesMix {
        inverse: bool,
    },
}

impl VectorOp {
    pub const fn is_unary(self) -> bool {
        use VectorOp::*;
        matches!(self, ShiftLeft(_) | ShiftRight { .. } | Widen { .. } | Broadcast(_) | KeepFirst)
            || matches!(self, AesSubstitute { .. } | AesMix { .. })
    }

    #[inline]
    pub fn evaluate(self, size: Size, a: u128, b: u128) -> u128 {
        let mut result = 0;
        match (self, size) {
            (Self::And, _) => result = a & b,
            (Self::Or, _) => result = a | b,
            (Self::Xor, _) => result = a ^ b,
            (Self::AndNot, _) => result = a & !b,
            (Self::KeepFirst, _) => result = size.lane(a, 0).into(),
            (_, Size::B1) => on_bytes(self, &a, &b, &mut result),
            (_, Size::B2) => on_halfwords(self, &a, &b, &mut result),
            (_, Size::B4) => on_words(self, &a, &b, &mut result),
            (_, Size::B8 | Size::B16) => on_doublewords(self, &a, &b, &mut result),
        }
        result
    }
}

const _: () = assert!(cfg!(target_endian = "little"), "lanes are read in the host's byte order");

/// Evaluates on arrays of one lane type, which the compiler turns into the host's own vector code.
/// It does so only for arrays in memory: it takes apart those in registers, lane by lane.
macro_rules! on_lanes {
    ($name:ident, $size:expr, $unsigned:ty, $signed:ty) => {
        #[inline(never)]
        fn $name(op: VectorOp, a: &u128, b: &u128, result: &mut u128) {
            use VectorOp::*;
            const SIZE: Size = $size;
            const COUNT: usize = 16 >> SIZE.log2();
            const WIDE: Size = Size::from_log2(SIZE.log2() + 1);

            #[inline(always)]
            fn pack(result: &mut u128, lane: impl Fn(usize) -> $unsigned) {
                let lanes: &mut [$unsigned; COUNT] = cast_mut(result);
                lanes.iter_mut().enumerate().for_each(|(index, it)| *it = lane(index));
            }
            let (x, y): (&[$unsigned; COUNT], &[$unsigned; COUNT]) = (cast_ref(a), cast_ref(b));
            let (signed_x, signed_y): (&[$signed; COUNT], &[$signed; COUNT]) = (cast_ref(a), cast_ref(b));
            let mask = |condition: bool| <$unsigned>::from(condition).wrapping_neg();
            let in_range = |amount: $unsigned| mask(amount < SIZE.bits() as $unsigned);
            match op {
                And | Or | Xor | AndNot | KeepFirst => *result = op.evaluate(SIZE, *a, *b),
                Add => pack(result, |i| x[i].wrapping_add(y[i])),
                Sub => pack(result, |i| x[i].wrapping_sub(y[i])),
                Mul => pack(result, |i| x[i].wrapping_mul(y[i])),
                MulEven { signed } => {
                    *result = WIDE.pack(|i| {
                        SIZE.number(*a, 2 * i, signed).wrapping_mul(SIZE.number(*b, 2 * i, signed)) as u64
                    })
                }
                MulCarryless => {
                    *result = (0..64)
                        .filter(|bit| b >> bit & 1 != 0)
                        .fold(0, |sum, bit| sum ^ u128::from(x[0]) << bit)
                }
                Equal => pack(result, |i| mask(x[i] == y[i])),
                Greater { signed: false } => pack(result, |i| mask(x[i] > y[i])),
                Greater { signed: true } => pack(result, |i| mask(signed_x[i] > signed_y[i])),
                Min { signed: false } => pack(result, |i| x[i].min(y[i])),
                Min { signed: true } => pack(result, |i| signed_x[i].min(signed_y[i]) as _),
                Max { signed: false } => pack(result, |i| x[i].max(y[i])),
                Max { signed: true } => pack(result, |i| signed_x[i].max(signed_y[i]) as _),
                AddSaturating { signed: false } => pack(result, |i| x[i].saturating_add(y[i])),
                AddSaturating { signed: true } => {
                    pack(result, |i| signed_x[i].saturating_add(signed_y[i]) as _)
                }
                SubSaturating { signed: false } => pack(result, |i| x[i].saturating_sub(y[i])),
                SubSaturating { signed: true } => {
                    pack(result, |i| signed_x[i].saturating_sub(signed_y[i]) as _)
                }
                ShiftLeft(amount) => pack(result, |i| x[i].unbounded_shl(amount.into())),
                ShiftRight { amount, signed: false } => pack(result, |i| x[i].unbounded_shr(amount.into())),
                ShiftRight { amount, signed: true } => {
                    pack(result, |i| signed_x[i].unbounded_shr(amount.into()) as _)
                }
                ShiftLeftEach => pack(result, |i| x[i].wrapping_shl(y[i] as u32) & in_range(y[i])),
                ShiftRightEach => pack(result, |i| x[i].wrapping_shr(y[i] as u32) & in_range(y[i])),
                Widen { signed } => {
                    pack(result, |i| if i % 2 == 0 { x[i / 2] } else { mask(signed && signed_x[i / 2] < 0) })
                }
                Zip { high: false } => pack(result, |i| [x, y][i % 2][i / 2]),
                Zip { high: true } => pack(result, |i| [x, y][i % 2][(COUNT + i) / 2]),
                Unzip { odd: false } => pack(result, |i| [x, y][2 * i / COUNT][2 * i % COUNT]),
                Unzip { odd: true } => pack(result, |i| [x, y][2 * i / COUNT][2 * i % COUNT + 1]),
                Extract(bytes) => *result = a >> (8 * bytes) | b.unbounded_shl(128 - 8 * u32::from(bytes)),
                Shuffle => {
                    let table = a.to_le_bytes();
                    *result =
                        cast(b.to_le_bytes().map(|index| table.get(usize::from(index)).copied().unwrap_or(0)))
                }
                Broadcast(index) => pack(result, |_| x[usize::from(index)]),
                Insert(index) => pack(result, |i| if i == index.into() { y[0] } else { x[i] }),
                AesSubstitute { inverse } => *result = aes::substitute(*a, inverse),
                AesMix { inverse } => *result = aes::mix_columns(*a, inverse),
            }
        }
    };
}

on_lanes!(on_bytes, Size::B1, u8, i8);
on_lanes!(on_halfwords, Size::B2, u16, i16);
on_lanes!(on_words, Size::B4, u32, i32);
on_lanes!(on_doublewords, Size::B8, u64, i64);

/// Vectors as lanes of this size.
impl Size {
    #[inline(always)]
    pub fn lane(self, vector: u128, index: u32) -> u64 {
        (vector >> (index * self.bits())) as u64 & self.mask()
    }

    /// A lane as the number that it stands for.
    #[inline(always)]
    pub fn number(self, vector: u128, index: u32, signed: bool) -> i128 {
        let lane = self.lane(vector, index);
        if signed { self.sign_extend(lane).into() } else { lane.into() }
    }

    /// The vector with `lane(index)` in each lane.
    #[inline(always)]
    pub fn pack(self, mut lane: impl FnMut(u32) -> u64) -> u128 {
        (0..16 >> self.log2())
            .fold(0, |vector, index| vector | u128::from(lane(index) & self.mask()) << (index * self.bits()))
    }
}
