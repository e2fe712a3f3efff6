//! One register and a modified immediate.

use orrery_isa::{Size, instructions};

use crate::aarch32::simd_fp::*;
use crate::simd::immediate::*;

instructions! { Arm, as_a32;
    Vector "1111 001i 1D00 0iii dddd 0ss0 0qo1 iiii" "v{mov|mvn:o}{c}.i32 {v:q,Dd}, #{shifted_byte:i,s}" if even(q, d)
        => shifted({Size::B4}, {false}, q, o, s, i, v(q, Dd));
    Vector "1111 001i 1D00 0iii dddd 0ss1 0qo1 iiii" "v{orr|bic:o}{c}.i32 {v:q,Dd}, #{shifted_byte:i,s}" if even(q, d)
        => shifted({Size::B4}, {true}, q, o, s, i, v(q, Dd));
    Vector "1111 001i 1D00 0iii dddd 10s0 0qo1 iiii" "v{mov|mvn:o}{c}.i16 {v:q,Dd}, #{shifted_byte:i,s}" if even(q, d)
        => shifted({Size::B2}, {false}, q, o, s, i, v(q, Dd));
    Vector "1111 001i 1D00 0iii dddd 10s1 0qo1 iiii" "v{orr|bic:o}{c}.i16 {v:q,Dd}, #{shifted_byte:i,s}" if even(q, d)
        => shifted({Size::B2}, {true}, q, o, s, i, v(q, Dd));
    Vector "1111 001i 1D00 0iii dddd 110s 0qo1 iiii" "v{mov|mvn:o}{c}.i32 {v:q,Dd}, #{byte_and_ones:i,s}" if even(q, d)
        => shifting_ones(q, o, s, i, v(q, Dd));
    Vector "1111 001i 1D00 0iii dddd 1110 0q01 iiii" "vmov{c}.i8 {v:q,Dd}, #{shifted_byte:i}" if even(q, d)
        => fill(q, i, v(q, Dd));
    Vector "1111 001i 1D00 0iii dddd 1110 0q11 iiii" "vmov{c}.i64 {v:q,Dd}, #{byte_mask:i}" if even(q, d)
        => fill_mask(q, i, v(q, Dd));
    Vector "1111 001i 1D00 0iii dddd 1111 0q01 iiii" "vmov{c}.f32 {v:q,Dd}, #{float:i}" if even(q, d)
        => fmov({Size::B4}, q, i, v(q, Dd));
}
