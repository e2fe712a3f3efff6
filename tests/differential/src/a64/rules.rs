//! What is kept out of the comparison on A64.

use orrery_arm::Arm;

use crate::Rule;
use crate::rule::{Executed, Step};
use crate::target::Signal;

const WRITE_BACK: &str = "CONSTRAINED UNPREDICTABLE: write-back to a register that is transferred";
const SAME_PAIR: &str = "CONSTRAINED UNPREDICTABLE: a pair loaded into one register";
const SHOULD_BE_ONE: &str = "CONSTRAINED UNPREDICTABLE: should-be-one bits are clear";

pub(super) const RULES: &[Rule<Arm>] = &[
    Rule::always("11010100 000 ---------------- 000 01", "a system call would reach the host"),
    Rule::always("11010100 010 1111000000000000 000 00", "a semihosting call would reach the host"),
    Rule::always("1101010100 0 00 011 0010 000001- 11111", "wfe and wfi wait for what a case does not have"),
    Rule::when("-- 111 0 00 -- 0 --------- -1 nnnnn ttttt", WRITE_BACK, |step| base_is(step, "t")),
    Rule::when("-- 101 0 0 -1 - ------- uuuuu nnnnn ttttt", WRITE_BACK, |step| {
        base_is(step, "t") || base_is(step, "u")
    }),
    Rule::when("-- 101 - 0 -- 1 ------- uuuuu ----- ttttt", SAME_PAIR, |step| {
        step.field("t") == step.field("u")
    }),
    Rule::when("1- 001000 0 1 1 ----- - uuuuu ----- ttttt", SAME_PAIR, |step| {
        step.field("t") == step.field("u")
    }),
    Rule::when("-- 001000 o l p sssss - uuuuu ----- -----", SHOULD_BE_ONE, |step| {
        step.field("ol") != 0 && step.field("s") != 31 || step.field("p") == 0 && step.field("u") != 31
    }),
    Rule::when("10011011 -10 ----- 0 aaaaa ----- -----", SHOULD_BE_ONE, |step| step.field("a") != 31),
    Rule::when(
        STORE_EXCLUSIVE,
        "CONSTRAINED UNPREDICTABLE: the status register is also an operand",
        |step| {
            let status = step.field("s");
            status == step.field("t")
                || step.field("p") == 1 && status == step.field("u")
                || base_is(step, "s")
        },
    ),
    Rule::when(
        STORE_EXCLUSIVE,
        "CONSTRAINED UNPREDICTABLE: an exclusive store that does not match its load",
        |step| {
            const SIZE_PAIR_AND_BASE: u32 = 0xc020_03e0;
            reservation(step).is_some_and(|stretch| {
                (stretch[0].word ^ step.this.word) & SIZE_PAIR_AND_BASE != 0
                    || !step.keeps_reservation(stretch, "n")
            })
        },
    ),
    Rule::when(STORE_EXCLUSIVE, "IMPLEMENTATION DEFINED: whether a yield clears the monitor", |step| {
        reservation(step).is_some_and(|stretch| stretch.iter().any(|earlier| earlier.word == YIELD))
    }),
    Rule::when(
        STORE_EXCLUSIVE,
        "IMPLEMENTATION DEFINED: whether an exclusive store that fails also faults",
        |step| step.signal.is_some() && step.this.row.is_some() && reservation(step).is_none(),
    ),
    Rule::when(
        "1101010100 0 11 011 0100 0100 000 ttttt",
        "QEMU keeps FPCR's Len and Stride, which a Cortex-A53 lacks",
        |step| step.field("t") != 31 && step.register("t") & 0x37_0000 != 0,
    ),
    Rule::when(
        "1101010100 0 01 011 0111 ---- 001 -----",
        "QEMU's cache maintenance never faults, and dc zva does so at the wrong pc",
        |step| step.signal == Some(Signal::Segmentation),
    ),
    Rule::always(
        "1101010100 1 11 000 0000 0--- --- -----",
        "Linux, and so qemu-user, answers for the ID registers",
    ),
    Rule::always("1101010100 1 11 011 1110 0000 --- -----", "the counters follow time"),
    Rule::always("1101010100 - 10 011 0000 0-0- 000 -----", "QEMU lacks the debug communications channel"),
    Rule::when(
        "1101011 00-- 11111 000000 nnnnn 00000",
        "qemu-user puts an unmapped pc before a misaligned one",
        |step| step.field("n") != 31 && step.register("n") % 4 != 0,
    ),
];

const YIELD: u32 = 0xd503_203f;
const STORE_EXCLUSIVE: &str = "-- 001000 0 0 p sssss - uuuuu nnnnn ttttt";

pub(super) fn is_load_exclusive(word: u32) -> bool {
    word & 0x3fc0_0000 == 0x0840_0000
}

/// Everything since the exclusive load whose reservation is still open.
fn reservation<'a>(step: &'a Step<'_, Arm>) -> Option<&'a [Executed]> {
    let (exclusive, clrex) =
        (|word| word & 0x3f80_0000 == 0x0800_0000, |word| word & 0xffff_f0ff == 0xd503_305f);
    step.since(|word: u32| exclusive(word) || clrex(word))
        .filter(|stretch| is_load_exclusive(stretch[0].word))
}

/// Number 31 is the stack pointer as a base, and the zero register otherwise.
fn base_is(step: &Step<'_, Arm>, field: &str) -> bool {
    step.field("n") != 31 && step.field("n") == step.field(field)
}
