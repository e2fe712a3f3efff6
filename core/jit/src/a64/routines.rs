//! The code that all regions share: entering, leaving, and calling out.

use std::mem::offset_of;

use orrery_isa::Width::{W32, W64};
use orrery_isa::{Access, Registers, Size};
use orrery_memory::AccessKind;

use super::assembler::Transfer;
use super::opcodes::*;
use super::*;
use crate::budget::COUNT_BITS;
use crate::cache::Cache;
use crate::ledger::Tally;
use crate::site::Departure;

/// The frame record comes first.
const CALLEE_SAVED: [[Reg; 2]; 6] = [[29, 30], [19, 20], [21, 22], [23, 24], [25, 26], [27, 28]];
const SAVED_SIZE: u64 = 16 * CALLEE_SAVED.len() as u64;

pub(super) fn generate() -> (Routines, Vec<u8>) {
    let (mut routines, mut asm) = (Routines::default(), Assembler::new());
    generate_enter(&mut asm);
    generate_leave(&mut asm, &mut routines);
    routines.look_up_target = asm.position();
    control::jump_through_cache(&mut asm, Label::Routine(routines.leave_to_dispatch));
    routines.count = asm.position();
    generate_count(&mut asm);
    let bailed = Label::Routine(routines.leave_bailed);
    routines.finish(asm, |asm, keeps_vectors| generate_site(asm, keeps_vectors, bailed), generate_lookup)
}

fn join_budget(asm: &mut Assembler, to: Reg, ticks: Reg) {
    asm.shifted(ADD | WIDE, to, COUNT, ticks, COUNT_BITS);
}

fn split_budget(asm: &mut Assembler, budget: Reg, [ticks, count]: [Reg; 2]) {
    asm.bitfield(SBFM, W64, ticks, budget, COUNT_BITS, 63);
    asm.bitfield(UBFM, W64, count, budget, 0, COUNT_BITS - 1);
}

fn callee_saved(asm: &mut Assembler, loads: bool) {
    for (index, pair) in CALLEE_SAVED.into_iter().enumerate() {
        asm.pair(Bank::Int, loads, pair, SP, 16 * index);
    }
}

fn generate_enter(asm: &mut Assembler) {
    let [registers, table, budget, code, jump_cache, callback] = [0, 1, 2, 3, 4, 5];
    asm.with_constant(SUB, W64, SP, SP, SAVED_SIZE);
    callee_saved(asm, false);
    asm.with_constant(ADD, W64, 29, SP, 0);
    asm.with_constant(SUB, W64, SP, SP, FRAME_SIZE as u64);
    for (to, from) in [(GUEST, registers), (TABLE, table), (JUMP_CACHE, jump_cache)] {
        asm.copy(Bank::Int, to, from);
    }
    split_budget(asm, budget, [TICKS, COUNT]);
    asm.pair(Bank::Int, true, [X16, X17], callback, 0);
    asm.pair(Bank::Int, false, [X16, X17], SP, offset_of!(StackFrame, callback));
    asm.load(SALT, callback, 16);
    asm.store(ZERO, SP, offset_of!(StackFrame, trusted_flags));
    asm.load(X16, GUEST, offset_of!(Registers, pc));
    asm.op(BR, 0, code, 0);
}

fn generate_leave(asm: &mut Assembler, routines: &mut Routines) {
    let (leave, done) = (asm.label(), asm.label());
    routines.leave_to_interpret = asm.position();
    asm.load_constant(X17, Departure::Interpret.encode().into());
    asm.reach(B, 0, leave);
    routines.leave_to_dispatch = asm.position();
    asm.load_constant(X17, Departure::Dispatch.encode().into());
    routines.leave = asm.position();
    asm.bind(leave);
    asm.store(X16, GUEST, offset_of!(Registers, pc));
    routines.leave_bailed = asm.position();
    asm.transfer(
        Transfer::new(Bank::Int, Size::B4).load(),
        0,
        SP,
        offset_of!(StackFrame, trusted_flags) as i32,
    );
    asm.reach(CBZ, 0, done);
    asm.op(GET_FPSR, 1, 0, 0);
    asm.op(AND, 0, 0, 1);
    asm.bind(done);
    asm.shifted(ORR | WIDE, 0, X17, 0, W32.bits());
    join_budget(asm, 1, TICKS);
    asm.with_constant(ADD, W64, SP, SP, FRAME_SIZE as u64);
    callee_saved(asm, true);
    asm.with_constant(ADD, W64, SP, SP, SAVED_SIZE);
    asm.op(RET, 0, 0, 0);
}

/// It takes the ticks that were left before the charge in `x16`. No register holds anything of the
/// guest's yet, so it may use any.
fn generate_count(asm: &mut Assembler) {
    let [cache, used, previous, ticks, count, one] = [0, 1, 2, 3, 4, 5];
    asm.load(cache, SP, offset_of!(StackFrame, context));
    asm.load(cache, cache, 0);
    join_budget(asm, X16, X16);
    for (old, new, field) in
        [(used, X16, offset_of!(Cache, ledger.mark)), (previous, X17, offset_of!(Cache, ledger.running))]
    {
        asm.load(old, cache, field);
        asm.store(new, cache, field);
    }
    asm.op(SUB | WIDE, used, used, X16);
    split_budget(asm, used, [ticks, count]);
    asm.load_constant(one, 1);
    asm.load(X16, cache, offset_of!(Cache, ledger.first));
    for (place, field, amount) in [
        (X17, offset_of!(Tally, runs), one),
        (previous, offset_of!(Tally, ticks), ticks),
        (previous, offset_of!(Tally, instructions), count),
    ] {
        asm.op(ADD | WIDE, 0, X16, place);
        asm.load(1, 0, field);
        asm.op(ADD | WIDE, 1, 1, amount);
        asm.store(1, 0, field);
    }
    asm.op(RET, 0, 0, 0);
}

/// It takes the site as the number, and keeps the address too.
fn generate_site(asm: &mut Assembler, keeps_vectors: bool, bailed: Label) {
    let kept = |asm: &mut Assembler, loads: bool| {
        let ints = (0..SUM).step_by(2).chain([19, 21]).map(|first| (Bank::Int, [first, first + 1]));
        let vectors = (0..8).chain(16..V30).step_by(2).map(|first| (Bank::Vector, [first, first + 1]));
        for (bank, pair) in ints.chain([(Bank::Int, [X16, X30])]).chain(vectors.filter(|_| keeps_vectors)) {
            asm.pair(bank, loads, pair, SP, StackFrame::saved(bank, pair[0]));
        }
    };
    let (bails, done) = (asm.label(), asm.label());
    kept(asm, false);
    join_budget(asm, 0, TICKS);
    asm.store(0, SP, offset_of!(StackFrame, budget));
    asm.with_constant(ADD, W64, 0, SP, 0);
    asm.copy(Bank::Int, 1, X17);
    asm.load(X16, SP, offset_of!(StackFrame, callback));
    asm.op(BLR, 0, X16, 0);
    asm.reach(TBNZ, 0, bails);
    kept(asm, true);
    asm.bind(done);
    asm.load(X17, SP, offset_of!(StackFrame, reply));
    asm.op(RET, 0, 0, 0);

    // Leaving by a return keeps the host's stack of predicted returns in step.
    asm.bind(bails);
    asm.load(0, SP, offset_of!(StackFrame, budget));
    split_budget(asm, 0, [TICKS, COUNT]);
    asm.reach(ADR, X30, bailed);
    asm.reach(B, 0, done);
}

fn generate_lookup(asm: &mut Assembler, kind: AccessKind, access: Access, site: Label) {
    let (missing, number) = (asm.label(), offset_of!(StackFrame, temporary));
    asm.store(X17, SP, number);
    memory::look_up(asm, Lookup::of(kind, access, 0), X16, [SUM, X17], missing);
    asm.op(RET, 0, 0, 0);
    asm.bind(missing);
    asm.load(X17, SP, number);
    asm.reach(B, 0, site);
}
