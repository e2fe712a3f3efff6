//! Multiplication and division.

use super::data::Setting;
use super::saturate::note_overflow;
use super::*;

pub(super) mod a32 {
    use super::*;

    instructions! { Arm;
        Multiply "cccc 0000 000s dddd 0000 mmmm 1001 nnnn" "mul{|s:s}{c:c} {r:d}, {r:n}, {r:m}" => mla({false}, s, d, n, m, {NONE});
        Multiply "cccc 0000 001s dddd aaaa mmmm 1001 nnnn" "mla{|s:s}{c:c} {r:d}, {r:n}, {r:m}, {r:a}" => mla({false}, s, d, n, m, a);
        Multiply "cccc 0000 0110 dddd aaaa mmmm 1001 nnnn" "mls{c:c} {r:d}, {r:n}, {r:m}, {r:a}" => mla({true}, {Setting::Never}, d, n, m, a);
        Multiply "cccc 0000 1gas hhhh llll mmmm 1001 nnnn" "{u|s:g}{mull|mlal:a}{|s:s}{c:c} {r:l}, {r:h}, {r:n}, {r:m}"
            => long(whole(g), a, s, l, h, n, m);
        Multiply "cccc 0000 0100 hhhh llll mmmm 1001 nnnn" "umaal{c:c} {r:l}, {r:h}, {r:n}, {r:m}" => umaal(l, h, n, m);

        Multiply "cccc 0001 0110 dddd 0000 mmmm 1yx0 nnnn" "smul{b|t:x}{b|t:y}{c:c} {r:d}, {r:n}, {r:m}" => short(halves(x, y), d, n, m, {NONE});
        Multiply "cccc 0001 0000 dddd aaaa mmmm 1yx0 nnnn" "smla{b|t:x}{b|t:y}{c:c} {r:d}, {r:n}, {r:m}, {r:a}" => short(halves(x, y), d, n, m, a);
        Multiply "cccc 0001 0010 dddd 0000 mmmm 1y10 nnnn" "smulw{b|t:y}{c:c} {r:d}, {r:n}, {r:m}" => short(by_half(y), d, n, m, {NONE});
        Multiply "cccc 0001 0010 dddd aaaa mmmm 1y00 nnnn" "smlaw{b|t:y}{c:c} {r:d}, {r:n}, {r:m}, {r:a}" => short(by_half(y), d, n, m, a);
        Multiply "cccc 0001 0100 hhhh llll mmmm 1yx0 nnnn" "smlal{b|t:x}{b|t:y}{c:c} {r:l}, {r:h}, {r:n}, {r:m}"
            => long(halves(x, y), {true}, {false}, l, h, n, m);

        Multiply overrides "cccc 0111 0000 dddd 1111 mmmm 0ox1 nnnn" "smu{a|s:o}d{|x:x}{c:c} {r:d}, {r:n}, {r:m}" => short(dual(o, x), d, n, m, {NONE});
        Multiply "cccc 0111 0000 dddd aaaa mmmm 0ox1 nnnn" "sml{a|s:o}d{|x:x}{c:c} {r:d}, {r:n}, {r:m}, {r:a}" => short(dual(o, x), d, n, m, a);
        Multiply "cccc 0111 0100 hhhh llll mmmm 0ox1 nnnn" "sml{a|s:o}ld{|x:x}{c:c} {r:l}, {r:h}, {r:n}, {r:m}"
            => long(dual(o, x), {true}, {false}, l, h, n, m);

        Multiply overrides "cccc 0111 0101 dddd 1111 mmmm 00r1 nnnn" "smmul{|r:r}{c:c} {r:d}, {r:n}, {r:m}" => top({false}, r, d, n, m, {NONE});
        Multiply "cccc 0111 0101 dddd aaaa mmmm 00r1 nnnn" "smmla{|r:r}{c:c} {r:d}, {r:n}, {r:m}, {r:a}" => top({false}, r, d, n, m, a);
        Multiply "cccc 0111 0101 dddd aaaa mmmm 11r1 nnnn" "smmls{|r:r}{c:c} {r:d}, {r:n}, {r:m}, {r:a}" => top({true}, r, d, n, m, a);

        Divide "cccc 0111 00u1 dddd 1111 mmmm 0001 nnnn" "{s|u:u}div{c:c} {r:d}, {r:n}, {r:m}" => divide(u, d, n, m);
    }
}

pub(super) mod t32 {
    use super::*;

    instructions! { Arm;
        Multiply "010000 1101 nnn ddd" "mul{s}{c} {r:d}, {r:n}" => mla({false}, {Setting::OutsideBlock}, d, n, d, {NONE});

        Multiply overrides "11111011 0000 nnnn 1111 dddd 0000 mmmm" "mul{c}.w {r:d}, {r:n}, {r:m}" => mla({false}, {Setting::Never}, d, n, m, {NONE});
        Multiply "11111011 0000 nnnn aaaa dddd 000o mmmm" "ml{a|s:o}{c} {r:d}, {r:n}, {r:m}, {r:a}" => mla(o, {Setting::Never}, d, n, m, a);
        Multiply "11111011 1au0 nnnn llll hhhh 0000 mmmm" "{s|u:u}{mull|mlal:a}{c} {r:l}, {r:h}, {r:n}, {r:m}"
            => long(pick({[whole(true), whole(false)]}, u), a, {false}, l, h, n, m);
        Multiply "11111011 1110 nnnn llll hhhh 0110 mmmm" "umaal{c} {r:l}, {r:h}, {r:n}, {r:m}" => umaal(l, h, n, m);

        Multiply overrides "11111011 0001 nnnn 1111 dddd 00xy mmmm" "smul{b|t:x}{b|t:y}{c} {r:d}, {r:n}, {r:m}" => short(halves(x, y), d, n, m, {NONE});
        Multiply "11111011 0001 nnnn aaaa dddd 00xy mmmm" "smla{b|t:x}{b|t:y}{c} {r:d}, {r:n}, {r:m}, {r:a}" => short(halves(x, y), d, n, m, a);
        Multiply overrides "11111011 0011 nnnn 1111 dddd 000y mmmm" "smulw{b|t:y}{c} {r:d}, {r:n}, {r:m}" => short(by_half(y), d, n, m, {NONE});
        Multiply "11111011 0011 nnnn aaaa dddd 000y mmmm" "smlaw{b|t:y}{c} {r:d}, {r:n}, {r:m}, {r:a}" => short(by_half(y), d, n, m, a);
        Multiply "11111011 1100 nnnn llll hhhh 10xy mmmm" "smlal{b|t:x}{b|t:y}{c} {r:l}, {r:h}, {r:n}, {r:m}"
            => long(halves(x, y), {true}, {false}, l, h, n, m);

        Multiply overrides "11111011 0010 nnnn 1111 dddd 000x mmmm" "smuad{|x:x}{c} {r:d}, {r:n}, {r:m}" => short(dual({false}, x), d, n, m, {NONE});
        Multiply overrides "11111011 0100 nnnn 1111 dddd 000x mmmm" "smusd{|x:x}{c} {r:d}, {r:n}, {r:m}" => short(dual({true}, x), d, n, m, {NONE});
        Multiply "11111011 0010 nnnn aaaa dddd 000x mmmm" "smlad{|x:x}{c} {r:d}, {r:n}, {r:m}, {r:a}" => short(dual({false}, x), d, n, m, a);
        Multiply "11111011 0100 nnnn aaaa dddd 000x mmmm" "smlsd{|x:x}{c} {r:d}, {r:n}, {r:m}, {r:a}" => short(dual({true}, x), d, n, m, a);
        Multiply "11111011 110o nnnn llll hhhh 110x mmmm" "sml{a|s:o}ld{|x:x}{c} {r:l}, {r:h}, {r:n}, {r:m}"
            => long(dual(o, x), {true}, {false}, l, h, n, m);

        Multiply overrides "11111011 0101 nnnn 1111 dddd 000r mmmm" "smmul{|r:r}{c} {r:d}, {r:n}, {r:m}" => top({false}, r, d, n, m, {NONE});
        Multiply "11111011 0101 nnnn aaaa dddd 000r mmmm" "smmla{|r:r}{c} {r:d}, {r:n}, {r:m}, {r:a}" => top({false}, r, d, n, m, a);
        Multiply "11111011 0110 nnnn aaaa dddd 000r mmmm" "smmls{|r:r}{c} {r:d}, {r:n}, {r:m}, {r:a}" => top({true}, r, d, n, m, a);

        Divide "11111011 10u1 nnnn 1111 dddd 1111 mmmm" "{s|u:u}div{c} {r:d}, {r:n}, {r:m}" => divide(u, d, n, m);
    }
}

/// As the register to accumulate.
const NONE: R = R::PC;

/// What is multiplied. A number chooses a halfword, and all halfwords are signed.
#[derive(Clone, Copy)]
enum Product {
    Whole {
        signed: bool,
    },
    Halves(u32, u32),
    /// The top 32 bits of the product of a word and a halfword.
    ByHalf(u32),
    /// The sum or difference of two products of halfwords.
    Dual {
        subtract: bool,
        exchange: u32,
    },
}

#[inline(always)]
fn whole(signed: bool) -> Product {
    Product::Whole { signed }
}

#[inline(always)]
fn halves(of_n: u32, of_m: u32) -> Product {
    Product::Halves(of_n, of_m)
}

#[inline(always)]
fn by_half(of_m: u32) -> Product {
    Product::ByHalf(of_m)
}

#[inline(always)]
fn dual(subtract: bool, exchange: u32) -> Product {
    Product::Dual { subtract, exchange }
}

impl Product {
    /// In 64 bits, which always hold it.
    fn of<E: ArmOps>(self, e: &mut E, n: R, m: R) -> E::Int {
        let (a, b) = (n.read(e), m.read(e));
        let (a, b) = match self {
            Self::Whole { signed: false } => (a, b),
            Self::Whole { signed: true } => (e.extend(a, Size::B4, true), e.extend(b, Size::B4, true)),
            Self::Halves(x, y) => (part(e, a, Size::B2, x, true), part(e, b, Size::B2, y, true)),
            Self::ByHalf(y) => (e.extend(a, Size::B4, true), part(e, b, Size::B2, y, true)),
            Self::Dual { subtract, exchange } => {
                let [low, high] = [0, 1].map(|x| Self::Halves(x, x ^ exchange).of(e, n, m));
                return if subtract { e.sub(low, high) } else { e.add(low, high) };
            }
        };
        let product = e.mul(a, b);
        if matches!(self, Self::ByHalf(_)) { e.sar(product, 16) } else { product }
    }
}

fn mla<E: ArmOps>(e: &mut E, subtract: bool, setting: Setting, d: R, n: R, m: R, a: R) -> Step {
    let (x, y, addend) = (n.read(e), m.read(e), or_zero(e, a));
    let product = e.binary(Binary::Mul, Width::W32, x, y);
    let result = e.binary(if subtract { Binary::Sub } else { Binary::Add }, Width::W32, addend, product);
    if setting.applies(e) {
        flags::set_logic(e, result);
    }
    d.write(e, result);
    Ok(())
}

/// Into a word, which may overflow.
fn short<E: ArmOps>(e: &mut E, product: Product, d: R, n: R, m: R, a: R) -> Step {
    let (value, addend) = (product.of(e, n, m), or_zero(e, a));
    let addend = e.extend(addend, Size::B4, true);
    let sum = e.add(value, addend);
    if a != NONE || matches!(product, Product::Dual { subtract: false, .. }) {
        let kept = e.extend(sum, Size::B4, true);
        note_overflow(e, sum, kept);
    }
    write_word(e, d, sum)
}

fn long<E: ArmOps>(
    e: &mut E,
    product: Product,
    accumulates: bool,
    sets_flags: bool,
    low: R,
    high: R,
    n: R,
    m: R,
) -> Step {
    let mut result = product.of(e, n, m);
    if accumulates {
        let (low, high) = (low.read(e), high.read(e));
        let (raised, partial) = (e.shl(high, 32), e.add(result, low));
        result = e.add(partial, raised);
    }
    if sets_flags {
        let (top, is_zero) = (e.shr(result, 32), e.eq(result, 0));
        let nonzero = e.or(top, 1);
        let summary = e.select(is_zero, 0, nonzero);
        flags::set_logic(e, summary);
    }
    write_pair(e, low, high, result)
}

fn umaal<E: ArmOps>(e: &mut E, low: R, high: R, n: R, m: R) -> Step {
    let (product, x, y) = (whole(false).of(e, n, m), low.read(e), high.read(e));
    let addends = e.add(x, y);
    let result = e.add(product, addends);
    write_pair(e, low, high, result)
}

/// Keeps the most significant word.
fn top<E: ArmOps>(e: &mut E, subtract: bool, rounds: u64, d: R, n: R, m: R, a: R) -> Step {
    let (product, addend) = (whole(true).of(e, n, m), or_zero(e, a));
    let raised = e.shl(addend, 32);
    let start = e.add(raised, rounds << 31);
    let result = if subtract { e.sub(start, product) } else { e.add(start, product) };
    let top = e.shr(result, 32);
    write_word(e, d, top)
}

fn divide<E: ArmOps>(e: &mut E, unsigned: bool, d: R, n: R, m: R) -> Step {
    let (a, b) = (n.read(e), m.read(e));
    let quotient = e.binary(if unsigned { Binary::Div } else { Binary::DivSigned }, Width::W32, a, b);
    write_word(e, d, quotient)
}
