//! Linux on several cores.

use tempfile::TempDir;

use crate::abi::A64;
use crate::board::{Kernel, Linux, VIRT, guest_file};
use crate::setup::{Result, Run, Setup, Suite, ensure};
use crate::stored::relay;

/// By the arithmetic of `contend.c`.
const TOTALS: [&str; 5] = ["add 400000", "swap 600000", "mutex 80000", "relay 600", "remap 120"];

pub(crate) fn add(suite: &mut Suite) {
    suite.add("cores::four".into(), four);
    for cores in if suite.setup.full { &[2, 3, 8][..] } else { &[8] } {
        suite.add(format!("cores::{cores}"), move |setup| contend(setup, &linux()?, *cores, "").map(drop));
    }
}

fn linux() -> Result<Linux> {
    let folder = TempDir::new()?;
    let program = A64.build(&guest_file("contend.c"), folder.path())?;
    Linux::new(VIRT, Kernel::AsShipped, &guest_file("contend.sh"), &[program])
}

/// The guest also turns each core off and on again.
fn contend(setup: &Setup, linux: &Linux, cores: usize, options: &str) -> Result<Run> {
    let run = setup.run(|orrery| linux.boot(orrery, "quiet").words(&format!("--cpus {cores} {options}")))?;
    run.process.exited(0)?;
    for total in TOTALS.into_iter().chain([&*format!("all {cores}")]) {
        if !run.process.stdout.contains(&format!("@@ end {total}\n")) {
            return Err(run.process.failure(format!("it never printed `{total}`")));
        }
    }
    Ok(run)
}

/// The short form interprets only the stretch in which the threads run.
fn four(setup: &Setup) -> Result {
    let (linux, folder) = (linux()?, TempDir::new()?);
    let recording = folder.path().join("recording");
    let whole = contend(setup, &linux, 4, &format!("--record {}", recording.display()))?;
    let (total, shares) = (whole.statistics.instructions, &whole.statistics.core_instructions);
    ensure!(shares.iter().sum::<u64>() == total && shares.iter().all(|&it| it > 2_000_000), "{shares:?}");

    setup.run(|orrery| orrery.arg("--replay").arg(&recording))?.matches(&whole)?;
    let stops = [total - 120_000_000, total - 1_000_000];
    relay(setup, |orrery| linux.boot(orrery, "quiet").words("--cpus 4"), "", &stops)?.matches(&whole)?;
    let engines = ["--engine interp", "--engine lockstep", "--code-buffer 64K"];
    engines
        .iter()
        .filter(|_| setup.full)
        .try_for_each(|engine| contend(setup, &linux, 4, engine)?.matches(&whole))
}
