//! Rearrangements of lanes, and table lookup.

use orrery_isa::{Ops, Size, Step, VectorOp};

use super::lanes::shuffle;
use super::*;

/// Gives the first half of a result, or the second.
pub(crate) type Permutation<E> = fn(&mut E, Shape, bool, V<E>, V<E>) -> V<E>;

pub(crate) fn unzip<E: Ops>(e: &mut E, shape: Shape, odd: bool, mut a: V<E>, b: V<E>) -> V<E> {
    if !shape.q {
        a = join_halves(e, a, b);
    }
    e.vector(VectorOp::Unzip { odd }, shape.size, a, if shape.q { b } else { a })
}

pub(crate) fn zip<E: Ops>(e: &mut E, shape: Shape, high: bool, a: V<E>, b: V<E>) -> V<E> {
    let zipped = e.vector(VectorOp::Zip { high: high && shape.q }, shape.size, a, b);
    if high && !shape.q { upper_half(e, zipped) } else { zipped }
}

pub(crate) fn transpose<E: Ops>(e: &mut E, shape: Shape, odd: bool, a: V<E>, b: V<E>) -> V<E> {
    if shape.size == Size::B8 {
        return zip(e, shape, odd, a, b);
    }
    let (pairs, bits) = (shape.wide().lanes(true), shape.size.bits() as u8);
    let even_lanes = pairs.splat(e, shape.size.mask());
    let (from_a, from_b) = match odd {
        false => (pairs.and(e, a, even_lanes), pairs.shl(e, b, bits)),
        true => (pairs.shr(e, a, bits), pairs.and_not(e, b, even_lanes)),
    };
    pairs.or(e, from_a, from_b)
}

pub(crate) fn ext<E: ArmOps>(e: &mut E, shape: Shape, index: u8, d: Vreg, n: Vreg, m: Vreg) -> Step {
    require_fp(e)?;
    let (a, b) = (read(e, n), read(e, m));
    let a = if shape.q { a } else { join_halves(e, a, b) };
    let result = e.vector(VectorOp::Extract(index), Size::B1, a, b);
    write(e, shape, d, result);
    Ok(())
}

/// `last` numbers the table's last register from 0. TBX keeps a byte whose index is past it.
pub(crate) fn lookup<E: ArmOps>(
    e: &mut E,
    shape: Shape,
    keep: bool,
    last: u8,
    d: Vreg,
    n: Vreg,
    m: Vreg,
) -> Step {
    require_fp(e)?;
    let (bytes, each) = (Lanes::BYTES, n.lane.size.bytes());
    let whole = Shape::vector(Size::B1, n.is_whole());
    let (table, indices) = (read_only(e, whole, n), read(e, m));
    let mut result = shuffle(e, table, indices);
    for part in 1..=last {
        let (table, start) = (read_only(e, whole, n.after(part)), bytes.splat(e, each * u64::from(part)));
        let indices = bytes.sub(e, indices, start);
        let found = shuffle(e, table, indices);
        result = bytes.or(e, result, found);
    }
    if keep {
        let (old, length) = (read(e, d), bytes.splat(e, each * u64::from(last + 1)));
        let outside = bytes.at_least(e, indices, length);
        let kept = bytes.and(e, old, outside);
        result = bytes.or(e, result, kept);
    }
    write(e, shape, d, result);
    Ok(())
}
