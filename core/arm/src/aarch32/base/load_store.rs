//! Loads and stores of one register or two, and preloads. At EL0 the unprivileged ones are ordinary.

use orrery_isa::{Bits, Branch, FromField};

use super::shifter::{LSL, Operand, register, shifted};
use super::*;
use Indexing::*;
use Transfer::*;

pub(super) mod a32 {
    use super::*;

    const LOADS: [Transfer; 2] = [Load(Size::B4), Load(Size::B1)];
    const STORES: [Transfer; 2] = [Store(Size::B4), Store(Size::B1)];
    const EXTRA: [Transfer; 4] = [Load(Size::B2), Load(Size::B2), LoadSigned(Size::B1), LoadSigned(Size::B2)];

    instructions! { Arm;
        Load  "cccc 010 1ubw 1 nnnn tttt iiiiiiiiiiii" "ldr{|b:b}{c:c} {r:t}, [{r:n}{displacement:u,i,w}]{|!:w}" => single(pick({LOADS}, b), t, n, bytes(u, i), w);
        Store "cccc 010 1ubw 0 nnnn tttt iiiiiiiiiiii" "str{|b:b}{c:c} {r:t}, [{r:n}{displacement:u,i,w}]{|!:w}" => single(pick({STORES}, b), t, n, bytes(u, i), w);
        Load  "cccc 010 0ubw 1 nnnn tttt iiiiiiiiiiii" "ldr{|b:b}{|t:w}{c:c} {r:t}, [{r:n}]{post_index:u,i}" => single(pick({LOADS}, b), t, n, bytes(u, i), {After});
        Store "cccc 010 0ubw 0 nnnn tttt iiiiiiiiiiii" "str{|b:b}{|t:w}{c:c} {r:t}, [{r:n}]{post_index:u,i}" => single(pick({STORES}, b), t, n, bytes(u, i), {After});
        Load  "cccc 011 1ubw 1 nnnn tttt iiiii yy 0 mmmm" "ldr{|b:b}{c:c} {r:t}, [{r:n}, {-|:u}{r:m}{shift:y,i}]{|!:w}"
            => single(pick({LOADS}, b), t, n, index(u, m, y, i), w);
        Store "cccc 011 1ubw 0 nnnn tttt iiiii yy 0 mmmm" "str{|b:b}{c:c} {r:t}, [{r:n}, {-|:u}{r:m}{shift:y,i}]{|!:w}"
            => single(pick({STORES}, b), t, n, index(u, m, y, i), w);
        Load  "cccc 011 0ubw 1 nnnn tttt iiiii yy 0 mmmm" "ldr{|b:b}{|t:w}{c:c} {r:t}, [{r:n}], {-|:u}{r:m}{shift:y,i}"
            => single(pick({LOADS}, b), t, n, index(u, m, y, i), {After});
        Store "cccc 011 0ubw 0 nnnn tttt iiiii yy 0 mmmm" "str{|b:b}{|t:w}{c:c} {r:t}, [{r:n}], {-|:u}{r:m}{shift:y,i}"
            => single(pick({STORES}, b), t, n, index(u, m, y, i), {After});

        Load  "cccc 000 1u1w 1 nnnn tttt iiii 1oo1 iiii" "ldr{|h|sb|sh:o}{c:c} {r:t}, [{r:n}{displacement:u,i,w}]{|!:w}" if is_extra(o)
            => single(pick({EXTRA}, o), t, n, bytes(u, i), w);
        Load  "cccc 000 0u1w 1 nnnn tttt iiii 1oo1 iiii" "ldr{|h|sb|sh:o}{|t:w}{c:c} {r:t}, [{r:n}]{post_index:u,i}" if is_extra(o)
            => single(pick({EXTRA}, o), t, n, bytes(u, i), {After});
        Load  "cccc 000 1u0w 1 nnnn tttt 0000 1oo1 mmmm" "ldr{|h|sb|sh:o}{c:c} {r:t}, [{r:n}, {-|:u}{r:m}]{|!:w}" if is_extra(o)
            => single(pick({EXTRA}, o), t, n, plain_index(u, m), w);
        Load  "cccc 000 0u0w 1 nnnn tttt 0000 1oo1 mmmm" "ldr{|h|sb|sh:o}{|t:w}{c:c} {r:t}, [{r:n}], {-|:u}{r:m}" if is_extra(o)
            => single(pick({EXTRA}, o), t, n, plain_index(u, m), {After});
        Store "cccc 000 1u1w 0 nnnn tttt iiii 1011 iiii" "strh{c:c} {r:t}, [{r:n}{displacement:u,i,w}]{|!:w}" => single({Store(Size::B2)}, t, n, bytes(u, i), w);
        Store "cccc 000 0u1w 0 nnnn tttt iiii 1011 iiii" "strh{|t:w}{c:c} {r:t}, [{r:n}]{post_index:u,i}" => single({Store(Size::B2)}, t, n, bytes(u, i), {After});
        Store "cccc 000 1u0w 0 nnnn tttt 0000 1011 mmmm" "strh{c:c} {r:t}, [{r:n}, {-|:u}{r:m}]{|!:w}" => single({Store(Size::B2)}, t, n, plain_index(u, m), w);
        Store "cccc 000 0u0w 0 nnnn tttt 0000 1011 mmmm" "strh{|t:w}{c:c} {r:t}, [{r:n}], {-|:u}{r:m}" => single({Store(Size::B2)}, t, n, plain_index(u, m), {After});

        Load  "cccc 000 1u1w 0 nnnn tttt iiii 1101 iiii" "ldrd{c:c} {r:t}, [{r:n}{displacement:u,i,w}]{|!:w}" if is_even(t) => ldrd(t, next(t), n, bytes(u, i), w);
        Load  "cccc 000 0u10 0 nnnn tttt iiii 1101 iiii" "ldrd{c:c} {r:t}, [{r:n}]{post_index:u,i}" if is_even(t) => ldrd(t, next(t), n, bytes(u, i), {After});
        Load  "cccc 000 1u0w 0 nnnn tttt 0000 1101 mmmm" "ldrd{c:c} {r:t}, [{r:n}, {-|:u}{r:m}]{|!:w}" if is_even(t) => ldrd(t, next(t), n, plain_index(u, m), w);
        Load  "cccc 000 0u00 0 nnnn tttt 0000 1101 mmmm" "ldrd{c:c} {r:t}, [{r:n}], {-|:u}{r:m}" if is_even(t) => ldrd(t, next(t), n, plain_index(u, m), {After});
        Store "cccc 000 1u1w 0 nnnn tttt iiii 1111 iiii" "strd{c:c} {r:t}, [{r:n}{displacement:u,i,w}]{|!:w}" if is_even(t) => strd(t, next(t), n, bytes(u, i), w);
        Store "cccc 000 0u10 0 nnnn tttt iiii 1111 iiii" "strd{c:c} {r:t}, [{r:n}]{post_index:u,i}" if is_even(t) => strd(t, next(t), n, bytes(u, i), {After});
        Store "cccc 000 1u0w 0 nnnn tttt 0000 1111 mmmm" "strd{c:c} {r:t}, [{r:n}, {-|:u}{r:m}]{|!:w}" if is_even(t) => strd(t, next(t), n, plain_index(u, m), w);
        Store "cccc 000 0u00 0 nnnn tttt 0000 1111 mmmm" "strd{c:c} {r:t}, [{r:n}], {-|:u}{r:m}" if is_even(t) => strd(t, next(t), n, plain_index(u, m), {After});

        Load "1111 010o ur01 nnnn 1111 iiiiiiiiiiii" "{nop|pli|pldw|pld:or} [{r:n}{displacement:u,i}]" => nop();
        Load "1111 011o ur01 nnnn 1111 iiiii yy 0 mmmm" "{nop|pli|pldw|pld:or} [{r:n}, {-|:u}{r:m}{shift:y,i}]" => nop();
    }

    fn is_extra(op: u8) -> bool {
        op != 0
    }

    #[inline(always)]
    fn plain_index(adds: bool, m: R) -> Offset {
        Offset::Index { adds, index: register(m) }
    }
}

pub(super) mod t32 {
    use super::*;

    instructions! { Arm;
        Load  "01001 ttt iiiiiiii" "ldr{c} {r:t}, [pc, #{times4:i}]" => single({Load(Size::B4)}, t, {R::PC}, words({true}, i), {Plain});
        Store "0101 0zz mmm nnn ttt" "str{|h|b:z}{c} {r:t}, [{r:n}, {r:m}]" if exists(z)
            => single(pick({[Size::B4, Size::B2, Size::B1].map(Store)}, z), t, n, scaled(m, {0}), {Plain});
        Load  "0101 011 mmm nnn ttt" "ldrsb{c} {r:t}, [{r:n}, {r:m}]" => single({LoadSigned(Size::B1)}, t, n, scaled(m, {0}), {Plain});
        Load  "0101 1oo mmm nnn ttt" "ldr{|h|b|sh:o}{c} {r:t}, [{r:n}, {r:m}]"
            => single(pick({[Load(Size::B4), Load(Size::B2), Load(Size::B1), LoadSigned(Size::B2)]}, o), t, n, scaled(m, {0}), {Plain});
        Store "01100 iiiii nnn ttt" "str{c} {r:t}, [{r:n}, #{times4:i}]" => single({Store(Size::B4)}, t, n, words({true}, i), {Plain});
        Load  "01101 iiiii nnn ttt" "ldr{c} {r:t}, [{r:n}, #{times4:i}]" => single({Load(Size::B4)}, t, n, words({true}, i), {Plain});
        Store "01110 iiiii nnn ttt" "strb{c} {r:t}, [{r:n}, #{u:i}]" => single({Store(Size::B1)}, t, n, bytes({true}, i), {Plain});
        Load  "01111 iiiii nnn ttt" "ldrb{c} {r:t}, [{r:n}, #{u:i}]" => single({Load(Size::B1)}, t, n, bytes({true}, i), {Plain});
        Store "10000 iiiii nnn ttt" "strh{c} {r:t}, [{r:n}, #{times2:i}]" => single({Store(Size::B2)}, t, n, halfwords(i), {Plain});
        Load  "10001 iiiii nnn ttt" "ldrh{c} {r:t}, [{r:n}, #{times2:i}]" => single({Load(Size::B2)}, t, n, halfwords(i), {Plain});
        Store "10010 ttt iiiiiiii" "str{c} {r:t}, [sp, #{times4:i}]" => single({Store(Size::B4)}, t, {R::SP}, words({true}, i), {Plain});
        Load  "10011 ttt iiiiiiii" "ldr{c} {r:t}, [sp, #{times4:i}]" => single({Load(Size::B4)}, t, {R::SP}, words({true}, i), {Plain});

        Load "1111100 g 1 zz 1 nnnn tttt iiiiiiiiiiii" "ldr{b|h|||sb|sh:gz}{c}.w {r:t}, [{r:n}{bytes:i}]" if loads_from(gz, t, n)
            => single(load(g, z), t, n, bytes({true}, i), {Plain});
        Load "1111100 g u zz 1 1111 tttt iiiiiiiiiiii" "ldr{b|h|||sb|sh:gz}{c}.w {r:t}, [pc{t32_displacement:u,i}]" if loads(gz, t)
            => single(load(g, z), t, {R::PC}, bytes(u, i), {Plain});
        Load "1111100 g 0 zz 1 nnnn tttt 11uw iiiiiiii" "ldr{b|h|||sb|sh:gz}{c}.w {r:t}, [{r:n}{t32_displacement:u,i}]{|!:w}" if loads_from(gz, t, n)
            => single(load(g, z), t, n, bytes(u, i), w);
        Load "1111100 g 0 zz 1 nnnn tttt 10u1 iiiiiiii" "ldr{b|h|||sb|sh:gz}{c}.w {r:t}, [{r:n}]{post_index:u,i}" if loads_from(gz, t, n)
            => single(load(g, z), t, n, bytes(u, i), {After});
        Load "1111100 g 0 zz 1 nnnn tttt 000000 ii mmmm" "ldr{b|h|||sb|sh:gz}{c}.w {r:t}, [{r:n}, {r:m}{lsl:i}]" if loads_from(gz, t, n)
            => single(load(g, z), t, n, scaled(m, i), {Plain});
        Load overrides "1111100 g 0 zz 1 nnnn tttt 1110 iiiiiiii" "ldr{b|h|||sb|sh:gz}t{c} {r:t}, [{r:n}{bytes:i}]" if loads_from(gz, t, n)
            => single(load(g, z), t, n, bytes({true}, i), {Plain});

        Store "1111100 0 1 zz 0 nnnn tttt iiiiiiiiiiii" "str{b|h|:z}{c}.w {r:t}, [{r:n}{bytes:i}]" if stores(z, n)
            => single(Store(z), t, n, bytes({true}, i), {Plain});
        Store "1111100 0 0 zz 0 nnnn tttt 11uw iiiiiiii" "str{b|h|:z}{c}.w {r:t}, [{r:n}{t32_displacement:u,i}]{|!:w}" if stores(z, n)
            => single(Store(z), t, n, bytes(u, i), w);
        Store "1111100 0 0 zz 0 nnnn tttt 10u1 iiiiiiii" "str{b|h|:z}{c}.w {r:t}, [{r:n}]{post_index:u,i}" if stores(z, n)
            => single(Store(z), t, n, bytes(u, i), {After});
        Store "1111100 0 0 zz 0 nnnn tttt 000000 ii mmmm" "str{b|h|:z}{c}.w {r:t}, [{r:n}, {r:m}{lsl:i}]" if stores(z, n)
            => single(Store(z), t, n, scaled(m, i), {Plain});
        Store overrides "1111100 0 0 zz 0 nnnn tttt 1110 iiiiiiii" "str{b|h|:z}t{c} {r:t}, [{r:n}{bytes:i}]" if stores(z, n)
            => single(Store(z), t, n, bytes({true}, i), {Plain});

        Load  "1110100 1u1w 1 nnnn tttt ssss iiiiiiii" "ldrd{c} {r:t}, {r:s}, [{r:n}{word_displacement:u,i,w}]{|!:w}" => ldrd(t, s, n, words(u, i), w);
        Load  "1110100 0u11 1 nnnn tttt ssss iiiiiiii" "ldrd{c} {r:t}, {r:s}, [{r:n}]{word_post_index:u,i}" => ldrd(t, s, n, words(u, i), {After});
        Store "1110100 1u1w 0 nnnn tttt ssss iiiiiiii" "strd{c} {r:t}, {r:s}, [{r:n}{word_displacement:u,i,w}]{|!:w}" => strd(t, s, n, words(u, i), w);
        Store "1110100 0u11 0 nnnn tttt ssss iiiiiiii" "strd{c} {r:t}, {r:s}, [{r:n}]{word_post_index:u,i}" => strd(t, s, n, words(u, i), {After});

        Load "1111100 g 1 0w 1 nnnn 1111 iiiiiiiiiiii" "{pld|pldw|pli|nop:gw}{c} [{r:n}{bytes:i}]" if not_pc(n) => nop();
        Load "1111100 g u 0w 1 1111 1111 iiiiiiiiiiii" "{pld|pldw|pli|nop:gw}{c} [pc{t32_displacement:u,i}]" => nop();
        Load "1111100 g 0 0w 1 nnnn 1111 1100 iiiiiiii" "{pld|pldw|pli|nop:gw}{c} [{r:n}{bytes_below:i}]" if not_pc(n) => nop();
        Load "1111100 g 0 0w 1 nnnn 1111 000000 ii mmmm" "{pld|pldw|pli|nop:gw}{c} [{r:n}, {r:m}{lsl:i}]" if not_pc(n) => nop();
    }

    fn exists(size: u8) -> bool {
        size != 3
    }

    /// A load of less than a word into the PC is a hint.
    fn loads(signed_and_size: u8, t: R) -> bool {
        signed_and_size == 2 || signed_and_size & 2 == 0 && t != R::PC
    }

    fn loads_from(signed_and_size: u8, t: R, n: R) -> bool {
        loads(signed_and_size, t) && n != R::PC
    }

    fn stores(size: u8, n: R) -> bool {
        exists(size) && n != R::PC
    }

    #[inline(always)]
    fn load(signed: bool, size: Size) -> Transfer {
        if signed { LoadSigned(size) } else { Load(size) }
    }

    #[inline(always)]
    fn halfwords(count: u32) -> Offset {
        bytes(true, 2 * count)
    }

    #[inline(always)]
    fn words(adds: bool, count: u32) -> Offset {
        bytes(adds, 4 * count)
    }

    #[inline(always)]
    fn scaled(m: R, amount: u8) -> Offset {
        index(true, m, LSL, amount)
    }
}

#[derive(Clone, Copy)]
enum Transfer {
    Load(Size),
    LoadSigned(Size),
    Store(Size),
}

#[derive(Clone, Copy)]
enum Offset {
    Constant(i64),
    Index { adds: bool, index: Operand },
}

#[inline(always)]
fn bytes(adds: bool, count: u32) -> Offset {
    Offset::Constant(if adds { count.into() } else { -i64::from(count) })
}

#[inline(always)]
fn index(adds: bool, m: R, kind: u8, amount: u8) -> Offset {
    Offset::Index { adds, index: shifted(m, kind, amount) }
}

/// When the base moves.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Indexing {
    Plain,
    Before,
    After,
}

/// From the W bit.
impl FromField for Indexing {
    #[inline(always)]
    fn from_field(bits: Bits) -> Self {
        if bits.value == 0 { Plain } else { Before }
    }
}

/// A32 names a pair by its first register.
pub(super) fn is_even(t: R) -> bool {
    t.0.is_multiple_of(2)
}

#[inline(always)]
pub(super) fn next(t: R) -> R {
    R(t.0 | 1)
}

/// Makes the accesses, and then moves the base.
#[inline(always)]
fn at_address<E: ArmOps, T>(
    e: &mut E,
    n: R,
    by: Offset,
    indexing: Indexing,
    accesses: impl FnOnce(&mut E, E::Int) -> Step<T>,
) -> Step<T> {
    let base = n.base(e);
    let moved = match by {
        Offset::Constant(distance) => offset(e, base, distance),
        Offset::Index { adds, index } => {
            let index = index.value(e);
            e.binary(if adds { Binary::Add } else { Binary::Sub }, Width::W32, base, index)
        }
    };
    let result = accesses(e, if indexing == After { base } else { moved })?;
    if indexing != Plain {
        let moved = if let Offset::Constant(distance) = by { add32(e, base, distance as u64) } else { moved };
        n.write(e, moved);
    }
    Ok(result)
}

/// A load into the PC is a branch, and one from the stack is a return.
#[inline]
pub(super) fn write_loaded<E: ArmOps>(e: &mut E, t: R, n: R, value: E::Int) {
    if t == R::PC {
        e.branch(if n == R::SP { Branch::RETURN } else { Branch::JUMP }, true.into(), value);
    }
    t.write(e, value);
}

fn single<E: ArmOps>(e: &mut E, transfer: Transfer, t: R, n: R, by: Offset, indexing: Indexing) -> Step {
    let (Load(size) | LoadSigned(size) | Store(size)) = transfer;
    let access = access(e, size).signed(matches!(transfer, LoadSigned(_)));
    let loaded = at_address(e, n, by, indexing, |e, address| match transfer {
        Store(_) => {
            let value = t.read(e);
            e.store(access, address, value).map(|()| None)
        }
        _ => e.load(access, address).map(Some),
    })?;
    if let Some(value) = loaded {
        let word = e.and(value, WORD);
        write_loaded(e, t, n, word);
    }
    Ok(())
}

fn ldrd<E: ArmOps>(e: &mut E, first: R, second: R, n: R, by: Offset, indexing: Indexing) -> Step {
    let access = access(e, Size::B4).aligned(true);
    let (low, high) = at_address(e, n, by, indexing, |e, address| {
        let (low, above) = (e.load(access, address)?, offset(e, address, 4));
        Ok((low, e.load(access, above)?))
    })?;
    first.write(e, low);
    second.write(e, high);
    Ok(())
}

fn strd<E: ArmOps>(e: &mut E, first: R, second: R, n: R, by: Offset, indexing: Indexing) -> Step {
    let (access, low, high) = (access(e, Size::B4).aligned(true), first.read(e), second.read(e));
    at_address(e, n, by, indexing, |e, address| {
        e.store(access, address, low)?;
        let above = offset(e, address, 4);
        e.store(access, above, high)
    })
}
