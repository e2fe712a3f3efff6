//! Names that stand for text: m4's `define`, MARS's `.eqv`, and names for registers.

use std::collections::HashMap;

use super::Reader;
use crate::problem::{Outcome, Problem};
use crate::text::statement::Parts;
use crate::{Dialect, limits};

#[derive(Default)]
pub(super) struct Names {
    /// Replaced wherever they are a word, even in a string, as m4 does.
    defined: HashMap<String, String>,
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

    fn replace_defined(&self, text: &str) -> Option<String> {
        if self.defined.is_empty() {
            return None;
        }
        let is_boundary = |it: char| !it.is_ascii_alphanumeric() && it != '_';
        let (mut result, mut is_changed) = (String::new(), false);
        for piece in text.split_inclusive(is_boundary) {
            let word = piece.trim_end_matches(is_boundary);
            let value = self.defined.get(word).filter(|_| result.len() <= limits::FILE_BYTES);
            is_changed |= value.is_some();
            result.extend([value.map_or(word, String::as_str), &piece[word.len()..]]);
        }
        is_changed.then_some(result)
    }
}

impl Reader<'_> {
    /// A statement with all names replaced, if it has any.
    pub(super) fn substitute(&self, text: &str) -> Outcome<Option<String>> {
        let names = &self.unit.names;
        if names.defined.is_empty() && names.equivalents.is_empty()
            || self.defines_text(&self.syntax.parts(text))
        {
            return Ok(None);
        }
        let mut result: Option<String> = None;
        for _ in 0..limits::NESTING {
            let text = result.as_deref().unwrap_or(text);
            let equivalent = || self.syntax.replace_names(text, |name| names.equivalents.get(name));
            let Some(replaced) = names.replace_defined(text).or_else(equivalent).filter(|it| it != text)
            else {
                return Ok(result);
            };
            limits::spend(&self.effort, replaced.len())?;
            result = Some(replaced);
        }
        Err(Problem::fatal("a name on this line is defined in terms of itself"))
    }

    fn defines_text(&self, parts: &Parts) -> bool {
        parts.word == "define" && parts.operands.starts_with('(')
            || parts.word.eq_ignore_ascii_case(".eqv") && self.target.dialect != Dialect::Gnu
    }

    /// Carries out a statement that gives a name to some text. Gives nothing for any other.
    pub(super) fn name_text(&mut self, parts: &Parts) -> Option<Outcome> {
        let mut tokens = self.syntax.tokens(parts.operands);
        let first = tokens.next().map_or("", |token| token.text);
        if first.eq_ignore_ascii_case(".req") {
            self.unit.names.name_register(parts.word, tokens.rest());
            return Some(Ok(()));
        }
        if !self.defines_text(parts) {
            return None;
        }
        Some(if parts.word == "define" {
            self.define_as_m4(tokens.rest())
        } else {
            self.equate(first, tokens.rest())
        })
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

    fn define_as_m4(&mut self, arguments: &str) -> Outcome {
        let Some(arguments) = arguments.trim_end_matches("dnl").trim_end().strip_suffix(')') else {
            return Err(Problem::new("this `define` does not end on its line")
                .suggest("only `define(name, value)` is understood; use `.macro` for more"));
        };
        let (name, value) = arguments.split_once(',').unwrap_or((arguments, ""));
        let plain = |text: &str| {
            let text = text.trim();
            text.strip_prefix('`').and_then(|it| it.strip_suffix('\'')).unwrap_or(text).to_string()
        };
        self.unit.names.defined.insert(plain(name), plain(value));
        Ok(())
    }

    /// Operands with the real names of registers, if they use any others. `name.4s` keeps its arrangement.
    pub(super) fn with_real_registers(&self, operands: &str) -> Outcome<Option<String>> {
        let registers = &self.unit.names.registers;
        if registers.is_empty() {
            return Ok(None);
        }
        let replaced = self.syntax.replace_names(operands, |name| {
            let (stem, arrangement) = name.split_at(name.find('.').unwrap_or(name.len()));
            Some(registers.get(&stem.to_lowercase())?.clone() + arrangement)
        });
        limits::spend(&self.effort, replaced.as_ref().map_or(0, String::len)).map(|()| replaced)
    }
}
