//! Entering and leaving a region, branches, and the budget.

use std::mem::offset_of;

use orrery_isa::Size;
use orrery_isa::Width::{W32, W64};
use orrery_memory::table::{self, Entry};
use orrery_memory::{Frame, PAGE_MASK};

use super::assembler::{Alu, Assembler, Cc, Rm, plain};
use super::emitter::{Emitter, Source};
use super::routines::in_frame;
use super::*;
use crate::allocate::{Located, Location};
use crate::backend::Job;
use crate::ir::{AFTER_DELAY, BlockId, Cost, Op, Point};
use crate::ledger::Ledger;
use crate::site::Departure;
use crate::{budget, jump_cache};

impl<'a> Emitter<'a> {
    /// The checked entry falls into the plain one.
    pub(super) fn prologue(&mut self) {
        let (job, leave) = (self.job, self.routines.leave);
        if job.ir.planned_page.is_some() {
            self.check_any_page();
        } else {
            self.check_own_page();
        }

        self.output.entry = self.asm.position();
        let longest = Cost { ticks: job.ir.longest, instructions: 0 };
        let out_of_time = self.cold(move |emitter| {
            emitter.charge(Cost::default() - longest);
            emitter.asm.load_constant(RDX, Departure::OutOfTime.encode().into());
            emitter.leave(job.key.pc, leave);
        });
        self.charge_and_test(longest);
        self.asm.jump_if(Cc::SIGN, out_of_time);
        if job.is_counted {
            self.asm.load_constant(RAX, budget::amount(longest) as u64);
            self.asm.load_constant(RDX, Ledger::place(job.region) as u64);
            let count = self.asm.label_at(self.routines.count);
            self.asm.call(count);
        }
        if self.features.modern
            && job.ir.instructions.iter().any(|instruction| matches!(instruction.op, Op::Float(_)))
        {
            self.activate_floats();
        }
    }

    fn check_own_page(&mut self) {
        let Job { key, region, .. } = *self.job;
        let moved = self.cold(move |emitter| {
            emitter.asm.load_constant(RDX, Departure::Moved(region).encode().into());
            emitter.leave(key.pc, emitter.routines.leave);
        });
        self.compare_page(key.pc, key.frame);
        self.asm.jump_if(!Cc::ZERO, moved);
    }

    /// A movable region is entered with its address in `rax`.
    fn check_any_page(&mut self) {
        let no_frame = table::fetch_key(u64::MAX, Frame(0)) - 1;
        memory::find_entry(&mut self.asm, self.features, RAX);
        self.asm.load(W64, RCX, Rm::Reg(RAX));
        self.asm.alu_immediate(Alu::And, W64, Rm::Reg(RCX), no_frame as i32);
        self.asm.alu_immediate(Alu::Or, W64, Rm::Reg(RCX), table::fetch_key(0, self.job.key.frame) as i32);
        self.asm.alu(Alu::Cmp, W64, RCX, Rm::Indexed(TABLE, RDX, 0, offset_of!(Entry, fetch_key) as i32));
        let elsewhere = self.asm.label_at(self.routines.leave_to_dispatch);
        self.asm.jump_if(!Cc::ZERO, elsewhere);
        self.asm.alu_immediate(Alu::And, W64, Rm::Reg(RAX), !PAGE_MASK as i32);
        self.asm.store(Size::B8, in_frame(offset_of!(StackFrame, page)), RAX);
    }

    pub(super) fn in_page(&mut self, to: Reg, offset: Source) {
        self.load(W64, to, offset);
        self.asm.alu(Alu::Add, W64, to, in_frame(offset_of!(StackFrame, page)));
    }

    /// Sets the zero flag if `pc` is fetched from `frame`.
    pub(super) fn compare_page(&mut self, pc: u64, frame: Frame) {
        let entry = table::position(orrery_memory::Privilege::User, pc) * size_of::<Entry>();
        let field = Rm::At(TABLE, (entry + offset_of!(Entry, fetch_key)) as i32);
        let key = table::fetch_key(pc, frame);
        if let Ok(small) = i32::try_from(key as i64) {
            return self.asm.alu_immediate(Alu::Cmp, W64, field, small);
        }
        self.asm.load_constant(RAX, key);
        self.asm.alu(Alu::Cmp, W64, RAX, field);
    }

    fn charge_and_test(&mut self, cost: Cost) {
        let amount = budget::amount(cost);
        if let Ok(small) = i32::try_from(amount) {
            return self.asm.alu_immediate(Alu::Sub, W64, Rm::Reg(BUDGET), small);
        }
        self.asm.load_constant(RAX, amount as u64);
        self.asm.alu(Alu::Sub, W64, BUDGET, Rm::Reg(RAX));
    }

    fn charge(&mut self, cost: Cost) {
        if cost != Cost::default() {
            self.charge_and_test(cost);
        }
    }

    fn leave(&mut self, pc: u64, routine: usize) {
        match self.job.ir.planned_page {
            Some(page) => self.in_page(RAX, Source::Constant(pc.wrapping_sub(page))),
            None => self.asm.load_constant(RAX, pc),
        }
        self.jump_to_routine(routine);
    }

    pub(super) fn terminator(&mut self, located: &'a Located, block: BlockId, next: Option<BlockId>) {
        let (ir, instruction) = (self.job.ir, self.instruction(located));
        let (point, successors) = (ir.point(instruction), &ir.blocks[block].successors);
        match instruction.op {
            Op::Branch(test) => {
                let condition = self.compare(test, located);
                let [yes, no] = [successors[0], successors[1]].map(|side| self.job.skip_empty(side));
                let (condition, yes, no) =
                    if next == Some(yes) { (!condition, no, yes) } else { (condition, yes, no) };
                self.asm.jump_if(condition, self.block_labels[yes]);
                self.go_to(no, next);
            }
            Op::Jump => {
                self.charge(ir.edge_cost(block));
                self.go_to(successors[0], next);
            }
            Op::Loop => {
                self.charge_and_test(ir.edge_cost(block));
                self.asm.jump_if(!Cc::SIGN, self.block_labels[successors[0]]);
                let bail = self.cold(move |emitter| emitter.bail(located));
                self.asm.jump(bail);
            }
            Op::Interpret if located.operands[AFTER_DELAY] != Location::Nowhere => self.bail(located),
            op => {
                self.charge(ir.settlement(point));
                match op {
                    Op::Exit(frame) => self.link(point, frame),
                    Op::ExitIndirect => self.jump_indirect(located.operands[0]),
                    _ => self.leave(point.pc, self.routines.leave_to_interpret),
                }
            }
        }
    }

    fn go_to(&mut self, target: BlockId, next: Option<BlockId>) {
        if next != Some(target) {
            self.asm.jump(self.block_labels[target]);
        }
    }

    /// A jump that goes to the dispatcher until it is rewritten.
    fn link(&mut self, Point { pc, .. }: Point, frame: Option<Frame>) {
        let index = self.output.links.len();
        let stub = self.cold(move |emitter| {
            let start = emitter.asm.position() as u32;
            let id = emitter.job.first_link + index as u32;
            emitter.asm.load_constant(RDX, Departure::Link(id).encode().into());
            emitter.leave(pc, emitter.routines.leave);
            emitter.output.links[index].stub = start..emitter.asm.position() as u32;
        });
        self.asm.jump(stub);
        self.output.add_link(self.job, pc, frame, self.asm.position());
    }

    fn jump_indirect(&mut self, target: Location) {
        self.load(W64, RAX, self.source(target));
        self.asm.lea(W32, RDX, Rm::At(RAX, self.job.salt as i32));
        jump_through_cache(&mut self.asm, self.routines);
    }
}

/// To the address in `rax`, which is in `edx` with its salt. Between regions, any register will do.
pub(super) fn jump_through_cache(asm: &mut Assembler, routines: &Routines) {
    const SCALE: u8 = (size_of::<jump_cache::Entry>() / 4).ilog2() as u8;
    let entry = |field: usize| Rm::Indexed(RCX, RDX, SCALE, field as i32);
    asm.load(W64, RCX, in_frame(offset_of!(StackFrame, jump_cache)));
    asm.alu_immediate(Alu::And, W32, Rm::Reg(RDX), jump_cache::ADDRESS_MASK as i32);
    asm.alu(Alu::Cmp, W64, RAX, entry(offset_of!(jump_cache::Entry, pc)));
    let missing = asm.label_at(routines.leave_to_dispatch);
    asm.jump_if(!Cc::ZERO, missing);
    asm.op(plain(0xff), W32, 4, entry(offset_of!(jump_cache::Entry, code)));
}
