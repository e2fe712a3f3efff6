//! Two registers, miscellaneous, as integers.

use orrery_isa::instructions;

use crate::aarch32::simd_fp::*;
use crate::simd::Lanes;
use crate::simd::misc::*;

instructions! { Arm;
    Vector "1111 0011 1D11 zz00 dddd 0000 0qM0 mmmm" "vrev64{c}.{bits:z} {v:q,Dd}, {v:q,Mm}" if bhs(qz, dm)
        => unary({Lanes::reverse::<_, 8>}, qz, {true}, v(q, Dd), v(q, Mm));
    Vector "1111 0011 1D11 zz00 dddd 0000 1qM0 mmmm" "vrev32{c}.{bits:z} {v:q,Dd}, {v:q,Mm}" if bh(q, z, dm)
        => unary({Lanes::reverse::<_, 4>}, qz, {true}, v(q, Dd), v(q, Mm));
    Vector "1111 0011 1D11 0000 dddd 0001 0qM0 mmmm" "vrev16{c}.8 {v:q,Dd}, {v:q,Mm}" if even(q, dm)
        => unary({Lanes::reverse::<_, 2>}, q, {true}, v(q, Dd), v(q, Mm));
    Vector "1111 0011 1D11 zz00 dddd 0100 uqM0 mmmm" "vcl{s|z:u}{c}.{s|i:u}{bits:z} {v:q,Dd}, {v:q,Mm}" if bhs(qz, dm)
        => unary({Lanes::count_leading}, qz, u, v(q, Dd), v(q, Mm));
    Vector "1111 0011 1D11 0000 dddd 0101 0qM0 mmmm" "vcnt{c}.8 {v:q,Dd}, {v:q,Mm}" if even(q, dm)
        => unary({Lanes::count_ones}, q, {true}, v(q, Dd), v(q, Mm));
    Vector "1111 0011 1D11 0000 dddd 0101 1qM0 mmmm" "vmvn{c} {v:q,Dd}, {v:q,Mm}" if even(q, dm)
        => unary({Lanes::not}, q, {true}, v(q, Dd), v(q, Mm));

    Vector "1111 0011 1D11 zz01 dddd 0011 0qM0 mmmm" "vabs{c}.s{bits:z} {v:q,Dd}, {v:q,Mm}" if bhs(qz, dm)
        => unary({Lanes::abs}, qz, {false}, v(q, Dd), v(q, Mm));
    Vector "1111 0011 1D11 zz01 dddd 0011 1qM0 mmmm" "vneg{c}.s{bits:z} {v:q,Dd}, {v:q,Mm}" if bhs(qz, dm)
        => unary({Lanes::neg}, qz, {false}, v(q, Dd), v(q, Mm));
    Vector "1111 0011 1D11 zz00 dddd 0111 0qM0 mmmm" "vqabs{c}.s{bits:z} {v:q,Dd}, {v:q,Mm}" if bhs(qz, dm)
        => saturating({Lanes::saturating_abs}, qz, v(q, Dd), v(q, Mm));
    Vector "1111 0011 1D11 zz00 dddd 0111 1qM0 mmmm" "vqneg{c}.s{bits:z} {v:q,Dd}, {v:q,Mm}" if bhs(qz, dm)
        => saturating({Lanes::saturating_neg}, qz, v(q, Dd), v(q, Mm));
    Vector "1111 0011 1D11 zz00 dddd 0010 uqM0 mmmm" "vpaddl{c}.{s|u:u}{bits:z} {v:q,Dd}, {v:q,Mm}" if bhs(qz, dm)
        => pairs_long({None}, qz, u, v(q, Dd), v(q, Mm));
    Vector "1111 0011 1D11 zz00 dddd 0110 uqM0 mmmm" "vpadal{c}.{s|u:u}{bits:z} {v:q,Dd}, {v:q,Mm}" if bhs(qz, dm)
        => pairs_long({Some(Lanes::add)}, qz, u, v(q, Dd), v(q, Mm));

    Vector "1111 0011 1D11 zz01 dddd 0000 0qM0 mmmm" "vcgt{c}.s{bits:z} {v:q,Dd}, {v:q,Mm}, #{zero}" if bhs(qz, dm)
        => against_zero({Lanes::greater}, qz, v(q, Dd), v(q, Mm));
    Vector "1111 0011 1D11 zz01 dddd 0000 1qM0 mmmm" "vcge{c}.s{bits:z} {v:q,Dd}, {v:q,Mm}, #{zero}" if bhs(qz, dm)
        => against_zero({Lanes::at_least}, qz, v(q, Dd), v(q, Mm));
    Vector "1111 0011 1D11 zz01 dddd 0001 0qM0 mmmm" "vceq{c}.i{bits:z} {v:q,Dd}, {v:q,Mm}, #{zero}" if bhs(qz, dm)
        => against_zero({Lanes::equal}, qz, v(q, Dd), v(q, Mm));
    Vector "1111 0011 1D11 zz01 dddd 0001 1qM0 mmmm" "vcle{c}.s{bits:z} {v:q,Dd}, {v:q,Mm}, #{zero}" if bhs(qz, dm)
        => against_zero({Lanes::at_most}, qz, v(q, Dd), v(q, Mm));
    Vector "1111 0011 1D11 zz01 dddd 0010 0qM0 mmmm" "vclt{c}.s{bits:z} {v:q,Dd}, {v:q,Mm}, #{zero}" if bhs(qz, dm)
        => against_zero({Lanes::less}, qz, v(q, Dd), v(q, Mm));

    Vector "1111 0011 1D11 zz10 dddd 0010 00M0 mmm0" "vmovn{c}.i{16|32|64:z} d{u:Dd}, q{u:Mm}" if narrow(z)
        => xtn(z, d(Dd), Mm);
    Vector "1111 0011 1D11 zz10 dddd 0010 1uM0 mmm0" "vqmovn{c}.{s|u:u}{16|32|64:z} d{u:Dd}, q{u:Mm}" if narrow(z)
        => qxtn(z, u, u, d(Dd), Mm);
    Vector "1111 0011 1D11 zz10 dddd 0010 01M0 mmm0" "vqmovun{c}.s{16|32|64:z} d{u:Dd}, q{u:Mm}" if narrow(z)
        => qxtn(z, {false}, {true}, d(Dd), Mm);
    Vector "1111 0011 1D11 zz10 ddd0 0011 00M0 mmmm" "vshll{c}.i{bits:z} q{u:Dd}, d{u:Mm}, #{bits:z}" if narrow(z)
        => shll(z, Dd, d(Mm));
}

fn bh(quad: bool, size: u8, numbers: u32) -> bool {
    even(quad, numbers) && size < 2
}
