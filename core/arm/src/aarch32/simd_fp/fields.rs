//! From fields to registers and shapes, and guards on those fields.
//!
//! A Q register is a whole slot, so a row that always has one gives just its number. Its D register's
//! lowest bit is then a zero in the pattern.

use orrery_float::Format;
use orrery_isa::Size;

use crate::float;
use crate::simd::{Shape, Vreg};

#[inline(always)]
pub(super) fn s(number: u8) -> Vreg {
    Vreg::numbered(Size::B4, number)
}

#[inline(always)]
pub(super) fn d(number: u8) -> Vreg {
    Vreg::numbered(Size::B8, number)
}

/// A D register, or the Q register that starts with it.
#[inline(always)]
pub(super) fn v(quad: bool, number: u8) -> Vreg {
    if quad { Vreg::numbered(Size::B16, number / 2) } else { d(number) }
}

/// The bit that lies apart from the other four is the top of a D register's number, and the bottom of an S's.
#[inline(always)]
pub(super) fn number(double: bool, apart: u8, four: u8) -> u8 {
    if double { apart << 4 | four } else { four << 1 | apart }
}

/// An operand of VFP.
#[inline(always)]
pub(super) fn f(double: bool, apart: u8, four: u8) -> Vreg {
    Vreg::numbered(if double { Size::B8 } else { Size::B4 }, number(double, apart, four))
}

/// The lanes of a NEON instruction on floats.
#[inline(always)]
pub(super) fn singles(quad: bool) -> float::Shape {
    float::Shape::standard(Format::Single, if quad { 4 } else { 2 })
}

/// Q registers are named by even numbers. `numbers` has the low four bits of each.
pub(super) fn even(quad: bool, numbers: u32) -> bool {
    !quad || numbers & 0x111 == 0
}

/// The same, with lanes of at most 32 bits.
pub(super) fn bhs(shape: Shape, numbers: u32) -> bool {
    even(shape.q, numbers) && narrow(shape.size)
}

pub(super) fn hs(shape: Shape, numbers: u32) -> bool {
    bhs(shape, numbers) && shape.size != Size::B1
}

pub(super) fn narrow(size: Size) -> bool {
    size < Size::B8
}

pub(super) fn is_not_pc(register: u8) -> bool {
    register != 15
}
