//! The Cryptographic Extension's AES, SHA-1 and SHA-256 instructions.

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

fn words(vector: u128) -> [u32; 4] {
    [0, 32, 64, 96].map(|shift| (vector >> shift) as u32)
}

fn vector(words: [u32; 4]) -> u128 {
    Size::B4.pack(|index| words[index as usize].into())
}

fn sum<const N: usize>(terms: [u32; N]) -> u32 {
    terms.into_iter().fold(0, u32::wrapping_add)
}

fn choose(x: u32, y: u32, z: u32) -> u32 {
    x & y | !x & z
}

fn majority(x: u32, y: u32, z: u32) -> u32 {
    x & y | (x | y) & z
}

static SHA1_ROUNDS: Function = Function {
    name: "sha1_rounds",
    run: |[abcd, e, schedule], function| {
        let ([mut a, mut b, mut c, mut d], mut e) = (words(abcd), e as u32);
        for word in words(schedule) {
            let mixed = [choose(b, c, d), b ^ c ^ d, majority(b, c, d)][function as usize];
            (a, b, c, d, e) = (sum([a.rotate_left(5), mixed, e, word]), a, b.rotate_left(30), c, d);
        }
        vector([a, b, c, d])
    },
};

/// The first operand is the half of the state that is wanted: `abcd`, or for variant 1 `efgh`.
static SHA256_ROUNDS: Function = Function {
    name: "sha256_rounds",
    run: |[wanted, other, schedule], half| {
        let mut state = if half == 0 { [wanted, other] } else { [other, wanted] }.map(words);
        let sigma = |x: u32, [p, q, r]: [u32; 3]| x.rotate_right(p) ^ x.rotate_right(q) ^ x.rotate_right(r);
        for word in words(schedule) {
            let [[a, b, c, d], [e, f, g, h]] = state;
            let t = sum([h, sigma(e, [6, 11, 25]), choose(e, f, g), word]);
            state = [[sum([t, sigma(a, [2, 13, 22]), majority(a, b, c)]), a, b, c], [sum([d, t]), e, f, g]];
        }
        vector(state[half as usize])
    },
};

static SHA256_SCHEDULE: Function = Function {
    name: "sha256_schedule",
    run: |operands, _| {
        let [[p0, p1, p2, p3], [_, w9, w10, w11], [w12, _, w14, w15]] = operands.map(words);
        let sigma = |x: u32| x.rotate_right(17) ^ x.rotate_right(19) ^ x >> 10;
        let (w16, w17) = (sum([p0, w9, sigma(w14)]), sum([p1, w10, sigma(w15)]));
        vector([w16, w17, sum([p2, w11, sigma(w16)]), sum([p3, w12, sigma(w17)])])
    },
};
