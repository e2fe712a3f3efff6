//! Exclusive and ordered loads and stores. Each must be aligned, whatever SCTLR says.

use orrery_memory::AccessKind;

use super::load_store::{is_even, next};
use super::*;
use crate::ops::clrex;
use crate::slots::MONITOR;

pub(super) mod a32 {
    use super::*;

    const SIZES: [Size; 4] = [Size::B4, Size::B8, Size::B1, Size::B2];

    instructions! { Arm;
        Load  "cccc 0001 1zz1 nnnn tttt 111a 1001 1111" "ld{a|r:a}ex{||b|h:z}{c:c} {r:t}, [{r:n}]" if is_single(z) => ldrex(pick({SIZES}, z), t, t, n, {0});
        Store "cccc 0001 1zz0 nnnn dddd 111a 1001 tttt" "st{l|r:a}ex{||b|h:z}{c:c} {r:d}, {r:t}, [{r:n}]" if is_single(z)
            => strex(pick({SIZES}, z), d, t, t, n, {0});
        Load  "cccc 0001 1011 nnnn tttt 1111 1001 1111" "ldrexd{c:c} {r:t}, [{r:n}]" if is_even(t) => ldrex({Size::B8}, t, next(t), n, {0});
        Load  "cccc 0001 1011 nnnn tttt 1110 1001 1111" "ldaexd{c:c} {r:t}, {next:t}, [{r:n}]" if is_even(t) => ldrex({Size::B8}, t, next(t), n, {0});
        Store "cccc 0001 1010 nnnn dddd 1111 1001 tttt" "strexd{c:c} {r:d}, {r:t}, [{r:n}]" if is_even(t) => strex({Size::B8}, d, t, next(t), n, {0});
        Store "cccc 0001 1010 nnnn dddd 1110 1001 tttt" "stlexd{c:c} {r:d}, {r:t}, {next:t}, [{r:n}]" if is_even(t)
            => strex({Size::B8}, d, t, next(t), n, {0});
        Load  "cccc 0001 1zz1 nnnn tttt 1100 1001 1111" "lda{||b|h:z}{c:c} {r:t}, [{r:n}]" if is_single(z) => lda(pick({SIZES}, z), t, n);
        Store "cccc 0001 1zz0 nnnn 1111 1100 1001 tttt" "stl{||b|h:z}{c:c} {r:t}, [{r:n}]" if is_single(z) => stl(pick({SIZES}, z), t, n);
        Nop   "1111 0101 0111 1111 1111 0000 0001 1111" "clrex" => clrex();
    }

    fn is_single(size: u8) -> bool {
        size != 1
    }
}

pub(super) mod t32 {
    use super::*;

    instructions! { Arm;
        Load  "11101000 0101 nnnn tttt 1111 iiiiiiii" "ldrex{c} {r:t}, [{r:n}{words:i}]" => ldrex({Size::B4}, t, t, n, i);
        Store "11101000 0100 nnnn tttt dddd iiiiiiii" "strex{c} {r:d}, {r:t}, [{r:n}{words:i}]" => strex({Size::B4}, d, t, t, n, i);
        Load  "11101000 1101 nnnn tttt 1111 010z 1111" "ldrex{b|h:z}{c} {r:t}, [{r:n}]" => ldrex(z, t, t, n, {0});
        Store "11101000 1100 nnnn tttt 1111 010z dddd" "strex{b|h:z}{c} {r:d}, {r:t}, [{r:n}]" => strex(z, d, t, t, n, {0});
        Load  "11101000 1101 nnnn tttt 1111 11zz 1111" "ldaex{b|h|:z}{c} {r:t}, [{r:n}]" if is_single(z) => ldrex(z, t, t, n, {0});
        Store "11101000 1100 nnnn tttt 1111 11zz dddd" "stlex{b|h|:z}{c} {r:d}, {r:t}, [{r:n}]" if is_single(z) => strex(z, d, t, t, n, {0});
        Load  "11101000 1101 nnnn tttt ssss a111 1111" "ld{r|a:a}exd{c} {r:t}, {r:s}, [{r:n}]" => ldrex({Size::B8}, t, s, n, {0});
        Store "11101000 1100 nnnn tttt ssss a111 dddd" "st{r|l:a}exd{c} {r:d}, {r:t}, {r:s}, [{r:n}]" => strex({Size::B8}, d, t, s, n, {0});
        Load  "11101000 1101 nnnn tttt 1111 10zz 1111" "lda{b|h|:z}{c} {r:t}, [{r:n}]" if is_single(z) => lda(z, t, n);
        Store "11101000 1100 nnnn tttt 1111 10zz 1111" "stl{b|h|:z}{c} {r:t}, [{r:n}]" if is_single(z) => stl(z, t, n);
        Nop   "11110011 1011 1111 1000 1111 0010 1111" "clrex{c}" => clrex();
    }

    fn is_single(size: Size) -> bool {
        size != Size::B8
    }
}

fn lda<E: ArmOps>(e: &mut E, size: Size, t: R, n: R) -> Step {
    let address = n.read(e);
    let value = e.load(access(e, size).aligned(true), address)?;
    write_word(e, t, value)
}

fn stl<E: ArmOps>(e: &mut E, size: Size, t: R, n: R) -> Step {
    let (address, value) = (n.read(e), t.read(e));
    e.store(access(e, size).aligned(true), address, value)
}

/// Only a doubleword has a `second` register.
fn ldrex<E: ArmOps>(e: &mut E, size: Size, t: R, second: R, n: R, words: u64) -> Step {
    let base = n.read(e);
    let address = add32(e, base, 4 * words);
    let value = e.load(access(e, size).aligned(true), address)?;
    e.set(MONITOR, address);
    if size == Size::B8 { write_pair(e, t, second, value) } else { write_word(e, t, value) }
}

fn strex<E: ArmOps>(e: &mut E, size: Size, status: R, t: R, second: R, n: R, words: u64) -> Step {
    let (base, marked, mut value) = (n.read(e), e.get(MONITOR), t.read(e));
    if size == Size::B8 {
        let high = second.read(e);
        let raised = e.shl(high, 32);
        value = e.or(value, raised);
    }
    let (access, address) = (access(e, size).aligned(true), add32(e, base, 4 * words));
    let lost = e.ne(address, marked);
    let failed = e.rarely(lost);
    if failed { e.touch(AccessKind::Write, access, address) } else { e.store(access, address, value) }?;
    status.write(e, u64::from(failed));
    clrex(e)
}
