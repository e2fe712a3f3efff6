//! Moves within the SIMD&FP registers, and between those or FPSCR and the general registers.

use orrery_isa::{Size, Step, VectorOp, instructions};

use crate::aarch32::flags;
use crate::aarch32::simd_fp::*;
use crate::flags::{Cond, Flags};
use crate::float::Shape;
use crate::float::moves::*;
use crate::float::status::{read_fpsr, write_fpsr};
use crate::mode::FPCR_MASK;
use crate::simd::{Lane, Vreg, compute, read_integer, write_all};
use crate::slots::{FPCR, FPSR_CONDITIONS};

instructions! { Arm;
    FloatMove "cccc 1110 1D11 0000 dddd 101z 01M0 mmmm" "vmov{c:c}.f{32|64:z} {f:z,D,d}, {f:z,M,m}"
        => vmov({false}, z, f(z, D, d), f(z, M, m));
    FloatMove "cccc 1110 1D11 0001 dddd 101z 01M0 mmmm" "vneg{c:c}.f{32|64:z} {f:z,D,d}, {f:z,M,m}"
        => vmov({true}, z, f(z, D, d), f(z, M, m));
    FloatMove "cccc 1110 1D11 0000 dddd 101z 11M0 mmmm" "vabs{c:c}.f{32|64:z} {f:z,D,d}, {f:z,M,m}"
        => fabs(z, f(z, D, d), f(z, M, m));
    FloatMove "cccc 1110 1D11 iiii dddd 101z 0000 iiii" "vmov{c:c}.f{32|64:z} {f:z,D,d}, #{float:i}"
        => fmov_immediate(z, f(z, D, d), i);
    FloatMove "1111 1110 0Doo nnnn dddd 101z N0M0 mmmm" "vsel{eq|vs|ge|gt:o}.f{32|64:z} {f:z,D,d}, {f:z,N,n}, {f:z,M,m}"
        => vsel(o, z, f(z, D, d), f(z, N, n), f(z, M, m));

    FloatMove "cccc 1110 0000 nnnn tttt 1010 N001 0000" "vmov{c:c} s{u:nN}, {r:t}" if is_not_pc(t) => from_general(s(nN), t);
    FloatMove "cccc 1110 0001 nnnn tttt 1010 N001 0000" "vmov{c:c} {r:t}, s{u:nN}" if is_not_pc(t) => to_general({true}, t, s(nN));
    FloatMove "cccc 1100 0100 uuuu tttt 1011 00M1 mmmm" "vmov{c:c} d{u:Mm}, {r:t}, {r:u}" if are_sources(t, u)
        => double_from_general(d(Mm), t, u);
    FloatMove "cccc 1100 0101 uuuu tttt 1011 00M1 mmmm" "vmov{c:c} {r:t}, {r:u}, d{u:Mm}" if are_targets(t, u)
        => two_to_general(t, u, low_word(Mm));
    FloatMove "cccc 1100 0100 uuuu tttt 1010 00M1 mmmm" "vmov{c:c} s{u:mM}, {next_single:mM}, {r:t}, {r:u}"
        if are_sources_of_singles(t, u, mM) => singles_from_general(s(mM), t, u);
    FloatMove "cccc 1100 0101 uuuu tttt 1010 00M1 mmmm" "vmov{c:c} {r:t}, {r:u}, s{u:mM}, {next_single:mM}"
        if are_targets_of_singles(t, u, mM) => two_to_general(t, u, s(mM));

    FloatMove "cccc 1110 01i0 dddd tttt 1011 Dii1 0000" "vmov{c:c}.8 d{u:Dd}[{u:i}], {r:t}" if is_not_pc(t)
        => from_general(lane({Size::B1}, Dd, i), t);
    FloatMove "cccc 1110 00i0 dddd tttt 1011 Di11 0000" "vmov{c:c}.16 d{u:Dd}[{u:i}], {r:t}" if is_not_pc(t)
        => from_general(lane({Size::B2}, Dd, i), t);
    FloatMove "cccc 1110 00i0 dddd tttt 1011 D001 0000" "vmov{c:c}.32 d{u:Dd}[{u:i}], {r:t}" if is_not_pc(t)
        => from_general(lane({Size::B4}, Dd, i), t);
    FloatMove "cccc 1110 u1i1 nnnn tttt 1011 Nii1 0000" "vmov{c:c}.{s|u:u}8 {r:t}, d{u:Nn}[{u:i}]" if is_not_pc(t)
        => to_general(u, t, lane({Size::B1}, Nn, i));
    FloatMove "cccc 1110 u0i1 nnnn tttt 1011 Ni11 0000" "vmov{c:c}.{s|u:u}16 {r:t}, d{u:Nn}[{u:i}]" if is_not_pc(t)
        => to_general(u, t, lane({Size::B2}, Nn, i));
    FloatMove "cccc 1110 00i1 nnnn tttt 1011 N001 0000" "vmov{c:c}.32 {r:t}, d{u:Nn}[{u:i}]" if is_not_pc(t)
        => to_general({true}, t, lane({Size::B4}, Nn, i));
    FloatMove "cccc 1110 1zq0 dddd tttt 1011 D0z1 0000" "vdup{c:c}.{32|16|8:z} {v:q,Dd}, {r:t}" if duplicates(z, q, d, t)
        => vdup(z, v(q, Dd), t);

    System "cccc 1110 1111 0001 tttt 1010 0001 0000" "vmrs{c:c} {r:t}, fpscr" => vmrs(t);
    Alu overrides "cccc 1110 1111 0001 1111 1010 0001 0000" "vmrs{c:c} {apsr_nzcv}, fpscr" => vmrs_flags();
    System "cccc 1110 1110 0001 tttt 1010 0001 0000" "vmsr{c:c} fpscr, {r:t}" if is_not_pc(t) => vmsr(t);
}

fn are_sources(t: u8, u: u8) -> bool {
    is_not_pc(t) && is_not_pc(u)
}

fn are_targets(t: u8, u: u8) -> bool {
    are_sources(t, u) && t != u
}

fn are_sources_of_singles(t: u8, u: u8, first: u8) -> bool {
    are_sources(t, u) && first < 31
}

fn are_targets_of_singles(t: u8, u: u8, first: u8) -> bool {
    are_targets(t, u) && first < 31
}

fn duplicates(halvings: u8, quad: bool, d: u32, t: u8) -> bool {
    halvings < 3 && even(quad, d) && is_not_pc(t)
}

fn lane(size: Size, number: u8, index: u8) -> Vreg {
    d(number).lane(Lane { size, index })
}

fn low_word(number: u8) -> Vreg {
    lane(Size::B4, number, 0)
}

fn vmov<E: ArmOps>(e: &mut E, negate: bool, shape: Shape, d: Vreg, m: Vreg) -> Step {
    compute(e, d, [m], |e, [a]| shape.negate_if(e, negate, a))
}

fn vsel<E: ArmOps>(e: &mut E, choice: u8, shape: Shape, d: Vreg, n: Vreg, m: Vreg) -> Step {
    let held = flags::holds(e, Cond([0b0000, 0b0110, 0b1010, 0b1100][usize::from(choice)]));
    select(e, held, shape, d, n, m)
}

fn vector_of<E: ArmOps>(e: &mut E, t: R) -> E::Vector {
    let value = t.read(e);
    e.vector_from(value)
}

fn from_general<E: ArmOps>(e: &mut E, d: Vreg, t: R) -> Step {
    compute(e, d, [], |e, []| vector_of(e, t))
}

fn singles_from_general<E: ArmOps>(e: &mut E, first: Vreg, t: R, u: R) -> Step {
    from_general(e, first, t)?;
    from_general(e, first.after(1), u)
}

fn double_from_general<E: ArmOps>(e: &mut E, d: Vreg, t: R, u: R) -> Step {
    compute(e, d, [], |e, []| {
        let (low, high) = (vector_of(e, t), vector_of(e, u));
        e.vector(VectorOp::Zip { high: false }, Size::B4, low, high)
    })
}

fn to_general<E: ArmOps>(e: &mut E, unsigned: bool, t: R, n: Vreg) -> Step {
    require_fp(e)?;
    let mut value = read_integer(e, n);
    if !unsigned {
        let extended = e.extend(value, n.lane.size, true);
        value = e.extend(extended, Size::B4, false);
    }
    t.write(e, value);
    Ok(())
}

fn two_to_general<E: ArmOps>(e: &mut E, t: R, u: R, first: Vreg) -> Step {
    to_general(e, true, t, first)?;
    to_general(e, true, u, first.after(1))
}

fn vdup<E: ArmOps>(e: &mut E, halvings: u32, d: Vreg, t: R) -> Step {
    require_fp(e)?;
    let first = vector_of(e, t);
    let all = e.vector(VectorOp::Broadcast(0), Size::from_log2(2 - halvings), first, first);
    write_all(e, d, all);
    Ok(())
}

fn vmrs<E: ArmOps>(e: &mut E, t: R) -> Step {
    require_fp(e)?;
    let (status, control) = (read_fpsr(e), e.get(FPCR));
    let value = e.or(status, control);
    t.write(e, value);
    Ok(())
}

fn vmrs_flags<E: ArmOps>(e: &mut E) -> Step {
    require_fp(e)?;
    let conditions = e.get(FPSR_CONDITIONS);
    let nzcv = e.shr(conditions, 28);
    flags::set(e, Flags::Nzcv(nzcv));
    Ok(())
}

/// The controls are part of the mode, so only the interpreter changes them.
fn vmsr<E: ArmOps>(e: &mut E, t: R) -> Step {
    require_fp(e)?;
    let (old, new) = (e.get(FPCR), t.read(e));
    let difference = e.xor(old, new);
    let changes = e.any_bits(difference, FPCR_MASK);
    if e.rarely(changes) {
        let control = e.known(new).unwrap_or_default();
        e.system(|arm, _| {
            arm.set_fpcr(control as u32);
            Ok(0)
        })?;
    }
    write_fpsr(e, new);
    Ok(())
}
