//! The code that all regions share: entering, leaving, and calling out.

use std::mem::offset_of;

use orrery_isa::Width::{W32, W64};
use orrery_isa::{Access, Registers, Size};
use orrery_memory::AccessKind;

use super::assembler::{Alu, Cc, Rm, plain};
use super::integer::SHR;
use super::vector::{LOAD_VECTOR, STORE_VECTOR};
use super::*;
use crate::budget::COUNT_BITS;
use crate::cache::Cache;
use crate::ledger::Tally;
use crate::site::Departure;

/// The extra word keeps `rsp` aligned.
const STACK_SIZE: i32 = FRAME_SIZE as i32 + 8;
const CALLEE_SAVED: [Reg; 6] = [3, 5, 12, 13, 14, 15];
pub(super) const DEFAULT_MXCSR: Label = Label::Routine(0);

fn guest_pc() -> Rm {
    Rm::At(GUEST, offset_of!(Registers, pc) as i32 - GUEST_BIAS)
}

pub(super) fn in_frame(offset: usize) -> Rm {
    Rm::At(RSP, offset as i32)
}

pub(super) fn generate(features: Features) -> (Routines, Vec<u8>) {
    let (mut routines, mut asm) = (Routines::default(), Assembler::new());
    asm.bytes(&0x1f80u32.to_le_bytes());
    generate_enter(&mut asm, &mut routines);
    generate_leave(&mut asm, &mut routines);
    routines.look_up_target = asm.position();
    asm.load(W32, RDX, in_frame(offset_of!(StackFrame, salt)));
    asm.alu(Alu::Add, W32, RDX, Rm::Reg(RAX));
    control::jump_through_cache(&mut asm, &routines);
    routines.count = asm.position();
    generate_count(&mut asm);
    routines.finish(asm, generate_site, |asm, kind, access, site| {
        generate_lookup(asm, features, kind, access, site)
    })
}

fn generate_enter(asm: &mut Assembler, routines: &mut Routines) {
    const R8: Reg = 8;
    const R9: Reg = 9;
    asm.align(16);
    routines.enter = asm.position();
    CALLEE_SAVED.into_iter().for_each(|reg| asm.short(0x50, W32, reg));
    asm.alu_immediate(Alu::Sub, W64, Rm::Reg(RSP), STACK_SIZE);
    asm.lea(W64, GUEST, Rm::At(RDI, GUEST_BIAS));
    asm.load(W64, TABLE, Rm::Reg(RSI));
    asm.load(W64, BUDGET, Rm::Reg(RDX));
    asm.store(Size::B8, in_frame(offset_of!(StackFrame, jump_cache)), R8);
    for (from, to) in [
        (0, offset_of!(StackFrame, callback)),
        (8, offset_of!(StackFrame, context)),
        (16, offset_of!(StackFrame, salt)),
    ] {
        asm.load(W64, RAX, Rm::At(R9, from));
        asm.store(Size::B8, in_frame(to), RAX);
    }
    asm.store_immediate(Size::B8, in_frame(offset_of!(StackFrame, trusted_flags)), 0);
    asm.load(W64, RAX, guest_pc());
    asm.op(plain(0xff), W32, 4, Rm::Reg(RCX));
}

fn generate_leave(asm: &mut Assembler, routines: &mut Routines) {
    let (leave, floats) = (asm.label(), asm.label());
    asm.align(16);
    routines.leave_to_interpret = asm.position();
    asm.load_constant(RDX, Departure::Interpret.encode().into());
    asm.jump(leave);
    routines.leave_to_dispatch = asm.position();
    asm.load_constant(RDX, Departure::Dispatch.encode().into());
    routines.leave = asm.position();
    asm.bind(leave);
    asm.store(Size::B8, guest_pc(), RAX);
    routines.leave_bailed = asm.position();
    asm.load(W32, RAX, Rm::Reg(RDX));
    asm.alu_immediate(Alu::Cmp, W32, in_frame(offset_of!(StackFrame, trusted_flags)), 0);
    asm.jump_if(!Cc::ZERO, floats);
    let done = asm.here();
    asm.load(W64, RDX, Rm::Reg(BUDGET));
    asm.alu_immediate(Alu::Add, W64, Rm::Reg(RSP), STACK_SIZE);
    CALLEE_SAVED.into_iter().rev().for_each(|reg| asm.short(0x58, W32, reg));
    asm.ret();

    asm.bind(floats);
    let flags = float::save_host_flags(asm);
    asm.load(W32, RDX, flags);
    asm.alu(Alu::And, W32, RDX, in_frame(offset_of!(StackFrame, trusted_flags)));
    asm.op(plain(0xc1), W64, 4, Rm::Reg(RDX));
    asm.immediate(32);
    asm.alu(Alu::Or, W64, RAX, Rm::Reg(RDX));
    asm.jump(done);
}

/// No register holds anything of the guest's yet, so it may use any.
fn generate_count(asm: &mut Assembler) {
    const RETURN_ADDRESS: usize = 8;
    const ADD_TO_MEMORY: assembler::Opcode = plain(0x01);
    let [mark, running, first] =
        [offset_of!(Cache, ledger.mark), offset_of!(Cache, ledger.running), offset_of!(Cache, ledger.first)]
            .map(|offset| Rm::At(RCX, offset as i32));
    let tally = |place: Reg, field: usize| Rm::Indexed(RCX, place, 0, field as i32);

    asm.load(W64, RCX, in_frame(RETURN_ADDRESS + offset_of!(StackFrame, context)));
    asm.load(W64, RCX, Rm::At(RCX, 0));
    asm.alu(Alu::Add, W64, RAX, Rm::Reg(BUDGET));
    asm.load(W64, RSI, mark);
    asm.store(Size::B8, mark, RAX);
    asm.alu(Alu::Sub, W64, RSI, Rm::Reg(RAX));
    asm.load(W64, RDI, running);
    asm.store(Size::B8, running, RDX);
    asm.load(W64, RCX, first);
    asm.alu_immediate(Alu::Add, W64, tally(RDX, offset_of!(Tally, runs)), 1);
    // What has been used since the mark, in `rsi`, goes to the previous region, in `rdi`.
    asm.load(W32, RAX, Rm::Reg(RSI));
    asm.alu_immediate(Alu::And, W32, Rm::Reg(RAX), (1 << COUNT_BITS) - 1);
    asm.op(ADD_TO_MEMORY, W64, RAX, tally(RDI, offset_of!(Tally, instructions)));
    asm.op(plain(0xc1), W64, SHR, Rm::Reg(RSI));
    asm.immediate(COUNT_BITS as u8);
    asm.op(ADD_TO_MEMORY, W64, RSI, tally(RDI, offset_of!(Tally, ticks)));
    asm.ret();
}

/// It takes the site in `eax`, and sets the carry to bail out.
fn generate_site(asm: &mut Assembler, keeps_vectors: bool) {
    /// The return address, and a word that realigns the stack.
    const PUSHED: usize = 16;
    let field = |offset: usize| in_frame(PUSHED + offset);
    let int = |reg| field(StackFrame::saved(Bank::Int, reg));
    let vector = |reg| field(StackFrame::saved(Bank::Vector, reg));
    let ints = || (0..16).filter(|&reg| REGISTER_FILE.allocatable >> reg & 1 != 0);
    let vectors = || (0..XMM14).filter(|_| keeps_vectors);

    asm.short(0x50, W32, RAX);
    asm.store(Size::B8, field(offset_of!(StackFrame, budget)), BUDGET);
    ints().for_each(|reg| asm.store(Size::B8, int(reg), reg));
    vectors().for_each(|reg| asm.op(STORE_VECTOR, W32, reg, vector(reg)));
    asm.lea(W64, RDI, in_frame(PUSHED));
    asm.load(W32, RSI, Rm::Reg(RAX));
    asm.op(plain(0xff), W32, 2, Rm::At(RDI, offset_of!(StackFrame, callback) as i32));
    asm.load(W64, BUDGET, field(offset_of!(StackFrame, budget)));
    asm.load(W64, RDX, field(offset_of!(StackFrame, reply)));
    ints().for_each(|reg| asm.load(W64, reg, int(reg)));
    vectors().for_each(|reg| asm.op(LOAD_VECTOR, W32, reg, vector(reg)));
    // Negating the callback's result sets the carry if it is true.
    asm.sized(plain(0xf6), Size::B1, 3, Rm::Reg(RAX));
    asm.short(0x58, W32, RAX);
    asm.ret();
}

fn generate_lookup(asm: &mut Assembler, features: Features, kind: AccessKind, access: Access, site: Label) {
    const CLEAR_CARRY: u8 = 0xf8;
    let missing = asm.label();
    asm.short(0x50, W32, RDX);
    let addend = memory::look_up(asm, features, Lookup::of(kind, access, 0), RAX, missing);
    asm.load(W64, RDX, addend);
    asm.short(0x58, W32, RAX);
    asm.byte(CLEAR_CARRY);
    asm.ret();
    asm.bind(missing);
    asm.short(0x58, W32, RAX);
    asm.jump(site);
}
