//! Three registers of different lengths: the long, wide and narrowing instructions.

use orrery_isa::{Size, instructions};

use crate::aarch32::simd_fp::*;
use crate::simd::different::*;
use crate::simd::{Lanes, Shape};

instructions! { Arm, as_a32;
    Vector "1111 001u 1Dzz nnnn ddd0 0000 N0M0 mmmm" "vaddl{c}.{s|u:u}{bits:z} q{u:Dd}, d{u:Nn}, d{u:Mm}" if narrow(z)
        => long({None}, {Lanes::add_long}, z, u, Dd, d(Nn), d(Mm));
    Vector "1111 001u 1Dzz nnnn ddd0 0010 N0M0 mmmm" "vsubl{c}.{s|u:u}{bits:z} q{u:Dd}, d{u:Nn}, d{u:Mm}" if narrow(z)
        => long({None}, {Lanes::sub_long}, z, u, Dd, d(Nn), d(Mm));
    Vector "1111 001u 1Dzz nnnn ddd0 0111 N0M0 mmmm" "vabdl{c}.{s|u:u}{bits:z} q{u:Dd}, d{u:Nn}, d{u:Mm}" if narrow(z)
        => long({None}, {Lanes::abs_diff_long}, z, u, Dd, d(Nn), d(Mm));
    Vector "1111 001u 1Dzz nnnn ddd0 0101 N0M0 mmmm" "vabal{c}.{s|u:u}{bits:z} q{u:Dd}, d{u:Nn}, d{u:Mm}" if narrow(z)
        => long({Some(Lanes::add)}, {Lanes::abs_diff_long}, z, u, Dd, d(Nn), d(Mm));
    Vector "1111 001u 1Dzz nnn0 ddd0 0001 N0M0 mmmm" "vaddw{c}.{s|u:u}{bits:z} q{u:Dd}, q{u:Nn}, d{u:Mm}" if narrow(z)
        => wide({Lanes::add}, z, u, Dd, Nn, d(Mm));
    Vector "1111 001u 1Dzz nnn0 ddd0 0011 N0M0 mmmm" "vsubw{c}.{s|u:u}{bits:z} q{u:Dd}, q{u:Nn}, d{u:Mm}" if narrow(z)
        => wide({Lanes::sub}, z, u, Dd, Nn, d(Mm));
    Vector "1111 001r 1Dzz nnn0 dddd 0100 N0M0 mmm0" "v{|r:r}addhn{c}.i{16|32|64:z} d{u:Dd}, q{u:Nn}, q{u:Mm}" if narrow(z)
        => high_narrow({Lanes::add}, z, r, d(Dd), Nn, Mm);
    Vector "1111 001r 1Dzz nnn0 dddd 0110 N0M0 mmm0" "v{|r:r}subhn{c}.i{16|32|64:z} d{u:Dd}, q{u:Nn}, q{u:Mm}" if narrow(z)
        => high_narrow({Lanes::sub}, z, r, d(Dd), Nn, Mm);

    VectorMultiply "1111 001u 1Dzz nnnn ddd0 1100 N0M0 mmmm" "vmull{c}.{s|u:u}{bits:z} q{u:Dd}, d{u:Nn}, d{u:Mm}" if narrow(z)
        => long({None}, {Lanes::mul_long}, z, u, Dd, d(Nn), d(Mm));
    VectorMultiply "1111 001u 1Dzz nnnn ddd0 1000 N0M0 mmmm" "vmlal{c}.{s|u:u}{bits:z} q{u:Dd}, d{u:Nn}, d{u:Mm}" if narrow(z)
        => long({Some(Lanes::add)}, {Lanes::mul_long}, z, u, Dd, d(Nn), d(Mm));
    VectorMultiply "1111 001u 1Dzz nnnn ddd0 1010 N0M0 mmmm" "vmlsl{c}.{s|u:u}{bits:z} q{u:Dd}, d{u:Nn}, d{u:Mm}" if narrow(z)
        => long({Some(Lanes::sub)}, {Lanes::mul_long}, z, u, Dd, d(Nn), d(Mm));
    VectorMultiply "1111 0010 1Dzz nnnn ddd0 1101 N0M0 mmmm" "vqdmull{c}.s{bits:z} q{u:Dd}, d{u:Nn}, d{u:Mm}" if hs(z, {0})
        => long({None}, {Lanes::doubling_mul_long}, z, {false}, Dd, d(Nn), d(Mm));
    VectorMultiply "1111 0010 1Dzz nnnn ddd0 1001 N0M0 mmmm" "vqdmlal{c}.s{bits:z} q{u:Dd}, d{u:Nn}, d{u:Mm}" if hs(z, {0})
        => long({Some(Lanes::saturating_add)}, {Lanes::doubling_mul_long}, z, {false}, Dd, d(Nn), d(Mm));
    VectorMultiply "1111 0010 1Dzz nnnn ddd0 1011 N0M0 mmmm" "vqdmlsl{c}.s{bits:z} q{u:Dd}, d{u:Nn}, d{u:Mm}" if hs(z, {0})
        => long({Some(Lanes::saturating_sub)}, {Lanes::doubling_mul_long}, z, {false}, Dd, d(Nn), d(Mm));
    VectorMultiply "1111 0010 1Dz0 nnnn ddd0 1110 N0M0 mmmm" "vmull{c}.p{8|64:z} q{u:Dd}, d{u:Nn}, d{u:Mm}"
        => long({None}, {Lanes::polynomial_mul_long}, polynomials(z), {true}, Dd, d(Nn), d(Mm));
}

fn polynomials(is_doubleword: bool) -> Shape {
    Shape::vector(if is_doubleword { Size::B8 } else { Size::B1 }, false)
}
