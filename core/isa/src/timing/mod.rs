//! Timing classes, the description of a core's timing, and the `fast` cost function.

mod fast;

pub use fast::{FastTiming, LOOK_BACK};

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Time is counted in fractions of a cycle, so that dual issue shows.
pub type Ticks = u64;

pub const TICKS_PER_CYCLE: Ticks = 4;

/// Instructions that take the same time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Class {
    Nop,
    Alu,
    /// Passes through a shifter as well as the ALU.
    Shift,
    Multiply,
    Multiply64,
    /// MIPS's multiplication of words into HI and LO, and the moves out of those.
    MultiplyToHiLo,
    MoveFromHiLo,
    Divide,
    Divide64,
    Load,
    Store,
    /// Moves more than the load/store unit does in a cycle.
    LoadMultiple,
    StoreMultiple,
    Branch,
    System,
    FloatLoad,
    FloatMove,
    FloatAdd,
    FloatCompare,
    FloatConvert,
    /// MIPS's conversion from double to single.
    FloatNarrow,
    FloatMultiply,
    /// MIPS's multiplication of doubles.
    FloatMultiply64,
    FloatMultiplyAdd,
    /// Division and square root.
    FloatDivide,
    FloatDivide64,
    Vector,
    VectorMultiply,
    Crypto,
}

impl Class {
    /// In order of their numbers.
    #[rustfmt::skip]
    pub const ALL: [Self; Self::Crypto as usize + 1] = {
        use Class::*;
        [
            Nop, Alu, Shift, Multiply, Multiply64, MultiplyToHiLo, MoveFromHiLo, Divide,
            Divide64, Load, Store, LoadMultiple, StoreMultiple, Branch, System, FloatLoad,
            FloatMove, FloatAdd, FloatCompare, FloatConvert, FloatNarrow, FloatMultiply, FloatMultiply64, FloatMultiplyAdd,
            FloatDivide, FloatDivide64, Vector, VectorMultiply, Crypto,
        ]
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Unit {
    /// There is one for each issue slot.
    Alu,
    Multiplier,
    Divider,
    Memory,
    Branch,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClassTiming {
    pub unit: Unit,
    /// Cycles until a dependent instruction can issue.
    pub latency: u8,
    /// Cycles until the unit takes another instruction.
    pub repeat: u8,
}

impl ClassTiming {
    pub const ONE_CYCLE: Self = Self { unit: Unit::Alu, latency: 1, repeat: 1 };
}

/// A core's timing, in cycles.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CoreTiming {
    /// Instructions issued in a cycle, from 1 to 4.
    pub issue_width: u8,
    pub taken_branch: u8,
    pub exception: u8,
    /// A class that is left out takes one cycle in an ALU.
    pub classes: BTreeMap<Class, ClassTiming>,
}

impl Default for CoreTiming {
    /// Every instruction takes one cycle.
    fn default() -> Self {
        Self { issue_width: 1, taken_branch: 0, exception: 1, classes: BTreeMap::new() }
    }
}
