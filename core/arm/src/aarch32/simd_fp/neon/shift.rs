//! Two registers and a shift amount. The highest set bit of `Lh` gives the size of the lanes.

use orrery_isa::{Bits, FromField, aliases, instructions};

use crate::aarch32::simd_fp::*;
use crate::simd::Shift;
use crate::simd::shift::*;

instructions! { Arm, as_a32;
    Vector "1111 001u 1D hhhiii dddd 00ra LqM1 mmmm" "v{|r:r}{shr|sra:a}{c}.{s|u:u}{shifted_bits:Lh} {v:q,Dd}, {v:q,Mm}, #{right:Lhi}"
        if shifts(qLhi, dm) => shr(qLhi, u, r, a, v(q, Dd), v(q, Mm));
    Vector "1111 0010 1D hhhiii dddd 0101 LqM1 mmmm" "vshl{c}.s{shifted_bits:Lh} {v:q,Dd}, {v:q,Mm}, #{left:Lhi}"
        if shifts(qLhi, dm) => shl(qLhi, v(q, Dd), v(q, Mm));
    Vector "1111 0011 1D hhhiii dddd 0100 LqM1 mmmm" "vsri{c}.{shifted_bits:Lh} {v:q,Dd}, {v:q,Mm}, #{right:Lhi}"
        if shifts(qLhi, dm) => insert(qLhi, {false}, v(q, Dd), v(q, Mm));
    Vector "1111 0011 1D hhhiii dddd 0101 LqM1 mmmm" "vsli{c}.{shifted_bits:Lh} {v:q,Dd}, {v:q,Mm}, #{left:Lhi}"
        if shifts(qLhi, dm) => insert(qLhi, {true}, v(q, Dd), v(q, Mm));
    Vector "1111 001u 1D hhhiii dddd 0111 LqM1 mmmm" "vqshl{c}.{s|u:u}{shifted_bits:Lh} {v:q,Dd}, {v:q,Mm}, #{left:Lhi}"
        if shifts(qLhi, dm) => qshl(qLhi, u, u, v(q, Dd), v(q, Mm));
    Vector "1111 0011 1D hhhiii dddd 0110 LqM1 mmmm" "vqshlu{c}.s{shifted_bits:Lh} {v:q,Dd}, {v:q,Mm}, #{left:Lhi}"
        if shifts(qLhi, dm) => qshl(qLhi, {false}, {true}, v(q, Dd), v(q, Mm));

    Vector "1111 0010 1D hhhiii dddd 1000 0rM1 mmm0" "v{|r:r}shrn{c}.i{wide_bits:h} d{u:Dd}, q{u:Mm}, #{right:hi}"
        if exists(hi) => shrn(hi, r, d(Dd), Mm);
    Vector "1111 001u 1D hhhiii dddd 1001 0rM1 mmm0" "vq{|r:r}shrn{c}.{s|u:u}{wide_bits:h} d{u:Dd}, q{u:Mm}, #{right:hi}"
        if exists(hi) => qshrn(hi, u, u, r, d(Dd), Mm);
    Vector "1111 0011 1D hhhiii dddd 1000 0rM1 mmm0" "vq{|r:r}shrun{c}.s{wide_bits:h} d{u:Dd}, q{u:Mm}, #{right:hi}"
        if exists(hi) => qshrn(hi, {false}, {true}, r, d(Dd), Mm);
    Vector "1111 001u 1D hhhiii ddd0 1010 00M1 mmmm" "vshll{c}.{s|u:u}{shifted_bits:h} q{u:Dd}, d{u:Mm}, #{left:hi}"
        if exists(hi) => shll(hi, u, Dd, d(Mm));
}

aliases! { as_a32:
    "1111 001u 1D hhh000 ddd0 1010 00M1 mmmm" "vmovl{c}.{s|u:u}{shifted_bits:h} q{u:Dd}, d{u:Mm}" if by_zero(h);
}

fn exists(shift: Shift) -> bool {
    shift.exists()
}

fn shifts(shift: Shift, numbers: u32) -> bool {
    shift.exists() && even(shift.shape.q, numbers)
}

fn by_zero(top: u32) -> bool {
    top.is_power_of_two()
}

/// Of each lane, from the top of the immediate.
pub(in crate::aarch32::simd_fp) fn lane_bits(top: u32) -> i64 {
    Shift::from_field(Bits { value: top << 3, width: 7 }).shape.size.bits().into()
}
