//! Kinds of operand: how fields are printed, and how text is read back into them.
//!
//! Reading inverts printing. A kind's reader only puts the text into the spelling that the printer
//! uses, or works out a number. The assembler then finds the fields that print that way.

use super::{Bits, Reader, Stuck};

/// What an [`OperandKind`] is given to print.
pub struct Operand<'a> {
    pub fields: &'a [Bits],
    pub pc: u64,
    /// The [block](crate::Mode::block) that the instruction is in.
    pub block: u8,
}

impl Operand<'_> {
    pub fn values<const N: usize>(&self) -> [u32; N] {
        std::array::from_fn(|index| self.fields[index].value)
    }

    pub fn unsigned(&self, index: usize) -> i64 {
        self.fields[index].value.into()
    }

    pub fn signed(&self, index: usize) -> i64 {
        self.fields[index].signed()
    }
}

/// How a number is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Decimal,
    Hex,
    /// The target of a branch, or the like.
    Address,
    /// In decimal after this text, or not at all.
    UnlessZero(&'static str),
}

/// What a reader has made of an operand. It concerns the fields that the reader has not set.
pub enum Reading {
    /// There are none.
    Done,
    /// They print as the text that was read.
    AsWritten,
    /// They print as this.
    Text(String),
    /// They give the kind's number this value.
    Number(i64),
    /// The field with this index holds the number just read.
    Field(usize, i64),
    /// None can give the number just read, which should have been what this describes.
    Unfit(&'static str),
}

pub type Read = fn(&mut Reader<'_>) -> Result<Reading, Stuck>;

#[derive(Clone, Copy)]
pub(super) enum Writing {
    Text(fn(&Operand<'_>) -> String),
    Number(Style, fn(&Operand<'_>) -> i64),
}

/// One way to write fields: a register, a scaled offset, a condition. Every table has `u`
/// (decimal), `i` (signed decimal) and `hex`.
#[derive(Clone, Copy)]
pub struct OperandKind {
    pub(super) name: &'static str,
    pub(super) writing: Writing,
    pub(super) read: Option<Read>,
}

pub(super) const NUMBERS: &[OperandKind] = &[
    OperandKind::number("u", Style::Decimal, |o| o.unsigned(0)),
    OperandKind::number("i", Style::Decimal, |o| o.signed(0)),
    OperandKind::number("hex", Style::Hex, |o| o.unsigned(0)),
];

impl OperandKind {
    /// `print` must bear any values, even those that no instruction has.
    pub const fn text(name: &'static str, print: fn(&Operand<'_>) -> String, read: Read) -> Self {
        Self { name, writing: Writing::Text(print), read: Some(read) }
    }

    /// In a field of more than six bits, `value` must be linear.
    pub const fn number(name: &'static str, style: Style, value: fn(&Operand<'_>) -> i64) -> Self {
        Self { name, writing: Writing::Number(style, value), read: None }
    }

    /// For a number that is not simply an expression, or not linear.
    pub const fn read_by(self, read: Read) -> Self {
        Self { read: Some(read), ..self }
    }

    pub(super) fn style(&self) -> Option<Style> {
        match self.writing {
            Writing::Text(_) => None,
            Writing::Number(style, _) => Some(style),
        }
    }

    pub(super) fn print(&self, operand: &Operand<'_>) -> String {
        match self.writing {
            Writing::Text(print) => print(operand),
            Writing::Number(style, value) => match (style, value(operand)) {
                (Style::Decimal, value) => value.to_string(),
                (Style::Hex | Style::Address, value) => format!("{value:#x}"),
                (Style::UnlessZero(_), 0) => String::new(),
                (Style::UnlessZero(before), value) => format!("{before}{value}"),
            },
        }
    }

    pub(super) fn read(&self, reader: &mut Reader<'_>) -> Result<Reading, Stuck> {
        match (self.read, self.style()) {
            (Some(read), _) => read(reader),
            (_, Some(Style::Address)) => reader.address().map(Reading::Number),
            (_, Some(Style::UnlessZero(before))) if !reader.eat(before) => Ok(Reading::Number(0)),
            _ => reader.number().map(Reading::Number),
        }
    }
}
