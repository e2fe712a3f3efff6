//! Operands, sorted just enough to choose an expansion. Each displays as text that the table can read.

use std::fmt;
use std::ops::RangeInclusive;

use smallvec::SmallVec;

use super::register::{NUMERIC, Number, register_number};
use crate::expression::{Evaluator, Site};

#[derive(Clone, Copy, Debug)]
pub(super) enum Operand<'a> {
    General(Register<'a>),
    Float(Register<'a>),
    Value(Immediate<'a>),
    /// `offset(base)`
    Memory(Immediate<'a>, Register<'a>),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Register<'a> {
    pub number: u8,
    pub text: &'a str,
}

pub(super) const ZERO: Register = Register::general(0);
/// The register that is kept for expansions.
pub(super) const AT: Register = Register::general(1);

impl Register<'_> {
    pub(super) const fn general(number: u8) -> Self {
        Self { number, text: NUMERIC[number as usize] }
    }

    pub(super) fn is(self, other: Self) -> bool {
        self.number == other.number
    }
}

/// An expression as it was written, or a number that was worked out from one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Immediate<'a> {
    /// Empty if there is only the number.
    pub text: &'a str,
    /// Nothing for an address, or for a constant that is defined further on.
    pub known: Option<i64>,
}

impl From<i64> for Immediate<'_> {
    fn from(number: i64) -> Self {
        Self { text: "", known: Some(number) }
    }
}

impl Immediate<'_> {
    pub(super) fn is_within(self, range: RangeInclusive<i64>) -> bool {
        self.known.is_some_and(|number| range.contains(&number))
    }

    /// The offset of `($sp)`.
    pub(super) fn is_left_out(self) -> bool {
        self.text.is_empty() && self.known == Some(0)
    }

    /// Such as `%lo(label)`, which fits any field of 16 bits.
    pub(super) fn is_relocation(self) -> bool {
        self.text.starts_with('%')
    }

    pub(super) fn is_signed_half(self) -> bool {
        self.is_within(-0x8000..=0x7fff) || self.is_relocation()
    }

    pub(super) fn is_unsigned_half(self) -> bool {
        self.is_within(0..=0xffff)
    }

    /// Takes `0xffffffff` for -1, as a 32-bit instruction does.
    pub(super) fn as_word(self) -> Self {
        match self.known {
            Some(number @ 0x8000_0000..=0xffff_ffff) => (number - (1 << 32)).into(),
            _ => self,
        }
    }

    /// Takes `0xffff` for -1, as a signed field of 16 bits does.
    pub(super) fn as_half(self) -> Self {
        match self.known {
            Some(number @ 0x8000..=0xffff) => (number - (1 << 16)).into(),
            _ => self,
        }
    }
}

impl fmt::Display for Immediate<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.known {
            Some(number) if self.text.is_empty() => number.fmt(formatter),
            _ => formatter.write_str(self.text),
        }
    }
}

impl fmt::Display for Register<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.text.as_bytes() {
            [b'$', b'F', b'0'..=b'9', ..] | [b'f' | b'F', ..] => write!(formatter, "$f{}", self.number),
            [b'$', ..] => formatter.write_str(self.text),
            _ => write!(formatter, "${}", self.number),
        }
    }
}

impl fmt::Display for Operand<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::General(register) | Self::Float(register) => register.fmt(formatter),
            Self::Value(value) => value.fmt(formatter),
            Self::Memory(offset, base) => write!(formatter, "{offset}({base})"),
        }
    }
}

pub(super) fn parse<'a>(text: &'a str, evaluator: Evaluator, site: &Site) -> SmallVec<[Operand<'a>; 4]> {
    let syntax = evaluator.syntax;
    let immediate = |text: &'a str| {
        let value = Immediate { text, known: evaluator.number(text, site).ok() };
        if syntax.dialect.is_mips32() { value.as_word() } else { value }
    };
    let indexed = |text: &'a str| {
        let (offset, base) = text.strip_suffix(')')?.rsplit_once('(')?;
        let Number::General(number) = register_number(base.trim(), syntax)? else { return None };
        Some((offset.trim_end(), Register { number, text: base.trim() }))
    };
    let mut operands = SmallVec::new();
    for text in syntax.list(text) {
        let operand = match (register_number(text, syntax), indexed(text)) {
            (Some(Number::General(number)), _) => Operand::General(Register { number, text }),
            (Some(Number::Float(number)), _) => Operand::Float(Register { number, text }),
            // To MARS a comma is a space, so `4, ($sp)` is one operand.
            (_, Some(("", base))) => match operands[..] {
                [_, Operand::Value(offset)] => {
                    operands.pop();
                    Operand::Memory(offset, base)
                }
                _ => Operand::Memory(0.into(), base),
            },
            (_, Some((offset, base))) => Operand::Memory(immediate(offset), base),
            (None, None) => Operand::Value(immediate(text)),
        };
        operands.push(operand);
    }
    operands
}
