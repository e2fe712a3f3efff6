//! The routines that a compiler for AArch32 calls for what a core may have no instruction for.

/// The A32 code of one. A division by zero gives what the instructions make of it.
pub(super) fn routine(name: &str) -> Option<String> {
    let name = name.strip_prefix("__aeabi_")?;
    let sign = if name.starts_with('u') { 'u' } else { 's' };
    Some(match name {
        "idiv" | "uidiv" => format!("{sign}div r0, r0, r1; bx lr"),
        "idivmod" | "uidivmod" => format!("{sign}div r2, r0, r1; mls r1, r2, r1, r0; mov r0, r2; bx lr"),
        "uldivmod" => UNSIGNED_DIVISION.into(),
        "ldivmod" => SIGNED_DIVISION.into(),
        "l2d" | "ul2d" => format!(
            "vmov s14, s15, r0, r1
            vcvt.f64.u32 d6, s14
            vcvt.f64.{sign}32 d7, s15
            vldr d5, 1f
            vmla.f64 d6, d7, d5
            vmov r0, r1, d6
            bx lr
            1: .double 4294967296"
        ),
        _ => return None,
    })
}

/// Of r1:r0 by r3:r2, a bit at a time. The quotient and the remainder take their places.
const UNSIGNED_DIVISION: &str = "
    push {r4, r5}
    mov r4, #0; mov r5, #0
    mov ip, #64
1:  adds r0, r0; adcs r1, r1; adcs r4, r4; adc r5, r5
    cmp r5, r3; cmpeq r4, r2
    blo 2f
    subs r4, r2; sbc r5, r3
    orr r0, #1
2:  subs ip, #1
    bne 1b
    mov r2, r4; mov r3, r5
    pop {r4, r5}
    bx lr";

const SIGNED_DIVISION: &str = "
    .macro negate_if sign, low, high
    eor \\low, \\sign; eor \\high, \\sign
    subs \\low, \\sign; sbc \\high, \\sign
    .endm
    push {r4, r5, r6, lr}
    asr r4, r1, #31; asr r5, r3, #31
    negate_if r4, r0, r1
    negate_if r5, r2, r3
    bl __aeabi_uldivmod
    eor r5, r4
    negate_if r5, r0, r1
    negate_if r4, r2, r3
    pop {r4, r5, r6, pc}";
