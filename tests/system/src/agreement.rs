//! The engine cannot be observed: however a boot is run, it is in the same state at each count.

use std::sync::{Arc, OnceLock};

use tempfile::TempDir;

use crate::board::{BOARDS, Board, Kernel, Linux, guest_file};
use crate::setup::{Result, Run, Setup, Suite, ensure};

const LIMIT: i32 = 124;

#[derive(Clone, Copy)]
enum Stop {
    /// After this many ninths of the boot's instructions.
    Ninths(u64),
    /// In user mode, about this many million instructions before the end. `workout.c` sorts then.
    User(u64),
}

/// A whole boot, which sets the scale for the stops.
struct Boot {
    linux: Linux,
    whole: Run,
}

type Check = Box<dyn FnOnce(&Setup, &Boot) -> Result + Send>;

pub(crate) fn add(suite: &mut Suite) {
    let stops: Vec<_> = if suite.setup.full {
        [20, 35].map(Stop::User).into_iter().chain((1..=8).rev().map(Stop::Ninths)).collect()
    } else {
        vec![Stop::User(20), Stop::Ninths(3), Stop::Ninths(1)]
    };
    for board in BOARDS {
        let shared = Arc::new(OnceLock::new());
        let mut add = |name: &str, test: Check| {
            let shared = Arc::clone(&shared);
            suite.add(format!("agreement::{}::{name}", board.name), move |setup| {
                test(setup, shared.get_or_init(|| Boot::new(setup, board)).as_ref().map_err(Clone::clone)?)
            });
        };
        add("generated_code", Box::new(mostly_generated_code));
        add("lockstep", Box::new(lockstep));
        for &stop in &stops {
            let name = match stop {
                Stop::Ninths(ninths) => format!("stop_at_{ninths}_of_9"),
                Stop::User(millions) => format!("stop_in_user_mode_{millions}m_from_end"),
            };
            add(&name, Box::new(move |setup, boot| all_agree(setup, boot, stop)));
        }
    }
}

impl Boot {
    fn new(setup: &Setup, board: Board) -> Result<Self> {
        let folder = TempDir::new()?;
        let program = board.abis[0].build(&guest_file("workout.c"), folder.path())?;
        let kernel = if setup.full { Kernel::AsShipped } else { Kernel::Unpacked };
        let linux = Linux::new(board, kernel, &guest_file("workouts.sh"), &[program])?;
        let whole = setup.run(|orrery| linux.boot(orrery, ""))?;
        whole.process.exited(0)?;
        Ok(Self { linux, whole })
    }

    fn stopped(&self, setup: &Setup, count: u64, options: &str) -> Result<Run> {
        let options = format!("--max-instructions {count} {options}");
        let run = setup.run(|orrery| self.linux.boot(orrery, "").words(&options))?;
        run.process.exited(LIMIT)?;
        ensure!(run.statistics.instructions == count, "asked for {count}, got {:?}", run.statistics);
        Ok(run)
    }

    /// A count may land in an interrupt or a TLB refill, so this tries a few that are near it.
    fn stopped_in_user_mode(&self, setup: &Setup, near: u64) -> Result<Run> {
        for attempt in 0..5 {
            let run = self.stopped(setup, near + attempt * 100_003, "")?;
            if run.statistics.privilege.as_deref() == Some("user") {
                return Ok(run);
            }
        }
        Err(format!("no stop near {near} instructions is in user mode").into())
    }
}

fn all_agree(setup: &Setup, boot: &Boot, stop: Stop) -> Result {
    let total = boot.whole.statistics.instructions;
    let reference = match stop {
        Stop::Ninths(ninths) => boot.stopped(setup, total * ninths / 9, "")?,
        Stop::User(millions) => boot.stopped_in_user_mode(setup, total - millions * 1_000_000)?,
    };
    let count = reference.statistics.instructions;
    boot.stopped(setup, count, "--engine jit")?.matches(&reference)?;
    boot.stopped(setup, count, "--engine interp")?.matches(&reference)?;

    let cramped = boot.stopped(setup, count, "--code-buffer 64K")?;
    cramped.matches(&reference)?;
    let flushes = cramped.statistics.jit.flushes;
    ensure!(flushes > 0, "the small code buffer was never flushed");
    setup.note(format_args!("{:?}, and {flushes} flushes of the small buffer", reference.statistics));
    Ok(())
}

/// The short form covers the first third of the boot.
fn lockstep(setup: &Setup, boot: &Boot) -> Result {
    const OPTIONS: &str = "--engine lockstep";
    if setup.full {
        return setup.run(|orrery| boot.linux.boot(orrery, "").words(OPTIONS))?.matches(&boot.whole);
    }
    let count = boot.whole.statistics.instructions / 3;
    boot.stopped(setup, count, OPTIONS)?.matches(&boot.stopped(setup, count, "")?)
}

fn mostly_generated_code(setup: &Setup, boot: &Boot) -> Result {
    let counts = &boot.whole.statistics;
    let percent = 100.0 * counts.jit.instructions as f64 / counts.instructions as f64;
    let figure = format!("{percent:.2}% of {} instructions retired in generated code", counts.instructions);
    ensure!(counts.jit.instructions * 10 > counts.instructions * 9, "only {figure}");
    setup.note(figure);
    Ok(())
}
