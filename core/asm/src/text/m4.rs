//! The part of m4 that courses run over their assembly: `define` with arguments, quotes, `dnl` and `eval`.

use std::cell::Cell;
use std::collections::HashMap;
use std::iter::Peekable;
use std::str::Chars;

use super::encoding;
use crate::limits;
use crate::problem::{Outcome, Problem};

/// What a call counts for against the limit on text, so that endless short ones soon reach it.
const CALL_COST: usize = 64;

pub(crate) fn is_used(text: &str) -> bool {
    encoding::lines(text).any(|line| line.trim_start().starts_with("define("))
}

/// The lines that the text expands to, each with the number of the line that it came from. A problem
/// comes with that number too.
pub(crate) fn expand(text: &str, effort: &Cell<usize>) -> Result<Vec<(String, u32)>, (Problem, u32)> {
    let text: String = encoding::lines(text).flat_map(|line| [line, "\n"]).collect();
    let input = Input { source: text.chars().peekable(), expansions: Vec::new(), line: 0, is_at_start: true };
    let mut m4 = M4 { input, effort, macros: HashMap::new(), calls: Vec::new(), output: Output::default() };
    m4.run().map_err(|problem| (problem, m4.calls.first().map_or(m4.input.line, |call| call.line)))?;
    Ok(m4.output.lines)
}

struct Input<'a> {
    source: Peekable<Chars<'a>>,
    /// Text that is to be read again, with its first character last.
    expansions: Vec<char>,
    /// Of the last character taken from the source.
    line: u32,
    is_at_start: bool,
}

impl Input<'_> {
    fn next_if(&mut self, wanted: impl Fn(char) -> bool) -> Option<char> {
        if !self.expansions.is_empty() {
            return self.expansions.pop_if(|it| wanted(*it));
        }
        let next = self.source.next_if(|&it| wanted(it))?;
        self.line += u32::from(std::mem::replace(&mut self.is_at_start, next == '\n'));
        Some(next)
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> String {
        std::iter::from_fn(|| self.next_if(&wanted)).collect()
    }

    /// The text up to the `'` that matches a backquote, which must come before any `stop`.
    fn quoted(&mut self, stop: Option<char>) -> Result<String, String> {
        let (mut text, mut depth) = (String::new(), 1);
        while let Some(next) = self.next_if(|it| Some(it) != stop) {
            depth += i32::from(next == '`') - i32::from(next == '\'');
            if depth == 0 {
                return Ok(text);
            }
            text.push(next);
        }
        Err(text)
    }
}

#[derive(Default)]
struct Output {
    lines: Vec<(String, u32)>,
    line: String,
    is_in_string: bool,
}

/// A macro whose arguments are being read. The first of `words` is its name.
struct Call {
    words: Vec<String>,
    brackets: usize,
    line: u32,
}

struct M4<'a> {
    input: Input<'a>,
    effort: &'a Cell<usize>,
    macros: HashMap<String, String>,
    calls: Vec<Call>,
    output: Output,
}

impl M4<'_> {
    fn run(&mut self) -> Outcome {
        let is_in_name = |it: char| it.is_ascii_alphanumeric() || it == '_';
        while let Some(next) = self.input.next_if(|_| true) {
            match (next, self.calls.last_mut()) {
                ('a'..='z' | 'A'..='Z' | '_', _) => {
                    let name = format!("{next}{}", self.input.take_while(is_in_name));
                    self.name(name)?;
                }
                // Unlike m4, this lets a comment have a stray backquote.
                ('`', call) => match self.input.quoted(call.is_none().then_some('\n')) {
                    Ok(text) => self.emit(&text),
                    Err(text) => self.emit(&format!("`{text}")),
                },
                // m4 leaves alone all that follows a `#`. Here `#NAME` is still an immediate.
                ('#', None)
                    if self.output.is_in_string || self.output.line.chars().all(char::is_whitespace) =>
                {
                    let comment = self.input.take_while(|it| it != '\n');
                    self.emit(&format!("#{comment}"));
                }
                (',', Some(call @ Call { brackets: 0, .. })) => {
                    call.words.push(String::new());
                    self.input.take_while(char::is_whitespace);
                }
                (')', Some(call @ Call { brackets: 0, .. })) => {
                    let words = std::mem::take(&mut call.words);
                    self.calls.pop();
                    self.call(words)?;
                }
                (_, call) => {
                    if let Some(call) = call {
                        call.brackets = call.brackets + usize::from(next == '(') - usize::from(next == ')');
                    }
                    self.emit(next.encode_utf8(&mut [0; 4]));
                }
            }
        }
        self.calls.first().map_or(Ok(()), |call| {
            Err(Problem::fatal(format!("the arguments of `{}` never end", call.words[0]))
                .suggest("close them with `)`, and each backquote with `'`"))
        })
    }

    fn name(&mut self, name: String) -> Outcome {
        let is_macro = self.macros.contains_key(&name);
        if name == "dnl" {
            self.input.take_while(|it| it != '\n');
            self.input.next_if(|_| true);
        } else if (is_macro || name == "define" || name == "eval")
            && self.input.next_if(|it| it == '(').is_some()
        {
            self.calls.push(Call { words: vec![name, String::new()], brackets: 0, line: self.input.line });
            self.input.take_while(char::is_whitespace);
        } else if is_macro {
            self.call(vec![name])?;
        } else {
            self.emit(&name);
        }
        if self.output.lines.len() > limits::STATEMENTS {
            return Err(Problem::fatal(format!("m4's macros make more than {} lines", limits::STATEMENTS)));
        }
        if self.calls.len() > limits::NESTING {
            return Err(Problem::fatal(format!("m4's macros are nested more than {} deep", limits::NESTING)));
        }
        Ok(())
    }

    fn call(&mut self, words: Vec<String>) -> Outcome {
        let word = |index: usize| words.get(index).map_or("", String::as_str);
        let body = match self.macros.get(word(0)) {
            Some(body) => body,
            // The assembler works out expressions itself.
            None if word(0) == "eval" => "($1)",
            None => {
                self.macros.insert(word(1).into(), word(2).into());
                return Ok(());
            }
        };
        let spend = |bytes| {
            let suggestion = "is a name here defined in terms of itself?";
            limits::spend(self.effort, bytes).map_err(|problem| problem.suggest(suggestion))
        };
        spend(CALL_COST + body.len())?;
        let mut pieces = body.split('$');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            // With no arguments, `$4` is a MIPS register.
            let digit = piece.chars().next().and_then(|it| it.to_digit(10)).filter(|_| words.len() > 1);
            let (value, rest) = digit.map_or(("$", piece), |index| (word(index as usize), &piece[1..]));
            spend(value.len())?;
            text.extend([value, rest]);
        }
        self.input.expansions.extend(text.chars().rev());
        Ok(())
    }

    fn emit(&mut self, text: &str) {
        if let Some(argument) = self.calls.last_mut().and_then(|call| call.words.last_mut()) {
            return argument.push_str(text);
        }
        let output = &mut self.output;
        for next in text.chars() {
            output.is_in_string = next != '\n' && output.is_in_string != (next == '"');
            match next {
                '\n' if output.line.is_empty() => {}
                '\n' => output.lines.push((std::mem::take(&mut output.line), self.input.line)),
                _ => output.line.push(next),
            }
        }
    }
}
