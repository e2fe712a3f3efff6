//! Reads and writes of the SIMD&FP registers.

use orrery_isa::{Ops, Size, VectorOp, VectorSlot};

use super::{Element, Lane, Shape};

/// All of a register, for an instruction that ignores or discards what lies beyond its shape.
#[inline(always)]
pub(crate) fn read<E: Ops>(e: &mut E, register: u8) -> E::Vector {
    e.get_vector(VectorSlot(register))
}

/// With zero beyond the shape, so that those lanes do not saturate.
#[inline(always)]
pub(crate) fn read_only<E: Ops>(e: &mut E, shape: Shape, register: u8) -> E::Vector {
    let value = read(e, register);
    trim(e, shape, value)
}

/// The narrow side of a long or wide instruction, moved to the bottom.
#[inline(always)]
pub(crate) fn read_half<E: Ops>(e: &mut E, shape: Shape, register: u8) -> E::Vector {
    let value = read(e, register);
    match shape {
        Shape { scalar: true, .. } => trim(e, shape, value),
        Shape { q: true, .. } => upper_half(e, value),
        _ => value,
    }
}

/// The element, in every lane.
#[inline(always)]
pub(crate) fn read_element<E: Ops>(e: &mut E, Element { register, lane }: Element) -> E::Vector {
    let value = read(e, register);
    e.vector(VectorOp::Broadcast(lane.index), lane.size, value, value)
}

/// The lane, moved to the bottom, with anything above it.
#[inline(always)]
pub(crate) fn read_lane<E: Ops>(e: &mut E, lane: Lane, register: u8) -> E::Vector {
    if lane.index == 0 { read(e, register) } else { read_element(e, Element { register, lane }) }
}

/// From the bottom of `value`. The other lanes stay.
#[inline(always)]
pub(crate) fn write_lane<E: Ops>(e: &mut E, lane: Lane, register: u8, value: E::Vector) {
    let old = read(e, register);
    let new = e.vector(VectorOp::Insert(lane.index), lane.size, old, value);
    write_all(e, register, new);
}

/// Clears the rest of the register.
#[inline(always)]
pub(crate) fn write<E: Ops>(e: &mut E, shape: Shape, register: u8, value: E::Vector) {
    let value = trim(e, shape, value);
    e.set_vector(VectorSlot(register), value);
}

#[inline(always)]
pub(crate) fn write_all<E: Ops>(e: &mut E, register: u8, value: E::Vector) {
    e.set_vector(VectorSlot(register), value);
}

/// The result of a narrowing instruction, from the bottom of `value`. Writing the upper half keeps
/// the lower.
#[inline(always)]
pub(crate) fn write_half<E: Ops>(e: &mut E, shape: Shape, register: u8, mut value: E::Vector) {
    if shape.is_upper() {
        let old = read(e, register);
        value = join_halves(e, old, value);
    }
    write(e, shape, register, value);
}

#[inline(always)]
pub(crate) fn trim<E: Ops>(e: &mut E, shape: Shape, value: E::Vector) -> E::Vector {
    match shape.extent() {
        Size::B16 => value,
        extent => e.vector(VectorOp::KeepFirst, extent, value, value),
    }
}

/// The upper half, in both halves.
#[inline(always)]
pub(crate) fn upper_half<E: Ops>(e: &mut E, value: E::Vector) -> E::Vector {
    e.vector(VectorOp::Zip { high: true }, Size::B8, value, value)
}

/// The low halves of both.
#[inline(always)]
pub(crate) fn join_halves<E: Ops>(e: &mut E, low: E::Vector, high: E::Vector) -> E::Vector {
    e.vector(VectorOp::Zip { high: false }, Size::B8, low, high)
}
