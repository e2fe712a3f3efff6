//! The running core, the memory, the bus and the clock that they share.

use orrery_bus::Bus;
use orrery_isa::timing::Ticks;
use orrery_isa::{Cycles, Guest, Request, World};
use orrery_memory::{AccessKind, Memory, PAGE_MASK, PAGE_SIZE};

use crate::Position;
use crate::cores::{Parked, Seat};
use crate::turns::Turns;

/// An event later than this never happens, so that the clock cannot overflow. It is 36 years at 1 GHz.
pub(crate) const END_OF_TIME: Cycles = 1 << 60;

pub struct Hardware<G> {
    /// The core whose turn it is.
    pub cpu: G,
    pub memory: Memory,
    pub bus: Bus,
    pub(crate) ticks: Ticks,
    pub(crate) instructions: u64,
    pub(crate) idle_cycles: Cycles,
    pub(crate) output: Vec<u8>,
    pub(crate) seat: Seat,
    pub(crate) parked: Vec<Parked<G>>,
    pub(crate) turns: Turns,
    /// Those that the parked cores ran.
    pub(crate) instructions_elsewhere: u64,
}

impl<G: Guest> Hardware<G> {
    pub fn new(cpu: G, memory: Memory, bus: Bus) -> Self {
        Self {
            cpu,
            memory,
            bus,
            ticks: 0,
            instructions: 0,
            idle_cycles: 0,
            output: Vec::new(),
            seat: Seat::default(),
            parked: Vec::new(),
            turns: Turns::default(),
            instructions_elsewhere: 0,
        }
    }

    #[inline]
    pub fn now(&self) -> Cycles {
        self.turns.cycle_at(self.ticks)
    }

    #[inline]
    pub(crate) fn position(&self) -> Position {
        Position {
            ticks: self.ticks,
            cycle: self.now(),
            instructions: self.instructions,
            core: self.seat.number,
        }
    }

    pub fn instructions(&self) -> u64 {
        self.instructions
    }

    #[inline]
    pub(crate) fn own_instructions(&self) -> u64 {
        self.instructions - self.instructions_elsewhere
    }

    /// Moves the clock on to `cycle`, if that is in the future.
    pub fn idle_until(&mut self, cycle: Cycles) {
        let cycle = cycle.min(END_OF_TIME);
        self.idle_cycles += cycle.saturating_sub(self.now());
        self.ticks = self.ticks.max(self.turns.tick_of(cycle).min(Ticks::MAX / 2));
    }

    /// Writes to the console, after whatever the devices have written.
    pub fn print(&mut self, bytes: &[u8]) {
        self.output.append(&mut self.bus.take_output());
        self.output.extend_from_slice(bytes);
    }

    /// Fills `buffer` from memory as the core now sees it. Devices are out of reach.
    pub fn read_virtual(&mut self, address: u64, buffer: &mut [u8]) -> Option<()> {
        pieces(address, buffer.len()).try_for_each(|(address, range)| {
            let physical = self.physical(address, AccessKind::Read)?;
            let bytes = self.memory.read(physical, range.len() as u64).ok()?;
            buffer[range].copy_from_slice(bytes);
            Some(())
        })
    }

    pub fn write_virtual(&mut self, address: u64, data: &[u8]) -> Option<()> {
        pieces(address, data.len()).try_for_each(|(address, range)| {
            let physical = self.physical(address, AccessKind::Write)?;
            self.memory.write(physical, &data[range]).ok()
        })
    }

    fn physical(&mut self, address: u64, kind: AccessKind) -> Option<u64> {
        let request =
            Request { address, length: 1, kind, privilege: self.cpu.registers().mode.privilege(), note: 0 };
        Some(self.cpu.translate(request, &self.memory).ok()?.physical)
    }

    #[inline]
    pub(crate) fn with_world<T>(&mut self, action: impl FnOnce(&mut G, &mut World<'_>) -> T) -> T {
        let mut world =
            World { now: self.now(), instructions: self.own_instructions(), memory: &mut self.memory };
        action(&mut self.cpu, &mut world)
    }

    #[inline]
    pub(crate) fn next_event(&self) -> Cycles {
        self.cpu.next_timer().min(self.bus.next_event()).min(self.next_parked_timer())
    }

    /// Whether the core has nothing to tell or to be told before `horizon`.
    #[inline]
    pub(crate) fn is_settled(&self, horizon: Cycles) -> bool {
        let cpu = &self.cpu;
        cpu.next_timer() >= horizon
            && cpu.outputs() == self.seat.outputs
            && !cpu.has_broadcast()
            && !cpu.registers().waiting
            && cpu.pending_exception().is_none()
    }

    /// Runs the timers and events that are due, and carries line levels between cores and bus.
    #[inline]
    pub(crate) fn settle(&mut self) {
        let (now, instructions) = (self.now(), self.own_instructions());
        self.seat.speak(&mut self.cpu, &mut self.bus, World { now, instructions, memory: &mut self.memory });
        if !self.parked.is_empty() {
            self.settle_parked();
        } else if self.bus.next_event() <= now {
            self.bus.run_events(now, &mut self.memory);
        }
        self.seat.listen(&mut self.cpu, &self.bus);
    }
}

/// Cuts a virtual range at page boundaries: each piece's address, and its place in the range.
pub fn pieces(address: u64, length: usize) -> impl Iterator<Item = (u64, std::ops::Range<usize>)> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let (start, address) = (done, address.wrapping_add(done as u64));
        done = length.min(done + (PAGE_SIZE - (address & PAGE_MASK)) as usize);
        (start < done).then_some((address, start..done))
    })
}
