//! The AArch64 back end. It needs only ARMv8.0-A.
//!
//! The [budget](crate::budget) has two registers here, since no immediate could hold both its parts.
//! For the shared routines, `x16` is the address and `x17` the number. Those two, `x15`, `x30`, `v30`
//! and `v31` are scratch. `x18` belongs to the platform, and `x29` stays a frame pointer.

mod assembler;
mod control;
mod float;
mod integer;
mod memory;
mod opcodes;
mod routines;
#[cfg(test)]
mod tests;
mod vector;

use crate::allocate::{Register, RegisterFile};
use crate::backend::*;
use crate::ir::{Bank, Variable};
use assembler::Field;

type Assembler = crate::backend::Assembler<A64>;
type Emitter<'a> = crate::backend::Emitter<'a, A64>;

/// A probe plus a base, which several accesses may share.
const SUM: Reg = 15;
const X16: Reg = 16;
const X17: Reg = 17;
/// The mode's salt for the jump cache.
const SALT: Reg = 23;
const JUMP_CACHE: Reg = 24;
const COUNT: Reg = 25;
const TICKS: Reg = 26;
/// The flat table for the current privilege.
const TABLE: Reg = 27;
const GUEST: Reg = 28;
const X30: Reg = 30;
/// Which of these two it is depends on the instruction.
const ZERO: Reg = 31;
const SP: Reg = 31;
const V30: Reg = 30;
const V31: Reg = 31;

/// `x0` to `x14`, and `x19` to `x22`. Using `v8` to `v15` would mean saving them on every entry.
const REGISTER_FILE: RegisterFile = RegisterFile {
    allocatable: 0x0078_7fff | 0x3fff_00ff << Register::FIRST_VECTOR,
    scratch: [Register(X16), Register(Register::FIRST_VECTOR + V31)],
};

#[derive(Default)]
pub(crate) struct A64;

impl Target for A64 {
    fn registers(&self) -> &'static RegisterFile {
        &REGISTER_FILE
    }

    fn reach(&self) -> usize {
        128 << 20
    }

    fn routines(&self, _: Features) -> (Routines, Vec<u8>) {
        routines::generate()
    }

    fn emit(&self, job: &Job<'_>) -> Option<Emitted> {
        Emitter::emit(job)
    }

    #[inline]
    fn lengthen(&self, code: &mut [u8], distance: isize) -> Option<()> {
        let bytes = code.last_chunk_mut()?;
        let word = u32::from_le_bytes(*bytes);
        let field = Field::of(word)?;
        *bytes = field.with(word, field.distance(word) + distance)?.to_le_bytes();
        Some(())
    }

    fn jump(&self) -> &'static [u8] {
        const { &(opcodes::B | 1).to_le_bytes() }
    }

    fn jump_distance(&self, code: &[u8]) -> isize {
        code.last_chunk().map_or(0, |&bytes| Field::JUMP.distance(u32::from_le_bytes(bytes)) - 4)
    }

    fn register_name(&self, register: Register) -> String {
        let bank = if register.bank() == Bank::Int { 'x' } else { 'v' };
        format!("{bank}{}", register.0 % Register::FIRST_VECTOR)
    }

    fn disassemble(&self, code: &[u8], origin: usize, a64: A64Text) -> Vec<Disassembled> {
        let line = |(position, &bytes): (usize, &[u8; 4])| {
            let word = u32::from_le_bytes(bytes);
            let is_home = |variable: &Variable| {
                let access = assembler::whole(variable.bank());
                let moves = [access, access.load()].map(|it| it.scaled(GUEST, variable.offset() as i32));
                moves.contains(&Some(word & !31))
            };
            Disassembled {
                position,
                text: a64(word, position as u64),
                target: Field::of(word).map(|field| position.wrapping_add_signed(field.distance(word))),
                variable: Variable::each(!0).find(is_home),
            }
        };
        (origin..).step_by(4).zip(code.as_chunks().0).map(line).collect()
    }
}
