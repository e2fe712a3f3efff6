//! Each mistake is shown where it is, with what to do about it.

use orrery_asm::Dialect::{Gnu, Mars, WinMips64};
use orrery_asm::Severity;

use crate::{attempt, first_error, program};

#[test]
fn mistakes_have_a_place_a_cause_and_a_suggestion() {
    for (dialect, text, culprit, cause, suggestion) in [
        (Mars, "sycsall # sycsall", "sycsall", "is not an instruction", "`syscall`"),
        (Mars, "loop: j Loop", "Loop", "is not defined", "`loop`"),
        (Mars, "buffer: la $a0, bufer", "bufer", "is not defined", "`buffer`"),
        (Mars, "add $t10, $t0, $t0", "$t10", "is not a register", "`$t0` to `$t9`"),
        (Mars, "li $vO, 1", "$vO", "is not a register", "`$v0`"),
        (Mars, "a: bgt t0, 1, a", "t0", "is not a register", "`$t0`"),
        (Mars, "a: bgt $t0, a", "bgt $t0, a", "does not take these operands", "bgt $t0, $t1, label"),
        (Mars, ".data\n.asciiz “hi”", "“hi”", "curly quotes", "straight"),
        (Mars, "li $t0, ‘a’", "‘", "curly quotes", "straight"),
        (Mars, "li $t0, –1", "–", "dash", "`-`"),
        (Mars, ".data\n.asciiz \"hi", "\"hi", "no closing quote", "same line"),
        (Mars, ".data\nx .word 1", "x", "is not an instruction", "`x:`"),
        (Mars, ".data\nx: word 1", "word", "is not an instruction", "`.word`"),
        (Mars, ".data\n.byte \"a\"", "\"a\"", "expected a number", "`.ascii`"),
        (Mars, "li $t0, 1.5", "1.5", "not a whole number", "`.float`"),
        (Mars, "li$t0, 1", "li$t0", "is not an instruction", "space"),
        (Mars, "a: nop\na: nop", "a", "already defined, at a.s:1", "another name"),
        (Mars, ".macro m\nnop", ".macro m", "never closed", "`.end_macro`"),
        (Gnu, "add x0, x0, #5000", "5000", "4095", "ldr x9, =5000"),
        (Gnu, "ret\n.wrod 1", ".wrod", "is not a directive", "`.word`"),
        (Gnu, "ret\n.space n\nn = 1", "n", "not defined above", "define it first"),
        (Gnu, "mov r0, #0x12345", "0x12345", "rotated byte", "ldr r0, =0x12345"),
        (Gnu, "mul r0, r1, #3\nbx lr", "#3", "a general register", "only registers"),
        (Gnu, "ldr r0, x\n.data\nx: .word 1", "x", "too far away", "`ldr r0, =x`"),
        (Gnu, ".thumb\nadd r0, r1", "add r0, r1", "unified syntax", "`.syntax unified`"),
        (Gnu, ".syntax unified; .thumb\naddeq r0, r1", "addeq", "not in an IT block", "`it eq`"),
        (Gnu, "ldr r0, =0x12345\n.space 5000", "ldr r0, =0x12345", "pool is too far", "`.ltorg`"),
        (WinMips64, ".data\nhalt", "halt", "among the data", "`.text`"),
    ] {
        let error = first_error(attempt(Some(dialect), text));
        assert_eq!(error.text[error.columns.clone()].trim_start_matches("a: "), culprit, "{error:?}");
        assert!(error.cause.contains(cause), "{error:?}");
        assert!(error.suggestion.as_ref().is_some_and(|it| it.contains(suggestion)), "{error:?}");
    }
}

#[test]
fn all_errors_come_at_once_in_order() {
    let errors =
        attempt(Some(Mars), "j nowhere\nfoo\nsll $t0, $t0, 32\nla $t0, nowhere\n.byte 1/0").unwrap_err();
    assert_eq!(errors.0.iter().map(|it| it.line).collect::<Vec<_>>(), [1, 2, 3, 4, 5]);
}

#[test]
fn an_error_in_a_macro_names_the_call() {
    let errors = attempt(Some(Mars), ".macro m\n  sycsall\n.end_macro\nm\nm").unwrap_err();
    let expected = "\
error: `sycsall` is not an instruction
 --> a.s:2:3
  |
2 |   sycsall
  |   ^^^^^^^
  |
  = note: in a macro called at a.s:4
  = help: did you mean `syscall`?
";
    assert_eq!(errors.to_string(), expected);
}

#[test]
fn what_mars_lets_pass_is_a_warning() {
    let warnings = program(Mars, ".data\n.wor 1\n.byte 300\nnop").warnings.0;
    let found: Vec<_> = warnings.iter().map(|it| (it.severity, it.line)).collect();
    assert_eq!(found, [0, 2, 3, 4].map(|line| (Severity::Warning, line)));
}

#[test]
fn a_source_cannot_control_the_terminal() {
    assert!(!attempt(Some(Mars), "\x1b[2J\n.error \"\x1b\"").unwrap_err().to_string().contains('\x1b'));
}
