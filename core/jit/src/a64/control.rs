//! Entering and leaving a region, and the budget.
//!
//! Only a plain jump or call reaches across the buffer, so a condition leads to a routine by way of
//! a cold path.

use std::mem::offset_of;

use orrery_float::Rules;
use orrery_isa::Size;
use orrery_isa::Width::{W32, W64};
use orrery_memory::table::{self, Entry};
use orrery_memory::{Frame, PAGE_MASK};

use super::assembler::{Cc, Transfer};
use super::opcodes::*;
use super::*;
use crate::allocate::{Located, Location};
use crate::ir::Cost;
use crate::jump_cache;
use crate::site::Departure;

impl<'a> Control<'a> for Emitter<'a> {
    fn jump(&mut self, label: Label) {
        self.asm.reach(B, 0, label);
    }

    fn branch_unless_fetched(&mut self, page: u8, label: Label) {
        let (offset, key) = self.job.fetch_key(page);
        // A load's own offset reaches the first 32 KiB.
        let (far, near) = (offset & !0x7fff, offset & 0x7fff);
        if far != 0 {
            self.asm.with_constant(ADD, W64, X16, TABLE, far as u64);
        }
        self.asm.load(X16, if far == 0 { TABLE } else { X16 }, near);
        self.load_number(X17, key, Relocated::Frame(page));
        self.asm.op(SUBS | WIDE, ZERO, X16, X17);
        self.asm.jump_if(!Cc::EQUAL, label);
    }

    /// Between regions, any register will do.
    fn check_any_page(&mut self) {
        let first_frame = table::fetch_key(0, Frame(0));
        let no_frame = table::fetch_key(u64::MAX, Frame(0)) - first_frame;
        memory::find_entry(&mut self.asm, X16);
        self.asm.load(X17, X17, offset_of!(Entry, fetch_key));
        self.asm.with_constant(AND, W64, 0, X16, no_frame);
        self.load_number(1, first_frame, Relocated::Frame(0));
        self.asm.op(ORR | WIDE, 0, 0, 1);
        self.asm.op(SUBS | WIDE, ZERO, 0, X17);
        let elsewhere = self.cold_dispatch();
        self.asm.jump_if(!Cc::EQUAL, elsewhere);
        self.asm.with_constant(AND, W64, X16, X16, !PAGE_MASK);
        self.asm.store(X16, SP, offset_of!(StackFrame, page));
    }

    fn charge(&mut self, cost: Cost) {
        for (register, amount) in [(COUNT, cost.instructions), (TICKS, cost.ticks)] {
            if amount != 0 {
                self.asm.with_constant(SUB, W64, register, register, amount as u64);
            }
        }
    }

    fn charge_and_branch(&mut self, cost: Cost, is_spent: bool, label: Label) {
        self.charge(Cost { ticks: 0, ..cost });
        self.asm.with_constant(SUBS, W64, TICKS, TICKS, cost.ticks as u64);
        self.asm.jump_if(if is_spent { Cc::MINUS } else { !Cc::MINUS }, label);
    }

    fn count_run(&mut self, longest: Cost) {
        self.asm.with_constant(ADD, W64, X16, TICKS, longest.ticks as u64);
        self.load_number(X17, 0, Relocated::Tally);
        self.asm.reach(BL, 0, Label::Routine(self.job.routines.count));
    }

    /// Writing FPSR is slow, so only runs that reach floating point do it.
    fn activate_floats(&mut self, rules: Rules) {
        let (word, trusted) =
            (Transfer::new(Bank::Int, Size::B4), offset_of!(StackFrame, trusted_flags) as i32);
        let done = self.asm.label();
        let activate = self.cold(move |emitter| {
            emitter.asm.op(SET_FPSR, ZERO, 0, 0);
            emitter.asm.load_constant(X16, float::trusted_flags(rules).0.into());
            emitter.asm.transfer(word, X16, SP, trusted);
            emitter.jump(done);
        });
        self.asm.transfer(word.load(), X16, SP, trusted);
        self.asm.reach(CBZ, X16, activate);
        self.asm.bind(done);
    }

    fn set_address(&mut self, address: u64) {
        match self.job.ir.planned_page {
            // The number may be set already.
            Some(_) => {
                self.asm.load_constant(X30, address);
                self.asm.load(X16, SP, offset_of!(StackFrame, page));
                self.asm.op(ADD | WIDE, X16, X16, X30);
            }
            None => self.asm.load_constant(X16, address),
        }
    }

    fn set_departure(&mut self, departure: Departure) {
        match departure.relocated() {
            Some(what) => self.load_number(X17, departure.encode().into(), what),
            None => self.asm.load_constant(X17, departure.encode().into()),
        }
    }

    fn jump_indirect(&mut self, target: Location) {
        self.transfer(Location::Register(Register(X16)), target);
        let missing = self.cold_dispatch();
        jump_through_cache(&mut self.asm, missing);
    }

    /// If that bails out, it does not come back.
    fn call_site(&mut self, located: &Located) {
        self.call_with_site(located, self.job.routines.site(self.uses_vectors));
    }

    fn bail(&mut self, located: &Located) {
        self.call_site(located);
    }
}

impl Emitter<'_> {
    pub(super) fn in_page(&mut self, to: Reg, offset: u64) {
        self.asm.load(to, SP, offset_of!(StackFrame, page));
        self.asm.with_constant(ADD, W64, to, to, offset);
    }

    pub(super) fn call_with_site(&mut self, located: &Located, routine: Label) {
        let site = self.add_site(located);
        self.load_number(X17, site.into(), Relocated::FirstSite);
        self.asm.reach(BL, 0, routine);
    }

    fn load_number(&mut self, to: Reg, value: u64, what: Relocated) {
        let (opcode, size) = if value >> 32 == 0 { (LDR_W, Size::B4) } else { (LDR_X, Size::B8) };
        let literal = self.pooled_number(value, size, what);
        self.asm.reach(opcode, to, literal);
    }

    fn cold_dispatch(&mut self) -> Label {
        self.cold(|emitter| emitter.jump(Label::Routine(emitter.job.routines.leave_to_dispatch)))
    }
}

/// To the address in `x16`. Between regions, any register will do.
pub(super) fn jump_through_cache(asm: &mut Assembler, missing: Label) {
    const SCALE: u32 = size_of::<jump_cache::Entry>().ilog2() - jump_cache::ADDRESS_MASK.trailing_zeros();
    const _: () = assert!(offset_of!(jump_cache::Entry, code) == 8);
    asm.op(ADD, X17, X16, SALT);
    asm.with_constant(AND, W32, X17, X17, jump_cache::ADDRESS_MASK);
    asm.shifted(ADD | WIDE, X17, JUMP_CACHE, X17, SCALE);
    asm.pair(Bank::Int, true, [0, X17], X17, 0);
    asm.op(SUBS | WIDE, ZERO, 0, X16);
    asm.jump_if(!Cc::EQUAL, missing);
    asm.op(BR, 0, X17, 0);
}
