//! Encoding tables: one row for each instruction, read by the decoder, the disassembler and the
//! assembler. [`instructions!`](crate::instructions) shows how to write them.

mod assemble;
mod check;
mod decode;
mod encode;
mod macros;
mod mnemonics;
mod operand;
mod pattern;
mod reader;
mod refusal;
mod syntax;

pub use encode::EncodeError;
pub use operand::{Operand, OperandKind, Read, Reading, Style};
pub use pattern::{Bits, Field, FromField, Pattern};
pub use reader::{Notation, Reader, Scope, Stuck};
pub use refusal::{Reason, Refusal};

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::Class;
use decode::Decoder;

/// A set of words and how to write them.
#[derive(Clone, Copy, Debug)]
pub struct Form {
    pub pattern: Pattern,
    pub syntax: &'static str,
    /// Rules out words that the pattern alone would let in.
    pub guard: Option<fn(u32) -> bool>,
}

impl Form {
    #[inline]
    pub fn matches(&self, word: u32) -> bool {
        self.pattern.matches(word) && self.guard.is_none_or(|guard| guard(word))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub form: Form,
    pub class: Class,
    /// It is declared to take its words from rows that fix fewer bits.
    pub overrides: bool,
}

/// A row's position among those of all its guest's tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RowId(u16);

impl RowId {
    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }
}

pub struct Table {
    /// The id of its first row.
    first: u16,
    /// The [block](crate::Mode::block) in which it reads instructions.
    block: u8,
    rows: Vec<Row>,
    aliases: Vec<Form>,
    operands: Vec<OperandKind>,
    notation: Notation,
    decoder: Decoder,
    mnemonics: OnceLock<mnemonics::Index>,
}

impl Table {
    /// An alias is another spelling of some words. The first that matches is the one printed.
    pub fn new(rows: Vec<Row>, aliases: Vec<Form>, operands: Vec<OperandKind>, notation: Notation) -> Self {
        let (decoder, mnemonics) = (Decoder::new(&rows), OnceLock::new());
        Self { first: 0, block: 0, decoder, rows, aliases, operands, notation, mnemonics }
    }

    /// Numbers its rows on from those of another of the guest's tables.
    pub fn after(self, other: &Self) -> Self {
        Self { first: other.first + other.rows.len() as u16, ..self }
    }

    /// For assembling with only some of its forms, and as in a [block](crate::Mode::block).
    pub fn part(&self, keeps: impl Fn(&Form) -> bool, block: u8) -> Self {
        let rows = self.rows.iter().copied().filter(|row| keeps(&row.form)).collect();
        let [aliases, spellings] = [&self.aliases[..], self.notation.spellings]
            .map(|forms| forms.iter().copied().filter(&keeps).collect::<Vec<_>>());
        let notation = Notation { spellings: &[], ..self.notation };
        Self { block, ..Self::new(rows, [aliases, spellings].concat(), self.operands.clone(), notation) }
    }

    pub fn rows(&self) -> impl Iterator<Item = (RowId, &Row)> {
        (self.first..).map(RowId).zip(&self.rows)
    }

    #[inline]
    pub fn row(&self, id: RowId) -> &Row {
        &self.rows[usize::from(id.0 - self.first)]
    }

    pub fn decode(&self, word: u32) -> Option<RowId> {
        let mut candidates = self.decoder.candidates(word).iter().map(|&index| RowId(self.first + index));
        candidates.find(|&id| self.row(id).form.matches(word))
    }

    /// The text of the instruction `word` at `pc`, or an `.inst` directive if it is none.
    pub fn disassemble(&self, word: u32, pc: u64) -> String {
        self.disassemble_in(word, pc, 0)
    }

    /// The same, for an instruction in a [block](crate::Mode::block).
    pub fn disassemble_in(&self, word: u32, pc: u64, block: u8) -> String {
        let Some(id) = self.decode(word) else {
            return format!(".inst {word:#010x}");
        };
        let form = self.aliases.iter().find(|alias| alias.matches(word)).unwrap_or(&self.row(id).form);
        self.print(form, word, Some(pc), block)
    }
}
