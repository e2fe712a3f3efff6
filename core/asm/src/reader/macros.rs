//! Macros, in GNU's manner and in MARS's.

use std::collections::HashSet;
use std::rc::Rc;

use super::Reader;
use crate::limits;
use crate::problem::{Outcome, Problem, quoted};
use crate::text::lexer::is_space;
use crate::text::statement::{Parts, Statement};

pub(super) struct Macro {
    parameters: Vec<Parameter>,
    body: Vec<Statement>,
    /// The labels that it defines, which MARS makes unique to each call.
    labels: HashSet<String>,
}

#[derive(Default)]
struct Parameter {
    name: String,
    default: String,
    is_required: bool,
    takes_the_rest: bool,
}

impl Parameter {
    /// `name`, `name=default`, `name:req` or `name:vararg`
    fn parse(text: &str) -> Self {
        let (text, default) = text.split_once('=').unwrap_or((text, ""));
        let (name, qualifier) = text.split_once(':').unwrap_or((text, ""));
        Self {
            name: name.trim().into(),
            default: unquoted(default.trim()).into(),
            is_required: qualifier.trim() == "req",
            takes_the_rest: qualifier.trim() == "vararg",
        }
    }
}

pub(super) fn unquoted(text: &str) -> &str {
    text.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(text)
}

/// MARS takes parameters and arguments with or without brackets.
fn unbracketed(text: &str) -> &str {
    let text = text.trim_matches(|it| it == ',' || is_space(it));
    text.strip_prefix('(').map_or(text, |it| it.strip_suffix(')').unwrap_or(it))
}

impl Reader<'_> {
    /// GNU ignores the case of a macro's name.
    fn macro_key(&self, name: &str) -> String {
        if self.target.dialect.is_mips32() { name.into() } else { name.to_lowercase() }
    }

    pub(super) fn define_macro(&mut self, header: &str, body: Vec<Statement>) -> Outcome {
        let mut tokens = self.syntax.tokens(header);
        let name = tokens.next().ok_or_else(|| Problem::unexpected("", "the macro's name"))?.text;
        let words = self.syntax.words(unbracketed(tokens.rest()));
        let parameters: Vec<_> =
            words.iter().filter(|it| !it.is_empty()).map(|it| Parameter::parse(it)).collect();
        if parameters.len() > limits::PARAMETERS {
            return Err(Problem::new(format!("a macro may have at most {} parameters", limits::PARAMETERS)));
        }
        let labels =
            body.iter().flat_map(|it| self.syntax.parts(&it.text).labels).map(String::from).collect();
        let overloads_by_count = self.target.dialect.is_mips32();
        let overloads = self.unit.macros.entry(self.macro_key(name)).or_default();
        overloads.retain(|it| overloads_by_count && it.parameters.len() != parameters.len());
        overloads.push(Rc::new(Macro { parameters, body, labels }));
        Ok(())
    }

    pub(super) fn forget_macro(&mut self, name: &str) {
        self.unit.macros.remove(&self.macro_key(name));
    }

    /// Gives nothing if the statement is not a call.
    pub(super) fn call_macro(&mut self, call: &Parts) -> Option<Outcome> {
        if self.unit.macros.is_empty() {
            return None;
        }
        let overloads = self.unit.macros.get(&self.macro_key(call.word))?.clone();
        let statements = if self.target.dialect.is_mips32() {
            let arguments = self.syntax.list(unbracketed(call.operands));
            match overloads.iter().find(|it| it.parameters.len() == arguments.len()) {
                Some(called) => self.expand_as_mars(called, &arguments),
                None if self.is_mnemonic(&call.word.to_ascii_lowercase()) => return None,
                None => Err(wrong_count(call.word, &overloads, arguments.len())),
            }
        } else {
            self.expand_as_gnu(&overloads[0], call)
        };
        self.expansions += 1;
        let outcome = statements.and_then(|statements| self.run(&statements, Some(self.place.outermost())));
        self.unit.is_leaving_macro = false;
        Some(outcome)
    }

    fn expand_as_mars(&self, called: &Macro, arguments: &[&str]) -> Outcome<Vec<Statement>> {
        let replacement = |name: &str| match called.parameters.iter().position(|it| it.name == name) {
            Some(index) => Some(arguments[index].to_string()),
            None => called.labels.contains(name).then(|| format!("{name}_M{}", self.expansions)),
        };
        let expand = |statement: &Statement| {
            let text = self
                .syntax
                .replace_names(&statement.text, replacement)
                .unwrap_or_else(|| statement.text.clone());
            limits::spend(&self.effort, text.len()).map(|()| Statement { text, ..*statement })
        };
        called.body.iter().map(expand).collect()
    }

    fn expand_as_gnu(&self, called: &Rc<Macro>, call: &Parts) -> Outcome<Vec<Statement>> {
        let parameters = &called.parameters;
        let index_of = |name: &str| parameters.iter().position(|it| it.name == name);
        let mut values: Vec<&str> = parameters.iter().map(|it| it.default.as_str()).collect();
        let arguments = self.syntax.words(call.operands);
        for (position, &argument) in arguments.iter().enumerate() {
            let named = argument
                .split_once('=')
                .and_then(|(name, value)| Some((index_of(name.trim())?, value.trim())));
            let (index, value) = named.unwrap_or((position, argument));
            match parameters.get(index) {
                None => return Err(wrong_count(call.word, std::slice::from_ref(called), arguments.len())),
                Some(_) if value.is_empty() => {}
                Some(parameter) if parameter.takes_the_rest && position + 1 < arguments.len() => {
                    values[index] = &call.operands[value.as_ptr().addr() - call.operands.as_ptr().addr()..];
                    break;
                }
                Some(_) => values[index] = unquoted(value),
            }
        }
        if let Some((missing, _)) =
            parameters.iter().zip(&values).find(|(it, value)| it.is_required && value.is_empty())
        {
            return Err(Problem::about(call.word, &format!("needs a value for {}", quoted(&missing.name))));
        }
        self.fill_in(&called.body, |name| Some(values[index_of(name)?]))
    }

    /// Replaces `\name` by its value, `\@` by the number of calls so far, and `\()` by nothing.
    pub(super) fn fill_in<'v>(
        &self,
        body: &[Statement],
        value_of: impl Fn(&str) -> Option<&'v str>,
    ) -> Outcome<Vec<Statement>> {
        let (mut statements, calls) = (Vec::new(), self.expansions.to_string());
        for statement in body {
            let mut pieces = statement.text.split('\\');
            let mut text = pieces.next().unwrap_or_default().to_string();
            for piece in pieces {
                let end = piece.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(piece.len());
                let (value, rest) = match value_of(&piece[..end]) {
                    Some(value) => (value, &piece[end..]),
                    None if piece.starts_with('@') => (calls.as_str(), &piece[1..]),
                    None => piece.strip_prefix("()").map_or(("\\", piece), |rest| ("", rest)),
                };
                limits::spend(&self.effort, value.len())?;
                text.extend([value, rest]);
            }
            limits::spend(&self.effort, statement.text.len())?;
            self.syntax.split_line(&text, statement.line, &mut statements);
        }
        Ok(statements)
    }
}

fn wrong_count(name: &str, overloads: &[Rc<Macro>], given: usize) -> Problem {
    let counts: Vec<String> = overloads.iter().map(|it| it.parameters.len().to_string()).collect();
    let noun = if counts == ["1"] { "argument" } else { "arguments" };
    Problem::about(name, &format!("takes {} {noun}, not {given}", counts.join(" or ")))
}
