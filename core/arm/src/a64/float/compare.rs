//! Comparisons that set the flags, and those that give a mask in each lane.

use orrery_float::Op;
use orrery_isa::{Size, Step, VectorOp, instructions};

use super::allocated;
use crate::Arm;
use crate::a64::{ArmOps, Cond, Flags, holds, require_fp};
use crate::float::Shape;
use crate::float::compare::*;
use crate::simd::{Vreg, read};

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

fn fcmp<E: ArmOps>(e: &mut E, signalling: bool, shape: Shape, n: Vreg, m: Vreg) -> Step {
    require_fp(e)?;
    let operands = [read(e, n), read(e, m)];
    Flags::Relation(relate(e, signalling, shape, operands)).set(e);
    Ok(())
}

fn fcmp_zero<E: ArmOps>(e: &mut E, signalling: bool, shape: Shape, n: Vreg) -> Step {
    require_fp(e)?;
    let operands = [read(e, n), e.vector_constant(0)];
    Flags::Relation(relate(e, signalling, shape, operands)).set(e);
    Ok(())
}

fn fccmp<E: ArmOps>(
    e: &mut E,
    signalling: bool,
    shape: Shape,
    n: Vreg,
    m: Vreg,
    nzcv: u32,
    cond: Cond,
) -> Step {
    require_fp(e)?;
    // When the condition fails, zeros are compared instead, which raises nothing.
    let held = holds(e, cond);
    let mask = e.select(held, u64::MAX, 0);
    let mask = e.vector_from(mask);
    let operands = [read(e, n), read(e, m)].map(|operand| e.vector(VectorOp::And, Size::B8, operand, mask));
    Flags::Relation(relate(e, signalling, shape, operands)).set_if(e, cond, nzcv);
    Ok(())
}
