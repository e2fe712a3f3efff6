//! Conditional selection and comparison.

use orrery_isa::{Binary, Step, Width, aliases, instructions};

use crate::Arm;
use crate::a64::{ArmOps, Reg};
use crate::flags::{Cond, Flags, holds};

instructions! { Arm;
    Alu "s v 0 11010100 mmmmm cccc 0 o nnnnn ddddd"
        "{csel|csinc|csinv|csneg:vo} {r:s,d}, {r:s,n}, {r:s,m}, {cond:c}" => select(s, v, o, d, n, m, c);
    Alu "s o 1 11010010 mmmmm cccc 00 nnnnn 0 ffff" "{ccmn|ccmp:o} {r:s,n}, {r:s,m}, #{hex:f}, {cond:c}"
        => compare_register(s, o, n, m, f, c);
    Alu "s o 1 11010010 iiiii cccc 10 nnnnn 0 ffff" "{ccmn|ccmp:o} {r:s,n}, #{hex:i}, #{hex:f}, {cond:c}"
        => compare_immediate(s, o, n, i, f, c);
}

aliases! {
    "s 0 0 11010100 11111 cccc 0 1 11111 ddddd" "cset {r:s,d}, {opposite:c}" if has_opposite(c);
    "s 1 0 11010100 11111 cccc 0 0 11111 ddddd" "csetm {r:s,d}, {opposite:c}" if has_opposite(c);
    "s v 0 11010100 mmmmm cccc 0 o nnnnn ddddd" "{|cinc|cinv|cneg:vo} {r:s,d}, {r:s,n}, {opposite:c}"
        if modifies_one_register(vo, n, m, c);
}

fn has_opposite(cond: u32) -> bool {
    cond < 14
}

fn modifies_one_register(op: u32, n: Reg, m: Reg, cond: u32) -> bool {
    op != 0 && n == m && has_opposite(cond)
}

fn select<E: ArmOps>(
    e: &mut E,
    width: Width,
    invert: bool,
    increment: bool,
    d: Reg,
    n: Reg,
    m: Reg,
    cond: Cond,
) -> Step {
    let (yes, no) = (n.read(e), m.read(e));
    let no = match (invert, increment) {
        (false, false) => e.and(no, width.mask()),
        (false, true) => e.binary(Binary::Add, width, no, 1),
        (true, false) => e.binary(Binary::Xor, width, no, u64::MAX),
        (true, true) => e.binary(Binary::Sub, width, 0, no),
    };
    let (yes, condition) = (e.and(yes, width.mask()), holds(e, cond));
    let result = e.select(condition, yes, no);
    d.write(e, result);
    Ok(())
}

fn compare_register<E: ArmOps>(
    e: &mut E,
    width: Width,
    subtract: bool,
    n: Reg,
    m: Reg,
    nzcv: u32,
    cond: Cond,
) -> Step {
    let (a, b) = (n.read(e), m.read(e));
    if subtract { Flags::Sub(width, a, b) } else { Flags::Add(width, a, b) }.set_if(e, cond, nzcv);
    Ok(())
}

fn compare_immediate<E: ArmOps>(
    e: &mut E,
    width: Width,
    subtract: bool,
    n: Reg,
    b: u32,
    nzcv: u32,
    cond: Cond,
) -> Step {
    let a = n.read(e);
    let flags = if subtract { Flags::SubImmediate(width, a, b) } else { Flags::AddImmediate(width, a, b) };
    flags.set_if(e, cond, nzcv);
    Ok(())
}
