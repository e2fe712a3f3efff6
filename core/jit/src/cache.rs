//! The compiled regions: finding them, linking them and taking them away.

use std::io;
use std::ops::Range;

use orrery_isa::Mode;
use orrery_memory::Frame;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Beacon;
use crate::allocate::Location;
use crate::backend::Emitted;
use crate::buffer::Buffer;
use crate::frontend::Plan;
use crate::ir::Variable;
use crate::jump_cache::JumpCache;
use crate::site::Site;
use crate::x64::{self, Features, Routines};

/// Where a region starts. The address space is no part of it, so code outlives a context switch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub pc: u64,
    pub mode: Mode,
    pub frame: Frame,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegionId(pub(crate) u32);

pub(crate) struct Region {
    pub(crate) key: Key,
    pub(crate) salt: u32,
    pub(crate) longest: u32,
    /// Its place in the buffer. The first entry checks its page; `entry` comes after that.
    pub(crate) code: Range<u32>,
    pub(crate) entry: u32,
    pub(crate) cold_start: u32,
    pub(crate) constants: Box<[u64]>,
    pub(crate) unsaved: Box<[(Variable, Location)]>,
    /// The guest code, from which the IR can be built again for display. A dead region has none.
    pub(crate) plan: Option<Box<Plan>>,
    pub(crate) incoming: SmallVec<[u32; 4]>,
}

/// A rewritable jump out of a region.
pub(crate) struct Link {
    pub(crate) from: RegionId,
    pub(crate) pc: u64,
    /// The frame that `pc` is known to be in whenever the jump is taken.
    pub(crate) frame: Option<Frame>,
    /// Where the jump ends, and where it goes while it is not joined to a region.
    pub(crate) end: u32,
    pub(crate) stub: u32,
}

pub(crate) struct Cache {
    pub(crate) buffer: Buffer,
    pub(crate) beacon: Beacon,
    pub(crate) routines: Routines,
    pub(crate) jumps: JumpCache,
    pub(crate) regions: Vec<Region>,
    pub(crate) sites: Vec<Site>,
    pub(crate) links: Vec<Link>,
    by_key: FxHashMap<Key, RegionId>,
    by_frame: FxHashMap<Frame, Vec<RegionId>>,
    /// Where regions start in the buffer, and where the next one will.
    first: usize,
    pub(crate) next: usize,
}

impl Cache {
    /// `size` is the room for regions.
    pub(crate) fn new(size: usize, features: Features, beacon: Beacon) -> io::Result<Self> {
        let (routines, code) = Routines::generate(features);
        let first = code.len().next_multiple_of(64);
        let mut buffer = Buffer::new(first + size)?;
        buffer.write(0, &code);
        Ok(Self {
            jumps: JumpCache::new(buffer.address(routines.leave_to_dispatch)),
            buffer,
            beacon,
            routines,
            regions: Vec::new(),
            sites: Vec::new(),
            links: Vec::new(),
            by_key: FxHashMap::default(),
            by_frame: FxHashMap::default(),
            first,
            next: first,
        })
    }

    #[inline]
    pub(crate) fn find(&self, key: Key) -> Option<RegionId> {
        self.by_key.get(&key).copied()
    }

    #[inline]
    pub(crate) fn region(&self, id: RegionId) -> &Region {
        &self.regions[id.0 as usize]
    }

    pub(crate) fn has_room_for(&self, emitted: &Emitted) -> bool {
        self.next + emitted.code.len() <= self.buffer.bytes().len() && self.jumps.has_salt_left()
    }

    /// The code was emitted for this place, and for the next numbers of regions, sites and links.
    pub(crate) fn add(&mut self, region: Region, emitted: Emitted) -> RegionId {
        let id = RegionId(self.regions.len() as u32);
        self.buffer.write(self.next, &emitted.code);
        self.next += emitted.code.len();
        self.buffer.grown_to(self.next);
        self.sites.extend(emitted.sites);
        self.links.extend(emitted.links);
        self.by_key.insert(region.key, id);
        for &(_, frame) in region.plan.iter().flat_map(|plan| &plan.pages) {
            self.by_frame.entry(frame).or_default().push(id);
        }
        self.regions.push(region);
        id
    }

    /// Joins a link that was just taken to the region that it led to.
    pub(crate) fn join(&mut self, link_id: u32, id: RegionId) {
        let (link, region) = (&self.links[link_id as usize], self.region(id));
        if (link.pc, self.region(link.from).key.mode) == (region.key.pc, region.key.mode) {
            let target = if link.frame == Some(region.key.frame) { region.entry } else { region.code.start };
            self.aim(link.end, target);
            self.regions[id.0 as usize].incoming.push(link_id);
        }
    }

    fn aim(&mut self, end: u32, target: u32) {
        let (position, bytes) = x64::jump_patch(end as usize, target as usize);
        self.buffer.write(position, &bytes);
    }

    /// Sends all that jumps straight to the region back to the dispatcher.
    pub(crate) fn cut_off(&mut self, id: RegionId) {
        let region = &mut self.regions[id.0 as usize];
        self.jumps.remove(region.key.pc, region.salt);
        for link in std::mem::take(&mut region.incoming) {
            let Link { end, stub, .. } = self.links[link as usize];
            self.aim(end, stub);
        }
    }

    pub(crate) fn remove(&mut self, id: RegionId) {
        let region = &mut self.regions[id.0 as usize];
        if region.plan.take().is_some() {
            (region.constants, region.unsaved) = Default::default();
            self.by_key.remove(&region.key);
            self.cut_off(id);
        }
    }

    pub(crate) fn remove_frame(&mut self, frame: Frame) {
        self.by_frame.remove(&frame).into_iter().flatten().for_each(|id| self.remove(id));
    }

    pub(crate) fn clear(&mut self) {
        self.regions.drain(..).for_each(|region| self.jumps.remove(region.key.pc, region.salt));
        self.jumps.forget_modes();
        self.sites.clear();
        self.links.clear();
        self.by_key.clear();
        self.by_frame.clear();
        self.next = self.first;
    }
}
