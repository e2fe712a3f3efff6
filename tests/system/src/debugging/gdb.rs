//! Runs `orrery run --gdb` and `gdb-multiarch` together.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::Stdio;

use crate::process::Process;
use crate::setup::{Result, Setup};

const SECONDS: u32 = 600;
const SEPARATOR: &str = "<next command>";

pub(super) struct Debugged {
    /// What gdb printed for each command.
    pub(super) answers: Vec<String>,
    /// Of `orrery`.
    pub(super) status: Option<i32>,
    pub(super) console: String,
}

/// Both run in `folder`, where the guest's output goes to the file `console`. gdb does `preparation`
/// before it connects.
pub(super) fn drive(
    setup: &Setup,
    folder: &Path,
    configure: impl FnOnce(Process) -> Process,
    preparation: &[String],
    commands: &[String],
) -> Result<Debugged> {
    let console = folder.join("console");
    let orrery = configure(Process::new(&setup.orrery).words("run --gdb 0")).inside(folder).within(SECONDS);
    let mut orrery = orrery
        .limited()
        .stdin(Stdio::null())
        .stdout(std::fs::File::create(&console)?)
        .stderr(Stdio::piped())
        .spawn()?;
    let (mut stderr, mut said) = (BufReader::new(orrery.stderr.take().ok_or("no pipe")?), String::new());
    stderr.read_line(&mut said)?;
    let connect = said.trim_end().strip_prefix("orrery: waiting for gdb: ").ok_or(said.as_str())?.to_owned();

    let echo = format!("echo {SEPARATOR}");
    let separated = commands.iter().flat_map(|command| [&echo, command]);
    // Whatever happens, the emulator does not outlive gdb.
    let last = [echo.clone(), "kill".into()];
    let gdb = Process::new("sh").arg("-c").arg(r#"exec gdb-multiarch -nx -batch "$@" 2>&1"#).arg("sh");
    let all = preparation.iter().chain([&connect]).chain(separated).chain(&last);
    let finished =
        all.fold(gdb, |gdb, command| gdb.arg("-ex").arg(command)).inside(folder).within(SECONDS).finish()?;
    setup.note(finished.stdout.replace(SEPARATOR, "(gdb)\n"));

    stderr.read_to_string(&mut said)?;
    let status = orrery.wait()?.code();
    let answers: Vec<String> = finished.stdout.split(SEPARATOR).skip(1).map(String::from).collect();
    if answers.len() <= commands.len() || said.contains("panicked") {
        return Err(finished.failure(said));
    }
    Ok(Debugged { answers, status, console: String::from_utf8_lossy(&std::fs::read(console)?).into() })
}
