//! The run loop. Between any two instructions it does the same things in the same order, whichever
//! engine ran them; an engine only skips the boundaries at which nothing can be due.

use orrery_bus::Power;
use orrery_isa::timing::{CoreTiming, FastTiming, TICKS_PER_CYCLE};
use orrery_isa::{Cycles, Guest};
use orrery_jit::{Activity, Jit};
use xxhash_rust::xxh3::Xxh3;

use crate::engine::Engines;
use crate::hardware::END_OF_TIME;
use crate::interpreter::Interpreter;
use crate::stopwatch::Stopwatch;
use crate::{Firmware, Handling, Hardware, Limits, Options, Outcome, Statistics};

#[derive(Debug, thiserror::Error)]
pub enum MachineError {
    #[error("the host refuses a buffer for generated code: {0}")]
    CodeBuffer(std::io::Error),
    #[error("the host refuses a thread: {0}")]
    Thread(std::io::Error),
}

pub struct Machine<G: Guest> {
    core: Interpreter<G>,
    engines: Engines<G>,
    stopwatch: Option<Stopwatch>,
    /// [`Firmware::next_alarm`], as last asked.
    alarm: Cycles,
}

impl<G: Guest> Machine<G> {
    pub fn new(
        hardware: Hardware<G>,
        firmware: Box<dyn Firmware<G>>,
        timing: &CoreTiming,
        options: &Options,
    ) -> Result<Self, MachineError> {
        let mut core = Interpreter::new(hardware, firmware, FastTiming::new(timing));
        let engines = Engines::new(&mut core, options).map_err(MachineError::CodeBuffer)?;
        let stopwatch = options.measure_host_time.then(|| Stopwatch::start(engines.beacon.clone()));
        let stopwatch = stopwatch.transpose().map_err(MachineError::Thread)?;
        Ok(Self { alarm: core.firmware.next_alarm(), engines, stopwatch, core })
    }

    pub fn hardware(&self) -> &Hardware<G> {
        &self.core.hardware
    }

    pub fn hardware_mut(&mut self) -> &mut Hardware<G> {
        &mut self.core.hardware
    }

    /// What the guest has written to its console since the last call.
    pub fn take_output(&mut self) -> Vec<u8> {
        self.core.hardware.print(&[]);
        std::mem::take(&mut self.core.hardware.output)
    }

    pub fn send_input(&mut self, bytes: &[u8]) {
        let hardware = &mut self.core.hardware;
        hardware.bus.send_input(bytes, hardware.now(), &mut hardware.memory);
    }

    /// If the core sleeps, when the next event is due. That may be [`NEVER`](orrery_isa::NEVER).
    pub fn sleeping_until(&self) -> Option<Cycles> {
        let cpu = &self.core.hardware.cpu;
        (cpu.registers().waiting && !cpu.wakes()).then(|| self.next_event())
    }

    pub fn statistics(&self) -> Statistics {
        let Hardware { instructions, idle_cycles, .. } = self.core.hardware;
        Statistics {
            instructions,
            cycles: self.core.hardware.now(),
            idle_cycles,
            jit_instructions: self.engines.jit_instructions,
            jit: self.engines.jit.as_ref().map(Jit::counters).unwrap_or_default(),
            table_refills: self.core.hardware.memory.refills(),
            host_times: self.stopwatch.as_ref().map(Stopwatch::read).unwrap_or_default(),
        }
    }

    /// Every live region's guest code, IR and host code, as text.
    pub fn dump_regions(&self) -> impl Iterator<Item = String> {
        self.engines.jit.iter().flat_map(Jit::listings).map(|listing| listing.to_string())
    }

    /// The host addresses of each region's code, and the guest address at which it starts.
    pub fn code_map(&self) -> Vec<(std::ops::Range<usize>, u64)> {
        self.engines.jit.iter().flat_map(Jit::code_map).collect()
    }

    /// Covers registers, TLBs, RAM, devices, pending events and the clock, and is the same on any host.
    pub fn state_hash(&self) -> u64 {
        let hardware = &self.core.hardware;
        let core = rmp_serde::to_vec(&(&hardware.cpu, hardware.ticks, hardware.instructions));
        let mut hash = Xxh3::new();
        hash.update(&core.expect("a core is plain data"));
        hash.update(&hardware.bus.save());
        hash.update(&self.core.firmware.save());
        hash.update(hardware.memory.contents());
        hash.digest()
    }

    pub fn run(&mut self, limits: Limits) -> Outcome {
        self.engines.beacon.show(Activity::Interpreter);
        loop {
            if let Err(outcome) = self.advance(limits) {
                self.engines.beacon.show(Activity::Other);
                return outcome;
            }
        }
    }

    #[inline]
    fn next_event(&self) -> Cycles {
        self.core.hardware.next_event().min(self.alarm)
    }

    /// Does what is due at this boundary, then runs to a later one.
    #[inline]
    fn advance(&mut self, limits: Limits) -> Result<(), Outcome> {
        let hardware = &mut self.core.hardware;
        if hardware.bus.has_news() {
            hardware.print(&[]);
            match hardware.bus.take_request() {
                Some(Power::Off) => return Err(Outcome::PowerOff),
                Some(Power::Reset) => return Err(Outcome::Reset),
                None if hardware.bus.holds_core(hardware.now(), &mut hardware.memory) => {
                    return Err(Outcome::Limit);
                }
                None => {}
            }
        }
        if hardware.instructions >= limits.instructions || hardware.now() >= limits.cycles {
            return Err(Outcome::Limit);
        }
        hardware.settle();
        if self.alarm <= hardware.now() {
            let outcome = self.core.firmware.alarm(hardware);
            // Time must move on between alarms, unless the run stops here.
            self.alarm = self.core.firmware.next_alarm().max(hardware.now() + u64::from(outcome.is_none()));
            return outcome.map_or(Ok(()), Err);
        }

        let horizon = self.next_event().min(limits.cycles);
        let hardware = &mut self.core.hardware;
        if hardware.cpu.registers().waiting {
            if !hardware.cpu.wakes() {
                if horizon >= END_OF_TIME {
                    return Err(Outcome::Stuck);
                }
                hardware.idle_until(horizon);
                return Ok(());
            }
            hardware.cpu.registers_mut().waiting = false;
        }
        if let Some(exception) = hardware.cpu.pending_exception() {
            self.deliver(exception);
            return Ok(());
        }

        // An instruction takes a tick at least, so a deadline can stand for the instruction limit.
        let instructions_left = limits.instructions - hardware.instructions;
        let deadline =
            horizon.saturating_mul(TICKS_PER_CYCLE).min(hardware.ticks.saturating_add(instructions_left));
        self.core.used_bus = false;
        // Most exceptions and system instructions disturb nothing above, so they need not go round.
        loop {
            self.engines.execute(&mut self.core, deadline)?;
            if let Some(exception) = self.core.exception {
                self.core.exception = None;
                match self.core.firmware.trap(exception, &mut self.core.hardware) {
                    Handling::Deliver => self.deliver(exception),
                    Handling::Resume => break,
                    Handling::End(outcome) => return Err(outcome),
                }
            }
            if self.core.hardware.ticks >= deadline
                || self.core.used_bus
                || !self.core.hardware.is_settled(horizon)
            {
                return Ok(());
            }
        }
        self.core.hardware.ticks += self.core.timing.exception;
        self.alarm = self.core.firmware.next_alarm();
        Ok(())
    }

    #[inline]
    fn deliver(&mut self, exception: G::Exception) {
        self.core.hardware.with_world(|cpu, world| cpu.take_exception(exception, world));
        self.core.hardware.ticks += self.core.timing.exception;
    }
}
