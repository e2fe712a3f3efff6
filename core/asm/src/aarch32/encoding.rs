//! The tables among which a statement's place and size choose.

use std::sync::OnceLock;

use orrery_isa::Table;
use orrery_isa::table::{Form, Reason, Refusal, Scope};

use super::spellings::{Spelling, spellings};
use super::{Statement, Width};
use crate::InstructionSet;
use crate::instruction::table;

/// An IT block whose condition is `al`. It stands for any, since a word does not depend on which.
const ANY_BLOCK: u8 = 0xe8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Encoding {
    A32,
    T32 { width: Width, is_in_block: bool },
}

/// Why no spelling was an instruction: the likeliest one, and what its table said.
pub(crate) struct Failure {
    pub mnemonic: String,
    pub operands: String,
    pub refusal: Refusal,
}

impl Encoding {
    pub(crate) fn set(self) -> InstructionSet {
        if self == Self::A32 { InstructionSet::A32 } else { InstructionSet::T32 }
    }

    pub(crate) fn is_narrow(self) -> bool {
        matches!(self, Self::T32 { width: Width::Narrow, .. })
    }

    pub(crate) fn size(self) -> usize {
        if self.is_narrow() { 2 } else { 4 }
    }

    /// What to say of a mnemonic that it does not have.
    pub(crate) fn lack(self) -> &'static str {
        match self {
            Self::T32 { is_in_block: true, .. } => "has no such form, or cannot be in an IT block",
            _ => "has no such form",
        }
    }

    /// The word as a little-endian number in memory, where T32 has the upper halfword first.
    pub(crate) fn stored(self, word: u32) -> u32 {
        if matches!(self, Self::T32 { width: Width::Wide, .. }) { word.rotate_left(16) } else { word }
    }

    pub(super) fn table(self) -> &'static Table {
        static PARTS: [[OnceLock<Table>; 2]; 2] = [const { [const { OnceLock::new() }; 2] }; 2];
        let Self::T32 { width, is_in_block } = self else { return table(InstructionSet::A32) };
        PARTS[width as usize][usize::from(is_in_block)].get_or_init(|| {
            let has_width = |form: &Form| (form.pattern.value <= u16::MAX.into()) == self.is_narrow();
            table(InstructionSet::T32).part(has_width, if is_in_block { ANY_BLOCK } else { 0 })
        })
    }

    /// Each spelling whose mnemonic the table has, as a mnemonic and operands.
    fn candidates(self, statement: &Statement) -> impl Iterator<Item = (String, String)> {
        let (condition, widths) = match self {
            Self::A32 => (statement.mnemonic.suffix(), &[""][..]),
            Self::T32 { width, is_in_block } => (
                if is_in_block { "al" } else { statement.mnemonic.suffix() },
                if width == Width::Narrow { &["", ".n"][..] } else { &[".w", ""] },
            ),
        };
        spellings(statement, self).into_iter().flat_map(move |Spelling { name, types, operands }| {
            let mnemonics = widths.iter().map(move |width| [&name, condition, width, &types].concat());
            let known = mnemonics.filter(move |mnemonic| self.table().has_mnemonic(mnemonic));
            known.map(move |mnemonic| (mnemonic, operands.join(", ")))
        })
    }

    pub(crate) fn has_mnemonic(self, statement: &Statement) -> bool {
        self.candidates(statement).next().is_some()
    }

    pub(crate) fn attempt(self, statement: &Statement, pc: u64, scope: &mut dyn Scope) -> Option<u32> {
        self.candidates(statement)
            .find_map(|(mnemonic, operands)| self.table().attempt(&mnemonic, &operands, pc, scope))
    }

    /// For when [`Self::attempt`] has failed. A spelling with only a value at fault is the likeliest.
    pub(crate) fn failure(self, statement: &Statement, pc: u64, scope: &mut dyn Scope) -> Option<Failure> {
        let written = statement.operands.join(", ");
        let failures = self.candidates(statement).filter_map(|(mnemonic, operands)| {
            let refusal = self.table().assemble(&mnemonic, &operands, pc, scope).err()?;
            Some(Failure { mnemonic, operands, refusal })
        });
        failures.min_by_key(|Failure { operands, refusal, .. }| {
            let is_shape = matches!(refusal.reason, Reason::Operand(_));
            (is_shape, is_shape && *operands != written)
        })
    }
}
