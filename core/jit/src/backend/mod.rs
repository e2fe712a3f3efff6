//! What the back ends share. Each can emit on any host; only the host's own code is ever run.
//!
//! A region is emitted as if it were first in the buffer, with a [`Relocation`] for each number that
//! depends on where it will really be. No host address appears in it at all.

mod assembler;
mod control;
mod emitter;
mod job;
mod routines;
#[cfg(test)]
mod tests;

pub(crate) use assembler::{Assembler, Label, Relocated, Relocation};
pub(crate) use control::Control;
pub(crate) use emitter::{Compute, Emitter, Memory, Reg, reg};
pub(crate) use job::{Emitted, Job, Lookup, Place};
pub(crate) use routines::{FRAME_SIZE, Routines, StackFrame};

use crate::a64::A64;
use crate::allocate::{Register, RegisterFile};
use crate::ir::Variable;
use crate::x64::X64;

/// A kind of host, with the extensions that code for it may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Backend {
    architecture: Architecture,
    pub(crate) features: Features,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Architecture {
    X64,
    A64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Features {
    /// With FMA, BMI2 and LZCNT, which arrived together. Without them, x86-64's vectors and floats are calls.
    pub(crate) avx2: bool,
    /// With polynomial products.
    pub(crate) aes: bool,
    pub(crate) sha: bool,
}

impl Backend {
    const BASELINE: Features = Features { avx2: false, aes: false, sha: false };
    pub const X86_64: Self = Self { architecture: Architecture::X64, features: Self::BASELINE };
    pub const X86_64_AVX2: Self =
        Self { features: Features { avx2: true, ..Self::BASELINE }, ..Self::X86_64 };
    pub const AARCH64: Self = Self { architecture: Architecture::A64, features: Self::BASELINE };

    /// This host's, with all the extensions that it has. Without one, only the interpreter runs.
    pub fn native() -> Option<Self> {
        let native = std::cfg_select! {
            target_arch = "x86_64" => {{
                use std::arch::is_x86_feature_detected as has;
                let avx2 = has!("avx2") && has!("fma") && has!("bmi2") && has!("lzcnt");
                let (aes, sha) = (avx2 && has!("aes") && has!("pclmulqdq"), avx2 && has!("sha"));
                Some(Self { features: Features { avx2, aes, sha }, ..Self::X86_64 })
            }}
            target_arch = "aarch64" => {{
                use std::arch::is_aarch64_feature_detected as has;
                let features = Features { aes: has!("aes"), sha: has!("sha2"), ..Self::BASELINE };
                Some(Self { features, ..Self::AARCH64 })
            }}
            _ => None,
        };
        native.filter(|_| cfg!(target_pointer_width = "64") && crate::buffer::IS_SUPPORTED)
    }

    pub(crate) fn without_extensions(self) -> Self {
        Self { features: Self::BASELINE, ..self }
    }

    pub(crate) fn target(self) -> &'static dyn Target {
        match self.architecture {
            Architecture::X64 => &X64,
            Architecture::A64 => &A64,
        }
    }
}

/// An instruction set to emit. A reference to a position is known by where its field ends.
pub(crate) trait Target {
    fn registers(&self) -> &'static RegisterFile;

    /// The size of the largest buffer that one jump can cross.
    fn reach(&self) -> usize;

    /// The code belongs at the start of the buffer.
    fn routines(&self, features: Features) -> (Routines, Vec<u8>);

    /// Gives `None` if the region is too large for its own branches to cross.
    fn emit(&self, job: &Job<'_>) -> Option<Emitted>;

    /// Moves the target of the reference with which `code` ends, if it reaches that far.
    fn lengthen(&self, code: &mut [u8], distance: isize) -> Option<()>;

    /// A jump to the next instruction, of the kind that reaches anywhere.
    fn jump(&self) -> &'static [u8];

    /// How far past its own end the [jump](Self::jump) goes with which `code` ends.
    fn jump_distance(&self, code: &[u8]) -> isize;

    fn register_name(&self, register: Register) -> String;

    fn disassemble(&self, code: &[u8], origin: usize, a64: A64Text) -> Vec<Disassembled>;
}

/// The text of an A64 word at an address. The JIT knows no guest, so it borrows this from one.
pub type A64Text = fn(u32, u64) -> String;

pub(crate) struct Disassembled {
    pub(crate) position: usize,
    pub(crate) text: String,
    /// Where it jumps or calls.
    pub(crate) target: Option<usize>,
    /// The guest's variable that it reaches in memory.
    pub(crate) variable: Option<Variable>,
}
