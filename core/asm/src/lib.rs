//! The assembler.

mod diagnostic;
mod elf;
mod highlight;
mod instruction;
mod options;
mod source;
mod target;

use std::path::PathBuf;

pub use diagnostic::{Diagnostic, Diagnostics, Severity};
pub use highlight::{Style, highlight};
pub use instruction::{Help, WordField, fields, help, suggestion};
pub use options::{Includes, Library, Options};
pub use source::Source;
pub use target::{Dialect, InstructionSet, Target};

/// A linked program.
#[derive(Clone, Debug)]
pub struct Assembled {
    /// An executable, with symbols, line tables and the target.
    pub elf: Vec<u8>,
    pub target: Target,
    pub entry: u64,
    /// What the executable loads.
    pub sections: Vec<Section>,
    /// Every file that was read, under the path that the line tables give it.
    pub sources: Vec<Source>,
    /// Each instruction of the sources as it was written, after macros.
    pub mnemonics: Vec<Mnemonic>,
    pub warnings: Diagnostics,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Section {
    pub name: String,
    pub address: u64,
    /// Zeroes follow the bytes, up to this size.
    pub size: u64,
    pub bytes: Vec<u8>,
    pub is_code: bool,
    pub is_writable: bool,
}

/// The first use of a mnemonic on a line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mnemonic {
    /// In lower case.
    pub name: std::sync::Arc<str>,
    pub file: std::sync::Arc<PathBuf>,
    pub line: u32,
}

/// Guesses the dialect and instruction set, where the options leave them open.
pub fn infer(_sources: &[Source], options: &Options) -> (Dialect, InstructionSet) {
    (options.dialect.unwrap_or(Dialect::Mars), options.instruction_set.unwrap_or(InstructionSet::Mips))
}

/// Assembles and links the sources.
pub fn assemble(sources: &[Source], _options: &Options) -> Result<Assembled, Diagnostics> {
    let unfinished = |source: &Source| Diagnostic {
        severity: Severity::Error,
        file: source.path.clone(),
        line: 0,
        text: String::new(),
        columns: 0..0,
        cause: "this build cannot assemble yet".into(),
        suggestion: None,
    };
    Err(Diagnostics(sources.iter().map(unfinished).collect()))
}
