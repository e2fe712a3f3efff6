//! Where QEMU 7.2 departs from the manual, or is another core.

use orrery_mips::Mips;

use super::is_load_linked;
use crate::Rule;
use crate::target::Signal;

const MUST_BE_ZERO: &str = "a field that must be zero is not: Orrery refuses these words, and QEMU only some";
const NEVER_TAKEN: &str = "QEMU gives no delay slot to a branch that can never be taken";
const LATER_EXTENSION: &str =
    "QEMU runs some MSA, MIPS-3D and paired-single instructions on a core without them";

pub(super) const RULES: &[Rule<Mips>] = &[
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
    Rule::when("000101 sssss ttttt ----------------", NEVER_TAKEN, |step| step.field("s") == step.field("t")),
    Rule::always("000111 00000 ----- ----------------", NEVER_TAKEN),
    Rule::always("000001 00000 00000 ----------------", NEVER_TAKEN),
    Rule::always(
        "000000 ----- ----- ----- 0001- 0111--",
        "QEMU takes Release 6's dmul and ddiv for the older ones",
    ),
    Rule::always("011110 --------------------------", LATER_EXTENSION),
    Rule::always("000000 ----- ----- ----- ----- 0-0101", LATER_EXTENSION),
    Rule::always("010001 1000- ----- ----- ----- 0111--", LATER_EXTENSION),
    Rule::when(
        "011111 ----- ttttt ddddd ----- ------",
        "QEMU skips some reserved instructions whose destination is $zero",
        |step| step.this.row.is_none() && (step.field("t") == 0 || step.field("d") == 0),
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
    Rule::unless_zero("011111 zzzzz ----- ----- zzzzz 111011", MUST_BE_ZERO),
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
];
