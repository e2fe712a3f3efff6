//! The primitive operations, done by building IR.

use orrery_isa::*;
use orrery_memory::AccessKind;

use super::builder::{Bool, Builder, Int};
use crate::ir::{Bank, Op, Test, Value};

const VECTOR: Option<Bank> = Some(Bank::Vector);

impl<G: Guest> Builder<G> {
    fn push_load(&mut self, access: Access, address: Int, bank: Bank) -> Value {
        let (base, probe, offset) = self.address(AccessKind::Read, access, address);
        self.push(Op::Load(access, offset), &[base, probe], Some(bank))
    }

    fn push_store(&mut self, access: Access, address: Int, value: Value) {
        let (base, probe, offset) = self.address(AccessKind::Write, access, address);
        self.push(Op::Store(access, offset), &[base, probe, value], None);
    }

    /// The integer that `vector` was just made from.
    fn unwrapped(&self, vector: Value) -> Option<Int> {
        self.fresh(Int::Value(vector)).and_then(|(op, int, _)| matches!(op, Op::VectorFrom).then_some(int))
    }

    /// How many low bits of `vector` may be other than zero.
    fn occupied(&self, vector: Value) -> u32 {
        match self.ir.definition(vector).map(|definition| definition.op) {
            Some(Op::Load(Access { size, .. }, _) | Op::Vector(VectorOp::KeepFirst, size)) => size.bits(),
            Some(Op::Float(float)) => float.op.widths(float.format).1 * u32::from(float.lanes),
            Some(Op::VectorFrom) => 64,
            _ => 128,
        }
    }
}

impl<G: Guest> Ops for Builder<G> {
    type Guest = G;
    type Int = Int;
    type Bool = Bool;
    type Vector = Value;

    fn relative(&mut self, offset: i64) -> Int {
        self.code_address(self.address.wrapping_add_signed(offset))
    }

    fn mode(&self) -> Mode {
        self.mode
    }

    fn known(&self, value: Int) -> Option<u64> {
        match value {
            Int::Constant(constant) => Some(constant),
            Int::Value(_) => None,
        }
    }

    fn get(&mut self, slot: Slot) -> Int {
        let value = self.read(slot.into());
        self.int_of(value)
    }

    fn set(&mut self, slot: Slot, value: impl Into<Int>) {
        let value = self.value_of(value.into());
        self.writes.push((slot.into(), value));
    }

    fn get_vector(&mut self, slot: VectorSlot) -> Value {
        self.read(slot.into())
    }

    fn set_vector(&mut self, slot: VectorSlot, value: Value) {
        self.writes.push((slot.into(), value));
    }

    fn binary(&mut self, op: Binary, width: Width, a: impl Into<Int>, b: impl Into<Int>) -> Int {
        self.simplified_binary(op, width, a.into(), b.into())
    }

    fn unary(&mut self, op: Unary, a: Int) -> Int {
        self.simplified_unary(op, a)
    }

    fn compare(&mut self, condition: Condition, width: Width, a: impl Into<Int>, b: impl Into<Int>) -> Bool {
        self.simplified_test(condition, width, a.into(), b.into())
    }

    fn not(&mut self, condition: Bool) -> Bool {
        match condition {
            Bool::Constant(constant) => Bool::Constant(!constant),
            Bool::Test(Test(condition, width), a, b) => Bool::Test(Test(condition.negated(), width), a, b),
        }
    }

    fn select(&mut self, condition: Bool, yes: impl Into<Int>, no: impl Into<Int>) -> Int {
        match (condition, yes.into(), no.into()) {
            (Bool::Test(test, a, b), yes, no) if yes != no => {
                self.push_int(Op::Select(test), [a, b, yes, no])
            }
            (Bool::Constant(true), yes, _) => yes,
            (_, _, no) => no,
        }
    }

    fn load(&mut self, access: Access, address: Int) -> Step<Int> {
        Ok(Int::Value(self.push_load(access, address, Bank::Int)))
    }

    fn store(&mut self, access: Access, address: Int, value: impl Into<Int>) -> Step {
        let value = self.value_of(self.narrowed(value.into(), access.size.mask()));
        self.push_store(access, address, value);
        Ok(())
    }

    fn load_vector(&mut self, access: Access, address: Int) -> Step<Value> {
        Ok(self.push_load(access, address, Bank::Vector))
    }

    fn store_vector(&mut self, access: Access, address: Int, value: Value) -> Step {
        let value = self.first_lane(value, access.size);
        self.push_store(access, address, value);
        Ok(())
    }

    fn touch(&mut self, kind: AccessKind, access: Access, address: Int) -> Step {
        let base = if self.known(address).is_some() { self.push_int(Op::Copy, [address]) } else { address };
        self.push_ints(Op::Touch(kind, access, 0), [base], None);
        Ok(())
    }

    fn vector_constant(&mut self, value: u128) -> Value {
        self.push_ints(Op::VectorConstant, [(value as u64).into(), ((value >> 64) as u64).into()], VECTOR)
    }

    fn vector_from(&mut self, value: Int) -> Value {
        self.push_ints(Op::VectorFrom, [value], VECTOR)
    }

    fn lane(&mut self, vector: Value, size: Size, index: u32) -> Int {
        let (vector, index) = self.origin(vector, size, index as u8);
        match self.unwrapped(vector) {
            Some(int) if index == 0 => self.and(int, size.mask()),
            _ => Int::Value(self.push(Op::Lane(size, index), &[vector], Some(Bank::Int))),
        }
    }

    fn vector(&mut self, op: VectorOp, size: Size, a: Value, b: Value) -> Value {
        match op {
            VectorOp::KeepFirst if self.optimisations.simplify && self.occupied(a) <= size.bits() => a,
            VectorOp::And | VectorOp::Or if self.optimisations.simplify && a == b => a,
            VectorOp::Insert(_) => {
                let b = self.first_lane(b, size);
                self.push(Op::Vector(op, size), &[a, b], VECTOR)
            }
            _ => self.push(Op::Vector(op, size), &[a, b][..if op.is_unary() { 1 } else { 2 }], VECTOR),
        }
    }

    fn compute(&mut self, function: &'static Function, operands: [Value; 3], immediate: u32) -> Value {
        self.push(Op::Compute(function, immediate), &operands, VECTOR)
    }

    fn float(&mut self, float: FloatOp, mut operands: [Value; 3]) -> Value {
        use orrery_float::Op::{Compare, FromInteger, ToInteger};
        let operands = &mut operands[..float.op.arity()];
        let used = Size::from_log2((float.op.widths(float.format).0 * u32::from(float.lanes)).ilog2() - 3);
        operands.iter_mut().for_each(|operand| *operand = self.first_lane(*operand, used));
        match (float.op, float.lanes) {
            (Compare { .. } | ToInteger(_), 1) => {
                let result = self.push(Op::Float(float), operands, Some(Bank::Int));
                self.vector_from(Int::Value(result))
            }
            (FromInteger(_), 1) => {
                let integer = self.lane(operands[0], Size::B8, 0);
                self.push_ints(Op::Float(float), [integer], VECTOR)
            }
            _ => self.push(Op::Float(float), operands, VECTOR),
        }
    }

    fn float_flags(&mut self) -> Int {
        self.push_int(Op::GetFloatFlags, [])
    }

    fn set_float_flags(&mut self, flags: impl Into<Int>) {
        self.push_ints(Op::SetFloatFlags, [flags.into()], None);
    }

    fn branch(&mut self, branch: Branch, condition: Bool, target: impl Into<Int>) {
        self.branch = Some((branch, condition, target.into()));
    }

    fn rarely(&mut self, condition: Bool) -> bool {
        let (test, a, b) = match condition {
            Bool::Constant(constant) => return constant,
            Bool::Test(test, a, b) => (test, a, b),
        };
        self.push_ints(Op::BailIf(test), [a, b], None);
        if let (Test(Condition::AnyBits, width), Int::Value(value), Int::Constant(mask)) = (test, a, b) {
            self.path.zero_bits.push((value, mask & width.mask()));
        }
        false
    }

    fn raise(&mut self, _: G::Exception) -> Stop {
        Stop
    }

    fn system(&mut self, _: impl FnOnce(&mut G, &mut World<'_>) -> Result<u64, G::Exception>) -> Step<Int> {
        Err(Stop)
    }
}
