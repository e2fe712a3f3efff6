//! Runs cases on an Orrery machine, whose firmware stands in for Linux.

use std::sync::mpsc::{Receiver, Sender, channel};

use orrery_bus::Bus;
// Builds with little optimisation then share its copy of the generic engines.
use orrery_engines as _;
use orrery_isa::timing::CoreTiming;
use orrery_isa::{Guest, Request, RequestFault};
use orrery_machine::{
    AnyMachine, Engine, Firmware, Handling, Hardware, Limits, Machine, Options, Outcome, Statistics,
};
use orrery_memory::{AccessKind, Layout, Memory, Permissions, Translation};

use crate::case::{Case, Ending, State};
use crate::layout::{CODE, DATA, DATA_BYTES, IMAGE, LITERALS, literals};
use crate::target::{Bank, Signal, each_register};
use crate::{Error, Target};

/// The most instructions that a case may run.
pub(crate) const MAX_STEPS: usize = 128;

struct Kernel<G: Guest> {
    /// Whether data accesses are held to a case's own bytes, and not just to the mapped pages.
    strict: bool,
    exceptions: Sender<G::Exception>,
}

impl<G: Guest> Firmware<G> for Kernel<G> {
    fn trap(&mut self, exception: G::Exception, _: &mut Hardware<G>) -> Handling {
        self.exceptions.send(exception).expect("the runner outlives its machine's runs");
        Handling::End(Outcome::Paused)
    }

    fn translate(&mut self, request: Request, _: &Memory) -> Option<Result<Translation, RequestFault>> {
        let literals = LITERALS.into_iter().find(|literals| literals.contains(&request.address));
        let (allowed, permissions) = match (self.strict, request.kind) {
            (false, _) => (IMAGE, Permissions::ALL),
            (true, AccessKind::Fetch) => (CODE, Permissions { execute: true, ..Permissions::NONE }),
            (true, AccessKind::Read) => (literals.unwrap_or(DATA), Permissions::NONE),
            (true, _) => (DATA, Permissions::NONE),
        };
        let inside = (allowed.start..=allowed.end - u64::from(request.length)).contains(&request.address);
        Some(
            inside
                .then_some(Translation { physical: request.address, permissions, global: false })
                .ok_or(RequestFault::Unmapped),
        )
    }
}

pub(crate) struct Runner<T: Target> {
    pub(crate) target: T,
    pub(crate) banks: Vec<Bank<T::Guest>>,
    machine: Machine<T::Guest>,
    fresh_core: T::Guest,
    exceptions: Receiver<<T::Guest as Guest>::Exception>,
}

impl<T: Target> Runner<T> {
    pub(crate) fn new(target: T, engine: Engine, strict: bool) -> Result<Self, Error> {
        let mut memory = Memory::new(Layout::flat(IMAGE.start, IMAGE.end - IMAGE.start))?;
        let (fresh_core, (sender, exceptions)) = (target.core(&mut memory), channel());
        let machine = Machine::new(
            Hardware::new(fresh_core.clone(), memory, Bus::default()),
            Box::new(Kernel { strict, exceptions: sender }),
            &CoreTiming::default(),
            &Options { engine, threshold: 0, ..Options::default() },
        )?;
        let mut runner = Self { target, banks: target.banks(), machine, fresh_core, exceptions };
        literals().for_each(|(address, byte)| runner.write(address, &[byte]));
        Ok(runner)
    }

    /// A case that goes on for too long has no ending.
    pub(crate) fn run_case(&mut self, case: &Case) -> Option<Ending> {
        self.load(case);
        // Well above the longest case, since generated code is not entered close to a limit.
        let (signal, _) = self.run(64 * MAX_STEPS as u64)?;
        Some(Ending { signal, state: self.state() })
    }

    pub(crate) fn load(&mut self, case: &Case) {
        let cpu = &mut self.machine.hardware_mut().cpu;
        cpu.clone_from(&self.fresh_core);
        for ((bank, number), &value) in each_register(&self.banks).zip(&case.start.registers) {
            (bank.set)(cpu, number, value);
        }
        cpu.registers_mut().pc = case.start.pc;
        self.write(DATA.start, &case.start.data);
        self.write(CODE.start, &case.code_bytes(self.target));
    }

    /// Returns the signal that stopped it before the limit, and the address that faulted.
    pub(crate) fn run(&mut self, instructions: u64) -> Option<(Signal, Option<u64>)> {
        let instructions = self.machine.hardware().instructions() + instructions;
        self.machine.run(Limits { instructions, ..Limits::NONE });
        self.exceptions.try_recv().ok().map(T::signal)
    }

    /// In a delay slot, `pc` is that of the branch, as Linux reports it.
    pub(crate) fn state(&self) -> State {
        let cpu = self.cpu();
        let registers =
            each_register(&self.banks).map(|(bank, number)| (bank.get)(cpu, number) & bank.mask());
        let pc = cpu.registers().pc.wrapping_sub(if cpu.registers().after_delay.is_some() { 4 } else { 0 });
        State { pc, registers: registers.collect(), data: self.data() }
    }

    pub(crate) fn cpu(&self) -> &T::Guest {
        &self.machine.hardware().cpu
    }

    pub(crate) fn cpu_mut(&mut self) -> &mut T::Guest {
        &mut self.machine.hardware_mut().cpu
    }

    pub(crate) fn data(&self) -> [u8; DATA_BYTES] {
        let bytes = self.machine.hardware().memory.read(DATA.start, DATA_BYTES as u64);
        bytes.ok().and_then(|bytes| bytes.try_into().ok()).expect("the data is in the image")
    }

    pub(crate) fn write(&mut self, address: u64, bytes: &[u8]) {
        self.machine.hardware_mut().memory.write(address, bytes).expect("a case is in the image");
    }

    pub(crate) fn statistics(&self) -> Statistics {
        self.machine.statistics()
    }
}
