//! The flat page table. Its layout is public because generated code reads it.
//!
//! A table has a fixed size and is indexed by the low bits of the page number. An access hits when
//! `address - tag`, its offset in the page, leaves room for its length: one comparison checks the
//! page, the permission and that no boundary is crossed. Each recent address space has a table for
//! every privilege, one after another, so neither a system call nor a context switch flushes any.

use bytemuck::{Pod, Zeroable};
use memmap2::MmapMut;

use crate::ram::reserve;
use crate::{Frame, MemoryError, PAGE_BITS, PAGE_MASK, PAGE_SIZE, Permissions, Privilege, Scope};

pub const INDEX_BITS: u32 = 16;
const ENTRIES: usize = 1 << INDEX_BITS;
const SPACE_ENTRIES: usize = ENTRIES * Privilege::ALL.len();
const SPACES: usize = 16;
/// The address bits that an entry's position implies.
const IMPLIED: u64 = (1 << (INDEX_BITS + PAGE_BITS)) - 1;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Entry {
    /// The virtual page, if it may be read.
    pub read_tag: u64,
    pub write_tag: u64,
    /// Added to a virtual address, gives the host's.
    pub addend: u64,
    /// [`fetch_key`], if the page may be executed, or zero.
    pub fetch_key: u64,
}

/// Names a virtual page and its frame in one word, so that one comparison guards a jump to it.
#[inline]
pub fn fetch_key(address: u64, frame: Frame) -> u64 {
    address & !IMPLIED | (u64::from(frame.0) + 1)
}

/// The position of the entry for `address` among those of its address space.
#[inline]
pub fn position(privilege: Privilege, address: u64) -> usize {
    privilege as usize * ENTRIES + (address >> PAGE_BITS) as usize % ENTRIES
}

/// A tag that no address with this position matches. Nearly all are zero, as fresh memory is.
#[inline]
fn no_tag(position: usize) -> u64 {
    if position.is_multiple_of(ENTRIES) { PAGE_SIZE } else { 0 }
}

impl Entry {
    #[inline]
    fn empty(position: usize) -> Self {
        Self { read_tag: no_tag(position), write_tag: no_tag(position), addend: 0, fetch_key: 0 }
    }

    #[inline]
    fn hit(&self, tag: u64, address: u64, length: usize) -> Option<usize> {
        let fits = address.wrapping_sub(tag) <= PAGE_SIZE - length as u64;
        fits.then_some(address.wrapping_add(self.addend) as usize)
    }

    #[inline]
    pub(crate) fn readable(&self, address: u64, length: usize) -> Option<usize> {
        self.hit(self.read_tag, address, length)
    }

    #[inline]
    pub(crate) fn writable(&self, address: u64, length: usize) -> Option<usize> {
        self.hit(self.write_tag, address, length)
    }

    #[inline]
    pub(crate) fn executable(&self, address: u64) -> Option<Frame> {
        let frame = (self.fetch_key ^ (address & !IMPLIED)).wrapping_sub(1);
        (frame < IMPLIED && self.fetch_key != 0).then_some(Frame(frame as u32))
    }
}

/// An entry's position among all tables.
pub(crate) type EntryId = u32;

/// What is known of one address space's tables.
struct Space {
    /// Positions that may be filled, so that clearing costs no more than filling did.
    filled: Vec<u32>,
    is_filled: Vec<u64>,
    last_selected: u64,
}

impl Space {
    #[inline]
    fn is_filled(&self, position: usize) -> bool {
        self.is_filled[position / 64] >> (position % 64) & 1 != 0
    }
}

pub(crate) struct Tables {
    entries: MmapMut,
    names: [Option<u32>; SPACES],
    spaces: [Space; SPACES],
    current: usize,
    selections: u64,
}

impl Tables {
    pub(crate) fn new() -> Result<Self, MemoryError> {
        let entries = reserve((SPACES * SPACE_ENTRIES * size_of::<Entry>()) as u64)?;
        let spaces =
            std::array::from_fn(|_| Space { filled: Vec::new(), is_filled: Vec::new(), last_selected: 0 });
        let mut tables = Self { entries, names: [None; SPACES], spaces, current: 0, selections: 0 };
        tables.select(0);
        Ok(tables)
    }

    #[inline]
    fn entries_mut(&mut self) -> &mut [Entry] {
        bytemuck::cast_slice_mut(&mut self.entries)
    }

    #[inline]
    pub(crate) fn entry(&self, privilege: Privilege, address: u64) -> &Entry {
        let id = self.current * SPACE_ENTRIES + position(privilege, address);
        bytemuck::from_bytes(&self.entries[id * size_of::<Entry>()..][..size_of::<Entry>()])
    }

    #[inline]
    pub(crate) fn current_address(&self) -> usize {
        self.entries.as_ptr().expose_provenance() + self.current * SPACE_ENTRIES * size_of::<Entry>()
    }

    #[inline]
    pub(crate) fn select(&mut self, name: u32) {
        if self.names[self.current] != Some(name) {
            self.switch(name);
        }
    }

    fn switch(&mut self, name: u32) {
        self.current = self.find(name).unwrap_or_else(|| self.recycle(name));
        self.selections += 1;
        self.spaces[self.current].last_selected = self.selections;
    }

    #[inline]
    fn find(&self, name: u32) -> Option<usize> {
        if self.names[self.current] == Some(name) {
            return Some(self.current);
        }
        self.names.iter().position(|&other| other == Some(name))
    }

    fn recycle(&mut self, name: u32) -> usize {
        let oldest = (0..SPACES).min_by_key(|&space| self.spaces[space].last_selected).unwrap_or_default();
        self.clear(oldest);
        self.names[oldest] = Some(name);
        self.spaces[oldest].is_filled.resize(SPACE_ENTRIES / 64, 0);
        for privilege in Privilege::ALL {
            self.empty(oldest, position(privilege, 0));
        }
        oldest
    }

    #[inline]
    pub(crate) fn fill(
        &mut self,
        privilege: Privilege,
        address: u64,
        frame: Frame,
        host: usize,
        permissions: Permissions,
    ) -> EntryId {
        let (position, page) = (position(privilege, address), address & !PAGE_MASK);
        let space = &mut self.spaces[self.current];
        if !space.is_filled(position) {
            space.is_filled[position / 64] |= 1 << (position % 64);
            space.filled.push(position as u32);
        }
        let id = self.current * SPACE_ENTRIES + position;
        let tag = |allowed| if allowed { page } else { no_tag(position) };
        self.entries_mut()[id] = Entry {
            read_tag: tag(permissions.read),
            write_tag: tag(permissions.write),
            addend: (host as u64).wrapping_sub(page),
            fetch_key: if permissions.execute { fetch_key(address, frame) } else { 0 },
        };
        id as EntryId
    }

    /// Removes the entry's write permission, if it still leads to the host page `host`.
    #[inline]
    pub(crate) fn forbid_write(&mut self, id: EntryId, host: usize) {
        let entry = &mut self.entries_mut()[id as usize];
        if entry.write_tag.wrapping_add(entry.addend) == host as u64 {
            entry.write_tag = no_tag(id as usize);
        }
    }

    #[inline]
    fn spaces_in(&self, scope: Scope) -> std::ops::Range<usize> {
        match scope {
            Scope::Space(name) => self.find(name).map_or(0..0, |space| space..space + 1),
            // Spaces come into use in order.
            Scope::All => 0..self.names.iter().take_while(|name| name.is_some()).count(),
        }
    }

    pub(crate) fn invalidate(&mut self, scope: Scope) {
        self.spaces_in(scope).for_each(|space| self.clear(space));
    }

    #[inline]
    pub(crate) fn invalidate_range(&mut self, scope: Scope, start: u64, length: u64) {
        let pages = (start & PAGE_MASK).saturating_add(length).div_ceil(PAGE_SIZE);
        for space in self.spaces_in(scope) {
            if pages > self.spaces[space].filled.len().max(64) as u64 {
                self.clear(space);
                continue;
            }
            for page in 0..pages {
                for privilege in Privilege::ALL {
                    let position = position(privilege, start.wrapping_add(page << PAGE_BITS));
                    if self.spaces[space].is_filled(position) {
                        self.empty(space, position);
                    }
                }
            }
        }
    }

    #[inline]
    fn empty(&mut self, space: usize, position: usize) {
        self.entries_mut()[space * SPACE_ENTRIES + position] = Entry::empty(position);
    }

    fn clear(&mut self, space: usize) {
        while let Some(position) = self.spaces[space].filled.pop() {
            self.spaces[space].is_filled[position as usize / 64] = 0;
            self.empty(space, position as usize);
        }
    }
}
