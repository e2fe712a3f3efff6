//! Steps through a case in the interpreter, and judges whether it has one right answer.
//!
//! The interpreter is only a guide here. If it is wrong, the case differs under QEMU all the same.

use orrery_isa::{Encoding, Guest, Registers, Summariser, Summary};
use orrery_machine::Engine;

use crate::case::Case;
use crate::layout::{CODE, DATA, DATA_BYTES, code_index, is_unmapped};
use crate::rule::{Executed, Step};
use crate::runner::{MAX_STEPS, Runner};
use crate::target::Signal;
use crate::{Error, Rule, Target};

const STRAY: &str = "it reaches an address that is neither the case's own nor sure to be unmapped";
pub(crate) const ENDLESS: &str = "it runs for too long";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Continues,
    Ends,
    Excluded(&'static str),
}

/// An address outside the case that an instruction used.
#[derive(Clone, Copy)]
pub(crate) enum Miss {
    Data(u64),
    Branch(u64),
}

pub(crate) struct Checkpoint {
    pub(crate) registers: Registers,
    data: [u8; DATA_BYTES],
    steps: usize,
}

pub(crate) struct Referee<T: Target> {
    pub(crate) runner: Runner<T>,
    pub(crate) case: Case,
    pub(crate) trace: Vec<Executed>,
    rules: Vec<&'static Rule<T::Guest>>,
    summariser: Summariser<T::Guest>,
}

impl<T: Target> Referee<T> {
    pub(crate) fn new(target: T) -> Result<Self, Error> {
        let runner = Runner::new(target, Engine::Interpreter, true)?;
        let case = Case::empty::<T>(runner.state());
        Ok(Self { runner, case, trace: Vec::new(), rules: target.rules(), summariser: Summariser::default() })
    }

    pub(crate) fn begin(&mut self, case: Case) {
        self.runner.load(&case);
        self.trace.clear();
        self.case = case;
    }

    /// Runs a whole case, and returns why it is not to be compared.
    pub(crate) fn objection(&mut self, case: &Case) -> Option<&'static str> {
        self.begin(case.clone());
        if self.position().is_none() {
            return Some(STRAY);
        }
        loop {
            match self.step().0 {
                Verdict::Continues => {}
                Verdict::Ends => return None,
                Verdict::Excluded(reason) => return Some(reason),
            }
        }
    }

    /// The place of the next instruction.
    pub(crate) fn position(&self) -> Option<usize> {
        let registers = self.runner.cpu().registers();
        code_index::<T>(registers.pc).filter(|_| registers.mode.encoding() == T::ENCODING)
    }

    /// Whether `word` is one instruction, and can go at the empty place `index`.
    pub(crate) fn has_room(&self, index: usize, word: u32) -> bool {
        match word >> 16 {
            _ if T::ENCODING != Encoding::Compact => true,
            0 => !T::Guest::is_long(word as u16),
            first => T::Guest::is_long(first as u16) && self.case.code.get(index + 1) == Some(&T::TRAP),
        }
    }

    pub(crate) fn place(&mut self, index: usize, word: u32) {
        let mut code = std::mem::take(&mut self.case.code);
        if T::ENCODING == Encoding::Compact && word >> 16 != 0 {
            code[index..index + 2].copy_from_slice(&[word >> 16, word & 0xffff]);
        } else {
            code[index] = word;
        }
        self.set_code(code);
    }

    pub(crate) fn set_code(&mut self, code: Vec<u32>) {
        self.case.code = code;
        self.runner.write(CODE.start, &self.case.code_bytes(self.runner.target));
    }

    pub(crate) fn checkpoint(&self) -> Checkpoint {
        let registers = self.runner.cpu().registers().clone();
        Checkpoint { registers, data: self.runner.data(), steps: self.trace.len() }
    }

    pub(crate) fn restore(&mut self, checkpoint: &Checkpoint) {
        self.runner.cpu_mut().registers_mut().clone_from(&checkpoint.registers);
        self.runner.write(DATA.start, &checkpoint.data);
        self.trace.truncate(checkpoint.steps);
    }

    pub(crate) fn describe(&mut self, word: u32) -> Executed {
        let (table, registers) = (T::table(), self.runner.cpu().registers());
        let row = table.decode(word);
        let summary = row.map_or(Summary::default(), |row| {
            self.summariser.summarise(row, word, registers.pc, registers.mode)
        });
        let first = table.rows().next().map_or(0, |(first, _)| first.index());
        Executed { word, row: row.map(|row| (row.index() - first, table.row(row).class)), summary }
    }

    pub(crate) fn step(&mut self) -> (Verdict, Option<Miss>) {
        // A branch out of the code was judged when it was taken.
        let Some(word) =
            self.position().map(|index| self.case.word::<T>(index)).filter(|&word| word != T::TRAP)
        else {
            return (Verdict::Ends, None);
        };
        if self.trace.len() == MAX_STEPS {
            return (Verdict::Excluded(ENDLESS), None);
        }
        let (this, before) = (self.describe(word), self.runner.cpu().registers().clone());
        let (signal, fault) = self.runner.run(1).unzip();

        let after = self.runner.cpu().registers();
        let is_astray =
            after.after_delay.map_or(self.position().is_none(), |next| code_index::<T>(next).is_none());
        let miss = match (fault, after.after_delay.unwrap_or(after.mode.wrap(after.position()))) {
            (Some(address), _) => address.map(Miss::Data),
            (None, next) if is_astray && before.after_delay.is_none() => Some(Miss::Branch(next)),
            _ => None,
        };
        let strays = match miss {
            // Within the data, only its alignment can be at fault.
            Some(Miss::Data(address)) if DATA.contains(&address) => signal != Some(Signal::Bus),
            Some(Miss::Data(address) | Miss::Branch(address)) => !is_unmapped(address),
            None => after.after_delay.is_some() && code_index::<T>(after.pc).is_none(),
        };
        let broken = self.rules.iter().filter(|rule| rule.pattern.matches(word)).find(|rule| {
            let step = Step {
                pattern: rule.pattern,
                this,
                before: &before,
                after: self.runner.cpu(),
                signal,
                earlier: &self.trace,
            };
            rule.condition.is_none_or(|condition| condition(&step))
        });
        self.trace.push(this);
        let verdict = match (broken, signal) {
            (Some(rule), _) => Verdict::Excluded(rule.reason),
            _ if strays => Verdict::Excluded(STRAY),
            (None, Some(_)) => Verdict::Ends,
            (None, None) => Verdict::Continues,
        };
        (verdict, miss)
    }
}
