//! What is kept out of the comparison on MIPS.

use orrery_mips::Mips;
use orrery_mips::slots::{HI, LO};

use crate::Rule;
use crate::rule::Step;
use crate::target::Signal;

const HOST: &str = "a system call would reach the host";
const NOT_A_WORD: &str = "UNPREDICTABLE: an operand of a word operation is not sign-extended";

pub(super) const RULES: &[Rule<Mips>] = &[
    Rule::always("000000 -------------------- 001100", HOST),
    Rule::always("011100 -------------------- 111111", "sdbbp enters debug mode, which Linux programs lack"),
    Rule::always("011111 ----- ----- ----- ----- 111011", "rdhwr reads counters and what the kernel chooses"),
    Rule::when("000000 sssss ttttt ----- ----- 1000--", NOT_A_WORD, |step| any_not_word(step, &["s", "t"])),
    Rule::when("000000 sssss ttttt ----- ----- 0110--", NOT_A_WORD, |step| any_not_word(step, &["s", "t"])),
    Rule::when("011100 sssss ttttt ----- ----- 000---", NOT_A_WORD, |step| any_not_word(step, &["s", "t"])),
    Rule::when("011111 sssss ttttt ----- ----- 000100", NOT_A_WORD, |step| any_not_word(step, &["s", "t"])),
    Rule::when("00100- sssss ----- ----------------", NOT_A_WORD, |step| any_not_word(step, &["s"])),
    Rule::when("011100 sssss ----- ----- ----- 10000-", NOT_A_WORD, |step| any_not_word(step, &["s"])),
    Rule::when("011111 sssss ----- ----- ----- 000000", NOT_A_WORD, |step| any_not_word(step, &["s"])),
    Rule::when("000000 ----- ttttt ----- ----- 000-1-", NOT_A_WORD, |step| any_not_word(step, &["t"])),
    Rule::when("011111 ----- ttttt ----- ----- 100000", NOT_A_WORD, |step| any_not_word(step, &["t"])),
    Rule::when("011100 ----- ----- ----- ----- 000-0-", NOT_A_WORD, |step| {
        !is_word(step.before[HI]) || !is_word(step.before[LO])
    }),
    Rule::when("000000 ----- ttttt ----- ----- 011-1-", "UNPREDICTABLE: division by zero", |step| {
        step.register("t") == 0
    }),
    Rule::when(ANY, "UNPREDICTABLE: a branch in a delay slot", |step| {
        step.before.after_delay.is_some() && step.this.summary.flow.is_some()
    }),
    Rule::when("000000 sssss ----- ddddd ----- 001001", LINKS_TO_SOURCE, |step| {
        step.field("s") == step.field("d")
    }),
    Rule::always("000001 11111 100-- ----------------", LINKS_TO_SOURCE),
    Rule::when(
        "011100 ----- ttttt ddddd ----- 100-0-",
        "UNPREDICTABLE: clo or clz with two destinations",
        |step| step.field("t") != step.field("d"),
    ),
    Rule::when("011111 ----- ----- mmmmm lllll 0000oo", OUTSIDE_REGISTER, |step| {
        step.field("o") != 3 && step.field("l") + step.field("m") > 31
    }),
    Rule::when("011111 ----- ----- mmmmm lllll 0001oo", OUTSIDE_REGISTER, |step| {
        step.field("o") != 1 && step.field("l") > step.field("m")
    }),
    Rule::when(
        "111-00 bbbbb ----- ----------------",
        "UNPREDICTABLE: an sc that does not match its ll",
        |step| {
            step.since(is_load_linked).is_some_and(|stretch| {
                (stretch[0].word ^ step.this.word) & 0x13e0_ffff != 0 || !step.keeps_reservation(stretch, "b")
            })
        },
    ),
    Rule::when(
        "010001 00-10 ----- sssss -----------",
        "UNPREDICTABLE: no such FPU control register",
        |step| !matches!(step.field("s"), 0 | 25 | 26 | 28 | 31),
    ),
    Rule::when(
        "010001 00110 ttttt sssss -----------",
        "UNPREDICTABLE: a write to reserved bits of FCSR",
        |step| {
            let writable = match step.field("s") {
                25 => 0xff,
                26 => 0x3_f07c,
                28 => 0xf87,
                31 => 0xff83_ffff,
                _ => 0,
            };
            step.register("t") as u32 & !writable != 0
        },
    ),
    Rule::when("000001 ----- 11111 ----------------", "QEMU's synci never faults", |step| {
        step.signal.is_some()
    }),
    Rule::when("111-00 ----- ----- ----------------", "QEMU's sc does not fault when it fails", |step| {
        matches!(step.signal, Some(Signal::Bus | Signal::Segmentation))
            && step.since(is_load_linked).is_none()
    }),
    Rule::when("000000 sssss ----- ----- ----- 00100-", "qemu-user aborts on a misaligned pc", |step| {
        step.register("s") % 4 != 0
    }),
    Rule::always("000000 ----- ----- 000000011- 110---", BECOMES_SIGFPE),
    Rule::always("000000 000000011- 0000000000 001101", BECOMES_SIGFPE),
    Rule::always("000000 0000000000 000000011- 001101", BECOMES_SIGFPE),
    Rule::when("000101 sssss ttttt ----------------", NEVER_TAKEN, |step| step.field("s") == step.field("t")),
    Rule::always("000111 00000 ----- ----------------", NEVER_TAKEN),
    Rule::always("000001 00000 00000 ----------------", NEVER_TAKEN),
    Rule::always("011110 --------------------------", LATER_EXTENSION),
    Rule::always("000000 ----- ----- ----- ----- 0-0101", LATER_EXTENSION),
    Rule::always("010001 1000- ----- ----- ----- 0111--", LATER_EXTENSION),
    Rule::when(
        "011111 ----- ----- 00000 ----- ------",
        "QEMU skips some reserved instructions whose destination is $zero",
        |step| step.this.row.is_none(),
    ),
    Rule::when(
        "0100x1 --------------------------",
        "QEMU's enabled underflow trap waits for a loss of accuracy",
        |step| {
            const UNDERFLOW_ENABLED_AND_RAISED: u32 = 1 << 8 | 1 << 13;
            const INEXACT_RAISED: u32 = 1 << 12;
            // A multiply-add rounds twice, so it may be inexact apart from its underflow.
            let (fcsr, multiply_add) = (step.after.fcsr(), step.field("x") == 1);
            !fcsr & UNDERFLOW_ENABLED_AND_RAISED == 0 && (multiply_add || fcsr & INEXACT_RAISED == 0)
        },
    ),
    Rule::unless_zero("000000 zzzzz ----- ----- ----- 000000", MUST_BE_ZERO),
    Rule::unless_zero("000000 zzzz- ----- ----- ----- 000010", MUST_BE_ZERO),
    Rule::unless_zero("000000 zzzzz ----- ----- ----- 000011", MUST_BE_ZERO),
    Rule::unless_zero("000000 zzzzz ----- ----- ----- 111-00", MUST_BE_ZERO),
    Rule::unless_zero("000000 zzzz- ----- ----- ----- 111-10", MUST_BE_ZERO),
    Rule::unless_zero("000000 zzzzz ----- ----- ----- 111-11", MUST_BE_ZERO),
    Rule::unless_zero("000000 ----- ----- ----- zzzzz 0-0100", MUST_BE_ZERO),
    Rule::unless_zero("000000 ----- ----- ----- zzzz- 0-0110", MUST_BE_ZERO),
    Rule::unless_zero("000000 ----- ----- ----- zzzzz 0-0111", MUST_BE_ZERO),
    Rule::unless_zero("000000 ----- ---z- ----- zzzzz 000001", MUST_BE_ZERO),
    Rule::unless_zero("000000 ----- zzzzz zzzzz -zzzz 001000", MUST_BE_ZERO),
    Rule::unless_zero("000000 ----- zzzzz ----- -zzzz 001001", MUST_BE_ZERO),
    Rule::unless_zero("000000 ----- ----- ----- zzzzz 00101-", MUST_BE_ZERO),
    Rule::unless_zero("000000 zzzzz zzzzz zzzzz ----- 001111", MUST_BE_ZERO),
    Rule::unless_zero("000000 zzzzz zzzzz ----- zzzzz 0100-0", MUST_BE_ZERO),
    Rule::unless_zero("000000 ----- zzzzz zzzzz zzzzz 0100-1", MUST_BE_ZERO),
    Rule::unless_zero("000000 ----- ----- zzzzz zzzzz 011---", MUST_BE_ZERO),
    Rule::unless_zero("000000 ----- ----- ----- zzzzz 10----", MUST_BE_ZERO),
    Rule::unless_zero("011100 ----- ----- zzzzz zzzzz 000-0-", MUST_BE_ZERO),
    Rule::unless_zero("011100 ----- ----- ----- zzzzz 000010", MUST_BE_ZERO),
    Rule::unless_zero("011100 ----- ----- ----- zzzzz 100-0-", MUST_BE_ZERO),
    Rule::unless_zero("011111 zzzzz ----- ----- ----- 100-00", MUST_BE_ZERO),
    Rule::unless_zero("0-011- ----- zzzzz ----------------", MUST_BE_ZERO),
    Rule::unless_zero("001111 zzzzz ----- ----------------", MUST_BE_ZERO),
    Rule::unless_zero("010001 00--- ----- ----- zzzzzzzzzzz", MUST_BE_ZERO),
    Rule::unless_zero("010001 10--- zzzzz ----- ----- 0001--", MUST_BE_ZERO),
    Rule::unless_zero("010001 10--- zzzzz ----- ----- 001---", MUST_BE_ZERO),
    Rule::unless_zero("010001 10--- ---z- ----- ----- 010001", MUST_BE_ZERO),
    Rule::unless_zero("010001 10--- zzzzz ----- ----- 010101", MUST_BE_ZERO),
    Rule::unless_zero("010001 10--- zzzzz ----- ----- 010110", MUST_BE_ZERO),
    Rule::unless_zero("010001 10--- zzzzz ----- ----- 100-0-", MUST_BE_ZERO),
    Rule::unless_zero("010001 10--- ----- ----- ---zz 11----", MUST_BE_ZERO),
    Rule::unless_zero("010011 ----- ----- zzzzz ----- 000-0-", MUST_BE_ZERO),
    Rule::unless_zero("010011 ----- ----- ----- zzzzz 001---", MUST_BE_ZERO),
];

pub(super) const N64: &[Rule<Mips>] =
    &[Rule::always("010001 00110 ----- 11111 -----------", "QEMU's 5KEf ignores a ctc1 to FCSR")];

pub(super) const O32: &[Rule<Mips>] = &[
    Rule::always("011101 --------------------------", "QEMU's 24Kf has MIPS16, and so jalx"),
    Rule::always("010001 00010 ----- 00000 -----------", "FIR names the core"),
    Rule::unless_zero("010001 00-11 ----- ----z -----------", ODD_DOUBLE),
    Rule::unless_zero("010011 ----- ----- ----z ----- 001001", ODD_DOUBLE),
    Rule::unless_zero("010011 ----- ----- ----- ----z 000001", ODD_DOUBLE),
    Rule::unless_zero("010001 10001 ----- ----z ----z 0100--", ODD_DOUBLE),
    Rule::unless_zero("11-101 ----- ----z ----------------", ODD_DOUBLE),
];

const ANY: &str = "--------------------------------";
const MUST_BE_ZERO: &str = "a field that must be zero is not: Orrery refuses these words, and QEMU only some";
const BECOMES_SIGFPE: &str = "Linux takes the trap codes 6 and 7 for arithmetic errors";
const NEVER_TAKEN: &str = "QEMU gives no delay slot to a branch that can never be taken";
const LATER_EXTENSION: &str =
    "QEMU runs some MSA, MIPS-3D and paired-single instructions on a core without them";
const ODD_DOUBLE: &str = "UNPREDICTABLE: a double in an odd register, with Status.FR clear";
const LINKS_TO_SOURCE: &str = "UNPREDICTABLE: a branch links into the register that it reads";
const OUTSIDE_REGISTER: &str = "UNPREDICTABLE: a bit field that does not fit its register";

pub(super) fn is_load_linked(word: u32) -> bool {
    matches!(word >> 26, 0o60 | 0o64)
}

fn is_word(value: u64) -> bool {
    value == value as i32 as u64
}

fn any_not_word(step: &Step<'_, Mips>, fields: &[&str]) -> bool {
    fields.iter().any(|field| !is_word(step.register(field)))
}
