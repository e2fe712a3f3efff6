//! Advanced SIMD three different: the long, wide and narrowing instructions.

use orrery_isa::{Size, instructions};

use super::*;
use crate::simd::different::*;
use crate::simd::shape::{bhs, hs};

instructions! { Arm;
    Vector "0qu 01110 zz 1 mmmmm 0000 00 nnnnn ddddd" "{s|u:u}addl{|2:q} {wide:d,qz}, {v:n,qz}, {v:m,qz}" if bhs(qz)
        => long({None}, {Lanes::add_long}, qz, u, d, n, m);
    Vector "0qu 01110 zz 1 mmmmm 0010 00 nnnnn ddddd" "{s|u:u}subl{|2:q} {wide:d,qz}, {v:n,qz}, {v:m,qz}" if bhs(qz)
        => long({None}, {Lanes::sub_long}, qz, u, d, n, m);
    Vector "0qu 01110 zz 1 mmmmm 0111 00 nnnnn ddddd" "{s|u:u}abdl{|2:q} {wide:d,qz}, {v:n,qz}, {v:m,qz}" if bhs(qz)
        => long({None}, {Lanes::abs_diff_long}, qz, u, d, n, m);
    Vector "0qu 01110 zz 1 mmmmm 0101 00 nnnnn ddddd" "{s|u:u}abal{|2:q} {wide:d,qz}, {v:n,qz}, {v:m,qz}" if bhs(qz)
        => long({Some(Lanes::add)}, {Lanes::abs_diff_long}, qz, u, d, n, m);
    Vector "0qu 01110 zz 1 mmmmm 0001 00 nnnnn ddddd" "{s|u:u}addw{|2:q} {wide:d,qz}, {wide:n,qz}, {v:m,qz}" if bhs(qz)
        => wide({Lanes::add}, qz, u, d, n, m);
    Vector "0qu 01110 zz 1 mmmmm 0011 00 nnnnn ddddd" "{s|u:u}subw{|2:q} {wide:d,qz}, {wide:n,qz}, {v:m,qz}" if bhs(qz)
        => wide({Lanes::sub}, qz, u, d, n, m);
    Vector "0qr 01110 zz 1 mmmmm 0100 00 nnnnn ddddd" "{|r:r}addhn{|2:q} {v:d,qz}, {wide:n,qz}, {wide:m,qz}" if bhs(qz)
        => high_narrow({Lanes::add}, qz, r, d, n, m);
    Vector "0qr 01110 zz 1 mmmmm 0110 00 nnnnn ddddd" "{|r:r}subhn{|2:q} {v:d,qz}, {wide:n,qz}, {wide:m,qz}" if bhs(qz)
        => high_narrow({Lanes::sub}, qz, r, d, n, m);

    VectorMultiply "0qu 01110 zz 1 mmmmm 1100 00 nnnnn ddddd" "{s|u:u}mull{|2:q} {wide:d,qz}, {v:n,qz}, {v:m,qz}" if bhs(qz)
        => long({None}, {Lanes::mul_long}, qz, u, d, n, m);
    VectorMultiply "0qu 01110 zz 1 mmmmm 1000 00 nnnnn ddddd" "{s|u:u}mlal{|2:q} {wide:d,qz}, {v:n,qz}, {v:m,qz}" if bhs(qz)
        => long({Some(Lanes::add)}, {Lanes::mul_long}, qz, u, d, n, m);
    VectorMultiply "0qu 01110 zz 1 mmmmm 1010 00 nnnnn ddddd" "{s|u:u}mlsl{|2:q} {wide:d,qz}, {v:n,qz}, {v:m,qz}" if bhs(qz)
        => long({Some(Lanes::sub)}, {Lanes::mul_long}, qz, u, d, n, m);
    VectorMultiply "0q0 s1110 zz 1 mmmmm 1101 00 nnnnn ddddd" "sqdmull{|2||:sq} {wide:d,sqz}, {v:n,sqz}, {v:m,sqz}" if hs(sqz)
        => long({None}, {Lanes::doubling_mul_long}, sqz, {false}, d, n, m);
    VectorMultiply "0q0 s1110 zz 1 mmmmm 1001 00 nnnnn ddddd" "sqdmlal{|2||:sq} {wide:d,sqz}, {v:n,sqz}, {v:m,sqz}" if hs(sqz)
        => long({Some(Lanes::saturating_add)}, {Lanes::doubling_mul_long}, sqz, {false}, d, n, m);
    VectorMultiply "0q0 s1110 zz 1 mmmmm 1011 00 nnnnn ddddd" "sqdmlsl{|2||:sq} {wide:d,sqz}, {v:n,sqz}, {v:m,sqz}" if hs(sqz)
        => long({Some(Lanes::saturating_sub)}, {Lanes::doubling_mul_long}, sqz, {false}, d, n, m);
    VectorMultiply "0q0 01110 zz 1 mmmmm 1110 00 nnnnn ddddd" "pmull{|2:q} {wide:d,qz}, {v:n,qz}, {v:m,qz}" if polynomial(z)
        => long({None}, {Lanes::polynomial_mul_long}, qz, {true}, d, n, m);
}

fn polynomial(size: Size) -> bool {
    matches!(size, Size::B1 | Size::B8)
}
