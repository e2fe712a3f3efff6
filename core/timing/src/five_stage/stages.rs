//! The stages after ID, and how instructions move through them.

use orrery_isa::timing::Unit;
use orrery_isa::{Class, SlotSet};
use serde::{Deserialize, Serialize};

use crate::Cause;
use crate::design::{FiveStage, Interlocks};
use crate::memory::Delay;
use crate::pipeline::{Age, Log, Obstacle, Stage, Tag, Time};
use crate::totals::Account;

/// The integer unit. Those beside it are the long units.
pub(super) const EX: Unit = Unit::Alu;

/// Where an instruction will be in the next cycle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) enum Place {
    /// In the first stage of its unit, and yet to start.
    Waiting,
    /// In a later stage of a long unit.
    Running,
    Memory,
    WriteBack,
}

/// An instruction in the pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Flight {
    pub(super) tag: Tag,
    pub(super) reads: SlotSet,
    pub(super) writes: SlotSet,
    /// The reads that only MEM needs, and the writes that only MEM gives.
    pub(super) stored: SlotSet,
    pub(super) loaded: SlotSet,
    /// The writes that others wait for once it has started.
    pub(super) unready: SlotSet,
    pub(super) class: Class,
    pub(super) unit: Unit,
    pub(super) has_immediate: bool,
    /// Its result comes only through the register file.
    pub(super) is_unforwarded: bool,
    /// For how long it has yet to freeze the pipeline, as it passes MEM.
    pub(super) miss: Delay,
    pub(super) place: Place,
    /// The stages of its unit that it has yet to run.
    pub(super) left: u8,
    /// While it waits: the instruction that holds its unit up, and why.
    pub(super) blockage: (Account, Cause),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Stages {
    pub(super) design: FiveStage,
    /// The last that was run.
    pub(super) cycle: Time,
    /// Oldest first.
    pub(super) flights: Vec<Flight>,
}

impl Stages {
    pub(super) fn latency(&self, unit: Unit) -> u8 {
        match unit {
            Unit::Float => self.design.add_latency,
            Unit::Multiplier => self.design.multiply_latency,
            Unit::Divider => self.design.divide_latency,
            _ => 1,
        }
    }

    /// The places in `flights` of what is there, oldest first.
    pub(super) fn find(&self, unit: Unit, place: Place) -> impl Iterator<Item = usize> {
        (0..self.flights.len())
            .filter(move |&index| (self.flights[index].unit, self.flights[index].place) == (unit, place))
    }

    /// The instruction of this age, if it has yet to get to `place`.
    pub(super) fn short_of(&self, age: Age, place: Place) -> Option<&Flight> {
        self.flights.iter().find(|flight| flight.tag.age == age && flight.place < place)
    }

    pub(super) fn tick(&mut self, log: &mut Log) {
        let is_winmips64 = self.design.interlocks == Interlocks::WinMips64;
        if is_winmips64 {
            self.share_ready_bits();
        }
        self.cycle += 1;
        self.flights.retain(|flight| flight.place != Place::WriteBack);
        for flight in &mut self.flights {
            if flight.place == Place::Running {
                flight.left = flight.left.saturating_sub(1);
            } else if flight.place == Place::Memory {
                for (cause, cycles) in std::mem::take(&mut flight.miss).parts(Cause::DataCache) {
                    log.wait(flight.tag.age, (cause, Obstacle::Event), self.cycle + 1, cycles);
                    self.cycle += cycles;
                }
                flight.place = Place::WriteBack;
                log.reach(flight.tag.age, Stage::WriteBack, self.cycle + 1);
            }
        }
        // In the order of their claims on MEM.
        let units = match is_winmips64 {
            true => [Unit::Multiplier, Unit::Float, Unit::Divider, EX],
            false => [Unit::Divider, Unit::Multiplier, Unit::Float, EX],
        };
        for unit in units {
            let oldest = self.find(unit, Place::Running).next();
            if let Some(index) = oldest.filter(|&index| self.flights[index].left == 0)
                && !self.loses_port(index, self.cycle + 1, log)
            {
                self.flights[index].unready = self.flights[index].writes;
                self.leave(index, log);
            }
            let waiting = self.find(unit, Place::Waiting).next();
            if let Some(index) = waiting
                && let Err(blockage) = self.start(index, log)
            {
                self.flights[index].blockage = blockage;
            }
        }
    }

    /// Starts the instruction in a unit's first stage, or else says what is to blame.
    fn start(&mut self, index: usize, log: &mut Log) -> Result<(), (Account, Cause)> {
        let Flight { tag, unit, .. } = self.flights[index];
        let later_stages = self.latency(unit).saturating_sub(1);
        if later_stages == 0 && self.loses_port(index, self.cycle, log) {
            return Err((tag.account, Cause::Structural));
        }
        if let Some(oldest) = self.find(unit, Place::Running).next()
            && self.find(unit, Place::Running).count() == usize::from(later_stages)
        {
            return Err((self.flights[oldest].tag.account, Cause::Structural));
        }
        if self.design.interlocks == Interlocks::WinMips64
            && let Some(hazard @ (cause, _)) = self.hazard_in_execute(&self.flights[index])
        {
            log.wait(tag.age, hazard, self.cycle, 1);
            return Err((tag.account, cause));
        }
        log.reach(tag.age, Stage::Started, self.cycle);
        (self.flights[index].place, self.flights[index].left) = (Place::Running, later_stages);
        if later_stages == 0 {
            self.leave(index, log);
        }
        Ok(())
    }

    fn loses_port(&self, index: usize, start: Time, log: &mut Log) -> bool {
        let Some(winner) = self.flights.iter().find(|flight| flight.place == Place::Memory) else {
            return false;
        };
        let age = self.flights[index].tag.age;
        log.wait(age, (Cause::Structural, Obstacle::Port(winner.tag.age - age)), start, 1);
        true
    }

    fn leave(&mut self, index: usize, log: &mut Log) {
        self.flights[index].place = Place::Memory;
        log.reach(self.flights[index].tag.age, Stage::Memory, self.cycle + 1);
    }
}
