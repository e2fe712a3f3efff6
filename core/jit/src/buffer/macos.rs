//! The buffer on macOS: one `MAP_JIT` mapping, which each thread sees as either writable or executable.

use std::ffi::c_void;
use std::io;

use rustix::mm::{MapFlags, ProtFlags};

use super::unix::Mapping;

unsafe extern "C" {
    fn sys_icache_invalidate(start: *mut c_void, length: usize);
}

pub(super) struct Views {
    pub(super) executable: usize,
    _mapping: Mapping,
}

impl Views {
    pub(super) fn new(size: usize) -> io::Result<Self> {
        let flags = MapFlags::PRIVATE | MapFlags::from_bits_retain(libc::MAP_JIT as u32);
        let mapping = Mapping::new(size, ProtFlags::READ | ProtFlags::WRITE | ProtFlags::EXEC, flags)?;
        Ok(Self { executable: mapping.address, _mapping: mapping })
    }

    /// Calls `write` with the address at which the `length` bytes at `position` can be written.
    pub(super) fn write(&mut self, position: usize, length: usize, write: impl FnOnce(usize)) {
        let start = self.executable + position;
        // SAFETY: the switch is this thread's own, and it runs no generated code until that is set
        // back. The range is mapped.
        unsafe {
            libc::pthread_jit_write_protect_np(0);
            write(start);
            libc::pthread_jit_write_protect_np(1);
            sys_icache_invalidate(std::ptr::with_exposed_provenance_mut(start), length);
        }
    }
}
