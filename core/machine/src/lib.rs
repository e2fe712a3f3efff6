//! The interpreter and the run loop: a core, its memory and its bus, moving through time.

mod access;
mod decoded;
mod firmware;
mod hardware;
mod interpreter;
mod machine;
mod options;

pub use firmware::{Firmware, Handling, NoFirmware};
pub use hardware::Hardware;
pub use machine::{Machine, MachineError};
pub use options::{Engine, Limits, Options, Outcome, Statistics};
