//! The instruction set, grouped as in the manual. Each file has its rows first, then their meanings.
//!
//! In a pattern, `s`, `t` and `d` are the manual's rs, rt and rd (or fs, ft and fd), `b` is a base
//! register and `i` an immediate.

mod aliases;
mod arithmetic;
mod branch;
mod float;
mod load_store;
mod logical;
mod multiply;
mod operands;
mod privileged;
mod spellings;
mod trap;

use orrery_isa::table::Notation;
use orrery_isa::{Bits, FromField, Mode, Ops, Size, Step, Table, Width, instruction_groups};

use crate::{Exception, Mips, Quirks, mode, slots};

instruction_groups! { Mips;
    arithmetic, logical, multiply, branch, load_store, trap, privileged,
    float::arithmetic, float::conditional, float::transfer,
}

pub(crate) fn table() -> Table {
    let notation = Notation {
        spellings: spellings::ALIASES,
        synonym: operands::synonym,
        is_register: operands::is_register,
    };
    Table::new(rows(), aliases::ALIASES.to_vec(), operands::KINDS.to_vec(), notation)
}

/// A word in a coprocessor's part of the opcode space is refused before it is decoded.
pub(crate) fn undefined(word: u32, mode: Mode) -> Exception {
    match word >> 26 {
        0o20 if !mode.has(mode::CP0_USABLE) => Exception::CoprocessorUnusable(0),
        0o21 | 0o23 if !mode.has(mode::FPU_USABLE) => Exception::CoprocessorUnusable(1),
        0o22 | 0o62 | 0o66 | 0o72 | 0o76 => Exception::CoprocessorUnusable(2),
        _ => Exception::ReservedInstruction,
    }
}

/// A general-purpose register.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Gpr(u8);

impl Gpr {
    const ZERO: Self = Self(0);
    const RA: Self = Self(31);
}

impl FromField for Gpr {
    #[inline(always)]
    fn from_field(bits: Bits) -> Self {
        Self(bits.value as u8)
    }
}

/// The primitive operations, and what all MIPS instructions build on them.
trait Cpu: Ops<Guest = Mips> {
    #[inline(always)]
    fn gpr(&mut self, register: Gpr) -> Self::Int {
        if register == Gpr::ZERO { self.constant(0) } else { self.get(slots::gpr(register.0)) }
    }

    #[inline(always)]
    fn set_gpr(&mut self, register: Gpr, value: impl Into<Self::Int>) -> Step {
        if register != Gpr::ZERO {
            self.set(slots::gpr(register.0), value);
        }
        Ok(())
    }

    /// A word is always held sign-extended.
    #[inline(always)]
    fn widen(&mut self, width: Width, value: Self::Int) -> Self::Int {
        match width {
            Width::W32 => self.extend(value, Size::B4, true),
            Width::W64 => value,
        }
    }

    #[inline(always)]
    fn set_result(&mut self, width: Width, register: Gpr, value: Self::Int) -> Step {
        let value = self.widen(width, value);
        self.set_gpr(register, value)
    }

    /// Raises `exception` unless the mode has `bit`.
    #[inline(always)]
    fn require(&mut self, bit: u32, exception: Exception) -> Step {
        if self.mode().has(bit) { Ok(()) } else { Err(self.raise(exception)) }
    }

    /// Operations on doublewords are reserved in a 32-bit program.
    #[inline(always)]
    fn require_width(&mut self, width: Width) -> Step {
        match width {
            Width::W32 => Ok(()),
            Width::W64 => self.require(mode::DOUBLEWORDS, Exception::ReservedInstruction),
        }
    }

    #[inline(always)]
    fn require_cp0(&mut self) -> Step {
        self.require(mode::CP0_USABLE, Exception::CoprocessorUnusable(0))
    }

    #[inline(always)]
    fn require_fpu(&mut self) -> Step {
        self.require(mode::FPU_USABLE, Exception::CoprocessorUnusable(1))
    }

    #[inline(always)]
    fn has(&self, quirk: Quirks) -> bool {
        self.mode().has(quirk.mode_bits())
    }

    #[inline(always)]
    fn is_big_endian(&self) -> bool {
        self.mode().has(mode::BIG_ENDIAN)
    }

    #[inline(always)]
    fn address(&mut self, base: Gpr, offset: i64) -> Self::Int {
        let base = self.gpr(base);
        self.add(base, offset as u64)
    }
}

impl<E: Ops<Guest = Mips>> Cpu for E {}

/// For hints, and for barriers: accesses already complete in order.
fn nop<E: Cpu>(_: &mut E) -> Step {
    Ok(())
}
