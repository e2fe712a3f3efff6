//! The options of `run`, for the debugger's window.

use std::path::PathBuf;

use clap::parser::ValueSource;
use clap::{Arg, CommandFactory};
use orrery_api::{Description, File, is_source};
use orrery_gui::{Launch, open_window};

use super::{Arguments, Run};
use crate::ending::{Ending, say};
use crate::sources;

/// Whether an option concerns only a run that goes unattended to its end.
pub(super) fn is_only_for_run(option: &Arg) -> bool {
    let headings =
        ["Assembly source", "Machine", "Display", "Linux programs", "Limits", "Debugging", "Engine"];
    option.get_help_heading().is_some_and(|heading| !headings.contains(&heading))
        || ["check", "screenshot", "typist", "reboot", "timeout", "gdb"].contains(&option.get_id().as_str())
}

fn warn_of_idle_options() {
    let command = Arguments::command();
    let given = command.clone().get_matches();
    let (Some(debug), Some((_, given))) = (command.find_subcommand("debug"), given.subcommand()) else {
        return;
    };
    let is_given =
        |option: &&Arg| given.value_source(option.get_id().as_str()) == Some(ValueSource::CommandLine);
    for option in debug.get_arguments().filter(|option| is_only_for_run(option)).filter(is_given) {
        say(&format!("--{} has no effect in the debugger", option.get_long().unwrap_or_default()));
    }
}

impl Run {
    pub(crate) fn debug(&self) -> Result<Ending, Ending> {
        warn_of_idle_options();
        let first = self.program.first().map(|path| File::read(path.as_ref(), File::MAX_SIZE)).transpose()?;
        let (sources, arguments) = match first.filter(is_source) {
            Some(_) => self.program.split_at(1 + sources::split(&self.program[1..]).0.len()),
            None => Default::default(),
        };
        let options = Self { is_unattended: true, record: None, ..self.clone() };
        if sources.is_empty() {
            // The terminal is the place for a mistake on the command line.
            Self { write_through: false, ..options.clone() }.machine()?;
        }

        let mut files =
            [&self.kernel, &self.bios, &self.restore, &self.replay].into_iter().flatten().cloned();
        let name = files.next().or(self.program.first().or(self.board.as_ref()).map(PathBuf::from));
        let arguments = arguments.to_vec();
        let mut launch = Launch::new(&name.unwrap_or_default(), move |assembled| match assembled {
            Some(assembled) => options.machine_for(|| Ok(Description::assembled(assembled, &arguments)?)),
            None => options.machine(),
        });
        launch.sources = sources.iter().map(PathBuf::from).collect();
        (launch.assembler, launch.limits) = (self.assembler(), self.limits());
        open_window(Some(launch)).map_err(|error| Ending::Error(error.to_string()))?;
        Ok(Ending::Exit(0))
    }
}
