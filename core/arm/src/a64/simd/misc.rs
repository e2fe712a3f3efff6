//! Advanced SIMD two-register miscellaneous, across lanes and scalar pairwise.

use orrery_isa::{Size, Step, instructions};

use super::*;
use crate::simd::misc::*;
use crate::simd::shape::{any, bhs, scalar_is_d};

instructions! { Arm;
    Vector "0q0 01110 zz 10000 00000 10 nnnnn ddddd" "rev64 {v:d,qz}, {v:n,qz}" if bhs(qz)
        => unary({Lanes::reverse::<_, 8>}, qz, {true}, d, n);
    Vector "0q1 01110 zz 10000 00000 10 nnnnn ddddd" "rev32 {v:d,qz}, {v:n,qz}" if bh(z)
        => unary({Lanes::reverse::<_, 4>}, qz, {true}, d, n);
    Vector "0q0 01110 00 10000 00001 10 nnnnn ddddd" "rev16 {v:d,q}, {v:n,q}" => unary({Lanes::reverse::<_, 2>}, q, {true}, d, n);
    Vector "0qu 01110 zz 10000 00100 10 nnnnn ddddd" "cl{s|z:u} {v:d,qz}, {v:n,qz}" if bhs(qz)
        => unary({Lanes::count_leading}, qz, u, d, n);
    Vector "0q0 01110 00 10000 00101 10 nnnnn ddddd" "cnt {v:d,q}, {v:n,q}" => unary({Lanes::count_ones}, q, {true}, d, n);
    Vector "0q1 01110 00 10000 00101 10 nnnnn ddddd" "mvn {v:d,q}, {v:n,q}" => unary({Lanes::not}, q, {true}, d, n);
    Vector "0q1 01110 01 10000 00101 10 nnnnn ddddd" "rbit {v:d,q}, {v:n,q}" => unary({Lanes::reverse_bits}, q, {true}, d, n);

    Vector "0q0 s1110 zz 10000 01011 10 nnnnn ddddd" "abs {v:d,sqz}, {v:n,sqz}" if scalar_is_d(sqz)
        => unary({Lanes::abs}, sqz, {false}, d, n);
    Vector "0q1 s1110 zz 10000 01011 10 nnnnn ddddd" "neg {v:d,sqz}, {v:n,sqz}" if scalar_is_d(sqz)
        => unary({Lanes::neg}, sqz, {false}, d, n);
    Vector "0q0 s1110 zz 10000 00111 10 nnnnn ddddd" "sqabs {v:d,sqz}, {v:n,sqz}" if any(sqz)
        => saturating({Lanes::saturating_abs}, sqz, d, n);
    Vector "0q1 s1110 zz 10000 00111 10 nnnnn ddddd" "sqneg {v:d,sqz}, {v:n,sqz}" if any(sqz)
        => saturating({Lanes::saturating_neg}, sqz, d, n);
    Vector "0qu s1110 zz 10000 00011 10 nnnnn ddddd" "{su|us:u}qadd {v:d,sqz}, {v:n,sqz}" if any(sqz) => add_mixed(sqz, u, d, n);
    Vector "0qu 01110 zz 10000 00010 10 nnnnn ddddd" "{s|u:u}addlp {paired:d,qz}, {v:n,qz}" if bhs(qz)
        => pairs_long({None}, qz, u, d, n);
    Vector "0qu 01110 zz 10000 00110 10 nnnnn ddddd" "{s|u:u}adalp {paired:d,qz}, {v:n,qz}" if bhs(qz)
        => pairs_long({Some(Lanes::add)}, qz, u, d, n);

    Vector "0q0 s1110 zz 10000 01000 10 nnnnn ddddd" "cmgt {v:d,sqz}, {v:n,sqz}, #{zero}" if scalar_is_d(sqz)
        => against_zero({Lanes::greater}, sqz, d, n);
    Vector "0q1 s1110 zz 10000 01000 10 nnnnn ddddd" "cmge {v:d,sqz}, {v:n,sqz}, #{zero}" if scalar_is_d(sqz)
        => against_zero({Lanes::at_least}, sqz, d, n);
    Vector "0q0 s1110 zz 10000 01001 10 nnnnn ddddd" "cmeq {v:d,sqz}, {v:n,sqz}, #{zero}" if scalar_is_d(sqz)
        => against_zero({Lanes::equal}, sqz, d, n);
    Vector "0q1 s1110 zz 10000 01001 10 nnnnn ddddd" "cmle {v:d,sqz}, {v:n,sqz}, #{zero}" if scalar_is_d(sqz)
        => against_zero({Lanes::at_most}, sqz, d, n);
    Vector "0q0 s1110 zz 10000 01010 10 nnnnn ddddd" "cmlt {v:d,sqz}, {v:n,sqz}, #{zero}" if scalar_is_d(sqz)
        => against_zero({Lanes::less}, sqz, d, n);

    Vector "0q0 01110 zz 10000 10010 10 nnnnn ddddd" "xtn{|2:q} {v:d,qz}, {wide:n,qz}" if bhs(qz) => xtn(qz, d, n);
    Vector "0qu s1110 zz 10000 10100 10 nnnnn ddddd" "{s|u:u}qxtn{|2||:sq} {v:d,sqz}, {wide:n,sqz}" if bhs(sqz)
        => qxtn(sqz, u, u, d, n);
    Vector "0q1 s1110 zz 10000 10010 10 nnnnn ddddd" "sqxtun{|2||:sq} {v:d,sqz}, {wide:n,sqz}" if bhs(sqz)
        => qxtn(sqz, {false}, {true}, d, n);
    Vector "0q1 01110 zz 10000 10011 10 nnnnn ddddd" "shll{|2:q} {wide:d,qz}, {v:n,qz}, #{8|16|32:z}" if bhs(qz) => shll(qz, d, n);

    Vector "0q0 01110 zz 11000 11011 10 nnnnn ddddd" "addv {b|h|s:z}{u:d}, {v:n,qz}" if four_lanes(qz)
        => across({Lanes::add}, qz, {true}, d, n);
    Vector "0qu 01110 zz 11000 01010 10 nnnnn ddddd" "{s|u:u}maxv {b|h|s:z}{u:d}, {v:n,qz}" if four_lanes(qz)
        => across({Lanes::max}, qz, u, d, n);
    Vector "0qu 01110 zz 11000 11010 10 nnnnn ddddd" "{s|u:u}minv {b|h|s:z}{u:d}, {v:n,qz}" if four_lanes(qz)
        => across({Lanes::min}, qz, u, d, n);
    Vector "0qu 01110 zz 11000 00011 10 nnnnn ddddd" "{s|u:u}addlv {h|s|d:z}{u:d}, {v:n,qz}" if four_lanes(qz) => addlv(qz, u, d, n);
    Vector "010 11110 11 11000 11011 10 nnnnn ddddd" "addp d{u:d}, v{u:n}.2d"
        => across({Lanes::add}, {Shape::vector(Size::B8, true)}, {true}, d, n);
}

fn bh(size: Size) -> bool {
    size <= Size::B2
}

fn four_lanes(shape: Shape) -> bool {
    shape.count() >= 4
}

fn add_mixed<E: ArmOps>(e: &mut E, shape: Shape, unsigned: bool, d: Vreg, n: Vreg) -> Step {
    require_fp(e)?;
    let (a, b) = (read(e, d), read_only(e, shape, n));
    let sum = shape.lanes(unsigned).saturating_add_mixed(e, a, b);
    write(e, shape, d, sum);
    Ok(())
}

fn across<E: ArmOps>(e: &mut E, op: BinaryOp<E>, shape: Shape, unsigned: bool, d: Vreg, n: Vreg) -> Step {
    require_fp(e)?;
    let a = read(e, n);
    let result = shape.lanes(unsigned).reduce(e, op, shape.extent(), a);
    write(e, Shape::scalar(shape.size), d, result);
    Ok(())
}

fn addlv<E: ArmOps>(e: &mut E, shape: Shape, unsigned: bool, d: Vreg, n: Vreg) -> Step {
    require_fp(e)?;
    let (lanes, a) = (shape.lanes(unsigned), read(e, n));
    let pairs = lanes.add_pairs_long(e, a);
    let sum = lanes.wide().reduce(e, Lanes::add, shape.extent(), pairs);
    write(e, Shape::scalar(lanes.wide().size), d, sum);
    Ok(())
}
