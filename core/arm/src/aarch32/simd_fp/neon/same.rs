//! Three registers of the same length, as integers.

use orrery_isa::instructions;

use crate::aarch32::simd_fp::*;
use crate::simd::Lanes;
use crate::simd::same::*;

instructions! { Arm, as_a32;
    Vector "1111 0010 0D00 nnnn dddd 0001 NqM1 mmmm" "vand{c} {v:q,Dd}, {v:q,Nn}, {v:q,Mm}" if even(q, dnm)
        => same({Lanes::and}, q, {true}, v(q, Dd), v(q, Nn), v(q, Mm));
    Vector "1111 0010 0D01 nnnn dddd 0001 NqM1 mmmm" "vbic{c} {v:q,Dd}, {v:q,Nn}, {v:q,Mm}" if even(q, dnm)
        => same({Lanes::and_not}, q, {true}, v(q, Dd), v(q, Nn), v(q, Mm));
    Vector "1111 0010 0D10 nnnn dddd 0001 NqM1 mmmm" "vorr{c} {v:q,Dd}, {v:q,Nn}, {v:q,Mm}" if even(q, dnm)
        => orr(q, v(q, Dd), v(q, Nn), v(q, Mm));
    Vector "1111 0010 0D11 nnnn dddd 0001 NqM1 mmmm" "vorn{c} {v:q,Dd}, {v:q,Nn}, {v:q,Mm}" if even(q, dnm)
        => same({Lanes::or_not}, q, {true}, v(q, Dd), v(q, Nn), v(q, Mm));
    Vector "1111 0011 0D00 nnnn dddd 0001 NqM1 mmmm" "veor{c} {v:q,Dd}, {v:q,Nn}, {v:q,Mm}" if even(q, dnm)
        => same({Lanes::xor}, q, {true}, v(q, Dd), v(q, Nn), v(q, Mm));
    Vector "1111 0011 0D01 nnnn dddd 0001 NqM1 mmmm" "vbsl{c} {v:q,Dd}, {v:q,Nn}, {v:q,Mm}" if even(q, dnm)
        => select(q, v(q, Dd), v(q, Dd), v(q, Nn), v(q, Mm));
    Vector "1111 0011 0D10 nnnn dddd 0001 NqM1 mmmm" "vbit{c} {v:q,Dd}, {v:q,Nn}, {v:q,Mm}" if even(q, dnm)
        => select(q, v(q, Dd), v(q, Mm), v(q, Nn), v(q, Dd));
    Vector "1111 0011 0D11 nnnn dddd 0001 NqM1 mmmm" "vbif{c} {v:q,Dd}, {v:q,Nn}, {v:q,Mm}" if even(q, dnm)
        => select(q, v(q, Dd), v(q, Mm), v(q, Dd), v(q, Nn));

    Vector "1111 0010 0Dzz nnnn dddd 1000 NqM0 mmmm" "vadd{c}.i{bits:z} {v:q,Dd}, {v:q,Nn}, {v:q,Mm}" if even(q, dnm)
        => same({Lanes::add}, qz, {true}, v(q, Dd), v(q, Nn), v(q, Mm));
    Vector "1111 0011 0Dzz nnnn dddd 1000 NqM0 mmmm" "vsub{c}.i{bits:z} {v:q,Dd}, {v:q,Nn}, {v:q,Mm}" if even(q, dnm)
        => same({Lanes::sub}, qz, {true}, v(q, Dd), v(q, Nn), v(q, Mm));
    Vector "1111 001u 0Dzz nnnn dddd 0000 NqM1 mmmm" "vqadd{c}.{s|u:u}{bits:z} {v:q,Dd}, {v:q,Nn}, {v:q,Mm}" if even(q, dnm)
        => saturating({Lanes::saturating_add}, qz, u, v(q, Dd), v(q, Nn), v(q, Mm));
    Vector "1111 001u 0Dzz nnnn dddd 0010 NqM1 mmmm" "vqsub{c}.{s|u:u}{bits:z} {v:q,Dd}, {v:q,Nn}, {v:q,Mm}" if even(q, dnm)
        => saturating({Lanes::saturating_sub}, qz, u, v(q, Dd), v(q, Nn), v(q, Mm));
    Vector "1111 001u 0Dzz nnnn dddd 0000 NqM0 mmmm" "vhadd{c}.{s|u:u}{bits:z} {v:q,Dd}, {v:q,Nn}, {v:q,Mm}" if bhs(qz, dnm)
        => same({Lanes::halving_add}, qz, u, v(q, Dd), v(q, Nn), v(q, Mm));
    Vector "1111 001u 0Dzz nnnn dddd 0001 NqM0 mmmm" "vrhadd{c}.{s|u:u}{bits:z} {v:q,Dd}, {v:q,Nn}, {v:q,Mm}" if bhs(qz, dnm)
        => same({Lanes::rounding_halving_add}, qz, u, v(q, Dd), v(q, Nn), v(q, Mm));
    Vector "1111 001u 0Dzz nnnn dddd 0010 NqM0 mmmm" "vhsub{c}.{s|u:u}{bits:z} {v:q,Dd}, {v:q,Nn}, {v:q,Mm}" if bhs(qz, dnm)
        => same({Lanes::halving_sub}, qz, u, v(q, Dd), v(q, Nn), v(q, Mm));
    Vector "1111 001u 0Dzz nnnn dddd 0110 NqM0 mmmm" "vmax{c}.{s|u:u}{bits:z} {v:q,Dd}, {v:q,Nn}, {v:q,Mm}" if bhs(qz, dnm)
        => same({Lanes::max}, qz, u, v(q, Dd), v(q, Nn), v(q, Mm));
    Vector "1111 001u 0Dzz nnnn dddd 0110 NqM1 mmmm" "vmin{c}.{s|u:u}{bits:z} {v:q,Dd}, {v:q,Nn}, {v:q,Mm}" if bhs(qz, dnm)
        => same({Lanes::min}, qz, u, v(q, Dd), v(q, Nn), v(q, Mm));
    Vector "1111 001u 0Dzz nnnn dddd 0111 NqM0 mmmm" "vabd{c}.{s|u:u}{bits:z} {v:q,Dd}, {v:q,Nn}, {v:q,Mm}" if bhs(qz, dnm)
        => same({Lanes::abs_diff}, qz, u, v(q, Dd), v(q, Nn), v(q, Mm));
    Vector "1111 001u 0Dzz nnnn dddd 0111 NqM1 mmmm" "vaba{c}.{s|u:u}{bits:z} {v:q,Dd}, {v:q,Nn}, {v:q,Mm}" if bhs(qz, dnm)
        => accumulate({Lanes::add}, {Lanes::abs_diff}, qz, u, v(q, Dd), v(q, Nn), v(q, Mm));

    Vector "1111 001u 0Dzz nnnn dddd 0011 NqM0 mmmm" "vcgt{c}.{s|u:u}{bits:z} {v:q,Dd}, {v:q,Nn}, {v:q,Mm}" if bhs(qz, dnm)
        => same({Lanes::greater}, qz, u, v(q, Dd), v(q, Nn), v(q, Mm));
    Vector "1111 001u 0Dzz nnnn dddd 0011 NqM1 mmmm" "vcge{c}.{s|u:u}{bits:z} {v:q,Dd}, {v:q,Nn}, {v:q,Mm}" if bhs(qz, dnm)
        => same({Lanes::at_least}, qz, u, v(q, Dd), v(q, Nn), v(q, Mm));
    Vector "1111 0010 0Dzz nnnn dddd 1000 NqM1 mmmm" "vtst{c}.{bits:z} {v:q,Dd}, {v:q,Nn}, {v:q,Mm}" if bhs(qz, dnm)
        => same({Lanes::any_bits}, qz, {true}, v(q, Dd), v(q, Nn), v(q, Mm));
    Vector "1111 0011 0Dzz nnnn dddd 1000 NqM1 mmmm" "vceq{c}.i{bits:z} {v:q,Dd}, {v:q,Nn}, {v:q,Mm}" if bhs(qz, dnm)
        => same({Lanes::equal}, qz, {true}, v(q, Dd), v(q, Nn), v(q, Mm));

    // The amounts are in Vn.
    Vector "1111 001u 0Dzz nnnn dddd 0100 NqM0 mmmm" "vshl{c}.{s|u:u}{bits:z} {v:q,Dd}, {v:q,Mm}, {v:q,Nn}" if even(q, dnm)
        => same({Lanes::shift}, qz, u, v(q, Dd), v(q, Mm), v(q, Nn));
    Vector "1111 001u 0Dzz nnnn dddd 0101 NqM0 mmmm" "vrshl{c}.{s|u:u}{bits:z} {v:q,Dd}, {v:q,Mm}, {v:q,Nn}" if even(q, dnm)
        => same({Lanes::rounding_shift}, qz, u, v(q, Dd), v(q, Mm), v(q, Nn));
    Vector "1111 001u 0Dzz nnnn dddd 0100 NqM1 mmmm" "vqshl{c}.{s|u:u}{bits:z} {v:q,Dd}, {v:q,Mm}, {v:q,Nn}" if even(q, dnm)
        => saturating({Lanes::saturating_shift::<_, false>}, qz, u, v(q, Dd), v(q, Mm), v(q, Nn));
    Vector "1111 001u 0Dzz nnnn dddd 0101 NqM1 mmmm" "vqrshl{c}.{s|u:u}{bits:z} {v:q,Dd}, {v:q,Mm}, {v:q,Nn}" if even(q, dnm)
        => saturating({Lanes::saturating_shift::<_, true>}, qz, u, v(q, Dd), v(q, Mm), v(q, Nn));

    VectorMultiply "1111 0010 0Dzz nnnn dddd 1001 NqM1 mmmm" "vmul{c}.i{bits:z} {v:q,Dd}, {v:q,Nn}, {v:q,Mm}" if bhs(qz, dnm)
        => same({Lanes::mul}, qz, {true}, v(q, Dd), v(q, Nn), v(q, Mm));
    VectorMultiply "1111 0010 0Dzz nnnn dddd 1001 NqM0 mmmm" "vmla{c}.i{bits:z} {v:q,Dd}, {v:q,Nn}, {v:q,Mm}" if bhs(qz, dnm)
        => accumulate({Lanes::add}, {Lanes::mul}, qz, {true}, v(q, Dd), v(q, Nn), v(q, Mm));
    VectorMultiply "1111 0011 0Dzz nnnn dddd 1001 NqM0 mmmm" "vmls{c}.i{bits:z} {v:q,Dd}, {v:q,Nn}, {v:q,Mm}" if bhs(qz, dnm)
        => accumulate({Lanes::sub}, {Lanes::mul}, qz, {true}, v(q, Dd), v(q, Nn), v(q, Mm));
    VectorMultiply "1111 0011 0D00 nnnn dddd 1001 NqM1 mmmm" "vmul{c}.p8 {v:q,Dd}, {v:q,Nn}, {v:q,Mm}" if even(q, dnm)
        => same({Lanes::polynomial_mul}, q, {true}, v(q, Dd), v(q, Nn), v(q, Mm));
    VectorMultiply "1111 0010 0Dzz nnnn dddd 1011 NqM0 mmmm" "vqdmulh{c}.s{bits:z} {v:q,Dd}, {v:q,Nn}, {v:q,Mm}" if hs(qz, dnm)
        => saturating({Lanes::doubling_mul_high::<_, false>}, qz, {false}, v(q, Dd), v(q, Nn), v(q, Mm));
    VectorMultiply "1111 0011 0Dzz nnnn dddd 1011 NqM0 mmmm" "vqrdmulh{c}.s{bits:z} {v:q,Dd}, {v:q,Nn}, {v:q,Mm}" if hs(qz, dnm)
        => saturating({Lanes::doubling_mul_high::<_, true>}, qz, {false}, v(q, Dd), v(q, Nn), v(q, Mm));

    Vector "1111 0010 0Dzz nnnn dddd 1011 N0M1 mmmm" "vpadd{c}.i{bits:z} d{u:Dd}, d{u:Nn}, d{u:Mm}" if narrow(z)
        => pairwise({Lanes::add}, z, {true}, d(Dd), d(Nn), d(Mm));
    Vector "1111 001u 0Dzz nnnn dddd 1010 N0M0 mmmm" "vpmax{c}.{s|u:u}{bits:z} d{u:Dd}, d{u:Nn}, d{u:Mm}" if narrow(z)
        => pairwise({Lanes::max}, z, u, d(Dd), d(Nn), d(Mm));
    Vector "1111 001u 0Dzz nnnn dddd 1010 N0M1 mmmm" "vpmin{c}.{s|u:u}{bits:z} d{u:Dd}, d{u:Nn}, d{u:Mm}" if narrow(z)
        => pairwise({Lanes::min}, z, u, d(Dd), d(Nn), d(Mm));
}
