//! Text to word: a search through the forms of a mnemonic, which backtracks where text is ambiguous.
//!
//! When it finds nothing it runs again to say why. This time it may also take an operand to be
//! other than it is written. The instructions that need the fewest such changes show what was wanted.

use std::ops::Range;

use super::operand::Writing;
use super::pattern::Draft;
use super::reader::{Line, is_in_word};
use super::refusal::{Diagnosis, Fault, Next, Numbers, Wanted};
use super::syntax::{Piece, extract};
use super::{
    Field, Form, Operand, OperandKind, Reader, Reading, Reason, Refusal, Scope, Stuck, Style, Table,
};

/// A number with no more unknown bits than this is found by trying them all.
const FEW_BITS: u32 = 6;
const MAX_FAULTS: u8 = 3;

impl Table {
    /// The word for one instruction at `pc`. `operands` holds no comment.
    pub fn assemble(
        &self,
        mnemonic: &str,
        operands: &str,
        pc: u64,
        scope: &mut dyn Scope,
    ) -> Result<u32, Refusal> {
        let Some(first) = self.entries(mnemonic).first() else {
            return Err(Refusal { place: 0..0, reason: Reason::Mnemonic });
        };
        if let Some(word) = self.attempt(mnemonic, operands, pc, scope) {
            return Ok(word);
        }
        let (line, diagnosis) = (Line::new(operands, &self.notation, scope), Some(Diagnosis::default()));
        let mut search = Search { table: self, form: &first.form, line: &line, pc, scope, diagnosis };
        search.run(mnemonic);
        Err(search.diagnosis.unwrap_or_default().refusal(&line))
    }

    /// The same, without the time that it takes to say why not.
    pub fn attempt(&self, mnemonic: &str, operands: &str, pc: u64, scope: &mut dyn Scope) -> Option<u32> {
        let (form, line) =
            (&self.entries(mnemonic).first()?.form, Line::new(operands, &self.notation, scope));
        Search { table: self, form, line: &line, pc, scope, diagnosis: None }.run(mnemonic)
    }
}

struct Search<'a> {
    table: &'a Table,
    form: &'a Form,
    line: &'a Line<'a>,
    pc: u64,
    scope: &'a mut dyn Scope,
    diagnosis: Option<Diagnosis>,
}

/// How far one way of reading the text has come.
#[derive(Clone, Copy)]
struct Path<'a> {
    draft: Draft,
    at: usize,
    faults: u8,
    /// The first of them.
    fault: Option<&'a Fault>,
}

impl Search<'_> {
    fn run(&mut self, mnemonic: &str) -> Option<u32> {
        let table = self.table;
        table.entries(mnemonic).iter().find_map(|entry| {
            self.form = &entry.form;
            self.pieces(table.operands_of(entry), Path { draft: entry.draft, at: 0, faults: 0, fault: None })
        })
    }

    fn pieces(&mut self, pieces: &[Piece], path: Path<'_>) -> Option<u32> {
        match pieces {
            [] => self.finish(path),
            [Piece::Text(text), rest @ ..] => self.literal(text, rest, path),
            [Piece::Choice(options, field), rest @ ..] => {
                (0..).zip(options.split('|')).find_map(|(value, option)| {
                    self.literal(option, rest, Path { draft: path.draft.agreeing(*field, value)?, ..path })
                })
            }
            [Piece::Operand(kind, fields), rest @ ..] => self.operand(kind, fields, rest, path),
        }
    }

    fn finish(&mut self, path: Path<'_>) -> Option<u32> {
        if path.at < self.line.plain.len() {
            return self.stuck(path.at, Next::End);
        }
        let word = self.table.finish(self.form, path.draft);
        let Some(diagnosis) = &mut self.diagnosis else { return word };
        match (path.fault, word) {
            (Some(fault @ Fault { wanted: Wanted::Unfit(_), .. }), _) | (Some(fault), Some(_)) => {
                diagnosis.add_fault(path.faults, fault);
            }
            _ => diagnosis.is_reserved = true,
        }
        None
    }

    fn stuck(&mut self, at: usize, next: Next) -> Option<u32> {
        self.diagnosis.as_mut()?.add_stop(at, next);
        None
    }

    /// Goes on as if the text at `place` were what is `wanted`.
    fn suppose(
        &mut self,
        place: &Range<usize>,
        wanted: Wanted,
        rest: &[Piece],
        path: Path<'_>,
    ) -> Option<u32> {
        self.diagnosis.as_ref().filter(|_| path.faults < MAX_FAULTS)?;
        let fault = Fault { place: place.clone(), wanted };
        self.pieces(rest, Path { faults: path.faults + 1, fault: path.fault.or(Some(&fault)), ..path })
    }

    /// A `u` that is joined to a word, as in `v{u:d}`, is a register's number and no expression.
    fn literal(&mut self, text: &'static str, rest: &[Piece], path: Path<'_>) -> Option<u32> {
        let (number, after) = match rest {
            [Piece::Operand(kind, fields), after @ ..] if kind.name == "u" && text.ends_with(is_in_word) => {
                (fields.first(), after)
            }
            _ => (None, rest),
        };
        let at = match self.line.literal(path.at, text) {
            Ok(at) => at,
            Err((at, token))
                if let Some(field) = number
                    && text.ends_with(token) =>
            {
                return self.stuck(at, Next::Register(token, 1 << field.width));
            }
            Err((at, token)) => return self.stuck(at, Next::Token(token)),
        };
        let Some(&field) = number else { return self.pieces(rest, Path { at, ..path }) };
        let digits = self.line.plain[at..].split(|c: char| !c.is_ascii_digit()).next()?;
        let Some(value) = digits.parse().ok().filter(|&value: &u32| value < 1 << field.width) else {
            let letter = text.len().saturating_sub(1);
            return self.stuck(at + letter - text.len(), Next::Register(&text[letter..], 1 << field.width));
        };
        self.pieces(after, Path { draft: path.draft.set(field, value), at: at + digits.len(), ..path })
    }

    fn operand(
        &mut self,
        kind: &OperandKind,
        fields: &[Field],
        rest: &[Piece],
        path: Path<'_>,
    ) -> Option<u32> {
        let (line, start, pc) = (self.line, path.at, self.pc);
        let mut reader =
            Reader { line, scope: self.scope, fields, draft: path.draft, last: start, at: start };
        let reading = kind.read(&mut reader);
        let (last, path) = (reader.last..reader.at, Path { draft: reader.draft, at: reader.at, ..path });
        match (reading, kind.writing) {
            (Err(Stuck::Expected(words)), _) => self.stuck(last.start, Next::Words(words)),
            (Err(Stuck::Expression), _) => self.stuck(last.end, Next::Expression(last.start)),
            (Ok(Reading::Done), _) => self.pieces(rest, path),
            (Ok(Reading::Unfit(words)), _) => self.suppose(&last, Wanted::Unfit(words), rest, path),
            (Ok(Reading::AsWritten), _) => {
                self.spelt(kind, fields, &line.plain[start..path.at], start, rest, path)
            }
            (Ok(Reading::Text(text)), _) => self.spelt(kind, fields, &text, start, rest, path),
            (Ok(Reading::Field(index, given)), _) => {
                let value = &|word| fields[index].extract(word).value.into();
                self.number(
                    Number { given, place: last, fields: &fields[index..=index], value, is_address: false },
                    rest,
                    path,
                )
            }
            (Ok(Reading::Number(given)), Writing::Number(style, value)) => {
                let value = &|word| value(&Operand { fields: &extract(fields, word), pc, block: 0 });
                self.number(
                    Number { given, place: last, fields, value, is_address: style == Style::Address },
                    rest,
                    path,
                )
            }
            (Ok(Reading::Number(_)), Writing::Text(_)) => unreachable!("`{}` is not a number", kind.name),
        }
    }

    fn spelt(
        &mut self,
        kind: &OperandKind,
        fields: &[Field],
        text: &str,
        start: usize,
        rest: &[Piece],
        path: Path<'_>,
    ) -> Option<u32> {
        path.draft.completions(path.draft.unknown(fields)).find_map(|draft| {
            let printed =
                kind.print(&Operand { fields: &extract(fields, draft.word), pc: self.pc, block: 0 });
            if printed == text {
                self.pieces(rest, Path { draft, ..path })
            } else {
                self.suppose(&(start..path.at), Wanted::Text(printed), rest, Path { draft, ..path })
            }
        })
    }

    fn number(&mut self, number: Number<'_>, rest: &[Piece], path: Path<'_>) -> Option<u32> {
        let unknown = path.draft.unknown(number.fields);
        if unknown.count_ones() <= FEW_BITS {
            return path.draft.completions(unknown).find_map(|draft| match (number.value)(draft.word) {
                value if value == number.given => self.pieces(rest, Path { draft, ..path }),
                other => self.suppose(
                    &number.place,
                    Wanted::Numbers(Numbers::only(other)),
                    rest,
                    Path { draft, ..path },
                ),
            });
        }
        let &field = number.fields.iter().find(|field| field.mask() == unknown)?;
        let with = |bits| Path { draft: path.draft.set(field, bits), ..path };
        match number.solve(field, path.draft.word) {
            Ok(bits) => self.pieces(rest, with(bits)),
            Err(wanted) => self.suppose(&number.place, wanted, rest, with(0)),
        }
    }
}

/// A number that was written, and the one that each word would give instead.
struct Number<'a> {
    given: i64,
    place: Range<usize>,
    fields: &'a [Field],
    value: &'a dyn Fn(u32) -> i64,
    is_address: bool,
}

impl Number<'_> {
    /// The bits of the one field that is unknown, in which the value is linear.
    fn solve(&self, field: Field, word: u32) -> Result<u32, Wanted> {
        let (base, half) = ((self.value)(word), 1i64 << (field.width - 1));
        let offset = |bits| (self.value)(field.insert(word, bits as u64)).wrapping_sub(base);
        let step = offset(1);
        let is_signed = offset(half) != step * half;
        let (low, high) = if is_signed { (-half, half - 1) } else { (0, 2 * half - 1) };
        let distance = self.given.wrapping_sub(base);
        match distance.checked_div(step) {
            Some(steps) if distance % step == 0 && (low..=high).contains(&steps) => Ok(steps as u32),
            _ if !self.is_address => {
                Err(Wanted::Numbers(Numbers::between(base + low * step, base + high * step, step)))
            }
            _ if distance % step != 0 => Err(Wanted::Aligned(step)),
            _ if is_signed => Err(Wanted::Within(half * step)),
            _ => Err(Wanted::InRegion(2 * half * step)),
        }
    }
}
