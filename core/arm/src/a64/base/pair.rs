//! Loads and stores of two general registers.

use orrery_isa::{Size, Step, instructions};

use super::load_store::Indexing::{self, Offset, Post, Pre};
use crate::Arm;
use crate::a64::{ArmOps, Reg, RegOrSp, access};

instructions! { Arm;
    Store "s0 101 0 0 a0 0 iiiiiii uuuuu nnnnn ttttt" "{stnp|stp:a} {r:s,t}, {r:s,u}, [{xsp:n}{pair_scaled:i,s}]"
        => stp({Offset}, s, t, u, n, i);
    Store "s0 101 0 0 01 0 iiiiiii uuuuu nnnnn ttttt" "stp {r:s,t}, {r:s,u}, [{xsp:n}], #{pair_index:i,s}"
        => stp({Post}, s, t, u, n, i);
    Store "s0 101 0 0 11 0 iiiiiii uuuuu nnnnn ttttt" "stp {r:s,t}, {r:s,u}, [{xsp:n}, #{pair_index:i,s}]!"
        => stp({Pre}, s, t, u, n, i);

    LoadMultiple "s0 101 0 0 a0 1 iiiiiii uuuuu nnnnn ttttt"
        "{ldnp|ldp:a} {r:s,t}, {r:s,u}, [{xsp:n}{pair_scaled:i,s}]" => ldp({Offset}, s, {false}, t, u, n, i);
    LoadMultiple "s0 101 0 0 01 1 iiiiiii uuuuu nnnnn ttttt"
        "ldp {r:s,t}, {r:s,u}, [{xsp:n}], #{pair_index:i,s}" => ldp({Post}, s, {false}, t, u, n, i);
    LoadMultiple "s0 101 0 0 11 1 iiiiiii uuuuu nnnnn ttttt"
        "ldp {r:s,t}, {r:s,u}, [{xsp:n}, #{pair_index:i,s}]!" => ldp({Pre}, s, {false}, t, u, n, i);

    LoadMultiple "01 101 0 0 10 1 iiiiiii uuuuu nnnnn ttttt"
        "ldpsw {x:t}, {x:u}, [{xsp:n}{pair_scaled:i}]" => ldp({Offset}, {false}, {true}, t, u, n, i);
    LoadMultiple "01 101 0 0 01 1 iiiiiii uuuuu nnnnn ttttt"
        "ldpsw {x:t}, {x:u}, [{xsp:n}], #{pair_index:i}" => ldp({Post}, {false}, {true}, t, u, n, i);
    LoadMultiple "01 101 0 0 11 1 iiiiiii uuuuu nnnnn ttttt"
        "ldpsw {x:t}, {x:u}, [{xsp:n}, #{pair_index:i}]!" => ldp({Pre}, {false}, {true}, t, u, n, i);
}

#[inline(always)]
fn register_size(wide: bool) -> Size {
    if wide { Size::B8 } else { Size::B4 }
}

#[inline(always)]
fn stp<E: ArmOps>(
    e: &mut E,
    indexing: Indexing,
    wide: bool,
    t: Reg,
    u: Reg,
    n: RegOrSp,
    offset: i64,
) -> Step {
    let access = access(e, register_size(wide));
    indexing.around(e, n, offset << access.size.log2(), |e, address| {
        let (first, second, next) = (t.read(e), u.read(e), e.add(address, access.size.bytes()));
        e.store(access, address, first)?;
        e.store(access, next, second)
    })
}

#[inline(always)]
fn ldp<E: ArmOps>(
    e: &mut E,
    indexing: Indexing,
    wide: bool,
    signed: bool,
    t: Reg,
    u: Reg,
    n: RegOrSp,
    offset: i64,
) -> Step {
    let access = access(e, register_size(wide)).signed(signed);
    indexing.around(e, n, offset << access.size.log2(), |e, address| {
        let next = e.add(address, access.size.bytes());
        let (first, second) = (e.load(access, address)?, e.load(access, next)?);
        t.write(e, first);
        u.write(e, second);
        Ok(())
    })
}
