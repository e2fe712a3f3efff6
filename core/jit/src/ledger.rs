//! Counts each region's runs and time, when that is switched on.
//!
//! A counting region calls one routine on entry. The budget is exact between regions, so what it has
//! lost since the last such call belongs to the region that made that one.

use std::cell::Cell;

use crate::{RegionId, budget};

#[derive(Clone, Default)]
pub(crate) struct Tally {
    pub(crate) runs: Cell<u64>,
    pub(crate) ticks: Cell<u64>,
    pub(crate) instructions: Cell<u64>,
}

/// Generated code writes the cells.
#[derive(Default)]
pub(crate) struct Ledger {
    pub(crate) is_open: bool,
    /// The budget when the running region was entered, and [its place](Self::place).
    pub(crate) mark: Cell<i64>,
    pub(crate) running: Cell<usize>,
    /// The address of `tallies`.
    pub(crate) first: usize,
    /// The first is nobody's: it takes what is charged before any region has been entered.
    tallies: Vec<Tally>,
}

impl Ledger {
    /// How many bytes into the tallies the region's is.
    pub(crate) fn place(region: RegionId) -> usize {
        (region.index() + 1) * size_of::<Tally>()
    }

    pub(crate) fn add(&mut self, region: RegionId) {
        if self.is_open {
            self.tallies.resize(region.index() + 2, Tally::default());
            self.first = self.tallies.as_ptr().expose_provenance();
        }
    }

    pub(crate) fn tally(&self, region: RegionId) -> Option<&Tally> {
        self.tallies.get(region.index() + 1)
    }

    /// Generated code has returned with this budget.
    #[cold]
    pub(crate) fn settle(&self, left: i64) {
        let running = self.running.take() / size_of::<Tally>();
        if running != 0 {
            let (tally, (ticks, instructions)) =
                (&self.tallies[running], budget::used(self.mark.get(), left));
            tally.ticks.update(|sum| sum + ticks);
            tally.instructions.update(|sum| sum + instructions);
        }
    }

    pub(crate) fn clear(&mut self) {
        self.tallies.clear();
    }
}
