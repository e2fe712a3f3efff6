//! `orrery asm`

use crate::Desk;

const MAIN: &[u8] = b"main: jal answer\nli $v0, 17\nsyscall\n";
const ANSWER: &[u8] = b".globl answer\nanswer: li $a0, 42\njr $ra\n";

#[test]
fn its_output_runs_as_the_sources_do() {
    let desk = Desk::with(&[("main.s", MAIN), ("answer.s", ANSWER)]);
    let assembled = desk.run("asm main.s answer.s -o program");
    assert_eq!((assembled.status, assembled.stderr.as_str()), (0, ""));
    assert_eq!(desk.run("run program").status, 42);
}

#[test]
fn errors_leave_no_file() {
    let desk = Desk::with(&[("main.s", MAIN)]);
    let refused = desk.run("asm main.s -o program");
    assert!(refused.stderr.contains("`answer` is not defined\n --> main.s:1:11"), "{}", refused.stderr);
    assert_eq!((refused.status, desk.path("program").exists()), (125, false));
}

#[test]
fn a_source_is_not_overwritten() {
    let desk = Desk::with(&[("answer.s", ANSWER)]);
    assert_eq!(desk.run("asm answer.s -o ./answer.s").status, 125);
    assert_eq!(std::fs::read(desk.path("answer.s")).unwrap(), ANSWER);
}
