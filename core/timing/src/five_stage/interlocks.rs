//! When an instruction must wait. These are asked at the end of a cycle, once all that is ahead
//! has moved.
//!
//! The textbook and EduMIPS64 hold an instruction in ID until it can go all the way. WinMIPS64 lets
//! it wait for its operands in the first stage of its unit, and has ID keep later instructions from
//! touching the registers of one that waits there.

use orrery_isa::timing::Unit;
use orrery_isa::{Class, Cycles, SlotSet};

use super::stages::{EX, Flight, Stages};
use crate::design::{BranchStage, Interlocks};
use crate::operation::FLOATS;
use crate::window::{Obstacle, Wait, Window};
use crate::{Cause, Register};

type Hazard = (Cause, Obstacle);

/// The stage that needs an operand.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Need {
    Decode,
    Execute,
    Memory,
}

/// The latest instruction that stands in the way of some registers.
#[derive(Clone, Copy)]
struct Search {
    wanted: SlotSet,
    found: Option<(u64, SlotSet)>,
}

impl Search {
    #[inline(always)]
    fn new(wanted: SlotSet) -> Self {
        Self { wanted, found: None }
    }

    #[inline(always)]
    fn among<'a>(
        mut self,
        flights: impl IntoIterator<Item = &'a Flight>,
        held: impl Fn(&Flight) -> SlotSet,
    ) -> Self {
        flights.into_iter().for_each(|flight| {
            let common = held(flight) & self.wanted;
            if common != 0 && self.found.is_none_or(|(number, _)| number < flight.number) {
                self.found = Some((flight.number, common));
            }
        });
        self
    }

    #[inline(always)]
    fn hazard(self, cause: Cause) -> Option<Hazard> {
        let (number, registers) = self.found?;
        Some((cause, Obstacle::Register(Register::each(registers).next()?, number)))
    }
}

impl Stages {
    /// If ID must keep this instruction, notes why, and gives the instruction and the cause that
    /// the lost cycles are due to.
    #[inline]
    pub(super) fn hold_in_decode(
        &self,
        flight: &Flight,
        span: Cycles,
        window: &mut Window,
    ) -> Option<(u64, Cause)> {
        let lane = &self.lanes[self.lane_of(flight.unit)];
        let is_winmips64 = self.design.interlocks == Interlocks::WinMips64;
        let divider = match flight.unit {
            Unit::Divider => lane.waiting.as_ref().or(lane.running.front().map(|(flight, _)| flight)),
            _ => None,
        };
        let unforwarded = is_winmips64 && !self.design.forwarding && flight.unit != Unit::Alu;
        let (cause, obstacle) =
            if let Some(hazard) = unforwarded.then(|| self.unready(flight.reads, Need::Execute)).flatten() {
                hazard
            } else if let Some(user) = divider {
                (Cause::Structural, Obstacle::Unit(Unit::Divider, user.number))
            } else if lane.waiting.is_some() {
                return Some(lane.blockage);
            } else if is_winmips64 {
                self.winmips64_hazard(flight)?
            } else {
                self.textbook_hazard(flight)?
            };
        window.wait(flight.number, Wait { cause, obstacle, start: self.cycle + 2 - span, cycles: span });
        Some((flight.number, cause))
    }

    #[inline(always)]
    fn waiting(&self) -> impl Iterator<Item = &Flight> {
        self.lanes[if self.long == 0 { EX } else { 0 }..].iter().filter_map(|lane| lane.waiting.as_ref())
    }

    /// What the long units have started, but for one of them.
    #[inline(always)]
    fn running(&self, but: Unit) -> impl Iterator<Item = &Flight> {
        let lanes =
            self.lanes[..if self.long == 0 { 0 } else { EX }].iter().filter(move |lane| lane.unit != but);
        lanes.flat_map(|lane| &lane.running).map(|(flight, _)| flight)
    }

    #[inline(always)]
    fn need(&self, flight: &Flight) -> Need {
        let decides = flight.class == Class::Branch && self.design.branch_stage == BranchStage::Id;
        if decides { Need::Decode } else { Need::Execute }
    }

    /// A RAW hazard on an instruction that has started.
    #[inline(always)]
    fn unready(&self, registers: SlotSet, need: Need) -> Option<Hazard> {
        let is_forwarded = |flight: &Flight| self.design.forwarding && !flight.is_unforwarded;
        Search::new(registers)
            .among(self.running(Unit::Alu), |flight| flight.unready)
            .among(&self.memory, |flight| match need {
                Need::Memory if self.design.forwarding => 0,
                Need::Execute if is_forwarded(flight) => flight.loaded,
                _ => flight.unready,
            })
            .among(&self.write_back, |flight| match need {
                Need::Memory if self.design.forwarding => 0,
                Need::Execute if is_forwarded(flight) => 0,
                Need::Decode if is_forwarded(flight) => flight.loaded,
                _ => flight.unready,
            })
            .hazard(Cause::Raw)
    }

    #[inline(always)]
    fn unstarted(&self, registers: SlotSet, cause: Cause) -> Option<Hazard> {
        Search::new(registers).among(self.waiting(), |flight| flight.writes).hazard(cause)
    }

    #[inline]
    fn textbook_hazard(&self, flight: &Flight) -> Option<Hazard> {
        let is_edumips64 = self.design.interlocks == Interlocks::EduMips64;
        let stored = if is_edumips64 { flight.stored & !FLOATS } else { flight.stored };
        let raw = self
            .unstarted(flight.reads, Cause::Raw)
            .or_else(|| self.unready(flight.reads & !stored, self.need(flight)))
            .or_else(|| if stored == 0 { None } else { self.unready(stored, Need::Memory) });
        // EduMIPS64 guards only the FPU's registers, but all the way to MEM.
        raw.or_else(|| {
            Search::new(if is_edumips64 { flight.writes & FLOATS } else { flight.writes })
                .among(self.waiting().chain(self.running(Unit::Alu)), |flight| flight.writes)
                .among(self.memory.iter().filter(|_| is_edumips64), |flight| flight.writes)
                .hazard(Cause::Waw)
        })
    }

    #[inline]
    fn winmips64_hazard(&self, flight: &Flight) -> Option<Hazard> {
        let need = self.need(flight);
        if (need == Need::Decode || !self.design.forwarding)
            && let Some(hazard) = self.unready(flight.reads, need)
        {
            return Some(hazard);
        }
        self.waiting().next()?;
        // It goes by the fields of the word: a clash on rt is RAW, and one on rd is WAW. So a move
        // from the FPU, whose rd is its source, is back to front.
        let is_reversed = flight.class == Class::FloatMove && flight.writes & FLOATS == 0;
        let (sources, target) = match flight.class {
            Class::Branch => (flight.reads, 0),
            _ if is_reversed => (flight.writes, flight.reads),
            _ => (flight.reads, flight.writes),
        };
        self.unstarted(sources, Cause::Raw)
            .or_else(|| self.unstarted(target, if flight.has_immediate { Cause::Raw } else { Cause::Waw }))
            .or_else(|| Search::new(target).among(self.waiting(), |flight| flight.reads).hazard(Cause::War))
    }

    /// What keeps the instruction in a lane's first stage from starting in this cycle.
    #[inline(always)]
    pub(super) fn hazard_in_execute(&self, lane: usize) -> Option<Hazard> {
        let is_checked = self.design.interlocks == Interlocks::WinMips64;
        let flight = self.lanes[lane]
            .waiting
            .as_ref()
            .filter(|flight| is_checked && self.need(flight) != Need::Decode)?;
        // What is produced in this very cycle is too late, as it is for a branch in ID.
        let raw =
            || self.unready(flight.reads & !flight.stored, Need::Decode).filter(|_| self.design.forwarding);
        let in_units = |registers, cause| {
            Search::new(registers).among(self.running(flight.unit), |flight| flight.writes).hazard(cause)
        };
        match flight.class {
            Class::FloatLoad => in_units(flight.writes, Cause::Waw).or_else(raw),
            Class::Store | Class::StoreMultiple => in_units(flight.stored, Cause::Raw).or_else(raw),
            Class::Load | Class::Branch => raw(),
            _ if flight.unit == Unit::Divider => raw(),
            _ => raw().or_else(|| in_units(flight.writes, Cause::Waw)),
        }
    }
}
