//! The host's side of the guest's console: standard input and output, the terminal, and signals.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(not(unix), path = "portable.rs")]
mod host;
mod input;
mod output;

pub(crate) use host::{catch_signals, caught_signal, columns, restore_terminal};
pub(crate) use input::{Event, Input};
pub(crate) use output::Output;
