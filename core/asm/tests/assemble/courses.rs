//! What A64 courses rely on beyond plain GNU syntax, each beside the plain text that it stands for.

use orrery_asm::{Assembled, Diagnostics, Dialect, InstructionSet, Options, Source, assemble};

use crate::first_error;

fn a64(text: &str) -> Result<Assembled, Diagnostics> {
    let (dialect, instruction_set) = (Some(Dialect::Gnu), Some(InstructionSet::A64));
    assemble(&[Source::new("a.s", text)], &Options { dialect, instruction_set, ..Options::default() })
}

#[track_caller]
fn assert_same(text: &str, plain: &str) {
    assert_eq!(a64(text).unwrap().sections, a64(plain).unwrap().sections);
}

#[test]
fn m4_macros_take_arguments_and_several_lines() {
    let text = "define(`i_r', x19)dnl gone\r
        define(step, `\r
            add $1, $1, $2 // one (or two)\r
            cmp $1, #LIMIT')\r
        define(LIMIT, eval(2 + 3) * 2) // a stray ` does no harm\r
        step(i_r, (1 + 2))\r
        .ascii \"i_r #i_r\"";
    assert_same(text, "add x19, x19, 3\ncmp x19, 10\n.ascii \"x19 #i_r\"");
}

#[test]
fn a_mistake_in_m4_is_shown_at_the_line_that_was_written() {
    for (text, line, cause) in [
        ("define(two, `nop\nnop')\ntwo\nadd x0, w1, x2", 4, "expected `x1`"),
        ("define(two, `nop\nadd x0, w1, x2')\n\ntwo\nnop", 4, "expected `x1`"),
        ("nop\ndefine(open, `nop\nnop", 2, "never end"),
        ("define(a, `a')\na", 2, "expands to more than"),
        ("define(a, `a(a')\na", 2, "nested more than"),
    ] {
        let error = first_error(a64(text));
        assert!(error.line == line && error.cause.contains(cause), "{text}: {error:?}");
    }
}

#[test]
fn a_symbol_may_share_a_name_with_a_register() {
    assert_same(
        "UART = 0x900\nuart .req x1\nmov uart, #UART\nldr uart, =UART",
        "mov x1, 0x900\nldr x1, =0x900",
    );
}

#[test]
fn a_shift_may_touch_its_amount() {
    assert_same(
        "ldr w0, [x1, w2, SXTW2]\nadd x0, x1, x2, lsl3",
        "ldr w0, [x1, w2, sxtw 2]\nadd x0, x1, x2, lsl 3",
    );
}

#[test]
fn common_slips_get_advice() {
    for (text, advice) in [
        ("nop\nhere: add x0, x0, here", "`:lo12:here`"),
        ("mov x3, #0x12345", "`ldr x3, =0x12345`"),
        ("cmp w0, 5000", "ldr x9, =5000"),
        ("mul x0, x1, #3", "takes only registers"),
        ("mov r1, #0", "`x1`"),
        ("here: str x0, here", "address in a register"),
        ("cbz x0", "`cbz x4, label`"),
    ] {
        let error = first_error(a64(text));
        assert!(error.suggestion.as_ref().is_some_and(|it| it.contains(advice)), "{text}: {error:?}");
    }
}
