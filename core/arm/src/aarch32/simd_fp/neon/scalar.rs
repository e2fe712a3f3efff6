//! Two registers and a scalar, which is one lane of a D register.

use orrery_float::Op;
use orrery_isa::{Size, Step, instructions};

use crate::aarch32::simd_fp::vfp::arithmetic::multiply_then_add;
use crate::aarch32::simd_fp::*;
use crate::float;
use crate::simd::element::*;
use crate::simd::{Element, Lane, Lanes, Vreg, broadcast, compute};

instructions! { Arm, as_a32;
    VectorMultiply "1111 001q 1Dzz nnnn dddd 1000 N1M0 mmmm" "vmul{c}.i{bits:z} {v:q,Dd}, {v:q,Nn}, {scalar:Mm,z}" if hs(qz, dn)
        => same({None}, {Lanes::mul}, qz, v(q, Dd), v(q, Nn), scalar(z, Mm));
    VectorMultiply "1111 001q 1Dzz nnnn dddd 0000 N1M0 mmmm" "vmla{c}.i{bits:z} {v:q,Dd}, {v:q,Nn}, {scalar:Mm,z}" if hs(qz, dn)
        => same({Some(Lanes::add)}, {Lanes::mul}, qz, v(q, Dd), v(q, Nn), scalar(z, Mm));
    VectorMultiply "1111 001q 1Dzz nnnn dddd 0100 N1M0 mmmm" "vmls{c}.i{bits:z} {v:q,Dd}, {v:q,Nn}, {scalar:Mm,z}" if hs(qz, dn)
        => same({Some(Lanes::sub)}, {Lanes::mul}, qz, v(q, Dd), v(q, Nn), scalar(z, Mm));
    VectorMultiply "1111 001q 1Dzz nnnn dddd 1100 N1M0 mmmm" "vqdmulh{c}.s{bits:z} {v:q,Dd}, {v:q,Nn}, {scalar:Mm,z}" if hs(qz, dn)
        => same({None}, {Lanes::doubling_mul_high::<_, false>}, qz, v(q, Dd), v(q, Nn), scalar(z, Mm));
    VectorMultiply "1111 001q 1Dzz nnnn dddd 1101 N1M0 mmmm" "vqrdmulh{c}.s{bits:z} {v:q,Dd}, {v:q,Nn}, {scalar:Mm,z}" if hs(qz, dn)
        => same({None}, {Lanes::doubling_mul_high::<_, true>}, qz, v(q, Dd), v(q, Nn), scalar(z, Mm));

    VectorMultiply "1111 001u 1Dzz nnnn ddd0 1010 N1M0 mmmm" "vmull{c}.{s|u:u}{bits:z} q{u:Dd}, d{u:Nn}, {scalar:Mm,z}" if hs(z, {0})
        => long({None}, {Lanes::mul_long}, z, u, Dd, d(Nn), scalar(z, Mm));
    VectorMultiply "1111 001u 1Dzz nnnn ddd0 0010 N1M0 mmmm" "vmlal{c}.{s|u:u}{bits:z} q{u:Dd}, d{u:Nn}, {scalar:Mm,z}" if hs(z, {0})
        => long({Some(Lanes::add)}, {Lanes::mul_long}, z, u, Dd, d(Nn), scalar(z, Mm));
    VectorMultiply "1111 001u 1Dzz nnnn ddd0 0110 N1M0 mmmm" "vmlsl{c}.{s|u:u}{bits:z} q{u:Dd}, d{u:Nn}, {scalar:Mm,z}" if hs(z, {0})
        => long({Some(Lanes::sub)}, {Lanes::mul_long}, z, u, Dd, d(Nn), scalar(z, Mm));
    VectorMultiply "1111 0010 1Dzz nnnn ddd0 1011 N1M0 mmmm" "vqdmull{c}.s{bits:z} q{u:Dd}, d{u:Nn}, {scalar:Mm,z}" if hs(z, {0})
        => long({None}, {Lanes::doubling_mul_long}, z, {false}, Dd, d(Nn), scalar(z, Mm));
    VectorMultiply "1111 0010 1Dzz nnnn ddd0 0011 N1M0 mmmm" "vqdmlal{c}.s{bits:z} q{u:Dd}, d{u:Nn}, {scalar:Mm,z}" if hs(z, {0})
        => long({Some(Lanes::saturating_add)}, {Lanes::doubling_mul_long}, z, {false}, Dd, d(Nn), scalar(z, Mm));
    VectorMultiply "1111 0010 1Dzz nnnn ddd0 0111 N1M0 mmmm" "vqdmlsl{c}.s{bits:z} q{u:Dd}, d{u:Nn}, {scalar:Mm,z}" if hs(z, {0})
        => long({Some(Lanes::saturating_sub)}, {Lanes::doubling_mul_long}, z, {false}, Dd, d(Nn), scalar(z, Mm));

    FloatMultiply "1111 001q 1D10 nnnn dddd 1001 N1M0 mmmm" "vmul{c}.f32 {v:q,Dd}, {v:q,Nn}, d{u:m}[{u:M}]" if even(q, dn)
        => vmul(singles(q), v(q, Dd), v(q, Nn), scalar({Size::B4}, Mm));
    FloatMultiplyAdd "1111 001q 1D10 nnnn dddd 0o01 N1M0 mmmm" "vml{a|s:o}{c}.f32 {v:q,Dd}, {v:q,Nn}, d{u:m}[{u:M}]" if even(q, dn)
        => vmla(o, singles(q), v(q, Dd), v(q, Nn), scalar({Size::B4}, Mm));
}

/// The D register and the index, which takes the top of the field.
pub(in crate::aarch32::simd_fp) fn split(size: Size, field: u8) -> (u8, u8) {
    if size == Size::B2 { (field & 7, field >> 3) } else { (field & 15, field >> 4) }
}

fn scalar(size: Size, field: u8) -> Element {
    let (number, index) = split(size, field);
    Element(d(number).lane(Lane { size, index }))
}

fn vmul<E: ArmOps>(e: &mut E, shape: float::Shape, d: Vreg, n: Vreg, Element(m): Element) -> Step {
    compute(e, d, [n], |e, [a]| {
        let b = broadcast(e, m);
        shape.apply(e, Op::Mul, a, b)
    })
}

fn vmla<E: ArmOps>(
    e: &mut E,
    subtract: bool,
    shape: float::Shape,
    d: Vreg,
    n: Vreg,
    Element(m): Element,
) -> Step {
    compute(e, d, [n, d], |e, [a, addend]| {
        let b = broadcast(e, m);
        multiply_then_add(e, subtract, shape, [a, b, addend])
    })
}
