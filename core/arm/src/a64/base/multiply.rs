//! Multiplication and division.

use orrery_isa::Width::{W32, W64};
use orrery_isa::{Binary, Size, Step, Width, aliases, instructions};

use crate::Arm;
use crate::a64::{ArmOps, Reg};

instructions! { Arm;
    Multiply   "0 00 11011 000 mmmmm o aaaaa nnnnn ddddd" "{madd|msub:o} {w:d}, {w:n}, {w:m}, {w:a}"
        => multiply_add({W32}, o, d, n, m, a);
    Multiply64 "1 00 11011 000 mmmmm o aaaaa nnnnn ddddd" "{madd|msub:o} {x:d}, {x:n}, {x:m}, {x:a}"
        => multiply_add({W64}, o, d, n, m, a);
    Multiply   "1 00 11011 u01 mmmmm o aaaaa nnnnn ddddd" "{s|u:u}{maddl|msubl:o} {x:d}, {w:n}, {w:m}, {x:a}"
        => multiply_add_long(u, o, d, n, m, a);
    Multiply64 "1 00 11011 010 mmmmm 0 +++++ nnnnn ddddd" "smulh {x:d}, {x:n}, {x:m}"
        => binary({Binary::MulHighSigned}, {W64}, d, n, m);
    Multiply64 "1 00 11011 110 mmmmm 0 +++++ nnnnn ddddd" "umulh {x:d}, {x:n}, {x:m}"
        => binary({Binary::MulHigh}, {W64}, d, n, m);

    Divide   "0 0 0 11010110 mmmmm 000010 nnnnn ddddd" "udiv {w:d}, {w:n}, {w:m}" => binary({Binary::Div}, {W32}, d, n, m);
    Divide64 "1 0 0 11010110 mmmmm 000010 nnnnn ddddd" "udiv {x:d}, {x:n}, {x:m}" => binary({Binary::Div}, {W64}, d, n, m);
    Divide   "0 0 0 11010110 mmmmm 000011 nnnnn ddddd" "sdiv {w:d}, {w:n}, {w:m}"
        => binary({Binary::DivSigned}, {W32}, d, n, m);
    Divide64 "1 0 0 11010110 mmmmm 000011 nnnnn ddddd" "sdiv {x:d}, {x:n}, {x:m}"
        => binary({Binary::DivSigned}, {W64}, d, n, m);
}

aliases! {
    "s 00 11011 000 mmmmm o 11111 nnnnn ddddd" "{mul|mneg:o} {r:s,d}, {r:s,n}, {r:s,m}";
    "1 00 11011 u01 mmmmm o 11111 nnnnn ddddd" "{s|u:u}{mull|mnegl:o} {x:d}, {w:n}, {w:m}";
}

#[inline(always)]
fn binary<E: ArmOps>(e: &mut E, op: Binary, width: Width, d: Reg, n: Reg, m: Reg) -> Step {
    let (a, b) = (n.read(e), m.read(e));
    let result = e.binary(op, width, a, b);
    d.write(e, result);
    Ok(())
}

#[inline(always)]
fn accumulate<E: ArmOps>(e: &mut E, width: Width, subtract: bool, d: Reg, a: Reg, product: E::Int) -> Step {
    let addend = a.read(e);
    let result = e.binary(if subtract { Binary::Sub } else { Binary::Add }, width, addend, product);
    d.write(e, result);
    Ok(())
}

#[inline(always)]
fn multiply_add<E: ArmOps>(e: &mut E, width: Width, subtract: bool, d: Reg, n: Reg, m: Reg, a: Reg) -> Step {
    let (x, y) = (n.read(e), m.read(e));
    let product = e.binary(Binary::Mul, width, x, y);
    accumulate(e, width, subtract, d, a, product)
}

fn multiply_add_long<E: ArmOps>(
    e: &mut E,
    unsigned: bool,
    subtract: bool,
    d: Reg,
    n: Reg,
    m: Reg,
    a: Reg,
) -> Step {
    let [x, y] = [n.read(e), m.read(e)].map(|value| e.extend(value, Size::B4, !unsigned));
    let product = e.mul(x, y);
    accumulate(e, W64, subtract, d, a, product)
}
