//! Advanced SIMD permute, extract and table lookup.

use orrery_isa::{Step, instructions};

use super::*;
use crate::simd::permute::*;
use crate::simd::shape::any;

instructions! { Arm;
    Vector "0q0 01110 zz 0 mmmmm 0 p01 10 nnnnn ddddd" "uzp{1|2:p} {v:d,qz}, {v:n,qz}, {v:m,qz}" if any(qz)
        => permute({unzip}, qz, p, d, n, m);
    Vector "0q0 01110 zz 0 mmmmm 0 p10 10 nnnnn ddddd" "trn{1|2:p} {v:d,qz}, {v:n,qz}, {v:m,qz}" if any(qz)
        => permute({transpose}, qz, p, d, n, m);
    Vector "0q0 01110 zz 0 mmmmm 0 p11 10 nnnnn ddddd" "zip{1|2:p} {v:d,qz}, {v:n,qz}, {v:m,qz}" if any(qz)
        => permute({zip}, qz, p, d, n, m);
    Vector "0q1 01110 00 0 mmmmm 0 iiii 0 nnnnn ddddd" "ext {v:d,q}, {v:n,q}, {v:m,q}, #{u:i}" if inside(q, i)
        => ext(q, i, d, n, m);
    Vector "0q0 01110 00 0 mmmmm 0 ll x 00 nnnnn ddddd" "tb{l|x:x} {v:d,q}, {table:n,l}, {v:m,q}" => lookup(q, x, l, d, n, m);
}

fn inside(shape: Shape, index: u32) -> bool {
    index < shape.count()
}

fn permute<E: ArmOps>(
    e: &mut E,
    op: Permutation<E>,
    shape: Shape,
    second: bool,
    d: Vreg,
    n: Vreg,
    m: Vreg,
) -> Step {
    require_fp(e)?;
    let (a, b) = (read(e, n), read(e, m));
    let result = op(e, shape, second, a, b);
    write(e, shape, d, result);
    Ok(())
}
