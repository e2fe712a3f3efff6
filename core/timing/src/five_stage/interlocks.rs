//! When an instruction must wait. These are asked at the end of a cycle, once all that is ahead
//! has moved.
//!
//! The textbook and EduMIPS64 hold an instruction in ID until it can go all the way. WinMIPS64 lets
//! it wait for its operands in the first stage of its unit, and has ID keep later instructions from
//! touching the registers of one that waits there.

use orrery_isa::timing::Unit;
use orrery_isa::{Class, SlotSet};

use super::stages::{EX, Flight, Id, Stages};
use crate::design::{BranchStage, Interlocks};
use crate::operation::FLOATS;
use crate::window::{Obstacle, Window};
use crate::{Cause, Register};

type Hazard = (Cause, Obstacle);

pub(super) enum Hold {
    Hazard(Hazard),
    /// It is merely behind the instruction with this number, which waits for this cause.
    Behind((u64, Cause)),
}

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
    /// A quick test that lets most instructions out of ID. Failing it proves nothing.
    #[inline(always)]
    pub(super) fn is_plainly_free(&self, flight: &Flight) -> bool {
        let (design, lane) = (&self.design, &self.lanes[flight.lane]);
        let touched = flight.reads | flight.writes;
        let writes = |stage: Option<Id>| stage.map_or(0, |id| self[id].writes);
        let clashes = match design.interlocks {
            Interlocks::EduMips64 => touched & (writes(self.memory) | writes(self.write_back)),
            _ if !design.forwarding || flight.class == Class::Branch => {
                flight.reads & (writes(self.memory) | writes(self.write_back))
            }
            _ => flight.reads & self.memory.map_or(0, |id| self[id].loaded),
        };
        let has_room = lane.waiting.is_none() && lane.unit != Unit::Divider;
        has_room
            && self.lanes[EX].waiting.is_none()
            && self.due != 0
            && clashes | touched & self.long_writes == 0
    }

    /// Why ID must keep this instruction, if it must.
    #[inline(never)]
    pub(super) fn hold_in_decode(&self, flight: &Flight) -> Option<Hold> {
        let lane = &self.lanes[flight.lane];
        let is_winmips64 = self.design.interlocks == Interlocks::WinMips64;
        let checks_first = is_winmips64 && !self.design.forwarding && flight.lane != EX;
        let divider = lane.waiting.or(lane.running.front().copied()).filter(|_| lane.unit == Unit::Divider);
        let hazard = if checks_first && let Some(hazard) = self.unready(flight.reads, Need::Execute) {
            hazard
        } else if let Some(user) = divider {
            (Cause::Structural, Obstacle::Unit(Unit::Divider, self[user].number))
        } else if lane.waiting.is_some() {
            return Some(Hold::Behind(lane.blockage));
        } else if is_winmips64 {
            self.winmips64_hazard(flight)?
        } else {
            self.textbook_hazard(flight)?
        };
        Some(Hold::Hazard(hazard))
    }

    #[inline(always)]
    fn flight_in(&self, stage: Option<Id>) -> Option<&Flight> {
        stage.map(|id| &self[id])
    }

    #[inline(always)]
    fn waiting(&self) -> impl Iterator<Item = &Flight> {
        self.lanes.iter().filter_map(|lane| self.flight_in(lane.waiting))
    }

    /// What the long units have started, but for one of them. They are looked in only if they write
    /// one of these registers.
    #[inline(always)]
    fn running(&self, registers: SlotSet, but: usize) -> impl Iterator<Item = &Flight> {
        let lanes = &self.lanes[..if registers & self.long_writes == 0 { 0 } else { EX }];
        lanes
            .iter()
            .flat_map(|lane| &lane.running)
            .map(|&id| &self[id])
            .filter(move |flight| flight.lane != but)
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
            .among(self.running(registers, EX), |flight| flight.unready)
            .among(self.flight_in(self.memory), |flight| match need {
                Need::Memory if self.design.forwarding => 0,
                Need::Execute if is_forwarded(flight) => flight.loaded,
                _ => flight.unready,
            })
            .among(self.flight_in(self.write_back), |flight| match need {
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
                .among(self.waiting().chain(self.running(flight.writes, EX)), |flight| flight.writes)
                .among(self.flight_in(self.memory).filter(|_| is_edumips64), |flight| flight.writes)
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

    /// WinMIPS64 has one bit for each register, so when it forwards a result, it takes the register
    /// to be ready whatever else is still to write it.
    pub(super) fn share_ready_bits(&mut self, window: &Window) {
        let computed = self.flight_in(self.memory).map_or(0, |flight| flight.unready & !flight.loaded);
        let ready = computed | self.flight_in(self.write_back).map_or(0, |flight| flight.unready);
        if !self.design.forwarding || ready & self.long_writes == 0 {
            return;
        }
        for &id in self.lanes.iter().flat_map(|lane| &lane.running) {
            let flight = &mut self.flights[usize::from(id)];
            if window[flight.number].started < self.cycle {
                flight.unready &= !ready;
            }
        }
    }

    /// What keeps an instruction in its lane's first stage from starting in this cycle, in WinMIPS64.
    #[inline(never)]
    pub(super) fn hazard_in_execute(&self, flight: &Flight) -> Option<Hazard> {
        // What is produced in this very cycle is too late, as it is for a branch in ID.
        let raw =
            || self.unready(flight.reads & !flight.stored, Need::Decode).filter(|_| self.design.forwarding);
        let in_units = |registers, cause| {
            Search::new(registers)
                .among(self.running(registers, flight.lane), |flight| flight.writes)
                .hazard(cause)
        };
        match flight.class {
            _ if self.need(flight) == Need::Decode => None,
            Class::FloatLoad => in_units(flight.writes, Cause::Waw).or_else(raw),
            Class::Store | Class::StoreMultiple => in_units(flight.stored, Cause::Raw).or_else(raw),
            Class::Load | Class::Branch => raw(),
            _ if self.lanes[flight.lane].unit == Unit::Divider => raw(),
            _ => raw().or_else(|| in_units(flight.writes, Cause::Waw)),
        }
    }
}
