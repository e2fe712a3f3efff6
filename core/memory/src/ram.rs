//! The backing store, and the windows through which it appears in the physical address space.

use memmap2::{MmapMut, MmapOptions};

use crate::{PAGE_BITS, PAGE_MASK, PAGE_SIZE};

/// An offset into the backing store. Aliases of one byte have the same `RamAddress`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RamAddress(pub usize);

impl RamAddress {
    #[inline]
    pub fn frame(self) -> Frame {
        Frame((self.0 >> PAGE_BITS) as u32)
    }

    #[inline]
    pub fn in_frame(self) -> usize {
        self.0 & PAGE_MASK as usize
    }
}

/// A 4 KiB page of the backing store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Frame(pub u32);

impl Frame {
    #[inline]
    pub fn start(self) -> RamAddress {
        RamAddress(self.index() << PAGE_BITS)
    }

    /// The byte of this frame that `address` names within its own page.
    #[inline]
    pub fn at(self, address: u64) -> RamAddress {
        RamAddress(self.start().0 | (address & PAGE_MASK) as usize)
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Shows `size` bytes of the backing store, from `offset`, at the physical address `base`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    pub base: u64,
    pub size: u64,
    pub offset: u64,
    /// A guest's store to a window that is not writable goes to the bus.
    pub writable: bool,
}

impl Window {
    fn fits(&self, store: u64) -> bool {
        (self.base | self.size | self.offset) & PAGE_MASK == 0
            && self.offset.checked_add(self.size).is_some_and(|end| end <= store)
            && self.base.checked_add(self.size).is_some()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    /// Bytes of backing store: RAM, ROM and the devices' memory together.
    pub size: u64,
    pub windows: Vec<Window>,
}

impl Layout {
    /// The most backing store that a machine may have.
    pub const MAX_SIZE: u64 = 64 << 30;

    /// One window of RAM.
    pub fn flat(base: u64, size: u64) -> Self {
        Self { size, windows: vec![Window { base, size, offset: 0, writable: true }] }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum MemoryError {
    #[error("{0} bytes of memory is more than the limit of 64 GiB")]
    TooLarge(u64),
    #[error("the memory at {0:#x} must start and end on a 4 KiB boundary, inside its backing store")]
    BadWindow(u64),
    #[error("the host cannot reserve {size} bytes of memory: {cause}")]
    Host { size: u64, cause: std::io::Error },
}

/// Zeroed memory that costs the host nothing until it is touched.
pub(crate) fn reserve(size: u64) -> Result<MmapMut, MemoryError> {
    let mapping = MmapOptions::new().len(size as usize).no_reserve_swap().map_anon();
    mapping.map_err(|cause| MemoryError::Host { size, cause })
}

pub(crate) struct Ram {
    store: MmapMut,
    /// Those of the layout, and then those that devices show.
    windows: Vec<Window>,
    fixed: usize,
}

impl Ram {
    pub(crate) fn new(Layout { size, windows }: Layout) -> Result<Self, MemoryError> {
        if size > Layout::MAX_SIZE {
            return Err(MemoryError::TooLarge(size));
        }
        if let Some(window) = windows.iter().find(|window| !window.fits(size)) {
            return Err(MemoryError::BadWindow(window.base));
        }
        let store = reserve(size.next_multiple_of(PAGE_SIZE))?;
        // Large host pages save faults and TLB misses. A host without them is only slower.
        #[cfg(target_os = "linux")]
        let _ = store.advise(memmap2::Advice::HugePage);
        Ok(Self { store, fixed: windows.len(), windows })
    }

    pub(crate) fn frames(&self) -> usize {
        self.store.len() >> PAGE_BITS
    }

    pub(crate) fn windows(&self) -> &[Window] {
        &self.windows
    }

    pub(crate) fn fixed_windows(&self) -> &[Window] {
        &self.windows[..self.fixed]
    }

    /// Gives the windows that were shown before. One that is not inside the store is left out.
    pub(crate) fn show(&mut self, windows: &[Window]) -> Vec<Window> {
        let (old, size) = (self.windows.split_off(self.fixed), self.store.len() as u64);
        self.windows.extend(windows.iter().filter(|window| window.fits(size)));
        old
    }

    #[inline]
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.store
    }

    #[inline]
    pub(crate) fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.store
    }

    #[inline]
    pub(crate) fn locate(&self, address: u64, length: u64) -> Option<(RamAddress, bool)> {
        self.windows.iter().find_map(|window| {
            let inside = address.wrapping_sub(window.base);
            (inside < window.size && length <= window.size - inside)
                .then(|| (RamAddress((window.offset + inside) as usize), window.writable))
        })
    }

    #[inline]
    pub(crate) fn host_address(&mut self, at: RamAddress) -> usize {
        self.store.as_mut_ptr().expose_provenance() + at.0
    }
}
