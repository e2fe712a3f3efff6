//! What an operation depends on besides its operands, and what it reports besides its result.

use std::ops::{BitOr, BitOrAssign};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Rounding {
    NearestEven,
    Up,
    Down,
    TowardZero,
    NearestAway,
    Odd,
}

/// The choices that IEEE 754 leaves open: which NaN results, when a value is tiny, what is
/// flushed, and what a conversion gives out of range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Rules {
    Arm,
    /// MIPS before Release 6, where a set top fraction bit marks a *signalling* NaN. Every NaN
    /// result is the default one. Flushing applies to results alone, and raises no flag.
    MipsLegacy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Environment {
    pub rules: Rules,
    pub rounding: Rounding,
    /// Arm's FPCR.FZ, or MIPS's FCSR.FS.
    pub flush_to_zero: bool,
    /// Arm's FPCR.DN.
    pub default_nan: bool,
    /// Arm's FPCR.AHP.
    pub alternative_half: bool,
}

impl Environment {
    /// Round to nearest, with every option off.
    pub const fn new(rules: Rules) -> Self {
        let rounding = Rounding::NearestEven;
        Self { rules, rounding, flush_to_zero: false, default_nan: false, alternative_half: false }
    }

    pub const fn rounded(self, rounding: Rounding) -> Self {
        Self { rounding, ..self }
    }
}

/// Exception flags, laid out as in Arm's FPSR.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(pub u8);

impl Flags {
    pub const NONE: Self = Self(0);
    pub const INVALID: Self = Self(1);
    pub const DIVIDE_BY_ZERO: Self = Self(2);
    pub const OVERFLOW: Self = Self(4);
    pub const UNDERFLOW: Self = Self(8);
    pub const INEXACT: Self = Self(16);
    pub const INPUT_DENORMAL: Self = Self(128);

    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl BitOr for Flags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Flags {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}
