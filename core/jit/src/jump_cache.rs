//! Where indirect jumps go. An entry leads to a region's checked entry, which verifies its own page,
//! so the cache outlives any change of address space.

use bytemuck::{Zeroable, zeroed_vec};
use orrery_isa::Mode;

const ENTRIES: usize = 1 << 16;
/// The bits of an address, once salted, that choose its entry.
pub(crate) const ADDRESS_MASK: u64 = (ENTRIES as u64 - 1) << 2;

#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub(crate) struct Entry {
    pub(crate) pc: u64,
    pub(crate) code: usize,
}

pub(crate) struct JumpCache {
    entries: Vec<Entry>,
    /// Where an entry leads once its region is gone.
    missing: usize,
    modes: Vec<Mode>,
}

impl JumpCache {
    pub(crate) fn new(missing: usize) -> Self {
        Self { entries: zeroed_vec(ENTRIES), missing, modes: Vec::new() }
    }

    pub(crate) fn address(&self) -> usize {
        self.entries.as_ptr().expose_provenance()
    }

    /// What is added to an address before it chooses its entry. Each mode has its own, so an entry
    /// with the right address in the right place is also for the right mode.
    pub(crate) fn salt(&mut self, mode: Mode) -> u32 {
        if let Some(salt) = self.known_salt(mode) {
            return salt;
        }
        self.modes.push(mode);
        let salt = self.known_salt(mode).unwrap_or_default();
        // An entry that was never written is all zeros, which only this address could match.
        self.remove(0, salt);
        salt
    }

    #[inline]
    fn known_salt(&self, mode: Mode) -> Option<u32> {
        /// Odd, so that its multiples are all different.
        const STRIDE: usize = 0x9e37;
        self.modes.iter().position(|&known| known == mode).map(|index| (index * STRIDE % ENTRIES * 4) as u32)
    }

    /// The address of the checked entry of a region that starts at `pc`, and the mode's salt.
    #[inline]
    pub(crate) fn find(&mut self, pc: u64, mode: Mode) -> Option<(usize, u32)> {
        let salt = self.known_salt(mode)?;
        let entry = *self.entry(pc, salt);
        (entry.pc == pc && entry.code != self.missing).then_some((entry.code, salt))
    }

    pub(crate) fn clear(&mut self) {
        self.entries = zeroed_vec(ENTRIES);
        self.modes.clear();
    }

    pub(crate) fn has_salt_left(&self) -> bool {
        self.modes.len() < ENTRIES
    }

    #[inline]
    fn entry(&mut self, pc: u64, salt: u32) -> &mut Entry {
        &mut self.entries[(pc.wrapping_add(salt.into()) & ADDRESS_MASK) as usize / 4]
    }

    #[inline]
    pub(crate) fn insert(&mut self, pc: u64, salt: u32, code: usize) {
        *self.entry(pc, salt) = Entry { pc, code };
    }

    pub(crate) fn remove(&mut self, pc: u64, salt: u32) {
        self.entry(pc, salt).code = self.missing;
    }
}
