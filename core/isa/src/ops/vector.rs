//! Integer primitives on 128-bit vectors: those that hosts do in an instruction or a few.

use super::Size;

/// A pure function of three vectors and an immediate.
#[derive(Debug)]
pub struct Function {
    pub name: &'static str,
    pub run: fn([u128; 3], u32) -> u128,
}

/// Lanes are 1 to 8 bytes. A comparison gives all ones or zero in each lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VectorOp {
    And,
    Or,
    Xor,
    /// `a & !b`.
    AndNot,
    Add,
    Sub,
    Mul,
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
}

impl VectorOp {
    pub const fn is_unary(self) -> bool {
        use VectorOp::*;
        matches!(self, ShiftLeft(_) | ShiftRight { .. } | Widen { .. } | Broadcast(_) | KeepFirst)
    }

    #[inline]
    pub fn evaluate(self, size: Size, a: u128, b: u128) -> u128 {
        let count = 16 >> size.log2();
        let each = |signed: bool, f: &dyn Fn(i128, i128) -> i128| {
            size.pack(|index| f(size.number(a, index, signed), size.number(b, index, signed)) as u64)
        };
        let saturate = |signed: bool, value: i128| {
            let lowest = if signed { -1 << (size.bits() - 1) } else { 0 };
            value.clamp(lowest, lowest + i128::from(size.mask()))
        };
        match self {
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::AndNot => a & !b,
            Self::Add => each(false, &|a, b| a + b),
            Self::Sub => each(false, &|a, b| a - b),
            Self::Mul => each(true, &|a, b| a * b),
            Self::Equal => each(false, &|a, b| -i128::from(a == b)),
            Self::Greater { signed } => each(signed, &|a, b| -i128::from(a > b)),
            Self::Min { signed } => each(signed, &i128::min),
            Self::Max { signed } => each(signed, &i128::max),
            Self::AddSaturating { signed } => each(signed, &|a, b| saturate(signed, a + b)),
            Self::SubSaturating { signed } => each(signed, &|a, b| saturate(signed, a - b)),
            Self::ShiftLeft(amount) => each(false, &|a, _| a << amount),
            Self::ShiftRight { amount, signed } => each(signed, &|a, _| a >> amount),
            Self::Widen { signed } => {
                Size::from_log2(size.log2() + 1).pack(|index| size.number(a, index, signed) as u64)
            }
            Self::Zip { high } => size.pack(|index| {
                size.lane(if index % 2 == 0 { a } else { b }, (u32::from(high) * count + index) / 2)
            }),
            Self::Unzip { odd } => size.pack(|index| {
                size.lane(if index < count / 2 { a } else { b }, (2 * index + u32::from(odd)) % count)
            }),
            Self::Extract(0) => a,
            Self::Extract(bytes) => a >> (8 * bytes) | b << (128 - 8 * bytes),
            Self::Shuffle => {
                let table = a.to_le_bytes();
                u128::from_le_bytes(
                    b.to_le_bytes().map(|index| table.get(usize::from(index)).copied().unwrap_or(0)),
                )
            }
            Self::Broadcast(index) => size.pack(|_| size.lane(a, index.into())),
            Self::Insert(index) => {
                let (mask, shift) = (u128::from(size.mask()), u32::from(index) * size.bits());
                a & !(mask << shift) | (b & mask) << shift
            }
            Self::KeepFirst => size.lane(a, 0).into(),
        }
    }
}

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
