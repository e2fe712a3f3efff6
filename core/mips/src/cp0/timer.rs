//! Count and Compare. Count is worked out from the clock when it is read.

use orrery_isa::{Cycles, NEVER};
use serde::{Deserialize, Serialize};

use crate::{Cp0, Mips, cause};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Timer {
    /// The tick at which Count had the value in its slot.
    origin: u64,
    /// When Count next raises the interrupt.
    pub(crate) deadline: Cycles,
}

impl Timer {
    pub(crate) const CYCLES_PER_TICK: Cycles = 2;
}

impl Mips {
    #[inline]
    pub(crate) fn count(&self, now: Cycles) -> u32 {
        let stopped = self[Cp0::Cause] & cause::DC != 0;
        let ticks = if stopped { 0 } else { (now / Timer::CYCLES_PER_TICK).wrapping_sub(self.timer.origin) };
        self[Cp0::Count].wrapping_add(ticks) as u32
    }

    pub(super) fn set_count(&mut self, count: u32, now: Cycles) {
        self[Cp0::Count] = count.into();
        self.timer.origin = now / Timer::CYCLES_PER_TICK;
        self.schedule_timer(now);
    }

    pub(super) fn acknowledge_timer(&mut self, now: Cycles) {
        self[Cp0::Cause] &= !cause::TI;
        self.update_interrupts();
        self.schedule_timer(now);
    }

    #[inline]
    pub(crate) fn run_timer(&mut self, now: Cycles) {
        if now >= self.timer.deadline {
            self[Cp0::Cause] |= cause::TI;
            self.update_interrupts();
            self.schedule_timer(now);
        }
    }

    fn schedule_timer(&mut self, now: Cycles) {
        // The interrupt comes when Count *becomes* Compare, so equal values are a whole turn apart.
        let ticks = u64::from((self[Cp0::Compare] as u32).wrapping_sub(self.count(now)).wrapping_sub(1)) + 1;
        self.timer.deadline = match self[Cp0::Cause] & (cause::DC | cause::TI) {
            0 => (now / Timer::CYCLES_PER_TICK + ticks).saturating_mul(Timer::CYCLES_PER_TICK),
            _ => NEVER,
        };
    }
}
