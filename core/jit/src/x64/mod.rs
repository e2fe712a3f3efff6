//! The x86-64 back end.
//!
//! `rbp` points into the guest's registers, `r15` at the flat table for the current privilege, and
//! `r14` is the [budget](crate::budget). `rax`, `rdx`, `xmm14` and `xmm15` are scratch. For
//! the shared routines, `rax` is the address and `rdx` the number.

mod assembler;
mod compute;
mod control;
mod float;
mod integer;
mod memory;
mod routines;
mod sha;
mod vector;

use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter, OpKind};

use crate::allocate::{Register, RegisterFile};
use crate::backend::*;
use crate::ir::{Bank, Variable};

type Assembler = crate::backend::Assembler<X64>;
type Emitter<'a> = crate::backend::Emitter<'a, X64>;

const RAX: Reg = 0;
const RCX: Reg = 1;
const RDX: Reg = 2;
const RSP: Reg = 4;
const GUEST: Reg = 5;
const RSI: Reg = 6;
const RDI: Reg = 7;
const BUDGET: Reg = 14;
const TABLE: Reg = 15;
const XMM14: Reg = 14;
const XMM15: Reg = 15;

/// How far into the guest's registers `rbp` points, so that one-byte displacements reach 32 of them.
const GUEST_BIAS: i32 = 128;

const REGISTER_FILE: RegisterFile = RegisterFile {
    allocatable: 0b0011_1111_1100_1010 | 0x3fff << Register::FIRST_VECTOR,
    scratch: [Register(RAX), Register(Register::FIRST_VECTOR + XMM15)],
};

#[derive(Default)]
pub(crate) struct X64;

impl Target for X64 {
    fn registers(&self) -> &'static RegisterFile {
        &REGISTER_FILE
    }

    fn reach(&self) -> usize {
        i32::MAX as usize
    }

    fn routines(&self, features: Features) -> (Routines, Vec<u8>) {
        routines::generate(features)
    }

    fn emit(&self, job: &Job<'_>) -> Option<Emitted> {
        Emitter::emit(job)
    }

    #[inline]
    fn lengthen(&self, code: &mut [u8], distance: isize) -> Option<()> {
        let field = code.last_chunk_mut()?;
        *field = (i32::from_le_bytes(*field) + distance as i32).to_le_bytes();
        Some(())
    }

    fn jump(&self) -> &'static [u8] {
        &[assembler::JUMP, 0, 0, 0, 0]
    }

    fn jump_distance(&self, code: &[u8]) -> isize {
        code.last_chunk().map_or(0, |&bytes| i32::from_le_bytes(bytes) as isize)
    }

    fn register_name(&self, register: Register) -> String {
        let first =
            if register.bank() == Bank::Int { iced_x86::Register::RAX } else { iced_x86::Register::XMM0 };
        format!("{:?}", first + u32::from(register.0 % Register::FIRST_VECTOR)).to_lowercase()
    }

    fn disassemble(&self, code: &[u8], origin: usize, _: A64Text) -> Vec<Disassembled> {
        let mut formatter = IntelFormatter::new();
        formatter.options_mut().set_hex_prefix("0x");
        formatter.options_mut().set_hex_suffix("");
        formatter.options_mut().set_uppercase_hex(false);
        formatter.options_mut().set_branch_leading_zeros(false);
        formatter.options_mut().set_space_after_operand_separator(true);
        let line = |instruction: iced_x86::Instruction| {
            let mut text = String::new();
            formatter.format(&instruction, &mut text);
            let offset = (instruction.memory_displacement32() as i32).wrapping_add(GUEST_BIAS) as usize;
            let is_home = instruction.memory_base() == iced_x86::Register::RBP;
            Disassembled {
                position: instruction.ip() as usize,
                text,
                target: (instruction.op0_kind() == OpKind::NearBranch64)
                    .then(|| instruction.near_branch64() as usize),
                variable: Variable::each(!0).find(|variable| is_home && variable.offset() == offset),
            }
        };
        Decoder::with_ip(64, code, origin as u64, DecoderOptions::NONE).into_iter().map(line).collect()
    }
}
