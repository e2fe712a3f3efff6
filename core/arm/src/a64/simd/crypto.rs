//! The Cryptographic Extension's AES, SHA-1 and SHA-256 instructions.

use orrery_isa::sha::{SHA1_ROUNDS, SHA256_ROUNDS, SHA256_SCHEDULE};
use orrery_isa::{Function, Ops, Size, Step, VectorOp, instructions};

use super::lanes::V;
use super::*;

instructions! { Arm;
    Crypto "01001110 00 10100 0010i 10 nnnnn ddddd" "aes{e|d:i} v{u:d}.16b, v{u:n}.16b" => aes_round(i, d, n);
    Crypto "01001110 00 10100 0011i 10 nnnnn ddddd" "aes{|i:i}mc v{u:d}.16b, v{u:n}.16b" => aes_mix(i, d, n);

    Crypto "01011110 00 0 mmmmm 0 0ff 00 nnnnn ddddd" "sha1{c|p|m:f} q{u:d}, s{u:n}, v{u:m}.4s" if is_round(f)
        => rounds({&SHA1_ROUNDS}, f, d, n, m);
    Crypto "01011110 00 10100 00000 10 nnnnn ddddd" "sha1h s{u:d}, s{u:n}" => sha1h(d, n);
    Crypto "01011110 00 0 mmmmm 0 011 00 nnnnn ddddd" "sha1su0 v{u:d}.4s, v{u:n}.4s, v{u:m}.4s" => sha1su0(d, n, m);
    Crypto "01011110 00 10100 00001 10 nnnnn ddddd" "sha1su1 v{u:d}.4s, v{u:n}.4s" => sha1su1(d, n);

    Crypto "01011110 00 0 mmmmm 0 10p 00 nnnnn ddddd" "sha256h{|2:p} q{u:d}, q{u:n}, v{u:m}.4s"
        => rounds({&SHA256_ROUNDS}, p, d, n, m);
    Crypto "01011110 00 10100 00010 10 nnnnn ddddd" "sha256su0 v{u:d}.4s, v{u:n}.4s" => sha256su0(d, n);
    Crypto "01011110 00 0 mmmmm 0 110 00 nnnnn ddddd" "sha256su1 v{u:d}.4s, v{u:n}.4s, v{u:m}.4s"
        => rounds({&SHA256_SCHEDULE}, {0}, d, n, m);
}

const WORDS: Lanes = Lanes { size: Size::B4, signed: false };

fn is_round(function: u32) -> bool {
    function < 3
}

fn aes_round<E: ArmOps>(e: &mut E, inverse: bool, d: u8, n: u8) -> Step {
    require_fp(e)?;
    let (state, key) = (read(e, d), read(e, n));
    let keyed = WORDS.xor(e, state, key);
    let result = e.vector(VectorOp::AesSubstitute { inverse }, Size::B1, keyed, keyed);
    write_all(e, d, result);
    Ok(())
}

fn aes_mix<E: ArmOps>(e: &mut E, inverse: bool, d: u8, n: u8) -> Step {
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

fn sha1h<E: ArmOps>(e: &mut E, d: u8, n: u8) -> Step {
    require_fp(e)?;
    let a = read(e, n);
    let result = rotate_left(e, a, 30);
    write(e, Shape::scalar(Size::B4), d, result);
    Ok(())
}

fn sha1su0<E: ArmOps>(e: &mut E, d: u8, n: u8, m: u8) -> Step {
    require_fp(e)?;
    let (w0, w4, w8) = (read(e, d), read(e, n), read(e, m));
    let (w2, others) = (window(e, w0, w4, 2), WORDS.xor(e, w0, w8));
    let result = WORDS.xor(e, w2, others);
    write_all(e, d, result);
    Ok(())
}

fn sha1su1<E: ArmOps>(e: &mut E, d: u8, n: u8) -> Step {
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

fn sha256su0<E: ArmOps>(e: &mut E, d: u8, n: u8) -> Step {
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
fn rounds<E: ArmOps>(e: &mut E, function: &'static Function, variant: u32, d: u8, n: u8, m: u8) -> Step {
    require_fp(e)?;
    let operands = [read(e, d), read(e, n), read(e, m)];
    let result = e.compute(function, operands, variant);
    write_all(e, d, result);
    Ok(())
}
