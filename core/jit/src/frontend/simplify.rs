//! Constant folding and algebra, done as the IR is built, with what is known of each value's bits.

use orrery_isa::{Binary, Condition, Guest, Size, SlotSet, Unary, Width};

use orrery_memory::PAGE_MASK;

use super::builder::{Bool, Builder, Int};
use crate::ir::{Bank, Instruction, Op, Test, Value};

const LOW_HALF: u64 = u32::MAX as u64;

#[derive(Clone, Copy, Debug)]
pub(super) struct Bits {
    /// The bits that may be one.
    possible: u64,
    /// It is the sign extension of its low half.
    extended: bool,
}

impl Bits {
    const UNKNOWN: Self = Self { possible: u64::MAX, extended: false };

    fn new(possible: u64, extended: bool) -> Self {
        Self { possible, extended: extended || possible >> 31 == 0 }
    }

    fn fits(self, mask: u64) -> bool {
        self.possible & !mask == 0
    }
}

fn is_commutative(op: Binary) -> bool {
    use Binary::*;
    matches!(op, Add | Mul | MulHigh | MulHighSigned | And | Or | Xor)
}

impl<G: Guest> Builder<G> {
    fn bits(&self, int: Int) -> Bits {
        match int {
            Int::Constant(constant) => Bits::new(constant, constant as i32 as u64 == constant),
            Int::Value(value) => {
                let bits = value.instruction().map_or(Bits::UNKNOWN, |index| self.bits[index]);
                let zeros = self.path.zero_bits.iter().filter(|&&(about, _)| about == value);
                Bits { possible: zeros.fold(bits.possible, |possible, (_, zeros)| possible & !zeros), ..bits }
            }
        }
    }

    /// The variables that now hold no more than 32 bits.
    pub(super) fn narrow_variables(&self) -> SlotSet {
        let known = self.path.variables.iter().enumerate().filter(|&(_, &value)| value != Value::NONE);
        known.fold(self.path.narrow, |narrow, (index, &value)| {
            narrow & !(1 << index) | SlotSet::from(self.bits(self.int_of(value)).fits(LOW_HALF)) << index
        })
    }

    pub(super) fn bits_of_result(&self, instruction: &Instruction) -> Bits {
        if instruction.result != Some(Bank::Int) || !self.optimisations.simplify {
            return Bits::UNKNOWN;
        }
        let operand = |position: usize| self.bits(self.int_of(instruction.operands[position]));
        match instruction.op {
            Op::Binary(op, width) => {
                let (a, b) = (operand(0), operand(1));
                let amount =
                    self.ir.constant(instruction.operands[1]).map(|amount| amount as u32 % width.bits());
                let either = a.possible | b.possible;
                let possible = match (op, amount) {
                    (Binary::And, _) => a.possible & b.possible,
                    (Binary::Or | Binary::Xor, _) => either,
                    (Binary::Add | Binary::Sub, _) => either | either.wrapping_neg(),
                    (Binary::ShiftLeft, Some(amount)) => a.possible << amount,
                    (Binary::ShiftRight, Some(amount)) => (a.possible & width.mask()) >> amount,
                    _ => u64::MAX,
                };
                let bitwise = matches!(op, Binary::And | Binary::Or | Binary::Xor) && width == Width::W64;
                Bits::new(possible & width.mask(), bitwise && a.extended && b.extended)
            }
            Op::AddShifted(_, width) | Op::Unary(Unary::SwapBytes(width)) => Bits::new(width.mask(), false),
            Op::Unary(Unary::SignExtend(size)) => Bits::new(operand(0).possible | !size.mask(), true),
            Op::Unary(Unary::LeadingZeros(_)) => Bits::new(0x7f, true),
            Op::Select(_) => {
                let (yes, no) = (operand(2), operand(3));
                Bits::new(yes.possible | no.possible, yes.extended && no.extended)
            }
            Op::Load(access, _) if access.signed => Bits::new(u64::MAX, access.size <= Size::B4),
            Op::Load(access, _) => Bits::new(access.size.mask(), false),
            Op::InPage if operand(0).fits(PAGE_MASK) => Bits::new(self.mode.wrap(u64::MAX), false),
            Op::Get(variable) if self.path.narrow & variable.bit() != 0 => Bits::new(LOW_HALF, false),
            Op::Lane(size, _) => Bits::new(size.mask(), false),
            Op::Float(float) if matches!(float.op, orrery_float::Op::Compare { .. }) => Bits::new(0xf, true),
            Op::Float(float) => Bits::new(u64::MAX >> (64 - float.op.widths(float.format).1), false),
            _ => Bits::UNKNOWN,
        }
    }

    /// `int`, or something simpler with the same bits under `mask`.
    pub(super) fn narrowed(&self, int: Int, mask: u64) -> Int {
        match self.fresh(int) {
            _ if !self.optimisations.simplify => int,
            Some((Op::Unary(Unary::SignExtend(size)), a, _)) if mask & !size.mask() == 0 => a,
            Some((Op::Binary(Binary::And, width), a, Int::Constant(kept)))
                if mask & !(kept & width.mask()) == 0 =>
            {
                a
            }
            _ => int,
        }
    }

    pub(super) fn simplified_binary(&mut self, op: Binary, width: Width, a: Int, b: Int) -> Int {
        use Binary::*;
        let (mask, bits) = (width.mask(), u64::from(width.bits()));
        let (a, b) = match (a, b) {
            (Int::Constant(a), Int::Constant(b)) => return op.evaluate(width, a, b).into(),
            _ if !self.optimisations.simplify => return self.push_int(Op::Binary(op, width), [a, b]),
            (Int::Constant(_), _) if is_commutative(op) => (self.narrowed(b, mask), a),
            _ => (self.narrowed(a, mask), self.narrowed(b, mask)),
        };
        let Int::Constant(constant) = b else {
            return self.simplified_on_values(op, width, a, b);
        };
        let constant = constant & mask;
        match (op, self.fresh(a)) {
            (Add | Sub | Or | Xor, _) if constant == 0 => {
                self.simplified_binary(And, Width::W64, a, mask.into())
            }
            (ShiftLeft | ShiftRight | ShiftRightSigned | RotateRight, _) if constant % bits == 0 => {
                self.simplified_binary(And, Width::W64, a, mask.into())
            }
            (And, Some((Op::InPage, Int::Constant(offset), _))) if constant | PAGE_MASK == u64::MAX => {
                self.push_int(Op::InPage, [(offset & constant).into()])
            }
            (Add, Some((Op::InPage, Int::Constant(offset), _))) if width == Width::W64 => {
                self.push_int(Op::InPage, [offset.wrapping_add(constant).into()])
            }
            (And, _) if self.bits(a).fits(constant) => a,
            (And, _) if self.bits(a).fits(!constant) => 0.into(),
            (And, _) => {
                let width = if constant <= LOW_HALF { Width::W32 } else { width };
                self.push_int(Op::Binary(And, width), [self.narrowed(a, constant), constant.into()])
            }
            (Mul, _) if constant == 0 => 0.into(),
            (Mul, _) if constant.is_power_of_two() => {
                self.simplified_binary(ShiftLeft, width, a, u64::from(constant.ilog2()).into())
            }
            (Sub, _) => self.simplified_binary(Add, width, a, constant.wrapping_neg().into()),
            (Add, Some((Op::Binary(Add, inner), base, Int::Constant(offset)))) if inner == width => {
                self.simplified_binary(Add, width, base, offset.wrapping_add(constant).into())
            }
            _ => self.push_int(Op::Binary(op, width), [a, constant.into()]),
        }
    }

    fn simplified_on_values(&mut self, op: Binary, width: Width, a: Int, b: Int) -> Int {
        use Binary::*;
        let scaled = |int| match self.fresh(int) {
            Some((Op::Binary(ShiftLeft, inner), index, Int::Constant(amount @ 1..=3))) if inner == width => {
                Some((index, amount as u8))
            }
            _ => None,
        };
        match (op, scaled(b)) {
            (Sub | Xor, _) if a == b => 0.into(),
            (And | Or, _) if a == b => self.simplified_binary(And, Width::W64, a, width.mask().into()),
            (Add, Some((index, amount))) => self.push_int(Op::AddShifted(amount, width), [a, index]),
            (ShiftLeft | ShiftRight | ShiftRightSigned | RotateRight, _) => {
                self.push_int(Op::Binary(op, width), [a, self.narrowed(b, u64::from(width.bits() - 1))])
            }
            _ => self.push_int(Op::Binary(op, width), [a, b]),
        }
    }

    pub(super) fn simplified_unary(&mut self, op: Unary, a: Int) -> Int {
        match (op, a) {
            (_, Int::Constant(a)) => op.evaluate(a).into(),
            (Unary::SignExtend(Size::B8 | Size::B16), _) => a,
            (Unary::SignExtend(size), _) => {
                let narrow = self.narrowed(a, size.mask());
                let done = |int| {
                    self.bits(int).fits(size.mask() >> 1) || size == Size::B4 && self.bits(int).extended
                };
                [a, narrow]
                    .into_iter()
                    .find(|&int| done(int))
                    .unwrap_or_else(|| self.push_int(Op::Unary(op), [narrow]))
            }
            _ => self.push_int(Op::Unary(op), [a]),
        }
    }

    pub(super) fn simplified_test(&mut self, condition: Condition, width: Width, a: Int, b: Int) -> Bool {
        use Condition::*;
        let mask = width.mask();
        match (condition, a, b) {
            (_, Int::Constant(a), Int::Constant(b)) => condition.evaluate(width, a, b).into(),
            (_, Int::Constant(_), _) => self.simplified_test(condition.swapped(), width, b, a),
            _ if !self.optimisations.simplify => Bool::Test(Test(condition, width), a, b),
            (AnyBits | NoBits, ..) if self.bits(a).possible & self.bits(b).possible & mask == 0 => {
                (condition == NoBits).into()
            }
            (Equal | NotEqual, ..) if a == b => (condition == Equal).into(),
            (Equal | NotEqual, _, Int::Constant(0)) if let Some(test) = self.nonzero_test(a, width) => {
                let Bool::Test(Test(inner, width), a, b) = test else { return test };
                Bool::Test(Test(if condition == Equal { inner.negated() } else { inner }, width), a, b)
            }
            _ => Bool::Test(Test(condition, width), self.narrowed(a, mask), self.narrowed(b, mask)),
        }
    }

    /// A direct test for `int != 0`, from the way in which it was just computed.
    fn nonzero_test(&self, int: Int, width: Width) -> Option<Bool> {
        let (op, a, b) = self.fresh(int)?;
        let Int::Value(value) = int else { return None };
        let [_, _, yes, no] = self.ir.definition(value)?.operands.map(|operand| self.ir.constant(operand));
        match op {
            Op::Select(test) if (yes, no) == (Some(1), Some(0)) => Some(Bool::Test(test, a, b)),
            Op::Binary(Binary::And, inner) if inner.bits() <= width.bits() => {
                Some(Bool::Test(Test(Condition::AnyBits, inner), a, b))
            }
            _ => None,
        }
    }
}
