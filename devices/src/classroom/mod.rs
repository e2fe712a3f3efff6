//! The devices of teaching simulators.

mod digital_lab;
mod keyboard_and_display;
mod terminal;

pub(crate) use digital_lab::DigitalLab;
pub(crate) use keyboard_and_display::KeyboardAndDisplay;
pub(crate) use terminal::{SIDE as TERMINAL_SIDE, Terminal};

/// Simulators print a string in no time. Only past this length does each byte cost a cycle, so that
/// a limit on cycles bounds the host's work.
pub const FREE_BYTES: usize = 512;
