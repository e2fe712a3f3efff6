//! What is kept out of the comparison on MIPS.

mod qemu;
mod unpredictable;

use orrery_mips::Mips;

use crate::Rule;

const BECOMES_SIGFPE: &str = "Linux takes the trap codes 6 and 7 for arithmetic errors";

/// What depends on the kernel or the time.
const HOSTED: &[Rule<Mips>] = &[
    Rule::always("000000 -------------------- 001100", "a system call would reach the host"),
    Rule::always("011100 -------------------- 111111", "sdbbp enters debug mode, which Linux programs lack"),
    Rule::always("011111 ----- ----- 00010 ----- 111011", "the cycle counter follows time"),
    Rule::always("011111 ----- ----- 11101 ----- 111011", "Linux answers for the thread pointer"),
    Rule::always("000000 ----- ----- 000000011- 110---", BECOMES_SIGFPE),
    Rule::always("000000 000000011- 0000000000 001101", BECOMES_SIGFPE),
    Rule::always("000000 0000000000 000000011- 001101", BECOMES_SIGFPE),
];

pub(super) fn all(o32: bool) -> Vec<&'static Rule<Mips>> {
    let own = if o32 { [unpredictable::O32, qemu::O32] } else { [&[], qemu::N64] };
    [HOSTED, unpredictable::RULES, qemu::RULES].into_iter().chain(own).flatten().collect()
}

pub(super) fn is_load_linked(word: u32) -> bool {
    matches!(word >> 26, 0o60 | 0o64)
}
