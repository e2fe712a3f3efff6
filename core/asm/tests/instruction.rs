//! One instruction at a time: its spellings, its mistakes, and what an editor shows of it.

use orrery_arm::Arm;
use orrery_asm::InstructionSet::{self, A64, Mips};
use orrery_asm::{fields, help};
use orrery_isa::Guest;
use orrery_isa::table::Refusal;

/// What GNU as makes of each.
const A64_SPELLINGS: &[(u32, &str)] = &[
    (0x913f_fc20, "ADD X0,X1,4095"),
    (0x5100_0420, "add w0, w1, #-1"),
    (0xd140_43ff, "sub sp, sp, 0x10000"),
    (0xb140_041f, "cmp x0, #-4096"),
    (0xb100_0420, "adds x0, x1, #1, lsl 0"),
    (0x8b22_c020, "add x0, x1, x2, sxtw"),
    (0x8b21_43e0, "add x0, sp, w1"),
    (0xcb22_63ff, "sub sp, sp, x2"),
    (0xa9bf_7bfd, "stp fp, lr, [sp, -16]!"),
    (0x9100_03f0, "mov ip0, sp"),
    (0x1280_0000, "mov w0, #-1"),
    (0x52bf_ffe0, "mov w0, 0xffff0000"),
    (0x92a0_0020, "mov x0, #-65537"),
    (0xb208_9fe0, "mov x0, 0xff00ff00ff00ff00"),
    (0xaa01_0be0, "mov x0, x1, lsl #2"),
    (0x121c_6c20, "and w0, w1, #-16"),
    (0x927d_f020, "bic x0, x1, #7"),
    (0x5300_7c20, "lsl w0, w1, #0"),
    (0xb340_1c20, "bfi x0, x1, #0, #8"),
    (0x2a01_03e0, "uxtw x0, w1"),
    (0x5300_1c20, "uxtb x0, w1"),
    (0x9ac2_2020, "lslv x0, x1, x2"),
    (0x5400_0000, "beq ."),
    (0x5400_0002, "b.hs ."),
    (0x5400_0003, "blo ."),
    (0x3618_0000, "tbz x0, 3, ."),
    (0x1a9f_27e0, "cset w0, LO"),
    (0xf85f_8020, "ldr x0, [x1, #-8]"),
    (0x7840_3020, "ldrh w0, [ x1 , 3 ]"),
    (0x3c80_8020, "str q0, [x1, #8]"),
    (0xf862_6820, "ldr x0, [x1, x2, lsl #0]"),
    (0x3862_d820, "ldrb w0, [x1, w2, SXTW 0]"),
    (0xb862_5820, "ldr w0, [x1,w2,uxtw#2]"),
    (0x885f_fc20, "ldaxr w0, [x1, #0]"),
    (0xf980_1000, "prfm pldl1keep, [x0, #32]"),
    (0xd503_3fdf, "isb sy"),
    (0xd503_3f9f, "dsb 15"),
    (0xd538_4240, "mrs x0, CurrentEL"),
    (0xd51c_1100, "msr hcr_el2, x0"),
    (0xd539_f220, "mrs x0, S3_1_C15_C2_1"),
    (0xd51b_ec61, "msr pmevtyper3_el0, x1"),
    (0x1e6e_1000, "fmov d0, #1"),
    (0x1e3a_1000, "fmov s0, -2.5e-1"),
    (0x1e2e_1000, "fmov s0, 0x3f800000"),
    (0x1e60_2008, "fcmp d0, 0"),
    (0x4f04_e400, "movi v0.16b, #-128"),
    (0x4f00_0420, "movi v0.4s, 1, lsl 0"),
    (0x2f00_e440, "movi d0, 0xff00"),
    (0x4e0c_1c20, "ins v0.s[1], w1"),
    (0x5e1c_0420, "dup s0, v1.4s[3]"),
    (0x2e20_5820, "not v0.8b, v1.8b"),
    (0x4cdf_a800, "ld1 {v0.4s - v1.4s}, [x0], 32"),
    (0x4dc2_241f, "ld3 {v31.b, v0.b, v1.b}[9], [x0], x2"),
    (0x0e04_4020, "tbl v0.8b, {v1.16b, v2.16b, v3.16b}, v4.8b"),
];

const MIPS_SPELLINGS: &[(u32, &str)] = &[
    (0x00a6_2021, "ADDU $4,$5,$6"),
    (0x27bd_ffe0, "addiu $sp, $sp, -32"),
    (0x03a0_f025, "move $fp, $sp"),
    (0x2404_ffff, "li $a0, -1"),
    (0x3404_ffff, "li $a0, 0xffff"),
    (0x8fa8_0000, "lw $a4, ( $sp )"),
    (0xafcc_fffc, "sw $t0, -4 ($s8)"),
    (0x0060_1027, "not $2, $3"),
    (0x03e0_0008, "j $ra"),
    (0x0320_f809, "jal $t9"),
    (0x0083_1004, "sll $2, $3, $4"),
    (0x0003_123f, "dsra $2, $3, 40"),
    (0x0023_17fe, "dror $2, $3, 63"),
    (0x0083_1046, "rotr $2, $3, $4"),
    (0x7062_1020, "clz $2, $3"),
    (0x7c62_3901, "dext $2, $3, 4, 40"),
    (0x7c62_2046, "dins $2, $3, 33, 4"),
    (0x0043_001a, "div $0, $2, $3"),
    (0x1040_ffff, "beqz $2, ."),
    (0x4484_1000, "mtc1 $4, $2"),
    (0x4444_f800, "cfc1 $4, $31"),
    (0x401a_6000, "mfc0 $kt0, $12"),
    (0x4622_013c, "c.lt.d $fcc1, $f0, $f2"),
    (0x4ca4_0001, "ldxc1 $f0, $4($5)"),
];

fn assemble(set: InstructionSet, text: &str) -> Result<u32, Refusal> {
    let (mnemonic, operands) = text.split_once(' ').unwrap_or((text, ""));
    let mut number = |text: &str| match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(|value| value as i64),
        None => text.replace('.', "0").parse().ok(),
    };
    let table = if set == A64 { Arm::table() } else { orrery_mips::Mips::table() };
    table.assemble(mnemonic, operands, 0, &mut number)
}

fn spellings() -> impl Iterator<Item = (InstructionSet, u32, &'static str)> {
    let sets = [(A64, A64_SPELLINGS), (Mips, MIPS_SPELLINGS)].into_iter();
    sets.flat_map(|(set, spellings)| spellings.iter().map(move |&(word, text)| (set, word, text)))
}

#[test]
fn spellings_agree_with_gnu_as() {
    for (set, word, text) in spellings() {
        assert_eq!(assemble(set, text), Ok(word), "{text}");
    }
}

#[test]
fn a_refusal_says_what_was_wanted() {
    for (set, text, cause) in [
        (A64, "add x0, w1, x2", "expected `x1`, not `w1`"),
        (A64, "add x0, xzr, 1", "expected a register other than the zero register, not `xzr`"),
        (A64, "add x0, x1", "expected a comma and another operand"),
        (
            A64,
            "ldr w0, [x1, 258]",
            "expected a number from -256 to 255 or a multiple of 4 from 0 to 16380, not `258`",
        ),
        (A64, "stp x0, x1, [sp, -20]!", "expected a multiple of 8 from -512 to 504, not `-20`"),
        (A64, "lsl w0, w1, 32", "expected a number from 0 to 31, not `32`"),
        (A64, "ubfx w0, w1, 28, 5", "expected a number from 1 to 4, not `5`"),
        (A64, "movk w0, 1, lsl 32", "expected 0 or 16, not `32`"),
        (A64, "cbz x0, 0x100000", "expected an address within 1 MiB of this instruction, not `0x100000`"),
        (A64, "fdiv d0, s1, d2", "expected `d1`, not `s1`"),
        (A64, "mov x0, v1.d[2]", "expected `v1.d[0]` or `v1.d[1]`, not `v1.d[2]`"),
        (Mips, "addiu $2, $3, 32768", "expected a number from -32768 to 32767, not `32768`"),
        (Mips, "dsll $2, $3, 64", "expected a number from 0 to 63, not `64`"),
        (Mips, "add $2, $3, $32", "expected a general register, not `$32`"),
        (Mips, "lw $2, 4($3", "expected `)`"),
        (Mips, "b 6", "expected an address that is a multiple of 4, not `6`"),
        (
            Mips,
            "j 0x10000000",
            "expected an address in the same 256 MiB as this instruction, not `0x10000000`",
        ),
    ] {
        assert_eq!(assemble(set, text).unwrap_err().to_string(), cause, "{text}");
    }
}

/// Each spelling, with every character in turn replaced, and cut short there.
#[test]
fn a_damaged_instruction_is_refused_at_a_real_place() {
    for (set, _, text) in spellings() {
        let start = text.find(' ').unwrap() + 1;
        for at in start..text.len() {
            for damage in
                ["", ",", "'", "\u{201c}", "(", "[", " ", "9", "9223372036854775807", "-9223372036854775808"]
            {
                for tail in [&text[at + 1..], ""] {
                    let damaged = [&text[..at], damage, tail].concat();
                    if let Err(refusal) = assemble(set, &damaged) {
                        assert!(damaged[start..].get(refusal.place).is_some(), "{damaged}");
                    }
                }
            }
        }
    }
}

#[test]
fn help_gives_a_meaning_and_forms() {
    let branch = help(A64, "CBZ").unwrap();
    assert_eq!(branch.meaning, Some("Branches if a register is zero."));
    assert_eq!(branch.forms, ["cbz x4, label"]);
    assert_eq!(help(Mips, "sqrt.d").unwrap().meaning, Some("Gives the square root."));
    assert_eq!(help(Mips, "sqrt.q"), None);
}

#[test]
fn fields_are_named_as_in_the_manuals() {
    let shown = |set, text| {
        let fields = fields(set, assemble(set, text).unwrap());
        let show = |field: &orrery_asm::WordField| format!("{}@{}={}", field.name, field.low, field.value);
        fields.iter().map(show).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(shown(Mips, "add $2, $3, $4"), "opcode@26=0 rs@21=3 rt@16=4 rd@11=2 shamt@6=0 funct@0=32");
    assert_eq!(shown(Mips, "lw $2, 8($sp)"), "opcode@26=35 rs@21=29 rt@16=2 immediate@0=8");
    assert_eq!(shown(A64, "add x1, x2, 3"), "sf@31=1 opcode@23=34 shift@22=0 imm@10=3 Rn@5=2 Rd@0=1");
    assert_eq!(fields(A64, u32::MAX), []);
}
