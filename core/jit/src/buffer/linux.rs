//! The buffer on Linux: mapped twice, or else made writable a page at a time.

use std::ffi::c_void;
use std::io;

use rustix::mm::{self, Advice, MapFlags, MprotectFlags, MremapFlags, ProtFlags};

use super::unix::Mapping;

const LARGE_PAGE: usize = 2 << 20;
const RUNNABLE: MprotectFlags = MprotectFlags::READ.union(MprotectFlags::EXEC);

pub(super) struct Views {
    /// `None` where a second view is refused, as it is by emulators, which would not see code change through it.
    writable: Option<Mapping>,
    /// On a large page's boundary inside `_room`.
    pub(super) executable: usize,
    _room: Mapping,
    /// How many large pages have been asked for.
    large_pages: usize,
}

fn pointer(address: usize) -> *mut c_void {
    std::ptr::with_exposed_provenance_mut(address)
}

impl Views {
    /// The memory is anonymous, because `perf` consults a perf map for no other kind.
    pub(super) fn new(size: usize) -> io::Result<Self> {
        let size = size.next_multiple_of(rustix::param::page_size());
        let writable = Mapping::new(size, ProtFlags::READ | ProtFlags::WRITE, MapFlags::SHARED)?;
        let room = Mapping::new(size + LARGE_PAGE, ProtFlags::empty(), MapFlags::PRIVATE)?;
        let executable = room.address.next_multiple_of(LARGE_PAGE);
        // SAFETY: this replaces only a part of `room`, which holds nothing. Remapping no bytes of a
        // shared mapping makes a second view of it.
        let is_shared = unsafe {
            let second = mm::mremap_fixed(
                pointer(writable.address),
                0,
                size,
                MremapFlags::MAYMOVE,
                pointer(executable),
            );
            mm::mprotect(pointer(executable), size, RUNNABLE)?;
            second.is_ok()
        };
        Ok(Self { writable: is_shared.then_some(writable), executable, _room: room, large_pages: 0 })
    }

    /// Calls `write` with the address at which the `length` bytes at `position` can be written.
    pub(super) fn write(&mut self, position: usize, length: usize, write: impl FnOnce(usize)) {
        let start = self.executable + position;
        if let Some(writable) = &self.writable {
            write(writable.address + position);
        } else {
            let page = start - start % rustix::param::page_size();
            // SAFETY: the pages are the buffer's, and none of it runs meanwhile.
            let protect = |access| unsafe { mm::mprotect(pointer(page), start + length - page, access) };
            protect(MprotectFlags::READ | MprotectFlags::WRITE).expect("the buffer can be made writable");
            write(start);
            protect(RUNNABLE).expect("the buffer was executable before");
        }
        if cfg!(target_arch = "aarch64") {
            unsafe extern "C" {
                fn __clear_cache(start: *mut c_void, end: *mut c_void);
            }
            // SAFETY: the range is mapped. This cleans it from the data cache and drops it from every
            // core's instruction cache.
            unsafe { __clear_cache(pointer(start), pointer(start + length)) };
        }
    }

    /// Code now reaches `end`. Once there is much of it, large pages save many instruction TLB misses.
    pub(super) fn grown_to(&mut self, end: usize) {
        let start = self.large_pages * LARGE_PAGE;
        if let Some(writable) = &self.writable
            && end > start.max(LARGE_PAGE / 8)
            && start + LARGE_PAGE <= writable.size
        {
            const MADV_COLLAPSE: i32 = 25;
            self.large_pages += 1;
            // SAFETY: the range is in the buffer, and this advice changes no contents. A host that
            // declines it is only slower.
            unsafe { libc::madvise(pointer(self.executable + start), LARGE_PAGE, MADV_COLLAPSE) };
            // SAFETY: the mapping is shared, so dropping this view's pages loses nothing. Left in
            // place, they would be counted as resident twice.
            _ = unsafe { mm::madvise(pointer(writable.address), start, Advice::LinuxDontNeed) };
            // SAFETY: this changes no contents either. It maps many pages for the price of one fault.
            _ = unsafe {
                mm::madvise(pointer(writable.address + start), LARGE_PAGE, Advice::LinuxPopulateRead)
            };
        }
    }
}
