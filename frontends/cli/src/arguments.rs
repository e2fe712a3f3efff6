//! The command line.

#[cfg(feature = "gui")]
mod debug;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::{ArgGroup, Args, Parser, Subcommand, ValueEnum};
use orrery_api::asm::{self, Dialect};
use orrery_api::{
    Backend, Description, Engine, Error, Executable, File, Limits, LoadError, Machine, Optimisations,
    Options, Program, Size, Streams, Surroundings, timing,
};

use crate::observers::Observing;
use crate::session::Bounds;
use crate::sources;
use crate::test::TestOptions;
use crate::timing::TimingOptions;
use crate::timing::lesson::LessonOptions;
use crate::timing::sweep::Sweep;
use crate::typist::Typist;

/// What a snapshot or a recording holds, and so cannot be given with one.
const STORED: [&str; 7] = ["initrd", "append", "board", "memory", "cpus", "env", "display"];
const CODE_BUFFER: std::ops::RangeInclusive<Size> = Size(64 << 10)..=Size(1 << 30);

/// A fast, cycle-counting, deterministic emulator of MIPS64 and ARMv8 computers.
///
/// With no command, it opens the debugger on an example, or with no display runs that in the terminal.
#[derive(Parser)]
#[command(name = "orrery", version)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Option<Command>,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Run assembly source, a Linux program, a bare-metal program, a kernel or a ROM image
    #[command(
        after_help = "The guest's console is standard input and output. In a terminal, Ctrl-A then X quits."
    )]
    Run(Box<Run>),
    /// Open any of those in the debugger
    #[cfg(feature = "gui")]
    #[command(mut_args(|option| option.clone().hide(debug::is_only_for_run(&option))))]
    Debug(Box<Run>),
    /// Draw the Mandelbrot set on both cores, and say how fast that went
    Demo,
    /// Take MARS's command line, and print what MARS prints
    #[command(after_help = "`orrery mars h` lists the words.")]
    Mars {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        words: Vec<String>,
    },
    /// Run a program under each combination of some timing settings, and tabulate or plot the results
    Sweep(Box<Sweep>),
    /// List the lessons on timing, or copy one into a folder
    Lesson(LessonOptions),
    /// Assemble source into an ELF file, with symbols and line tables
    Asm(crate::asm::Asm),
    /// Call one function of a program, given its C prototype, and show the result
    #[command(
        override_usage = "orrery call [OPTIONS] PROGRAM PROTOTYPE [ARGUMENT]...",
        mut_arg("gdb", |arg| arg.hide(true).conflicts_with("program")),
        mut_arg("program", |arg| arg.help("The program, the prototype, and the arguments as C writes them")),
        after_help = "For example: orrery call a.out 'int sprintf(char *s, const char *, ...)' [32] '%d%%' 99"
    )]
    Call(Box<Run>),
    /// Run test ROMs and suites, or grade submissions
    Test(Box<TestOptions>),
    /// List the instructions of an ELF file or an arm64 Image
    Disasm { file: PathBuf },
}

#[derive(Args, Clone)]
#[command(args_override_self = true, group = ArgGroup::new("software").required(true).multiple(true))]
#[command(group = ArgGroup::new("start").args(["program", "kernel", "monitor", "restore", "replay"]))]
pub(crate) struct Run {
    /// Source files (.s or .asm), or a Linux or bare-metal ELF file; then its arguments
    #[arg(group = "software", value_name = "PROGRAM", trailing_var_arg = true)]
    pub(crate) program: Vec<String>,
    /// A prototype and arguments, to call in place of running the program.
    #[arg(skip)]
    pub(crate) call: Vec<String>,
    /// A kernel: an ELF file or an arm64 Image, plain or gzipped, or bare A64 code named .bin or .flat
    #[arg(long, group = "software", value_name = "FILE")]
    kernel: Option<PathBuf>,
    /// The kernel's initial RAM disk
    #[arg(long, conflicts_with_all = ["program", "monitor"], requires = "kernel", value_name = "FILE")]
    initrd: Option<PathBuf>,
    /// The kernel's command line
    #[arg(long, conflicts_with_all = ["program", "monitor"], requires = "kernel", value_name = "TEXT", allow_hyphen_values = true)]
    append: Option<String>,
    /// A ROM to run from the reset vector: a raw image, or source (.s). It gets any --kernel through fw_cfg
    #[arg(long, group = "software", requires = "board", conflicts_with_all = ["program", "monitor", "restore", "replay"], value_name = "FILE")]
    bios: Option<PathBuf>,
    /// Start Orrery's own boot ROM, which shows and changes memory and registers, and runs code
    #[arg(long, group = "software", requires = "board")]
    monitor: bool,
    /// Go on from a snapshot
    #[arg(long, group = "software", conflicts_with_all = STORED, value_name = "FILE")]
    restore: Option<PathBuf>,
    /// Repeat a recorded run, and check that it goes the same way
    #[arg(long, group = "software", conflicts_with_all = STORED, value_name = "FILE")]
    replay: Option<PathBuf>,

    /// gnu, mars, spim, winmips64, edumips64 or legv8 [default: the one that the source looks like]
    #[arg(long, help_heading = "Assembly source", requires = "program")]
    dialect: Option<Dialect>,

    /// virt, malta, classroom or FILE.ron [default: the one that suits the program]
    #[arg(long, help_heading = "Machine")]
    board: Option<String>,
    /// The amount of RAM, such as 512M [default: the board's, or 1G for a Linux program]
    #[arg(long, help_heading = "Machine", value_name = "SIZE")]
    memory: Option<Size>,
    /// How many cores, up to 8 on virt [default: the board's]
    #[arg(long, help_heading = "Machine", value_name = "N")]
    cpus: Option<usize>,
    /// fast, or a detailed model: five-stage, winmips64, edumips64, mips-5kf, cortex-a53 or FILE.ron
    /// [default: fast, or the dialect's own]
    #[arg(long, help_heading = "Machine", value_name = "MODEL", conflicts_with = "replay")]
    timing: Option<String>,
    /// Override a setting of the board or the model, such as clock_hz=500_000_000 or forwarding=false
    #[arg(long, help_heading = "Machine", value_name = "KEY=VALUE", value_parser = setting, conflicts_with = "replay")]
    set: Vec<(String, String)>,
    /// The only host files that the guest may open [default: none]
    #[arg(long, help_heading = "Machine", value_name = "FOLDER")]
    dir: Option<PathBuf>,
    /// A raw disk image, which the guest's writes leave as it is. Give it again for each drive
    #[arg(long, help_heading = "Machine", value_name = "FILE")]
    drive: Vec<PathBuf>,
    /// Let the guest's writes change the drives' images. This turns rewinding off
    #[arg(long, help_heading = "Machine", requires = "drive", conflicts_with_all = ["record", "replay"])]
    write_through: bool,
    /// Start again when the guest resets, instead of ending
    #[arg(long, help_heading = "Machine")]
    reboot: bool,

    /// Fit the board's display, keyboard and mouse, as the next two also do
    #[arg(long, help_heading = "Display")]
    display: bool,
    /// Save the display as a PNG file when the run ends
    #[arg(long, help_heading = "Display", value_name = "FILE")]
    pub(crate) screenshot: Option<PathBuf>,
    /// Type at the keyboard, as in '<await login:>root<enter><wait 500><ctrl+d><move 10 20><leftbutton>'
    #[arg(
        long = "type",
        help_heading = "Display",
        value_name = "SCRIPT",
        conflicts_with = "replay",
        allow_hyphen_values = true
    )]
    pub(crate) typist: Option<Typist>,

    /// A read-only root file system, with the dynamic linker and the libraries
    #[arg(long, help_heading = "Linux programs", conflicts_with_all = ["kernel", "bios", "monitor"], value_name = "FOLDER")]
    sysroot: Option<PathBuf>,
    /// Set a variable, or with NAME alone pass on the host's [default: none]
    #[arg(long, help_heading = "Linux programs", conflicts_with_all = ["kernel", "bios", "monitor"], value_name = "NAME=VALUE")]
    env: Vec<String>,

    /// Stop after this many instructions
    #[arg(long, help_heading = "Limits", value_name = "N", value_parser = count)]
    max_instructions: Option<u64>,
    /// Stop after this many cycles
    #[arg(long, help_heading = "Limits", value_name = "N", value_parser = count)]
    max_cycles: Option<u64>,
    /// Stop after this much of the host's time
    #[arg(long, help_heading = "Limits", value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,

    /// Wait for gdb on this port of the loopback interface; with 0, on any free one
    #[arg(long, help_heading = "Debugging", value_name = "PORT")]
    pub(crate) gdb: Option<u16>,
    /// More names and source lines, from an ELF file such as vmlinux, or from a System.map
    #[arg(long, help_heading = "Debugging", value_name = "FILE")]
    symbols: Vec<PathBuf>,

    /// How to execute; no guest can tell the difference
    #[arg(long, help_heading = "Engine", default_value = "jit")]
    engine: EngineName,
    /// Room for generated code, all of which is discarded when it fills
    #[arg(long, help_heading = "Engine", value_name = "SIZE", value_parser = code_buffer)]
    code_buffer: Option<usize>,
    /// Keep generated code in this folder, so that later runs need not compile it again
    #[arg(long, help_heading = "Engine", value_name = "FOLDER")]
    code_cache: Option<PathBuf>,
    /// Compile code once it has been reached this often
    #[arg(long, help_heading = "Engine", value_name = "N", default_value_t = Options::default().threshold)]
    jit_threshold: u8,
    /// Turn off optimisations, to find which one is at fault or what it gains
    #[arg(long, help_heading = "Engine", value_name = "LIST", value_delimiter = ',')]
    jit_without: Vec<Optimisation>,

    /// Write the outcome, counts and state hash as JSON, however the run ends
    #[arg(long, help_heading = "Reports", value_name = "FILE")]
    pub(crate) stats: Option<PathBuf>,
    /// Write a snapshot when the run stops
    #[arg(long, help_heading = "Reports", value_name = "FILE")]
    pub(crate) save: Option<PathBuf>,
    /// Write the run and all of its input when it stops, for --replay
    #[arg(long, help_heading = "Reports", value_name = "FILE")]
    pub(crate) record: Option<PathBuf>,
    /// Write each compiled region's guest code, IR and host code when the run ends
    #[arg(long, help_heading = "Reports", value_name = "FILE")]
    pub(crate) dump_jit: Option<PathBuf>,
    /// Name generated code for Linux's perf, from an ELF file or a System.map [default: the program]
    #[arg(long, help_heading = "Reports", value_name = "SYMBOLS", require_equals = true)]
    pub(crate) perf_map: Option<Option<PathBuf>>,

    #[command(flatten)]
    pub(crate) observing: Observing,

    #[command(flatten)]
    pub(crate) measuring: TimingOptions,
    /// A Linux program's streams go to the machine's console, and not to the host's.
    #[arg(skip)]
    is_unattended: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum EngineName {
    Jit,
    Interp,
    Lockstep,
}

impl From<EngineName> for Engine {
    fn from(name: EngineName) -> Self {
        match name {
            EngineName::Jit => Self::Jit,
            EngineName::Interp => Self::Interpreter,
            EngineName::Lockstep => Self::Lockstep,
        }
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Optimisation {
    Simplify,
    RemoveDeadCode,
    RemoveExtensions,
    ShareLookups,
    InlineCalls,
    MovableCode,
    Link,
    HostExtensions,
}

impl Run {
    fn optimisations(&self) -> Optimisations {
        let on = |optimisation| !self.jit_without.contains(&optimisation);
        Optimisations {
            simplify: on(Optimisation::Simplify),
            remove_dead_code: on(Optimisation::RemoveDeadCode),
            remove_extensions: on(Optimisation::RemoveExtensions),
            share_lookups: on(Optimisation::ShareLookups),
            inline_calls: on(Optimisation::InlineCalls),
            movable_code: on(Optimisation::MovableCode),
            link: on(Optimisation::Link),
            host_extensions: on(Optimisation::HostExtensions),
        }
    }

    /// The machine that these options ask for, about to run.
    pub(crate) fn machine(&self) -> Result<Machine, Error> {
        self.machine_for(|| self.read_program())
    }

    fn machine_for(&self, program: impl FnOnce() -> Result<Description, Error>) -> Result<Machine, Error> {
        let surroundings = self.surroundings();
        let mut machine = match (&self.restore, &self.replay) {
            (Some(path), _) => self.retime(Machine::restore(path, &surroundings)?)?,
            (_, Some(path)) => Machine::replay(path, &surroundings)?,
            _ => Machine::new(self.configure(program()?)?)?,
        };
        if self.record.is_some() {
            machine.record();
        }
        for path in self.symbols.iter().chain(self.perf_map.iter().flatten()) {
            machine.load_symbols(path)?;
        }
        Ok(machine)
    }

    /// A snapshot goes on under its own timing, unless --timing names another.
    fn retime(&self, mut machine: Machine) -> Result<Machine, Error> {
        match self.timing.as_deref() {
            None | Some(timing::FAST) if !self.set.is_empty() => {
                return Err(Error::Setting(
                    "with --restore, --set changes only the model that --timing names".into(),
                ));
            }
            None => {}
            Some(timing::FAST) => machine.set_timing(None)?,
            Some(name) => machine.set_timing(Some(timing::load(name, &self.set)?))?,
        }
        Ok(machine)
    }

    /// The same options with more settings, of which `timing` names the model, for a run that is not watched.
    pub(crate) fn variant(&self, more: &[(String, String)]) -> Self {
        let mut variant = Self { is_unattended: true, ..self.clone() };
        for (key, value) in more.iter().cloned() {
            if key == "timing" { variant.timing = Some(value) } else { variant.set.push((key, value)) }
        }
        variant
    }

    pub(crate) fn surroundings(&self) -> Surroundings {
        Surroundings {
            folder: self.dir.clone(),
            sysroot: self.sysroot.clone(),
            drives: self.drive.clone(),
            write_through: self.write_through,
            options: self.options(),
            ..Surroundings::default()
        }
    }

    /// The option that asks for a display, if any does.
    pub(crate) fn needs_display(&self) -> Option<&'static str> {
        let options = [
            ("--screenshot", self.screenshot.is_some()),
            ("--type", self.typist.is_some()),
            ("--display", self.display),
        ];
        options.into_iter().find_map(|(name, is_given)| is_given.then_some(name))
    }

    fn options(&self) -> Options {
        let mut options = Options::default();
        (options.engine, options.threshold) = (self.engine.into(), self.jit_threshold);
        (options.optimisations, options.measure_host_time) = (self.optimisations(), self.stats.is_some());
        options.code_buffer = self.code_buffer.unwrap_or(options.code_buffer);
        options.code_cache.clone_from(&self.code_cache);
        if options.engine != Engine::Interpreter && Backend::native().is_none() {
            crate::ending::say("the JIT has no back end for this host, so the interpreter will run");
        }
        options
    }

    fn configure(&self, mut description: Description) -> Result<Description, Error> {
        match &mut description.program {
            Program::Hosted(program) => {
                program.environment = self.env.iter().filter_map(|text| variable(text)).collect();
                (program.sysroot, program.streams) =
                    (self.sysroot.clone(), if self.is_unattended { Streams::Console } else { Streams::Host });
            }
            _ if self.sysroot.is_some() || !self.env.is_empty() => {
                let file = self.program.first().cloned().unwrap_or_default();
                let cause = "it is for bare metal, so it takes no --sysroot or --env".into();
                return Err(LoadError { file, cause }.into());
            }
            _ => {}
        }
        description.settings.extend(self.needs_display().map(|_| ("headless".into(), "false".into())));
        description.settings.extend(self.cpus.map(cores));
        description.settings.extend_from_slice(&self.set);
        Ok(Description {
            board: self.board.clone(),
            memory: self.memory,
            timing: self.timing.clone(),
            folder: self.dir.clone(),
            drives: self.drive.clone(),
            write_through: self.write_through,
            options: self.options(),
            ..description
        })
    }

    fn read_program(&self) -> Result<Description, Error> {
        if let (true, Some(board)) = (self.monitor, &self.board) {
            return Description::monitor(board);
        }
        let read = |path: &Path| File::read(path, File::MAX_SIZE);
        Ok(Description::new(match (&self.kernel, &self.bios) {
            (Some(kernel), bios) => Program::Kernel {
                kernel: Executable::parse(read(kernel)?)?,
                initrd: self.initrd.as_deref().map(read).transpose()?,
                command_line: self.append.clone().unwrap_or_default(),
                bios: bios.as_deref().map(read).transpose()?,
            },
            (_, Some(bios)) => Program::Bios(read(bios)?),
            _ => return self.describe_file(read(self.program[0].as_ref())?),
        }))
    }

    fn describe_file(&self, file: File) -> Result<Description, Error> {
        let rest = &self.program[1..];
        if orrery_api::is_source(&file) {
            return sources::assemble(file, rest, self.assembler());
        }
        Ok(Description::for_executable(file, rest, self.board.is_some())?)
    }

    fn assembler(&self) -> asm::Options {
        let delay_slots = self.set.iter().rfind(|(key, _)| key == "delay_slots");
        let delay_slots = delay_slots.and_then(|(_, value)| value.parse().ok());
        asm::Options { dialect: self.dialect, delay_slots, ..Default::default() }
    }

    fn limits(&self) -> Limits {
        Limits {
            instructions: self.max_instructions.unwrap_or(Limits::NONE.instructions),
            cycles: self.max_cycles.unwrap_or(Limits::NONE.cycles),
        }
    }

    pub(crate) fn bounds(&self, started: Instant) -> Bounds {
        Bounds {
            limits: self.limits(),
            deadline: self.timeout.and_then(|timeout| started.checked_add(timeout)),
            reboot: self.reboot,
        }
    }
}

fn variable(text: &str) -> Option<String> {
    if text.contains('=') { Some(text.into()) } else { Some(format!("{text}={}", std::env::var(text).ok()?)) }
}

/// The setting that `--cpus` is short for.
pub(crate) fn cores(count: usize) -> (String, String) {
    ("cores".into(), count.to_string())
}

pub(crate) fn setting(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.to_owned(), value.to_owned())).ok_or("write it as KEY=VALUE")
}

pub(crate) fn count(text: &str) -> Result<u64, &'static str> {
    text.replace('_', "").parse().map_err(|_| "give a whole number, such as 1000000 or 1_000_000")
}

pub(crate) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or("give a number of seconds, such as 30 or 0.5")
}

fn code_buffer(text: &str) -> Result<usize, String> {
    match text.parse()? {
        size if CODE_BUFFER.contains(&size) => Ok(size.0 as usize),
        _ => Err(format!("give from {} to {}", CODE_BUFFER.start(), CODE_BUFFER.end())),
    }
}
