//! When an instruction must wait. These are asked at the end of a cycle, once all that is ahead
//! has moved.
//!
//! The textbook and EduMIPS64 hold an instruction in ID until it can go all the way. WinMIPS64 lets
//! it wait for its operands in the first stage of its unit, and has ID keep later instructions from
//! touching the registers of one that waits there.

use orrery_isa::timing::Unit;
use orrery_isa::{Class, SlotSet};

use super::stages::{EX, Flight, Place, Stages};
use crate::design::{BranchStage, Interlocks};
use crate::operation::FLOATS;
use crate::pipeline::{Hazard, Obstacle};
use crate::totals::Account;
use crate::{Cause, Register};

pub(super) enum Hold {
    Hazard(Hazard),
    /// It is merely behind another instruction, which waits for this cause.
    Behind((Account, Cause)),
}

/// The stage that needs an operand.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Need {
    Decode,
    Execute,
    Memory,
}

/// These registers of an instruction, if the condition holds.
fn only(condition: bool, registers: SlotSet) -> SlotSet {
    if condition { registers } else { 0 }
}

impl Stages {
    /// Why ID must keep this instruction, if it must.
    pub(super) fn hold_in_decode(&self, flight: &Flight) -> Option<Hold> {
        let is_winmips64 = self.design.interlocks == Interlocks::WinMips64;
        let checks_first = is_winmips64 && !self.design.forwarding && flight.unit != EX;
        let first_in = |place| self.find(flight.unit, place).next().map(|index| &self.flights[index]);
        let hazard = if checks_first && let Some(hazard) = self.unready(flight, flight.reads, Need::Execute) {
            hazard
        } else if flight.unit == Unit::Divider
            && let Some(user) = first_in(Place::Waiting).or(first_in(Place::Running))
        {
            (Cause::Structural, Obstacle::Unit(Unit::Divider, user.tag.age))
        } else if let Some(ahead) = first_in(Place::Waiting) {
            return Some(Hold::Behind(ahead.blockage));
        } else if is_winmips64 {
            self.winmips64_hazard(flight)?
        } else {
            self.textbook_hazard(flight)?
        };
        Some(Hold::Hazard(hazard))
    }

    /// The latest instruction that holds one of the registers that `flight` wants.
    fn clash(
        &self,
        flight: &Flight,
        cause: Cause,
        wanted: SlotSet,
        held: impl Fn(&Flight) -> SlotSet,
    ) -> Option<Hazard> {
        self.flights.iter().rev().find_map(|other| {
            let register = Register::each(held(other) & wanted).next()?;
            Some((cause, Obstacle::Register(register, other.tag.age - flight.tag.age)))
        })
    }

    fn need(&self, flight: &Flight) -> Need {
        let decides = flight.class == Class::Branch && self.design.branch_stage == BranchStage::Id;
        if decides { Need::Decode } else { Need::Execute }
    }

    /// A RAW hazard on an instruction that has started.
    fn unready(&self, flight: &Flight, registers: SlotSet, need: Need) -> Option<Hazard> {
        self.clash(flight, Cause::Raw, registers, |other| {
            let is_forwarded = self.design.forwarding && !other.is_unforwarded;
            match (other.place, need) {
                (Place::Waiting, _) => 0,
                (Place::Memory | Place::WriteBack, Need::Memory) if self.design.forwarding => 0,
                (Place::WriteBack, Need::Execute) if is_forwarded => 0,
                (Place::Memory, Need::Execute) | (Place::WriteBack, Need::Decode) if is_forwarded => {
                    other.loaded
                }
                _ => other.unready,
            }
        })
    }

    fn unstarted(&self, flight: &Flight, registers: SlotSet, cause: Cause) -> Option<Hazard> {
        self.clash(flight, cause, registers, |other| only(other.place == Place::Waiting, other.writes))
    }

    fn textbook_hazard(&self, flight: &Flight) -> Option<Hazard> {
        // EduMIPS64 guards only the FPU's registers from a second write, but all the way to MEM.
        let (stored, guarded, last) = match self.design.interlocks {
            Interlocks::EduMips64 => (flight.stored & !FLOATS, flight.writes & FLOATS, Place::Memory),
            _ => (flight.stored, flight.writes, Place::Running),
        };
        self.unstarted(flight, flight.reads, Cause::Raw)
            .or_else(|| self.unready(flight, flight.reads & !stored, self.need(flight)))
            .or_else(|| self.unready(flight, stored, Need::Memory))
            .or_else(|| {
                self.clash(flight, Cause::Waw, guarded, |other| only(other.place <= last, other.writes))
            })
    }

    fn winmips64_hazard(&self, flight: &Flight) -> Option<Hazard> {
        let need = self.need(flight);
        // It goes by the fields of the word: a clash on rt is RAW, and one on rd is WAW. So a move
        // from the FPU, whose rd is its source, is back to front.
        let is_reversed = flight.class == Class::FloatMove && flight.writes & FLOATS == 0;
        let (sources, target) = match flight.class {
            Class::Branch => (flight.reads, 0),
            _ if is_reversed => (flight.writes, flight.reads),
            _ => (flight.reads, flight.writes),
        };
        self.unready(flight, only(need == Need::Decode || !self.design.forwarding, flight.reads), need)
            .or_else(|| self.unstarted(flight, sources, Cause::Raw))
            .or_else(|| {
                self.unstarted(flight, target, if flight.has_immediate { Cause::Raw } else { Cause::Waw })
            })
            .or_else(|| {
                self.clash(flight, Cause::War, target, |other| {
                    only(other.place == Place::Waiting, other.reads)
                })
            })
    }

    /// WinMIPS64 has one bit for each register, so when it forwards a result, it takes the register
    /// to be ready whatever else is still to write it, unless that has only just started.
    pub(super) fn share_ready_bits(&mut self) {
        let ready = self.flights.iter().fold(0, |ready, flight| match flight.place {
            Place::Memory => ready | flight.unready & !flight.loaded,
            Place::WriteBack => ready | flight.unready,
            _ => ready,
        });
        for index in 0..self.flights.len() {
            let Flight { place, left, unit, .. } = self.flights[index];
            if self.design.forwarding && place == Place::Running && left + 1 < self.latency(unit) {
                self.flights[index].unready &= !ready;
            }
        }
    }

    /// What keeps an instruction in its unit's first stage from starting in this cycle, in WinMIPS64.
    pub(super) fn hazard_in_execute(&self, flight: &Flight) -> Option<Hazard> {
        // What is produced in this very cycle is too late, as it is for a branch in ID.
        let raw = || {
            self.unready(flight, only(self.design.forwarding, flight.reads & !flight.stored), Need::Decode)
        };
        let in_units = |registers, cause| {
            let is_elsewhere = |other: &Flight| other.place == Place::Running && other.unit != flight.unit;
            self.clash(flight, cause, registers, |other| only(is_elsewhere(other), other.writes))
        };
        match flight.class {
            _ if self.need(flight) == Need::Decode => None,
            Class::FloatLoad => in_units(flight.writes, Cause::Waw).or_else(raw),
            Class::Store | Class::StoreMultiple => in_units(flight.stored, Cause::Raw).or_else(raw),
            Class::Load | Class::Branch => raw(),
            _ if flight.unit == Unit::Divider => raw(),
            _ => raw().or_else(|| in_units(flight.writes, Cause::Waw)),
        }
    }
}
