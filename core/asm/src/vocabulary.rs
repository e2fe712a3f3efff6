//! The mnemonics of each dialect: the core's own, and those that the dialect adds.

use std::fmt;

use orrery_isa::Table;

use crate::text::Syntax;
use crate::{Dialect, InstructionSet};

/// Mnemonics that take the same operands, and an example of those.
type Group = (&'static str, &'static str);

const MIPS: &[Group] = &[
    ("li", "$t0, 100"),
    ("la", "$t0, label"),
    ("abs not", "$t0, $t1"),
    ("seq sne sge sgeu sgt sgtu sle sleu mulo mulou rem remu rol", "$t0, $t1, $t2"),
    ("blt bltu ble bleu bgt bgtu bge bgeu", "$t0, $t1, label"),
    ("ulw usw ulh ulhu ush", "$t0, 1($t1)"),
    ("l.s l.d s.s s.d", "$f0, label"),
    ("li.s li.d", "$f0, 1.5"),
];

const MARS: &[Group] =
    &[("subi subiu", "$t0, $t1, 100"), ("mulu", "$t0, $t1, $t2"), ("mfc1.d mtc1.d", "$t0, $f0")];

const GNU_MIPS: &[Group] = &[
    ("dli", "$t0, 100"),
    ("dla", "$t0, label"),
    ("dabs", "$t0, $t1"),
    ("drem dremu drol", "$t0, $t1, $t2"),
    ("bltl bltul blel bleul bgtl bgtul bgel bgeul", "$t0, $t1, label"),
    ("uld usd", "$t0, 1($t1)"),
];

const WINMIPS64: &[Group] = &[("daddui", "r1, r2, 100"), ("l.d s.d", "f1, label(r2)"), ("trap", "0")];

const LEGV8: &[Group] = &[
    ("addi addis subi subis andi andis orri eori", "X1, X2, #100"),
    ("cmpi", "X1, #100"),
    ("sturw", "X1, [X2, #8]"),
    ("lda", "X1, label"),
    ("fadds fsubs fmuls fdivs", "S1, S2, S3"),
    ("faddd fsubd fmuld fdivd", "D1, D2, D3"),
    ("fcmps", "S1, S2"),
    ("fcmpd", "D1, D2"),
    ("ldurs sturs", "S1, [X2, #8]"),
    ("ldurd sturd", "D1, [X2, #8]"),
    ("prnt", "X1"),
    ("halt dump prnl", ""),
];

impl Syntax {
    pub(crate) fn table(self) -> &'static Table {
        crate::instruction::table(self.set)
    }

    fn additions(self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let groups = match (self.dialect, self.set) {
            (Dialect::Gnu, InstructionSet::Mips) => [MIPS, GNU_MIPS],
            (Dialect::Gnu, _) => [&[][..], &[]],
            (Dialect::Mars | Dialect::Spim, _) => [MIPS, MARS],
            (Dialect::WinMips64 | Dialect::EduMips64, _) => [WINMIPS64, &[]],
            (Dialect::Legv8, _) => [LEGV8, &[]],
        };
        groups
            .into_iter()
            .flatten()
            .flat_map(|&(names, example)| names.split(' ').map(move |name| (name, example)))
    }

    pub(crate) fn pseudo_mnemonics<'a>(self) -> impl Iterator<Item = &'a str> {
        self.additions().map(|(name, _)| -> &'a str { name })
    }

    /// Typical operands, if the dialect adds this mnemonic.
    pub(crate) fn pseudo_instruction(self, mnemonic: &str) -> Option<&'static str> {
        self.additions().find(|&(name, _)| name == mnemonic).map(|(_, example)| example)
    }
}

impl fmt::Display for Syntax {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match (self.dialect, self.set) {
            (Dialect::Gnu, InstructionSet::A64) => "GNU A64",
            (Dialect::Gnu, InstructionSet::A32) => "GNU A32",
            (Dialect::Gnu, InstructionSet::T32) => "GNU T32",
            (Dialect::Gnu, InstructionSet::Mips) => "GNU MIPS",
            (Dialect::Mars, _) => "MARS",
            (Dialect::Spim, _) => "SPIM",
            (Dialect::WinMips64, _) => "WinMIPS64",
            (Dialect::EduMips64, _) => "EduMIPS64",
            (Dialect::Legv8, _) => "LEGv8",
        })
    }
}
