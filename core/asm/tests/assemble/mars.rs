//! MARS and SPIM. Words and bytes are those that MARS gives.

use orrery_asm::Dialect::{Mars, Spim};
use orrery_asm::{Options, Source, assemble};

use crate::{address, attempt, code, data, first_error, program};

#[test]
fn pseudo_instructions_become_what_they_do_in_mars() {
    for (line, words) in include_str!("mars.txt").lines().skip(1).map(|it| it.split_once("= ").unwrap()) {
        let words: Vec<u32> = words.split(' ').map(|it| u32::from_str_radix(it, 16).unwrap()).collect();
        let text = format!(".data\n.space 0x8004\nx: .word 0\n.text\nm: {line}");
        assert_eq!(code(&program(Mars, text)), words, "{line}");
    }
}

#[test]
fn options_change_expansions() {
    let with = |options: Options, text: &str| {
        assemble(&[Source::new("a.s", text)], &Options { dialect: Some(Mars), ..options })
    };
    let delayed = with(Options { delay_slots: Some(true), ..Options::default() }, "div $t0, $t1, $t2");
    assert_eq!(code(&delayed.unwrap()), [0x1540_0002, 0, 0xd, 0x012a_001a, 0x4012]);

    let origins = [(".data".into(), 0), (".text".into(), 0x3000)].into();
    let compact =
        with(Options { origins, ..Options::default() }, ".data\n.word 0\nx:\n.text\nla $t0, x\nlw $t0, x");
    assert_eq!(code(&compact.unwrap()), [0x2008_0004, 0x8c08_0004]);

    let strict = Options { forbid_pseudo_instructions: true, ..Options::default() };
    assert_eq!(first_error(with(strict, "addi $t0, $0, 1\nlw $t0, 0($sp)\ndiv $t0, $t1\nli $t0, 1")).line, 4);
}

#[test]
fn data_is_laid_out_as_in_mars() {
    for (text, bytes) in [
        (".byte 010, 0x10 -1 1-2, 08,,", &[8, 16, 255, 1, 254, 8][..]),
        (".byte 1 2\n3, 4\n\n5", &[1, 2, 3, 4, 5]),
        (".half 1 : 2\n7:1", &[1, 0, 1, 0, 7, 0]),
        (".byte 1\nx:\n.word 2\n.byte x-0x10010000", &[1, 0, 0, 0, 2, 0, 0, 0, 4]),
        (".byte 1\n.align 0\n.half 2\n.data\n.half 3", &[1, 2, 0, 0, 3, 0]),
        (r#".asciiz "a\q\0\101#:" "\"" # "b""#, b"aq\x00101#:\0\"\0"),
        (r".byte 'a','\n','\'','\\','\101',' ','#',',',':'", b"a\n'\\A #,:"),
        (".float .5, -1e3 1.5f", &[0, 0, 0, 0x3f, 0, 0, 0x7a, 0xc4, 0, 0, 0xc0, 0x3f]),
        (".eqv N 3\n.BYTE N:N", &[3, 3, 3]),
        ("a : 2", &[2, 0, 0, 0]),
    ] {
        assert_eq!(data(&program(Mars, format!(".data:\n{text}"))), bytes, "{text}");
    }
}

#[test]
fn untidy_instructions_are_taken() {
    for (text, word) in [
        ("lw $t0 4 ($t1)", 0x8d28_0004),
        ("lw $t0, 4, ($t1),", 0x8d28_0004),
        ("lw $t0($t1)", 0x8d28_0000),
        ("li $t0 -1", 0x2408_ffff),
        ("li $t0, 'a'", 0x2408_0061),
        ("ADD\u{a0}$t0,$t0,$t0", 0x0108_4020),
        ("b : b b", 0x0401_ffff),
        ("año: j año", 0x0810_0000),
        (".ent m\n.frame $sp,0,$ra\n.set noreorder\nnop\n.end m", 0),
        (".eqv CALL li $v0, 4\nCALL", 0x2402_0004),
        (".eqv R, $t1\nlw R,(R)", 0x8d29_0000),
    ] {
        assert_eq!(code(&program(Mars, text)), [word], "{text}");
    }
}

#[test]
fn macros_overload_and_have_labels_of_their_own() {
    let text = ".macro a(%x, %y)\nl: li %x, %y\nb l\n.end_macro\n.macro a\nnop\n.end_macro
        a($t0, 1)\na $t0 2\na()";
    assert_eq!(code(&program(Mars, text)), [0x2408_0001, 0x0401_fffe, 0x2408_0002, 0x0401_fffe, 0]);
}

#[test]
fn segments_have_their_addresses() {
    let text = ".extern e 8\n.data 0x10010100\n.word 1\n.kdata\nk: .word 1\n.data\nd: .word 2
        .ktext 0x80000180\nh: eret\n.text\nf: nop\nmain: nop";
    let mars = program(Mars, text);
    let addresses = ["e", "d", "k", "h"].map(|name| address(&mars, name));
    assert_eq!(addresses, [0x1000_0000, 0x1001_0104, 0x9000_0000, 0x8000_0180]);
    assert_eq!((mars.entry, program(Spim, text).entry), (0x40_0000, 0x40_0028));
}

#[test]
fn spim_has_constants_and_more_forms() {
    let text = "N = 7\nmain: li $t0, N; add $t0, 1\nsll $t0, $t1, $t2\nli.s $f0, 1.5";
    assert_eq!(code(&program(Spim, text)), [0x2408_0007, 0x2108_0001, 0x0149_4004, 0x3c01_3fc0, 0x4481_0000]);
}

#[test]
fn a_function_before_main_is_not_the_start() {
    let guessed = attempt(None, ".eqv N 1\nf: jr $ra\nmain: jal f").unwrap();
    assert_eq!((guessed.target.dialect, guessed.entry), (Mars, address(&guessed, "main")));
}
