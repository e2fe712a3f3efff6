//! Advanced SIMD shift by immediate, vector and scalar.

use orrery_isa::{aliases, instructions};

use super::*;
use crate::simd::shape;
use crate::simd::shift::*;

instructions! { Arm;
    Vector "0qu s11110 hhhhhhh 00ra0 1 nnnnn ddddd" "{s|u:u}{|r:r}{shr|sra:a} {shifted:d,sqh}, {shifted:n,sqh}, #{right:h}"
        if scalar_is_d(sqh) => shr(sqh, u, r, a, d, n);
    Vector "0q0 s11110 hhhhhhh 01010 1 nnnnn ddddd" "shl {shifted:d,sqh}, {shifted:n,sqh}, #{left:h}" if scalar_is_d(sqh)
        => shl(sqh, d, n);
    Vector "0q1 s11110 hhhhhhh 01000 1 nnnnn ddddd" "sri {shifted:d,sqh}, {shifted:n,sqh}, #{right:h}" if scalar_is_d(sqh)
        => insert(sqh, {false}, d, n);
    Vector "0q1 s11110 hhhhhhh 01010 1 nnnnn ddddd" "sli {shifted:d,sqh}, {shifted:n,sqh}, #{left:h}" if scalar_is_d(sqh)
        => insert(sqh, {true}, d, n);
    Vector "0qu s11110 hhhhhhh 01110 1 nnnnn ddddd" "{s|u:u}qshl {shifted:d,sqh}, {shifted:n,sqh}, #{left:h}" if any(sqh)
        => qshl(sqh, u, u, d, n);
    Vector "0q1 s11110 hhhhhhh 01100 1 nnnnn ddddd" "sqshlu {shifted:d,sqh}, {shifted:n,sqh}, #{left:h}" if any(sqh)
        => qshl(sqh, {false}, {true}, d, n);

    Vector "0q0 011110 hhhhhhh 1000r 1 nnnnn ddddd" "{|r:r}shrn{|2:q} {shifted:d,qh}, {shifted_wide:n,qh}, #{right:h}" if bhs(qh)
        => shrn(qh, r, d, n);
    Vector "0qu s11110 hhhhhhh 1001r 1 nnnnn ddddd" "{s|u:u}q{|r:r}shrn{|2||:sq} {shifted:d,sqh}, {shifted_wide:n,sqh}, #{right:h}"
        if bhs(sqh) => qshrn(sqh, u, u, r, d, n);
    Vector "0q1 s11110 hhhhhhh 1000r 1 nnnnn ddddd" "sq{|r:r}shrun{|2||:sq} {shifted:d,sqh}, {shifted_wide:n,sqh}, #{right:h}"
        if bhs(sqh) => qshrn(sqh, {false}, {true}, r, d, n);
    Vector "0qu 011110 hhhhhhh 10100 1 nnnnn ddddd" "{s|u:u}shll{|2:q} {shifted_wide:d,qh}, {shifted:n,qh}, #{left:h}" if bhs(qh)
        => shll(qh, u, d, n);
}

aliases! {
    "0qu 011110 hhhhhhh 10100 1 nnnnn ddddd" "{s|u:u}xtl{|2:q} {shifted_wide:d,qh}, {shifted:n,qh}" if by_zero(qh);
}

fn any(shift: Shift) -> bool {
    shift.exists() && shape::any(shift.shape)
}

fn scalar_is_d(shift: Shift) -> bool {
    shift.exists() && shape::scalar_is_d(shift.shape)
}

fn bhs(shift: Shift) -> bool {
    shift.exists() && shape::bhs(shift.shape)
}

fn by_zero(shift: Shift) -> bool {
    bhs(shift) && shift.left() == 0
}
