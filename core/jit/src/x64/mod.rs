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

use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter};

use crate::allocate::{Register, RegisterFile};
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

/// What to write at `end - 4` so that the jump that ends at `end` goes to `target`.
pub(crate) fn jump_patch(end: usize, target: usize) -> (usize, [u8; 4]) {
    (end - 4, (target.wrapping_sub(end) as i32).to_le_bytes())
}

/// A jump to `target`, to be written at `position`.
pub(crate) fn jump(position: usize, target: usize) -> Vec<u8> {
    let mut asm = assembler::Assembler::new(position);
    let target = asm.label_at(target);
    asm.jump(target);
    asm.finish()
}

/// Each instruction's position and text.
pub(crate) fn disassemble(code: &[u8], origin: usize) -> Vec<(usize, String)> {
    let mut formatter = IntelFormatter::new();
    formatter.options_mut().set_hex_prefix("0x");
    formatter.options_mut().set_hex_suffix("");
    formatter.options_mut().set_uppercase_hex(false);
    formatter.options_mut().set_branch_leading_zeros(false);
    formatter.options_mut().set_space_after_operand_separator(true);
    let line = |instruction: iced_x86::Instruction| {
        let mut text = String::new();
        formatter.format(&instruction, &mut text);
        (instruction.ip() as usize, text)
    };
    Decoder::with_ip(64, code, origin as u64, DecoderOptions::NONE).into_iter().map(line).collect()
}
