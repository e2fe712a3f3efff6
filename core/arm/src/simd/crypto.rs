//! The steps of AES, SHA-1 and SHA-256.

use orrery_isa::{Function, Ops, Size, Step, VectorOp};

use super::*;

const WORDS: Lanes = Lanes { size: Size::B4, signed: false };

pub(crate) fn is_round(function: u32) -> bool {
    function < 3
}

pub(crate) fn aes_round<E: ArmOps>(e: &mut E, inverse: bool, d: Vreg, n: Vreg) -> Step {
    require_fp(e)?;
    let (state, key) = (read(e, d), read(e, n));
    let keyed = WORDS.xor(e, state, key);
    let result = e.vector(VectorOp::AesSubstitute { inverse }, Size::B1, keyed, keyed);
    write_all(e, d, result);
    Ok(())
}

pub(crate) fn aes_mix<E: ArmOps>(e: &mut E, inverse: bool, d: Vreg, n: Vreg) -> Step {
    require_fp(e)?;
    let state = read(e, n);
    let result = e.vector(VectorOp::AesMix { inverse }, Size::B1, state, state);
    write_all(e, d, result);
    Ok(())
}

fn rotate_left<E: Ops>(e: &mut E, a: V<E>, amount: u8) -> V<E> {
    let (high, low) = (WORDS.shl(e, a, amount), WORDS.shr(e, a, 32 - amount));
    WORDS.or(e, high, low)
}

/// The four words that start `words` into `a` followed by `b`.
fn window<E: Ops>(e: &mut E, a: V<E>, b: V<E>, words: u8) -> V<E> {
    e.vector(VectorOp::Extract(4 * words), Size::B1, a, b)
}

pub(crate) fn sha1h<E: ArmOps>(e: &mut E, d: Vreg, n: Vreg) -> Step {
    require_fp(e)?;
    let a = read(e, n);
    let result = rotate_left(e, a, 30);
    write(e, Shape::scalar(Size::B4), d, result);
    Ok(())
}

pub(crate) fn sha1su0<E: ArmOps>(e: &mut E, d: Vreg, n: Vreg, m: Vreg) -> Step {
    require_fp(e)?;
    let (w0, w4, w8) = (read(e, d), read(e, n), read(e, m));
    let (w2, others) = (window(e, w0, w4, 2), WORDS.xor(e, w0, w8));
    let result = WORDS.xor(e, w2, others);
    write_all(e, d, result);
    Ok(())
}

pub(crate) fn sha1su1<E: ArmOps>(e: &mut E, d: Vreg, n: Vreg) -> Step {
    require_fp(e)?;
    let (partial, w12, zero) = (read(e, d), read(e, n), e.vector_constant(0));
    let w13 = window(e, w12, zero, 1);
    let sum = WORDS.xor(e, partial, w13);
    // The last word depends on the first.
    let first = window(e, zero, sum, 1);
    let (sum, first) = (rotate_left(e, sum, 1), rotate_left(e, first, 2));
    let result = WORDS.xor(e, sum, first);
    write_all(e, d, result);
    Ok(())
}

pub(crate) fn sha256su0<E: ArmOps>(e: &mut E, d: Vreg, n: Vreg) -> Step {
    require_fp(e)?;
    let (w0, w4) = (read(e, d), read(e, n));
    let w1 = window(e, w0, w4, 1);
    let terms = [rotate_left(e, w1, 32 - 7), rotate_left(e, w1, 32 - 18)];
    let sigma = terms.into_iter().fold(WORDS.shr(e, w1, 3), |sum, term| WORDS.xor(e, sum, term));
    let result = WORDS.add(e, w0, sigma);
    write_all(e, d, result);
    Ok(())
}

/// For steps in which each word depends on the one before.
pub(crate) fn rounds<E: ArmOps>(
    e: &mut E,
    function: &'static Function,
    variant: u32,
    d: Vreg,
    n: Vreg,
    m: Vreg,
) -> Step {
    require_fp(e)?;
    let operands = [read(e, d), read(e, n), read(e, m)];
    let result = e.compute(function, operands, variant);
    write_all(e, d, result);
    Ok(())
}
