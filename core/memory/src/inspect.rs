//! The flat table and the tracker as plain data, for a debugger. Looking changes nothing.

use crate::{Frame, Memory, Permissions, Privilege, table};

/// What the current address space's table has for an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FlatEntry {
    pub privilege: Privilege,
    /// Its place in the privilege's table.
    pub index: usize,
    /// The accesses that hit. Any other asks the guest's MMU, and refills the entry.
    pub hits: Permissions,
}

/// Why a frame may have no fast write entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tracking {
    /// How many of its words have been decoded or compiled.
    pub code_words: u32,
    pub is_watched: bool,
    /// It has not been written since it was drawn.
    pub is_on_screen: bool,
    /// It has not been written since a checkpoint, which will want its old contents.
    pub is_clean: bool,
}

impl Memory {
    pub fn tracking(&self, frame: Frame) -> Tracking {
        self.tracker.tracking(frame)
    }

    pub fn flat_entry(&self, privilege: Privilege, address: u64) -> FlatEntry {
        let entry = self.tables.entry(privilege, address);
        let hits = Permissions {
            read: entry.readable(address, 1).is_some(),
            write: entry.writable(address, 1).is_some(),
            execute: entry.executable(address).is_some(),
        };
        FlatEntry { privilege, index: table::position(Privilege::User, address), hits }
    }
}
