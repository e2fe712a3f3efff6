//! The code buffer, and the crossing into it and back. All of the JIT's `unsafe` is here.
//!
//! The buffer is mapped twice: writable at one address and executable at another, never both.
#![allow(unsafe_code)]

use std::io;

use memmap2::{Mmap, MmapMut, MmapOptions};
use orrery_isa::Registers;

use crate::cache::Cache;
use crate::site::Host;
use crate::x64::StackFrame;

pub(crate) struct Buffer {
    writable: MmapMut,
    executable: Mmap,
}

/// What generated code returns, in two registers.
#[repr(C)]
pub(crate) struct Return {
    pub(crate) departure: u32,
    pub(crate) float_status: u32,
    pub(crate) budget: i64,
}

struct Context<'a, H> {
    cache: &'a Cache,
    host: *mut H,
}

type Enter = unsafe extern "sysv64" fn(*mut Registers, usize, i64, usize, usize, *const [usize; 2]) -> Return;

#[cfg(target_os = "linux")]
fn anonymous_file() -> io::Result<std::fs::File> {
    Ok(rustix::fs::memfd_create("orrery-code", rustix::fs::MemfdFlags::CLOEXEC)?.into())
}

#[cfg(not(target_os = "linux"))]
use tempfile::tempfile as anonymous_file;

impl Buffer {
    pub(crate) fn new(size: usize) -> io::Result<Self> {
        let file = anonymous_file()?;
        file.set_len(size as u64)?;
        // SAFETY: the file has no name, so only these two mappings can reach it. No reference into
        // either is held while the other is written or run.
        unsafe {
            Ok(Self {
                writable: MmapOptions::new().map_mut(&file)?,
                executable: MmapOptions::new().map_exec(&file)?,
            })
        }
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.writable
    }

    pub(crate) fn write(&mut self, position: usize, bytes: &[u8]) {
        self.writable[position..][..bytes.len()].copy_from_slice(bytes);
    }

    /// The address from which the byte at `position` executes.
    #[inline]
    pub(crate) fn address(&self, position: usize) -> usize {
        self.executable.as_ptr().expose_provenance() + position
    }
}

impl Cache {
    /// Runs the live region that starts at `position`. `table` is that of its mode's privilege.
    #[inline]
    pub(crate) fn enter<H: Host>(&self, position: usize, table: usize, budget: i64, host: &mut H) -> Return {
        let host: *mut H = host;
        let mut context = Context { cache: self, host };
        let callback =
            [serve::<H> as extern "sysv64" fn(_, _) -> _ as usize, (&raw mut context).expose_provenance()];
        // SAFETY: the routine at `enter` was generated with this signature, and keeps the registers
        // that the ABI preserves. From there control reaches only live regions, since links and
        // jump cache entries are cut before a region dies. They touch the guest's registers, their
        // own stack frame, and guest memory through addresses that the flat table or the host gave.
        unsafe {
            let enter: Enter = std::mem::transmute(self.buffer.address(self.routines.enter));
            enter(
                (*host).registers(),
                table,
                budget,
                self.buffer.address(position),
                self.jumps.address(),
                &callback,
            )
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
    site.serve(cache.region(site.region), frame, host)
}
