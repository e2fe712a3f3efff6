//! The harness for AArch64 Linux.

use std::ops::Range;

use super::A64;
use crate::Target;
use crate::elf::HARNESS;
use crate::layout::{CODE, DATA, SCRATCH, SIGNAL_STACK};
use crate::target::{Frame, Harness};

/// Where things are in `struct sigcontext`. The thread pointer borrows the fault address's place.
pub(super) const THREAD_POINTER: usize = 0;
pub(super) const GENERAL: usize = 8;
const PC: usize = 264;
pub(super) const PSTATE: usize = 272;
const SIGNAL: usize = 280;
const FPSIMD: usize = 288;
pub(super) const FPSR: usize = FPSIMD + 8;
pub(super) const FPCR: usize = FPSIMD + 12;
pub(super) const VECTORS: usize = FPSIMD + 16;
const SIZE: usize = VECTORS + 32 * 16;
/// Of the `sigcontext` in the `ucontext`.
const CONTEXT: usize = 176;

const READ: u64 = 63;
const WRITE: u64 = 64;
const EXIT: u64 = 93;
const SIGALTSTACK: u64 = 132;
const RT_SIGACTION: u64 = 134;
const SIGBUS: u32 = 7;
const SA_SIGINFO_ONSTACK: u64 = 0x0800_0004;

fn add(d: u32, n: u32, value: usize) -> u32 {
    0x9100_0000 | (value as u32) << 10 | n << 5 | d
}

fn store(t: u32, n: u32, offset: usize) -> u32 {
    0xf900_0000 | (offset as u32 / 8) << 10 | n << 5 | t
}

fn load(t: u32, n: u32, offset: usize) -> u32 {
    store(t, n, offset) | 1 << 22
}

/// `movz` and `movk`.
fn mov(d: u32, value: u64) -> Vec<u32> {
    vec![0xd280_0000 | (value as u32 & 0xffff) << 5 | d, 0xf2a0_0000 | (value as u32 >> 16) << 5 | d]
}

/// Sets the arguments that are given, and keeps the others.
fn syscall(number: u64, arguments: &[(u32, u64)]) -> Vec<u32> {
    let moves = arguments.iter().flat_map(|&(register, value)| mov(register, value));
    moves.chain(mov(8, number)).chain([0xd400_0001]).collect()
}

pub(super) fn frame() -> Frame {
    const FPSIMD_MAGIC: u64 = 0x4650_8001;
    let mut blank = vec![0; SIZE];
    blank[FPSIMD..FPSR].copy_from_slice(&(((SIZE - FPSIMD) as u64) << 32 | FPSIMD_MAGIC).to_le_bytes());
    Frame { blank, pc: PC..PC + 8, signal: SIGNAL, bus_error: SIGBUS }
}

pub(super) fn program() -> Harness {
    const HANDLER: usize = 128;
    let set = |base: u64, field: usize, value| {
        [mov(19, base), mov(20, value), vec![store(20, 19, 8 * field)]].concat()
    };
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
    code.resize(HANDLER, A64::TRAP);

    let frame =
        |number, file| [vec![add(1, 19, 0)], syscall(number, &[(0, file), (2, SIZE as u64)])].concat();
    let area = |number, file, area: Range<u64>| {
        syscall(number, &[(0, file), (1, area.start), (2, area.end - area.start)])
    };
    let (mrs_thread_pointer, msr_thread_pointer, ret) = (0xd53b_d040 | 20, 0xd51b_d040 | 20, 0xd65f_03c0);
    let exit = syscall(EXIT, &[(0, 0)]);
    let cbnz_over_exit = 0xb500_0000 | (exit.len() as u32 + 1) << 5;
    let handler = [
        vec![add(19, 2, CONTEXT), store(0, 19, SIGNAL), mrs_thread_pointer, store(20, 19, THREAD_POINTER)],
        frame(WRITE, 1),
        area(WRITE, 1, DATA),
        frame(READ, 0),
        vec![cbnz_over_exit],
        exit,
        area(READ, 0, DATA),
        area(READ, 0, CODE),
        vec![load(20, 19, THREAD_POINTER), msr_thread_pointer, ret],
    ];
    code.extend(handler.concat());
    Harness { machine: 183, flags: 0, pointer_bytes: 8, note: None, code }
}
