//! Statements that are instructions, and Arm's literal pools.

use std::collections::HashMap;

use super::data::Datum;
use super::directives::is_directive;
use super::{Form, Reader, Written};
use crate::aarch32::Mnemonic;
use crate::expansion::Expansion;
use crate::expression::{Site, Value};
use crate::problem::{Outcome, Problem, quoted};
use crate::section::{Content, SectionId};
use crate::text::lexer::is_in_name;
use crate::text::statement::Parts;
use crate::{Dialect, InstructionSet, a64, legv8, limits, mips};

/// The values of `ldr x0, =value` that await a place, for each section.
#[derive(Default)]
pub(super) struct Literals {
    pools: HashMap<u32, Pool>,
    count: usize,
}

#[derive(Default)]
struct Pool {
    entries: Vec<Literal>,
    /// Indices of the entries that can be shared, by size and text.
    shared: HashMap<(usize, String), usize>,
}

struct Literal {
    label: String,
    text: String,
    size: usize,
    site: Site,
}

impl Reader<'_> {
    pub(super) fn is_mnemonic(&self, word: &str) -> bool {
        if self.syntax.set.is_aarch32() {
            return Mnemonic::block(word).is_some() || Mnemonic::parse(word, self.syntax.set).is_some();
        }
        self.syntax.table().has_mnemonic(word) || self.syntax.pseudo_instruction(word).is_some()
    }

    pub(super) fn instruction(&mut self, mnemonic: String, parts: &Parts) -> Outcome {
        let is_known = self.is_mnemonic(&mnemonic);
        let dialect = self.target.dialect;
        if self.sections.content() != Content::Code && dialect != Dialect::Gnu {
            let misplaced =
                || Problem::new("this instruction is among the data").suggest("put `.text` before the code");
            match self.unit.last_data {
                _ if is_known && dialect == Dialect::Mars => {
                    self.report.warn(
                        self.place,
                        Problem { cause: misplaced().cause + ", so it is ignored", ..misplaced() },
                    );
                    return Ok(());
                }
                _ if is_known => return Err(misplaced()),
                last if dialect.is_mips32() && self.can_be_values(&mnemonic, parts) => {
                    return self.data(last.unwrap_or(Datum::Integer(4)), parts.body);
                }
                _ => {}
            }
        }
        if !is_known {
            return Err(self.unknown_mnemonic(parts));
        }
        self.align_with_labels(self.syntax.set.alignment())?;
        let site = self.site();
        let renamed = self.with_real_registers(parts.operands)?;
        let operands = renamed.as_deref().unwrap_or(parts.operands);
        if operands.len() > limits::OPERAND_BYTES {
            let most = limits::OPERAND_BYTES;
            return Err(Problem::new(format!(
                "these operands are too long or too deeply nested: the limit is {most} characters"
            )));
        }
        if self.syntax.set.is_aarch32() {
            self.aarch32_instruction(&mnemonic, operands)?;
        } else {
            for text in self.expand(&mnemonic, operands)?.into_instructions() {
                self.defer(site, text, Form::Instruction)?;
            }
        }
        self.note_written(mnemonic, site);
        Ok(())
    }

    pub(super) fn note_written(&mut self, mnemonic: String, site: Site) {
        if !self.unit.is_library {
            self.written.push(Written { mnemonic, line: site.place.outermost(), at: site.here });
        }
    }

    /// Whether a line among the data goes on with the last directive, rather than lacking a dot or a colon.
    fn can_be_values(&self, word: &str, parts: &Parts) -> bool {
        !is_directive(&format!(".{word}")) && !self.starts_statement(parts.operands)
    }

    fn starts_statement(&self, text: &str) -> bool {
        let word = self.syntax.parts(text).word.to_ascii_lowercase();
        is_directive(&word) || self.sections.content() == Content::Code && self.is_mnemonic(&word)
    }

    fn expand(&mut self, mnemonic: &str, operands: &str) -> Outcome<Expansion> {
        if self.syntax.set == InstructionSet::Mips {
            let setting = mips::Setting {
                target: &self.target,
                fills_delay_slots: self.target.dialect == Dialect::Gnu && !self.unit.no_reorder,
                forbids_pseudo_instructions: self.options.forbid_pseudo_instructions && !self.unit.is_library,
            };
            return mips::expand(mnemonic, operands, setting, self.evaluator(), &self.site());
        }
        if let Some((register, text, size)) = a64::literal_load(mnemonic, operands) {
            let label = self.literal(text, size)?;
            return Ok(Expansion::of(format!("{mnemonic} {register}, {label}")));
        }
        match self.target.dialect {
            Dialect::Legv8 => legv8::expand(mnemonic, operands, self.evaluator(), &self.site()),
            _ => Ok(Expansion::of(a64::instruction(mnemonic, operands))),
        }
    }

    fn unknown_mnemonic(&self, parts: &Parts) -> Problem {
        let word = parts.word;
        if !word.starts_with(|it: char| is_in_name(it) && !it.is_ascii_digit()) {
            let comment = match self.syntax.set {
                InstructionSet::A64 => "//",
                InstructionSet::Mips => "#",
                InstructionSet::A32 | InstructionSet::T32 => "@",
            };
            return Problem::unexpected(parts.body, "an instruction, a directive or a label")
                .suggest(format!("a comment starts with `{comment}`"));
        }
        let mut problem = Problem::about(word, "is not an instruction");
        let colon = format!("a label ends in a colon: {}", quoted(&format!("{word}:")));
        if self.starts_statement(parts.operands) {
            problem = problem.suggest(&colon);
        } else if is_directive(&format!(".{}", word.to_ascii_lowercase())) {
            problem = problem.suggest(format!("the directive starts with a dot: `.{word}`"));
        } else if let Some((mnemonic, _)) = word.split_once('$').filter(|(start, _)| self.is_mnemonic(start))
        {
            problem = problem.suggest(format!("put a space after `{mnemonic}`"));
        }
        let macros = self.unit.macros.keys().map(String::as_str);
        let table = self.syntax.table().mnemonics();
        let problem = problem.suggest_nearest(macros.chain(table).chain(self.syntax.pseudo_mnemonics()));
        match parts.operands {
            "" => problem.suggest(colon),
            _ if self.syntax.set.is_aarch32() => problem
                .suggest(format!("this is being read as {}, where a comment starts with `@`", self.syntax)),
            _ => {
                problem.suggest(format!("this is being read as {}; `--dialect` chooses another", self.syntax))
            }
        }
    }

    /// The label that a value will have in the current section's pool.
    pub(super) fn literal(&mut self, text: &str, size: usize) -> Outcome<String> {
        let site = self.site();
        let key = match self.known(text)? {
            Some(Value { number, section }) => Some(format!("{section:?}{number}")),
            None => text
                .chars()
                .all(is_in_name)
                .then(|| text.into())
                .filter(|_| !text.starts_with(char::is_numeric)),
        };
        let literals = &mut self.unit.literals;
        let pool = literals.pools.entry(self.sections.current.0).or_default();
        let fresh = pool.entries.len();
        let index = key.map_or(fresh, |key| *pool.shared.entry((size, key)).or_insert(fresh));
        if index == fresh {
            literals.count += 1;
            pool.entries.push(Literal {
                label: format!(".Lliteral.{}", literals.count),
                text: text.into(),
                size,
                site,
            });
        }
        Ok(pool.entries[index].label.clone())
    }

    pub(super) fn place_literals(&mut self) -> Outcome {
        let mut entries =
            self.unit.literals.pools.remove(&self.sections.current.0).unwrap_or_default().entries;
        entries.sort_by_key(|literal| literal.size);
        for Literal { label, text, size, site } in entries {
            let padding = self.sections.padding(size as u64);
            self.sections.skip(padding)?;
            self.label(&label)?;
            self.defer(site, text, Form::Integers { size, count: 1 })?;
        }
        Ok(())
    }

    pub(super) fn place_all_literals(&mut self) -> Outcome {
        while let Some(&section) = self.unit.literals.pools.keys().min() {
            self.sections.current = SectionId(section);
            self.place_literals()?;
        }
        Ok(())
    }
}
