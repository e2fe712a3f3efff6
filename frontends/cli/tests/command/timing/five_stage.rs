use super::{a64, count, growth, mips};
use crate::Desk;

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/pipeline");

/// Each row of a table of `tests/pipeline`, with the statistics of the run that it describes.
fn runs(table: &str, options: impl Fn(&[&str]) -> String, check: impl Fn(&[&str], &serde_json::Value)) {
    let table = std::fs::read_to_string(format!("{CASES}/{table}")).unwrap();
    assert!(table.lines().count() > 20);
    for row in table.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>()) {
        let desk = Desk::with(&[("case.s", &std::fs::read(format!("{CASES}/{}", row[0])).unwrap())]);
        let stats = desk.measure(&format!("--dialect {} {} case.s", row[1], options(&row)));
        assert_eq!(count(&stats, "timed.cycles"), count(&stats, "cycles"), "{row:?}");
        check(&row, &stats);
    }
}

#[test]
fn the_presets_count_as_their_tools_do() {
    let names = ["instructions", "cycles", "stalls.raw", "stalls.waw", "stalls.war"];
    let check = |row: &[&str], stats: &_| {
        let found: Vec<_> =
            names[..row.len() - 3].iter().map(|name| count(stats, name).to_string()).collect();
        assert_eq!(found, row[3..], "{row:?}");
    };
    runs("expected.tsv", |row| format!("--set forwarding={}", row[2]), check);
    runs("options.tsv", |row| row[2].split(',').map(|setting| format!("--set {setting} ")).collect(), check);
}

#[test]
fn the_textbook_pipeline_stalls_as_the_textbook_says() {
    type Case = (&'static str, &'static str, &'static str, &'static str, u64);
    let cases: [Case; 11] = [
        ("addu $8, $8, $8", "add x1, x1, x1", "", "raw", 0),
        ("addu $8, $8, $8", "add x1, x1, x1", "forwarding=false", "raw", 2),
        ("lw $28, 0($28)", "ldr x28, [x28]", "", "raw", 1),
        ("lw $8, 0($28); sw $8, 0($28)", "ldr x1, [x28]; str x1, [x28]", "", "raw", 0),
        ("li $8, 1; beqz $8, 1f; nop; 1: nop", "cmp x28, #0; b.eq 1f; 1: nop", "", "raw", 1),
        ("li $8, 1; beqz $8, 1f; nop; 1: nop", "cmp x28, #0; b.eq 1f; 1: nop", "branch_stage=EX", "raw", 0),
        ("lw $8, 0($28); beqz $8, 1f; nop; 1: nop", "ldr x1, [x28]; cbz x1, 1f; 1: nop", "", "raw", 2),
        ("add.d $f0, $f0, $f0", "fadd d0, d0, d0", "", "raw", 3),
        ("mul $8, $8, $8", "mul w1, w1, w1", "multiply_latency=5", "raw", 4),
        ("div.d $f0, $f2, $f2", "fdiv d0, d2, d2", "", "structural", 23),
        ("mul.d $f0, $f2, $f2; mov.d $f0, $f2", "fmul d0, d2, d2; fmov d0, d2", "", "waw", 6),
    ];
    for (on_mips, on_a64, setting, kind, stalls) in cases {
        let options = format!(
            "--timing five-stage {}",
            if setting.is_empty() { "".into() } else { format!("--set {setting}") }
        );
        for (program, body) in [(mips as fn(&str) -> String, on_mips), (a64, on_a64)] {
            assert_eq!(
                growth(program, "nop", body, &options, &format!("stalls.{kind}")),
                100 * stalls,
                "{body} {setting}"
            );
        }
    }
}

#[test]
fn a_taken_branch_costs_more_the_later_it_is_decided_and_a_delay_slot_hides_a_cycle() {
    for (stage, cost) in [("ID", 1), ("EX", 2), ("MEM", 3)] {
        let options = format!("--timing five-stage --set branch_stage={stage}");
        assert_eq!(growth(a64, "nop", "cbnz x28, 1f; nop; 1: nop", &options, "stalls.control"), 100 * cost);
        assert_eq!(
            growth(mips, "nop", "bnez $28, 1f; nop; 1: nop", &options, "stalls.control"),
            100 * (cost - 1)
        );
        assert_eq!(growth(a64, "nop", "b 1f; nop; 1: nop", &options, "stalls.control"), 100);
    }
}

#[test]
fn the_emulators_bookkeeping_is_no_hazard() {
    // The flags' operands, FCSR's cause, and the half of a register that a write leaves alone.
    let cases = [
        (a64 as fn(&str) -> String, "fcmp d0, d1; adds x1, x2, x3; sqadd v4.4s, v5.4s, v6.4s; nop"),
        (mips, "add.s $f0, $f2, $f4; add.s $f6, $f8, $f10; add.s $f12, $f2, $f2; add.s $f14, $f2, $f2"),
        (mips, "lwc1 $f0, 0($28); mtc1 $0, $f0; movz $8, $9, $10; movn $8, $9, $10"),
    ];
    for (program, body) in cases {
        let options = "--timing five-stage --set forwarding=false";
        assert_eq!(growth(program, "nop", body, options, "cycles"), 400, "{body}");
    }
    let paired = b"lui $t0, 0x1001\nnop\nnop\nlwc1 $f1, 0($t0)\nadd.s $f2, $f0, $f0\nli $v0, 10\nsyscall";
    assert_eq!(
        count(
            &Desk::with(&[("pair.s", paired)]).measure("--dialect mars --timing five-stage pair.s"),
            "stalls.raw"
        ),
        0
    );
}
