//! Advanced SIMD copy: between lanes, and to and from the general registers.

use orrery_isa::{Size, Step, VectorOp, aliases, instructions};

use super::*;
use crate::a64::Reg;

instructions! { Arm;
    Vector "0q0 01110000 iiiii 0 0000 1 nnnnn ddddd" "dup {lanes:d,i,q}, {lane:n,i}" if fills(q, i) => dup({false}, q, i, d, n);
    Vector "010 11110000 iiiii 0 0000 1 nnnnn ddddd" "mov {one_lane:d,i}, {lane:n,i}" if exists(i) => dup({true}, {true}, i, d, n);
    FloatMove "0q0 01110000 iiiii 0 0001 1 nnnnn ddddd" "dup {lanes:d,i,q}, {lane_r:n,i}" if fills(q, i) => dup_general(q, i, d, n);
    FloatMove "0q0 01110000 iiiii 0 0101 1 nnnnn ddddd" "smov {r:q,d}, {lane:n,i}" if extends(q, i) => smov(q, i, d, n);
    FloatMove "0q0 01110000 iiiii 0 0111 1 nnnnn ddddd" "umov {r:q,d}, {lane:n,i}" if suits(q, i) => umov(i, d, n);
    FloatMove "010 01110000 iiiii 0 0011 1 nnnnn ddddd" "mov {lane:d,i}, {lane_r:n,i}" if exists(i) => ins_general(i, d, n);
    Vector "011 01110000 iiiii 0 jjjj 1 nnnnn ddddd" "mov {lane:d,i}, {other_lane:n,i,j}" if exists(i) => ins(i, j, d, n);
}

aliases! {
    "0q0 01110000 iiiii 0 0111 1 nnnnn ddddd" "mov {r:q,d}, {lane:n,i}" if whole_register(i);
}

fn exists(lane: Lane) -> bool {
    lane.size <= Size::B8
}

fn fills(q: bool, lane: Lane) -> bool {
    lane.size < Shape::vector(lane.size, q).extent()
}

fn extends(wide: bool, lane: Lane) -> bool {
    lane.size < if wide { Size::B8 } else { Size::B4 }
}

fn suits(wide: bool, lane: Lane) -> bool {
    exists(lane) && wide == (lane.size == Size::B8)
}

fn whole_register(lane: Lane) -> bool {
    lane.size >= Size::B4
}

fn dup<E: ArmOps>(e: &mut E, scalar: bool, q: bool, lane: Lane, d: Vreg, n: Vreg) -> Step {
    require_fp(e)?;
    let value = broadcast(e, n.lane(lane));
    write(e, Shape { size: lane.size, q, scalar }, d, value);
    Ok(())
}

fn dup_general<E: ArmOps>(e: &mut E, q: bool, Lane { size, .. }: Lane, d: Vreg, n: Reg) -> Step {
    require_fp(e)?;
    let value = n.read(e);
    let first = e.vector_from(value);
    let all = e.vector(VectorOp::Broadcast(0), size, first, first);
    write(e, Shape::vector(size, q), d, all);
    Ok(())
}

fn smov<E: ArmOps>(e: &mut E, wide: bool, lane: Lane, d: Reg, n: Vreg) -> Step {
    require_fp(e)?;
    let value = read_integer(e, n.lane(lane));
    let extended = e.extend(value, lane.size, true);
    let result = e.extend(extended, if wide { Size::B8 } else { Size::B4 }, false);
    d.write(e, result);
    Ok(())
}

fn umov<E: ArmOps>(e: &mut E, lane: Lane, d: Reg, n: Vreg) -> Step {
    require_fp(e)?;
    let value = read_integer(e, n.lane(lane));
    d.write(e, value);
    Ok(())
}

fn ins_general<E: ArmOps>(e: &mut E, lane: Lane, d: Vreg, n: Reg) -> Step {
    require_fp(e)?;
    let value = n.read(e);
    let first = e.vector_from(value);
    write_all(e, d.lane(lane), first);
    Ok(())
}

fn ins<E: ArmOps>(e: &mut E, lane: Lane, from_byte: u8, d: Vreg, n: Vreg) -> Step {
    require_fp(e)?;
    let value = read(e, n.lane(lane.at_byte(from_byte)));
    write_all(e, d.lane(lane), value);
    Ok(())
}
