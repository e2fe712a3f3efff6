//! Rearrangements of lanes: exchange, extract, table lookup and duplicate.

use orrery_isa::{Size, Step, instructions};

use crate::aarch32::simd_fp::*;
use crate::simd::permute::*;
use crate::simd::{Lane, Shape, Vreg, broadcast, compute, read, write_all};

instructions! { Arm;
    Vector "1111 0011 1D11 0010 dddd 0000 0qM0 mmmm" "vswp{c} {v:q,Dd}, {v:q,Mm}" if even(q, dm)
        => exchange({|_, _, second, a, b| if second { a } else { b }}, q, v(q, Dd), v(q, Mm));
    Vector "1111 0011 1D11 zz10 dddd 0000 1qM0 mmmm" "vtrn{c}.{bits:z} {v:q,Dd}, {v:q,Mm}" if bhs(qz, dm)
        => exchange({transpose}, qz, v(q, Dd), v(q, Mm));
    Vector "1111 0011 1D11 zz10 dddd 0001 0qM0 mmmm" "vuzp{c}.{bits:z} {v:q,Dd}, {v:q,Mm}" if four_lanes(qz, dm)
        => exchange({unzip}, qz, v(q, Dd), v(q, Mm));
    Vector "1111 0011 1D11 zz10 dddd 0001 1qM0 mmmm" "vzip{c}.{bits:z} {v:q,Dd}, {v:q,Mm}" if four_lanes(qz, dm)
        => exchange({zip}, qz, v(q, Dd), v(q, Mm));
    Vector "1111 0010 1D11 nnnn dddd iiii NqM0 mmmm" "vext{c}.8 {v:q,Dd}, {v:q,Nn}, {v:q,Mm}, #{u:i}" if inside(q, i, dnm)
        => ext(q, i, v(q, Dd), v(q, Nn), v(q, Mm));
    Vector "1111 0011 1D11 nnnn dddd 10ll NxM0 mmmm" "vtb{l|x:x}{c}.8 d{u:Dd}, {table:Nn,l}, d{u:Mm}" if is_table(Nn, l)
        => lookup({Shape::vector(Size::B1, false)}, x, l, d(Dd), d(Nn), d(Mm));
    Vector "1111 0011 1D11 iii1 dddd 1100 0qM0 mmmm" "vdup{c}.8 {v:q,Dd}, d{u:Mm}[{u:i}]" if even(q, d)
        => vdup({Size::B1}, v(q, Dd), d(Mm), i);
    Vector "1111 0011 1D11 ii10 dddd 1100 0qM0 mmmm" "vdup{c}.16 {v:q,Dd}, d{u:Mm}[{u:i}]" if even(q, d)
        => vdup({Size::B2}, v(q, Dd), d(Mm), i);
    Vector "1111 0011 1D11 i100 dddd 1100 0qM0 mmmm" "vdup{c}.32 {v:q,Dd}, d{u:Mm}[{u:i}]" if even(q, d)
        => vdup({Size::B4}, v(q, Dd), d(Mm), i);
}

fn four_lanes(shape: Shape, numbers: u32) -> bool {
    shape.count() >= 4 && even(shape.q, numbers)
}

fn inside(shape: Shape, index: u32, numbers: u32) -> bool {
    index < shape.count() && even(shape.q, numbers)
}

fn is_table(first: u8, last: u8) -> bool {
    first + last < 32
}

/// Writes both halves of the permutation, over its sources.
fn exchange<E: ArmOps>(e: &mut E, op: Permutation<E>, shape: Shape, d: Vreg, m: Vreg) -> Step {
    require_fp(e)?;
    let (a, b) = (read(e, d), read(e, m));
    let [first, second] = [false, true].map(|second| op(e, shape, second, a, b));
    write_all(e, m, second);
    write_all(e, d, first);
    Ok(())
}

fn vdup<E: ArmOps>(e: &mut E, size: Size, d: Vreg, m: Vreg, index: u8) -> Step {
    compute(e, d, [], |e, []| broadcast(e, m.lane(Lane { size, index })))
}
