//! The primitive operations in which every instruction is written.

mod aes;
mod float;
mod integer;
pub mod sha;
mod transfer;
mod vector;

pub use float::FloatOp;
pub use integer::{Binary, Condition, Unary, Width};
pub use transfer::{Access, Branch, BranchKind, Delay, Size};
pub use vector::{Function, VectorOp};

use orrery_memory::AccessKind;

use crate::{Guest, Mode, Slot, VectorSlot, World};

/// The instruction goes no further here: it raised an exception, or it needs the interpreter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stop;

pub type Step<T = ()> = Result<T, Stop>;

/// What one table row does with an instruction word.
pub type Semantics<E> = fn(&mut E, u32) -> Step;

pub type Exception<E> = <<E as Ops>::Guest as Guest>::Exception;

macro_rules! binary_shorthands {
    ($($name:ident $op:ident),*) => {$(
        #[inline(always)]
        fn $name(&mut self, a: impl Into<Self::Int>, b: impl Into<Self::Int>) -> Self::Int {
            self.binary(Binary::$op, Width::W64, a.into(), b.into())
        }
    )*};
}

macro_rules! compare_shorthands {
    ($($name:ident $condition:ident),*) => {$(
        #[inline(always)]
        fn $name(&mut self, a: impl Into<Self::Int>, b: impl Into<Self::Int>) -> Self::Bool {
            self.compare(Condition::$condition, Width::W64, a.into(), b.into())
        }
    )*};
}

/// The interpreter implements this by computing, the JIT by building IR, and the timing model by
/// noting what is read and written.
///
/// **An instruction must be restartable.** Generated code handles only the usual case. On a fault,
/// a device access or anything [rare](Ops::rarely), it goes back to the start of the instruction
/// and hands it to the interpreter. So everything that can stop an instruction comes before its
/// first `set`, `float` or `branch`. Stores may come earlier, since repeating them is harmless.
pub trait Ops: Sized + 'static {
    type Guest: Guest;
    /// 64 bits.
    type Int: Copy + From<u64>;
    type Bool: Copy + From<bool>;
    /// 128 bits.
    type Vector: Copy;

    /// The address `offset` bytes from this instruction. It is not always a constant to the JIT, which
    /// shares code between the places where a page is mapped.
    fn relative(&mut self, offset: i64) -> Self::Int;

    fn mode(&self) -> Mode;

    /// The value, if it is known now. That allows a shortcut, never a different result.
    fn known(&self, value: Self::Int) -> Option<u64>;

    fn get(&mut self, slot: Slot) -> Self::Int;

    fn set(&mut self, slot: Slot, value: impl Into<Self::Int>);

    fn get_vector(&mut self, slot: VectorSlot) -> Self::Vector;

    fn set_vector(&mut self, slot: VectorSlot, value: Self::Vector);

    /// At [`Width::W32`] the operands' upper halves are ignored and the result's is zero.
    fn binary(
        &mut self,
        op: Binary,
        width: Width,
        a: impl Into<Self::Int>,
        b: impl Into<Self::Int>,
    ) -> Self::Int;

    fn unary(&mut self, op: Unary, a: Self::Int) -> Self::Int;

    fn compare(
        &mut self,
        condition: Condition,
        width: Width,
        a: impl Into<Self::Int>,
        b: impl Into<Self::Int>,
    ) -> Self::Bool;

    fn not(&mut self, condition: Self::Bool) -> Self::Bool;

    fn select(
        &mut self,
        condition: Self::Bool,
        yes: impl Into<Self::Int>,
        no: impl Into<Self::Int>,
    ) -> Self::Int;

    /// Little-endian, of 8 bytes at most.
    fn load(&mut self, access: Access, address: Self::Int) -> Step<Self::Int>;

    fn store(&mut self, access: Access, address: Self::Int, value: impl Into<Self::Int>) -> Step;

    /// Loads into the low bytes and clears the rest.
    fn load_vector(&mut self, access: Access, address: Self::Int) -> Step<Self::Vector>;

    fn store_vector(&mut self, access: Access, address: Self::Int, value: Self::Vector) -> Step;

    /// Faults as a read or write would, but moves no data.
    fn touch(&mut self, kind: AccessKind, access: Access, address: Self::Int) -> Step;

    fn vector_constant(&mut self, value: u128) -> Self::Vector;

    /// The integer in the low half, and zero above.
    fn vector_from(&mut self, value: Self::Int) -> Self::Vector;

    /// One lane, zero-extended.
    fn lane(&mut self, vector: Self::Vector, size: Size, index: u32) -> Self::Int;

    /// Works on lanes of `size`. An operation with one operand ignores `b`.
    fn vector(&mut self, op: VectorOp, size: Size, a: Self::Vector, b: Self::Vector) -> Self::Vector;

    /// For what the primitives express badly. Generated code calls the function.
    fn compute(
        &mut self,
        function: &'static Function,
        operands: [Self::Vector; 3],
        immediate: u32,
    ) -> Self::Vector;

    /// Adds the flags that it raises to [`Self::float_flags`]. Operands past its arity are ignored.
    fn float(&mut self, op: FloatOp, operands: [Self::Vector; 3]) -> Self::Vector;

    fn float_flags(&mut self) -> Self::Int;

    fn set_float_flags(&mut self, flags: impl Into<Self::Int>);

    /// To a [position](Mode::position), when the instruction ends. A branch in a delay slot has no effect.
    fn branch(&mut self, branch: Branch, condition: Self::Bool, target: impl Into<Self::Int>);

    /// The condition, as something to write `if` on. Generated code covers only its being false.
    fn rarely(&mut self, condition: Self::Bool) -> bool;

    fn raise(&mut self, exception: Exception<Self>) -> Stop;

    /// Runs plain code on the whole core, at the exact cycle, in the interpreter. Afterwards the
    /// mode, address space, interrupts and timers are looked at afresh.
    fn system(
        &mut self,
        action: impl FnOnce(&mut Self::Guest, &mut World<'_>) -> Result<u64, Exception<Self>>,
    ) -> Step<Self::Int>;

    #[inline(always)]
    fn raise_if(&mut self, condition: Self::Bool, exception: Exception<Self>) -> Step {
        if self.rarely(condition) { Err(self.raise(exception)) } else { Ok(()) }
    }

    #[inline(always)]
    fn constant(&self, value: u64) -> Self::Int {
        value.into()
    }

    /// One or zero.
    #[inline(always)]
    fn int(&mut self, condition: Self::Bool) -> Self::Int {
        self.select(condition, 1, 0)
    }

    /// Extends the low `size` of `a`.
    #[inline(always)]
    fn extend(&mut self, a: Self::Int, size: Size, signed: bool) -> Self::Int {
        match size {
            Size::B8 | Size::B16 => a,
            _ if signed => self.unary(Unary::SignExtend(size), a),
            _ => self.and(a, size.mask()),
        }
    }

    binary_shorthands!(add Add, sub Sub, mul Mul, and And, or Or, xor Xor);
    binary_shorthands!(shl ShiftLeft, shr ShiftRight, sar ShiftRightSigned);
    compare_shorthands!(eq Equal, ne NotEqual, lt Less, ltu Below, any_bits AnyBits, no_bits NoBits);
}
