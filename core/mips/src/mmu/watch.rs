//! WatchLo and WatchHi. The watched page gets no fast entry for a watched kind of access, in any
//! address space, so only a change to WatchLo concerns the flat table.

use orrery_memory::{AccessKind, PAGE_MASK, Permissions};

use crate::{Cp0, Exception, Mips, cause};

/// In WatchLo, the accesses to watch for. In WatchHi, those that were seen.
pub(crate) const KINDS: u64 = 7;
const IGNORED_ADDRESS_BITS: u64 = 0xff8;
const ANY_ASID: u64 = 1 << 30;
pub(crate) const HI_WRITABLE: u64 = ANY_ASID | 0xff << 16 | IGNORED_ADDRESS_BITS;

pub(crate) fn bit(kind: AccessKind) -> u64 {
    match kind {
        AccessKind::Write => 1,
        AccessKind::Read => 2,
        AccessKind::Fetch => 4,
    }
}

impl Mips {
    #[inline]
    pub(super) fn is_watching_page(&self, address: u64) -> bool {
        self[Cp0::WatchLo] & KINDS != 0 && (self[Cp0::WatchLo] ^ address) & !PAGE_MASK == 0
    }

    #[cold]
    pub(super) fn check_watch(&self, address: u64, kind: AccessKind) -> Result<(), Exception> {
        let (lo, hi) = (self[Cp0::WatchLo], self[Cp0::WatchHi]);
        let hit = lo & bit(kind) != 0
            && (lo ^ address) & !(hi & IGNORED_ADDRESS_BITS | KINDS) == 0
            && (hi & ANY_ASID != 0 || (hi >> 16) as u8 == self.asid());
        let deferred = self[Cp0::Cause] & cause::WP != 0 && self.in_handler();
        if hit && !deferred && !self.in_debug_mode() { Err(Exception::Watch(kind)) } else { Ok(()) }
    }

    pub(super) fn unwatched(&self, permissions: Permissions) -> Permissions {
        let free = |kind| self[Cp0::WatchLo] & bit(kind) == 0;
        Permissions {
            read: free(AccessKind::Read),
            write: permissions.write && free(AccessKind::Read) && free(AccessKind::Write),
            execute: permissions.execute && free(AccessKind::Fetch),
        }
    }
}
