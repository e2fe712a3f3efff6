//! The stages after ID, and how instructions move through them.

use std::collections::VecDeque;
use std::ops::Index;

use orrery_isa::timing::Unit;
use orrery_isa::{Class, Cycles, NEVER, SlotSet};
use serde::{Deserialize, Serialize};

use crate::Cause;
use crate::design::{FiveStage, Interlocks};
use crate::memory::Delay;
use crate::table::Table;
use crate::window::{Obstacle, Wait, Window};

/// An instruction in the pipeline.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Flight {
    pub(super) reads: SlotSet,
    pub(super) writes: SlotSet,
    /// The reads that only MEM needs, and the writes that only MEM gives.
    pub(super) stored: SlotSet,
    pub(super) loaded: SlotSet,
    /// The writes that others wait for once it has started.
    pub(super) unready: SlotSet,
    pub(super) number: u64,
    /// In a long unit: the cycle at whose end it can leave.
    pub(super) done: Cycles,
    pub(super) miss: Delay,
    pub(super) class: Class,
    pub(super) lane: usize,
    pub(super) has_immediate: bool,
    /// Its result comes only through the register file.
    pub(super) is_unforwarded: bool,
}

impl Flight {
    const NOP: Self = Self {
        reads: 0,
        writes: 0,
        stored: 0,
        loaded: 0,
        unready: 0,
        number: 0,
        done: 0,
        miss: Delay { tlb: 0, cache: 0 },
        class: Class::Nop,
        lane: EX,
        has_immediate: false,
        is_unforwarded: false,
    };
}

/// A place in [`Stages::flights`]: the low bits of the instruction's number.
pub(super) type Id = u8;

/// EX, or a unit beside it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Lane {
    pub(super) unit: Unit,
    latency: Cycles,
    /// In its first stage, and yet to start.
    pub(super) waiting: Option<Id>,
    /// Oldest first.
    pub(super) running: VecDeque<Id>,
    /// The instruction that last held this lane up, and why.
    pub(super) blockage: (u64, Cause),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Stages {
    pub(super) design: FiveStage,
    /// The last that was run.
    pub(super) cycle: Cycles,
    pub(super) flights: Table<Flight, { 1 << Id::BITS }>,
    /// In the order of their claims on MEM. EX is last.
    pub(super) lanes: [Lane; 4],
    /// The next cycle in which anything can happen in a long unit, or [`NEVER`] if they are empty.
    pub(super) due: Cycles,
    /// All that the instructions in the long units write.
    pub(super) long_writes: SlotSet,
    /// What will be in each stage in the next cycle.
    pub(super) memory: Option<Id>,
    pub(super) write_back: Option<Id>,
    /// The cycles for which instructions that have yet to pass MEM will freeze the pipeline.
    pub(super) misses_due: Cycles,
}

pub(super) const EX: usize = 3;

impl Index<Id> for Stages {
    type Output = Flight;

    #[inline]
    fn index(&self, id: Id) -> &Flight {
        &self.flights[usize::from(id)]
    }
}

impl Stages {
    pub(super) fn new(design: FiveStage, now: Cycles) -> Self {
        let (adder, multiplier) =
            ((Unit::Float, design.add_latency), (Unit::Multiplier, design.multiply_latency));
        let (divider, integer) = ((Unit::Divider, design.divide_latency), (Unit::Alu, 1));
        let order = match design.interlocks {
            Interlocks::WinMips64 => [multiplier, adder, divider, integer],
            _ => [divider, multiplier, adder, integer],
        };
        let lanes = order.map(|(unit, latency)| Lane {
            unit,
            latency: latency.into(),
            waiting: None,
            running: VecDeque::new(),
            blockage: (0, Cause::Structural),
        });
        let flights = Table::filled(Flight::NOP);
        Self {
            design,
            cycle: now,
            flights,
            lanes,
            due: NEVER,
            long_writes: 0,
            memory: None,
            write_back: None,
            misses_due: 0,
        }
    }

    /// Whether only the long units hold anything.
    #[inline]
    fn is_short_path_empty(&self) -> bool {
        self.lanes[EX].waiting.is_none() && self.memory.is_none() && self.write_back.is_none()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.due == NEVER && self.is_short_path_empty()
    }

    pub(super) fn lane_of(&self, class: Class) -> usize {
        self.lanes.iter().position(|lane| lane.unit == self.design.timing(class).unit).unwrap_or(EX)
    }

    /// Takes an instruction from ID at the end of this cycle.
    #[inline]
    pub(super) fn enter(&mut self, id: Id, window: &mut Window) {
        let &Flight { number, lane, miss, writes, .. } = &self[id];
        (window[number].execute, window[number].memory) = (self.cycle + 1, NEVER);
        self.misses_due += miss.total();
        self.lanes[lane].waiting = Some(id);
        if lane != EX {
            (self.due, self.long_writes) = (0, self.long_writes | writes);
        }
    }

    /// Runs a cycle, or all of those in which the long units merely count, and says how many.
    #[inline]
    pub(super) fn tick_or_skip(&mut self, window: &mut Window) -> Cycles {
        let quiet = self.due.saturating_sub(self.cycle + 1);
        if quiet == 0 || self.due == NEVER || !self.is_short_path_empty() {
            self.tick(window);
            return 1;
        }
        self.cycle += quiet;
        quiet
    }

    #[inline(always)]
    pub(super) fn tick(&mut self, window: &mut Window) {
        let is_winmips64 = self.design.interlocks == Interlocks::WinMips64;
        if is_winmips64 && self.due != NEVER {
            self.share_ready_bits(window);
        }
        self.cycle += 1;
        self.write_back = self.memory.take();
        if let Some(id) = self.write_back {
            if self.misses_due != 0 {
                self.freeze(id, window);
            }
            window[self[id].number].write_back = self.cycle + 1;
        }
        if self.due <= self.cycle {
            self.run_long_units(window);
        }
        self.start(EX, window);
    }

    #[cold]
    fn freeze(&mut self, id: Id, window: &mut Window) {
        let Flight { number, miss, .. } = self[id];
        for (cause, cycles) in [(Cause::Tlb, miss.tlb), (Cause::DataCache, miss.cache)] {
            if cycles != 0 {
                let (start, cycles) = (self.cycle + 1, cycles.into());
                window.wait(number, Wait { cause, obstacle: Obstacle::Event, start, cycles });
                self.cycle += cycles;
            }
        }
        self.misses_due -= miss.total();
        for &id in self.lanes.iter().flat_map(|lane| &lane.running) {
            self.flights[usize::from(id)].done += miss.total();
        }
    }

    #[inline(never)]
    fn run_long_units(&mut self, window: &mut Window) {
        let (mut due, mut writes) = (NEVER, 0);
        for index in 0..EX {
            if let Some(&id) = self.lanes[index].running.front()
                && self[id].done <= self.cycle
                && !self.loses_port(index, id, window)
            {
                self.lanes[index].running.pop_front();
                self.flights[usize::from(id)].unready = self[id].writes;
                self.leave(id, window);
            }
            self.start(index, window);
            let lane = &self.lanes[index];
            for &id in &lane.running {
                (due, writes) = (due.min(self[id].done), writes | self[id].writes);
            }
            if let Some(id) = lane.waiting {
                (due, writes) = (0, writes | self[id].writes);
            }
        }
        (self.due, self.long_writes) = (due, writes);
    }

    /// Starts the instruction in a lane's first stage, if it can.
    #[inline(always)]
    fn start(&mut self, index: usize, window: &mut Window) {
        let Some(id) = self.lanes[index].waiting else { return };
        let (number, latency) = (self[id].number, if index == EX { 1 } else { self.lanes[index].latency });
        let is_blocked = match latency {
            1 => self.loses_port(index, id, window),
            _ => self.lanes[index].running.len() as Cycles == latency - 1,
        };
        if is_blocked {
            return;
        }
        if self.design.interlocks == Interlocks::WinMips64
            && let Some((cause, obstacle)) = self.hazard_in_execute(&self[id])
        {
            window.wait(number, Wait { cause, obstacle, start: self.cycle, cycles: 1 });
            self.lanes[index].blockage = (number, cause);
            return;
        }
        (window[number].started, self.lanes[index].waiting) = (self.cycle, None);
        if latency == 1 {
            self.leave(id, window);
        } else {
            self.flights[usize::from(id)].done = self.cycle + latency - 1;
            self.lanes[index].running.push_back(id);
        }
    }

    #[inline(always)]
    fn loses_port(&mut self, lane: usize, id: Id, window: &mut Window) -> bool {
        let Some(winner) = self.memory else { return false };
        let (number, cause, obstacle) =
            (self[id].number, Cause::Structural, Obstacle::Port(self[winner].number));
        let start = self.cycle + Cycles::from(self.lanes[lane].latency != 1);
        window.wait(number, Wait { cause, obstacle, start, cycles: 1 });
        self.lanes[lane].blockage = (number, cause);
        true
    }

    #[inline(always)]
    fn leave(&mut self, id: Id, window: &mut Window) {
        self.memory = Some(id);
        window[self[id].number].memory = self.cycle + 1;
    }
}
