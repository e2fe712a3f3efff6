//! From source text to a program, and back from a running program to its source.

use std::fmt::Write;

use orrery_asm::{Assembled, Diagnostics, Dialect, Source, Target};
use orrery_devices::Chip;
use orrery_devices::board::Board;
use orrery_firmware::classroom::{ClassroomProgram, library};

use crate::{
    Architecture, Description, Display, Elf, Error, File, LinuxProgram, LoadError, Machine, Program,
};

/// A longer call stack is cut in the middle.
const CALLS_SHOWN: usize = 12;
const LONGEST_TEXT: usize = 120;
const DEEPEST_STACK: usize = 10_000;

/// Assembles a program, with its dialect's start-up code and what it uses of C's library.
pub fn assemble(sources: &[Source], options: &orrery_asm::Options) -> Result<Assembled, Diagnostics> {
    orrery_asm::assemble(sources, &orrery_asm::Options { library: Some(library), ..options.clone() })
}

impl Description {
    /// What runs the output of [`assemble`]. Comments in its source may set up the bitmap display.
    pub fn assembled(assembled: &Assembled, arguments: &[String]) -> Result<Self, LoadError> {
        let name =
            assembled.sources.first().map_or(String::new(), |source| source.path.display().to_string());
        let elf = Elf::parse(File { name, bytes: assembled.elf.clone() })?;
        let mut description = Self::for_target(elf, assembled.target.clone(), arguments);
        description.sources = assembled.sources.clone();
        if assembled.target.dialect.is_mips32() {
            description.settings = crate::screen::settings_in_comments(&assembled.sources);
        }
        Ok(description)
    }

    /// What runs an ELF file that has this [`Target`]. The arguments are without the program's name.
    pub fn for_target(elf: Elf, target: Target, arguments: &[String]) -> Self {
        Self::new(if target.dialect == Dialect::Gnu {
            let mut program = LinuxProgram::new(elf);
            program.arguments.extend_from_slice(arguments);
            Program::Hosted(program)
        } else {
            let (arguments, strict, self_modifying) = (arguments.to_vec(), false, false);
            Program::Classroom(ClassroomProgram { elf, target, arguments, strict, self_modifying })
        })
    }
}

/// Takes out the settings that belong to the program.
pub(crate) fn take_settings(
    program: &mut Program,
    settings: &mut Vec<(String, String)>,
) -> Result<(), Error> {
    for (key, value) in settings.extract_if(.., |(key, _)| key == "delay_slots") {
        let refuse = |cause| Error::Setting(format!("cannot set `{key}` to `{value}`: {cause}"));
        let Program::Classroom(program) = program else {
            return Err(refuse("only a program for a teaching simulator has the choice"));
        };
        program.target.delay_slots = value.parse().map_err(|_| refuse("it is true or false"))?;
    }
    Ok(())
}

/// The classroom board takes either core, and has a console for each simulator.
pub(crate) fn adapt_board(board: &mut Board, program: &Program) {
    let Program::Classroom(program) = program else { return };
    let terminal = board.devices.iter().find_map(|part| match part.chip {
        Chip::Terminal { pixels } => Some((part.name.clone(), Display::of_terminal(pixels))),
        _ => None,
    });
    match (program.target.dialect, terminal) {
        (Dialect::WinMips64, Some((name, display))) => {
            (board.console, board.display) = (Some(name), Some(display))
        }
        (Dialect::Legv8, _) => board.architecture = Architecture::Arm,
        _ => {}
    }
}

impl Machine {
    /// What Orrery's assembler made the program for, if it did make it.
    pub fn target(&self) -> Option<Target> {
        match self.program() {
            Program::Classroom(program) => Some(program.target.clone()),
            Program::Hosted(program) => Target::of_elf(&program.elf.file.bytes),
            _ => None,
        }
    }

    /// What the program was assembled from, if the description said.
    pub fn sources(&self) -> &[Source] {
        &self.setup.sources
    }

    /// The file, line and text of the instruction at an address.
    pub fn source_of(&self, address: u64) -> Option<String> {
        let line = self.symbols().line_at(address)?;
        let source =
            self.sources().iter().find(|source| std::path::Path::new(line.file).ends_with(&source.path));
        let text = source.and_then(|source| {
            source.text.split(|&byte| byte == b'\n').nth(line.line.checked_sub(1)? as usize)
        });
        let text = text.map(|text| String::from_utf8_lossy(text).replace(char::is_control, " "));
        let text = text.or_else(|| Some(self.instruction(address).ok()?.1))?;
        let label = self.symbols().symbol_at(address).map(|(symbol, _)| format!(", in {}", symbol.name));
        let text: String =
            text.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(LONGEST_TEXT).collect();
        Some(format!("{}:{}{}: {text}", line.file, line.line, label.unwrap_or_default()))
    }

    /// The message of an [`Outcome::Fault`](crate::Outcome::Fault), with the source line and the calls
    /// that led to it, if the program was assembled here.
    pub fn explain_fault(&self, message: &str) -> String {
        if self.target().is_none() {
            return message.into();
        }
        let mut text = message.lines().next().unwrap_or_default().to_owned();
        let describe = |address| self.source_of(address);
        if let Some(last) = self.line_run_past().and_then(describe) {
            return format!(
                "the program ran past its last instruction: it must return or exit\n  after {last}"
            );
        }
        let frames = self.backtrace(DEEPEST_STACK);
        let mut calls: Vec<(String, usize)> = Vec::new();
        for run in frames.get(1..).unwrap_or_default().chunk_by(|a, b| a.site == b.site) {
            calls.extend(describe(run[0].site).map(|call| (call, run.len())));
        }
        if let Some(place) = describe(self.pc()) {
            _ = write!(text, "\n  at {place}");
        }
        for (index, (call, times)) in calls.iter().enumerate() {
            _ = match times {
                _ if index == CALLS_SHOWN / 2 && calls.len() > CALLS_SHOWN => write!(text, "\n  ..."),
                _ if (CALLS_SHOWN / 2..calls.len().saturating_sub(CALLS_SHOWN / 2)).contains(&index) => {
                    Ok(())
                }
                1 => write!(text, "\n  called from {call}"),
                _ if frames.len() == DEEPEST_STACK => write!(text, "\n  called many times from {call}"),
                _ => write!(text, "\n  called {times} times from {call}"),
            };
        }
        text
    }

    /// The program's last instruction, if nothing but zeroes lies between it and `pc`.
    fn line_run_past(&self) -> Option<u64> {
        let mut before = (1..=2048).map(|count| self.pc().wrapping_sub(4 * count));
        let last = before.find(|&address| {
            self.instruction(address).map_or(true, |(word, _)| word != 0)
                || self.symbols().line_at(address).is_some()
        })?;
        (self.symbols().line_at(self.pc()).is_none() && self.symbols().line_at(last).is_some())
            .then_some(last)
    }
}
