//! A set-associative cache of tags. A TLB is one too, whose lines are pages.

use serde::{Deserialize, Serialize};

use super::classify::{Classifier, Miss};
use crate::design::{CacheDesign, Replacement, TlbDesign, WritePolicy};
use crate::table::Table;

const EMPTY: u64 = u64::MAX;
const RECENT: usize = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CacheCounts {
    pub accesses: u64,
    pub writes: u64,
    pub compulsory: u64,
    pub capacity: u64,
    pub conflict: u64,
    pub write_backs: u64,
}

impl CacheCounts {
    pub fn misses(&self) -> u64 {
        self.compulsory + self.capacity + self.conflict
    }

    pub fn miss_rate(&self) -> f64 {
        self.misses() as f64 / self.accesses.max(1) as f64
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CacheAccess {
    pub address: u64,
    pub is_write: bool,
    pub miss: Option<Miss>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CacheLine {
    pub address: u64,
    pub tag: u64,
    pub is_dirty: bool,
}

/// What an access asks of the next level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Traffic {
    pub(super) misses: bool,
    pub(super) fills: bool,
    /// The address of the write itself, or of the dirty line that was replaced.
    pub(super) writes: Option<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cache {
    line_bits: u32,
    ways: usize,
    set_mask: u64,
    replacement: Replacement,
    write: WritePolicy,
    write_allocate: bool,
    pub(super) latency: u32,
    /// For each way of each set: the block that it holds, which is an address without its offset,
    /// the access that decides its turn to be replaced, and its place in the classifier.
    blocks: Vec<u64>,
    stamps: Vec<u64>,
    dirty: Vec<bool>,
    hints: Vec<u32>,
    /// The block of the last access and its place, if it is here.
    last: (u64, usize),
    random: u32,
    classifier: Classifier,
    counts: CacheCounts,
    /// How many accesses have been put in `recent`.
    noted: u64,
    recent: Table<CacheAccess, RECENT>,
}

impl Cache {
    pub(super) fn new(design: CacheDesign) -> Self {
        let CacheDesign { size, line, ways, replacement, write, write_allocate, latency } = design;
        let lines = (size / line) as usize;
        let ways = if ways == 0 { lines } else { ways as usize };
        Self {
            line_bits: line.ilog2(),
            ways,
            set_mask: (lines / ways) as u64 - 1,
            replacement,
            write,
            write_allocate,
            latency: latency.into(),
            blocks: vec![EMPTY; lines],
            stamps: vec![0; lines],
            dirty: vec![false; lines],
            hints: vec![0; lines],
            last: (EMPTY, 0),
            random: 1,
            classifier: Classifier::new(lines),
            counts: CacheCounts::default(),
            noted: 0,
            recent: Table::filled(CacheAccess::default()),
        }
    }

    pub(super) fn tlb(TlbDesign { entries, ways, replacement, latency }: TlbDesign, page_size: u32) -> Self {
        let design = CacheDesign { size: entries, line: 1, ways, replacement, latency, ..Default::default() };
        Self { line_bits: page_size.ilog2(), ..Self::new(design) }
    }

    pub fn counts(&self) -> CacheCounts {
        self.counts
    }

    pub fn sets(&self) -> usize {
        self.set_mask as usize + 1
    }

    pub fn line_size(&self) -> u64 {
        1 << self.line_bits
    }

    pub fn set_of(&self, address: u64) -> usize {
        (self.block(address) & self.set_mask) as usize
    }

    /// What each way of a set holds.
    pub fn lines(&self, set: usize) -> impl ExactSizeIterator<Item = Option<CacheLine>> {
        (set * self.ways..(set + 1) * self.ways).map(|place| {
            let block = Some(self.blocks[place]).filter(|&block| block != EMPTY)?;
            let (address, tag) = (block << self.line_bits, block >> self.set_mask.count_ones());
            Some(CacheLine { address, tag, is_dirty: self.dirty[place] })
        })
    }

    /// The last few accesses, oldest first. A run of fetches from one line shows as one.
    pub fn recent(&self) -> impl DoubleEndedIterator<Item = CacheAccess> {
        let end = self.noted;
        (end.saturating_sub(RECENT as u64)..end).map(|number| self.recent[number as usize % RECENT])
    }

    #[inline]
    pub(super) fn block(&self, address: u64) -> u64 {
        address >> self.line_bits
    }

    /// Counts a read of the line that was last read, and gives its latency.
    #[inline]
    pub(super) fn hit_again(&mut self) -> u32 {
        self.counts.accesses += 1;
        self.latency
    }

    #[inline(always)]
    pub(super) fn access(&mut self, address: u64, is_write: bool) -> Traffic {
        let (block, turn) = (self.block(address), self.noted as usize % RECENT);
        self.recent[turn] = CacheAccess { address, is_write, miss: None };
        (self.counts.accesses, self.noted) = (self.counts.accesses + 1, self.noted + 1);
        let mut traffic = Traffic::default();
        if block != self.last.0 && !self.find(block) {
            traffic = self.miss(block, is_write, turn);
        }
        if is_write {
            self.counts.writes += 1;
            if self.write == WritePolicy::Back && block == self.last.0 {
                self.dirty[self.last.1] = true;
            } else {
                traffic.writes = Some(address);
            }
        }
        traffic
    }

    #[inline]
    fn find(&mut self, block: u64) -> bool {
        let first = (block & self.set_mask) as usize * self.ways;
        let Some(way) = self.blocks[first..first + self.ways].iter().position(|&held| held == block) else {
            return false;
        };
        let place = first + way;
        if self.replacement == Replacement::Lru {
            self.stamps[place] = self.counts.accesses;
        }
        self.hints[place] = self.classifier.hit(block, self.hints[place]);
        self.last = (block, place);
        true
    }

    #[inline(never)]
    fn miss(&mut self, block: u64, is_write: bool, turn: usize) -> Traffic {
        let fills = !is_write || self.write_allocate;
        let (miss, hint) = self.classifier.miss(block, fills);
        self.recent[turn].miss = Some(miss);
        *match miss {
            Miss::Compulsory => &mut self.counts.compulsory,
            Miss::Capacity => &mut self.counts.capacity,
            Miss::Conflict => &mut self.counts.conflict,
        } += 1;
        if !fills {
            self.last.0 = EMPTY;
            return Traffic { misses: true, ..Traffic::default() };
        }
        let place = self.victim((block & self.set_mask) as usize * self.ways);
        let writes = std::mem::take(&mut self.dirty[place]).then(|| self.blocks[place] << self.line_bits);
        self.counts.write_backs += u64::from(writes.is_some());
        (self.blocks[place], self.stamps[place], self.hints[place]) = (block, self.counts.accesses, hint);
        self.last = (block, place);
        Traffic { misses: true, fills, writes }
    }

    /// An empty way has the oldest stamp of all.
    fn victim(&mut self, first: usize) -> usize {
        let oldest = (first..first + self.ways).min_by_key(|&place| self.stamps[place]).unwrap_or(first);
        if self.replacement != Replacement::Random || self.blocks[oldest] == EMPTY {
            return oldest;
        }
        self.random = self.random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        first + (self.random >> 16) as usize % self.ways
    }
}
