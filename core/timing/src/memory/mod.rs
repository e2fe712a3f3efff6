//! The caches and TLBs between a core and its memory, and what an access to them costs.

mod cache;
mod classify;

use std::collections::VecDeque;

use orrery_isa::Cycles;
use orrery_isa::observe::{Retired, Transfer};
use orrery_memory::AccessKind;
use serde::{Deserialize, Serialize};

pub use cache::{Cache, CacheAccess, CacheCounts, CacheLine};
pub use classify::Miss;

use crate::design::Memory;

/// The cycles that an instruction's fetch, or its loads and stores, add to it.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Delay {
    pub(crate) tlb: u32,
    pub(crate) cache: u32,
}

impl Delay {
    #[inline]
    pub(crate) fn total(self) -> Cycles {
        Cycles::from(self.tlb) + Cycles::from(self.cache)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Hierarchy {
    l1i: Option<Cache>,
    l1d: Option<Cache>,
    l2: Option<Cache>,
    itlb: Option<Cache>,
    dtlb: Option<Cache>,
    l2tlb: Option<Cache>,
    memory_latency: u32,
    walk_latency: u32,
    write_buffer: usize,
    /// When each write in the buffer will be done.
    writes: VecDeque<Cycles>,
}

impl Hierarchy {
    pub(crate) fn new(design: Memory) -> Self {
        let design = if design.perfect_caches { Memory::default() } else { design };
        let tlb = |tlb| Cache::tlb(tlb, design.page_size);
        Self {
            l1i: design.l1i.map(Cache::new),
            l1d: design.l1d.map(Cache::new),
            l2: design.l2.map(Cache::new),
            itlb: design.itlb.map(tlb),
            dtlb: design.dtlb.map(tlb),
            l2tlb: design.l2tlb.map(tlb),
            memory_latency: design.memory_latency.into(),
            walk_latency: design.walk_latency.into(),
            write_buffer: design.write_buffer.into(),
            writes: VecDeque::new(),
        }
    }

    pub(crate) fn caches(&self) -> impl Iterator<Item = (&'static str, &Cache)> {
        let caches = [&self.l1i, &self.l1d, &self.l2, &self.itlb, &self.dtlb, &self.l2tlb];
        let names = ["l1i", "l1d", "l2", "itlb", "dtlb", "l2tlb"];
        names.into_iter().zip(caches).filter_map(|(name, cache)| Some((name, cache.as_ref()?)))
    }

    #[inline]
    pub(crate) fn fetch(&mut self, instruction: &Retired<'_>) -> Delay {
        let mut delay = Delay::default();
        if let Some(tlb) = &mut self.itlb {
            let address = in_space(instruction.pc, instruction.registers.space);
            delay.tlb = tlb.latency;
            if tlb.access(address, false).fills {
                delay.tlb += self.refill_tlb(address);
            }
        }
        if let Some(cache) = &mut self.l1i {
            delay.cache = cache.latency;
            if cache.access(instruction.physical_pc, false).fills {
                delay.cache += self.second_level(instruction.physical_pc, false);
            }
        }
        delay
    }

    /// An instruction looks once at each line and page, however many parts of it it moves. Gives
    /// the first level's misses too.
    #[inline]
    pub(crate) fn transfer(&mut self, instruction: &Retired<'_>, now: Cycles) -> (Delay, u64) {
        let (mut delay, mut misses) = (Delay::default(), 0);
        let (mut last_page, mut last_line) = (None, None);
        for &Transfer { kind, address, physical, size, is_device, .. } in instruction.transfers {
            let (address, extent) =
                (in_space(address, instruction.registers.space), u64::from(size.max(1) - 1));
            for address in [address, address.wrapping_add(extent)] {
                let Some(tlb) = &mut self.dtlb else { break };
                if last_page.replace(tlb.block(address)) != Some(tlb.block(address)) {
                    delay.tlb += tlb.latency;
                    if tlb.access(address, false).fills {
                        delay.tlb += self.refill_tlb(address);
                    }
                }
            }
            let Some(cache) = self.l1d.as_ref().filter(|_| !is_device) else { continue };
            let line_size = cache.line_size();
            for line in cache.block(physical)..cache.block(physical + extent) + 1 {
                if last_line.replace(line) != Some(line) {
                    let (address, is_write) = (physical.max(line * line_size), kind == AccessKind::Write);
                    let (cycles, missed) = self.data(address, is_write, now + delay.total());
                    delay.cache += cycles;
                    misses += u64::from(missed);
                }
            }
        }
        (delay, misses)
    }

    #[inline]
    fn data(&mut self, address: u64, is_write: bool, now: Cycles) -> (u32, bool) {
        let Some(cache) = &mut self.l1d else { return (0, false) };
        let (latency, misses) = (cache.latency, cache.counts().misses());
        let traffic = cache.access(address, is_write);
        if traffic == Default::default() {
            return (latency, false);
        }
        let missed = cache.counts().misses() != misses;
        let fill = if traffic.fills { self.second_level(address, false) } else { 0 };
        let write = traffic.writes.map_or(0, |address| self.second_level(address, true));
        let (awaited, buffered) = if is_write { (0, fill + write) } else { (fill, write) };
        (latency + awaited + self.buffer(buffered, now + Cycles::from(awaited)), missed)
    }

    /// Queues work that the core need not wait for, and gives how long it waits for room.
    fn buffer(&mut self, cycles: u32, now: Cycles) -> u32 {
        if cycles == 0 {
            return 0;
        }
        while self.writes.pop_front_if(|done| *done <= now).is_some() {}
        self.writes.push_back(self.writes.back().map_or(now, |&done| done) + Cycles::from(cycles));
        let is_full = self.writes.len() > self.write_buffer;
        self.writes.pop_front_if(|_| is_full).map_or(0, |done| (done - now) as u32)
    }

    fn second_level(&mut self, address: u64, is_write: bool) -> u32 {
        let Some(cache) = &mut self.l2 else { return self.memory_latency };
        let traffic = cache.access(address, is_write);
        cache.latency + self.memory_latency * (u32::from(traffic.fills) + u32::from(traffic.writes.is_some()))
    }

    fn refill_tlb(&mut self, address: u64) -> u32 {
        let Some(tlb) = &mut self.l2tlb else { return self.walk_latency };
        tlb.latency + if tlb.access(address, false).fills { self.walk_latency } else { 0 }
    }
}

/// Each address space has the lower half of the addresses to itself, and all share the upper.
#[inline]
fn in_space(address: u64, space: u32) -> u64 {
    if address as i64 >= 0 { address ^ u64::from(space) << 48 } else { address }
}
