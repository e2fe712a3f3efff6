//! What every test is given.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use libtest_mimic::{Failed, Trial};
use serde::Deserialize;
use tempfile::TempDir;

use crate::process::{Finished, Process};

pub(crate) type Result<T = ()> = std::result::Result<T, Failed>;

/// Fails the test with this message, unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(format!($($message)+).into());
        }
    };
}
pub(crate) use ensure;

pub(crate) struct Setup {
    pub(crate) orrery: PathBuf,
    pub(crate) full: bool,
    verbose: bool,
}

/// The part of `--stats` that tests read.
#[derive(Debug, Deserialize)]
pub(crate) struct Statistics {
    pub(crate) outcome: String,
    pub(crate) instructions: u64,
    pub(crate) core_instructions: Vec<u64>,
    pub(crate) cycles: u64,
    pub(crate) state_hash: Option<String>,
    pub(crate) privilege: Option<String>,
    pub(crate) jit: JitStatistics,
}

#[derive(Debug, Deserialize)]
pub(crate) struct JitStatistics {
    pub(crate) instructions: u64,
    pub(crate) flushes: u64,
}

pub(crate) struct Run {
    pub(crate) process: Finished,
    pub(crate) statistics: Statistics,
}

impl Setup {
    pub(crate) fn new(orrery: &Path, full: bool, verbose: bool) -> std::result::Result<Self, String> {
        let orrery = orrery.canonicalize().map_err(|cause| {
            format!("{}: {cause}; build it with `cargo build --release`, or give --orrery", orrery.display())
        })?;
        Ok(Self { orrery, full, verbose })
    }

    /// Runs `orrery run`, with whatever `configure` adds.
    pub(crate) fn run(&self, configure: impl FnOnce(Process) -> Process) -> Result<Run> {
        self.run_as(Process::new(&self.orrery), configure)
    }

    /// The same, where `orrery` is a command line that ends in the executable.
    pub(crate) fn run_as(&self, orrery: Process, configure: impl FnOnce(Process) -> Process) -> Result<Run> {
        let folder = TempDir::new()?;
        let file = folder.path().join("stats.json");
        let process = configure(orrery.words("run --stats").arg(&file)).finish()?;
        let text = std::fs::read(&file).map_err(|_| process.failure("it wrote no statistics"))?;
        Ok(Run { statistics: serde_json::from_slice(&text)?, process })
    }

    /// Shows a figure, under `--nocapture`.
    pub(crate) fn note(&self, text: impl std::fmt::Display) {
        if self.verbose {
            println!("{text}");
        }
    }
}

impl Run {
    /// Checks that no guest could tell this run from that one.
    pub(crate) fn matches(&self, reference: &Self) -> Result {
        self.ends_as(reference)?;
        self.process.printed(&reference.process.stdout)
    }

    pub(crate) fn ends_as(&self, reference: &Self) -> Result {
        let state = |Self { statistics: run, .. }: &Self| {
            format!(
                "{}, {} instructions, {} cycles, {:?}",
                run.outcome, run.instructions, run.cycles, run.state_hash
            )
        };
        let (got, wanted) = (state(self), state(reference));
        if got != wanted {
            return Err(self.process.failure(format!("it ended in {got}\n  instead of {wanted}")));
        }
        Ok(())
    }
}

pub(crate) struct Suite {
    pub(crate) setup: Arc<Setup>,
    pub(crate) trials: Vec<Trial>,
}

impl Suite {
    pub(crate) fn new(setup: Arc<Setup>) -> Self {
        Self { setup, trials: Vec::new() }
    }

    pub(crate) fn add(&mut self, name: String, test: impl FnOnce(&Setup) -> Result + Send + 'static) {
        let setup = Arc::clone(&self.setup);
        self.trials.push(Trial::test(name, move || test(&setup)));
    }
}

pub(crate) fn tests_folder() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the crate is in tests/")
}

/// The names and paths of the files with this extension in a folder under `tests`, of which there
/// must be some.
pub(crate) fn sources(folder: &str, extension: &str) -> Vec<(String, PathBuf)> {
    let entries = std::fs::read_dir(tests_folder().join(folder)).expect("the folder is in the checkout");
    let mut sources: Vec<_> = entries
        .map(|entry| entry.expect("the checkout is readable").path())
        .filter(|path| path.extension().is_some_and(|own| own == extension))
        .map(|path| (path.file_stem().unwrap_or_default().to_string_lossy().into_owned(), path))
        .collect();
    assert!(!sources.is_empty(), "tests/{folder} has no .{extension} files");
    sources.sort();
    sources
}

/// Something from the cache of guests. `configure` adds the arguments of `tests/guests/fetch`.
pub(crate) fn fetch(configure: impl FnOnce(Process) -> Process) -> Result<PathBuf> {
    Ok(configure(Process::new(tests_folder().join("guests/fetch"))).output()?.trim_end().into())
}
