//! Which entry Random names next. The architecture leaves that open, and each refill saved is an
//! exception saved.
//!
//! Random goes round the entries, a step for each `tlbwr`. Hits cannot count, since the flat table
//! hides them, but a page that returns soon after its eviction must be a busy one, and Random then
//! passes over it for some rounds. CPython under Linux takes a third of the refills that it does
//! with plain rotation or a random choice.

use serde::{Deserialize, Serialize};
use serde_big_array::BigArray;

use super::tlb::{BUCKETS, bucket};
use crate::Config;

/// A page is busy if it returns within this many refills.
const SOON: u32 = 16;
const MOST_ROUNDS: u8 = 15;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct History {
    evicted_at: u32,
    /// How long the page was last spared. That doubles while it keeps returning.
    rounds: u8,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Replacement {
    refills: u32,
    /// For each entry, how many more times Random passes over it.
    #[serde(with = "BigArray")]
    spared: [u8; *Config::TLB_ENTRIES.end()],
    /// Pages in one [`bucket`] share a history.
    #[serde(with = "BigArray")]
    history: [History; BUCKETS],
}

impl Default for Replacement {
    fn default() -> Self {
        Self { refills: SOON, spared: [0; _], history: [History::default(); _] }
    }
}

impl Replacement {
    /// Notes that the entry at `index` now maps the address `new` in place of `old`.
    #[inline]
    pub(super) fn refilled(&mut self, index: u64, old: u64, new: u64) {
        self.refills = self.refills.wrapping_add(1);
        let history = &mut self.history[bucket(new)];
        let busy = self.refills.wrapping_sub(history.evicted_at) <= SOON;
        history.rounds = if busy { (history.rounds << 1 | 1).min(MOST_ROUNDS) } else { 0 };
        self.spared[index as usize] = history.rounds;
        self.history[bucket(old)].evicted_at = self.refills;
    }

    /// The first entry after `index` that is not spared, going down from `last` to `wired`.
    #[inline]
    pub(super) fn next(&mut self, mut index: u64, wired: u64, last: u64) -> u64 {
        loop {
            index = if index > wired { index - 1 } else { last };
            match &mut self.spared[index as usize] {
                0 => return index,
                rounds => *rounds -= 1,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn busy_pages_outlast_a_stream_of_others() {
        const BUSY: u64 = 32;
        const STREAM: u64 = 10_000;
        let (mut replacement, mut entries, mut random) = (Replacement::default(), [u64::MAX; 64], 63);
        let mut refills = 0;
        for fresh in 0..STREAM {
            for page in (0..BUSY).chain([BUSY + fresh % 400]).map(|pair| pair << 13) {
                if !entries.contains(&page) {
                    replacement.refilled(random, entries[random as usize], page);
                    entries[random as usize] = page;
                    random = replacement.next(random, 0, 63);
                    refills += 1;
                }
            }
        }
        // Plain rotation would evict each busy page once for every 32 fresh ones, and double this.
        assert!((STREAM..STREAM * 6 / 5).contains(&refills), "{refills} refills");
    }
}
