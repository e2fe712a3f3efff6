//! POSIX terminals and signals.

use std::io::stdin;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use rustix::termios::{self, LocalModes, OptionalActions, Termios};
use signal_hook::consts::{SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};
use signal_hook::iterator::Signals;

use crate::ending::Ending;

/// How long a run has to end by itself after a signal. It may be loading from a silent pipe.
const TIME_TO_END: Duration = Duration::from_secs(10);

static ORIGINAL: OnceLock<Termios> = OnceLock::new();
static CAUGHT: OnceLock<i32> = OnceLock::new();

/// A background job leaves the terminal alone.
fn set_terminal(change: impl FnOnce(&mut Termios)) -> bool {
    let in_background = termios::tcgetpgrp(stdin()).is_ok_and(|owner| owner != rustix::process::getpgrp());
    let Some(original) = termios::tcgetattr(stdin()).ok().filter(|_| !in_background) else { return false };
    let mut changed = ORIGINAL.get_or_init(|| original).clone();
    change(&mut changed);
    termios::tcsetattr(stdin(), OptionalActions::Now, &changed).is_ok()
}

/// Passes every key straight through.
pub(super) fn take_terminal() -> bool {
    set_terminal(|modes| {
        // Bare-metal programs end their lines with a plain newline.
        let output = modes.output_modes;
        modes.make_raw();
        modes.output_modes = output;
    })
}

/// Unless it `edits`, the terminal passes keys on at once and does not show them.
pub(super) fn edit_lines(edits: bool) -> bool {
    set_terminal(|modes| {
        if !edits {
            modes.local_modes -= LocalModes::ICANON | LocalModes::ECHO;
        }
    })
}

pub(crate) fn restore_terminal() {
    if let Some(original) = ORIGINAL.get() {
        _ = termios::tcsetattr(stdin(), OptionalActions::Now, original);
    }
}

/// The width of the terminal that has Orrery's own words.
pub(crate) fn columns() -> Option<usize> {
    termios::tcgetwinsize(std::io::stderr()).ok().map(|size| size.ws_col.into()).filter(|&width| width != 0)
}

pub(super) fn input_is_file() -> bool {
    rustix::fs::fstat(stdin())
        .is_ok_and(|status| rustix::fs::FileType::from_raw_mode(status.st_mode).is_file())
}

/// Turns the signals that would kill the process into a request to end the run.
pub(crate) fn catch_signals() -> Result<(), Ending> {
    let signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU]);
    let mut signals = signals.map_err(|cause| Ending::Error(format!("cannot catch signals: {cause}")))?;
    // A write past the limit on a file's size then fails, as one to a full disk does.
    _ = signal_hook::flag::register(SIGXFSZ, Arc::new(AtomicBool::new(false)));
    std::thread::spawn(move || {
        let Some(signal) = signals.forever().next() else { return };
        CAUGHT.get_or_init(|| signal);
        restore_terminal();
        std::thread::sleep(TIME_TO_END);
        std::process::exit(Ending::Signal(signal).status().into());
    });
    Ok(())
}

pub(crate) fn caught_signal() -> Option<i32> {
    CAUGHT.get().copied()
}
