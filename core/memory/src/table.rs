//! The flat page table. Its layout is public because generated code reads it.
//!
//! A table has a fixed size and is indexed by the low bits of the page number. An access hits when
//! `address - tag`, its offset in the page, leaves room for its length: one comparison checks the
//! page, the permission and that no boundary is crossed. Each recent address space has a table for
//! every privilege, one after another, so neither a system call nor a context switch flushes any.
//! Each core has spaces of its own, since they cache its own TLB.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use memmap2::MmapMut;

use crate::ram::reserve;
use crate::{Frame, MemoryError, PAGE_BITS, PAGE_MASK, PAGE_SIZE, Permissions, Privilege, Scope};

pub const INDEX_BITS: u32 = 16;
const ENTRIES: usize = 1 << INDEX_BITS;
const SPACE_ENTRIES: usize = ENTRIES * Privilege::ALL.len();
/// For each core.
pub(crate) const SPACES: usize = 8;
/// The address bits that an entry's position implies.
const IMPLIED: u64 = (1 << (INDEX_BITS + PAGE_BITS)) - 1;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Entry {
    /// The virtual page, if it may be read.
    pub read_tag: u64,
    /// Added to a virtual address, gives the host's. Between the tags, it can be loaded with either.
    pub addend: u64,
    pub write_tag: u64,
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
        let fits = address.wrapping_sub(tag) <= PAGE_SIZE.checked_sub(length as u64)?;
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

/// An entry's marks: it may be in use, it is in [`Space::private`], and it is in [`Space::all`].
const PRESENT: u8 = 1;
const PRIVATE: u8 = 2;
const LISTED: u8 = 4;

/// What is known of one address space's tables.
#[derive(Default)]
struct Space {
    name: Option<u32>,
    /// For each page, the marks of its entry at each privilege.
    marks: Vec<[u8; 4]>,
    /// Positions that have been filled, so that clearing costs no more than filling did.
    all: Vec<u32>,
    /// Those filled with what is not global.
    private: Vec<u32>,
    last_selected: u64,
}

impl Space {
    #[inline]
    fn marks(&mut self, position: usize) -> &mut u8 {
        &mut self.marks[position % ENTRIES][position / ENTRIES % 4]
    }
}

pub(crate) struct Tables {
    entries: MmapMut,
    /// Each core's, in turn.
    spaces: Vec<Space>,
    current: usize,
    /// Of the current space.
    name: u32,
    /// For each core, the space that was current when another core was selected.
    left_at: Vec<usize>,
    selections: u64,
}

impl Tables {
    pub(crate) fn new(cores: usize) -> Result<Self, MemoryError> {
        let entries = reserve((cores * SPACES * SPACE_ENTRIES * size_of::<Entry>()) as u64)?;
        let spaces = std::iter::repeat_with(Space::default).take(cores * SPACES).collect();
        let left_at = (0..cores).map(|core| core * SPACES).collect();
        let mut tables = Self { entries, spaces, current: 0, name: 0, left_at, selections: 0 };
        for core in (0..cores).rev() {
            tables.current = core * SPACES;
            tables.switch(0);
        }
        Ok(tables)
    }

    #[inline]
    fn entries_mut(&mut self) -> &mut [Entry] {
        bytemuck::cast_slice_mut(&mut self.entries)
    }

    #[inline(always)]
    #[allow(unsafe_code)]
    pub(crate) fn entry(&self, privilege: Privilege, address: u64) -> &Entry {
        let id = self.current * SPACE_ENTRIES + position(privilege, address);
        // SAFETY: `current` is one of `spaces` and a position below `SPACE_ENTRIES`, so this is inside
        // the mapping, which is page-aligned. Any bytes are an `Entry`.
        unsafe { &*self.entries.as_ptr().cast::<Entry>().add(id) }
    }

    #[inline]
    pub(crate) fn current_address(&self) -> usize {
        self.entries.as_ptr().expose_provenance() + self.current * SPACE_ENTRIES * size_of::<Entry>()
    }

    #[inline]
    pub(crate) fn select(&mut self, name: u32) {
        if self.name != name {
            self.switch(name);
        }
    }

    #[inline]
    pub(crate) fn select_core(&mut self, core: usize) {
        self.left_at[self.current / SPACES] = self.current;
        self.current = self.left_at[core];
        self.name = self.spaces[self.current].name.unwrap_or_default();
    }

    /// The selected core's.
    #[inline]
    fn own_spaces(&self) -> Range<usize> {
        let first = self.current / SPACES * SPACES;
        first..first + SPACES
    }

    fn switch(&mut self, name: u32) {
        (self.current, self.name) = (self.find(name).unwrap_or_else(|| self.recycle(name)), name);
        self.selections += 1;
        self.spaces[self.current].last_selected = self.selections;
    }

    #[inline]
    fn find(&self, name: u32) -> Option<usize> {
        std::iter::once(self.current)
            .chain(self.own_spaces())
            .find(|&space| self.spaces[space].name == Some(name))
    }

    /// Global entries stay, so a new process finds the kernel already mapped.
    fn recycle(&mut self, name: u32) -> usize {
        let oldest =
            self.own_spaces().min_by_key(|&space| self.spaces[space].last_selected).unwrap_or_default();
        if self.spaces[oldest].name.replace(name).is_none() {
            self.spaces[oldest].marks = vec![[0; _]; ENTRIES];
            Privilege::ALL.into_iter().for_each(|privilege| self.empty(oldest, position(privilege, 0)));
        }
        self.clear_private(oldest);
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
        global: bool,
    ) -> EntryId {
        let (position, page) = (position(privilege, address), address & !PAGE_MASK);
        let space = &mut self.spaces[self.current];
        let wanted = PRESENT | LISTED | if global { 0 } else { PRIVATE };
        let new = wanted & !*space.marks(position);
        *space.marks(position) |= wanted;
        if new & LISTED != 0 {
            space.all.push(position as u32);
        }
        if new & PRIVATE != 0 {
            space.private.push(position as u32);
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
    fn spaces_in(&self, scope: Scope) -> Range<usize> {
        match scope {
            Scope::Space(name) => self.find(name).map_or(0..0, |space| space..space + 1),
            Scope::Core => self.own_spaces(),
            Scope::All => 0..self.spaces.len(),
        }
    }

    pub(crate) fn invalidate(&mut self, scope: Scope) {
        for space in self.spaces_in(scope) {
            if let Scope::Space(_) = scope {
                // The space has probably ended, and its tables are still in the host's cache.
                self.spaces[space].last_selected = 0;
                self.clear_private(space);
            } else {
                self.clear(space);
            }
        }
    }

    #[inline(always)]
    pub(crate) fn invalidate_range(&mut self, scope: Scope, start: u64, length: u64) {
        let pages = (start & PAGE_MASK).saturating_add(length).div_ceil(PAGE_SIZE);
        for space in self.spaces_in(scope) {
            let filled = self.spaces[space].all.len();
            if filled == 0 || pages > filled.max(64) as u64 {
                self.clear(space);
                continue;
            }
            for page in 0..pages {
                let index = position(Privilege::User, start.wrapping_add(page << PAGE_BITS));
                let mut present =
                    u32::from_le_bytes(self.spaces[space].marks[index]) & u32::from_le_bytes([PRESENT; _]);
                while present != 0 {
                    self.empty(space, present.trailing_zeros() as usize / 8 * ENTRIES + index);
                    present &= present - 1;
                }
            }
        }
    }

    #[inline]
    fn empty(&mut self, space: usize, position: usize) {
        self.entries_mut()[space * SPACE_ENTRIES + position] = Entry::empty(position);
        *self.spaces[space].marks(position) &= !PRESENT;
    }

    fn clear_private(&mut self, space: usize) {
        while let Some(position) = self.spaces[space].private.pop() {
            *self.spaces[space].marks(position as usize) &= !PRIVATE;
            self.empty(space, position as usize);
        }
    }

    fn clear(&mut self, space: usize) {
        self.spaces[space].private.clear();
        while let Some(position) = self.spaces[space].all.pop() {
            *self.spaces[space].marks(position as usize) = 0;
            self.empty(space, position as usize);
        }
    }
}
