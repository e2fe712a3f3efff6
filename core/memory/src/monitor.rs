//! The global exclusive monitor. The running core's own monitor is a register, which no other core
//! can touch meanwhile; this keeps the reservations of those that wait for their turn.

use std::ops::Range;

use crate::{Frame, RamAddress};

/// The bytes that one reservation covers.
const GRANULE: usize = 64;

#[derive(Default)]
pub(crate) struct Monitor {
    /// For each core, the start of its granule.
    granules: Vec<Option<RamAddress>>,
}

fn overlaps(granule: Option<RamAddress>, range: &Range<usize>) -> bool {
    granule.is_some_and(|RamAddress(start)| start < range.end && range.start < start + GRANULE)
}

impl Monitor {
    /// Gives what the core held before.
    pub(crate) fn reserve(&mut self, core: usize, at: Option<RamAddress>) -> Option<RamAddress> {
        self.granules.resize(self.granules.len().max(core + 1), None);
        std::mem::replace(&mut self.granules[core], at.map(|at| RamAddress(at.0 & !(GRANULE - 1))))
    }

    pub(crate) fn held_by(&self, core: usize) -> Option<RamAddress> {
        self.granules.get(core).copied()?
    }

    pub(crate) fn covers(&self, at: RamAddress, length: usize) -> bool {
        self.granules.iter().any(|&granule| overlaps(granule, &(at.0..at.0 + length)))
    }

    pub(crate) fn covers_part_of(&self, frame: Frame) -> bool {
        self.granules.iter().flatten().any(|granule| granule.frame() == frame)
    }

    pub(crate) fn note_write(&mut self, at: RamAddress, length: usize) {
        for granule in self.granules.iter_mut().filter(|it| overlaps(**it, &(at.0..at.0 + length))) {
            *granule = None;
        }
    }
}
