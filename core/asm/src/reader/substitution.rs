//! Names that stand for text: MARS's `.eqv`, and names for registers.

use std::collections::HashMap;

use super::Reader;
use crate::problem::{Outcome, Problem};
use crate::text::statement::Parts;
use crate::{Dialect, limits};

#[derive(Default)]
pub(super) struct Names {
    /// Replaced wherever they are a token.
    equivalents: HashMap<String, String>,
    /// Replaced in the operands of instructions. The keys are in lower case.
    registers: HashMap<String, String>,
}

impl Names {
    pub(super) fn name_register(&mut self, name: &str, register: &str) {
        let register =
            self.registers.get(&register.to_lowercase()).map_or(register, String::as_str).to_string();
        self.registers.insert(name.to_lowercase(), register);
    }

    pub(super) fn forget_register(&mut self, name: &str) {
        self.registers.remove(&name.to_lowercase());
    }
}

impl Reader<'_> {
    /// A statement with all names replaced, if it has any.
    pub(super) fn substitute(&self, text: &str) -> Outcome<Option<String>> {
        let names = &self.unit.names;
        if names.equivalents.is_empty() || self.defines_text(&self.syntax.parts(text)) {
            return Ok(None);
        }
        let mut result: Option<String> = None;
        for _ in 0..limits::NESTING {
            let text = result.as_deref().unwrap_or(text);
            let replaced = self.syntax.replace_names(text, |name| names.equivalents.get(name));
            let Some(replaced) = replaced.filter(|it| it != text) else {
                return Ok(result);
            };
            limits::spend(&self.effort, replaced.len())?;
            result = Some(replaced);
        }
        Err(Problem::fatal("a name on this line is defined in terms of itself"))
    }

    fn defines_text(&self, parts: &Parts) -> bool {
        parts.word.eq_ignore_ascii_case(".eqv") && self.target.dialect != Dialect::Gnu
    }

    /// Carries out a statement that gives a name to some text. Gives nothing for any other.
    pub(super) fn name_text(&mut self, parts: &Parts) -> Option<Outcome> {
        let mut tokens = self.syntax.tokens(parts.operands);
        let first = tokens.next().map_or("", |token| token.text);
        if first.eq_ignore_ascii_case(".req") {
            self.unit.names.name_register(parts.word, tokens.rest());
            return Some(Ok(()));
        }
        self.defines_text(parts).then(|| self.equate(first, tokens.rest()))
    }

    fn equate(&mut self, name: &str, text: &str) -> Outcome {
        let text = text.trim_start_matches(',').trim();
        if text.is_empty() {
            return Err(
                Problem::new("`.eqv` needs a name and what it stands for").suggest("such as `.eqv SIZE 10`")
            );
        }
        self.unit.names.equivalents.insert(name.into(), text.into());
        Ok(())
    }

    /// Operands with the real names of registers, if they use any others. `name.4s` keeps its arrangement.
    pub(super) fn with_real_registers(&self, operands: &str) -> Outcome<Option<String>> {
        let registers = &self.unit.names.registers;
        if registers.is_empty() {
            return Ok(None);
        }
        let real = |name: &str| {
            let (stem, arrangement) = name.split_at(name.find('.').unwrap_or(name.len()));
            Some(registers.get(&stem.to_lowercase())?.clone() + arrangement)
        };
        let mut replaced = String::new();
        for operand in operands.split_inclusive(',') {
            // A symbol may have the same name as a register.
            let (text, value) = operand.split_at(operand.find(['#', '=', ':']).unwrap_or(operand.len()));
            let renamed = self.syntax.replace_names(text, real);
            let text = renamed.as_deref().unwrap_or(text);
            limits::spend(&self.effort, text.len())?;
            replaced.extend([text, value]);
        }
        Ok(Some(replaced))
    }
}
