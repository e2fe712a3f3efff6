//! Errors and warnings.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;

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
    /// The text of that line.
    pub text: String,
    /// The bytes of `text` that are at fault.
    pub columns: Range<usize>,
    pub cause: String,
    pub suggestion: Option<String>,
}

/// Diagnostics in the order of their lines. They display with their source, without colour.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnostics(pub Vec<Diagnostic>);

impl Diagnostics {
    pub fn render(&self, _in_colour: bool) -> String {
        self.0.iter().map(|it| format!("{}:{}: {}\n", it.file.display(), it.line, it.cause)).collect()
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.render(false))
    }
}

impl std::error::Error for Diagnostics {}
