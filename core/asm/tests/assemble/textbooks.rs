//! WinMIPS64, EduMIPS64 and LEGv8, and telling all the dialects apart.

use orrery_asm::Dialect::{EduMips64, Gnu, Legv8, Mars, Spim, WinMips64};
use orrery_asm::InstructionSet::{A64, Mips};
use orrery_asm::{Options, Source, Style, highlight, infer};

use crate::{code, data, program};

/// The GNU dialect, which is checked against GNU as, says what each statement should be.
#[track_caller]
fn assert_means(dialect: orrery_asm::Dialect, text: &str, gnu: &str) {
    assert_eq!(code(&program(dialect, text)), code(&program(Gnu, gnu)), "{text}");
}

#[test]
fn winmips64_data_takes_whole_doublewords() {
    let text = ".data\n.byte 1, 2 ; a\n.asciiz 'a\\t\\n' # b\nx: .word32 x, y\n.word -1\n.code\nnop\ny: halt";
    let expected = [[1, 2, 0, 0, 0, 0, 0, 0], *b"at\n\0\0\0\0\0", [16, 0, 0, 0, 4, 0, 0, 0], [255; 8]];
    assert_eq!(data(&program(WinMips64, text)), expected.concat());
}

#[test]
fn winmips64_spells_instructions_its_own_way() {
    let text = ".data\n.word 0\nf1: .word 0\nloop: .word 0\n.text
        loop: DADDUI R1, $t0, loop\nl.d F2, f1(r0)\ndaddi r1, r0, f1\ndaddi r1, r0, 0xffff\nandi r1, r1, -2
        mtc1 r1, f2\nbnez r1, loop\nj loop";
    let gnu = ".set noreorder\na: daddiu $1, $8, 16\nldc1 $f2, 8($0)\ndaddi $1, $0, 8\ndaddi $1, $0, -1
        andi $1, $1, 0xfffe\ndmtc1 $1, $f2\nbnez $1, a\nj a";
    assert_means(WinMips64, text, gnu);
    assert_eq!(code(&program(WinMips64, "dmul r1, r2, r3\nhalt")), [0x0043_089c, 0x73ff_ffff]);
}

#[test]
fn edumips64_ignores_case_and_marks_immediates() {
    let text = ".data\n.space 1\nLabel: .word64 1\n.code\ndaddi rt0, R0, #010 # why\nld r1, LABEL+8(r0)\ndiv r1, r2\nsyscall 5";
    assert_eq!(data(&program(EduMips64, ".data\n.double NEGATIVEINFINITY")), f64::NEG_INFINITY.to_le_bytes());
    assert_means(EduMips64, text, "daddi $8, $0, 10\nld $1, 16($0)\ndiv $0, $1, $2\nsyscall 5");
}

#[test]
fn legv8_becomes_a64() {
    for (text, gnu) in [
        ("SUBI SP, SP, #16 ; push", "sub x28, x28, 16"),
        ("ADDI X1, XZR, #5\nSUBI X1, X31, 5", "mov x1, 5\nmov x1, -5"),
        ("SUBIS XZR, X1, #1\nCMPI X1, #1", "cmp x1, 1\ncmp x1, 1"),
        ("STURW X1, [SP, #4]\nLDURB X1, [X2, #0]", "stur w1, [x28, 4]\nldurb w1, [x2]"),
        ("LDUR X1, [XZR, #8]", "mov x16, 0\nldur x1, [x16, 8]"),
        ("ANDI X1, X2, #255\nORRI X1, X2, #0", "and x1, x2, 255\norr x1, x2, xzr"),
        ("ANDIS X1, X2, #10", "and x1, x2, 14\nands x1, x1, ~4"),
        ("EORI X1, X1, #13", "eor x1, x1, 1\neor x1, x1, 12"),
        ("STXR X1, X2, [X3, #0]", "stxr w2, x1, [x3]"),
        ("FADDD D1, D2, D3\nLDURS S1, [X2, #4]", "fadd d1, d2, d3\nldur s1, [x2, 4]"),
        ("MOVZ X1, 255, LSL 16\nBR LR", "movz x1, 255, lsl 16\nret"),
    ] {
        assert_means(Legv8, text, gnu);
    }
}

#[test]
fn dialects_are_inferred() {
    for (text, expected) in [
        ("li $v0, 1\nsyscall", (Mars, Mips)),
        ("main: jal f\nli $v0, 10\nsyscall\nf: jr $ra", (Mars, Mips)),
        ("main: jal f\nj end\nf: jr $ra\nend:", (Mars, Mips)),
        (".macro halt\nli $v0, 10\nsyscall\n.end_macro\nhalt", (Mars, Mips)),
        ("main: li $v0, 1\nsyscall\njr $ra", (Spim, Mips)),
        ("f: jr $ra\nmain: jal f\nli $v0, 10\nsyscall", (Spim, Mips)),
        ("N = 1\nmain: li $t0, N", (Spim, Mips)),
        ("__start: li $v0, 6058\nsyscall", (Gnu, Mips)),
        ("main: la $a0, text\njal puts\njr $ra", (Gnu, Mips)),
        (".text # code\ndaddi $t0, $0, 1\nhalt", (WinMips64, Mips)),
        (".code\ndaddi r1, r0, 1\nsyscall 0", (EduMips64, Mips)),
        ("main: mov w0, #0\nret", (Gnu, A64)),
        ("ADDI X1, XZR, #1\nHALT", (Legv8, A64)),
        ("LDUR X1, [X2, #0]", (Legv8, A64)),
    ] {
        assert_eq!(infer(&[Source::new("a.s", text)], &Options::default()), expected, "{text}");
    }
}

#[test]
fn lines_are_highlighted() {
    use Style::{Comment, Directive, Label, Mnemonic, Number, Register, String, Symbol};
    let styles = |dialect, set, line: &'static str| -> Vec<_> {
        highlight(dialect, set, line).into_iter().map(|(range, style)| (&line[range], style)).collect()
    };
    let load =
        [("é", Label), ("lw", Mnemonic), ("$t0", Register), ("x", Symbol), ("4", Number), ("# a", Comment)];
    assert_eq!(styles(Mars, Mips, "é: lw $t0, x+4 # a"), load);
    let pair =
        [(".ascii", Directive), ("\"//\"", String), ("mov", Mnemonic), ("X0", Register), ("1", Number)];
    assert_eq!(styles(Gnu, A64, ".ascii \"//\"; mov X0, #1"), pair);
}
