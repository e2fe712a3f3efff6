//! The bits of [`Mode`]. Code is compiled once for each mode that runs it, so a bit is set only
//! while it makes a difference.

use orrery_isa::Mode;
use orrery_memory::Privilege;

use crate::cp0::debug;
use crate::{Cp0, Mips, Quirks, fpu, slots, status};

/// FCSR's rounding mode.
pub(crate) const ROUNDING: u32 = 3;
pub(crate) const FLUSH_TO_ZERO: u32 = 1 << 2;
pub(crate) const FLOAT_TRAPS: u32 = 1 << 3;
/// Status.FR: there are 32 registers of 64 bits.
pub(crate) const WIDE_FPRS: u32 = 1 << 4;
pub(crate) const FPU_USABLE: u32 = 1 << 5;
pub(crate) const CP0_USABLE: u32 = 1 << 6;
pub(crate) const DOUBLEWORDS: u32 = 1 << 7;
pub(crate) const BIG_ENDIAN: u32 = 1 << 8;
/// The bits from this one up are the core's [`Quirks`].
pub(crate) const FIRST_QUIRK: u32 = 9;

pub(crate) const PERMISSIVE: Mode = Mode::new(
    Privilege::Kernel,
    WIDE_FPRS | FPU_USABLE | CP0_USABLE | DOUBLEWORDS | Quirks::THREE_OPERAND_MULTIPLY.mode_bits(),
);

#[inline(always)]
fn flag(condition: bool, bit: u32) -> u32 {
    if condition { bit } else { 0 }
}

impl Mips {
    /// Follows every change to Status, FCSR or debug mode.
    #[inline]
    pub(crate) fn update_mode(&mut self) {
        let open = self.quirks.has(Quirks::OPEN_COPROCESSORS);
        let status = self[Cp0::Status] | if open { status::CU0 | status::CU1 } else { 0 };
        let in_handler = status & (status::EXL | status::ERL) | self[Cp0::Debug] & debug::DM != 0;
        let privilege = match status & status::KSU {
            _ if in_handler => Privilege::Kernel,
            0 => Privilege::Kernel,
            status::SUPERVISOR => Privilege::Supervisor,
            _ => Privilege::User,
        };
        let mut bits = self.quirks.mode_bits()
            | flag(self.big_endian, BIG_ENDIAN)
            | flag(privilege == Privilege::Kernel || status & status::CU0 != 0, CP0_USABLE)
            | flag(privilege != Privilege::User || status & (status::UX | status::PX) != 0, DOUBLEWORDS);
        if status & status::CU1 != 0 {
            bits |= FPU_USABLE | flag(status & status::FR != 0, WIDE_FPRS) | self.float_mode();
        }
        self.registers.mode = Mode::new(privilege, bits);
    }

    /// The bits that come from FCSR.
    #[inline]
    pub(crate) fn float_mode(&self) -> u32 {
        let control = self.registers[slots::FLOAT_CONTROL] as u32;
        control & fpu::RM
            | flag(control & fpu::FS != 0, FLUSH_TO_ZERO)
            | flag(control & fpu::ENABLES != 0, FLOAT_TRAPS)
    }
}
