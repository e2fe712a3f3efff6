//! The code buffer, and the crossing into it and back. All of the JIT's `unsafe` is here.
//!
//! No address is ever both writable and executable, except on an Intel Mac, which cannot tell them apart.
#![allow(unsafe_code)]

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(not(any(target_os = "linux", target_os = "macos", windows)), path = "elsewhere.rs")]
mod system;
#[cfg(any(target_os = "linux", target_os = "macos"))]
mod unix;

use std::io;

use orrery_isa::Registers;

use crate::Activity;
use crate::backend::StackFrame;
use crate::cache::Cache;
use crate::site::Host;
use system::Views;

pub(crate) const IS_SUPPORTED: bool = cfg!(any(target_os = "linux", target_os = "macos", windows));

pub(crate) struct Buffer {
    views: Views,
    size: usize,
}

/// What generated code returns, in two registers.
#[repr(C)]
pub(crate) struct Return {
    pub(crate) departure: u32,
    /// What the host has gathered for the guest.
    pub(crate) float_flags: u32,
    pub(crate) budget: i64,
}

/// Generated code finds the cache at the start.
#[repr(C)]
struct Context<'a, H> {
    cache: &'a Cache,
    host: *mut H,
}

/// Declares the two crossings, in the calling convention that the back end was written for.
macro_rules! crossings {
    ($convention:literal) => {
        /// Takes the guest's registers, the table, the budget, the code to run and the jump cache, and
        /// then the callback, its context and the salt.
        type Enter = unsafe extern $convention fn(*mut Registers, usize, i64, usize, usize, *const [usize; 3]) -> Return;

        extern $convention fn callback<H: Host>(frame: *mut StackFrame, site: u32) -> bool {
            serve::<H>(frame, site)
        }
    };
}

// On Windows too. The compiler then keeps what only Windows's convention preserves.
#[cfg(target_arch = "x86_64")]
crossings!("sysv64");
#[cfg(not(target_arch = "x86_64"))]
crossings!("C");

impl Buffer {
    pub(crate) fn new(size: usize) -> io::Result<Self> {
        Ok(Self { views: Views::new(size)?, size })
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        // SAFETY: the view is readable, lives as long as `self`, and changes only through `write`.
        unsafe { std::slice::from_raw_parts(std::ptr::with_exposed_provenance(self.address(0)), self.size) }
    }

    /// The host's instruction cache sees the change.
    pub(crate) fn write(&mut self, position: usize, bytes: &[u8]) {
        assert!(position + bytes.len() <= self.size);
        // SAFETY: the range is in the buffer and can be written there. `self` is borrowed exclusively,
        // so the code is neither read nor run meanwhile.
        self.views.write(position, bytes.len(), |address| unsafe {
            bytes.as_ptr().copy_to_nonoverlapping(std::ptr::with_exposed_provenance_mut(address), bytes.len())
        });
    }

    pub(crate) fn append(&mut self, position: usize, bytes: &[u8]) {
        self.write(position, bytes);
        #[cfg(target_os = "linux")]
        self.views.grown_to(position + bytes.len());
    }

    /// The address from which the byte at `position` executes.
    #[inline]
    pub(crate) fn address(&self, position: u32) -> usize {
        self.views.executable + position as usize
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
        let more =
            [callback::<H> as *const () as usize, (&raw mut context).expose_provenance(), salt as usize];
        // SAFETY: the routine at `enter` was generated with this signature, and keeps the registers
        // that the ABI preserves. From there control reaches only live regions, since every way
        // into a region is cut when it dies. They touch the guest's registers, their own stack frame,
        // the ledger's cells, and guest memory through addresses that the flat table or the host gave.
        unsafe {
            let enter: Enter = std::mem::transmute(self.buffer.address(self.routines.enter));
            enter((*host).registers(), table, budget, code, self.jumps.address(), &more)
        }
    }
}

#[inline(always)]
fn serve<H: Host>(frame: *mut StackFrame, site: u32) -> bool {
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
