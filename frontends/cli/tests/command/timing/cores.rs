//! The models of real cores, against published figures.

use super::{a64, growth, mips};

const A53: &str = "--timing cortex-a53 --set perfect_caches=true";

#[test]
fn the_cortex_a53_has_the_latencies_measured_on_hardware() {
    let setup = "mov x1, #1; mov x2, #1; mov x3, #-1; fmov d1, #1.0; fmov s2, #1.0";
    for (body, cycles) in [
        ("add x1, x1, x2", 1),
        ("ldr x28, [x28]", 3),
        ("fadd d0, d0, d1", 4),
        ("fmul s0, s0, s2", 4),
        ("fmul d0, d0, d1", 4),
        ("fdiv s0, s0, s2", 13),
        ("fdiv d0, d0, d1", 22),
        ("mul w1, w1, w2", 4),
        ("mul x1, x1, x2", 5),
        ("udiv w1, w1, w2", 6),
        ("sdiv x1, x1, x2", 6),
        ("lsr x1, x3, #1; udiv x1, x1, x2; orr x3, x3, x1", 12),
    ] {
        assert_eq!(growth(a64, setup, body, A53, "cycles"), 100 * cycles, "{body}");
    }
}

/// Each is timed between two system instructions, as the hardware was.
#[test]
fn the_cortex_a53_issues_as_hardware_does() {
    let (add, fadd) = ("add x0, x0, x0", "fadd v0.4s, v0.4s, v0.4s");
    for (body, cycles) in [
        ("add x0, x0, x0; add x1, x1, x1; add x2, x2, x2; add x3, x3, x3".into(), 2),
        ([add; 2].join("; "), 1),
        ([add; 4].join("; "), 3),
        ([add; 5].join("; "), 4),
        ("nop; nop; nop".into(), 2),
        (format!("{fadd}; fadd v1.4s, v1.4s, v1.4s"), 2),
        (format!("{fadd}; {fadd}; nop"), 5),
        (format!("{fadd}; ldr x0, [x28]"), 1),
        (format!("ldr x0, [x28]; {fadd}"), 2),
        (format!("ldr d1, [x28]; {fadd}"), 2),
        ("fadd v0.2s, v0.2s, v0.2s; ldr d1, [x28]".into(), 1),
        ("ldr d0, [x28]; ins v1.d[1], x0".into(), 1),
        (format!("ldr d0, [x28]; {fadd}"), 4),
        (format!("ldr q0, [x28]; {fadd}"), 5),
        (format!("ldp q0, q1, [x28]; {fadd}"), 5),
        ("ldp q0, q1, [x28]; fadd v1.4s, v1.4s, v1.4s".into(), 7),
        ("stp q0, q1, [x28, #16]".into(), 2),
    ] {
        const PADDING: u64 = 4;
        let body = format!("{body}; isb; isb; isb; isb");
        assert_eq!(growth(a64, "nop", &body, A53, "cycles"), 100 * (cycles + PADDING), "{body}");
    }
}

#[test]
fn the_cortex_a53_learns_a_short_loop_and_pays_for_leaving_a_long_one() {
    for (turns, penalty) in [(8, 0), (9, 7), (32, 7)] {
        let control = |outer: u32| {
            let source = a64(&format!(
                "mov x1, #{outer}; 1: mov x0, #{turns}; 2: subs x0, x0, #1; b.ne 2b; subs x1, x1, #1; b.ne 1b"
            ));
            super::count(
                &crate::Desk::with(&[("loop.s", source.as_bytes())]).measure(&format!("{A53} loop.s")),
                "stalls.control",
            )
        };
        assert_eq!(control(150) - control(50), 100 * penalty, "{turns} turns");
    }
}

#[test]
fn the_5kf_has_the_latencies_that_gcc_schedules_for() {
    for (body, cycles) in [
        ("addu $8, $8, $9", 1),
        ("lw $28, 0($28)", 2),
        ("mthi $8; mfhi $8", 1 + 2),
        ("mult $8, $9; mflo $8", 2 + 2),
        ("mul $8, $8, $9", 4),
        ("dmult $8, $9; mflo $8", 9 + 2),
        ("div $0, $8, $9; mflo $8", 34 + 2),
        ("ddiv $0, $8, $9; mflo $8", 66 + 2),
        ("add.d $f0, $f0, $f2", 4),
        ("lwc1 $f0, 0($28); mfc1 $28, $f0", 3 + 2),
        ("mul.s $f0, $f0, $f2", 4),
        ("mul.d $f0, $f0, $f2", 5),
        ("div.s $f0, $f0, $f2", 17),
        ("div.d $f0, $f0, $f2", 32),
        ("c.eq.d $f0, $f2; movt.d $f0, $f2, $fcc0", 2 + 2),
        ("cvt.d.s $f0, $f0", 4),
        ("cvt.s.d $f0, $f0", 6),
        ("neg.d $f0, $f2; addu $8, $8, $9", 1),
    ] {
        let options = "--timing mips-5kf --set perfect_caches=true";
        assert_eq!(growth(mips, "li $9, 1", body, options, "cycles"), 100 * cycles, "{body}");
    }
}
