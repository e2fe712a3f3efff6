//! Advanced SIMD three same, vector and scalar.

use orrery_isa::{aliases, instructions};

use super::*;
use crate::simd::same::*;
use crate::simd::shape::{any, bhs, hs, scalar_is_d};

instructions! { Arm;
    Vector "0q0 01110 00 1 mmmmm 00011 1 nnnnn ddddd" "and {v:d,q}, {v:n,q}, {v:m,q}" => same({Lanes::and}, q, {true}, d, n, m);
    Vector "0q0 01110 01 1 mmmmm 00011 1 nnnnn ddddd" "bic {v:d,q}, {v:n,q}, {v:m,q}" => same({Lanes::and_not}, q, {true}, d, n, m);
    Vector "0q0 01110 10 1 mmmmm 00011 1 nnnnn ddddd" "orr {v:d,q}, {v:n,q}, {v:m,q}" => orr(q, d, n, m);
    Vector "0q0 01110 11 1 mmmmm 00011 1 nnnnn ddddd" "orn {v:d,q}, {v:n,q}, {v:m,q}" => same({Lanes::or_not}, q, {true}, d, n, m);
    Vector "0q1 01110 00 1 mmmmm 00011 1 nnnnn ddddd" "eor {v:d,q}, {v:n,q}, {v:m,q}" => same({Lanes::xor}, q, {true}, d, n, m);
    Vector "0q1 01110 01 1 mmmmm 00011 1 nnnnn ddddd" "bsl {v:d,q}, {v:n,q}, {v:m,q}" => select(q, d, d, n, m);
    Vector "0q1 01110 10 1 mmmmm 00011 1 nnnnn ddddd" "bit {v:d,q}, {v:n,q}, {v:m,q}" => select(q, d, m, n, d);
    Vector "0q1 01110 11 1 mmmmm 00011 1 nnnnn ddddd" "bif {v:d,q}, {v:n,q}, {v:m,q}" => select(q, d, m, d, n);

    Vector "0q0 s1110 zz 1 mmmmm 10000 1 nnnnn ddddd" "add {v:d,sqz}, {v:n,sqz}, {v:m,sqz}" if scalar_is_d(sqz)
        => same({Lanes::add}, sqz, {true}, d, n, m);
    Vector "0q1 s1110 zz 1 mmmmm 10000 1 nnnnn ddddd" "sub {v:d,sqz}, {v:n,sqz}, {v:m,sqz}" if scalar_is_d(sqz)
        => same({Lanes::sub}, sqz, {true}, d, n, m);
    Vector "0qu s1110 zz 1 mmmmm 00001 1 nnnnn ddddd" "{s|u:u}qadd {v:d,sqz}, {v:n,sqz}, {v:m,sqz}" if any(sqz)
        => saturating({Lanes::saturating_add}, sqz, u, d, n, m);
    Vector "0qu s1110 zz 1 mmmmm 00101 1 nnnnn ddddd" "{s|u:u}qsub {v:d,sqz}, {v:n,sqz}, {v:m,sqz}" if any(sqz)
        => saturating({Lanes::saturating_sub}, sqz, u, d, n, m);
    Vector "0qu 01110 zz 1 mmmmm 00000 1 nnnnn ddddd" "{s|u:u}hadd {v:d,qz}, {v:n,qz}, {v:m,qz}" if bhs(qz)
        => same({Lanes::halving_add}, qz, u, d, n, m);
    Vector "0qu 01110 zz 1 mmmmm 00010 1 nnnnn ddddd" "{s|u:u}rhadd {v:d,qz}, {v:n,qz}, {v:m,qz}" if bhs(qz)
        => same({Lanes::rounding_halving_add}, qz, u, d, n, m);
    Vector "0qu 01110 zz 1 mmmmm 00100 1 nnnnn ddddd" "{s|u:u}hsub {v:d,qz}, {v:n,qz}, {v:m,qz}" if bhs(qz)
        => same({Lanes::halving_sub}, qz, u, d, n, m);
    Vector "0qu 01110 zz 1 mmmmm 01100 1 nnnnn ddddd" "{s|u:u}max {v:d,qz}, {v:n,qz}, {v:m,qz}" if bhs(qz)
        => same({Lanes::max}, qz, u, d, n, m);
    Vector "0qu 01110 zz 1 mmmmm 01101 1 nnnnn ddddd" "{s|u:u}min {v:d,qz}, {v:n,qz}, {v:m,qz}" if bhs(qz)
        => same({Lanes::min}, qz, u, d, n, m);
    Vector "0qu 01110 zz 1 mmmmm 01110 1 nnnnn ddddd" "{s|u:u}abd {v:d,qz}, {v:n,qz}, {v:m,qz}" if bhs(qz)
        => same({Lanes::abs_diff}, qz, u, d, n, m);
    Vector "0qu 01110 zz 1 mmmmm 01111 1 nnnnn ddddd" "{s|u:u}aba {v:d,qz}, {v:n,qz}, {v:m,qz}" if bhs(qz)
        => accumulate({Lanes::add}, {Lanes::abs_diff}, qz, u, d, n, m);

    Vector "0qu s1110 zz 1 mmmmm 00110 1 nnnnn ddddd" "cm{gt|hi:u} {v:d,sqz}, {v:n,sqz}, {v:m,sqz}" if scalar_is_d(sqz)
        => same({Lanes::greater}, sqz, u, d, n, m);
    Vector "0qu s1110 zz 1 mmmmm 00111 1 nnnnn ddddd" "cm{ge|hs:u} {v:d,sqz}, {v:n,sqz}, {v:m,sqz}" if scalar_is_d(sqz)
        => same({Lanes::at_least}, sqz, u, d, n, m);
    Vector "0q0 s1110 zz 1 mmmmm 10001 1 nnnnn ddddd" "cmtst {v:d,sqz}, {v:n,sqz}, {v:m,sqz}" if scalar_is_d(sqz)
        => same({Lanes::any_bits}, sqz, {true}, d, n, m);
    Vector "0q1 s1110 zz 1 mmmmm 10001 1 nnnnn ddddd" "cmeq {v:d,sqz}, {v:n,sqz}, {v:m,sqz}" if scalar_is_d(sqz)
        => same({Lanes::equal}, sqz, {true}, d, n, m);

    Vector "0qu s1110 zz 1 mmmmm 01000 1 nnnnn ddddd" "{s|u:u}shl {v:d,sqz}, {v:n,sqz}, {v:m,sqz}" if scalar_is_d(sqz)
        => same({Lanes::shift}, sqz, u, d, n, m);
    Vector "0qu s1110 zz 1 mmmmm 01010 1 nnnnn ddddd" "{s|u:u}rshl {v:d,sqz}, {v:n,sqz}, {v:m,sqz}" if scalar_is_d(sqz)
        => same({Lanes::rounding_shift}, sqz, u, d, n, m);
    Vector "0qu s1110 zz 1 mmmmm 01001 1 nnnnn ddddd" "{s|u:u}qshl {v:d,sqz}, {v:n,sqz}, {v:m,sqz}" if any(sqz)
        => saturating({Lanes::saturating_shift::<_, false>}, sqz, u, d, n, m);
    Vector "0qu s1110 zz 1 mmmmm 01011 1 nnnnn ddddd" "{s|u:u}qrshl {v:d,sqz}, {v:n,sqz}, {v:m,sqz}" if any(sqz)
        => saturating({Lanes::saturating_shift::<_, true>}, sqz, u, d, n, m);

    VectorMultiply "0q0 01110 zz 1 mmmmm 10011 1 nnnnn ddddd" "mul {v:d,qz}, {v:n,qz}, {v:m,qz}" if bhs(qz)
        => same({Lanes::mul}, qz, {true}, d, n, m);
    VectorMultiply "0q0 01110 zz 1 mmmmm 10010 1 nnnnn ddddd" "mla {v:d,qz}, {v:n,qz}, {v:m,qz}" if bhs(qz)
        => accumulate({Lanes::add}, {Lanes::mul}, qz, {true}, d, n, m);
    VectorMultiply "0q1 01110 zz 1 mmmmm 10010 1 nnnnn ddddd" "mls {v:d,qz}, {v:n,qz}, {v:m,qz}" if bhs(qz)
        => accumulate({Lanes::sub}, {Lanes::mul}, qz, {true}, d, n, m);
    VectorMultiply "0q1 01110 00 1 mmmmm 10011 1 nnnnn ddddd" "pmul {v:d,q}, {v:n,q}, {v:m,q}"
        => same({Lanes::polynomial_mul}, q, {true}, d, n, m);
    VectorMultiply "0q0 s1110 zz 1 mmmmm 10110 1 nnnnn ddddd" "sqdmulh {v:d,sqz}, {v:n,sqz}, {v:m,sqz}" if hs(sqz)
        => saturating({Lanes::doubling_mul_high::<_, false>}, sqz, {false}, d, n, m);
    VectorMultiply "0q1 s1110 zz 1 mmmmm 10110 1 nnnnn ddddd" "sqrdmulh {v:d,sqz}, {v:n,sqz}, {v:m,sqz}" if hs(sqz)
        => saturating({Lanes::doubling_mul_high::<_, true>}, sqz, {false}, d, n, m);

    Vector "0q0 01110 zz 1 mmmmm 10111 1 nnnnn ddddd" "addp {v:d,qz}, {v:n,qz}, {v:m,qz}" if any(qz)
        => pairwise({Lanes::add}, qz, {true}, d, n, m);
    Vector "0qu 01110 zz 1 mmmmm 10100 1 nnnnn ddddd" "{s|u:u}maxp {v:d,qz}, {v:n,qz}, {v:m,qz}" if bhs(qz)
        => pairwise({Lanes::max}, qz, u, d, n, m);
    Vector "0qu 01110 zz 1 mmmmm 10101 1 nnnnn ddddd" "{s|u:u}minp {v:d,qz}, {v:n,qz}, {v:m,qz}" if bhs(qz)
        => pairwise({Lanes::min}, qz, u, d, n, m);
}

aliases! {
    "0q0 01110 10 1 mmmmm 00011 1 nnnnn ddddd" "mov {v:d,q}, {v:n,q}" if equal(n, m);
}

fn equal(n: u8, m: u8) -> bool {
    n == m
}
