use std::io::{Read, Write};
use std::process::Stdio;

use crate::programs::*;
use crate::{Desk, Finished};

#[test]
fn input_from_a_file_or_a_pipe_repeats_exactly() {
    let text: Vec<u8> = (b'a'..=b'z').cycle().take(300).chain(*b".").collect();
    let desk = Desk::with(&[("echo", &echo()), ("text", &text)]);
    let command = || desk.command("run --memory 4M --set clock_hz=10_000_000 --stats stats.json echo");
    let from_file = command().stdin(std::fs::File::open(desk.path("text")).unwrap()).output().unwrap();
    let hash = desk.stats()["state_hash"].clone();

    let mut child = command().stdin(Stdio::piped()).spawn().unwrap();
    for piece in text.chunks(101) {
        std::thread::sleep(std::time::Duration::from_millis(10));
        child.stdin.as_mut().unwrap().write_all(piece).unwrap();
    }
    assert_eq!((&child.wait_with_output().unwrap().stdout, &from_file.stdout), (&text, &text));
    assert_eq!(desk.stats()["state_hash"], hash);
}

#[test]
fn neither_a_silent_pipe_nor_the_end_of_input_stops_the_guest() {
    let desk = Desk::with(&[("echo", &echo())]);
    let mut command = desk.command("run --memory 4M --max-cycles 5000000 --stats stats.json echo");
    for input in [Stdio::piped(), Stdio::null()] {
        let mut child = command.stdin(input).spawn().unwrap();
        let _held_open = child.stdin.take();
        assert_eq!(child.wait().unwrap().code(), Some(124));
        assert!(desk.stats()["cycles"].as_u64().unwrap() >= 5_000_000);
    }
}

#[test]
fn a_pipe_can_hold_a_conversation() {
    let desk = Desk::with(&[("echo", &echo())]);
    let mut child = desk.command("run --timeout 60 echo").stdin(Stdio::piped()).spawn().unwrap();
    for byte in *b"hi." {
        let mut reply = [0];
        child.stdin.as_mut().unwrap().write_all(&[byte]).unwrap();
        child.stdout.as_mut().unwrap().read_exact(&mut reply).unwrap();
        assert_eq!(reply, [byte]);
    }
    assert!(child.wait().unwrap().success());
}

#[test]
fn input_wakes_a_guest_that_has_no_timer() {
    // Enables the GIC, interrupt 33 and the UART's receive interrupt, then sleeps.
    let set_up = "movz d=8 i=0x0800 h=1; movz d=1 i=1; strb t=1 n=8; movz d=2 i=2; strb t=2 n=8 i=0x104;
        movz d=8 i=0x0801 h=1; strb t=1 n=8; strb t=2 n=8 i=4; movz d=1 i=0x10; strb t=1 n=9 i=0x38";
    let program = arm(&format!("{UART} {set_up}; wfi; ldrb t=1 n=9; strb t=1 n=9; {POWER_OFF}"), &[]);
    let desk = Desk::with(&[("program", &program), ("text", b"z")]);
    let input = std::fs::File::open(desk.path("text")).unwrap();
    let run = Finished::from(desk.command("run --timeout 60 program").stdin(input).output().unwrap());
    assert_eq!((run.status, run.stdout), (0, b"z".to_vec()), "{}", run.stderr);
}

#[test]
fn a_closed_output_ends_the_run_quietly() {
    let desk = Desk::with(&[("flood", &flood())]);
    let mut child = desk.command("run --memory 4M --timeout 60 --stats stats.json flood").spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let run = Finished::from(child.wait_with_output().unwrap());
    assert_eq!((run.status, &*run.stderr, &desk.stats()["outcome"]), (141, "", &"limit".into()));
}

#[test]
fn the_timeout_holds_when_nobody_reads_the_output() {
    let desk = Desk::with(&[("flood", &flood())]);
    let line = "run --memory 4M --set clock_hz=1_000_000 --timeout 1 --stats stats.json flood";
    assert_eq!(desk.command(line).spawn().unwrap().wait().unwrap().code(), Some(124));
    assert_eq!(desk.stats()["outcome"], "limit");
}
