//! The x86-64 back end.
//!
//! `rbp` points into the guest's registers, `r15` at the flat table for the current privilege, and
//! `r14` is the [budget](crate::budget). `rax`, `rdx`, `xmm14` and `xmm15` are scratch. No host
//! address appears in generated code: what it needs of the host is in its [frame](StackFrame).

mod assembler;
mod control;
mod emitter;
mod float;
mod integer;
mod memory;
mod routines;
mod sha;
mod vector;

pub(crate) use routines::{Routines, StackFrame, guest_float_flags};

use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter, OpKind};

use crate::allocate::{Register, RegisterFile};
use crate::ir::{Bank, Variable};
use assembler::Reg;
pub(crate) use emitter::emit;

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

pub(crate) const REGISTER_FILE: RegisterFile = RegisterFile {
    allocatable: 0b0011_1111_1100_1010 | 0x3fff << Register::FIRST_VECTOR,
    scratch: [Register(RAX), Register(Register::FIRST_VECTOR + XMM15)],
};

/// Where an access's slow path leaves what to add to its address.
pub(crate) const ADDEND_REGISTER: Register = Register(RDX);
pub(crate) const BUDGET_REGISTER: Register = Register(BUDGET);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Features {
    /// AVX2, FMA, BMI2 and LZCNT, which arrived together. Without them, vectors and floats are calls.
    pub(crate) modern: bool,
    /// AES-NI and PCLMULQDQ as well.
    crypto: bool,
    sha: bool,
}

impl Features {
    pub(crate) fn detect(use_extensions: bool) -> Self {
        use std::arch::is_x86_feature_detected as has;
        let modern = use_extensions && has!("avx2") && has!("fma") && has!("bmi2") && has!("lzcnt");
        Self { modern, crypto: modern && has!("aes") && has!("pclmulqdq"), sha: modern && has!("sha") }
    }
}

pub(crate) const JUMP_LENGTH: usize = 5;

/// A jump to `target`, to be written so that it ends at `end`.
pub(crate) fn jump(end: usize, target: usize) -> [u8; JUMP_LENGTH] {
    let [a, b, c, d] = (target.wrapping_sub(end) as i32).to_le_bytes();
    [assembler::JUMP, a, b, c, d]
}

/// The reverse of [`jump`].
pub(crate) fn jump_target(code: &[u8], end: usize) -> usize {
    let distance = code[..end].last_chunk().map_or(0, |&bytes| i32::from_le_bytes(bytes));
    end.wrapping_add_signed(distance as isize)
}

pub(crate) fn register_name(register: Register) -> String {
    let first = if register.bank() == Bank::Int { iced_x86::Register::RAX } else { iced_x86::Register::XMM0 };
    format!("{:?}", first + u32::from(register.0 % Register::FIRST_VECTOR)).to_lowercase()
}

pub(crate) struct Disassembled {
    pub(crate) position: usize,
    pub(crate) text: String,
    /// Where it jumps or calls.
    pub(crate) target: Option<usize>,
    /// The guest's variable that it reaches in memory.
    pub(crate) variable: Option<Variable>,
}

pub(crate) fn disassemble(code: &[u8], origin: usize) -> Vec<Disassembled> {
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
