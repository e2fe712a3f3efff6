//! The host's side of the guest's console: standard input, the terminal, and signals.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(not(unix), path = "portable.rs")]
mod host;
mod input;

pub(crate) use host::{catch_signals, caught_signal, restore_terminal};
pub(crate) use input::{Event, Input};
