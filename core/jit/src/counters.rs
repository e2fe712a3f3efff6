//! Where the host's time goes. Nothing here affects a guest.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counters {
    pub regions: u64,
    /// Of `regions`, those compiled again, and larger, because they were hot.
    pub hot_regions: u64,
    /// Of `regions`, those that came from the code cache's folder instead of the compiler.
    pub loaded_regions: u64,
    /// Guest instructions in all of those regions.
    pub compiled_instructions: u64,
    pub code_bytes: u64,
    /// Frames of code that the guest overwrote.
    pub invalidations: u64,
    /// Times that all code was discarded.
    pub flushes: u64,
    pub exits: Exits,
}

/// Returns from generated code, by reason.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Exits {
    /// An indirect jump missed the cache.
    pub indirect: u64,
    /// A direct jump was not yet linked.
    pub link: u64,
    /// A system instruction, a device access or something else rare.
    pub interpret: u64,
    pub fault: u64,
    /// A page of code was not in the flat table.
    pub page: u64,
    pub budget: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    /// Outside the run loop.
    Other,
    /// The run loop too, and devices.
    Interpreter,
    Compiler,
    GeneratedCode,
    /// Rust, called from generated code.
    Helper,
}

/// Shows another thread what this one is doing, for the price of a store.
#[derive(Clone, Default)]
pub struct Beacon(Arc<AtomicU8>);

impl Beacon {
    #[inline]
    pub fn show(&self, activity: Activity) {
        self.0.store(activity as u8, Ordering::Relaxed);
    }

    pub fn read(&self) -> Activity {
        use Activity::*;
        [Other, Interpreter, Compiler, GeneratedCode, Helper][usize::from(self.0.load(Ordering::Relaxed))]
    }
}
