//! Each board boots Debian's kernel to user space.

use tempfile::TempDir;

use crate::board::{BOARDS, Board, Kernel, Linux, guest_file};
use crate::setup::{Result, Setup, Suite, ensure, tests_folder};

/// Keeps the kernel's messages out of the programs' output.
const SILENT: &str = "loglevel=0";

pub(crate) fn add(suite: &mut Suite) {
    for board in BOARDS {
        suite.add(format!("boot::{}::programs", board.name), move |setup| programs(setup, board));
        suite.add(format!("boot::{}::console", board.name), move |setup| console(setup, board));
    }
}

/// A program of each ABI prints what it does under qemu-user.
fn programs(setup: &Setup, board: Board) -> Result {
    let folder = TempDir::new()?;
    let (mut programs, mut expected) = (Vec::new(), String::new());
    // The guest runs them in order of name.
    let mut abis = board.abis.to_vec();
    abis.sort_by_key(|abi| abi.name);
    for abi in abis {
        let program = abi.build(&guest_file("workout.c"), folder.path())?;
        expected += &format!("== /bin/workout-{}\n{}", abi.name, abi.qemu().arg(&program).output()?);
        programs.push(program);
    }
    let linux = Linux::new(board, Kernel::AsShipped, &guest_file("workouts.sh"), &programs)?;
    let run = setup.run(|orrery| linux.boot(orrery, SILENT))?;
    run.process.exited(0)?;

    let console = &run.process.stdout;
    ensure!(console.contains(&expected), "the console shows\n{console}\ninstead of\n{expected}");
    ensure!(run.statistics.outcome == "power-off", "it ended in {}", run.statistics.outcome);
    Ok(())
}

/// Piped input reaches the shell of `tests/linux`, at the same cycles on every run.
fn console(setup: &Setup, board: Board) -> Result {
    // The terminal echoes these, so no line holds its own answer.
    const INPUT: &str = "echo answer-$((6 * 7))\nread word\nclockwork\necho $word | tr a-z A-Z\nexit\n";

    let linux = Linux::new(board, Kernel::Unpacked, &tests_folder().join("guests/shell.sh"), &[])?;
    let run = || setup.run(|orrery| linux.boot(orrery, SILENT).input(INPUT).within(300));
    let first = run()?;
    first.process.exited(0)?;
    for answer in ["answer-42\n", "CLOCKWORK\n"] {
        if !first.process.stdout.contains(answer) {
            return Err(first.process.failure(format!("the shell never printed {answer:?}")));
        }
    }
    run()?.matches(&first)
}
