//! Waiting for an interrupt or an event, and being off.

use orrery_isa::{Guest, World};
use orrery_memory::{Memory, Scope};
use serde::{Deserialize, Serialize};

use crate::slots::{EVENT, INTERRUPTS, SCTLR_EL1};
use crate::system::sctlr;
use crate::{Arm, Exception, Level};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Sleep {
    Interrupt,
    /// It also ends at a masked interrupt, as the architecture allows.
    Event,
    Off,
}

impl Arm {
    pub fn is_off(&self) -> bool {
        self.sleep == Sleep::Off
    }

    /// Nothing wakes it.
    pub fn power_off(&mut self) {
        self.stand_by();
        self.sleep = Sleep::Off;
    }

    /// Starts as from reset, but at `entry`.
    pub fn power_on(&mut self, entry: u64, memory: &mut Memory) {
        let lines = self.registers[INTERRUPTS];
        *self = Self::new(self.config);
        (self.registers.pc, self.registers[INTERRUPTS]) = (entry, lines);
        memory.invalidate(Scope::Core);
    }

    /// Sleeps until an interrupt. It lets go of the monitor, which would slow the other cores' stores.
    pub fn stand_by(&mut self) {
        self.timers.forget_event();
        self.clear_exclusive();
        (self.sleep, self.registers.waiting) = (Sleep::Interrupt, true);
    }

    pub(crate) fn wait_for_interrupt(&mut self) -> Result<(), Exception> {
        self.timers.forget_event();
        if self.would_sleep(sctlr::NTWI)? {
            self.stand_by();
        }
        Ok(())
    }

    pub(crate) fn wait_for_event(&mut self, world: &World<'_>) -> Result<(), Exception> {
        if std::mem::take(&mut self.registers[EVENT]) != 0 {
            return Ok(());
        }
        self.timers.forget_event();
        if self.would_sleep(sctlr::NTWE)? {
            (self.sleep, self.registers.waiting) = (Sleep::Event, true);
        }
        self.timers.await_event(world.now);
        self.update_outputs(world.now);
        Ok(())
    }

    /// It ends a `wfe`, or else is kept for the next.
    pub(crate) fn receive_event(&mut self) {
        if self.registers.waiting && self.sleep == Sleep::Event {
            self.registers.waiting = false;
        } else {
            self.registers[EVENT] = 1;
        }
    }

    fn would_sleep(&self, el0_permission: u64) -> Result<bool, Exception> {
        if self.wakes() || self.registers.mode.is_stepping() {
            return Ok(false);
        }
        if self.pstate.level == Level::El0 && self.registers[SCTLR_EL1] & el0_permission == 0 {
            return Err(Exception::WaitTrapped { event: el0_permission == sctlr::NTWE });
        }
        Ok(true)
    }
}
