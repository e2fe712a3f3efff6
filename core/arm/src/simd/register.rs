//! Reads and writes of the SIMD&FP registers.

use orrery_isa::{Bits, FromField, Ops, Size, Step, VectorOp, VectorSlot};

use super::{ArmOps, Lane, Shape, V, require_fp};

/// A whole slot, as A64's registers and AArch32's Q registers are, or one lane of it. AArch32's D and
/// S registers are such lanes. As a field it is the number of a slot.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Vreg {
    pub slot: u8,
    pub lane: Lane,
}

impl FromField for Vreg {
    #[inline(always)]
    fn from_field(bits: Bits) -> Self {
        Self::numbered(Size::B16, bits.value as u8)
    }
}

impl Vreg {
    /// Counts through the slots in steps of `size`.
    #[inline(always)]
    pub(crate) const fn numbered(size: Size, number: u8) -> Self {
        let shift = 4 - size.log2();
        Self { slot: (number >> shift) % 32, lane: Lane { size, index: number & ((1 << shift) - 1) } }
    }

    #[inline(always)]
    pub(crate) fn is_whole(self) -> bool {
        self.lane.size == Size::B16
    }

    /// The register of the same size whose number is higher by `count`.
    #[inline(always)]
    pub(crate) fn after(self, count: u8) -> Self {
        let Lane { size, index } = self.lane;
        Self::numbered(size, (self.slot << (4 - size.log2())) + index + count)
    }

    #[inline(always)]
    pub(crate) fn lane(self, Lane { size, index }: Lane) -> Self {
        let first = self.lane.index << (self.lane.size.log2() - size.log2());
        Self { lane: Lane { size, index: first + index }, ..self }
    }
}

/// At the bottom of a vector, for an instruction that ignores or discards what lies beyond its shape.
#[inline(always)]
pub(crate) fn read<E: Ops>(e: &mut E, register: Vreg) -> E::Vector {
    if register.lane.index == 0 { e.get_vector(VectorSlot(register.slot)) } else { broadcast(e, register) }
}

/// With zero beyond the shape, so that those lanes do not saturate.
#[inline(always)]
pub(crate) fn read_only<E: Ops>(e: &mut E, shape: Shape, register: Vreg) -> E::Vector {
    let value = read(e, register);
    trim(e, shape, value)
}

/// The narrow side of a long or wide instruction, moved to the bottom.
#[inline(always)]
pub(crate) fn read_half<E: Ops>(e: &mut E, shape: Shape, register: Vreg) -> E::Vector {
    let value = read(e, register);
    match shape {
        Shape { scalar: true, .. } => trim(e, shape, value),
        Shape { q: true, .. } => upper_half(e, value),
        _ => value,
    }
}

/// The element, in every lane.
#[inline(always)]
pub(crate) fn broadcast<E: Ops>(e: &mut E, Vreg { slot, lane }: Vreg) -> E::Vector {
    let value = e.get_vector(VectorSlot(slot));
    e.vector(VectorOp::Broadcast(lane.index), lane.size, value, value)
}

/// The element, zero-extended.
#[inline(always)]
pub(crate) fn read_integer<E: Ops>(e: &mut E, Vreg { slot, lane }: Vreg) -> E::Int {
    let value = e.get_vector(VectorSlot(slot));
    e.lane(value, lane.size, lane.index.into())
}

/// Clears the rest of a whole register.
#[inline(always)]
pub(crate) fn write<E: Ops>(e: &mut E, shape: Shape, register: Vreg, value: E::Vector) {
    let value = if register.is_whole() { trim(e, shape, value) } else { value };
    write_all(e, register, value);
}

/// From the bottom of `value`. The slot's other lanes stay.
#[inline(always)]
pub(crate) fn write_all<E: Ops>(e: &mut E, register @ Vreg { slot, lane }: Vreg, mut value: E::Vector) {
    if !register.is_whole() {
        let old = e.get_vector(VectorSlot(slot));
        value = e.vector(VectorOp::Insert(lane.index), lane.size, old, value);
    }
    e.set_vector(VectorSlot(slot), value);
}

/// A whole instruction that replaces all of `d` with a function of `sources`.
#[inline(always)]
pub(crate) fn compute<E: ArmOps, const N: usize>(
    e: &mut E,
    d: Vreg,
    sources: [Vreg; N],
    function: impl FnOnce(&mut E, [V<E>; N]) -> V<E>,
) -> Step {
    require_fp(e)?;
    let operands = sources.map(|source| read(e, source));
    let result = function(e, operands);
    write_all(e, d, result);
    Ok(())
}

/// The result of a narrowing instruction, from the bottom of `value`. Writing the upper half keeps
/// the lower.
#[inline(always)]
pub(crate) fn write_half<E: Ops>(e: &mut E, shape: Shape, register: Vreg, mut value: E::Vector) {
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
