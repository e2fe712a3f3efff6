//! The text of an instruction's operands, and a cursor on it.

use std::ops::Range;

use super::pattern::Draft;
use super::{Field, Form};

/// What the program around an instruction knows.
pub trait Scope {
    /// Several forms are tried, so this may be asked more than once, or of text that is no expression.
    fn evaluate(&mut self, expression: &str) -> Option<i64>;

    /// The register for which this word is another name.
    fn register(&self, _name: &str) -> Option<&str> {
        None
    }
}

impl<F: FnMut(&str) -> Option<i64>> Scope for F {
    fn evaluate(&mut self, expression: &str) -> Option<i64> {
        self(expression)
    }
}

/// What an assembler accepts beyond what the disassembler prints.
pub struct Notation {
    /// Forms that are read but never printed.
    pub spellings: &'static [Form],
    /// The usual spelling of a word in lower case, if it has another.
    pub synonym: fn(&str) -> Option<&'static str>,
    pub is_register: fn(&str) -> bool,
}

pub(super) fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '$'
}

fn first_word(text: &str) -> &str {
    &text[..text.find(|c| !is_in_word(c)).unwrap_or(text.len())]
}

/// The length of the character constant that `text` begins with. It need not be closed.
fn quoted_length(text: &str) -> usize {
    let mut inside = text[1..].chars();
    if inside.next() == Some('\\') {
        inside.next();
    }
    let rest = inside.as_str();
    let after = rest[first_word(rest).len()..].strip_prefix('\'').unwrap_or(rest);
    text.len() - after.len()
}

/// Operands made plain: ASCII in lower case, each word in its usual spelling, and a space only
/// between two words.
pub(super) struct Line<'a> {
    source: &'a str,
    pub(super) plain: String,
    /// Where each byte of `plain`, and its end, lies in the source.
    origins: Vec<usize>,
    is_register: fn(&str) -> bool,
}

impl<'a> Line<'a> {
    pub(super) fn new(source: &'a str, notation: &Notation, scope: &dyn Scope) -> Self {
        let mut plain = String::with_capacity(source.len() + 8);
        let mut origins = Vec::with_capacity(plain.capacity());
        let mut rest = source.trim_start();
        while let Some(first) = rest.chars().next() {
            let word = first_word(rest);
            let length = if word.is_empty() {
                plain.push(if first.is_ascii() { first } else { '?' });
                if first == '\'' { quoted_length(rest) } else { first.len_utf8() }
            } else {
                if plain.ends_with(is_in_word) {
                    plain.push(' ');
                }
                let start = plain.len();
                plain.push_str(scope.register(word).unwrap_or(word));
                plain[start..].make_ascii_lowercase();
                if let Some(usual) = (notation.synonym)(&plain[start..]) {
                    plain.replace_range(start.., usual);
                }
                word.len()
            };
            origins.resize(plain.len(), source.len() - rest.len());
            rest = rest[length..].trim_start();
        }
        origins.push(source.len());
        Self { source, plain, origins, is_register: notation.is_register }
    }

    /// Where a part of the plain text lies in the source.
    pub(super) fn place(&self, part: Range<usize>) -> Range<usize> {
        let start = self.origins[part.start];
        start..start + self.source[start..self.origins[part.end]].trim_end().len()
    }

    pub(super) fn source(&self, part: Range<usize>) -> &'a str {
        &self.source[self.place(part)]
    }

    /// The end of `literal`, if it is found at `at`. Its spaces and `#` may be left out. Otherwise
    /// the word or mark of it that is missing, and where.
    pub(super) fn literal(
        &self,
        mut at: usize,
        literal: &'static str,
    ) -> Result<usize, (usize, &'static str)> {
        let mut rest = literal;
        while !rest.is_empty() {
            let token = &rest[..first_word(rest).len().max(1)];
            if self.plain[at..].starts_with(token) {
                at += token.len();
            } else if token != " " && token != "#" {
                return Err((at, token));
            }
            rest = &rest[token.len()..];
        }
        Ok(at)
    }

    /// Where the operand or expression at `start` ends: at a comma, a closing bracket, or a base
    /// register in parentheses.
    pub(super) fn end_of_expression(&self, start: usize) -> usize {
        let mut depth = 0;
        let ends = |&(at, c): &(usize, char)| {
            depth += i64::from(c == '(') - i64::from(c == ')');
            let is_base = || (self.is_register)(first_word(&self.plain[start + at + 1..]));
            depth <= 0 && matches!(c, ',' | ']' | '}') || depth == 1 && c == '(' && is_base()
        };
        self.plain[start..].char_indices().find(ends).map_or(self.plain.len(), |(at, _)| start + at)
    }
}

/// Why a form cannot be read any further.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stuck {
    /// What should have come, in words.
    Expected(&'static str),
    /// The scope has no value for the expression just read.
    Expression,
}

/// Reads one operand.
pub struct Reader<'a> {
    pub(super) line: &'a Line<'a>,
    pub(super) scope: &'a mut dyn Scope,
    pub(super) fields: &'a [Field],
    pub(super) draft: Draft,
    /// The start of the last word or expression read.
    pub(super) last: usize,
    pub(super) at: usize,
}

impl<'a> Reader<'a> {
    /// A field that earlier text has settled.
    pub fn field(&self, index: usize) -> u32 {
        self.fields[index].extract(self.draft.word).value
    }

    /// Leaves alone a field that earlier text has settled otherwise, so that it prints differently.
    pub fn set(&mut self, index: usize, value: u32) {
        self.draft = self.draft.agreeing(self.fields[index], value).unwrap_or(self.draft);
    }

    /// Passes `literal` if it comes next.
    pub fn eat(&mut self, literal: &'static str) -> bool {
        self.line.literal(self.at, literal).map(|end| self.at = end).is_ok()
    }

    /// The next letters and digits, if any.
    pub fn word(&mut self) -> &'a str {
        self.eat(" ");
        let word = first_word(&self.line.plain[self.at..]);
        (self.last, self.at) = (self.at, self.at + word.len());
        word
    }

    /// The next word, without passing it.
    pub fn peek(&self) -> &'a str {
        first_word(self.line.plain[self.at..].trim_start())
    }

    /// Whether the operand goes on.
    pub fn has_more(&self) -> bool {
        self.line.end_of_expression(self.at) > self.at
    }

    /// The next expression as it was written, which is not evaluated.
    pub fn expression(&mut self) -> &'a str {
        self.eat(" #");
        (self.last, self.at) = (self.at, self.line.end_of_expression(self.at));
        self.line.source(self.last..self.at)
    }

    /// The word or expression just read, as it was written.
    pub fn last_expression(&self) -> &'a str {
        self.line.source(self.last..self.at)
    }

    pub fn number(&mut self) -> Result<i64, Stuck> {
        let text = self.expression();
        if text.is_empty() && self.line.plain[self.at..].starts_with('(') {
            return Ok(0);
        }
        if self.was_register() && !self.line.plain[..self.last].ends_with('#') {
            return Err(Stuck::Expected("a number"));
        }
        self.evaluate(text, "a number")
    }

    /// A label may have a register's name.
    pub fn address(&mut self) -> Result<i64, Stuck> {
        let text = self.expression();
        self.evaluate(text, "a label")
    }

    fn was_register(&self) -> bool {
        let text = &self.line.plain[self.last..self.at];
        (self.line.is_register)(text.split_once('.').map_or(text, |(register, _)| register))
    }

    fn evaluate(&mut self, text: &str, expected: &'static str) -> Result<i64, Stuck> {
        if text.is_empty() || text.starts_with(['[', '{', '=']) {
            return Err(Stuck::Expected(expected));
        }
        let value = self.scope.evaluate(text);
        value.ok_or_else(|| if self.was_register() { Stuck::Expected(expected) } else { Stuck::Expression })
    }
}
