//! The harness for 32-bit Arm Linux, in A32.

use std::ops::Range;

use super::Aarch32;
use crate::Target;
use crate::elf::HARNESS;
use crate::layout::{CODE, DATA, SCRATCH, SIGNAL_STACK};
use crate::target::{Frame, Harness};

/// Where things are from the start of `struct sigcontext`. The first two borrow other fields' places.
pub(super) const THREAD_POINTER: usize = 0;
const SIGNAL: usize = 4;
pub(super) const GENERAL: usize = 12;
const PC: usize = GENERAL + 15 * 4;
pub(super) const CPSR: usize = PC + 4;
const VFP: usize = 212;
pub(super) const VECTORS: usize = VFP + 8;
pub(super) const FPSCR: usize = VECTORS + 16 * 16;
const SIZE: usize = FPSCR + 4;
/// Of the `sigcontext` in the `ucontext`.
const CONTEXT: u32 = 20;

const EXIT: u64 = 1;
const READ: u64 = 3;
const WRITE: u64 = 4;
const RT_SIGACTION: u64 = 174;
const SIGALTSTACK: u64 = 186;
const SIGBUS: u32 = 7;
const SA_SIGINFO_ONSTACK: u64 = 0x0800_0004;

fn add(d: u32, n: u32, value: u32) -> u32 {
    0xe280_0000 | n << 16 | d << 12 | value
}

fn store(t: u32, n: u32, offset: usize) -> u32 {
    0xe580_0000 | n << 16 | t << 12 | offset as u32
}

fn load(t: u32, n: u32, offset: usize) -> u32 {
    store(t, n, offset) | 1 << 20
}

/// `movw` and `movt`.
fn mov(d: u32, value: u64) -> Vec<u32> {
    let half = |opcode: u32, half: u32| opcode | (half & 0xf000) << 4 | d << 12 | half & 0xfff;
    vec![half(0xe300_0000, value as u32), half(0xe340_0000, value as u32 >> 16)]
}

/// Sets the arguments that are given, and keeps the others.
fn syscall(number: u64, arguments: &[(u32, u64)]) -> Vec<u32> {
    let moves = arguments.iter().flat_map(|&(register, value)| mov(register, value));
    moves.chain(mov(7, number)).chain([0xef00_0000]).collect()
}

pub(super) fn frame() -> Frame {
    const VFP_MAGIC_AND_SIZE: u64 = 288 << 32 | 0x5646_5001;
    let mut blank = vec![0; SIZE];
    blank[VFP..VECTORS].copy_from_slice(&VFP_MAGIC_AND_SIZE.to_le_bytes());
    Frame { blank, pc: PC..PC + 4, signal: SIGNAL, bus_error: SIGBUS }
}

pub(super) fn program() -> Harness {
    const HANDLER: usize = 128;
    const EABI_HARD_FLOAT: u32 = 0x0500_0400;
    let set =
        |base: u64, field: usize, value| [mov(4, base), mov(5, value), vec![store(5, 4, 4 * field)]].concat();
    let (stack, action) = (SCRATCH, SCRATCH + 64);
    let mut code = [
        set(stack, 0, SIGNAL_STACK.start),
        set(stack, 2, SIGNAL_STACK.end - SIGNAL_STACK.start),
        syscall(SIGALTSTACK, &[(0, stack), (1, 0)]),
        set(action, 0, HARNESS + 4 * HANDLER as u64),
        set(action, 1, SA_SIGINFO_ONSTACK),
    ]
    .concat();
    for signal in [4, 5, SIGBUS.into(), 8, 11] {
        code.extend(syscall(RT_SIGACTION, &[(0, signal), (1, action), (2, 0), (3, 8)]));
    }
    code.resize(HANDLER, Aarch32::<false>::TRAP);

    let frame = |number, file| [vec![add(1, 4, 0)], syscall(number, &[(0, file), (2, SIZE as u64)])].concat();
    let area = |number, file, area: Range<u64>| {
        syscall(number, &[(0, file), (1, area.start), (2, area.end - area.start)])
    };
    let (mrc_thread_pointer, mcr_thread_pointer, clrex, bx_lr) =
        (0xee1d_5f50, 0xee0d_5f50, 0xf57f_f01f, 0xe12f_ff1e);
    let exit = syscall(EXIT, &[(0, 0)]);
    let (cmp_r0_0, bne_over_exit) = (0xe350_0000, 0x1a00_0000 | (exit.len() as u32 - 1));
    let handler = [
        vec![add(4, 2, CONTEXT), store(0, 4, SIGNAL), mrc_thread_pointer, store(5, 4, THREAD_POINTER)],
        frame(WRITE, 1),
        area(WRITE, 1, DATA),
        frame(READ, 0),
        vec![cmp_r0_0, bne_over_exit],
        exit,
        area(READ, 0, DATA),
        area(READ, 0, CODE),
        vec![load(5, 4, THREAD_POINTER), mcr_thread_pointer, clrex, bx_lr],
    ];
    code.extend(handler.concat());
    Harness { machine: 40, flags: EABI_HARD_FLOAT, pointer_bytes: 4, note: None, code }
}
