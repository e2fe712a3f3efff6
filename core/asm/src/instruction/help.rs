//! What a mnemonic means, and how it is written.

use super::table;
use crate::InstructionSet;
use crate::aarch32::Mnemonic;

/// Each line has some mnemonics, a colon, and their meaning. A `*` ends a prefix.
const A64: &str = include_str!("a64.txt");
const AARCH32: &str = include_str!("aarch32.txt");
const MIPS: &str = include_str!("mips.txt");

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Help {
    /// One line, for the common instructions and pseudo-instructions.
    pub meaning: Option<&'static str>,
    /// An example of each form that is a single instruction.
    pub forms: Vec<String>,
}

pub fn help(set: InstructionSet, mnemonic: &str) -> Option<Help> {
    let mut mnemonic = mnemonic.to_ascii_lowercase();
    let mut forms = table(set).examples(&mnemonic);
    if set.is_aarch32()
        && let Some(parts) = Mnemonic::parse(&mnemonic, set)
    {
        for width in ["", ".n", ".w"] {
            if forms.is_empty() {
                forms = table(set).examples(&[&parts.name, width, parts.types].concat());
            }
        }
        mnemonic = parts.name.into_owned();
    }
    let is_named = |name: &str| match name.strip_suffix('*') {
        Some(prefix) => mnemonic.starts_with(prefix) && !forms.is_empty(),
        None => name == mnemonic,
    };
    let text = match set {
        InstructionSet::A64 => A64,
        InstructionSet::A32 | InstructionSet::T32 => AARCH32,
        InstructionSet::Mips => MIPS,
    };
    let line = text
        .lines()
        .filter_map(|line| line.split_once(": "))
        .find(|(names, _)| names.split(' ').any(is_named));
    (line.is_some() || !forms.is_empty()).then(|| Help { meaning: line.map(|(_, meaning)| meaning), forms })
}
