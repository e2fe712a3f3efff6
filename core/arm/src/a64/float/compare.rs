//! Comparisons that set the flags, and those that give a mask in each lane.

use orrery_float::Op;
use orrery_isa::{Size, Step, VectorOp, instructions};

use super::register::{V, compute};
use super::shape::{Shape, allocated};
use crate::Arm;
use crate::a64::{ArmOps, Cond, Flags, holds, require_fp};

instructions! { Arm;
    FloatCompare "00011110 0z 1 mmmmm 00 1000 nnnnn e 0000" "fcmp{|e:e} {f:z,n}, {f:z,m}" => fcmp(e, z, n, m);
    FloatCompare "00011110 0z 1 ----- 00 1000 nnnnn e 1000" "fcmp{|e:e} {f:z,n}, #{float_zero}" => fcmp_zero(e, z, n);
    FloatCompare "00011110 0z 1 mmmmm cccc 01 nnnnn e ffff" "fccmp{|e:e} {f:z,n}, {f:z,m}, #{hex:f}, {cond:c}"
        => fccmp(e, z, n, m, f, c);

    FloatCompare "0q0s1110 0z 1 mmmmm 11100 1 nnnnn ddddd" "fcmeq {f:szq,d}, {f:szq,n}, {f:szq,m}"
        if allocated(szq) => test({Op::Equal}, {false}, szq, d, n, m);
    FloatCompare "0q1s1110 0z 1 mmmmm 1110a 1 nnnnn ddddd" "f{cm|ac:a}ge {f:szq,d}, {f:szq,n}, {f:szq,m}"
        if allocated(szq) => test({Op::GreaterOrEqual}, a, szq, d, n, m);
    FloatCompare "0q1s1110 1z 1 mmmmm 1110a 1 nnnnn ddddd" "f{cm|ac:a}gt {f:szq,d}, {f:szq,n}, {f:szq,m}"
        if allocated(szq) => test({Op::Greater}, a, szq, d, n, m);

    FloatCompare "0q0s1110 1z 10000 01101 10 nnnnn ddddd" "fcmeq {f:szq,d}, {f:szq,n}, #{float_zero}"
        if allocated(szq) => test_zero({Op::Equal}, {false}, szq, d, n);
    FloatCompare "0q1s1110 1z 10000 0110l 10 nnnnn ddddd" "fcm{g|l:l}e {f:szq,d}, {f:szq,n}, #{float_zero}"
        if allocated(szq) => test_zero({Op::GreaterOrEqual}, l, szq, d, n);
    FloatCompare "0q0s1110 1z 10000 011l0 10 nnnnn ddddd" "fcm{g|l:l}t {f:szq,d}, {f:szq,n}, #{float_zero}"
        if allocated(szq) => test_zero({Op::Greater}, l, szq, d, n);
}

#[inline(always)]
fn relate<E: ArmOps>(e: &mut E, signalling: bool, shape: Shape, [a, b]: [E::Vector; 2]) -> Flags<E::Int> {
    let relation = shape.apply(e, Op::Compare { signalling }, a, b);
    Flags::Relation(e.lane(relation, Size::B4, 0))
}

fn fcmp<E: ArmOps>(e: &mut E, signalling: bool, shape: Shape, n: V, m: V) -> Step {
    require_fp(e)?;
    let operands = [n.read(e), m.read(e)];
    relate(e, signalling, shape, operands).set(e);
    Ok(())
}

fn fcmp_zero<E: ArmOps>(e: &mut E, signalling: bool, shape: Shape, n: V) -> Step {
    require_fp(e)?;
    let operands = [n.read(e), e.vector_constant(0)];
    relate(e, signalling, shape, operands).set(e);
    Ok(())
}

fn fccmp<E: ArmOps>(e: &mut E, signalling: bool, shape: Shape, n: V, m: V, nzcv: u32, cond: Cond) -> Step {
    require_fp(e)?;
    // When the condition fails, zeros are compared instead, which raises nothing.
    let held = holds(e, cond);
    let mask = e.select(held, u64::MAX, 0);
    let mask = e.vector_from(mask);
    let operands = [n.read(e), m.read(e)].map(|operand| e.vector(VectorOp::And, Size::B8, operand, mask));
    relate(e, signalling, shape, operands).set_if(e, cond, nzcv);
    Ok(())
}

fn test<E: ArmOps>(e: &mut E, op: Op, absolute: bool, shape: Shape, d: V, n: V, m: V) -> Step {
    compute(e, d, [n, m], |e, operands| {
        let [a, b] = operands.map(|operand| if absolute { shape.absolute(e, operand) } else { operand });
        shape.apply(e, op, a, b)
    })
}

fn test_zero<E: ArmOps>(e: &mut E, op: Op, reversed: bool, shape: Shape, d: V, n: V) -> Step {
    compute(e, d, [n], |e, [a]| {
        let zero = e.vector_constant(0);
        if reversed { shape.apply(e, op, zero, a) } else { shape.apply(e, op, a, zero) }
    })
}
