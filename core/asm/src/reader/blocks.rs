//! Conditions and repetitions: the directives that govern the statements after them.

use super::Reader;
use super::macros::unquoted;
use crate::problem::{Outcome, Problem};
use crate::source::Place;
use crate::text::statement::Statement;

pub(super) const DIRECTIVES: &str =
    ".macro .endm .end_macro .rept .irp .irpc .endr .if .ifdef .ifndef .else .elseif .endif";

/// The statements of a file or an expansion that are still to come.
pub(super) struct Block<'a> {
    rest: &'a [Statement],
    conditions: Vec<(Place, Branch)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Branch {
    Taken,
    /// No branch has been taken yet.
    Awaited,
    Finished,
}

impl<'a> Block<'a> {
    pub(super) fn new(rest: &'a [Statement]) -> Self {
        Self { rest, conditions: Vec::new() }
    }

    pub(super) fn next(&mut self) -> Option<&'a Statement> {
        self.rest.split_off_first()
    }

    pub(super) fn is_skipping(&self) -> bool {
        self.conditions.last().is_some_and(|&(_, branch)| branch != Branch::Taken)
    }

    pub(super) fn open_condition(&self) -> Option<Place> {
        self.conditions.last().map(|&(place, _)| place)
    }
}

impl Reader<'_> {
    pub(super) fn block_directive(
        &mut self,
        word: &str,
        operands: &str,
        block: &mut Block,
    ) -> Option<Outcome> {
        const REPEATS: &[&str] = &[".rept", ".irp", ".irpc"];
        Some(match word {
            ".macro" => {
                let ends = if self.target.dialect.is_mips32() {
                    [".end_macro", ".endm"]
                } else {
                    [".endm", ".end_macro"]
                };
                self.body(block, &[".macro"], &ends).and_then(|body| self.define_macro(operands, body))
            }
            _ if REPEATS.contains(&word) => {
                self.body(block, REPEATS, &[".endr"]).and_then(|body| self.repeat(word, operands, &body))
            }
            ".endm" | ".end_macro" | ".endr" => Err(Problem::about(word, "has nothing to end")),
            _ => return self.conditional(word, operands, block),
        })
    }

    /// Takes the statements up to the directive that ends the one just read.
    fn body(&self, block: &mut Block, starts: &[&str], ends: &[&str]) -> Outcome<Vec<Statement>> {
        let (mut body, mut depth) = (Vec::new(), 1);
        while let Some(statement) = block.next() {
            let parts = self.syntax.parts(&statement.text);
            let is_among = |words: &[&str]| words.iter().any(|it| it.eq_ignore_ascii_case(parts.word));
            depth += i32::from(is_among(starts)) - i32::from(is_among(ends));
            if depth == 0 {
                let labels =
                    parts.labels.iter().map(|label| Statement { text: format!("{label}:"), ..*statement });
                body.extend(labels);
                return Ok(body);
            }
            body.push(statement.clone());
        }
        Err(Problem::new("this block is never closed").suggest(format!("end it with `{}`", ends[0])))
    }

    fn repeat(&mut self, word: &str, operands: &str, body: &[Statement]) -> Outcome {
        if word == ".rept" {
            for _ in 0..self.constant(operands)? {
                self.run(body, self.place.call)?;
                if self.is_stopping() {
                    break;
                }
            }
            return Ok(());
        }
        let words = self.syntax.words(operands);
        let (name, values) = words.split_first().ok_or_else(|| Problem::unexpected("", "a name"))?;
        let values = values.iter().map(|value| unquoted(value));
        let values: Vec<&str> = match word {
            ".irp" => values.collect(),
            _ => values.flat_map(|value| value.split_inclusive(|_| true)).collect(),
        };
        for value in values {
            let statements = self.fill_in(body, |wanted| (wanted == *name).then_some(value))?;
            self.run(&statements, self.place.call)?;
            if self.is_stopping() {
                break;
            }
        }
        Ok(())
    }

    /// Carries out `.if` and its kin, which count even among statements that are being skipped.
    pub(super) fn conditional(&mut self, word: &str, operands: &str, block: &mut Block) -> Option<Outcome> {
        let (awaits, test) = match word {
            ".else" | ".elseif" | ".endif" => match block.conditions.pop() {
                None => return Some(Err(Problem::about(word, "has no `.if` before it"))),
                Some(_) if word == ".endif" => return Some(Ok(())),
                Some((_, branch)) => (branch == Branch::Awaited, word),
            },
            _ => (!block.is_skipping(), word.strip_prefix(".if")?),
        };
        let holds = if awaits { self.holds(test, operands) } else { Ok(false) };
        let branch = match holds {
            Ok(true) => Branch::Taken,
            Ok(false) if awaits => Branch::Awaited,
            _ => Branch::Finished,
        };
        block.conditions.push((self.place, branch));
        Some(holds.map(drop))
    }

    fn holds(&self, test: &str, operands: &str) -> Outcome<bool> {
        let is_defined = || self.symbols.local(operands, self.site().unit).is_some();
        let are_same = || {
            let (left, right) = operands.split_once(',').unwrap_or((operands, ""));
            left.trim() == right.trim()
        };
        Ok(match test {
            ".else" => true,
            "" | "ne" | ".elseif" => self.constant(operands)? != 0,
            "eq" => self.constant(operands)? == 0,
            "lt" => self.constant(operands)? < 0,
            "le" => self.constant(operands)? <= 0,
            "gt" => self.constant(operands)? > 0,
            "ge" => self.constant(operands)? >= 0,
            "def" => is_defined(),
            "ndef" | "notdef" => !is_defined(),
            "b" => operands.is_empty(),
            "nb" => !operands.is_empty(),
            "c" | "eqs" => are_same(),
            "nc" | "nes" => !are_same(),
            _ => {
                let problem = Problem::about(&format!(".if{test}"), "is not a directive");
                return Err(problem.suggest_nearest(DIRECTIVES.split(' ')));
            }
        })
    }
}
