//! Colouring for an editor.

use std::ops::Range;

use crate::{Dialect, InstructionSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Comment,
    Label,
    Directive,
    Mnemonic,
    Register,
    Number,
    String,
    Symbol,
}

/// The styled byte ranges of one line, in order. What lies between them is plain.
pub fn highlight(_dialect: Dialect, _set: InstructionSet, _line: &str) -> Vec<(Range<usize>, Style)> {
    Vec::new()
}
