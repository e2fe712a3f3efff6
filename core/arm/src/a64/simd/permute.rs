//! Advanced SIMD permute, extract and table lookup.

use orrery_isa::{Ops, Size, Step, VectorOp, instructions};

use super::lanes::{V, shuffle};
use super::shape::any;
use super::*;

instructions! { Arm;
    Vector "0q0 01110 zz 0 mmmmm 0 p01 10 nnnnn ddddd" "uzp{1|2:p} {v:d,qz}, {v:n,qz}, {v:m,qz}" if any(qz)
        => permute({unzip}, qz, p, d, n, m);
    Vector "0q0 01110 zz 0 mmmmm 0 p10 10 nnnnn ddddd" "trn{1|2:p} {v:d,qz}, {v:n,qz}, {v:m,qz}" if any(qz)
        => permute({transpose}, qz, p, d, n, m);
    Vector "0q0 01110 zz 0 mmmmm 0 p11 10 nnnnn ddddd" "zip{1|2:p} {v:d,qz}, {v:n,qz}, {v:m,qz}" if any(qz)
        => permute({zip}, qz, p, d, n, m);
    Vector "0q1 01110 00 0 mmmmm 0 iiii 0 nnnnn ddddd" "ext {v:d,q}, {v:n,q}, {v:m,q}, #{u:i}" if inside(q, i)
        => ext(q, i, d, n, m);
    Vector "0q0 01110 00 0 mmmmm 0 ll x 00 nnnnn ddddd" "tb{l|x:x} {v:d,q}, {table:n,l}, {v:m,q}" => lookup(q, x, l, d, n, m);
}

fn inside(shape: Shape, index: u32) -> bool {
    index < shape.count()
}

pub(crate) fn unzip<E: Ops>(e: &mut E, shape: Shape, odd: bool, mut a: V<E>, b: V<E>) -> V<E> {
    if !shape.q {
        a = join_halves(e, a, b);
    }
    e.vector(VectorOp::Unzip { odd }, shape.size, a, if shape.q { b } else { a })
}

pub(super) fn zip<E: Ops>(e: &mut E, shape: Shape, high: bool, a: V<E>, b: V<E>) -> V<E> {
    let zipped = e.vector(VectorOp::Zip { high: high && shape.q }, shape.size, a, b);
    if high && !shape.q { upper_half(e, zipped) } else { zipped }
}

fn transpose<E: Ops>(e: &mut E, shape: Shape, odd: bool, a: V<E>, b: V<E>) -> V<E> {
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

type Permutation<E> = fn(&mut E, Shape, bool, V<E>, V<E>) -> V<E>;

fn permute<E: ArmOps>(
    e: &mut E,
    op: Permutation<E>,
    shape: Shape,
    second: bool,
    d: u8,
    n: u8,
    m: u8,
) -> Step {
    require_fp(e)?;
    let (a, b) = (read(e, n), read(e, m));
    let result = op(e, shape, second, a, b);
    write(e, shape, d, result);
    Ok(())
}

fn ext<E: ArmOps>(e: &mut E, shape: Shape, index: u8, d: u8, n: u8, m: u8) -> Step {
    require_fp(e)?;
    let (a, b) = (read(e, n), read(e, m));
    let a = if shape.q { a } else { join_halves(e, a, b) };
    let result = e.vector(VectorOp::Extract(index), Size::B1, a, b);
    write(e, shape, d, result);
    Ok(())
}

/// `last` numbers the table's last register from 0. TBX keeps a byte whose index is past it.
fn lookup<E: ArmOps>(e: &mut E, shape: Shape, keep: bool, last: u8, d: u8, n: u8, m: u8) -> Step {
    require_fp(e)?;
    let (bytes, table, indices) = (Lanes::BYTES, read(e, n), read(e, m));
    let mut result = shuffle(e, table, indices);
    for part in 1..=last {
        let (table, start) = (read(e, (n + part) % 32), bytes.splat(e, u64::from(16 * part)));
        let indices = bytes.sub(e, indices, start);
        let found = shuffle(e, table, indices);
        result = bytes.or(e, result, found);
    }
    if keep {
        let (old, length) = (read(e, d), bytes.splat(e, u64::from(16 * (last + 1))));
        let outside = bytes.at_least(e, indices, length);
        let kept = bytes.and(e, old, outside);
        result = bytes.or(e, result, kept);
    }
    write(e, shape, d, result);
    Ok(())
}
