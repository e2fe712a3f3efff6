//! Errors and warnings, with the lines that they are about.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::limits;
use crate::problem::Problem;
use crate::source::{Files, Place};
use crate::text::Syntax;
use crate::text::encoding::printable;
use crate::text::lexer::{Kind, Token};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub file: PathBuf,
    /// Counted from 1. It is 0 for what concerns the whole file.
    pub line: u32,
    /// The text of that line, or its start if it is very long.
    pub text: String,
    /// The bytes of `text` that are at fault.
    pub columns: Range<usize>,
    pub cause: String,
    pub suggestion: Option<String>,
    /// If the line is in a macro, the file and line that called it.
    pub called_from: Option<(PathBuf, u32)>,
}

/// Diagnostics in the order of their lines. They display with their source, without colour.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnostics(pub Vec<Diagnostic>);

impl Diagnostics {
    pub fn render(&self, in_colour: bool) -> String {
        let renderer = if in_colour { Renderer::styled() } else { Renderer::plain() };
        self.0.iter().map(|it| renderer.render(&[it.group()]) + "\n").collect::<Vec<_>>().join("\n")
    }
}

impl Diagnostic {
    fn group(&self) -> Group<'_> {
        let level = if self.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let group = Group::with_title(level.primary_title(&self.cause));
        let path = self.file.to_string_lossy();
        let group = match self.line {
            0 => group.element(Origin::path(path)),
            line => {
                let snippet = Snippet::source(&self.text).path(path).line_start(line as usize);
                group.element(snippet.annotation(AnnotationKind::Primary.span(self.columns.clone())))
            }
        };
        let call = self.called_from.iter().map(|(file, line)| {
            Level::NOTE.message(format!("in a macro called at {}:{line}", printable(&file.to_string_lossy())))
        });
        group.elements(call).elements(self.suggestion.iter().map(|it| Level::HELP.message(it)))
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.render(false))
    }
}

impl std::error::Error for Diagnostics {}

/// The problems so far.
#[derive(Default)]
pub(crate) struct Report {
    errors: Vec<(Place, Problem)>,
    warnings: Vec<(Place, Problem)>,
    /// With the repeats, which take as long to put into words.
    error_count: usize,
    warning_count: usize,
    is_closed: bool,
}

impl Report {
    pub(crate) fn error(&mut self, place: Place, problem: Problem) {
        if self.is_closed {
            return;
        }
        self.is_closed = problem.is_fatal;
        add(&mut self.errors, place, problem);
        self.error_count += 1;
        if self.errors.len() == limits::DIAGNOSTICS || self.error_count == limits::REPEATED_DIAGNOSTICS {
            self.error(
                Place::whole_file(place.line.file),
                Problem::fatal("there are too many errors to go on"),
            );
        }
    }

    pub(crate) fn warn(&mut self, place: Place, problem: Problem) {
        if self.wants_warnings() {
            self.warning_count += 1;
            add(&mut self.warnings, place, problem);
        }
    }

    pub(crate) fn wants_warnings(&self) -> bool {
        self.warnings.len() < limits::DIAGNOSTICS && self.warning_count < limits::REPEATED_DIAGNOSTICS
    }

    /// Whether there is no point in going on.
    pub(crate) fn is_closed(&self) -> bool {
        self.is_closed
    }

    pub(crate) fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    pub(crate) fn diagnostics(self, files: &Files, syntax: Syntax) -> Diagnostics {
        let errors = self.errors.into_iter().map(|it| (Severity::Error, it));
        let mut all: Vec<_> =
            errors.chain(self.warnings.into_iter().map(|it| (Severity::Warning, it))).collect();
        all.sort_by_key(|(_, (place, problem))| (problem.is_fatal, place.line));
        let diagnostic = |(severity, (place, problem)): (Severity, (Place, Problem))| {
            let text = files.text_of(place.line);
            let text = printable(&text[..text.floor_char_boundary(1000)]);
            Diagnostic {
                severity,
                file: files.path(place.line.file).into(),
                line: place.line.number,
                columns: locate(&printable(&problem.culprit), &text, syntax),
                text,
                cause: problem.cause,
                suggestion: problem.suggestion,
                called_from: place.call.map(|call| (files.path(call.file).into(), call.number)),
            }
        };
        Diagnostics(all.into_iter().map(diagnostic).collect())
    }
}

/// A line that is repeated, or that stands for several instructions, is complained of once.
fn add(list: &mut Vec<(Place, Problem)>, place: Place, problem: Problem) {
    if !list.iter().any(|(at, earlier)| at.line == place.line && earlier.cause == problem.cause) {
        list.push((place, problem));
    }
}

/// The last place in a line's code where the culprit stands, or else all of the code.
fn locate(culprit: &str, line: &str, syntax: Syntax) -> Range<usize> {
    let code: Vec<Token> = syntax.tokens_of_line(line).filter(|it| it.kind != Kind::Comment).collect();
    let mut places = code.iter().rev().map(|token| token.start..token.start + culprit.len());
    places
        .find(|place| line.get(place.clone()) == Some(culprit) && code.iter().any(|it| it.end() == place.end))
        .filter(|place| !place.is_empty())
        .unwrap_or(code.first().map_or(0, |it| it.start)..code.last().map_or(0, Token::end))
}
