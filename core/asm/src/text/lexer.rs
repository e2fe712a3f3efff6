//! The tokens of one line.

use super::Syntax;
use super::encoding::{appearance, raw_byte};
use crate::{Dialect, InstructionSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A label, register, mnemonic or directive; on MIPS also `%name`.
    Name,
    /// Anything that starts as a number does, such as `1f`.
    Number,
    Character,
    String,
    Comment,
    /// An operator, a bracket or any other sign.
    Mark,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub(crate) fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

#[derive(Clone)]
pub(crate) struct Tokens<'a> {
    text: &'a str,
    at: usize,
    syntax: Syntax,
    /// Whether a `#` here would be the first thing on its line.
    starts_line: bool,
}

impl Syntax {
    pub(crate) fn tokens(self, text: &str) -> Tokens<'_> {
        Tokens { text: text.trim_end_matches(is_space), at: 0, syntax: self, starts_line: false }
    }

    pub(crate) fn tokens_of_line(self, line: &str) -> Tokens<'_> {
        Tokens { starts_line: true, ..self.tokens(line) }
    }

    /// Rewrites the names for which `replacement` has something.
    pub(crate) fn replace_names<S: AsRef<str>>(
        self,
        text: &str,
        mut replacement: impl FnMut(&str) -> Option<S>,
    ) -> Option<String> {
        let (mut result, mut copied) = (String::new(), 0);
        for token in self.tokens(text).filter(|token| token.kind == Kind::Name) {
            if result.len() <= crate::limits::FILE_BYTES
                && let Some(new) = replacement(token.text)
            {
                result.extend([&text[copied..token.start], new.as_ref()]);
                copied = token.end();
            }
        }
        (copied > 0).then(|| result + &text[copied..])
    }
}

/// Word processors and web pages leave the odd ones behind.
pub(crate) fn is_space(character: char) -> bool {
    appearance(character).is_whitespace() || matches!(character, '\0' | '\x1a' | '\u{200b}' | '\u{feff}')
}

pub(crate) fn is_in_name(character: char) -> bool {
    character.is_alphanumeric()
        || matches!(character, '_' | '.' | '$')
        || raw_byte(character).is_some_and(|byte| byte > 0xa0)
}

fn name_length(text: &str) -> usize {
    text.find(|it| !is_in_name(it)).unwrap_or(text.len())
}

fn number_length(text: &str) -> usize {
    let length = name_length(text);
    let (number, rest) = text.split_at(length);
    let has_exponent = number.ends_with(['e', 'E']) && !number.contains(['x', 'X']);
    // GNU's `0r-1.5`.
    let is_signed = has_exponent || number == "0r";
    if is_signed && rest.starts_with(['+', '-']) { length + 1 + name_length(&rest[1..]) } else { length }
}

/// Up to the closing quote, or else all of it.
fn string_length(text: &str) -> usize {
    let (bytes, mut at) = (text.as_bytes(), 1);
    while at < bytes.len() && bytes[at] != bytes[0] {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    text.len().min(at + 1)
}

/// GNU lets the closing quote be left out.
fn character_length(text: &str) -> usize {
    let next = |at: usize| at + text[at..].chars().next().map_or(0, char::len_utf8);
    let mut end = next(1);
    if text[1..].starts_with('\\') {
        end = next(end);
        end += text[end..].bytes().take(2).take_while(u8::is_ascii_hexdigit).count();
    }
    end + usize::from(text[end..].starts_with('\''))
}

impl<'a> Tokens<'a> {
    pub(crate) fn rest(&self) -> &'a str {
        self.text[self.at..].trim_start_matches(is_space)
    }

    fn starts_comment(&self, rest: &str) -> bool {
        let Syntax { dialect, set } = self.syntax;
        match rest.as_bytes() {
            [b'#', ..] => set == InstructionSet::Mips || self.starts_line,
            [b'@', ..] => set.is_aarch32() && !self.text[..self.at].ends_with('\\'),
            [b';', ..] => dialect.has_separate_spaces() || dialect == Dialect::Legv8,
            [b'/', b'/', ..] => true,
            _ => false,
        }
    }

    fn measure(&self, rest: &str, first: char) -> (Kind, usize) {
        let follows_value = || self.text[..self.at].ends_with(|it| is_in_name(it) || it == ')');
        let second = rest.as_bytes().get(1).copied().unwrap_or(0);
        match first {
            _ if self.starts_comment(rest) => (Kind::Comment, rest.len()),
            '/' if second == b'*' => (Kind::Comment, rest[2..].find("*/").map_or(rest.len(), |at| at + 4)),
            '"' => (Kind::String, string_length(rest)),
            '\'' if self.syntax.dialect == Dialect::WinMips64 => (Kind::String, string_length(rest)),
            '\'' => (Kind::Character, character_length(rest)),
            '0'..='9' => (Kind::Number, number_length(rest)),
            '.' if second.is_ascii_digit() && !rest[2..].starts_with("byte") => {
                (Kind::Number, number_length(rest))
            }
            '%' if self.syntax.set == InstructionSet::Mips
                && (second.is_ascii_alphabetic() || self.syntax.dialect.is_mips32())
                && !follows_value() =>
            {
                (Kind::Name, 1 + name_length(&rest[1..]))
            }
            _ if is_in_name(first) => (Kind::Name, name_length(rest)),
            _ => match rest.get(..2) {
                Some("<<" | ">>" | "<=" | ">=" | "==" | "!=" | "<>" | "&&" | "||") => (Kind::Mark, 2),
                _ => (Kind::Mark, first.len_utf8()),
            },
        }
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let mut rest = self.text[self.at..].trim_start_matches(is_space);
        // EduMIPS64, like early versions of WinMIPS64, lets `#` mark an immediate.
        if self.syntax.dialect.has_separate_spaces() && self.text[..self.at].ends_with(',') {
            let is_number = |text: &&str| text.starts_with(|it: char| it.is_ascii_digit() || it == '-');
            rest = rest.strip_prefix('#').filter(is_number).unwrap_or(rest);
        }
        self.at = self.text.len() - rest.len();
        let (kind, length) = self.measure(rest, rest.chars().next()?);
        let token = Token { kind, text: &rest[..length], start: self.at };
        self.at += length;
        self.starts_line = false;
        Some(token)
    }
}
