//! The code buffer, and the crossing into it and back. All of the JIT's `unsafe` is here.
//!
//! The buffer is mapped twice: writable at one address and executable at another, never both.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::io;

use orrery_isa::Registers;
use rustix::mm::{self, Advice, MapFlags, MprotectFlags, MremapFlags, ProtFlags};

use crate::Activity;
use crate::cache::Cache;
use crate::site::Host;
use crate::x64::StackFrame;

pub(crate) struct Buffer {
    writable: Mapping,
    /// Where the executable view starts, on a large page's boundary inside `_room`.
    executable: usize,
    _room: Mapping,
    /// How many large pages have been asked for.
    large_pages: usize,
}

const LARGE_PAGE: usize = 2 << 20;

struct Mapping {
    address: usize,
    size: usize,
}

impl Mapping {
    fn new(size: usize, access: ProtFlags, sharing: MapFlags) -> io::Result<Self> {
        // SAFETY: the host chooses the address, so nothing that exists is disturbed.
        let start =
            unsafe { mm::mmap_anonymous(std::ptr::null_mut(), size, access, sharing | MapFlags::NORESERVE)? };
        Ok(Self { address: start.expose_provenance(), size })
    }

    fn start(&self) -> *mut c_void {
        std::ptr::with_exposed_provenance_mut(self.address)
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: this owns the range, and nothing borrowed from it outlives it.
        _ = unsafe { mm::munmap(self.start(), self.size) };
    }
}

/// What generated code returns, in two registers.
#[repr(C)]
pub(crate) struct Return {
    pub(crate) departure: u32,
    pub(crate) float_status: u32,
    pub(crate) budget: i64,
}

/// Generated code finds the cache at the start.
#[repr(C)]
struct Context<'a, H> {
    cache: &'a Cache,
    host: *mut H,
}

type Enter = unsafe extern "sysv64" fn(*mut Registers, usize, i64, usize, usize, *const [usize; 3]) -> Return;

impl Buffer {
    /// The memory is anonymous, because `perf` consults a perf map for no other kind.
    pub(crate) fn new(size: usize) -> io::Result<Self> {
        let writable = Mapping::new(size, ProtFlags::READ | ProtFlags::WRITE, MapFlags::SHARED)?;
        let room = Mapping::new(size + LARGE_PAGE, ProtFlags::empty(), MapFlags::PRIVATE)?;
        let executable = room.address.next_multiple_of(LARGE_PAGE);
        let start = room.start().with_addr(executable);
        // SAFETY: this replaces only a part of `room`, which holds nothing. Remapping no bytes of a
        // shared mapping makes a second view of it.
        unsafe {
            mm::mremap_fixed(writable.start(), 0, size, MremapFlags::MAYMOVE, start)?;
            mm::mprotect(start, size, MprotectFlags::READ | MprotectFlags::EXEC)?;
        }
        Ok(Self { writable, executable, _room: room, large_pages: 0 })
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        // SAFETY: the mapping lives as long as `self`, and changes only through `write`.
        unsafe { std::slice::from_raw_parts(self.writable.start().cast(), self.writable.size) }
    }

    pub(crate) fn write(&mut self, position: usize, bytes: &[u8]) {
        // SAFETY: `self` is borrowed exclusively, so the code is neither read nor run meanwhile.
        let all = unsafe { std::slice::from_raw_parts_mut(self.writable.start().cast(), self.writable.size) };
        all[position..][..bytes.len()].copy_from_slice(bytes);
    }

    /// Code now reaches `end`. Once there is much of it, large pages save many instruction TLB misses.
    pub(crate) fn grown_to(&mut self, end: usize) {
        let start = self.large_pages * LARGE_PAGE;
        if end > start.max(LARGE_PAGE / 8) && start + LARGE_PAGE <= self.writable.size {
            self.large_pages += 1;
            // SAFETY: the range is in the buffer, and this advice changes no contents. A host that
            // declines it is only slower.
            unsafe {
                libc::madvise(
                    std::ptr::with_exposed_provenance_mut(self.address(start)),
                    LARGE_PAGE,
                    libc::MADV_COLLAPSE,
                )
            };
            // SAFETY: the mapping is shared, so dropping this view's pages loses nothing. Left in
            // place, they would be counted as resident twice.
            _ = unsafe { mm::madvise(self.writable.start(), start, Advice::LinuxDontNeed) };
        }
    }

    /// The address from which the byte at `position` executes.
    #[inline]
    pub(crate) fn address(&self, position: usize) -> usize {
        self.executable + position
    }
}

impl Cache {
    /// Runs from `code`, an entry of a live region. `table` is that of its mode's privilege.
    #[inline(always)]
    pub(crate) fn enter<H: Host>(
        &self,
        code: usize,
        salt: u32,
        table: usize,
        budget: i64,
        host: &mut H,
    ) -> Return {
        let host: *mut H = host;
        let mut context = Context { cache: self, host };
        let callback = [
            serve::<H> as extern "sysv64" fn(_, _) -> _ as usize,
            (&raw mut context).expose_provenance(),
            salt as usize,
        ];
        // SAFETY: the routine at `enter` was generated with this signature, and keeps the registers
        // that the ABI preserves. From there control reaches only live regions, since every way
        // into a region is cut when it dies. They touch the guest's registers, their own stack frame,
        // the ledger's cells, and guest memory through addresses that the flat table or the host gave.
        unsafe {
            let enter: Enter = std::mem::transmute(self.buffer.address(self.routines.enter));
            enter((*host).registers(), table, budget, code, self.jumps.address(), &callback)
        }
    }
}

extern "sysv64" fn serve<H: Host>(frame: *mut StackFrame, site: u32) -> bool {
    // SAFETY: generated code passes its own frame, which holds the context that `enter` made for
    // this `H`. It is suspended during the call, so nothing else uses the frame or the host.
    let (frame, cache, host) = unsafe {
        let context = &*std::ptr::with_exposed_provenance::<Context<'_, H>>((*frame).context);
        (&mut *frame, context.cache, &mut *context.host)
    };
    let site = &cache.sites[site as usize];
    cache.beacon.show(Activity::Helper);
    let bails = site.serve(cache.region(site.region), frame, host);
    cache.beacon.show(Activity::GeneratedCode);
    bails
}
