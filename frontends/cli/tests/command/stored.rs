//! Snapshots and recordings.

use std::io::Write;
use std::process::Stdio;

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::programs::{echo, mips, spin};
use crate::{Desk, Finished};

/// Adds one to a word twenty times under `ll` and `sc`, with work in each delay slot, and exits with the sum.
const ATOMIC_COUNT: &str = "lui t=4 i=0x8020; ori t=5 i=20;
    ll t=2 b=4; addiu t=2 s=2 i=1; sc t=2 b=4; beq s=2 i=-4; addiu t=6 s=6 i=1; bne s=5 i=-6; addiu t=5 s=5 i=-1;
    lw t=4 b=4; ori t=25 i=1; sdbbp c=1";

fn ending(desk: &Desk) -> [serde_json::Value; 4] {
    ["status", "instructions", "cycles", "state_hash"].map(|field| desk.stats()[field].clone())
}

fn typed(desk: &Desk, line: &str, input: &[u8]) -> Finished {
    let mut child = desk.command(line).stdin(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    child.wait_with_output().unwrap().into()
}

#[test]
fn saving_in_a_delay_slot_or_between_ll_and_sc_changes_nothing() {
    let desk = Desk::with(&[("count", &mips((64, false), ATOMIC_COUNT, &[]))]);
    assert_eq!(desk.run("run --memory 4M --stats stats.json count").status, 21);
    let unbroken = ending(&desk);
    for (count, [first, second]) in (0..=16).zip([["jit", "interp"], ["interp", "jit"]].into_iter().cycle()) {
        let options = format!("--engine {first} --jit-threshold 0 --max-instructions {count}");
        assert_eq!(desk.run(&format!("run --memory 4M {options} --save saved count")).status, 124);
        desk.run(&format!("run --engine {second} --jit-threshold 0 --stats stats.json --restore saved"));
        assert_eq!(ending(&desk), unbroken, "saved after {count}");
    }
}

#[test]
fn a_snapshot_needs_no_other_file_and_counts_from_reset() {
    let desk = Desk::with(&[("spin", &spin())]);
    desk.run("run --memory 4M --set clock_hz=2_000_000 --max-instructions 5000 --stats stats.json spin");
    let unbroken = ending(&desk);
    desk.run("run --memory 4M --set clock_hz=2_000_000 --max-instructions 100 --save saved spin");
    std::fs::remove_file(desk.path("spin")).unwrap();
    let rest = desk.run("run --max-instructions 5000 --stats stats.json --restore saved");
    assert_eq!((ending(&desk), rest.stdout), (unbroken, Vec::new()));
}

#[test]
fn a_replay_needs_no_input_and_may_start_from_a_snapshot() {
    let desk = Desk::with(&[("echo", &echo())]);
    desk.run("run --memory 4M --max-instructions 7 --save saved echo");
    for start in ["--memory 4M echo", "--restore saved"] {
        assert_eq!(
            typed(&desk, &format!("run --record run --stats stats.json {start}"), b"hello.").stdout,
            b"hello."
        );
        let recorded = ending(&desk);
        let replay = typed(&desk, "run --engine interp --replay run --stats stats.json", b"other.");
        assert_eq!((ending(&desk), replay.stdout), (recorded, b"hello.".into()));
    }
}

#[test]
fn a_replay_stops_where_its_recording_did() {
    let desk = Desk::with(&[("spin", &spin())]);
    desk.run("run --memory 4M --timeout 0.2 --record run --stats stats.json spin");
    let recorded = ending(&desk);
    assert!(desk.run("run --replay run --stats stats.json").stderr.contains("the recording ends here"));
    assert_eq!(ending(&desk), recorded);
}

#[test]
fn a_damaged_or_newer_file_is_refused_with_its_cause() {
    let desk = Desk::with(&[("spin", &spin()), ("text", b"This is no snapshot, though it is long enough.")]);
    desk.run("run --memory 4M --max-instructions 9 --save good --record recording spin");
    let refusal = |line: &str| {
        let run = desk.run(&format!("run --max-instructions 20 {line}"));
        assert_eq!(run.status, 125, "{}", run.stderr);
        run.stderr
    };
    let refuses = |bytes: &[u8], cause: &str| {
        std::fs::write(desk.path("bad"), bytes).unwrap();
        let message = refusal("--restore bad");
        assert!(message.starts_with("orrery: bad: ") && message.contains(cause), "{message}");
    };
    let (good, mut random) = (std::fs::read(desk.path("good")).unwrap(), SmallRng::seed_from_u64(1));
    for length in [0, 10, 35, 36, good.len() / 2, good.len() - 1] {
        refuses(&good[..length], "truncated");
    }
    for _ in 0..20 {
        let mut bad = good.clone();
        bad[random.random_range(28..good.len())] ^= 1 << random.random_range(0..8);
        refuses(&bad, "checksum");
    }
    refuses(&[&good[..16], &[2], &good[17..]].concat(), "needs a newer Orrery");
    assert!(refusal("--restore text").contains("not an Orrery snapshot"));
    assert!(refusal("--restore recording").contains("it is a recording, not a snapshot"));
    assert!(refusal("--replay good").contains("it is a snapshot, not a recording"));
}

#[test]
fn killing_a_save_leaves_the_old_file_whole() {
    // Fills 24 MiB with a sequence that does not compress, so that saving takes a while.
    let fill = "lui t=4 i=0x8020; lui t=5 i=0x81a0; ori t=6 i=12345;
        mul d=2 s=2 t=6; addiu t=2 s=2 i=1; addiu t=4 s=4 i=4; bne s=4 t=5 i=-4; sw t=2 b=4; ori t=25 i=1; sdbbp c=1";
    let desk = Desk::with(&[("fill", &mips((64, false), fill, &[])), ("out/saved", b"old")]);
    let mut child = desk.command("run --memory 32M --save out/saved fill").spawn().unwrap();
    let is_saving = || {
        let mut files = std::fs::read_dir(desk.path("out")).unwrap().flatten();
        files.any(|file| file.file_name() != "saved" && file.metadata().is_ok_and(|it| it.len() > 0))
    };
    while !is_saving() && child.try_wait().unwrap().is_none() {}
    child.kill().unwrap();
    child.wait().unwrap();
    let is_old = std::fs::read(desk.path("out/saved")).unwrap() == b"old";
    assert!(is_old || desk.run("run --restore out/saved").stderr.is_empty());
}
