//! Advanced SIMD modified immediate.

use orrery_isa::{Size, instructions};

use super::*;
use crate::simd::immediate::*;

instructions! { Arm;
    Vector "0qo 0111100000 iii 0ss0 01 iiiii ddddd" "{movi|mvni:o} v{u:d}.{2s|4s:q}, #{byte:i}{lsl8:s}"
        => shifted({Size::B4}, {false}, q, o, s, i, d);
    Vector "0qo 0111100000 iii 0ss1 01 iiiii ddddd" "{orr|bic:o} v{u:d}.{2s|4s:q}, #{byte:i}{lsl8:s}"
        => shifted({Size::B4}, {true}, q, o, s, i, d);
    Vector "0qo 0111100000 iii 10s0 01 iiiii ddddd" "{movi|mvni:o} v{u:d}.{4h|8h:q}, #{byte:i}{lsl8:s}"
        => shifted({Size::B2}, {false}, q, o, s, i, d);
    Vector "0qo 0111100000 iii 10s1 01 iiiii ddddd" "{orr|bic:o} v{u:d}.{4h|8h:q}, #{byte:i}{lsl8:s}"
        => shifted({Size::B2}, {true}, q, o, s, i, d);
    Vector "0qo 0111100000 iii 110s 01 iiiii ddddd" "{movi|mvni:o} v{u:d}.{2s|4s:q}, #{byte:i}, msl #{8|16:s}"
        => shifting_ones(q, o, s, i, d);
    Vector "0q0 0111100000 iii 1110 01 iiiii ddddd" "movi {v:d,q}, #{byte:i}{no_shift}" => fill(q, i, d);
    Vector "0q1 0111100000 iii 1110 01 iiiii ddddd" "movi {d|v:q}{u:d}{|.2d:q}, #{byte_mask:i}" => fill_mask(q, i, d);
    Vector "0q0 0111100000 iii 1111 01 iiiii ddddd" "fmov v{u:d}.{2s|4s:q}, #{vector_float:i}" => fmov({Size::B4}, q, i, d);
    Vector "011 0111100000 iii 1111 01 iiiii ddddd" "fmov v{u:d}.2d, #{vector_float:i}" => fmov({Size::B8}, {true}, i, d);
}
