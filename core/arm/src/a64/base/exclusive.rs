//! Exclusive and ordered loads and stores. Each must be aligned, whatever SCTLR says.

use orrery_isa::{Access, Size, Step, VectorOp, instructions};
use orrery_memory::AccessKind;

use super::load_store::Transfer;
use crate::Arm;
use crate::a64::{ArmOps, Reg, RegOrSp, access, base_address};
use crate::ops::clrex;
use crate::slots::MONITOR;

instructions! { Arm;
    Load  "zz 001000 0 1 0 +++++ a +++++ nnnnn ttttt" "ld{|a:a}xr{b|h||:z} {data:z,t}, [{xsp:n}{no_offset}]" => ldxr(z, t, n);
    Store "zz 001000 0 0 0 rrrrr a +++++ nnnnn ttttt" "st{|l:a}xr{b|h||:z} {w:r}, {data:z,t}, [{xsp:n}{no_offset}]"
        => stxr(z, r, t, n);
    LoadMultiple  "1s 001000 0 1 1 +++++ a uuuuu nnnnn ttttt" "ld{|a:a}xp {r:s,t}, {r:s,u}, [{xsp:n}{no_offset}]"
        => ldxp(s, t, u, n);
    StoreMultiple "1s 001000 0 0 1 rrrrr a uuuuu nnnnn ttttt" "st{|l:a}xp {w:r}, {r:s,t}, {r:s,u}, [{xsp:n}{no_offset}]"
        => stxp(s, r, t, u, n);
    Nop "1101010100 0 00 011 0011 iiii 010 11111" "clrex #{hex:i}" => clrex();

    Load  "zz 001000 1 1 0 +++++ 1 +++++ nnnnn ttttt" "ldar{b|h||:z} {data:z,t}, [{xsp:n}{no_offset}]"
        => ordered({Transfer::Load}, z, t, n);
    Store "zz 001000 1 0 0 +++++ 1 +++++ nnnnn ttttt" "stlr{b|h||:z} {data:z,t}, [{xsp:n}{no_offset}]"
        => ordered({Transfer::Store}, z, t, n);
}

#[inline(always)]
fn ordered<E: ArmOps>(e: &mut E, transfer: Transfer, size: Size, t: Reg, n: RegOrSp) -> Step {
    let address = base_address(e, n)?;
    transfer.run(e, access(e, size).aligned(true), address, t)
}

fn ldxr<E: ArmOps>(e: &mut E, size: Size, t: Reg, n: RegOrSp) -> Step {
    let address = base_address(e, n)?;
    Transfer::Load.run(e, access(e, size).aligned(true), address, t)?;
    e.set(MONITOR, address);
    Ok(())
}

/// The sizes of one register and of the pair.
fn pair_sizes(wide: bool) -> (Size, Size) {
    if wide { (Size::B8, Size::B16) } else { (Size::B4, Size::B8) }
}

fn ldxp<E: ArmOps>(e: &mut E, wide: bool, t: Reg, u: Reg, n: RegOrSp) -> Step {
    let ((size, both), address) = (pair_sizes(wide), base_address(e, n)?);
    let pair = e.load_vector(access(e, both).aligned(true), address)?;
    let [first, second] = [0, 1].map(|index| e.lane(pair, size, index));
    t.write(e, first);
    u.write(e, second);
    e.set(MONITOR, address);
    Ok(())
}

/// Calls `store` if the monitor allows it.
#[inline(always)]
fn store_exclusive<E: ArmOps>(
    e: &mut E,
    size: Size,
    status: Reg,
    n: RegOrSp,
    store: impl FnOnce(&mut E, Access, E::Int) -> Step,
) -> Step {
    let (access, address, marked) = (access(e, size).aligned(true), base_address(e, n)?, e.get(MONITOR));
    let lost = e.ne(address, marked);
    let failed = e.rarely(lost);
    if failed { e.touch(AccessKind::Write, access, address) } else { store(e, access, address) }?;
    status.write(e, u64::from(failed));
    clrex(e)
}

fn stxr<E: ArmOps>(e: &mut E, size: Size, status: Reg, t: Reg, n: RegOrSp) -> Step {
    store_exclusive(e, size, status, n, |e, access, address| Transfer::Store.run(e, access, address, t))
}

fn stxp<E: ArmOps>(e: &mut E, wide: bool, status: Reg, t: Reg, u: Reg, n: RegOrSp) -> Step {
    let (size, both) = pair_sizes(wide);
    store_exclusive(e, both, status, n, |e, access, address| {
        let [first, second] = [t.read(e), u.read(e)].map(|value| e.vector_from(value));
        let pair = e.vector(VectorOp::Zip { high: false }, size, first, second);
        e.store_vector(access, address, pair)
    })
}
