//! Vectors made from eight bits of an instruction.

use orrery_isa::{Size, Step};

use super::*;

/// A byte of ones for each set bit.
pub(crate) fn byte_mask(bits: u8) -> u64 {
    u64::from_le_bytes(std::array::from_fn(|index| (bits >> index & 1).wrapping_neg()))
}

/// The manual's VFPExpandImm: a sign, three bits of exponent and four of fraction.
pub(crate) fn expand_float(immediate: u8) -> f64 {
    let exponent = (1023 - 3 + u64::from(immediate >> 4 & 7 ^ 4)) << 52;
    f64::from_bits(u64::from(immediate >> 7) << 63 | exponent | u64::from(immediate & 15) << 48)
}

pub(crate) fn fill<E: ArmOps>(e: &mut E, shape: Shape, value: u64, d: Vreg) -> Step {
    require_fp(e)?;
    let half = u128::from(shape.lanes(true).repeat(value));
    let value = e.vector_constant(if shape.q { half << 64 | half } else { half });
    write_all(e, d, value);
    Ok(())
}

pub(crate) fn shifted<E: ArmOps>(
    e: &mut E,
    size: Size,
    combine: bool,
    q: bool,
    invert: bool,
    bytes: u32,
    value: u64,
    d: Vreg,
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

pub(crate) fn shifting_ones<E: ArmOps>(
    e: &mut E,
    q: bool,
    invert: bool,
    twice: bool,
    value: u64,
    d: Vreg,
) -> Step {
    let inverse = !value << if twice { 16 } else { 8 };
    fill(e, Shape::vector(Size::B4, q), if invert { inverse } else { !inverse }, d)
}

pub(crate) fn fill_mask<E: ArmOps>(e: &mut E, q: bool, bits: u8, d: Vreg) -> Step {
    fill(e, Shape::vector(Size::B8, q), byte_mask(bits), d)
}

pub(crate) fn fmov<E: ArmOps>(e: &mut E, size: Size, q: bool, immediate: u8, d: Vreg) -> Step {
    let value = expand_float(immediate);
    let bits = if size == Size::B4 { (value as f32).to_bits().into() } else { value.to_bits() };
    fill(e, Shape::vector(size, q), bits, d)
}
