//! The steps of SHA-1 and SHA-256 in which each word depends on the one before. They are here, and
//! not with a guest, so that a back end can know them.

use super::{Function, Size};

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

/// Four rounds. The immediate chooses their function: choice, parity or majority.
pub static SHA1_ROUNDS: Function = Function {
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

/// Four rounds. The first operand is the half of the state that is wanted: `abcd`, or for variant 1 `efgh`.
pub static SHA256_ROUNDS: Function = Function {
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

/// Finishes the next four words of the schedule.
pub static SHA256_SCHEDULE: Function = Function {
    name: "sha256_schedule",
    run: |operands, _| {
        let [[p0, p1, p2, p3], [_, w9, w10, w11], [w12, _, w14, w15]] = operands.map(words);
        let sigma = |x: u32| x.rotate_right(17) ^ x.rotate_right(19) ^ x >> 10;
        let (w16, w17) = (sum([p0, w9, sigma(w14)]), sum([p1, w10, sigma(w15)]));
        vector([w16, w17, sum([p2, w11, sigma(w16)]), sum([p3, w12, sigma(w17)])])
    },
};
