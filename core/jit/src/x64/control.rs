//! Entering and leaving a region, branches, and the budget.

use std::mem::offset_of;

use orrery_float::Rules;
use orrery_isa::Size;
use orrery_isa::Width::{W32, W64};
use orrery_memory::table::{self, Entry};
use orrery_memory::{Frame, PAGE_MASK};

use super::assembler::{Alu, Cc, Rm, plain};
use super::compute::Source;
use super::routines::in_frame;
use super::*;
use crate::allocate::{Located, Location};
use crate::ir::Cost;
use crate::site::Departure;
use crate::{budget, jump_cache};

impl<'a> Control<'a> for Emitter<'a> {
    fn jump(&mut self, label: Label) {
        self.asm.jump(label);
    }

    fn branch_unless_fetched(&mut self, page: u8, label: Label) {
        let (offset, key) = self.job.fetch_key(page);
        let field = Rm::At(TABLE, offset as i32);
        if let Ok(small) = i32::try_from(key as i64) {
            self.asm.alu_number(Alu::Cmp, field, small, Relocated::Frame(page));
        } else {
            self.asm.load_number(RAX, key, Relocated::Frame(page));
            self.asm.alu(Alu::Cmp, W64, RAX, field);
        }
        self.asm.jump_if(!Cc::ZERO, label);
    }

    fn check_any_page(&mut self) {
        let first_frame = table::fetch_key(0, Frame(0));
        let no_frame = table::fetch_key(u64::MAX, Frame(0)) - first_frame;
        memory::find_entry(&mut self.asm, self.job.features, RAX);
        self.asm.load(W64, RCX, Rm::Reg(RAX));
        self.asm.alu_immediate(Alu::And, W64, Rm::Reg(RCX), no_frame as i32);
        self.asm.alu_number(Alu::Or, Rm::Reg(RCX), first_frame as i32, Relocated::Frame(0));
        self.asm.alu(Alu::Cmp, W64, RCX, Rm::Indexed(TABLE, RDX, 0, offset_of!(Entry, fetch_key) as i32));
        self.asm.jump_if(!Cc::ZERO, Label::Routine(self.job.routines.leave_to_dispatch));
        self.asm.alu_immediate(Alu::And, W64, Rm::Reg(RAX), !PAGE_MASK as i32);
        self.asm.store(Size::B8, in_frame(offset_of!(StackFrame, page)), RAX);
    }

    fn charge(&mut self, cost: Cost) {
        let amount = budget::amount(cost);
        if let Ok(small) = i32::try_from(amount) {
            return self.asm.alu_immediate(Alu::Sub, W64, Rm::Reg(BUDGET), small);
        }
        self.asm.load_constant(RAX, amount as u64);
        self.asm.alu(Alu::Sub, W64, BUDGET, Rm::Reg(RAX));
    }

    fn charge_and_branch(&mut self, cost: Cost, is_spent: bool, label: Label) {
        self.charge(cost);
        self.asm.jump_if(if is_spent { Cc::SIGN } else { !Cc::SIGN }, label);
    }

    fn count_run(&mut self, longest: Cost) {
        self.asm.load_constant(RAX, budget::amount(longest) as u64);
        self.asm.load_number(RDX, 0, Relocated::Tally);
        self.asm.call(Label::Routine(self.job.routines.count));
    }

    /// Reading and writing MXCSR is slow, so only runs that reach floating point do it.
    fn activate_floats(&mut self, _: Rules) {
        if !self.job.features.avx2 {
            return;
        }
        let (trusted, done) = (in_frame(offset_of!(StackFrame, trusted_flags)), self.asm.label());
        let activate = self.cold(move |emitter| {
            emitter.clear_host_flags();
            emitter.asm.store_immediate(Size::B4, trusted, float::TRUSTED_FLAGS.into());
            emitter.asm.jump(done);
        });
        self.asm.alu_immediate(Alu::Cmp, W32, trusted, 0);
        self.asm.jump_if(Cc::ZERO, activate);
        self.asm.bind(done);
    }

    fn set_address(&mut self, address: u64) {
        match self.job.ir.planned_page {
            Some(_) => self.in_page(RAX, Source::Constant(address)),
            None => self.asm.load_constant(RAX, address),
        }
    }

    fn set_departure(&mut self, departure: Departure) {
        match departure.relocated() {
            Some(what) => self.asm.load_number(RDX, departure.encode().into(), what),
            None => self.asm.load_constant(RDX, departure.encode().into()),
        }
    }

    fn jump_indirect(&mut self, target: Location) {
        self.load(W64, RAX, self.source(target));
        // lea edx, [rax + salt]
        self.asm.bytes(&[0x8d, 0x90]);
        self.asm.number(0, Relocated::Salt);
        jump_through_cache(&mut self.asm, self.job.routines);
    }

    /// If that bails out, the carry is set.
    fn call_site(&mut self, located: &Located) {
        let site = self.add_site(located);
        self.asm.load_number(RAX, site.into(), Relocated::FirstSite);
        self.asm.call(self.job.routines.site(self.uses_vectors));
    }

    fn bail(&mut self, located: &Located) {
        self.call_site(located);
        self.asm.jump(Label::Routine(self.job.routines.leave_bailed));
    }
}

impl Emitter<'_> {
    pub(super) fn in_page(&mut self, to: Reg, offset: Source) {
        self.load(W64, to, offset);
        self.asm.alu(Alu::Add, W64, to, in_frame(offset_of!(StackFrame, page)));
    }
}

/// To the address in `rax`, which is in `edx` with its salt. Between regions, any register will do.
pub(super) fn jump_through_cache(asm: &mut Assembler, routines: &Routines) {
    const SCALE: u8 = (size_of::<jump_cache::Entry>() / 4).ilog2() as u8;
    let entry = |field: usize| Rm::Indexed(RCX, RDX, SCALE, field as i32);
    asm.load(W64, RCX, in_frame(offset_of!(StackFrame, jump_cache)));
    asm.alu_immediate(Alu::And, W32, Rm::Reg(RDX), jump_cache::ADDRESS_MASK as i32);
    asm.alu(Alu::Cmp, W64, RAX, entry(offset_of!(jump_cache::Entry, pc)));
    asm.jump_if(!Cc::ZERO, Label::Routine(routines.leave_to_dispatch));
    asm.op(plain(0xff), W32, 4, entry(offset_of!(jump_cache::Entry, code)));
}
