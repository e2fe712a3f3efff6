//! Bounds that keep any source from taking much time or memory.

use std::cell::Cell;

use crate::problem::{Outcome, Problem};

/// Of one source file, and of one line after substitution.
pub(crate) const FILE_BYTES: usize = 16 << 20;
/// Of all the text that is read, each repetition counting again.
pub(crate) const TEXT_BYTES: usize = 64 << 20;
/// Statements, counted likewise. Also the instructions and addresses in a program.
pub(crate) const STATEMENTS: usize = 1_000_000;
/// Macros, repetitions and includes within each other.
pub(crate) const NESTING: usize = 100;
/// Brackets and operators within each other, through all the symbols that an expression uses.
pub(crate) const EXPRESSION_DEPTH: usize = 200;
pub(crate) const OPERAND_BYTES: usize = 1000;
pub(crate) const PARAMETERS: usize = 100;
pub(crate) const SECTIONS: usize = 1000;
/// Times that a file is included.
pub(crate) const INCLUDES: usize = 1000;
/// Of all sections, without the zeroes at their ends.
pub(crate) const STORED_BYTES: u64 = 64 << 20;
/// Of all sections.
pub(crate) const PROGRAM_BYTES: u64 = 1 << 30;
/// Errors that are reported, and likewise warnings.
pub(crate) const DIAGNOSTICS: usize = 100;
pub(crate) const REPEATED_DIAGNOSTICS: usize = 500;
/// Names that a misspelt one is compared with.
pub(crate) const CANDIDATES: usize = 5000;

/// Counts text against [`TEXT_BYTES`].
pub(crate) fn spend(effort: &Cell<usize>, bytes: usize) -> Outcome {
    effort.set(effort.get().saturating_add(bytes));
    if effort.get() > TEXT_BYTES {
        return Err(Problem::fatal(format!(
            "the program expands to more than {} MiB of text",
            TEXT_BYTES >> 20
        )));
    }
    Ok(())
}
