//! The harness for MIPS Linux, n64 and o32.

use super::Mips;
use crate::Target;
use crate::elf::HARNESS;
use crate::layout::{CODE, DATA, SCRATCH, SIGNAL_STACK};
use crate::target::{Frame, Harness};

const V0: u32 = 2;
const A0: u32 = 4;
const A1: u32 = 5;
const A2: u32 = 6;
const A3: u32 = 7;
const S0: u32 = 16;
const S1: u32 = 17;
const RA: u32 = 31;

const SIGBUS: u32 = 10;
const SA_SIGINFO_ONSTACK: u64 = 0x0800_0008;

/// Where things are in `struct sigcontext`, and the numbers of system calls.
pub(super) struct Abi {
    pointer: usize,
    elf_flags: u32,
    note: Option<(u32, &'static [u8])>,
    /// Of the `sigcontext` in the `ucontext`.
    context: usize,
    size: usize,
    pc: usize,
    pub(super) gprs: usize,
    pub(super) fprs: usize,
    pub(super) hi: usize,
    pub(super) lo: usize,
    /// QEMU leaves this to the handler.
    pub(super) fcsr: usize,
    read: u64,
    write: u64,
    exit: u64,
    rt_sigaction: u64,
    sigaltstack: u64,
}

const N64: Abi = Abi {
    pointer: 8,
    elf_flags: 0x8000_0000,
    note: None,
    context: 40,
    size: 592,
    pc: 576,
    gprs: 0,
    fprs: 256,
    hi: 512,
    lo: 544,
    fcsr: 584,
    read: 5000,
    write: 5001,
    exit: 5058,
    rt_sigaction: 5013,
    sigaltstack: 5129,
};

const O32: Abi = Abi {
    pointer: 4,
    elf_flags: 0x7000_1000,
    // PT_MIPS_ABIFLAGS, asking for doubles in pairs of registers.
    note: Some((0x7000_0003, b"\0\0\x20\x02\x01\x01\0\x01\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0")),
    context: 24,
    size: 568,
    pc: 8,
    gprs: 16,
    fprs: 272,
    hi: 552,
    lo: 560,
    fcsr: 532,
    read: 4003,
    write: 4004,
    exit: 4001,
    rt_sigaction: 4194,
    sigaltstack: 4206,
};

fn immediate(opcode: u32, rt: u32, rs: u32, value: usize) -> u32 {
    opcode << 26 | rs << 21 | rt << 16 | value as u32 & 0xffff
}

fn addiu(rt: u32, rs: u32, value: usize) -> u32 {
    immediate(0o11, rt, rs, value)
}

fn lw(rt: u32, offset: usize, base: u32) -> u32 {
    immediate(0o43, rt, base, offset)
}

fn sw(rt: u32, offset: usize, base: u32) -> u32 {
    immediate(0o53, rt, base, offset)
}

/// `lui` and `ori`.
fn li(rt: u32, value: u64) -> Vec<u32> {
    vec![immediate(0o17, rt, 0, value as usize >> 16), immediate(0o15, rt, rt, value as usize)]
}

/// Sets the arguments that are given, and keeps the others.
fn syscall(number: u64, arguments: &[(u32, u64)]) -> Vec<u32> {
    let loads = arguments.iter().flat_map(|&(register, value)| li(register, value));
    loads.chain(li(V0, number)).chain([0o14]).collect()
}

/// From `S1`, through FCSR's three views, since QEMU's 5KEf ignores a write to the register itself.
fn load_fcsr() -> Vec<u32> {
    let (fccr, fexr, fenr) = (25, 26, 28);
    let ctc1 = |rt: u32, view: u32| 0x44c0_0000 | rt << 16 | view << 11;
    let ext = |rt, position: usize, size: usize| immediate(0o37, rt, S1, (size - 1) << 11 | position << 6);
    let ins_bit = |position: usize| immediate(0o37, A0, A1, position << 11 | position << 6 | 4);
    [
        vec![ctc1(0, fexr)],
        vec![ext(A0, 0, 12), ext(A1, 24, 1), ins_bit(2), ctc1(A0, fenr)],
        vec![ext(A0, 24, 8), ext(A1, 23, 1), ins_bit(0), ctc1(A0, fccr)],
        vec![ctc1(S1, fexr)],
    ]
    .concat()
}

impl Mips {
    pub(super) fn abi(self) -> &'static Abi {
        if self == Self::O32 { &O32 } else { &N64 }
    }

    pub(super) fn signal_frame(self) -> Frame {
        let abi = self.abi();
        Frame { blank: vec![0; abi.size], pc: abi.pc..abi.pc + 8, signal: abi.fcsr + 4, bus_error: SIGBUS }
    }

    pub(super) fn program(self) -> Harness {
        const HANDLER: usize = 128;
        let abi = self.abi();
        // Stores the low word of the pointer-sized `field` of a structure.
        let set = |base: u64, field: usize, value| {
            let low_word = if self.is_big_endian() { abi.pointer - 4 } else { 0 };
            [li(S0, base), li(S1, value), vec![sw(S1, field * abi.pointer + low_word, S0)]].concat()
        };
        let (stack, action) = (SCRATCH, SCRATCH + 64);
        let mut code = [
            set(stack, 0, SIGNAL_STACK.start),
            set(stack, 1, SIGNAL_STACK.end - SIGNAL_STACK.start),
            syscall(abi.sigaltstack, &[(A0, stack), (A1, 0)]),
            set(action, 1, HARNESS + 4 * HANDLER as u64),
            li(S1, SA_SIGINFO_ONSTACK),
            vec![sw(S1, 0, S0)],
        ]
        .concat();
        for signal in [4, 5, 8, SIGBUS.into(), 11] {
            code.extend(syscall(abi.rt_sigaction, &[(A0, signal), (A1, action), (A2, 0), (A3, 16)]));
        }
        code.resize(HANDLER, Self::TRAP);

        let frame = |number, file| {
            [vec![addiu(A1, S0, 0)], syscall(number, &[(A0, file), (A2, abi.size as u64)])].concat()
        };
        let area = |number, file, area: std::ops::Range<u64>| {
            syscall(number, &[(A0, file), (A1, area.start), (A2, area.end - area.start)])
        };
        let cfc1 = 0x4440_f800 | S1 << 16;
        let exit = syscall(abi.exit, &[(A0, 0)]);
        let bgtz_over_exit = immediate(0o07, 0, V0, exit.len() + 1);
        let handler = [
            vec![addiu(S0, A2, abi.context), sw(A0, abi.fcsr + 4, S0), cfc1, sw(S1, abi.fcsr, S0)],
            frame(abi.write, 1),
            area(abi.write, 1, DATA),
            frame(abi.read, 0),
            vec![bgtz_over_exit, Self::NOP],
            exit,
            area(abi.read, 0, DATA),
            area(abi.read, 0, CODE),
            // QEMU keeps a link across a signal, so an `ll` here moves it out of the next case's way.
            vec![immediate(0o60, S1, S0, 0), lw(S1, abi.fcsr, S0)],
            load_fcsr(),
            vec![RA << 21 | 0o10, Self::NOP],
        ];
        code.extend(handler.concat());
        Harness { machine: 8, flags: abi.elf_flags, pointer_bytes: abi.pointer, note: abi.note, code }
    }
}
