//! Address translation: the segments, and the registers through which software fills the TLB.

mod explain;
mod replacement;
mod tlb;
pub(crate) mod watch;

pub(crate) use replacement::Replacement;
pub(crate) use tlb::Tlb;

use orrery_isa::Request;
use orrery_memory::{AccessKind, Memory, Permissions, Privilege, Translation};

use crate::{Cp0, Exception, Mips, cause, status};
use tlb::Entry;

const SEGMENT_BITS: u32 = 42;
const PHYSICAL_BITS: u32 = 36;
const SEGMENT_SIZE: u64 = 1 << SEGMENT_BITS;

/// The fields of EntryHi. Here VPN2 takes in the region, the top two bits.
pub(crate) const VPN2: u64 = 3 << 62 | (SEGMENT_SIZE - 1) & !0x1fff;
pub(crate) const ASID: u64 = 0xff;
pub(crate) const XCONTEXT_BASE: u64 = !0 << (SEGMENT_BITS - 7);
const PROBE_FAILED: u64 = 1 << 31;

const USEG_END: u64 = 0x8000_0000;
const XSSEG: u64 = 0x4000_0000_0000_0000;
const XKPHYS: u64 = 0x8000_0000_0000_0000;
const XKSEG: u64 = 0xc000_0000_0000_0000;
const KSEG0: u64 = 0xffff_ffff_8000_0000;
const SSEG: u64 = 0xffff_ffff_c000_0000;
const KSEG3: u64 = 0xffff_ffff_e000_0000;

/// What an [`Access`](orrery_isa::Access) tells the MMU, so that a fault describes the instruction.
pub(crate) mod note {
    /// The low address bits that the instruction dropped to reach an aligned unit.
    pub(crate) const OFFSET: u8 = 7;
    /// This load fetches the bytes that a partial store keeps.
    pub(crate) const FOR_STORE: u8 = 8;
}

/// The address and kind of access that the instruction behind `request` asked for.
#[inline]
pub(crate) fn intent(request: Request) -> (u64, AccessKind) {
    let kind = if request.note & note::FOR_STORE != 0 { AccessKind::Write } else { request.kind };
    (request.address | u64::from(request.note & note::OFFSET), kind)
}

enum Segment {
    Mapped,
    Unmapped { physical: u64 },
}

/// `None` if the address is in no segment that this privilege may use.
#[inline]
fn segment(address: u64, privilege: Privilege, status: u64) -> Option<Segment> {
    let (kernel, user) = (privilege == Privilege::Kernel, privilege == Privilege::User);
    let has = |bit| status & bit != 0;
    let mapped = |allowed: bool| allowed.then_some(Segment::Mapped);
    let unmapped = |allowed: bool, physical| allowed.then_some(Segment::Unmapped { physical });
    match address {
        ..USEG_END if has(status::ERL) => unmapped(true, address),
        ..USEG_END => mapped(true),
        USEG_END..XSSEG => mapped(has(status::UX) && address < SEGMENT_SIZE),
        XSSEG..XKPHYS => mapped(!user && has(status::SX) && address - XSSEG < SEGMENT_SIZE),
        XKPHYS..XKSEG => {
            let physical = address << 5 >> 5;
            unmapped(kernel && has(status::KX) && physical >> PHYSICAL_BITS == 0, physical)
        }
        // The top of this segment's page numbers belongs to the 32-bit segments.
        XKSEG..KSEG0 => mapped(kernel && has(status::KX) && address - XKSEG < SEGMENT_SIZE - (1 << 31)),
        KSEG0..SSEG => unmapped(kernel, address & 0x1fff_ffff),
        SSEG..KSEG3 => mapped(!user),
        KSEG3.. => mapped(kernel),
    }
}

impl Mips {
    #[inline(always)]
    pub(crate) fn map(&self, request: Request) -> Result<Translation, Exception> {
        let (asked, kind) = intent(request);
        let status = self[Cp0::Status];
        // A 32-bit program's data addresses wrap around as they would on a 32-bit core.
        let wraps = request.privilege == Privilege::User && status & status::UX == 0;
        let address = if wraps && kind != AccessKind::Fetch { asked as i32 as u64 } else { asked };
        let ((physical, write), global) = match segment(address, request.privilege, status) {
            None => return Err(Exception::AddressError { address, kind }),
            Some(Segment::Unmapped { physical }) => ((physical, true), true),
            Some(Segment::Mapped) => (self.look_up(address, kind)?, false),
        };
        let mut permissions = Permissions { read: true, write, execute: address == asked };
        if self.is_watching_page(address) {
            self.check_watch(address, kind)?;
            permissions = self.unwatched(permissions);
        }
        Ok(Translation { physical: physical & !u64::from(request.note & note::OFFSET), permissions, global })
    }

    /// The physical address, and whether it may be written.
    #[inline]
    fn look_up(&self, address: u64, kind: AccessKind) -> Result<(u64, bool), Exception> {
        let index = self.tlb.find(address, self.asid()).ok_or(Exception::TlbRefill { address, kind })?;
        let page = self.tlb.entry(index).page(address);
        if !page.valid {
            Err(Exception::TlbInvalid { address, kind })
        } else if kind == AccessKind::Write && !page.dirty {
            Err(Exception::TlbModified { address })
        } else {
            Ok((page.physical, page.dirty))
        }
    }

    #[inline]
    fn asid(&self) -> u8 {
        self.registers.space as u8
    }

    /// Follows a change to EntryHi.
    #[inline]
    pub(crate) fn select_space(&mut self) {
        self.registers.space = (self[Cp0::EntryHi] & ASID) as u32;
    }

    /// Whether a miss at `address` goes to the 64-bit refill handler.
    #[inline]
    pub(crate) fn is_extended(&self, address: u64) -> bool {
        let bit = match address {
            ..XSSEG => status::UX,
            XSSEG..XKPHYS | SSEG..KSEG3 => status::SX,
            _ => status::KX,
        };
        self[Cp0::Status] & bit != 0
    }

    #[inline]
    pub(crate) fn record_tlb_fault(&mut self, address: u64) {
        let pair = (address & (SEGMENT_SIZE - 1)) >> 13;
        self[Cp0::BadVAddr] = address;
        self[Cp0::EntryHi] = address & VPN2 | self[Cp0::EntryHi] & ASID;
        self[Cp0::Context] = self[Cp0::Context] & Cp0::Context.writable() | (pair & 0x7_ffff) << 4;
        self[Cp0::XContext] =
            self[Cp0::XContext] & XCONTEXT_BASE | address >> 62 << (SEGMENT_BITS - 9) | pair << 4;
    }

    pub(crate) fn probe_tlb(&mut self) {
        let found = self.tlb.find(self[Cp0::EntryHi], self.asid());
        self[Cp0::Index] = found.unwrap_or(self[Cp0::Index] | PROBE_FAILED);
    }

    pub(crate) fn read_tlb(&mut self) {
        let entry = *self.tlb.entry(self.indexed());
        self[Cp0::EntryHi] = entry.hi();
        self[Cp0::PageMask] = entry.page_mask();
        [self[Cp0::EntryLo0], self[Cp0::EntryLo1]] = entry.lo();
        self.select_space();
    }

    pub(crate) fn write_indexed_tlb(&mut self, memory: &mut Memory) {
        self.tlb.write(self.indexed(), self.staged_entry(), memory);
    }

    #[inline]
    pub(crate) fn write_random_tlb(&mut self, memory: &mut Memory) {
        let index = self[Cp0::Random].min(self.tlb.last_index());
        self.replacement.refilled(index, self.tlb.entry(index).hi(), self[Cp0::EntryHi]);
        self.tlb.write(index, self.staged_entry(), memory);
        self[Cp0::Random] = self.replacement.next(index, self[Cp0::Wired], self.tlb.last_index());
        self.anticipate_retry(memory);
    }

    /// The access that missed is about to be tried again, so spare it a second miss, in the flat table.
    #[inline]
    fn anticipate_retry(&self, memory: &mut Memory) {
        const STORE_MISS: u64 = 3 << 2;
        let kind = if self[Cp0::Cause] & cause::EXC_CODE == STORE_MISS {
            AccessKind::Write
        } else {
            AccessKind::Read
        };
        let request =
            Request { address: self[Cp0::BadVAddr], length: 1, kind, privilege: Privilege::User, note: 0 };
        if !self.is_watching_page(request.address)
            && let Ok(translation) = self.map(request)
        {
            memory.fill(request.privilege, request.address, translation, kind);
        }
    }

    fn indexed(&self) -> u64 {
        (self[Cp0::Index] & Cp0::Index.writable()) % (self.tlb.last_index() + 1)
    }

    #[inline]
    fn staged_entry(&self) -> Entry {
        Entry::new(self[Cp0::EntryHi], self[Cp0::PageMask], [self[Cp0::EntryLo0], self[Cp0::EntryLo1]])
    }
}
