//! The real instructions that one statement stands for, as text.

use smallvec::{SmallVec, smallvec};

#[derive(Default)]
pub(crate) struct Expansion(SmallVec<[String; 2]>);

/// Adds instructions, each written as a format string.
macro_rules! emit {
    ($out:expr, $($instruction:literal),+) => {{ $($out.push(format!($instruction));)+ }};
}
pub(crate) use emit;

impl Expansion {
    pub(crate) fn of(instruction: String) -> Self {
        Self(smallvec![instruction])
    }

    pub(crate) fn push(&mut self, instruction: String) {
        self.0.push(instruction);
    }

    /// The address so many instructions after the next one. `.` is always the start of the statement.
    pub(crate) fn ahead(&self, instructions: usize) -> String {
        format!(".+{}", 4 * (self.0.len() + instructions))
    }

    pub(crate) fn into_instructions(self) -> impl Iterator<Item = String> {
        self.0.into_iter()
    }
}
