//! From a file's bytes to statements, tokens and literals.

pub(crate) mod encoding;
pub(crate) mod lexer;
pub(crate) mod literal;
pub(crate) mod m4;
pub(crate) mod statement;

use crate::{Dialect, InstructionSet};

/// What decides how text is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Syntax {
    pub dialect: Dialect,
    pub set: InstructionSet,
}
