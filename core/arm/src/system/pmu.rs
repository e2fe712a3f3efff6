//! The performance monitors: the cycle counter, and event counters for cycles, instructions and
//! software increments. They catch up with the clock when something looks at them.

use orrery_isa::timing::TICKS_PER_CYCLE;
use orrery_isa::{Cycles, NEVER};
use serde::{Deserialize, Serialize};

use super::SystemRegister as R;
use crate::Level;

pub(super) const EVENT_COUNTERS: usize = 6;
/// The cycle counter's number in PMSELR and in the masks.
const CYCLE_COUNTER: usize = 31;
const ALL_COUNTERS: u32 = 1 << CYCLE_COUNTER | ((1 << EVENT_COUNTERS) - 1);

// PMCR.
const ENABLE: u64 = 1;
const RESET_EVENTS: u64 = 1 << 1;
const RESET_CYCLES: u64 = 1 << 2;
const DIVIDE: u64 = 1 << 3;
const LONG_CYCLES: u64 = 1 << 6;
const IDENTITY: u64 = 0x4103_0000 | (EVENT_COUNTERS as u64) << 11;

// PMUSERENR.
const EL0_EVERYTHING: u64 = 1;
const EL0_INCREMENT: u64 = 1 << 1;
const EL0_READ_CYCLES: u64 = 1 << 2;
const EL0_READ_EVENTS: u64 = 1 << 3;

// PMEVTYPER.
const NOT_AT_EL1: u32 = 1 << 31;
const NOT_AT_EL0: u32 = 1 << 30;
const EVENT: u32 = 0x3ff;
const SOFTWARE_INCREMENT: u32 = 0x00;
const INSTRUCTIONS: u32 = 0x08;
const CYCLES: u32 = 0x11;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Counter {
    value: u64,
    filter: u32,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Pmu {
    control: u64,
    el0_rights: u64,
    selected: u8,
    enabled: u32,
    interrupts: u32,
    overflowed: u32,
    /// The event counters, then the cycle counter.
    counters: [Counter; EVENT_COUNTERS + 1],
    /// The cycle and the instruction up to which they have counted.
    cycle: Cycles,
    instruction: u64,
}

fn place(number: usize) -> usize {
    number.min(EVENT_COUNTERS)
}

impl Pmu {
    #[inline]
    pub(crate) fn is_enabled(&self) -> bool {
        self.control & ENABLE != 0
    }

    pub(super) fn interrupt(&self) -> bool {
        self.is_enabled() && self.interrupts & self.overflowed != 0
    }

    /// The number and event of each counter among `mask` that counts at this level.
    fn counting(&self, mask: u32, level: Level) -> impl Iterator<Item = (usize, u32)> + use<> {
        let (counters, mask) = (self.counters, if self.is_enabled() { mask & self.enabled } else { 0 });
        let excluded = if level == Level::El0 { NOT_AT_EL0 } else { NOT_AT_EL1 };
        (0..EVENT_COUNTERS).chain([CYCLE_COUNTER]).filter_map(move |number| {
            let filter = counters[place(number)].filter;
            let event = if number == CYCLE_COUNTER { CYCLES } else { filter & EVENT };
            (mask >> number & 1 != 0 && filter & excluded == 0).then_some((number, event))
        })
    }

    /// The log of the cycles that make one count.
    fn divider(&self, number: usize) -> u32 {
        if number == CYCLE_COUNTER && self.control & (DIVIDE | LONG_CYCLES) == DIVIDE { 6 } else { 0 }
    }

    /// How much a counter can gain without overflowing.
    fn room(&self, number: usize) -> u64 {
        let room = !self.counters[place(number)].value;
        if number == CYCLE_COUNTER && self.control & LONG_CYCLES != 0 { room } else { room & 0xffff_ffff }
    }

    fn add(&mut self, number: usize, amount: u64) {
        self.overflowed |= u32::from(amount > self.room(number)) << number;
        self.set(number, self.counters[place(number)].value.wrapping_add(amount));
    }

    fn set(&mut self, number: usize, value: u64) {
        self.counters[place(number)].value =
            if number == CYCLE_COUNTER { value } else { value & 0xffff_ffff };
    }

    /// Counts what has happened since last time, all of it at `level`.
    pub(crate) fn advance(&mut self, cycle: Cycles, instruction: u64, level: Level) {
        for (number, event) in self.counting(ALL_COUNTERS, level) {
            let divider = self.divider(number);
            match event {
                CYCLES => self.add(number, (cycle >> divider).saturating_sub(self.cycle >> divider)),
                INSTRUCTIONS => self.add(number, instruction.saturating_sub(self.instruction)),
                _ => {}
            }
        }
        (self.cycle, self.instruction) = (cycle, instruction);
    }

    /// The soonest that an interrupt could come. For instructions that may be too soon, and then
    /// the question is asked again.
    pub(super) fn next_overflow(&self, level: Level) -> Cycles {
        let overflows = self.counting(self.interrupts & !self.overflowed, level).map(|(number, event)| {
            let (counts, divider) = (self.room(number).saturating_add(1), self.divider(number));
            match event {
                CYCLES => (self.cycle >> divider).saturating_add(counts).saturating_mul(1 << divider),
                INSTRUCTIONS => self.cycle.saturating_add(counts / TICKS_PER_CYCLE),
                _ => NEVER,
            }
        });
        overflows.min().unwrap_or(NEVER)
    }

    pub(super) fn allows_el0(&self, register: R, read: bool) -> bool {
        let right = match (register.series().0, read) {
            (R::PMUSERENR_EL0, _) => return true,
            (R::PMSWINC_EL0, false) => EL0_INCREMENT,
            (R::PMCCNTR_EL0, true) => EL0_READ_CYCLES,
            (R::PMXEVCNTR_EL0 | R::PMEVCNTR0_EL0, true) | (R::PMSELR_EL0, _) => EL0_READ_EVENTS,
            _ => 0,
        };
        self.el0_rights & (EL0_EVERYTHING | right) != 0
    }

    /// Names each counter's value and filter alike, as the first of a series and a number.
    fn resolve(&self, register: R) -> (R, usize) {
        match (register, usize::from(self.selected)) {
            (R::PMCCNTR_EL0, _) => (R::PMEVCNTR0_EL0, CYCLE_COUNTER),
            (R::PMCCFILTR_EL0, _) => (R::PMEVTYPER0_EL0, CYCLE_COUNTER),
            (R::PMXEVCNTR_EL0, number @ ..EVENT_COUNTERS) => (R::PMEVCNTR0_EL0, number),
            (R::PMXEVTYPER_EL0, number @ (..EVENT_COUNTERS | CYCLE_COUNTER)) => (R::PMEVTYPER0_EL0, number),
            _ => register.series(),
        }
    }

    pub(super) fn read(&self, register: R) -> Option<u64> {
        Some(match self.resolve(register) {
            (R::PMCR_EL0, _) => IDENTITY | self.control,
            (R::PMUSERENR_EL0, _) => self.el0_rights,
            (R::PMSELR_EL0, _) => self.selected.into(),
            (R::PMCNTENSET_EL0 | R::PMCNTENCLR_EL0, _) => self.enabled.into(),
            (R::PMINTENSET_EL1 | R::PMINTENCLR_EL1, _) => self.interrupts.into(),
            (R::PMOVSSET_EL0 | R::PMOVSCLR_EL0, _) => self.overflowed.into(),
            (R::PMEVCNTR0_EL0, number) => self.counters[place(number)].value,
            (R::PMEVTYPER0_EL0, number) => self.counters[place(number)].filter.into(),
            (R::PMCEID0_EL0, _) => 1 << SOFTWARE_INCREMENT | 1 << INSTRUCTIONS | 1 << CYCLES,
            (R::PMCEID1_EL0 | R::PMXEVCNTR_EL0 | R::PMXEVTYPER_EL0, _) => 0,
            _ => return None,
        })
    }

    pub(super) fn write(&mut self, register: R, value: u64, level: Level) -> Option<()> {
        let mask = value as u32 & ALL_COUNTERS;
        match self.resolve(register) {
            (R::PMCR_EL0, _) => {
                self.control = value & 0x79;
                for (place, counter) in self.counters.iter_mut().enumerate() {
                    if value & if place < EVENT_COUNTERS { RESET_EVENTS } else { RESET_CYCLES } != 0 {
                        counter.value = 0;
                    }
                }
            }
            (R::PMUSERENR_EL0, _) => self.el0_rights = value & 0xf,
            (R::PMSELR_EL0, _) => self.selected = value as u8 & 31,
            (R::PMCNTENSET_EL0, _) => self.enabled |= mask,
            (R::PMCNTENCLR_EL0, _) => self.enabled &= !mask,
            (R::PMINTENSET_EL1, _) => self.interrupts |= mask,
            (R::PMINTENCLR_EL1, _) => self.interrupts &= !mask,
            (R::PMOVSSET_EL0, _) => self.overflowed |= mask,
            (R::PMOVSCLR_EL0, _) => self.overflowed &= !mask,
            (R::PMEVCNTR0_EL0, number) => self.set(number, value),
            (R::PMEVTYPER0_EL0, number) => {
                let writable = NOT_AT_EL1 | NOT_AT_EL0 | if number == CYCLE_COUNTER { 0 } else { EVENT };
                self.counters[place(number)].filter = value as u32 & writable;
            }
            (R::PMSWINC_EL0, _) => {
                let incremented =
                    self.counting(mask, level).filter(|&(_, event)| event == SOFTWARE_INCREMENT);
                incremented.for_each(|(number, _)| self.add(number, 1));
            }
            (R::PMXEVCNTR_EL0 | R::PMXEVTYPER_EL0, _) => {}
            _ => return None,
        }
        Some(())
    }
}
