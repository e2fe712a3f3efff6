//! The code that all regions share, and the stack frame in which they run.
//!
//! Each back end sets aside two registers for talking to these routines. Here they are called the
//! *address* and the *number*.

use std::mem::offset_of;

use orrery_float::Flags;
use orrery_isa::{Access, Size};
use orrery_memory::AccessKind;

use super::{Assembler, Label, Target};
use crate::allocate::{Register, SPILL_SLOTS};
use crate::ir::Bank;

/// Generated code's stack frame. The spill slots follow it.
#[repr(C, align(16))]
pub(crate) struct StackFrame {
    /// The function that serves a site, and its first argument.
    pub(crate) callback: usize,
    pub(crate) context: usize,
    /// For a back end that has no registers to spare for them: the mode's salt, and the jump cache.
    pub(crate) salt: usize,
    pub(crate) jump_cache: usize,
    /// The virtual page of the movable region that is running.
    pub(crate) page: u64,
    /// Those of the host's sticky float flags that are the guest's. None are until they have been cleared.
    pub(crate) trusted_flags: u32,
    /// The host's flags, laid out as [`Flags`], where a site needs them.
    pub(crate) host_flags: u32,
    pub(crate) temporary: u128,
    pub(crate) budget: i64,
    /// What a site leaves in the number: an addend for its address, or a departure.
    pub(crate) reply: u64,
    ints: [u64; 32],
    vectors: [u128; 32],
}

pub(crate) const FRAME_SIZE: usize = StackFrame::spill(SPILL_SLOTS as u16);
const _: () = assert!(FRAME_SIZE < 4000, "a larger frame could step over the stack's guard page");

impl StackFrame {
    pub(crate) const fn spill(slot: u16) -> usize {
        size_of::<Self>() + 16 * slot as usize
    }

    /// Where a site finds a register.
    pub(crate) fn saved(bank: Bank, number: u8) -> usize {
        match bank {
            Bank::Int => offset_of!(Self, ints) + 8 * usize::from(number),
            Bank::Vector => offset_of!(Self, vectors) + 16 * usize::from(number),
        }
    }

    #[inline]
    pub(crate) fn register(&self, register: Register) -> u128 {
        match register.bank() {
            Bank::Int => self.ints[register.index() % 32].into(),
            Bank::Vector => self.vectors[register.index() % 32],
        }
    }

    #[inline]
    pub(crate) fn set_register(&mut self, register: Register, value: u128) {
        match register.bank() {
            Bank::Int => self.ints[register.index() % 32] = value as u64,
            Bank::Vector => self.vectors[register.index() % 32] = value,
        }
    }

    /// At a site that reads the guest's float flags: what the host had gathered.
    pub(crate) fn float_flags(&self) -> Flags {
        Flags((self.host_flags & self.trusted_flags) as u8)
    }
}

/// Positions in the code buffer.
#[derive(Clone, Debug, Default)]
pub(crate) struct Routines {
    /// Called from Rust, as [`buffer`](crate::buffer) describes.
    pub(crate) enter: u32,
    /// These take the guest's `pc` as the address. The first also takes a departure as the number.
    pub(crate) leave: u32,
    pub(crate) leave_to_dispatch: u32,
    pub(crate) leave_to_interpret: u32,
    /// Goes on through the jump cache.
    pub(crate) look_up_target: u32,
    /// After a site has bailed out, leaving `pc` in the guest's registers and a departure as the number.
    pub(crate) leave_bailed: u32,
    /// Opens the tally whose place is the number, for a region that has just made a charge.
    pub(crate) count: u32,
    /// Serves a site, keeping all registers. One keeps vectors too.
    site: [u32; 2],
    /// Finds the addend for the address, or else serves the site with the number.
    lookup: [[[[u32; 5]; 2]; 2]; 2],
}

impl Routines {
    pub(crate) fn site(&self, keeps_vectors: bool) -> Label {
        Label::Routine(self.site[usize::from(keeps_vectors)])
    }

    pub(crate) fn lookup(&self, keeps_vectors: bool, kind: AccessKind, access: Access) -> Label {
        let by_kind = self.lookup[usize::from(keeps_vectors)][usize::from(kind == AccessKind::Write)];
        Label::Routine(by_kind[usize::from(access.aligned)][access.size.log2() as usize])
    }

    /// Adds the routines that call Rust, which come last.
    pub(crate) fn finish<T: Target + Default>(
        mut self,
        mut asm: Assembler<T>,
        site: impl Fn(&mut Assembler<T>, bool),
        lookup: impl Fn(&mut Assembler<T>, AccessKind, Access, Label),
    ) -> (Self, Vec<u8>) {
        for keeps_vectors in [false, true] {
            asm.align(16);
            self.site[usize::from(keeps_vectors)] = asm.position();
            site(&mut asm, keeps_vectors);
            for (writes, aligned, size) in (0..20).map(|index| (index / 10, index / 5 % 2, index % 5)) {
                let kind = [AccessKind::Read, AccessKind::Write][writes];
                let access = Access::new(Size::from_log2(size as u32)).aligned(aligned == 1);
                self.lookup[usize::from(keeps_vectors)][writes][aligned][size] = asm.position();
                lookup(&mut asm, kind, access, self.site(keeps_vectors));
            }
        }
        asm.align(64);
        (self, asm.finish().expect("the routines are small").0)
    }

    /// What the routine at `position` does.
    pub(crate) fn name(&self, position: u32) -> &'static str {
        match position {
            _ if position == self.leave_to_interpret => "leave for the interpreter",
            _ if position == self.look_up_target => "look in the jump cache",
            _ if position == self.count => "count this run",
            _ if self.site.contains(&position) => "call Rust",
            _ if position > self.site[0] => "look up the page",
            _ => "leave",
        }
    }
}
