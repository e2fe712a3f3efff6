//! The code that all regions share: entering, leaving, and calling out.

use std::mem::offset_of;

use orrery_float::Flags;
use orrery_isa::Width::{W32, W64};
use orrery_isa::{Access, Registers, Size};
use orrery_memory::AccessKind;

use super::assembler::{Alu, Assembler, Cc, Rm, escaped, plain};
use super::integer::SHR;
use super::vector::{LOAD_VECTOR, STORE_VECTOR};
use super::*;
use crate::allocate::SPILL_SLOTS;
use crate::budget::COUNT_BITS;
use crate::cache::Cache;
use crate::ledger::Tally;
use crate::site::Departure;

/// Generated code's stack frame.
#[repr(C, align(16))]
pub(crate) struct StackFrame {
    /// The function that serves a site, and its first argument.
    pub(crate) callback: usize,
    pub(crate) context: usize,
    /// The mode's salt for the jump cache.
    salt: usize,
    pub(super) jump_cache: usize,
    /// The virtual page of the movable region that is running.
    pub(crate) page: u64,
    /// Nonzero once the host's sticky float flags have been cleared and so are the guest's.
    pub(super) floats_active: u32,
    /// MXCSR, where a site needs it.
    pub(super) float_status: u32,
    pub(super) temporary: u128,
    ints: [u64; 16],
    vectors: [u128; 16],
}

impl StackFrame {
    #[inline]
    pub(crate) fn register(&self, register: Register) -> u128 {
        match register.bank() {
            Bank::Int => self.ints[register.index() % 16].into(),
            Bank::Vector => self.vectors[register.index() % 16],
        }
    }

    #[inline]
    pub(crate) fn set_register(&mut self, register: Register, value: u128) {
        match register.bank() {
            Bank::Int => self.ints[register.index() % 16] = value as u64,
            Bank::Vector => self.vectors[register.index() % 16] = value,
        }
    }

    /// At a site that reads or writes the guest's float flags: what the host had gathered.
    pub(crate) fn float_flags(&self) -> Flags {
        guest_float_flags(if self.floats_active == 0 { 0 } else { self.float_status })
    }
}

/// Every invalid operation takes a cold path, and hosts and guests disagree on which NaNs signal, so
/// the host's invalid flag is ignored.
#[inline]
pub(crate) fn guest_float_flags(mxcsr: u32) -> Flags {
    Flags(
        (mxcsr >> 1) as u8 & (Flags::DIVIDE_BY_ZERO | Flags::OVERFLOW | Flags::UNDERFLOW | Flags::INEXACT).0,
    )
}

/// The spill slots follow the frame. The extra word keeps `rsp` aligned.
const FRAME_SIZE: i32 = (size_of::<StackFrame>() + 16 * SPILL_SLOTS + 8) as i32;
const CALLEE_SAVED: [Reg; 6] = [3, 5, 12, 13, 14, 15];
const DEFAULT_MXCSR: u32 = 0x1f80;

fn guest_pc() -> Rm {
    Rm::At(GUEST, offset_of!(Registers, pc) as i32 - GUEST_BIAS)
}

pub(super) fn in_frame(offset: usize) -> Rm {
    Rm::At(RSP, offset as i32)
}

/// Positions in the code buffer.
#[derive(Clone, Debug, Default)]
pub(crate) struct Routines {
    /// Takes the guest's registers, the table, the budget, the code to run, the jump cache, and the
    /// callback, its context and the salt in an array. Returns a [`Departure`] with MXCSR above it, and the budget.
    pub(crate) enter: usize,
    /// These take the guest's `pc` in `rax`. The first also takes a departure in `edx`.
    pub(super) leave: usize,
    pub(crate) leave_to_dispatch: usize,
    pub(super) leave_to_interpret: usize,
    /// Goes on through the jump cache.
    pub(crate) look_up_target: usize,
    /// After a site has bailed out, leaving `pc` in the guest's registers and a departure in `edx`.
    pub(super) leave_bailed: usize,
    pub(super) default_mxcsr: usize,
    /// Opens the tally whose place is in `rdx`, for a region that has just charged `rax` to the budget.
    pub(super) count: usize,
    /// Serves the site in `eax`, keeping all registers. Sets the carry to bail out. One keeps vectors too.
    site: [usize; 2],
    /// Finds the addend for the address in `rax`, or else serves the site in `edx`.
    lookup: [[[[usize; 5]; 2]; 2]; 2],
}

impl Routines {
    pub(super) fn site(&self, keeps_vectors: bool) -> usize {
        self.site[usize::from(keeps_vectors)]
    }

    pub(super) fn lookup(&self, keeps_vectors: bool, kind: AccessKind, access: Access) -> usize {
        let writes = usize::from(kind == AccessKind::Write);
        self.lookup[usize::from(keeps_vectors)][writes][usize::from(access.aligned)]
            [access.size.log2() as usize]
    }

    /// What the routine at `position` does.
    pub(crate) fn name(&self, position: usize) -> &'static str {
        match position {
            _ if position == self.leave_to_interpret => "leave for the interpreter",
            _ if position == self.look_up_target => "look in the jump cache",
            _ if position == self.count => "count this run",
            _ if self.site.contains(&position) => "call Rust",
            _ if position > self.site[0] => "look up the page",
            _ => "leave",
        }
    }

    /// The code belongs at the start of the buffer.
    pub(crate) fn generate(features: Features) -> (Self, Vec<u8>) {
        let (mut routines, mut asm) = (Self::default(), Assembler::new(0));
        routines.default_mxcsr = asm.position();
        asm.bytes(&DEFAULT_MXCSR.to_le_bytes());
        routines.generate_enter(&mut asm);
        routines.generate_leave(&mut asm);
        routines.look_up_target = asm.position();
        asm.load(W32, RDX, in_frame(offset_of!(StackFrame, salt)));
        asm.alu(Alu::Add, W32, RDX, Rm::Reg(RAX));
        control::jump_through_cache(&mut asm, &routines);
        routines.count = generate_count(&mut asm);
        for keeps_vectors in 0..2 {
            routines.site[keeps_vectors] = generate_site(&mut asm, keeps_vectors == 1);
            for (writes, aligned, size) in (0..20).map(|index| (index / 10, index / 5 % 2, index % 5)) {
                let kind = [AccessKind::Read, AccessKind::Write][writes];
                let access = Access::new(Size::from_log2(size as u32)).aligned(aligned == 1);
                routines.lookup[keeps_vectors][writes][aligned][size] =
                    generate_lookup(&mut asm, features, kind, access, routines.site[keeps_vectors]);
            }
        }
        (routines, asm.finish())
    }

    fn generate_enter(&mut self, asm: &mut Assembler) {
        const R8: Reg = 8;
        const R9: Reg = 9;
        asm.align(16);
        self.enter = asm.position();
        CALLEE_SAVED.into_iter().for_each(|reg| asm.short(0x50, W32, reg));
        asm.alu_immediate(Alu::Sub, W64, Rm::Reg(RSP), FRAME_SIZE);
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
        asm.store_immediate(Size::B8, in_frame(offset_of!(StackFrame, floats_active)), 0);
        asm.load(W64, RAX, guest_pc());
        asm.op(plain(0xff), W32, 4, Rm::Reg(RCX));
    }

    fn generate_leave(&mut self, asm: &mut Assembler) {
        let (leave, floats) = (asm.label(), asm.label());
        asm.align(16);
        self.leave_to_interpret = asm.position();
        asm.load_constant(RDX, Departure::Interpret.encode().into());
        asm.jump(leave);
        self.leave_to_dispatch = asm.position();
        asm.load_constant(RDX, Departure::Dispatch.encode().into());
        self.leave = asm.position();
        asm.bind(leave);
        asm.store(Size::B8, guest_pc(), RAX);
        self.leave_bailed = asm.position();
        asm.load(W32, RAX, Rm::Reg(RDX));
        asm.alu_immediate(Alu::Cmp, W32, in_frame(offset_of!(StackFrame, floats_active)), 0);
        asm.jump_if(!Cc::ZERO, floats);
        let done = asm.here();
        asm.load(W64, RDX, Rm::Reg(BUDGET));
        asm.alu_immediate(Alu::Add, W64, Rm::Reg(RSP), FRAME_SIZE);
        CALLEE_SAVED.into_iter().rev().for_each(|reg| asm.short(0x58, W32, reg));
        asm.ret();

        asm.bind(floats);
        let status = in_frame(offset_of!(StackFrame, float_status));
        asm.op(escaped(0xae), W32, 3, status);
        asm.load(W32, RDX, status);
        asm.op(plain(0xc1), W64, 4, Rm::Reg(RDX));
        asm.immediate(32);
        asm.alu(Alu::Or, W64, RAX, Rm::Reg(RDX));
        asm.jump(done);
    }
}

/// No register holds anything of the guest's yet, so it may use any.
fn generate_count(asm: &mut Assembler) -> usize {
    const RETURN_ADDRESS: usize = 8;
    const ADD_TO_MEMORY: assembler::Opcode = plain(0x01);
    let [mark, running, first] =
        [offset_of!(Cache, ledger.mark), offset_of!(Cache, ledger.running), offset_of!(Cache, ledger.first)]
            .map(|offset| Rm::At(RCX, offset as i32));
    let tally = |place: Reg, field: usize| Rm::Indexed(RCX, place, 0, field as i32);

    let start = asm.position();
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
    start
}

fn generate_site(asm: &mut Assembler, keeps_vectors: bool) -> usize {
    /// The return address, and a word that realigns the stack.
    const PUSHED: usize = 16;
    let int = |reg: Reg| in_frame(PUSHED + offset_of!(StackFrame, ints) + 8 * usize::from(reg));
    let vector = |reg: Reg| in_frame(PUSHED + offset_of!(StackFrame, vectors) + 16 * usize::from(reg));
    let ints = || (0..16).filter(|&reg| REGISTER_FILE.allocatable >> reg & 1 != 0 || reg == BUDGET);
    let vectors = || (0..XMM14).filter(|_| keeps_vectors);

    asm.align(16);
    let start = asm.position();
    asm.short(0x50, W32, RAX);
    ints().for_each(|reg| asm.store(Size::B8, int(reg), reg));
    vectors().for_each(|reg| asm.op(STORE_VECTOR, W32, reg, vector(reg)));
    asm.lea(W64, RDI, in_frame(PUSHED));
    asm.load(W32, RSI, Rm::Reg(RAX));
    asm.op(plain(0xff), W32, 2, Rm::At(RDI, offset_of!(StackFrame, callback) as i32));
    ints().chain([RDX]).for_each(|reg| asm.load(W64, reg, int(reg)));
    vectors().for_each(|reg| asm.op(LOAD_VECTOR, W32, reg, vector(reg)));
    // Negating the callback's result sets the carry if it is true.
    asm.sized(plain(0xf6), Size::B1, 3, Rm::Reg(RAX));
    asm.short(0x58, W32, RAX);
    asm.ret();
    start
}

fn generate_lookup(
    asm: &mut Assembler,
    features: Features,
    kind: AccessKind,
    access: Access,
    site: usize,
) -> usize {
    const CLEAR_CARRY: u8 = 0xf8;
    let (start, missing, site) = (asm.position(), asm.label(), asm.label_at(site));
    asm.short(0x50, W32, RDX);
    let addend = memory::look_up(asm, features, memory::Lookup::of(kind, access, 0), RAX, missing);
    asm.load(W64, RDX, addend);
    asm.short(0x58, W32, RAX);
    asm.byte(CLEAR_CARRY);
    asm.ret();
    asm.bind(missing);
    asm.short(0x58, W32, RAX);
    asm.jump(site);
    start
}
