//! The `orrery` command.

mod arguments;
mod asm;
mod call;
mod console;
mod demo;
mod ending;
mod gdb;
mod mars;
mod observers;
mod perf_map;
mod report;
mod session;
mod sources;
mod test;
mod timing;
mod typist;
mod welcome;

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use arguments::{Arguments, Command, Run};
use clap::Parser;
use console::Input;
use ending::Ending;
use orrery_api::{Executable, File, Machine, check_writable, write_file};
use session::Session;
use timing::Metered;

fn main() -> ExitCode {
    let ending = match Arguments::try_parse() {
        Ok(Arguments { command: None }) => welcome::show(),
        Ok(Arguments { command: Some(Command::Run(options)) }) => run(&options),
        #[cfg(feature = "gui")]
        Ok(Arguments { command: Some(Command::Debug(options)) }) => options.debug(),
        Ok(Arguments { command: Some(Command::Demo) }) => demo::show(),
        Ok(Arguments { command: Some(Command::Mars { words }) }) => mars::run(&words),
        Ok(Arguments { command: Some(Command::Sweep(sweep)) }) => sweep.run(),
        Ok(Arguments { command: Some(Command::Lesson(options)) }) => options.run(),
        Ok(Arguments { command: Some(Command::Asm(options)) }) => options.run(),
        Ok(Arguments { command: Some(Command::Call(options)) }) => {
            call::split(*options).and_then(|options| run(&options))
        }
        Ok(Arguments { command: Some(Command::Test(options)) }) => test::test(&options),
        Ok(Arguments { command: Some(Command::Disasm { file }) }) => disassemble(&file),
        Err(error) => {
            _ = error.print();
            return ExitCode::from(if error.use_stderr() { ending::ERROR } else { 0 });
        }
    };
    let ending = ending.unwrap_or_else(|ending| ending);
    ending.tell();
    ending.status().into()
}

fn run(options: &Run) -> Result<Ending, Ending> {
    let started = Instant::now();
    // A path that cannot be written should not come to light only after a long run.
    options.stats.as_deref().map_or(Ok(()), check_writable)?;
    report_panics(options, started);

    let (ending, mut machine) = match prepare(options).and_then(|machine| attend(machine, options, started)) {
        Ok((Ending::Fault { message, status }, machine)) => {
            (Ending::Fault { message: machine.explain_fault(&message), status }, Some(machine))
        }
        Ok((ending, machine)) => (ending, Some(machine)),
        Err(ending) => (ending, None),
    };
    console::restore_terminal();

    let mut written = Ok(());
    if let (Some(path), Some(machine)) = (&options.save, &machine) {
        written = machine.save(path).map_err(Ending::from);
    }
    if let (Some(path), Some(machine)) = (&options.record, &machine) {
        written = machine.save_recording(path).map_err(Ending::from).and(written);
    }
    if let (Some(path), Some(machine)) = (&options.screenshot, &mut machine)
        && let Some(picture) = machine.screenshot()
    {
        written =
            write_file(path, |file| file.write_all(&picture.to_png()?)).map_err(Ending::from).and(written);
    }
    if let (Some(path), Some(machine)) = (&options.dump_jit, &machine) {
        written = report::write_regions(path, machine).and(written);
    }
    if let (Some(_), Some(machine)) = (&options.perf_map, &machine) {
        let unwritable = |cause| Ending::Error(format!("the perf map cannot be written: {cause}"));
        written = perf_map::write(machine).map_err(unwritable).and(written);
    }
    if let Some(path) = &options.stats {
        written = report::write_statistics(path, &ending, machine.as_ref(), started).and(written);
    }
    written.inspect_err(|_| ending.tell()).map(|()| ending)
}

fn prepare(options: &Run) -> Result<Machine, Ending> {
    [&options.dump_jit, &options.save, &options.record, &options.screenshot]
        .into_iter()
        .flatten()
        .try_for_each(|path| check_writable(path))?;
    console::catch_signals()?;
    let mut machine = options.machine()?;
    if let Some(option) = options.needs_display().filter(|_| machine.screenshot().is_none()) {
        return Err(Ending::Error(format!("{option} needs a program that runs on a board with a display")));
    }
    if options.typist.is_some() && machine.display().is_some() {
        return Err(Ending::Error("a classroom program's keyboard is standard input, not --type".into()));
    }
    Ok(machine)
}

/// Runs the machine to its end, on the host's console.
fn attend(machine: Machine, options: &Run, started: Instant) -> Result<(Ending, Machine), Ending> {
    let bounds = options.bounds(started);
    let Some(port) = options.gdb else {
        let driver = Metered::new(&options.measuring, options.observing.start(machine)?)?;
        let input = Input::for_machine(&driver);
        let mut session = Session::new(driver, bounds, input);
        session.typist = options.typist.clone().unwrap_or_default();
        let ending = match options.call.split_first() {
            Some((prototype, arguments)) => {
                call::call(&mut session, prototype, arguments).unwrap_or_else(|ending| ending)
            }
            None => session.run(),
        };
        let (mut observed, measured) = session.machine.finish();
        let reported = options.observing.report(&mut observed).and(measured);
        return Ok((reported.inspect_err(|_| ending.tell()).err().unwrap_or(ending), observed.machine));
    };
    let (limits, reboots, surroundings) = (bounds.limits, bounds.reboot, options.surroundings());
    let server = gdb::listen(machine, orrery_gdb::Options { port, limits, reboots, surroundings })?;
    let input = Input::for_machine(&server);
    let mut session = Session::new(server, bounds, input);
    session.typist = options.typist.clone().unwrap_or_default();
    Ok((session.run(), session.machine.into_machine()))
}

/// Release builds abort on a panic, so no destructor can be trusted with this.
fn report_panics(options: &Run, started: Instant) {
    let (stats, print) = (options.stats.clone(), std::panic::take_hook());
    std::panic::set_hook(Box::new(move |panic| {
        console::restore_terminal();
        print(panic);
        if let Some(path) = &stats {
            _ = report::write_statistics(
                path,
                &Ending::Bug(format!("a bug in Orrery: {panic}")),
                None,
                started,
            );
        }
    }));
}

fn disassemble(path: &Path) -> Result<Ending, Ending> {
    let executable = File::read(path, File::MAX_SIZE).and_then(Executable::parse)?;
    if let Executable::Elf(elf) = &executable
        && elf.code.is_empty()
    {
        return Err(Ending::Error(elf.file.error("it has no section of instructions").to_string()));
    }
    let mut out = BufWriter::new(io::stdout().lock());
    orrery_api::disassemble(&executable, &mut out)
        .and_then(|()| out.flush())
        .map_err(Ending::from_output_error)?;
    Ok(Ending::Exit(0))
}
