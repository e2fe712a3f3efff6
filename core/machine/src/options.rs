//! How a machine is to run, and how a run ended.

use orrery_isa::Cycles;
use orrery_jit::{Counters, Optimisations};

use crate::HostTimes;

/// No guest can tell these apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    #[default]
    Jit,
    Interpreter,
    /// Repeats each stretch of generated code in the interpreter, and stops at the first difference.
    Lockstep,
}

#[derive(Clone, Debug)]
pub struct Options {
    pub engine: Engine,
    /// How often an address is reached before it is compiled. At zero, all code is compiled on sight.
    pub threshold: u8,
    /// The most bytes of generated code to keep.
    pub code_buffer: usize,
    pub optimisations: Optimisations,
    /// Fills in [`Statistics::host_times`], with the help of a thread.
    pub measure_host_time: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            engine: Engine::default(),
            threshold: 64,
            code_buffer: 32 << 20,
            optimisations: Optimisations::ALL,
            measure_host_time: false,
        }
    }
}

/// Counts from reset. A run stops before the first instruction that would start at or past either,
/// and where it stops has no effect on what follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub instructions: u64,
    pub cycles: Cycles,
}

impl Limits {
    pub const NONE: Self = Self { instructions: u64::MAX, cycles: Cycles::MAX };
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Limit,
    Exit(i32),
    PowerOff,
    Reset,
    /// Firmware ended a program that did something wrong.
    Fault {
        message: String,
        status: i32,
    },
    /// The core waits, no event is coming, and there is no cycle limit to skip to.
    Stuck,
    /// The engines disagree, which is a bug in Orrery.
    Divergence(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Statistics {
    /// An instruction that raises an exception counts, so that a limit ends an exception loop.
    pub instructions: u64,
    pub cycles: Cycles,
    /// Of `cycles`, those skipped while the core waited.
    pub idle_cycles: Cycles,
    /// Of `instructions`, those retired in generated code.
    pub jit_instructions: u64,
    pub jit: Counters,
    /// Translations cached in the flat table.
    pub table_refills: u64,
    pub host_times: HostTimes,
}
