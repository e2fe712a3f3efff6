//! Integer arithmetic and comparisons. A result may share its register with any operand.

use orrery_isa::Width::{W32, W64};
use orrery_isa::{Binary, Condition, Size, Unary, Width};

use super::assembler::{Alu, Cc, Opcode, Rm, escaped, plain};
use super::compute::Source;
use super::*;
use crate::allocate::Located;
use crate::ir::Test;

const SHLX: Opcode = Opcode(0x66, 2, 0xf7);
const SHRX: Opcode = Opcode(0xf2, 2, 0xf7);
const SARX: Opcode = Opcode(0xf3, 2, 0xf7);
pub(super) const RORX: Opcode = Opcode(0xf2, 3, 0xf0);
const LZCNT: Opcode = Opcode(0xf3, 1, 0xbd);
const BSR: Opcode = escaped(0xbd);

/// Extensions of the shift opcodes.
const ROR: u8 = 1;
pub(super) const SHL: u8 = 4;
pub(super) const SHR: u8 = 5;
const SAR: u8 = 7;

/// Extensions of opcode `f7`.
const NOT: u8 = 2;
const NEG: u8 = 3;
const MUL: u8 = 4;
const IMUL: u8 = 5;
const DIV: u8 = 6;
const IDIV: u8 = 7;

fn immediate(source: Source, width: Width) -> Option<i32> {
    match source {
        Source::Constant(constant) if width == W32 || constant as i32 as u64 == constant => {
            Some(constant as i32)
        }
        _ => None,
    }
}

fn is(source: Source, register: Reg) -> bool {
    source == Source::Rm(Rm::Reg(register))
}

impl Emitter<'_> {
    pub(super) fn binary(&mut self, op: Binary, width: Width, to: Reg, a: Source, b: Source) {
        match (op, a, b) {
            (Binary::Add, Source::Rm(Rm::Reg(base)), _)
                if base != to
                    && let Some(offset) = immediate(b, width) =>
            {
                self.asm.lea(width, to, Rm::At(base, offset));
            }
            (Binary::Add, Source::Rm(Rm::Reg(a)), Source::Rm(Rm::Reg(b))) if a != to && b != to => {
                self.asm.lea(width, to, Rm::Indexed(a, b, 0, 0));
            }
            (Binary::And, Source::Rm(a), Source::Constant(mask @ (0xff | 0xffff | 0xffff_ffff))) => {
                self.asm.load_extended(Size::from_log2((mask.count_ones() / 8).ilog2()), false, to, a);
            }
            (Binary::Xor, _, Source::Constant(mask)) if mask == width.mask() => {
                self.in_place(NOT, width, to, a)
            }
            (Binary::Sub, Source::Constant(0), _) => self.in_place(NEG, width, to, b),
            (Binary::Add, ..) => self.arithmetic(Alu::Add, width, to, a, b),
            (Binary::Sub, ..) => self.arithmetic(Alu::Sub, width, to, a, b),
            (Binary::And, ..) => self.arithmetic(Alu::And, width, to, a, b),
            (Binary::Or, ..) => self.arithmetic(Alu::Or, width, to, a, b),
            (Binary::Xor, ..) => self.arithmetic(Alu::Xor, width, to, a, b),
            (Binary::Mul, ..) => self.multiply(width, to, a, b),
            (Binary::MulHigh, ..) => self.multiply_high(MUL, width, to, a, b),
            (Binary::MulHighSigned, ..) => self.multiply_high(IMUL, width, to, a, b),
            (Binary::Div | Binary::DivSigned, ..) => self.divide(op == Binary::DivSigned, width, to, a, b),
            (Binary::ShiftLeft, ..) => self.shift(SHL, Some(SHLX), width, to, a, b),
            (Binary::ShiftRight, ..) => self.shift(SHR, Some(SHRX), width, to, a, b),
            (Binary::ShiftRightSigned, ..) => self.shift(SAR, Some(SARX), width, to, a, b),
            (Binary::RotateRight, ..) => self.shift(ROR, None, width, to, a, b),
        }
    }

    fn in_place(&mut self, extension: u8, width: Width, to: Reg, a: Source) {
        self.load(width, to, a);
        self.asm.op(plain(0xf7), width, extension, Rm::Reg(to));
    }

    /// May use `rdx`.
    fn apply(&mut self, op: Alu, width: Width, to: Reg, b: Source) {
        match immediate(b, width) {
            Some(value) => self.asm.alu_immediate(op, width, Rm::Reg(to), value),
            None => {
                let b = self.as_rm(b, RDX);
                self.asm.alu(op, width, to, b);
            }
        }
    }

    fn arithmetic(&mut self, op: Alu, width: Width, to: Reg, a: Source, b: Source) {
        let (a, b) = if is(b, to) && op != Alu::Sub { (b, a) } else { (a, b) };
        let work = if is(b, to) && a != b { RAX } else { to };
        self.load(width, work, a);
        self.apply(op, width, work, b);
        self.load(width, to, Source::Rm(Rm::Reg(work)));
    }

    pub(super) fn add_shifted(&mut self, amount: u8, width: Width, located: &Located) {
        let base = self.in_register(self.source(located.operands[0]), RAX);
        let index = self.in_register(self.source(located.operands[1]), RDX);
        self.asm.lea(width, reg(located.result), Rm::Indexed(base, index, amount, 0));
    }

    fn multiply(&mut self, width: Width, to: Reg, a: Source, b: Source) {
        if let (Source::Rm(a), Some(factor)) = (a, immediate(b, width)) {
            self.asm.op(plain(0x69), width, to, a);
            return self.asm.bytes(&factor.to_le_bytes());
        }
        let (a, b) = if is(b, to) { (b, a) } else { (a, b) };
        self.load(width, to, a);
        let b = self.as_rm(b, RDX);
        self.asm.op(escaped(0xaf), width, to, b);
    }

    fn multiply_high(&mut self, extension: u8, width: Width, to: Reg, a: Source, b: Source) {
        self.load(width, RAX, a);
        let b = self.as_rm(b, RDX);
        self.asm.op(plain(0xf7), width, extension, b);
        self.asm.load(width, to, Rm::Reg(RDX));
    }

    /// The host traps where the primitive gives zero or wraps, so those divisors go round it.
    fn divide(&mut self, signed: bool, width: Width, to: Reg, a: Source, b: Source) {
        let done = self.asm.label();
        self.load(width, RAX, a);
        let divisor = self.in_register(b, to);
        let by_zero = self.cold(move |emitter| {
            emitter.asm.load_constant(RAX, 0);
            emitter.asm.jump(done);
        });
        self.asm.test(width, divisor, Rm::Reg(divisor));
        self.asm.jump_if(Cc::ZERO, by_zero);
        if signed {
            let by_minus_one = self.cold(move |emitter| {
                emitter.asm.op(plain(0xf7), width, NEG, Rm::Reg(RAX));
                emitter.asm.jump(done);
            });
            self.asm.alu_immediate(Alu::Cmp, width, Rm::Reg(divisor), -1);
            self.asm.jump_if(Cc::ZERO, by_minus_one);
            self.asm.bytes(if width == W64 { &[0x48, 0x99] } else { &[0x99] });
        } else {
            self.asm.alu(Alu::Xor, W32, RDX, Rm::Reg(RDX));
        }
        self.asm.op(plain(0xf7), width, if signed { IDIV } else { DIV }, Rm::Reg(divisor));
        self.asm.bind(done);
        self.asm.load(width, to, Rm::Reg(RAX));
    }

    fn shift(&mut self, extension: u8, bmi: Option<Opcode>, width: Width, to: Reg, a: Source, b: Source) {
        match (b, bmi) {
            (Source::Constant(amount), _) if amount % u64::from(width.bits()) != 0 => {
                self.load(width, to, a);
                self.asm.op(plain(0xc1), width, extension, Rm::Reg(to));
                self.asm.immediate(amount as u8);
            }
            (_, Some(opcode)) if self.job.features.avx2 => {
                let (a, amount) = (self.as_rm(a, RAX), self.in_register(b, RDX));
                self.asm.vex(opcode, width, to, amount, a);
            }
            _ => {
                self.load(width, RAX, a);
                self.asm.load(W64, RDX, Rm::Reg(RCX));
                self.load(W32, RCX, b);
                self.asm.op(plain(0xd3), width, extension, Rm::Reg(RAX));
                self.asm.load(W64, RCX, Rm::Reg(RDX));
                self.asm.load(width, to, Rm::Reg(RAX));
            }
        }
    }

    pub(super) fn unary(&mut self, op: Unary, to: Reg, a: Source) {
        let a = self.as_rm(a, RAX);
        match op {
            Unary::SignExtend(size) => self.asm.load_extended(size, true, to, a),
            Unary::LeadingZeros(width) if self.job.features.avx2 => self.asm.op(LZCNT, width, to, a),
            Unary::LeadingZeros(width) => {
                let top = width.bits() - 1;
                self.asm.op(BSR, width, to, a);
                self.asm.load_constant(RDX, (width.bits() ^ top).into());
                self.asm.move_if(Cc::ZERO, to, Rm::Reg(RDX));
                self.asm.alu_immediate(Alu::Xor, W32, Rm::Reg(to), top as i32);
            }
            Unary::SwapBytes(width) => {
                self.load(width, to, Source::Rm(a));
                self.asm.short(0x0fc8, width, to);
            }
        }
    }

    /// Tests the first two operands, and gives the code that holds if the test does.
    pub(super) fn compare(&mut self, Test(condition, width): Test, located: &Located) -> Cc {
        const BIT_TEST: u8 = 4;
        let (a, b) = (self.source(located.operands[0]), self.source(located.operands[1]));
        let masks = matches!(condition, Condition::AnyBits | Condition::NoBits);
        let a = self.as_rm(a, RAX);
        match (a, b, immediate(b, width)) {
            (Rm::Reg(a), _, Some(0)) if !masks => self.asm.test(width, a, Rm::Reg(a)),
            (_, _, Some(mask)) if masks => self.asm.test_immediate(width, a, mask),
            (_, _, Some(value)) => self.asm.alu_immediate(Alu::Cmp, width, a, value),
            (_, Source::Constant(mask), _) if masks && mask.is_power_of_two() => {
                self.asm.op(escaped(0xba), W64, BIT_TEST, a);
                self.asm.immediate(mask.ilog2() as u8);
                return if condition == Condition::AnyBits { Cc::BELOW } else { !Cc::BELOW };
            }
            _ => {
                let (a, b) = (self.in_register(Source::Rm(a), RAX), self.as_rm(b, RDX));
                if masks { self.asm.test(width, a, b) } else { self.asm.alu(Alu::Cmp, width, a, b) }
            }
        }
        match condition {
            Condition::Equal | Condition::NoBits => Cc::ZERO,
            Condition::NotEqual | Condition::AnyBits => !Cc::ZERO,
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

    pub(super) fn select(&mut self, test: Test, located: &Located) {
        let (to, condition) = (reg(located.result), self.compare(test, located));
        let (yes, no) = (self.source(located.operands[2]), self.source(located.operands[3]));
        let is_swapped = is(yes, to) || yes == Source::Constant(0);
        let (condition, yes, no) =
            if is_swapped && !is(no, to) { (!condition, no, yes) } else { (condition, yes, no) };
        if (yes, no) == (Source::Constant(1), Source::Constant(0)) {
            self.asm.sized(escaped(0x90 | condition.0), Size::B1, 0, Rm::Reg(to));
            return self.asm.load_extended(Size::B1, false, to, Rm::Reg(to));
        }
        let yes = self.as_rm(yes, RAX);
        self.load(W64, to, no);
        self.asm.move_if(condition, to, yes);
    }
}
