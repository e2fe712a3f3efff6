//! A machine of either architecture.

use orrery_arm::Arm;
use orrery_devices::board::Board;
use orrery_firmware::Platform;
use orrery_firmware::hosted::{DEFAULT_MEMORY, HostedCore, Linux, NativeHost};
use orrery_isa::Guest;
use orrery_isa::timing::CoreTiming;
use orrery_machine::{Firmware, Hardware};
use orrery_memory::{Layout, Memory, PAGE_MASK, Privilege, Scope};
use orrery_mips::Mips;

use crate::description::open_folder;
use crate::{
    Architecture, Cycles, Description, Error, Limits, LinuxProgram, Outcome, Program, Statistics, Streams,
};

pub struct Machine {
    guest: AnyGuest,
    board: Board,
    program: Program,
}

enum AnyGuest {
    Arm(Box<orrery_machine::Machine<Arm>>),
    Mips(Box<orrery_machine::Machine<Mips>>),
}

/// Evaluates the same expression for whichever kind of machine this is.
macro_rules! with {
    ($guest:expr, $machine:ident => $body:expr) => {
        match $guest {
            AnyGuest::Arm($machine) => $body,
            AnyGuest::Mips($machine) => $body,
        }
    };
}

impl Machine {
    /// A machine that is about to run its program's first instruction.
    pub fn new(description: Description) -> Result<Self, Error> {
        let (board, timing) = description.resolve()?;
        let guest = match board.architecture {
            Architecture::Arm => AnyGuest::Arm(build(&description, &board, &timing)?),
            Architecture::Mips => AnyGuest::Mips(build(&description, &board, &timing)?),
        };
        Ok(Self { guest, board, program: description.program })
    }

    pub fn run(&mut self, limits: Limits) -> Outcome {
        with!(&mut self.guest, machine => machine.run(limits))
    }

    /// Resets the core and the devices, and loads the program again. Time and the counts go on.
    pub fn reboot(&mut self) -> Result<(), Error> {
        with!(&mut self.guest, machine => reboot(machine.hardware_mut(), &self.board, &self.program))
    }

    /// Whether its program reads and writes this process's standard streams itself.
    pub fn uses_host_streams(&self) -> bool {
        matches!(self.program, Program::Hosted(LinuxProgram { streams: Streams::Host, .. }))
    }

    pub fn clock_hz(&self) -> u64 {
        self.board.clock_hz
    }

    /// If the core sleeps, when the next event is due. That may be [`NEVER`](crate::NEVER).
    pub fn sleeping_until(&self) -> Option<Cycles> {
        with!(&self.guest, machine => machine.sleeping_until())
    }

    /// What the guest has written to its console since the last call.
    pub fn take_output(&mut self) -> Vec<u8> {
        with!(&mut self.guest, machine => machine.take_output())
    }

    /// Whether the guest is listening to its console, and has read all that was sent.
    pub fn wants_input(&self) -> bool {
        with!(&self.guest, machine => machine.hardware().bus.wants_input())
    }

    /// Queues console input, which the guest gets when it is ready.
    pub fn send_input(&mut self, bytes: &[u8]) {
        with!(&mut self.guest, machine => machine.send_input(bytes));
    }

    /// A program that reads its console through the host will find the end of the file.
    pub fn end_input(&mut self) {
        with!(&mut self.guest, machine => machine.hardware_mut().bus.end_input());
    }

    /// The address of the next instruction.
    pub fn pc(&self) -> u64 {
        with!(&self.guest, machine => machine.hardware().cpu.registers().pc)
    }

    pub fn privilege(&self) -> Privilege {
        with!(&self.guest, machine => machine.hardware().cpu.registers().mode.privilege())
    }

    pub fn statistics(&self) -> Statistics {
        with!(&self.guest, machine => machine.statistics())
    }

    /// Covers registers, TLBs, RAM, devices, pending events and the clock, and is the same on any host.
    pub fn state_hash(&self) -> u64 {
        with!(&self.guest, machine => machine.state_hash())
    }

    /// The host addresses of each region's code, and the guest address at which it starts.
    pub fn code_map(&self) -> Vec<(std::ops::Range<usize>, u64)> {
        with!(&self.guest, machine => machine.code_map())
    }

    /// Each compiled region's guest code, IR and host code, as text.
    pub fn dump_regions(&self) -> Box<dyn Iterator<Item = String> + '_> {
        with!(&self.guest, machine => Box::new(machine.dump_regions()))
    }
}

fn build<G: Platform + HostedCore>(
    description: &Description,
    board: &Board,
    timing: &CoreTiming,
) -> Result<Box<orrery_machine::Machine<G>>, Error> {
    let folder = open_folder(description.folder.as_deref())?;
    let (hardware, firmware): (_, Box<dyn Firmware<G>>) =
        if let Program::Hosted(program) = &description.program {
            let memory =
                Memory::new(Layout::flat(0, description.memory.unwrap_or(DEFAULT_MEMORY).0 & !PAGE_MASK))?;
            let host = NativeHost::new(folder, open_folder(program.sysroot.as_deref())?);
            let (hardware, linux) = Linux::start(program, board, memory, Box::new(host))?;
            (hardware, Box::new(linux))
        } else {
            let mut memory = Memory::new(board.layout())?;
            let bus = board.bus(0, &mut memory);
            let mut hardware = Hardware::new(G::at_reset(board), memory, bus);
            G::boot(&mut hardware, board, &description.program)?;
            (hardware, G::firmware(board, &description.program, folder))
        };
    Ok(Box::new(orrery_machine::Machine::new(hardware, firmware, timing, &description.options)?))
}

fn reboot<G: Platform>(hardware: &mut Hardware<G>, board: &Board, program: &Program) -> Result<(), Error> {
    let fresh = board.bus(hardware.now(), &mut hardware.memory);
    hardware.bus.replace(fresh);
    hardware.cpu = G::at_reset(board);
    hardware.memory.invalidate(Scope::All);
    Ok(G::boot(hardware, board, program)?)
}
