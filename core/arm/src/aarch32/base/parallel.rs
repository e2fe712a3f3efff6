//! Arithmetic on the bytes or halfwords of a general register, done as on a vector.

use orrery_isa::VectorOp;

use super::*;
use crate::slots::GE_BYTES;
use Keeping::*;

pub(super) mod a32 {
    use super::*;

    instructions! { Arm;
        Shift "cccc 0110 0ukk nnnn dddd 1111 0oo1 mmmm" "{keeping:u,k}{add16|asx|sax|sub16:o}{c:c} {r:d}, {r:n}, {r:m}" if keeps(k)
            => parallel(u, pick({KEEPING}, k), {Size::B2}, pick({[ADD, ASX, SAX, SUB]}, o), d, n, m);
        Shift "cccc 0110 0ukk nnnn dddd 1111 1001 mmmm" "{keeping:u,k}add8{c:c} {r:d}, {r:n}, {r:m}" if keeps(k)
            => parallel(u, pick({KEEPING}, k), {Size::B1}, {ADD}, d, n, m);
        Shift "cccc 0110 0ukk nnnn dddd 1111 1111 mmmm" "{keeping:u,k}sub8{c:c} {r:d}, {r:n}, {r:m}" if keeps(k)
            => parallel(u, pick({KEEPING}, k), {Size::B1}, {SUB}, d, n, m);
        Alu "cccc 0110 1000 nnnn dddd 1111 1011 mmmm" "sel{c:c} {r:d}, {r:n}, {r:m}" => sel(d, n, m);
        Multiply overrides "cccc 0111 1000 dddd 1111 mmmm 0001 nnnn" "usad8{c:c} {r:d}, {r:n}, {r:m}" => usada8(d, n, m, {R::PC});
        Multiply "cccc 0111 1000 dddd aaaa mmmm 0001 nnnn" "usada8{c:c} {r:d}, {r:n}, {r:m}, {r:a}" => usada8(d, n, m, a);
    }

    const KEEPING: [Keeping; 4] = [Low, Low, Saturated, Halved];

    fn keeps(field: u8) -> bool {
        field != 0
    }
}

pub(super) mod t32 {
    use super::*;

    instructions! { Arm;
        Shift "11111010 1o0z nnnn 1111 dddd 0ukk mmmm" "{t32_keeping:u,k}{add|sub:o}{8|16:z}{c} {r:d}, {r:n}, {r:m}" if keeps(k)
            => parallel(u, pick({KEEPING}, k), z, pick({[ADD, SUB]}, o), d, n, m);
        Shift "11111010 1o10 nnnn 1111 dddd 0ukk mmmm" "{t32_keeping:u,k}{asx|sax:o}{c} {r:d}, {r:n}, {r:m}" if keeps(k)
            => parallel(u, pick({KEEPING}, k), {Size::B2}, pick({[ASX, SAX]}, o), d, n, m);
        Alu "11111010 1010 nnnn 1111 dddd 1000 mmmm" "sel{c} {r:d}, {r:n}, {r:m}" => sel(d, n, m);
        Multiply overrides "11111011 0111 nnnn 1111 dddd 0000 mmmm" "usad8{c} {r:d}, {r:n}, {r:m}" => usada8(d, n, m, {R::PC});
        Multiply "11111011 0111 nnnn aaaa dddd 0000 mmmm" "usada8{c} {r:d}, {r:n}, {r:m}, {r:a}" => usada8(d, n, m, a);
    }

    const KEEPING: [Keeping; 4] = [Low, Saturated, Halved, Low];

    fn keeps(field: u8) -> bool {
        field != 3
    }
}

/// What a lane keeps of its result.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Keeping {
    /// And GE tells of the rest.
    Low,
    Saturated,
    Halved,
}

/// Whether the low and the high half subtract. Where they differ, those of `m` are exchanged.
const ADD: [bool; 2] = [false, false];
const ASX: [bool; 2] = [true, false];
const SAX: [bool; 2] = [false, true];
const SUB: [bool; 2] = [true, true];

fn parallel<E: ArmOps>(
    e: &mut E,
    unsigned: bool,
    keeping: Keeping,
    size: Size,
    subtracts: [bool; 2],
    d: R,
    n: R,
    m: R,
) -> Step {
    let (a, b, exchanges) = (n.read(e), m.read(e), subtracts[0] != subtracts[1]);
    let b = if exchanges { e.binary(Binary::RotateRight, Width::W32, b, 16) } else { b };
    let operands = [a, b].map(|value| e.vector_from(value));
    let mut results = lanes(e, !unsigned, keeping, size, subtracts[0], operands);
    if exchanges {
        let high = lanes(e, !unsigned, keeping, size, subtracts[1], operands);
        results = [0, 1].map(|index| {
            let high = e.shr(high[index], 16);
            halfwords(e, results[index], high)
        });
    }
    if keeping == Low {
        e.set(GE_BYTES, results[1]);
    }
    d.write(e, results[0]);
    Ok(())
}

/// The results, and their GE.
fn lanes<E: ArmOps>(
    e: &mut E,
    signed: bool,
    keeping: Keeping,
    size: Size,
    subtract: bool,
    [a, b]: [E::Vector; 2],
) -> [E::Int; 2] {
    let (wrapping, saturating) = match subtract {
        false => (VectorOp::Add, VectorOp::AddSaturating { signed }),
        true => (VectorOp::Sub, VectorOp::SubSaturating { signed }),
    };
    let result = match keeping {
        Low => e.vector(wrapping, size, a, b),
        Saturated => e.vector(saturating, size, a, b),
        Halved => {
            let [a, b] = [a, b].map(|narrow| e.vector(VectorOp::Widen { signed }, size, narrow, narrow));
            let wide = Size::from_log2(size.log2() + 1);
            let exact = e.vector(wrapping, wide, a, b);
            let halved = e.vector(VectorOp::ShiftRight { amount: 1, signed: false }, wide, exact, exact);
            e.vector(VectorOp::Unzip { odd: false }, size, halved, halved)
        }
    };
    let word = e.lane(result, Size::B4, 0);
    if keeping != Low {
        return [word, word];
    }
    let saturated = e.vector(saturating, size, a, b);
    let (test, other) =
        if signed { (VectorOp::Greater { signed }, e.vector_constant(0)) } else { (VectorOp::Equal, result) };
    // For signed lanes this finds those below zero, and for others those with no carry or borrow.
    let found = e.vector(test, size, other, saturated);
    let found = e.lane(found, Size::B4, 0);
    [word, if subtract && !signed { found } else { e.xor(found, WORD) }]
}

fn sel<E: ArmOps>(e: &mut E, d: R, n: R, m: R) -> Step {
    let (a, b, from_a) = (n.read(e), m.read(e), e.get(GE_BYTES));
    let difference = e.xor(a, b);
    let change = e.and(difference, from_a);
    let result = e.xor(b, change);
    d.write(e, result);
    Ok(())
}

fn usada8<E: ArmOps>(e: &mut E, d: R, n: R, m: R, a: R) -> Step {
    let [x, y] = [n.read(e), m.read(e)].map(|value| e.vector_from(value));
    let larger = e.vector(VectorOp::Max { signed: false }, Size::B1, x, y);
    let smaller = e.vector(VectorOp::Min { signed: false }, Size::B1, x, y);
    let distances = e.vector(VectorOp::Sub, Size::B1, larger, smaller);
    let halfwords = e.vector(VectorOp::Widen { signed: false }, Size::B1, distances, distances);
    let halfwords = e.lane(halfwords, Size::B8, 0);
    let sums = e.mul(halfwords, 0x0001_0001_0001_0001);
    let (sum, addend) = (e.shr(sums, 48), or_zero(e, a));
    let result = add32(e, sum, addend);
    write_word(e, d, result)
}
