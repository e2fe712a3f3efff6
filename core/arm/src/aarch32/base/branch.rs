//! Branches. Bit 0 of a target says that it is T32.

use orrery_isa::{Bits, Branch, Condition};

use super::*;
use crate::flags::Cond;

pub(super) mod a32 {
    use super::*;

    instructions! { Arm;
        Branch "cccc 1010 iiiiiiiiiiiiiiiiiiiiiiii" "b{c:c} {a32_label:i}" => b({true.into()}, words(i));
        Branch "cccc 1011 iiiiiiiiiiiiiiiiiiiiiiii" "bl{c:c} {a32_label:i}" => bl({false}, words(i));
        Branch "1111 101h iiiiiiiiiiiiiiiiiiiiiiii" "blx {halfword_label:ih}" => bl({true}, halfwords(ih));
        Branch "cccc 0001 0010 1111 1111 1111 0001 mmmm" "bx{c:c} {r:m}" => bx(m);
        Branch "cccc 0001 0010 1111 1111 1111 0010 mmmm" "bxj{c:c} {r:m}" => bx(m);
        Branch "cccc 0001 0010 1111 1111 1111 0011 mmmm" "blx{c:c} {r:m}" => blx(m);
    }

    #[inline(always)]
    fn words(count: i64) -> i64 {
        4 * count
    }
}

pub(super) mod t32 {
    use super::*;

    instructions! { Arm;
        Branch "1101 cccc iiiiiiii" "b{c:c}.n {t32_label:i}" if is_test(c) => b_cond(c, halfwords(i));
        Branch "11100 iiiiiiiiiii" "b{c}.n {t32_label:i}" => b({true.into()}, halfwords(i));
        Branch "1011 o0i1 iiiii nnn" "{cbz|cbnz:o} {r:n}, {forward_label:i}" => cbz(o, n, i);
        Branch "010001 11 0 mmmm 000" "bx{c} {r:m}" => bx(m);
        Branch "010001 11 1 mmmm 000" "blx{c} {r:m}" => blx(m);
        // What it does is all in `next_block`.
        Nop    "1011 1111 ffff mmmm" "it{then_or_else:f,m} {condition:f}" if opens_block(m) => nop();

        Branch "11110 s cccc hhhhhh 10 j 0 k lllllllllll" "b{c:c}.w {t32_label:skjhl}" if is_test(c) => b_cond(c, halfwords(skjhl));
        Branch "11110 s hhhhhhhhhh 10 j 1 k lllllllllll" "b{c}.w {|||||||:sjk}{far_label:sjk,hl}" => b({true.into()}, far(sjkhl));
        Branch "11110 s hhhhhhhhhh 11 j 1 k lllllllllll" "bl{c} {|||||||:sjk}{far_label:sjk,hl}" => bl({false}, far(sjkhl));
        Branch "11110 s hhhhhhhhhh 11 j 0 k llllllllll 0" "blx{c} {|||||||:sjk}{far_label:sjk,hl}" => bl({true}, far(sjkhl));
        Branch "11110011 1100 mmmm 1000 1111 00000000" "bxj{c} {r:m}" => bx(m);
        Branch "11101000 1101 nnnn 1111 0000 000z mmmm" "tb{b|h:z}{c} [{r:n}, {r:m}{|, lsl #1:z}]" => table_branch(z, n, m);
    }

    fn is_test(cond: Cond) -> bool {
        cond.0 < 14
    }

    fn opens_block(mask: u8) -> bool {
        mask != 0
    }
}

#[inline(always)]
fn halfwords(count: i64) -> i64 {
    2 * count
}

/// The 25-bit offset whose top bits are in the field. In a positive one, J1 and J2 are inverted.
#[inline(always)]
pub(super) fn far(field: Bits) -> i64 {
    let offset = field.signed() << (25 - field.width);
    if offset < 0 { offset } else { offset ^ 3 << 22 }
}

#[inline]
fn b<E: ArmOps>(e: &mut E, condition: E::Bool, distance: i64) -> Step {
    let target = from_pc(e, distance + i64::from(e.mode().is_compact()));
    e.branch(Branch::JUMP, condition, target);
    Ok(())
}

fn b_cond<E: ArmOps>(e: &mut E, cond: Cond, distance: i64) -> Step {
    let taken = flags::holds(e, cond);
    b(e, taken, distance)
}

fn cbz<E: ArmOps>(e: &mut E, nonzero: bool, n: R, halfwords: u32) -> Step {
    let value = n.read(e);
    let taken = e.compare(if nonzero { Condition::NotEqual } else { Condition::Equal }, Width::W32, value, 0);
    b(e, taken, 2 * i64::from(halfwords))
}

#[inline]
fn call<E: ArmOps>(e: &mut E, length: i64, target: E::Int) -> Step {
    let next = e.relative(length + i64::from(e.mode().is_compact()));
    write_word(e, R::LR, next)?;
    e.branch(Branch::CALL, true.into(), target);
    Ok(())
}

fn bl<E: ArmOps>(e: &mut E, exchanges: bool, distance: i64) -> Step {
    let to_t32 = e.mode().is_compact() != exchanges;
    let target = from_pc(e, distance + i64::from(to_t32));
    let target = if to_t32 { target } else { e.and(target, !3) };
    call(e, 4, target)
}

fn blx<E: ArmOps>(e: &mut E, m: R) -> Step {
    let target = m.read(e);
    call(e, e.mode().alignment() as i64, target)
}

fn bx<E: ArmOps>(e: &mut E, m: R) -> Step {
    let target = m.read(e);
    e.branch(if m == R::LR { Branch::RETURN } else { Branch::JUMP }, true.into(), target);
    Ok(())
}

fn table_branch<E: ArmOps>(e: &mut E, size: Size, n: R, m: R) -> Step {
    let (table, index) = (n.read(e), m.read(e));
    let scaled = e.binary(Binary::ShiftLeft, Width::W32, index, u64::from(size.log2()));
    let address = add32(e, table, scaled);
    let (halfwords, start) = (e.load(access(e, size), address)?, from_pc(e, 1));
    let distance = e.binary(Binary::ShiftLeft, Width::W32, halfwords, 1);
    let target = add32(e, start, distance);
    e.branch(Branch::JUMP, true.into(), target);
    Ok(())
}
