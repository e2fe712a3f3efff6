//! A32's and T32's statements: their sizes, IT blocks, and the directives that choose between the two.

use std::collections::VecDeque;

use super::directives::Action;
use super::{Form, Reader};
use crate::InstructionSet::{self, A32, T32};
use crate::aarch32::{Encoding, Mnemonic, Statement, Width, condition, general};
use crate::problem::{Outcome, Problem};
use crate::section::Content;

pub(super) const DIRECTIVES: &[(&str, Action)] = &[
    (".arm", |reader, _| reader.switch_to(A32)),
    (".thumb .force_thumb", |reader, _| reader.switch_to(T32)),
    (".code", |reader, text| match text {
        "16" => reader.switch_to(T32),
        "32" => reader.switch_to(A32),
        _ => Err(Problem::unexpected(text, "16 or 32")),
    }),
    (".thumb_func", |reader, _| {
        reader.unit.aarch32.labels_function = true;
        reader.switch_to(T32)
    }),
    (".thumb_set", |reader, text| {
        reader.equ(text)?;
        reader.mark(text.split(',').next().unwrap_or(text), |it| (it.is_function, it.is_thumb) = (true, true))
    }),
    (".syntax", |reader, text| {
        reader.unit.aarch32.is_unified = text.eq_ignore_ascii_case("unified");
        Ok(())
    }),
    (".inst", |reader, text| reader.raw_instructions(text, None)),
    (".inst.n", |reader, text| reader.raw_instructions(text, Some(Width::Narrow))),
    (".inst.w", |reader, text| reader.raw_instructions(text, Some(Width::Wide))),
    (".even", |reader, _| reader.align("1", true)),
    // Attributes, and the tables that unwind C++'s exceptions.
    (
        ".fpu .eabi_attribute .object_arch .fnstart .fnend .cantunwind .save .vsave .pad .setfp .movsp \
         .personality .personalityindex .unwind_raw",
        |_, _| Ok(()),
    ),
];

#[derive(Default)]
pub(super) struct State {
    is_unified: bool,
    /// `.thumb_func` awaits its label.
    pub labels_function: bool,
    /// The conditions of the rest of an IT block.
    block: VecDeque<u8>,
}

impl Reader<'_> {
    fn switch_to(&mut self, set: InstructionSet) -> Outcome {
        let was = std::mem::replace(&mut self.syntax.set, set);
        if was == set || self.sections.content() != Content::Code {
            return Ok(());
        }
        let padding = self.sections.padding(set.alignment());
        self.sections.skip(padding)
    }

    pub(super) fn aarch32_instruction(&mut self, word: &str, operands: &str) -> Outcome {
        let is_thumb = self.syntax.set == T32;
        if is_thumb && !self.unit.aarch32.is_unified {
            self.unit.aarch32.is_unified = true;
            return Err(Problem::new("Thumb code must be in the unified syntax").suggest(
                "put `.syntax unified` first, and write the `s` of each instruction that sets the flags",
            ));
        }
        if let Some(letters) = Mnemonic::block(word) {
            return if is_thumb { self.open_block(word, letters, operands) } else { Ok(()) };
        }
        let Some(mnemonic) = Mnemonic::parse(word, self.syntax.set) else { return Ok(()) };
        let is_in_block = is_thumb && self.take_condition(word, &mnemonic)?;
        let (word, operands) = self.without_literal(word, &mnemonic, operands)?;
        self.sized(&word, &operands, is_in_block)
    }

    fn open_block(&mut self, word: &str, letters: &str, operand: &str) -> Outcome {
        let first = condition(&operand.to_ascii_lowercase());
        let first = first.ok_or_else(|| Problem::unexpected(operand, "a condition such as `eq`"))?;
        let conditions = letters.chars().map(|letter| first ^ u8::from(letter == 'e'));
        let old =
            std::mem::replace(&mut self.unit.aarch32.block, [first].into_iter().chain(conditions).collect());
        if !old.is_empty() {
            return Err(Problem::about(word, "is inside another IT block"));
        }
        self.sized(word, operand, false)
    }

    /// Checks the instruction against its IT block, and says whether it is in one.
    fn take_condition(&mut self, word: &str, mnemonic: &Mnemonic) -> Outcome<bool> {
        let written = mnemonic.suffix();
        let Some(code) = self.unit.aarch32.block.pop_front() else {
            let stray = || Problem::about(word, "has a condition, but is not in an IT block");
            let is_allowed = written.is_empty() || mnemonic.name == "b";
            return if is_allowed {
                Ok(false)
            } else {
                Err(stray().suggest(format!("put `it {written}` before it")))
            };
        };
        let wanted = Mnemonic { condition: Some(code.min(14)), ..mnemonic.clone() }.suffix();
        if mnemonic.name != "bkpt" && written != wanted {
            return Err(Problem::about(
                word,
                &format!("must have the condition `{wanted}`, which its IT block gives it"),
            ));
        }
        Ok(mnemonic.name != "bkpt")
    }

    /// Turns `ldr r0, =value` into a move where GNU as does, and otherwise into a load from the pool.
    fn without_literal(
        &mut self,
        word: &str,
        mnemonic: &Mnemonic,
        operands: &str,
    ) -> Outcome<(String, String)> {
        let load =
            operands.split_once(',').and_then(|(t, rest)| Some((t.trim(), rest.trim().strip_prefix('=')?)));
        let Some((t, text)) =
            load.filter(|_| matches!(&*mnemonic.name, "ldr" | "ldrh" | "ldrb" | "ldrsh" | "ldrsb" | "vldr"))
        else {
            return Ok((word.into(), operands.into()));
        };
        let constant = self.known(text)?.filter(|value| value.section.is_none());
        if let (Some(value), Some(number)) = (constant.map(|value| value.number as u32), general(t)) {
            let is_rotated_byte = |value: u32| (0..16).any(|pairs| value.rotate_left(2 * pairs) < 256);
            let (word, operands) = (format!("mov{}.w", mnemonic.suffix()), format!("{t}, #{value}"));
            let moves = match Mnemonic::parse(&word, self.syntax.set) {
                _ if self.syntax.set == A32 => is_rotated_byte(value) || is_rotated_byte(!value),
                Some(mov) if number != 13 && number != 15 => {
                    let mov = Statement::new(Mnemonic { condition: None, ..mov }, &operands, self.syntax);
                    self.fits(Encoding::T32 { width: Width::Wide, is_in_block: false }, &mov) == Some(true)
                }
                _ => false,
            };
            if moves {
                return Ok((word, operands));
            }
        }
        let label = self.literal(text.trim(), if t.starts_with(['d', 'D']) { 8 } else { 4 })?;
        Ok((word.into(), format!("{t}, {label}")))
    }

    /// `None` if that depends on something that has no value yet.
    fn fits(&self, encoding: Encoding, statement: &Statement) -> Option<bool> {
        let (evaluator, site, mut must_wait) = (self.evaluator(), self.site(), false);
        let mut scope = |text: &str| {
            let number = evaluator.number(text, &site).ok();
            must_wait |= number.is_none();
            number
        };
        let fits = encoding.attempt(statement, 0, &mut scope).is_some();
        (fits || !must_wait).then_some(fits)
    }

    /// Gives the instruction its size, and leaves it to be encoded.
    fn sized(&mut self, word: &str, operands: &str, is_in_block: bool) -> Outcome {
        let Some(mnemonic) = Mnemonic::parse(word, self.syntax.set) else { return Ok(()) };
        let (statement, count) = (Statement::new(mnemonic, operands, self.syntax), self.aarch32_instructions);
        self.aarch32_instructions += 1;
        let [narrow, wide] = [Width::Narrow, Width::Wide].map(|width| Encoding::T32 { width, is_in_block });
        let (encoding, is_in_doubt) = match statement.mnemonic.width {
            _ if self.syntax.set == A32 => (Encoding::A32, statement.is_branch()),
            Some(Width::Narrow) => (narrow, false),
            Some(Width::Wide) => (wide, statement.is_branch()),
            None if !narrow.has_mnemonic(&statement) => (wide, false),
            None if !wide.has_mnemonic(&statement) && statement.mnemonic.name != "blx" => (narrow, false),
            None => match self.fits(narrow, &statement).filter(|_| statement.target().is_none()) {
                Some(true) => (narrow, false),
                None if statement.mnemonic.name != "blx" && self.choices.may_be_narrow(count) => {
                    (narrow, true)
                }
                _ => (wide, statement.is_branch()),
            },
        };
        let text = match statement.target() {
            Some(target) if self.choices.has_veneer(count) => {
                format!("{word} {}", self.veneer(count, target)?)
            }
            _ => format!("{word} {operands}"),
        };
        let encoding = if self.choices.has_veneer(count) && encoding.is_narrow() { wide } else { encoding };
        self.defer(self.site(), text, Form::Aarch32 { encoding, doubt: is_in_doubt.then_some(count) })
    }

    /// The label of a jump to `target` that may change the instruction set, as a linker would add.
    fn veneer(&mut self, count: u32, target: &str) -> Outcome<String> {
        let (label, site, outside) = (format!(".Lveneer.{count}"), self.site(), self.sections.current);
        let (encoding, text) = match self.syntax.set {
            A32 => (Encoding::A32, "ldr pc, [pc, #-4]"),
            _ => (Encoding::T32 { width: Width::Wide, is_in_block: false }, "ldr pc, [pc, #0]"),
        };
        self.sections.select(".text.veneers", Content::Code, None)?;
        self.align_with_labels(4)?;
        self.label(&label)?;
        self.defer(site, text.into(), Form::Aarch32 { encoding, doubt: None })?;
        self.defer(site, target.into(), Form::Integers { size: 4, count: 1 })?;
        self.sections.current = outside;
        Ok(label)
    }

    fn raw_instructions(&mut self, operands: &str, width: Option<Width>) -> Outcome {
        for text in self.syntax.fields(operands) {
            let word = self.constant(text)? as u32;
            let width = width.unwrap_or(if word >> 16 == 0 { Width::Narrow } else { Width::Wide });
            let encoding = if self.syntax.set == A32 {
                Encoding::A32
            } else {
                Encoding::T32 { width, is_in_block: false }
            };
            self.align_with_labels(self.syntax.set.alignment())?;
            self.note_written(".word".into(), self.site());
            self.unit.aarch32.block.pop_front();
            self.words(encoding, word, 1)?;
        }
        Ok(())
    }

    fn words(&mut self, encoding: Encoding, word: u32, count: u64) -> Outcome {
        let start = self.sections.part().size;
        self.sections.repeat(&encoding.stored(word).to_le_bytes()[..encoding.size()], count)?;
        self.sections.part().note_code(start, encoding.set());
        Ok(())
    }

    pub(super) fn aarch32_padding(&mut self, bytes: u64) -> Outcome {
        self.sections.skip(bytes % self.syntax.set.alignment())?;
        if self.syntax.set == A32 {
            return self.words(Encoding::A32, 0xe320_f000, bytes / 4);
        }
        self.words(Encoding::T32 { width: Width::Narrow, is_in_block: false }, 0xbf00, bytes / 2 % 2)?;
        self.words(Encoding::T32 { width: Width::Wide, is_in_block: false }, 0xf3af_8000, bytes / 4)
    }
}
