//! The encoding table.

use orrery_isa::Guest;
use orrery_mips::Mips;

/// An address, a word, and what GNU objdump prints for it.
const OBJDUMP: &[(u64, u32, &str)] = &[
    (0x00, 0x0000_0000, "nop"),
    (0x04, 0x00a0_1025, "move v0,a1"),
    (0x08, 0x2402_fffd, "li v0,-3"),
    (0x0c, 0x3402_8000, "li v0,0x8000"),
    (0x10, 0x0005_2023, "negu a0,a1"),
    (0x14, 0x0005_20fc, "dsll32 a0,a1,0x3"),
    (0x18, 0x7ca4_3a02, "dext a0,a1,0x28,0x8"),
    (0x1c, 0x7ca4_5905, "dins a0,a1,0x4,0x28"),
    (0x20, 0x0025_217a, "dror a0,a1,0x5"),
    (0x24, 0x6ba8_fff7, "ldl a4,-9(sp)"),
    (0x28, 0x0080_01f4, "teq a0,zero,0x7"),
    (0x2c, 0x0007_000d, "break 0x7"),
    (0x30, 0x0320_f809, "jalr t9"),
    (0x34, 0x03e0_0408, "jr.hb ra"),
    (0x38, 0x1000_0001, "b 0x40"),
    (0x40, 0x5480_fffe, "bnezl a0,0x3c"),
    (0x48, 0x0411_0003, "bal 0x58"),
    (0x50, 0x4509_0001, "bc1t $fcc2,0x58"),
    (0x58, 0x403a_a000, "dmfc0 k0,$20"),
    (0x5c, 0x4084_2002, "mtc0 a0,$4,2"),
    (0x60, 0x7c03_e83b, "rdhwr v1,$29"),
    (0x64, 0x4160_6000, "di"),
    (0x68, 0xbc95_0020, "cache 0x15,32(a0)"),
    (0x6c, 0x4622_0835, "c.ult.d $f1,$f2"),
    (0x70, 0x4c23_1038, "nmsub.s $f0,$f1,$f2,$f3"),
    (0x74, 0x4620_2909, "trunc.l.d $f4,$f5"),
    (0x78, 0x4c85_0041, "ldxc1 $f1,a1(a0)"),
];

/// objdump puts no space after a comma, and leaves out some `$` and `0x`.
fn bare(text: &str) -> String {
    text.replace(", ", ",").replace('$', "").replace("0x", "")
}

#[test]
fn rows_are_distinct_and_survive_reassembly() {
    assert_eq!(Mips::table().mistakes(), Vec::<String>::new());
}

#[test]
fn disassembly_agrees_with_objdump() {
    for &(pc, word, text) in OBJDUMP {
        assert_eq!(bare(&Mips::table().disassemble(word, pc)), bare(text));
    }
}
