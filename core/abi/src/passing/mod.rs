//! Which registers and stack slots each argument and the result travel in.

mod aapcs32;
mod aapcs64;
mod mips;

use std::ops::Range;

use crate::types::{Signature, Types};
use crate::{Abi, Convention, Register};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Place {
    /// Holds the bytes as a load of a whole slot from their start would.
    General(u8),
    /// Holds the bytes as one number, in its low bits.
    Float(u8),
    /// At this offset from the stack pointer on entry.
    Stack(usize),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Passing {
    /// Where each range of the value's bytes goes. An integer is first widened to fill a slot.
    pub pieces: Vec<(Range<usize>, Place)>,
    /// The pieces are those of a pointer to the value.
    pub is_indirect: bool,
}

impl Passing {
    /// Cuts `size` bytes into pieces of `each`, and asks `place` where each goes by its number.
    fn split(size: usize, each: usize, place: impl Fn(usize) -> Place) -> Self {
        let piece = |index| (index * each..size.min((index + 1) * each), place(index));
        Self { pieces: (0..size.div_ceil(each)).map(piece).collect(), is_indirect: false }
    }

    fn indirect(self) -> Self {
        Self { is_indirect: true, ..self }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub arguments: Vec<Passing>,
    /// If it is indirect, the caller makes room for it and passes the pointer.
    pub result: Passing,
    pub stack_size: usize,
}

impl Plan {
    pub(crate) fn new(types: &Types, signature: &Signature) -> Self {
        match types.abi.convention {
            Convention::Aapcs64 => aapcs64::plan(types, signature),
            Convention::Aapcs32 => aapcs32::plan(types, signature),
            _ => mips::plan(types, signature),
        }
    }
}

impl Abi {
    /// The registers that a function must leave as it found them; of a float register, the low 64 bits.
    pub(crate) fn preserved(self) -> impl Iterator<Item = Register> {
        let (general, frame, float) = match self.convention {
            Convention::Aapcs64 => (19..29, 29, (8..16).step_by(1)),
            Convention::Aapcs32 => (4..11, 11, (16..32).step_by(1)),
            Convention::O32 | Convention::N32 => (16..24, 30, (20..32).step_by(2)),
            Convention::N64 => (16..24, 30, (24..32).step_by(1)),
        };
        general.chain([frame]).map(Register::General).chain(float.map(Register::Float))
    }
}
