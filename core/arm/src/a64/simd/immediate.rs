//! Advanced SIMD modified immediate.

use orrery_isa::{Size, Step, instructions};

use super::*;

instructions! { Arm;
    Vector "0qo 0111100000 iii 0ss0 01 iiiii ddddd" "{movi|mvni:o} v{u:d}.{2s|4s:q}, #{byte:i}{lsl8:s}"
        => shifted({Size::B4}, {false}, q, o, s, i, d);
    Vector "0qo 0111100000 iii 0ss1 01 iiiii ddddd" "{orr|bic:o} v{u:d}.{2s|4s:q}, #{byte:i}{lsl8:s}"
        => shifted({Size::B4}, {true}, q, o, s, i, d);
    Vector "0qo 0111100000 iii 10s0 01 iiiii ddddd" "{movi|mvni:o} v{u:d}.{4h|8h:q}, #{byte:i}{lsl8:s}"
        => shifted({Size::B2}, {false}, q, o, s, i, d);
    Vector "0qo 0111100000 iii 10s1 01 iiiii ddddd" "{orr|bic:o} v{u:d}.{4h|8h:q}, #{byte:i}{lsl8:s}"
        => shifted({Size::B2}, {true}, q, o, s, i, d);
    Vector "0qo 0111100000 iii 110s 01 iiiii ddddd" "{movi|mvni:o} v{u:d}.{2s|4s:q}, #{byte:i}, msl #{8|16:s}"
        => shifting_ones(q, o, s, i, d);
    Vector "0q0 0111100000 iii 1110 01 iiiii ddddd" "movi {v:d,q}, #{byte:i}{no_shift}" => fill(q, i, d);
    Vector "0q1 0111100000 iii 1110 01 iiiii ddddd" "movi {d|v:q}{u:d}{|.2d:q}, #{byte_mask:i}" => fill_mask(q, i, d);
    Vector "0q0 0111100000 iii 1111 01 iiiii ddddd" "fmov v{u:d}.{2s|4s:q}, #{vector_float:i}" => fmov({Size::B4}, q, i, d);
    Vector "011 0111100000 iii 1111 01 iiiii ddddd" "fmov v{u:d}.2d, #{vector_float:i}" => fmov({Size::B8}, {true}, i, d);
}

/// A byte of ones for each set bit.
pub(super) fn byte_mask(bits: u8) -> u64 {
    u64::from_le_bytes(std::array::from_fn(|index| (bits >> index & 1).wrapping_neg()))
}

/// The manual's VFPExpandImm: a sign, three bits of exponent and four of fraction.
pub(crate) fn expand_float(immediate: u8) -> f64 {
    let exponent = (1023 - 3 + u64::from(immediate >> 4 & 7 ^ 4)) << 52;
    f64::from_bits(u64::from(immediate >> 7) << 63 | exponent | u64::from(immediate & 15) << 48)
}

fn fill<E: ArmOps>(e: &mut E, shape: Shape, value: u64, d: u8) -> Step {
    require_fp(e)?;
    let half = u128::from(shape.lanes(true).repeat(value));
    let value = e.vector_constant(if shape.q { half << 64 | half } else { half });
    write_all(e, d, value);
    Ok(())
}

fn shifted<E: ArmOps>(
    e: &mut E,
    size: Size,
    combine: bool,
    q: bool,
    invert: bool,
    bytes: u32,
    value: u64,
    d: u8,
) -> Step {
    let (shape, value) = (Shape::vector(size, q), value << (8 * bytes));
    if !combine {
        return fill(e, shape, if invert { !value } else { value }, d);
    }
    require_fp(e)?;
    let lanes = shape.lanes(true);
    let (old, value) = (read(e, d), lanes.splat(e, value));
    let result = if invert { lanes.and_not(e, old, value) } else { lanes.or(e, old, value) };
    write(e, shape, d, result);
    Ok(())
}

fn shifting_ones<E: ArmOps>(e: &mut E, q: bool, invert: bool, twice: bool, value: u64, d: u8) -> Step {
    let inverse = !value << if twice { 16 } else { 8 };
    fill(e, Shape::vector(Size::B4, q), if invert { inverse } else { !inverse }, d)
}

fn fill_mask<E: ArmOps>(e: &mut E, q: bool, bits: u8, d: u8) -> Step {
    fill(e, Shape::vector(Size::B8, q), byte_mask(bits), d)
}

fn fmov<E: ArmOps>(e: &mut E, size: Size, q: bool, immediate: u8, d: u8) -> Step {
    let value = expand_float(immediate);
    let bits = if size == Size::B4 { (value as f32).to_bits().into() } else { value.to_bits() };
    fill(e, Shape::vector(size, q), bits, d)
}
