//! Other ways to write one instruction, which GNU as reads but objdump never prints.

use crate::aarch32::simd_fp::*;

orrery_isa::aliases! { as_a32:
    "1111 0010 0D10 nnnn dddd 0001 NqM1 mmmm" "vmov{c} {v:q,Dd}, {v:q,Mm}" if equal(Nn, Mm);
    "1111 001u 0Dzz nnnn dddd 0011 NqMe mmmm" "vcl{t|e:e}{c}.{s|u:u}{bits:z} {v:q,Dd}, {v:q,Mm}, {v:q,Nn}" if narrow(z);
    "1111 0011 0Dt0 nnnn dddd 1110 NqMa mmmm" "v{|a:a}cl{e|t:t}{c}.f32 {v:q,Dd}, {v:q,Mm}, {v:q,Nn}";
    "1111 0010 1D hhhiii dddd 0101 LqM1 mmmm" "vshl{c}.i{shifted_bits:Lh} {v:q,Dd}, {v:q,Mm}, #{left:Lhi}" if is_sized(Lh);
    "1111 001i 1D00 0iii dddd 1110 0q01 iiii" "vmov{c}.i32 {v:q,Dd}, #{four_bytes:i}";
    "1111 0010 1D00 0000 dddd 0000 0q01 0000" "vmov{c}.f32 {v:q,Dd}, #{float_zero}";
    "1111 0010 1D11 nnnn dddd iii0 NqM0 mmmm" "vext{c}.16 {v:q,Dd}, {v:q,Nn}, {v:q,Mm}, #{u:i}";
    "1111 0010 1D11 nnnn dddd ii00 NqM0 mmmm" "vext{c}.32 {v:q,Dd}, {v:q,Nn}, {v:q,Mm}, #{u:i}";
    "1111 0010 1D11 nnnn dddd i000 NqM0 mmmm" "vext{c}.64 {v:q,Dd}, {v:q,Nn}, {v:q,Mm}, #{u:i}";
    "1111 0011 1D11 1010 dddd 0000 10M0 mmmm" "vzip{c}.32 d{u:Dd}, d{u:Mm}";
    "1111 0011 1D11 1010 dddd 0000 10M0 mmmm" "vuzp{c}.32 d{u:Dd}, d{u:Mm}";
}

fn equal(n: u8, m: u8) -> bool {
    n == m
}

fn is_sized(top: u8) -> bool {
    top != 0
}
