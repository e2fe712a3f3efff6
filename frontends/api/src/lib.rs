//! Builds a machine from a [`Description`] and runs it, whichever core it has.
//!
//! ```
//! use orrery_api::{Architecture, Description, File, Limits, Machine, Outcome, Program, instruction_set};
//!
//! let mips = instruction_set(Architecture::Mips);
//! let exit_with_42 = [
//!     mips.encode("ori", &[("t", 4), ("i", 42)])?,
//!     mips.encode("ori", &[("t", 25), ("i", 1)])?,
//!     mips.encode("sdbbp", &[("c", 1)])?,
//! ];
//! let rom = File { name: "rom".into(), bytes: exit_with_42.map(u32::to_le_bytes).concat() };
//! let mut machine = Machine::new(Description { board: Some("malta".into()), ..Description::new(Program::Bios(rom)) })?;
//! assert_eq!(machine.run(Limits::NONE), Outcome::Exit(42));
//! assert_eq!(machine.statistics().instructions, 3);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assembly;
mod check;
mod debugger;
mod description;
mod devices;
mod disassembly;
mod engine;
mod expression;
mod history;
mod input;
mod inspect;
mod machine;
mod pacer;
mod profile;
mod recording;
mod run;
mod screen;
mod settings;
mod snapshot;
mod stored;
mod symbols;
pub mod timing;
mod trace;
mod wiring;

pub use assembly::assemble;
pub use check::{Checker, Warning};
pub use debugger::{
    Breakpoint, BreakpointId, Debugger, Depth, Direction, Location, Mark, MarkKind, Motion, Stop, Stride,
    Timeline, Trigger, Write,
};
pub use description::{Description, Surroundings};
pub use devices::{BusRange, Device, InterruptLine};
pub use disassembly::{disassemble, instruction_set};
pub use expression::{Expression, ExpressionError};
pub use inspect::{RegisterId, Unmapped};
pub use machine::Machine;
pub use orrery_asm as asm;
pub use orrery_assets::{EXAMPLES, Example, LESSONS, Lesson, WELCOME};
pub use orrery_bus::Space;
pub use orrery_devices::board::{Architecture, Display, Size};
pub use orrery_firmware::classroom::ClassroomProgram;
pub use orrery_firmware::hosted::{LinuxProgram, Streams, is_linux_program};
pub use orrery_firmware::load::{Elf, Executable, File, Image, LoadError, Program};
pub use orrery_isa::inspect::{BitField, Register, RegisterGroup, Walk, WalkStep};
pub use orrery_isa::observe::{Jump, Observer, Retired, Transfer, Trap};
pub use orrery_isa::{Cycles, NEVER, Table};
pub use orrery_jit::{
    Invalidation, Listing, ListingLine, RegionCounts, RegionId, RegionLink, RegionSummary, Tier,
};
pub use orrery_machine::{
    Address, Counters, Engine, Exits, HostTimes, Limits, Optimisations, Options, Outcome, Pauser, Raised,
    Statistics, Watch,
};
pub use orrery_memory::{FlatEntry, Permissions, Privilege, Tracking};
pub use orrery_symbols::{Frame, Line, Symbol, Symbols};
pub use pacer::Pacer;
pub use profile::{FunctionCost, Profile};
pub use screen::Picture;
pub use stored::{check_writable, write_file};
pub use trace::{Trace, TraceFilter};

/// MARS's memory maps, and how it writes numbers.
pub mod mars {
    pub use orrery_firmware::classroom::{MARS_CONFIGURATIONS, MarsConfiguration, java_double, java_float};
}

/// Something wrong with what the user gave, or a refusal by the host. Never a guest's doing.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error(transparent)]
    File(#[from] orrery_devices::board::FileError),
    #[error(transparent)]
    Assembly(#[from] asm::Diagnostics),
    #[error("{0}")]
    Setting(String),
    #[error(transparent)]
    Unmapped(#[from] Unmapped),
    #[error(transparent)]
    Memory(#[from] orrery_memory::MemoryError),
    #[error(transparent)]
    Machine(#[from] orrery_machine::MachineError),
}
