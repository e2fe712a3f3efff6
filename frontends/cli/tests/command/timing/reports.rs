//! Diagrams, logs, pages, sweeps and lessons.

use std::collections::BTreeMap;

use serde_json::Value;

use super::count;
use crate::Desk;

const LOAD_USE: &[u8] = b".code\nld r1, 0(r0)\ndadd r2, r1, r1 ; <b>\nbeqz r2, end\nnop\nend: halt\n";

#[test]
fn a_diagram_shows_each_stage_and_explains_each_stall() {
    let desk = Desk::with(&[("a.s", LOAD_USE)]);
    let finished = desk.run("run --diagram --diagram=a.csv --diagram=a.svg --report a.html a.s");
    let expected = "\
cycle           1   2   3   4   5   6   7   8   9   10  11
ld r1, 0(r0)    IF  ID  EX  MEM WB
dadd r2, r1, r1     IF  ID  **  EX  MEM WB
beqz r2, end            IF  ID  ..  **  EX  MEM WB
halt                                    IF  ID  EX  MEM WB
";
    assert!(finished.stderr.starts_with(expected), "{}", finished.stderr);
    assert!(finished.stderr.contains("`dadd r2, r1, r1`: RAW \u{d7}1: `ld r1, 0(r0)` has yet to write r1"));
    assert!(desk.text("a.csv").contains("\n0x400004,\"dadd r2, r1, r1\",,IF,ID,RAW,EX,MEM,WB,,,,,\""));
    assert_eq!(desk.text("a.svg").matches("marker-end").count(), 2);
    assert!(desk.text("a.html").contains("dadd r2, r1, r1 ; &#60;b&#62;"));
}

#[test]
fn a_kanata_log_has_every_instruction_from_fetch_to_retirement() {
    let desk = Desk::with_lesson("unrolling");
    for model in ["winmips64", "cortex-a53"] {
        let stats = desk.measure(&format!("--timing {model} --kanata log program.s"));
        let (log, mut in_flight, mut retired, mut cycle) = (desk.text("log"), BTreeMap::new(), 0, 0);
        for line in log.strip_prefix("Kanata\t0004\n").unwrap().lines() {
            let fields: Vec<_> = line.split('\t').collect();
            let number: u64 = fields[1].parse().unwrap();
            match fields[0] {
                "C=" | "C" => cycle += number,
                "I" => assert_eq!(in_flight.insert(number, cycle), None),
                "R" => retired += u64::from(cycle - in_flight.remove(&number).unwrap() >= 5),
                _ => assert!(in_flight.contains_key(&number), "{line}"),
            }
        }
        assert_eq!([retired, cycle - 1], [count(&stats, "instructions"), count(&stats, "cycles")]);
    }
}

/// What the code after a label has cost.
fn function<'a>(stats: &'a Value, name: &str) -> &'a Value {
    stats["timed"]["by_function"].as_array().unwrap().iter().find(|part| part["name"] == name).unwrap()
}

#[test]
fn every_cycle_is_charged_once_to_an_instruction_a_line_and_a_function() {
    let desk = Desk::with_lesson("unrolling");
    for model in
        ["five-stage --set l1d.size=64 --set l1i.size=32", "winmips64", "edumips64", "mips-5kf", "cortex-a53"]
    {
        let stats = desk.measure(&format!("--timing {model} program.s"));
        for grouping in ["by_instruction", "by_line", "by_function"] {
            let total: u64 =
                stats["timed"][grouping].as_array().unwrap().iter().map(|part| count(part, "cycles")).sum();
            assert_eq!(total, count(&stats, "cycles"), "{model} {grouping}");
        }
    }
}

/// The last column of a sweep's table.
fn sweep(desk: &Desk, options: &str) -> Vec<String> {
    let finished = desk.run(&format!("sweep --timing model.ron --csv table.csv {options} program.s"));
    assert_eq!(finished.status, 0, "{}", finished.stderr);
    desk.text("table.csv").lines().skip(1).map(|row| row.rsplit(',').next().unwrap().into()).collect()
}

#[test]
fn the_lessons_answers_are_right() {
    let desk = Desk::with_lesson("hazards");
    for (forwarding, expected) in [(true, [9, 7]), (false, [15, 12])] {
        let stats = desk.measure(&format!("--timing model.ron --set forwarding={forwarding} program.s"));
        assert_eq!(["naive", "scheduled"].map(|name| count(function(&stats, name), "cycles")), expected);
    }

    let schemes =
        "--vary predictor=NotTaken,BackwardTaken,OneBit,TwoBit,Gshare --metric predictor.mispredictions";
    assert_eq!(sweep(&Desk::with_lesson("branches"), schemes), ["449", "151", "302", "203", "16"]);

    let stats = Desk::with_lesson("unrolling").measure("--timing model.ron program.s");
    assert_eq!(["rolled", "unrolled"].map(|name| count(function(&stats, name), "cycles")), [639, 287]);

    let desk = Desk::with_lesson("blocking");
    assert_eq!(
        count(&desk.measure("--timing model.ron --timing-until tiled program.s"), "caches.l1d.misses"),
        18_432
    );
    assert_eq!(
        count(&desk.measure("--timing model.ron --timing-from tiled program.s"), "caches.l1d.misses"),
        4096
    );

    let desk = Desk::with_lesson("tlb");
    let misses = sweep(
        &desk,
        "--vary dtlb.entries=16..32 --vary page_size=4K,8K --metric caches.dtlb.misses --plot a.svg",
    );
    assert_eq!(misses, ["32800", "32", "16", "16"]);
    assert_eq!(desk.text("a.svg").matches("<circle").count(), 4);

    let desk = Desk::with_lesson("jit");
    let [interpreted, compiled] =
        ["interp", "jit"].map(|engine| desk.measure(&format!("--engine {engine} program.s")));
    assert_eq!(interpreted["state_hash"], compiled["state_hash"]);
    let stats = desk.measure("--timing model.ron --timing-from loop --timing-until 60000 program.s");
    assert_eq!((stats["timed"]["cpi"].as_f64().unwrap() * 4.0).round(), 6.0);
}
