//! The FPU's instructions. In a pattern, `f` is the format: single or double.

pub(super) mod arithmetic;
pub(super) mod conditional;
pub(super) mod transfer;

use orrery_isa::{Bits, FromField, Size, Step, VectorOp};

use super::Cpu;
use crate::fpu::{Calculation, Fmt};
use crate::{Exception, mode, slots};

/// A floating-point register.
#[derive(Clone, Copy)]
struct Fpr(u8);

impl FromField for Fpr {
    #[inline(always)]
    fn from_field(bits: Bits) -> Self {
        Self(bits.value as u8)
    }
}

/// What the FPU's instructions build on.
trait Fpu: Cpu {
    /// The value is in the low bits, and others may lie above it.
    #[inline(always)]
    fn fpr(&mut self, fmt: Fmt, register: Fpr) -> Self::Vector {
        let (slot, word) = fmt.locate(register.0, self.mode().has(mode::WIDE_FPRS));
        let value = self.get_vector(slot);
        let upper_word = VectorOp::ShiftRight { amount: 32, signed: false };
        if word == 0 { value } else { self.vector(upper_word, Size::B8, value, value) }
    }

    /// Writing a word leaves the rest of the register alone.
    #[inline(always)]
    fn set_fpr(&mut self, fmt: Fmt, register: Fpr, mut value: Self::Vector) -> Step {
        let (slot, word) = fmt.locate(register.0, self.mode().has(mode::WIDE_FPRS));
        if !fmt.is_wide() {
            let old = self.get_vector(slot);
            value = self.vector(VectorOp::Insert(word), Size::B4, old, value);
        }
        self.set_vector(slot, value);
        Ok(())
    }

    #[inline(always)]
    fn fpr_bits(&mut self, fmt: Fmt, register: Fpr) -> Self::Int {
        let (slot, word) = fmt.locate(register.0, self.mode().has(mode::WIDE_FPRS));
        let value = self.get_vector(slot);
        self.lane(value, size(fmt), word.into())
    }

    #[inline(always)]
    fn set_fpr_bits(&mut self, fmt: Fmt, register: Fpr, bits: Self::Int) -> Step {
        let value = self.vector_from(bits);
        self.set_fpr(fmt, register, value)
    }

    /// While Status.FR is clear, there are no longs, and only even registers hold doubles.
    #[inline(always)]
    fn require_operands(&mut self, fmt: Fmt, registers: &[Fpr]) -> Step {
        self.require_fpu()?;
        if fmt == Fmt::L || fmt == Fmt::D && registers.iter().any(|register| register.0 % 2 == 1) {
            self.require(mode::WIDE_FPRS, Exception::ReservedInstruction)?;
        }
        Ok(())
    }

    /// Calculates on these registers, and sets FCSR's Cause and Flags or traps.
    #[inline(always)]
    fn calculate<const N: usize>(
        &mut self,
        calculation: Calculation,
        sources: [Fpr; N],
    ) -> Step<Self::Vector> {
        self.require_operands(calculation.from, &sources)?;
        if self.mode().has(mode::FLOAT_TRAPS) {
            let fprs = padded(sources).map(|register| register.0);
            let result = self.system(|cpu, _| cpu.calculate_or_trap(calculation, fprs))?;
            return Ok(self.vector_from(result));
        }
        let operands = sources.map(|register| self.fpr(calculation.from, register));
        self.set(slots::FLOAT_CAUSE, calculation.code());
        for (slot, operand) in slots::FLOAT_OPERANDS.into_iter().zip(operands) {
            self.set_vector(slot, operand);
        }
        let mode = self.mode().bits();
        Ok(calculation.run(self, mode, padded(operands)))
    }
}

impl<E: Cpu> Fpu for E {}

#[inline(always)]
fn size(fmt: Fmt) -> Size {
    if fmt.is_wide() { Size::B8 } else { Size::B4 }
}

/// Repeats the last operand to make three.
#[inline(always)]
fn padded<T: Copy, const N: usize>(operands: [T; N]) -> [T; 3] {
    [operands[0], operands[1.min(N - 1)], operands[2.min(N - 1)]]
}
