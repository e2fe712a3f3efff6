//! Loads and stores of one or two SIMD&FP registers.

use orrery_isa::{Size, Step, instructions};

use super::*;
use crate::a64::{Extend, Reg, RegOrSp, access, base_address, register_offset};

instructions! { Arm;
    FloatLoad "zz 111 1 01 h1 iiiiiiiiiiii nnnnn ttttt" "ldr {scalar:t,hz}, [{xsp:n}{scaled:i,hz}]" if sized(hz)
        => scaled({Load}, hz, t, n, i);
    Store "zz 111 1 01 h0 iiiiiiiiiiii nnnnn ttttt" "str {scalar:t,hz}, [{xsp:n}{scaled:i,hz}]" if sized(hz)
        => scaled({Store}, hz, t, n, i);
    FloatLoad "zz 111 1 00 h1 0 iiiiiiiii 00 nnnnn ttttt" "ldur {scalar:t,hz}, [{xsp:n}{unscaled:i}]" if sized(hz)
        => single({Load}, {false}, {true}, hz, t, n, i);
    Store "zz 111 1 00 h0 0 iiiiiiiii 00 nnnnn ttttt" "stur {scalar:t,hz}, [{xsp:n}{unscaled:i}]" if sized(hz)
        => single({Store}, {false}, {true}, hz, t, n, i);
    FloatLoad "zz 111 1 00 h1 0 iiiiiiiii p1 nnnnn ttttt" "ldr {scalar:t,hz}, [{xsp:n}{]|:p}, #{i:i}{|]!:p}" if sized(hz)
        => single({Load}, {true}, p, hz, t, n, i);
    Store "zz 111 1 00 h0 0 iiiiiiiii p1 nnnnn ttttt" "str {scalar:t,hz}, [{xsp:n}{]|:p}, #{i:i}{|]!:p}" if sized(hz)
        => single({Store}, {true}, p, hz, t, n, i);
    FloatLoad "zz 111 1 00 h1 1 mmmmm ooo s 10 nnnnn ttttt" "ldr {scalar:t,hz}, [{xsp:n}, {index:m,o,s,hz}]" if indexes(hz, o)
        => indexed({Load}, hz, t, n, m, o, s);
    Store "zz 111 1 00 h0 1 mmmmm ooo s 10 nnnnn ttttt" "str {scalar:t,hz}, [{xsp:n}, {index:m,o,s,hz}]" if indexes(hz, o)
        => indexed({Store}, hz, t, n, m, o, s);
    FloatLoad "zz 011 1 00 iiiiiiiiiiiiiiiiiii ttttt" "ldr {s|d|q:z}{u:t}, {label:i}" if sdq(z) => literal(z, t, i);

    LoadMultiple "zz 101 1 0 p0 1 iiiiiii uuuuu nnnnn ttttt" "ld{n|:p}p {s|d|q:z}{u:t}, {s|d|q:z}{u:u}, [{xsp:n}{pair_scaled:i,z}]"
        if sdq(z) => pair({Load}, {false}, {true}, z, t, u, n, i);
    StoreMultiple "zz 101 1 0 p0 0 iiiiiii uuuuu nnnnn ttttt" "st{n|:p}p {s|d|q:z}{u:t}, {s|d|q:z}{u:u}, [{xsp:n}{pair_scaled:i,z}]"
        if sdq(z) => pair({Store}, {false}, {true}, z, t, u, n, i);
    LoadMultiple "zz 101 1 0 p1 1 iiiiiii uuuuu nnnnn ttttt"
        "ldp {s|d|q:z}{u:t}, {s|d|q:z}{u:u}, [{xsp:n}{]|:p}, #{pair_index:i,z}{|]!:p}"
        if sdq(z) => pair({Load}, {true}, p, z, t, u, n, i);
    StoreMultiple "zz 101 1 0 p1 0 iiiiiii uuuuu nnnnn ttttt"
        "stp {s|d|q:z}{u:t}, {s|d|q:z}{u:u}, [{xsp:n}{]|:p}, #{pair_index:i,z}{|]!:p}"
        if sdq(z) => pair({Store}, {true}, p, z, t, u, n, i);
}

#[derive(Clone, Copy)]
enum Direction {
    Load,
    Store,
}

use Direction::{Load, Store};

fn sized(log2: u32) -> bool {
    log2 <= 4
}

/// An index register is a word or a doubleword.
fn indexes(log2: u32, option: u32) -> bool {
    sized(log2) && option & 2 != 0
}

fn sdq(opc: u32) -> bool {
    opc < 3
}

#[inline(always)]
fn transfer<E: ArmOps>(e: &mut E, direction: Direction, size: Size, t: Vreg, address: E::Int) -> Step {
    match direction {
        Load => e.load_vector(access(e, size), address).map(|value| write_all(e, t, value)),
        Store => {
            let value = read(e, t);
            e.store_vector(access(e, size), address, value)
        }
    }
}

fn single<E: ArmOps>(
    e: &mut E,
    direction: Direction,
    write_back: bool,
    pre: bool,
    size: Size,
    t: Vreg,
    n: RegOrSp,
    offset: i64,
) -> Step {
    require_fp(e)?;
    let base = base_address(e, n)?;
    let moved = e.add(base, offset as u64);
    transfer(e, direction, size, t, if pre { moved } else { base })?;
    if write_back {
        n.write(e, moved);
    }
    Ok(())
}

fn scaled<E: ArmOps>(e: &mut E, direction: Direction, size: Size, t: Vreg, n: RegOrSp, offset: u32) -> Step {
    single(e, direction, false, true, size, t, n, i64::from(offset) << size.log2())
}

fn indexed<E: ArmOps>(
    e: &mut E,
    direction: Direction,
    size: Size,
    t: Vreg,
    n: RegOrSp,
    m: Reg,
    extend: Extend,
    scaled: bool,
) -> Step {
    require_fp(e)?;
    let (base, offset) = (base_address(e, n)?, register_offset(e, m, extend, scaled, size));
    let address = e.add(base, offset);
    transfer(e, direction, size, t, address)
}

fn literal<E: ArmOps>(e: &mut E, opc: u32, t: Vreg, words: i64) -> Step {
    require_fp(e)?;
    let address = e.relative(4 * words);
    transfer(e, Load, Size::from_log2(opc + 2), t, address)
}

fn pair<E: ArmOps>(
    e: &mut E,
    direction: Direction,
    write_back: bool,
    pre: bool,
    opc: u32,
    t: Vreg,
    u: Vreg,
    n: RegOrSp,
    offset: i64,
) -> Step {
    require_fp(e)?;
    let (size, base) = (Size::from_log2(opc + 2), base_address(e, n)?);
    let moved = e.add(base, (offset << size.log2()) as u64);
    let first = if pre { moved } else { base };
    let second = e.add(first, size.bytes());
    match direction {
        Load => {
            let values = (e.load_vector(access(e, size), first)?, e.load_vector(access(e, size), second)?);
            write_all(e, t, values.0);
            write_all(e, u, values.1);
        }
        Store => {
            transfer(e, Store, size, t, first)?;
            transfer(e, Store, size, u, second)?;
        }
    }
    if write_back {
        n.write(e, moved);
    }
    Ok(())
}
