//! Anonymous memory that is given back when dropped.

use std::io;

use rustix::mm::{self, MapFlags, ProtFlags};

pub(super) struct Mapping {
    pub(super) address: usize,
    pub(super) size: usize,
}

impl Mapping {
    pub(super) fn new(size: usize, access: ProtFlags, flags: MapFlags) -> io::Result<Self> {
        // SAFETY: the host chooses the address, so nothing that exists is disturbed.
        let start =
            unsafe { mm::mmap_anonymous(std::ptr::null_mut(), size, access, flags | MapFlags::NORESERVE)? };
        Ok(Self { address: start.expose_provenance(), size })
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: this owns the range, and nothing borrowed from it outlives it.
        _ = unsafe { mm::munmap(std::ptr::with_exposed_provenance_mut(self.address), self.size) };
    }
}
