//! Guest memory: RAM, the flat page table that both cores fill, and the one write tracker.
//!
//! A guest's own TLB decides what an address means. [`Memory::fill`] caches that answer in the
//! flat table, where the interpreter and generated code find it. A tracked frame gets no fast
//! write entry, so every write to it, through any alias or from any source, passes the tracker.

mod access;
mod inspect;
mod journal;
mod monitor;
mod ram;
pub mod table;
mod tracker;

pub use access::{AccessKind, Permissions, Privilege, Scope, Translation};
pub use inspect::{FlatEntry, Tracking};
pub use journal::{Journal, Keeper};
pub use ram::{Frame, Layout, MemoryError, RamAddress, Window};

use std::ops::Range;

use ram::Ram;
use table::Tables;
use tracker::Tracker;

pub const PAGE_BITS: u32 = 12;
pub const PAGE_SIZE: u64 = 1 << PAGE_BITS;
pub const PAGE_MASK: u64 = PAGE_SIZE - 1;

pub type Page = [u8; PAGE_SIZE as usize];

/// A physical range that is not all backed by one window of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no memory for {length} bytes at {address:#x}")]
pub struct Unbacked {
    pub address: u64,
    pub length: u64,
}

pub struct Memory {
    ram: Ram,
    tables: Tables,
    tracker: Tracker,
    refills: u64,
}

/// Physical access, for loaders, table walks, DMA and debuggers.
impl Memory {
    pub fn new(layout: Layout) -> Result<Self, MemoryError> {
        let ram = Ram::new(layout)?;
        Ok(Self { tables: Tables::new(1)?, tracker: Tracker::new(ram.frames()), ram, refills: 0 })
    }

    /// Those of the layout.
    pub fn windows(&self) -> &[Window] {
        self.ram.fixed_windows()
    }

    /// Replaces the windows that come and go, which yield to the layout's.
    pub fn show(&mut self, windows: &[Window]) {
        let old = self.ram.show(windows);
        let place = |window: &Window| (window.base, window.size, window.offset);
        if !old.iter().map(place).eq(windows.iter().map(place)) {
            return self.invalidate(Scope::All);
        }
        for (_, new) in old.iter().zip(windows).filter(|(old, new)| old.writable && !new.writable) {
            let frames = new.offset >> PAGE_BITS..(new.offset + new.size) >> PAGE_BITS;
            frames.for_each(|frame| self.protect(Frame(frame as u32)));
        }
    }

    /// All of the backing store, whichever windows show it.
    pub fn contents(&self) -> &[u8] {
        self.ram.bytes()
    }

    /// The frames that are not all zeros, in order.
    pub fn pages(&self) -> impl Iterator<Item = (Frame, &Page)> {
        let pages = self.tracker.touched().map(|frame| (frame, self.page(frame)));
        pages.filter(|(_, page)| **page != [0; _])
    }

    pub fn page(&self, frame: Frame) -> &Page {
        &self.contents().as_chunks().0[frame.index()]
    }

    /// The first physical address at which a place in the backing store shows.
    #[inline]
    pub fn physical(&self, RamAddress(at): RamAddress) -> Option<u64> {
        let inside = |window: &Window| (at as u64).checked_sub(window.offset).filter(|&at| at < window.size);
        self.ram.windows().iter().find_map(|window| Some(window.base + inside(window)?))
    }

    /// Where a physical range lies in the backing store, and whether the guest may write it.
    #[inline]
    pub fn locate(&self, address: u64, length: u64) -> Option<(RamAddress, bool)> {
        self.ram.locate(address, length)
    }

    pub fn read(&self, address: u64, length: u64) -> Result<&[u8], Unbacked> {
        let (at, _) = self.locate(address, length).ok_or(Unbacked { address, length })?;
        Ok(self.bytes(at, length as usize))
    }

    /// Writes through the tracker. Read-only windows accept this too: it is how they are loaded.
    pub fn write(&mut self, address: u64, data: &[u8]) -> Result<(), Unbacked> {
        let length = data.len() as u64;
        let (at, _) = self.locate(address, length).ok_or(Unbacked { address, length })?;
        self.bytes_mut(at, data.len()).copy_from_slice(data);
        Ok(())
    }

    #[inline]
    pub fn bytes(&self, at: RamAddress, length: usize) -> &[u8] {
        &self.ram.bytes()[at.0..][..length]
    }

    /// The tracker takes all of the range as written.
    pub fn bytes_mut(&mut self, at: RamAddress, length: usize) -> &mut [u8] {
        self.tracker.note_write(at, length, self.ram.bytes());
        &mut self.ram.bytes_mut()[at.0..][..length]
    }
}

/// Virtual access, through the flat table.
impl Memory {
    /// Gives each of so many cores tables of its own, all empty, and selects the first.
    pub fn set_cores(&mut self, cores: usize) -> Result<(), MemoryError> {
        self.tables = Tables::new(cores)?;
        Ok(())
    }

    /// What follows is for this core, in the address space that it last selected.
    #[inline]
    pub fn select_core(&mut self, core: usize) {
        self.tables.select_core(core);
    }

    /// Makes `space` the current address space. Recent ones keep their tables.
    #[inline]
    pub fn select_space(&mut self, space: u32) {
        self.tables.select(space);
    }

    /// The `length` bytes at `address`, if the table has them in one page.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn fast_read(&self, privilege: Privilege, address: u64, length: usize) -> Option<&[u8]> {
        let host = self.tables.entry(privilege, address).readable(address, length)?;
        // SAFETY: a hit lies inside one frame of the RAM that `self` owns and has lent out.
        Some(unsafe { std::slice::from_raw_parts(std::ptr::with_exposed_provenance(host), length) })
    }

    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn fast_write(&mut self, privilege: Privilege, address: u64, length: usize) -> Option<&mut [u8]> {
        let host = self.tables.entry(privilege, address).writable(address, length)?;
        // SAFETY: as for reading, and the loan is exclusive.
        Some(unsafe { std::slice::from_raw_parts_mut(std::ptr::with_exposed_provenance_mut(host), length) })
    }

    /// Where bytes lie that [`Self::fast_read`] or [`Self::fast_write`] gave.
    #[inline]
    pub fn place_of(&self, bytes: *const u8) -> RamAddress {
        RamAddress(bytes.addr() - self.contents().as_ptr().addr())
    }

    /// The frame from which `address` executes, if the table has it.
    #[inline]
    pub fn fast_fetch(&self, privilege: Privilege, address: u64) -> Option<Frame> {
        self.tables.entry(privilege, address).executable(address)
    }

    /// Caches the guest's translation of `address` in the current space, for an access of `kind`.
    /// Returns the same as [`Self::locate`]; devices are never cached.
    #[inline(always)]
    pub fn fill(
        &mut self,
        privilege: Privilege,
        address: u64,
        translation: Translation,
        kind: AccessKind,
    ) -> Option<(RamAddress, bool)> {
        let (at, writable) = self.locate(translation.physical, 1)?;
        let frame = at.frame();
        self.refills += 1;
        let mut permissions = translation.permissions;
        // Only a write earns a write entry, which keeps the frames' lists of writers short.
        permissions.write &= kind == AccessKind::Write && writable && !self.tracker.is_tracked(frame);
        let host = self.ram.host_address(frame.start());
        let id = self.tables.fill(privilege, address, frame, host, permissions, translation.global);
        if permissions.write
            && let Some(displaced) = self.tracker.add_writer(frame, id)
        {
            self.tables.forbid_write(displaced, host);
        }
        Some((at, writable))
    }

    /// How many translations have been cached.
    pub fn refills(&self) -> u64 {
        self.refills
    }

    /// Forgets the translations of a virtual range. Address bits above 27 are not compared, so
    /// this reaches addresses with a tag in their top byte too.
    #[inline(always)]
    pub fn invalidate_range(&mut self, scope: Scope, start: u64, length: u64) {
        self.tables.invalidate_range(scope, start, length);
    }

    /// Global translations survive if the scope is one space.
    pub fn invalidate(&mut self, scope: Scope) {
        self.tables.invalidate(scope);
    }

    /// For generated code: the host address of the current space's [table](table).
    #[inline]
    pub fn table_address(&self) -> usize {
        self.tables.current_address()
    }

    /// For generated code: where `at` lies in the host's address space.
    #[inline]
    pub fn host_address(&mut self, at: RamAddress) -> usize {
        self.ram.host_address(at)
    }
}

/// Write tracking.
impl Memory {
    /// Declares that something was derived from the code in this range of one frame.
    pub fn track_code(&mut self, at: RamAddress, length: usize) {
        if !self.tracker.is_tracked(at.frame()) {
            self.protect(at.frame());
        }
        self.tracker.track_code(at, length);
    }

    pub fn untrack_all_code(&mut self) {
        self.tracker.untrack_all_code();
    }

    #[inline]
    pub fn holds_code(&self, at: RamAddress, length: usize) -> bool {
        self.tracker.holds_code(at, length)
    }

    /// Whether a write to this range of one frame would overwrite code, end a reservation or be noticed by a watch.
    #[inline]
    pub fn is_guarded(&self, at: RamAddress, length: usize) -> bool {
        self.holds_code(at, length)
            || self.tracker.first_watched(at, length).is_some()
            || self.tracker.is_reserved(at, length)
    }

    /// As if the frame's code had been overwritten.
    pub fn spoil_code(&mut self, frame: Frame) {
        self.tracker.spoil_code(frame);
    }

    #[inline]
    pub fn has_stale_code(&self) -> bool {
        self.tracker.has_stale_code()
    }

    /// A frame whose code has been overwritten. It is no longer tracked, so all that was derived
    /// from it must go before the next instruction runs.
    #[inline]
    pub fn take_stale_code(&mut self) -> Option<Frame> {
        self.tracker.take_stale_code()
    }

    /// Replaces the watched ranges, each of which lies in one frame.
    pub fn watch(&mut self, ranges: Vec<Range<RamAddress>>) {
        ranges.iter().for_each(|range| self.protect(range.start.frame()));
        self.tracker.watch(ranges);
    }

    /// The first watched byte that has been written since the last call.
    #[inline]
    pub fn take_watched_write(&mut self) -> Option<RamAddress> {
        self.tracker.take_watched_write()
    }

    /// Whether the frame may have changed since the last call for it. Only the next write to it is
    /// slow, so a screen that nobody looks at costs nothing.
    pub fn redraws(&mut self, frame: Frame) -> bool {
        let has_changed = self.tracker.put_on_screen(frame);
        if has_changed {
            self.protect(frame);
        }
        has_changed
    }

    /// Replaces the physical address that a core holds for an exclusive store. Any write near it ends that.
    pub fn reserve(&mut self, core: usize, address: Option<u64>) {
        let at = address.and_then(|address| Some(self.locate(address, 1)?.0));
        at.into_iter().for_each(|at| self.protect(at.frame()));
        self.tracker.reserve(core, at);
    }

    pub fn reservation(&self, core: usize) -> Option<u64> {
        self.physical(self.tracker.monitor.held_by(core)?)
    }

    /// Returns what each frame written since the keeper's last checkpoint held at that time, and
    /// starts afresh. The first call turns its journal on.
    pub fn checkpoint(&mut self, keeper: Keeper) -> Journal {
        let Some(journal) = self.tracker.checkpoint(keeper) else {
            self.invalidate(Scope::All);
            return Journal::default();
        };
        journal.frames().for_each(|frame| self.protect(frame));
        journal
    }

    /// Takes memory to the journal's other end, and leaves the journal as the way back. No journal
    /// notes this, so it must directly follow a checkpoint.
    pub fn exchange(&mut self, journal: &mut Journal) {
        for (frame, page) in journal.pages_mut() {
            let current = &mut self.ram.bytes_mut().as_chunks_mut().0[frame.index()];
            self.tracker.note_exchange(frame, current, page);
            std::mem::swap(current, page);
        }
    }

    /// Removes the frame's fast write entries, under every alias.
    fn protect(&mut self, frame: Frame) {
        let host = self.ram.host_address(frame.start());
        for id in self.tracker.take_writers(frame) {
            self.tables.forbid_write(id, host);
        }
    }
}
