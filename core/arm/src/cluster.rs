//! What the cores of a cluster do to one another.

use orrery_isa::Guest;
use orrery_memory::Memory;

use crate::Arm;
use crate::mmu::Invalidation;
use crate::slots::{MONITOR, MONITOR_OPEN};

#[derive(Clone, Copy)]
pub enum Broadcast {
    Event,
    Invalidation(Invalidation),
}

impl Arm {
    /// To every core, this one too.
    pub(crate) fn send(&mut self, broadcast: Broadcast, memory: &mut Memory) {
        self.obey(broadcast, memory);
        self.outbox = Some(broadcast).filter(|_| self.config.cores > 1);
    }

    #[inline]
    pub(crate) fn obey(&mut self, broadcast: Broadcast, memory: &mut Memory) {
        match broadcast {
            Broadcast::Event => self.receive_event(),
            Broadcast::Invalidation(invalidation) => self.invalidate(invalidation, memory),
        }
    }

    /// The physical address for the global monitor to watch. One that is no longer mapped is lost.
    pub(crate) fn share_monitor(&mut self, memory: &Memory) -> Option<u64> {
        let address = Some(self.registers[MONITOR]).filter(|&address| address != MONITOR_OPEN)?;
        self.locate(address, memory).inspect_err(|_| self.lose_reservation()).ok()
    }
}
