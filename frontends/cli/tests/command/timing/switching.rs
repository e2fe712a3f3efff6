//! Starting and stopping a model, and stopping and starting a run.

use super::{a64, count};
use crate::Desk;

#[test]
fn a_run_that_is_restored_or_replayed_ends_with_the_same_counts() {
    let desk = Desk::with_lesson("blocking");
    for model in ["model.ron", "cortex-a53"] {
        let results = |options: &str| {
            let stats = desk.measure(options);
            ["state_hash", "cycles", "stalls", "caches", "predictor", "timed"].map(|name| stats[name].clone())
        };
        let whole = results(&format!("--timing {model} --record run program.s"));
        assert_eq!(results("--replay run"), whole);
        // A diagram makes it stop every few instructions.
        assert_eq!(
            results(&format!("--timing {model} --diagram=d.txt --diagram-rows 1000 program.s")),
            whole
        );
        for limit in ["--max-instructions 1", "--max-instructions 77777", "--max-cycles 100001"] {
            assert_eq!(desk.run(&format!("run --timing {model} {limit} --save part program.s")).status, 124);
            assert_eq!(results("--restore part"), whole, "{model} {limit}");
        }
    }
}

#[test]
fn a_model_can_time_one_function_of_a_compiled_run() {
    let spin = "ldr x0, =100000; 1: subs x0, x0, #1; b.ne 1b";
    let source =
        a64(&format!("{spin}; bl work; {spin}; b done; work: ldr x1, [x28]; add x1, x1, #1; ret; done: nop"));
    let desk = Desk::with(&[("work.s", source.as_bytes())]);
    let stats =
        desk.measure("--timing five-stage --timing-from work --timing-until return --record run work.s");
    assert_eq!([count(&stats, "timed.instructions"), count(&stats, "stalls.raw")], [3, 1]);
    assert!(count(&stats, "jit.instructions") > 390_000);
    assert_eq!(desk.measure("--replay run")["state_hash"], stats["state_hash"]);

    let stats = desk.measure("--timing five-stage --timing-from 1000 --timing-until 2_000 work.s");
    assert!((995..1005).contains(&count(&stats, "timed.cycles")));

    assert_eq!(desk.run("run --max-instructions 5000 --save part work.s").status, 124);
    let stats = desk.measure("--restore part --timing cortex-a53 --set l1d.size=4K");
    assert_eq!(count(&stats, "timed.instructions"), count(&stats, "instructions") - 5000);
}

#[test]
fn the_guests_clock_shows_a_miss() {
    let source = "li $t0, 0x10010000\nmfc0 $s0, $9\nlw $t1, 0($t0)\nmfc0 $s1, $9\nsubu $a0, $s1, $s0\nli $v0, 17\nsyscall";
    let desk = Desk::with(&[("count.s", source.as_bytes())]);
    let ticks = |latency| {
        desk.run(&format!("run --timing five-stage --set l1d.size=1K --set memory_latency={latency} count.s"))
            .status
    };
    // Count goes up every other cycle.
    assert_eq!(ticks(100) - ticks(0), 50);
}

#[test]
fn mistakes_are_explained() {
    let bad = b"(\n version: 1,\n core: InOrder(issue_width: 1),\n memory: (l1d: (size: 1000)),\n)";
    let desk = Desk::with(&[("a.s", a64("nop").as_bytes()), ("bad.ron", bad)]);
    for (options, message) in [
        ("run --timing six-stage", "use five-stage, winmips64"),
        ("run --timing bad.ron", "bad.ron:4: `l1d.size` is from 1 to"),
        ("run --timing five-stage --set forwardng=false", "forwarding"),
        ("run --timing five-stage --set l1d.assoc=2", "l1d.ways"),
        ("run --timing five-stage --set predictor=magic", "one of Stall, NotTaken"),
        ("run --timing five-stage --set l1d.ways=3", "`l1d.ways` must divide"),
        ("run --timing five-stage --set l1d.size=2G", "whole lines"),
        ("run --timing five-stage --set divide_latency=0", "is from 1 to 100"),
        ("run --timing five-stage --timing-from nowhere", "`nowhere` is not a symbol"),
        ("run --timing five-stage --report missing/page.html", "cannot be written"),
        ("run --set l1d.size=4K", "needs a timing model"),
        ("run --diagram", "name a model"),
        ("sweep --timing five-stage --vary l1d.size=1K,33", "with l1d.size=33"),
        ("sweep --timing five-stage --vary forwarding=true --metric speed", "`speed` is not a count"),
    ] {
        let finished = desk.run(&format!("{options} a.s"));
        assert!(
            finished.status == 125 && finished.stderr.contains(message),
            "{options}: {}",
            finished.stderr
        );
    }
}
