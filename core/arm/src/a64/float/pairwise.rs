//! Operations on neighbouring lanes, and across all lanes.

use orrery_float::{Format, Op};
use orrery_isa::{Step, instructions};

use super::allocated;
use crate::Arm;
use crate::a64::ArmOps;
use crate::float::Shape;
use crate::float::arithmetic::extreme_op;
use crate::float::pairwise::*;
use crate::simd::{Vreg, compute};

instructions! { Arm;
    FloatAdd "0q101110 0z 1 mmmmm 11010 1 nnnnn ddddd" "faddp {f:zq,d}, {f:zq,n}, {f:zq,m}"
        if allocated(zq) => pairwise({Op::Add}, zq, d, n, m);
    FloatAdd "0q101110 oz 1 mmmmm 11110 1 nnnnn ddddd" "f{max|min:o}p {f:zq,d}, {f:zq,n}, {f:zq,m}"
        if allocated(zq) => pairwise_extreme(o, {false}, zq, d, n, m);
    FloatAdd "0q101110 oz 1 mmmmm 11000 1 nnnnn ddddd" "f{max|min:o}nmp {f:zq,d}, {f:zq,n}, {f:zq,m}"
        if allocated(zq) => pairwise_extreme(o, {true}, zq, d, n, m);

    FloatAdd "01111110 0z 11000 01101 10 nnnnn ddddd" "faddp {f:z,d}, v{u:n}.2{s|d:z}"
        => pair({Op::Add}, z, d, n);
    FloatAdd "01111110 oz 11000 01111 10 nnnnn ddddd" "f{max|min:o}p {f:z,d}, v{u:n}.2{s|d:z}"
        => pair_extreme(o, {false}, z, d, n);
    FloatAdd "01111110 oz 11000 01100 10 nnnnn ddddd" "f{max|min:o}nmp {f:z,d}, v{u:n}.2{s|d:z}"
        => pair_extreme(o, {true}, z, d, n);

    FloatAdd "01101110 o0 11000 01111 10 nnnnn ddddd" "f{max|min:o}v s{u:d}, v{u:n}.4s"
        => across(o, {false}, d, n);
    FloatAdd "01101110 o0 11000 01100 10 nnnnn ddddd" "f{max|min:o}nmv s{u:d}, v{u:n}.4s"
        => across(o, {true}, d, n);
}

fn pair<E: ArmOps>(e: &mut E, op: Op, shape: Shape, d: Vreg, n: Vreg) -> Step {
    compute(e, d, [n], |e, [a]| {
        let second = shape.broadcast(e, a, 1);
        shape.apply(e, op, a, second)
    })
}

fn pair_extreme<E: ArmOps>(
    e: &mut E,
    minimum: bool,
    prefer_number: bool,
    shape: Shape,
    d: Vreg,
    n: Vreg,
) -> Step {
    pair(e, extreme_op(minimum, prefer_number), shape, d, n)
}

fn across<E: ArmOps>(e: &mut E, minimum: bool, prefer_number: bool, d: Vreg, n: Vreg) -> Step {
    let op = extreme_op(minimum, prefer_number);
    compute(e, d, [n], |e, [a]| {
        let pair = combine_pairs(e, op, Shape::new(Format::Single, 2), a, a);
        combine_pairs(e, op, Shape::new(Format::Single, 1), pair, pair)
    })
}
