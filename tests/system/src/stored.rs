//! Snapshots and recordings of Linux, and of hosted programs that use the host's files.

use tempfile::TempDir;

use crate::board::{BOARDS, Board, Kernel, Linux, guest_file};
use crate::process::Process;
use crate::setup::{Result, Run, Setup, Suite, ensure, tests_folder};

const LIMIT: i32 = 124;

pub(crate) fn add(suite: &mut Suite) {
    for board in BOARDS {
        suite.add(format!("stored::{}::boot", board.name), move |setup| boot(setup, board));
        suite.add(format!("stored::{}::shell", board.name), move |setup| shell(setup, board));
        suite.add(format!("stored::{}::files", board.name), move |setup| files(setup, board));
    }
}

/// Stops at each count, each time going on from a snapshot under the other engine, and then finishes.
pub(crate) fn relay(
    setup: &Setup,
    start: impl Fn(Process) -> Process,
    options: &str,
    counts: &[u64],
) -> Result<Run> {
    let (folder, mut output) = (TempDir::new()?, String::new());
    let saved = folder.path().join("saved");
    let restore = |orrery: Process| orrery.words(options).arg("--restore").arg(&saved);
    for (leg, count) in counts.iter().enumerate() {
        let run = setup.run(|orrery| {
            let orrery = orrery.words(&format!("--max-instructions {count} --save")).arg(&saved);
            let orrery = orrery.arg("--engine").arg(["jit", "interp"][leg % 2]);
            if leg == 0 { start(orrery) } else { restore(orrery) }
        })?;
        run.process.exited(LIMIT)?;
        output += &run.process.stdout;
    }
    let mut run = setup.run(restore)?;
    run.process.stdout = (output + &run.process.stdout).replace("\r\n", "\n");
    Ok(run)
}

fn boot(setup: &Setup, board: Board) -> Result {
    let kernel = if setup.full { Kernel::AsShipped } else { Kernel::Unpacked };
    let linux = Linux::new(board, kernel, &guest_file("workouts.sh"), &[])?;
    let whole = setup.run(|orrery| linux.boot(orrery, ""))?;
    let (legs, total) = (if setup.full { 9 } else { 3 }, whole.statistics.instructions);
    let stops = (1..legs).flat_map(|leg| [total * leg / legs, total * leg / legs + total / 40]);
    relay(setup, |orrery| linux.boot(orrery, ""), "", &Vec::from_iter(stops))?.matches(&whole)
}

/// The keys come as the host's clock has it, so only a recording could repeat the run.
fn shell(setup: &Setup, board: Board) -> Result {
    const TYPIST: &str = r#"(for line in 'echo answer-$((6 * 7))' date 'cat /proc/uptime' exit; do
        sleep 1; printf '%s\n' "$line"; done) | "$@""#;
    let linux = Linux::new(board, Kernel::Unpacked, &tests_folder().join("guests/shell.sh"), &[])?;
    let folder = TempDir::new()?;
    let recording = folder.path().join("recording");
    let terminal = Process::new("sh").arg("-c").arg(TYPIST).words("sh python3 -c");
    let terminal =
        terminal.arg("import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))");
    let typed = setup.run_as(terminal.arg(&setup.orrery), |orrery| {
        linux.boot(orrery, "loglevel=0").arg("--record").arg(&recording).within(300)
    })?;
    typed.process.exited(0)?;
    let replayed = setup.run(|orrery| orrery.arg("--replay").arg(&recording))?;
    ensure!(
        replayed.process.stdout.contains("answer-42\n"),
        "the replay printed {}",
        replayed.process.stdout
    );
    replayed.ends_as(&typed)
}

/// Open files outlive a snapshot, and a replay neither reads nor writes any.
fn files(setup: &Setup, board: Board) -> Result {
    let folder = TempDir::new()?;
    let program = board.abis[0].build(&guest_file("shout.c"), folder.path())?;
    let [input, output, recording] = ["input", "output", "recording"].map(|name| folder.path().join(name));
    std::fs::write(&input, "the planets go round\n".repeat(2000))?;
    let shouted = "THE PLANETS GO ROUND\n".repeat(2000);
    let options = format!("--dir {}", folder.path().display());

    let whole = setup.run(|orrery| orrery.words(&options).arg("--record").arg(&recording).arg(&program))?;
    whole.process.printed("42000 bytes\n")?;
    std::fs::remove_file(&output)?;
    let stops = [1, 2, 3].map(|quarter| whole.statistics.instructions * quarter / 4);
    relay(setup, |orrery| orrery.words(&options).arg(&program), &options, &stops)?.matches(&whole)?;
    ensure!(std::fs::read_to_string(&output)? == shouted, "the output differs after snapshots");

    [&input, &output].into_iter().try_for_each(std::fs::remove_file)?;
    setup.run(|orrery| orrery.words(&options).arg("--replay").arg(&recording))?.matches(&whole)?;
    ensure!(!output.exists(), "the replay wrote a file");
    Ok(())
}
