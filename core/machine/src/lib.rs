//! The interpreter and the run loop: a core, its memory and its bus, moving through time.

mod access;
mod decoded;
mod engine;
mod firmware;
mod hardware;
mod interpreter;
mod lockstep;
mod machine;
mod options;
mod stopwatch;
mod targets;

pub use firmware::{Firmware, Handling, NoFirmware};
pub use hardware::Hardware;
pub use machine::{Machine, MachineError};
pub use options::{Engine, Limits, Options, Outcome, Statistics};
pub use orrery_jit::{Counters, Exits, Optimisations};
pub use stopwatch::HostTimes;
