//! The stages after ID, and how instructions move through them.

use std::collections::VecDeque;

use orrery_isa::timing::Unit;
use orrery_isa::{Class, Cycles, NEVER, SlotSet};
use serde::{Deserialize, Serialize};

use crate::Cause;
use crate::design::{FiveStage, Interlocks};
use crate::memory::Delay;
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
    pub(super) miss: Delay,
    pub(super) class: Class,
    pub(super) unit: Unit,
    pub(super) has_immediate: bool,
    /// Its result comes only through the register file.
    pub(super) is_unforwarded: bool,
}

/// EX, or a unit beside it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Lane {
    pub(super) unit: Unit,
    latency: Cycles,
    /// In its first stage, and yet to start.
    pub(super) waiting: Option<Flight>,
    /// Oldest first, each with the cycle at whose end it can leave.
    pub(super) running: VecDeque<(Flight, Cycles)>,
    /// The instruction that last held this lane up, and why.
    pub(super) blockage: (u64, Cause),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Stages {
    pub(super) design: FiveStage,
    /// The last that was run.
    pub(super) cycle: Cycles,
    /// In the order of their claims on MEM. EX is last.
    pub(super) lanes: [Lane; 4],
    /// How many instructions the long units hold.
    pub(super) long: usize,
    /// What will be in each stage in the next cycle.
    pub(super) memory: Option<Flight>,
    pub(super) write_back: Option<Flight>,
    /// The cycles for which instructions that have yet to pass MEM will freeze the pipeline.
    pub(super) misses_due: Cycles,
}

pub(super) const EX: usize = 3;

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
        Self { design, cycle: now, lanes, long: 0, memory: None, write_back: None, misses_due: 0 }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.long == 0
            && self.lanes[EX].waiting.is_none()
            && self.memory.is_none()
            && self.write_back.is_none()
    }

    #[inline]
    pub(super) fn lane_of(&self, unit: Unit) -> usize {
        if unit == Unit::Alu {
            EX
        } else {
            self.lanes.iter().position(|lane| lane.unit == unit).unwrap_or(EX)
        }
    }

    /// Takes an instruction from ID at the end of this cycle.
    #[inline]
    pub(super) fn enter(&mut self, flight: Flight, window: &mut Window) {
        let (lane, record) = (self.lane_of(flight.unit), &mut window[flight.number]);
        (record.execute, record.memory) = (self.cycle + 1, NEVER);
        self.misses_due += flight.miss.total();
        self.long += usize::from(lane != EX);
        self.lanes[lane].waiting = Some(flight);
    }

    /// After a cycle in which nothing moved: how many more are sure to be the same, or else one.
    pub(super) fn quiet_cycles(&self) -> Cycles {
        let next = self.lanes.iter().filter_map(|lane| lane.running.front()).map(|&(_, done)| done).min();
        next.map_or(1, |done| done.saturating_sub(self.cycle + 1).max(1))
    }

    /// Runs `span` cycles, which is one unless they are quiet, and says whether nothing moved.
    #[inline]
    pub(super) fn tick(&mut self, span: Cycles, window: &mut Window) -> bool {
        let mut is_quiet = self.write_back.is_none() && self.memory.is_none();
        self.cycle += span;
        self.write_back = self.memory.take();
        if let Some(Flight { number, miss, .. }) = self.write_back {
            if miss.total() != 0 {
                self.freeze(number, miss, window);
            }
            window[number].write_back = self.cycle + 1;
        }
        if self.long != 0 {
            for lane in 0..EX {
                is_quiet &= !self.advance(lane, window);
                is_quiet &= !self.start(lane, span, window);
            }
        }
        is_quiet &= !self.start(EX, span, window);
        is_quiet
    }

    #[cold]
    fn freeze(&mut self, number: u64, miss: Delay, window: &mut Window) {
        for (cause, cycles) in [(Cause::Tlb, miss.tlb), (Cause::DataCache, miss.cache)] {
            if cycles != 0 {
                let wait =
                    Wait { cause, obstacle: Obstacle::Event, start: self.cycle + 1, cycles: cycles.into() };
                window.wait(number, wait);
                self.cycle += wait.cycles;
            }
        }
        self.misses_due -= miss.total();
        self.lanes.iter_mut().flat_map(|lane| &mut lane.running).for_each(|(_, done)| *done += miss.total());
    }

    /// Passes a long unit's finished instruction on to MEM, if it can.
    #[inline]
    fn advance(&mut self, lane: usize, window: &mut Window) -> bool {
        let Some(&(Flight { number, .. }, done)) = self.lanes[lane].running.front() else { return false };
        if done > self.cycle || self.loses_port(lane, number, window) {
            return false;
        }
        let flight = self.lanes[lane].running.pop_front().map(|(flight, _)| flight);
        self.leave(lane, flight, window);
        true
    }

    /// Starts the instruction in a lane's first stage, if it can.
    #[inline(always)]
    fn start(&mut self, index: usize, span: Cycles, window: &mut Window) -> bool {
        let lane = &self.lanes[index];
        let (Some(flight), latency) = (&lane.waiting, lane.latency) else { return false };
        let number = flight.number;
        let has_room = if latency == 1 {
            !self.loses_port(index, number, window)
        } else {
            (lane.running.len() as Cycles) < latency - 1
        };
        if !has_room {
            return false;
        }
        if let Some((cause, obstacle)) = self.hazard_in_execute(index) {
            window.wait(number, Wait { cause, obstacle, start: self.cycle + 1 - span, cycles: span });
            self.lanes[index].blockage = (number, cause);
            return false;
        }
        window[number].started = self.cycle;
        let flight = self.lanes[index].waiting.take();
        if latency == 1 {
            self.leave(index, flight, window);
        } else {
            self.lanes[index].running.extend(flight.map(|flight| (flight, self.cycle + latency - 1)));
        }
        true
    }

    #[inline]
    fn loses_port(&mut self, lane: usize, number: u64, window: &mut Window) -> bool {
        let Some(winner) = &self.memory else { return false };
        let (cause, obstacle) = (Cause::Structural, Obstacle::Port(winner.number));
        let start = self.cycle + Cycles::from(self.lanes[lane].latency != 1);
        window.wait(number, Wait { cause, obstacle, start, cycles: 1 });
        self.lanes[lane].blockage = (number, cause);
        true
    }

    #[inline(always)]
    fn leave(&mut self, lane: usize, flight: Option<Flight>, window: &mut Window) {
        self.memory = flight;
        self.long -= usize::from(lane != EX);
        if let Some(flight) = &self.memory {
            window[flight.number].memory = self.cycle + 1;
        }
    }
}
