//! Operands, moves, integer arithmetic and comparisons.

use orrery_isa::Width::{W32, W64};
use orrery_isa::{Binary, Condition, Unary, Width};

use super::assembler::{Cc, whole, wide};
use super::opcodes::*;
use super::*;
use crate::allocate::{Located, Location};
use crate::ir::{Op, Test};

/// A bit test reaches only 32 KiB, which a region with fewer steps than this stays well within.
const FEW_STEPS: usize = 300;

/// The base and offset of a location in memory.
fn address(location: Location) -> Option<(Reg, i32)> {
    match location {
        Location::Home(variable) => Some((GUEST, variable.offset() as i32)),
        Location::Spill(slot) => Some((SP, StackFrame::spill(slot) as i32)),
        _ => None,
    }
}

impl<'a> Compute<'a> for Emitter<'a> {
    fn transfer(&mut self, to: Location, from: Location) {
        let bank = [to, from].into_iter().find_map(Location::register).map_or(Bank::Int, Register::bank);
        match (address(to), address(from), self.constant(from)) {
            (Some((base, offset)), ..) => {
                let from = self.operand(from, X17);
                self.asm.transfer(whole(bank), from, base, offset);
            }
            (_, Some((base, offset)), _) => self.asm.transfer(whole(bank).load(), reg(to), base, offset),
            (.., Some(constant)) => self.asm.load_constant(reg(to), constant),
            _ => self.asm.copy(bank, reg(to), reg(from)),
        }
    }

    fn compute(&mut self, op: Op, located: &'a Located) -> Option<()> {
        let [a, b, ..] = located.operands;
        match op {
            Op::InPage => self.in_page(reg(located.result), self.constant(a)?),
            Op::Binary(op, width) => self.binary(op, width, reg(located.result), a, b),
            Op::AddShifted(amount, width) => {
                let (a, b) = (self.operand(a, X16), self.operand(b, X17));
                self.asm.shifted(ADD | wide(width), reg(located.result), a, b, amount.into());
            }
            Op::Unary(op) => self.unary(op, reg(located.result), a),
            Op::Select(test) => self.select(test, located),
            Op::GetFloatFlags | Op::SetFloatFlags => self.float_flags(located),
            Op::Float(float) => return self.float(float, located),
            _ => return self.vector(op, located),
        }
        Some(())
    }

    fn branch_if(&mut self, test @ Test(condition, width): Test, located: &Located, label: Label) {
        use Condition::*;
        let on_bit = |opcode: u32, bit: u32| opcode | (bit / 32) << 31 | (bit % 32) << 19;
        let constant = self.constant(located.operands[1]).map(|constant| constant & width.mask());
        let is_small = self.job.allocation.steps.len() < FEW_STEPS;
        let opcode = match (condition, constant) {
            (Equal, Some(0)) => CBZ | wide(width),
            (NotEqual, Some(0)) => CBNZ | wide(width),
            (GreaterOrEqual, Some(0)) if is_small => on_bit(TBZ, width.bits() - 1),
            (Less, Some(0)) if is_small => on_bit(TBNZ, width.bits() - 1),
            (NoBits, Some(bit)) if is_small && bit.is_power_of_two() => on_bit(TBZ, bit.ilog2()),
            (AnyBits, Some(bit)) if is_small && bit.is_power_of_two() => on_bit(TBNZ, bit.ilog2()),
            _ => {
                let condition = self.compare(test, located);
                return self.asm.jump_if(condition, label);
            }
        };
        let a = self.operand(located.operands[0], X16);
        self.asm.reach(opcode, a, label);
    }
}

impl Emitter<'_> {
    /// A register with the location's value, which may be [`ZERO`]. Leaves the flags alone.
    pub(super) fn operand(&mut self, location: Location, scratch: Reg) -> Reg {
        match location {
            Location::Register(_) => reg(location),
            _ if self.constant(location) == Some(0) => ZERO,
            _ => {
                self.transfer(Location::Register(Register(scratch)), location);
                scratch
            }
        }
    }

    fn apply(&mut self, opcode: u32, width: Width, to: Reg, a: Location, b: Location) {
        let a = self.operand(a, X16);
        match (opcode, self.constant(b).filter(|_| a != ZERO)) {
            (EOR, Some(mask)) if mask == width.mask() => self.asm.op(ORN | wide(width), to, ZERO, a),
            (ADD | SUB | SUBS | AND | ANDS | ORR | EOR, Some(constant)) => {
                self.asm.with_constant(opcode, width, to, a, constant)
            }
            (LSLV | LSRV | ASRV | RORV, Some(amount)) => {
                let (amount, top) = (amount as u32 % width.bits(), width.bits() - 1);
                let (opcode, rotation, top) = match opcode {
                    LSLV => (UBFM, amount.wrapping_neg() & top, top - amount),
                    LSRV => (UBFM, amount, top),
                    ASRV => (SBFM, amount, top),
                    _ => (EXTR, a.into(), amount),
                };
                self.asm.bitfield(opcode, width, to, a, rotation, top);
            }
            _ => {
                let b = self.operand(b, X17);
                self.asm.op(opcode | wide(width), to, a, b);
            }
        }
    }

    fn binary(&mut self, op: Binary, width: Width, to: Reg, a: Location, b: Location) {
        let opcode = match (op, width) {
            (Binary::Add, _) => ADD,
            (Binary::Sub, _) => SUB,
            (Binary::Mul, _) => MUL,
            (Binary::MulHigh, W32) => UMULL,
            (Binary::MulHigh, W64) => UMULH,
            (Binary::MulHighSigned, W32) => SMULL,
            (Binary::MulHighSigned, W64) => SMULH,
            (Binary::Div, _) => UDIV,
            (Binary::DivSigned, _) => SDIV,
            (Binary::And, _) => AND,
            (Binary::Or, _) => ORR,
            (Binary::Xor, _) => EOR,
            (Binary::ShiftLeft, _) => LSLV,
            (Binary::ShiftRight, _) => LSRV,
            (Binary::ShiftRightSigned, _) => ASRV,
            (Binary::RotateRight, _) => RORV,
        };
        self.apply(opcode, width, to, a, b);
        if matches!(opcode, UMULL | SMULL) {
            self.asm.bitfield(UBFM, W64, to, to, 32, 63);
        }
    }

    fn unary(&mut self, op: Unary, to: Reg, a: Location) {
        let a = self.operand(a, X16);
        match op {
            Unary::SignExtend(size) => self.asm.bitfield(SBFM, W64, to, a, 0, size.bits() - 1),
            Unary::LeadingZeros(width) => self.asm.op(CLZ | wide(width), to, a, 0),
            Unary::SwapBytes(width) => self.asm.op(if width == W64 { REV_X } else { REV_W }, to, a, 0),
        }
    }

    /// Tests the first two operands, and gives the code that holds if the test does.
    fn compare(&mut self, Test(condition, width): Test, located: &Located) -> Cc {
        let opcode = if matches!(condition, Condition::AnyBits | Condition::NoBits) { ANDS } else { SUBS };
        self.apply(opcode, width, ZERO, located.operands[0], located.operands[1]);
        match condition {
            Condition::Equal | Condition::NoBits => Cc::EQUAL,
            Condition::NotEqual | Condition::AnyBits => !Cc::EQUAL,
            Condition::Less => Cc::LESS,
            Condition::GreaterOrEqual => !Cc::LESS,
            Condition::Greater => Cc::GREATER,
            Condition::LessOrEqual => !Cc::GREATER,
            Condition::Below => Cc::BELOW,
            Condition::AboveOrEqual => !Cc::BELOW,
            Condition::Above => Cc::ABOVE,
            Condition::BelowOrEqual => !Cc::ABOVE,
        }
    }

    fn select(&mut self, test: Test, located: &Located) {
        let ([.., yes, no], condition) = (located.operands, self.compare(test, located));
        let (condition, yes, no) =
            if self.constant(yes) == Some(1) { (!condition, no, yes) } else { (condition, yes, no) };
        let yes = self.operand(yes, X16);
        let (opcode, no) =
            if self.constant(no) == Some(1) { (CSINC, ZERO) } else { (CSEL, self.operand(no, X17)) };
        self.asm.select(opcode, condition, reg(located.result), yes, no);
    }
}
