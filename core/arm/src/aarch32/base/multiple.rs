//! Loads and stores of a list of registers, with `push` and `pop`.

use orrery_isa::set_bits;

use super::load_store::write_loaded;
use super::*;

pub(super) mod a32 {
    use super::*;

    instructions! { Arm;
        LoadMultiple  "cccc 100 pu0w 1 nnnn llllllllllllllll" "ldm{da||db|ib:pu}{c:c} {r:n}{|!:w}, {registers:l}" if has_any(l) => ldm(pu, w, n, l);
        StoreMultiple "cccc 100 pu0w 0 nnnn llllllllllllllll" "stm{da||db|ib:pu}{c:c} {r:n}{|!:w}, {registers:l}" if has_any(l) => stm(pu, w, n, l);
    }

    aliases! {
        "cccc 010 1001 0 1101 tttt 000000000100" "push{c:c} {{{r:t}}";
        "cccc 010 0100 1 1101 tttt 000000000100" "pop{c:c} {{{r:t}}";
        "cccc 100 1001 0 1101 llllllllllllllll" "push{c:c} {registers:l}" if has_several(l);
        "cccc 100 0101 1 1101 llllllllllllllll" "pop{c:c} {registers:l}" if has_several(l);
        "cccc 100 1001 0 1101 llllllllllllllll" "stmfd{c:c} sp!, {registers:l}";
        "cccc 100 0101 1 1101 llllllllllllllll" "ldmfd{c:c} sp!, {registers:l}";
        "cccc 100 0101 0 nnnn llllllllllllllll" "stmia{c:c} {r:n}!, {registers:l}";
    }
}

pub(super) mod t32 {
    use super::*;

    instructions! { Arm;
        StoreMultiple "1011 010 r llllllll" "push{c} {with_lr:l,r}" if has_any(rl) => stm({DB}, {true}, {R::SP}, with({R::LR}, r, l));
        LoadMultiple  "1011 110 r llllllll" "pop{c} {with_pc:l,r}" if has_any(rl) => ldm({IA}, {true}, {R::SP}, with({R::PC}, r, l));
        StoreMultiple "11000 nnn llllllll" "stmia{c} {r:n}!, {registers:l}" if has_any(l) => stm({IA}, {true}, n, l);
        LoadMultiple  "11001 nnn llllllll" "ldmia{c} {r:n}!, {registers:l}" if moves_base(n, l) => ldm({IA}, {true}, n, l);
        LoadMultiple  "11001 nnn llllllll" "ldmia{c} {r:n}, {registers:l}" if loads_base(n, l) => ldm({IA}, {false}, n, l);

        StoreMultiple "1110100 010w 0 nnnn llllllllllllllll" "stmia{c}.w {r:n}{|!:w}, {registers:l}" if has_any(l) => stm({IA}, w, n, l);
        LoadMultiple  "1110100 010w 1 nnnn llllllllllllllll" "ldmia{c}.w {r:n}{|!:w}, {registers:l}" if has_any(l) => ldm({IA}, w, n, l);
        StoreMultiple "1110100 100w 0 nnnn llllllllllllllll" "stmdb{c} {r:n}{|!:w}, {registers:l}" if has_any(l) => stm({DB}, w, n, l);
        LoadMultiple  "1110100 100w 1 nnnn llllllllllllllll" "ldmdb{c} {r:n}{|!:w}, {registers:l}" if has_any(l) => ldm({DB}, w, n, l);
    }

    aliases! {}

    #[inline(always)]
    fn with(register: R, is_listed: u32, list: u32) -> u32 {
        list | is_listed << register.0
    }

    fn loads_base(n: R, list: u32) -> bool {
        list >> n.0 & 1 != 0
    }

    fn moves_base(n: R, list: u32) -> bool {
        has_any(list) && !loads_base(n, list)
    }
}

/// The bits P and U: increment or decrement, after or before.
const DA: u8 = 0;
const IA: u8 = 1;
const DB: u8 = 2;

fn has_any(list: u32) -> bool {
    list != 0
}

fn has_several(list: u32) -> bool {
    list.count_ones() > 1
}

/// Each register, with its distance from the base.
fn places(order: u8, list: u32) -> impl Iterator<Item = (R, i64)> {
    let length = 4 * i64::from(list.count_ones());
    let lowest = match order {
        DA => 4 - length,
        IA => 0,
        DB => -length,
        _ => 4,
    };
    set_bits(list).map(R).zip((lowest..).step_by(4))
}

fn move_base<E: ArmOps>(e: &mut E, order: u8, n: R, base: E::Int, list: u32) {
    let length = 4 * u64::from(list.count_ones());
    let moved = add32(e, base, if matches!(order, DA | DB) { length.wrapping_neg() } else { length });
    n.write(e, moved);
}

fn ldm<E: ArmOps>(e: &mut E, order: u8, writes_back: bool, n: R, list: u32) -> Step {
    let (base, mut values) = (n.read(e), [e.constant(0); 16]);
    for (t, distance) in places(order, list) {
        let address = offset(e, base, distance);
        values[usize::from(t.0)] = e.load(access(e, Size::B4).aligned(true), address)?;
    }
    if writes_back {
        move_base(e, order, n, base, list);
    }
    set_bits(list).for_each(|t| write_loaded(e, R(t), n, values[usize::from(t)]));
    Ok(())
}

fn stm<E: ArmOps>(e: &mut E, order: u8, writes_back: bool, n: R, list: u32) -> Step {
    let base = n.read(e);
    for (t, distance) in places(order, list) {
        let (value, address) = (t.read(e), offset(e, base, distance));
        e.store(access(e, Size::B4).aligned(true), address, value)?;
    }
    if writes_back {
        move_base(e, order, n, base, list);
    }
    Ok(())
}
