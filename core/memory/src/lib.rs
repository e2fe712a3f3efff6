//! Guest memory: RAM, the flat page table that both cores fill, and the one write tracker.
//!
//! A guest's own TLB decides what an address means. [`Memory::fill`] caches that answer in the
//! flat table, where the interpreter and generated code find it. A tracked frame gets no fast
//! write entry, so every write to it, through any alias or from any source, passes the tracker.

mod access;
mod inspect;
mod ram;
pub mod table;
mod tracker;

pub use access::{AccessKind, Permissions, Privilege, Scope, Translation};
pub use inspect::FlatEntry;
pub use ram::{Frame, Layout, MemoryError, RamAddress, Window};
pub use tracker::Page;

use ram::Ram;
use table::Tables;
use tracker::Tracker;

pub const PAGE_BITS: u32 = 12;
pub const PAGE_SIZE: u64 = 1 << PAGE_BITS;
pub const PAGE_MASK: u64 = PAGE_SIZE - 1;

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
        Ok(Self { tables: Tables::new()?, tracker: Tracker::new(ram.frames()), ram, refills: 0 })
    }

    pub fn windows(&self) -> &[Window] {
        self.ram.windows()
    }

    /// All of the backing store, whichever windows show it.
    pub fn contents(&self) -> &[u8] {
        self.ram.bytes()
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

    /// Global translations survive unless the scope is all spaces.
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

    /// Returns what each frame written since the last checkpoint held at that time, in the order of
    /// first writes, and starts afresh. The first call turns this journal on.
    pub fn checkpoint(&mut self) -> Vec<(Frame, Box<Page>)> {
        let Some(journal) = self.tracker.checkpoint() else {
            self.invalidate(Scope::All);
            return Vec::new();
        };
        for &(frame, _) in &journal {
            self.protect(frame);
        }
        journal
    }

    /// Exchanges a frame's contents with `page`, unseen by the tracker: for going back to a
    /// checkpoint, when no code in the frame has changed since.
    pub fn swap_frame(&mut self, frame: Frame, page: &mut Page) {
        self.ram.bytes_mut()[frame.start().0..][..page.len()].swap_with_slice(page);
    }

    /// Removes the frame's fast write entries, under every alias.
    fn protect(&mut self, frame: Frame) {
        let host = self.ram.host_address(frame.start());
        for id in self.tracker.take_writers(frame) {
            self.tables.forbid_write(id, host);
        }
    }
}
