//! Advanced SIMD vector and scalar by indexed element.

use orrery_isa::instructions;

use super::*;
use crate::simd::element::*;
use crate::simd::shape::hs;

instructions! { Arm;
    VectorMultiply "0q0 01111 zz l mmmmm 1000 h 0 nnnnn ddddd" "mul {v:d,qz}, {v:n,qz}, {element:zhlm}" if hs(qz)
        => same({None}, {Lanes::mul}, qz, d, n, zhlm);
    VectorMultiply "0q1 01111 zz l mmmmm 0000 h 0 nnnnn ddddd" "mla {v:d,qz}, {v:n,qz}, {element:zhlm}" if hs(qz)
        => same({Some(Lanes::add)}, {Lanes::mul}, qz, d, n, zhlm);
    VectorMultiply "0q1 01111 zz l mmmmm 0100 h 0 nnnnn ddddd" "mls {v:d,qz}, {v:n,qz}, {element:zhlm}" if hs(qz)
        => same({Some(Lanes::sub)}, {Lanes::mul}, qz, d, n, zhlm);
    VectorMultiply "0q0 s1111 zz l mmmmm 1100 h 0 nnnnn ddddd" "sqdmulh {v:d,sqz}, {v:n,sqz}, {element:zhlm}" if hs(sqz)
        => same({None}, {Lanes::doubling_mul_high::<_, false>}, sqz, d, n, zhlm);
    VectorMultiply "0q0 s1111 zz l mmmmm 1101 h 0 nnnnn ddddd" "sqrdmulh {v:d,sqz}, {v:n,sqz}, {element:zhlm}" if hs(sqz)
        => same({None}, {Lanes::doubling_mul_high::<_, true>}, sqz, d, n, zhlm);

    VectorMultiply "0qu 01111 zz l mmmmm 1010 h 0 nnnnn ddddd" "{s|u:u}mull{|2:q} {wide:d,qz}, {v:n,qz}, {element:zhlm}" if hs(qz)
        => long({None}, {Lanes::mul_long}, qz, u, d, n, zhlm);
    VectorMultiply "0qu 01111 zz l mmmmm 0010 h 0 nnnnn ddddd" "{s|u:u}mlal{|2:q} {wide:d,qz}, {v:n,qz}, {element:zhlm}" if hs(qz)
        => long({Some(Lanes::add)}, {Lanes::mul_long}, qz, u, d, n, zhlm);
    VectorMultiply "0qu 01111 zz l mmmmm 0110 h 0 nnnnn ddddd" "{s|u:u}mlsl{|2:q} {wide:d,qz}, {v:n,qz}, {element:zhlm}" if hs(qz)
        => long({Some(Lanes::sub)}, {Lanes::mul_long}, qz, u, d, n, zhlm);
    VectorMultiply "0q0 s1111 zz l mmmmm 1011 h 0 nnnnn ddddd" "sqdmull{|2||:sq} {wide:d,sqz}, {v:n,sqz}, {element:zhlm}" if hs(sqz)
        => long({None}, {Lanes::doubling_mul_long}, sqz, {false}, d, n, zhlm);
    VectorMultiply "0q0 s1111 zz l mmmmm 0011 h 0 nnnnn ddddd" "sqdmlal{|2||:sq} {wide:d,sqz}, {v:n,sqz}, {element:zhlm}" if hs(sqz)
        => long({Some(Lanes::saturating_add)}, {Lanes::doubling_mul_long}, sqz, {false}, d, n, zhlm);
    VectorMultiply "0q0 s1111 zz l mmmmm 0111 h 0 nnnnn ddddd" "sqdmlsl{|2||:sq} {wide:d,sqz}, {v:n,sqz}, {element:zhlm}" if hs(sqz)
        => long({Some(Lanes::saturating_sub)}, {Lanes::doubling_mul_long}, sqz, {false}, d, n, zhlm);
}
