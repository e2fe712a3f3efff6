//! The names of the registers, which depend on the ABI.

use crate::problem::Problem;
use crate::text::Syntax;
use crate::{Dialect, InstructionSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Number {
    General(u8),
    Float(u8),
}

const O32: [&str; 32] = [
    "zero", "at", "v0", "v1", "a0", "a1", "a2", "a3", "t0", "t1", "t2", "t3", "t4", "t5", "t6", "t7", "s0",
    "s1", "s2", "s3", "s4", "s5", "s6", "s7", "t8", "t9", "k0", "k1", "gp", "sp", "fp", "ra",
];

/// Registers 8 to 15 in n32, which has eight for arguments.
const N32: [&str; 8] = ["a4", "a5", "a6", "a7", "t0", "t1", "t2", "t3"];

/// The spellings that mean the same to the table as to every dialect.
pub(crate) const NUMERIC: [&str; 32] = [
    "$0", "$1", "$2", "$3", "$4", "$5", "$6", "$7", "$8", "$9", "$10", "$11", "$12", "$13", "$14", "$15",
    "$16", "$17", "$18", "$19", "$20", "$21", "$22", "$23", "$24", "$25", "$26", "$27", "$28", "$29", "$30",
    "$31",
];

fn named(name: &str, dialect: Dialect) -> Option<u8> {
    let find =
        |names: &[&str]| names.iter().position(|it| it.eq_ignore_ascii_case(name)).map(|index| index as u8);
    let in_n32 = find(&N32).filter(|_| dialect == Dialect::Gnu).map(|index| index + 8);
    in_n32.or_else(|| find(&O32)).or((name == "s8").then_some(30))
}

pub(crate) fn register_number(word: &str, syntax: Syntax) -> Option<Number> {
    let index = |digits: &str| digits.parse().ok().filter(|&number| number < 32 && !digits.starts_with('+'));
    let float = |name: &str| index(name.strip_prefix(['f', 'F'])?).map(Number::Float);
    let general = |name: &str| index(name).or_else(|| named(name, syntax.dialect)).map(Number::General);
    match (word.strip_prefix('$'), word.strip_prefix(['r', 'R']), syntax.dialect) {
        _ if syntax.set != InstructionSet::Mips => None,
        (Some(name), _, _) => general(name).or_else(|| float(name)),
        (_, Some(name), Dialect::EduMips64) => general(name),
        (_, Some(digits), Dialect::WinMips64) => index(digits).map(Number::General),
        (_, _, dialect) => float(word).filter(|_| dialect.has_separate_spaces()),
    }
}

/// What is wrong with an undefined name, if it looks like an attempt at a register.
pub(crate) fn misspelt_register(word: &str, syntax: Syntax) -> Option<Problem> {
    if syntax.set != InstructionSet::Mips
        || register_number(word, syntax).is_some()
        || word.starts_with("$fcc")
    {
        return None;
    }
    let problem = Problem::about(word, "is not a register");
    let Some(name) = word.strip_prefix('$') else {
        let has_meaning = register_number(&format!("${word}"), syntax).is_some();
        return has_meaning
            .then(|| problem.suggest(format!("a register starts with a dollar sign: `${word}`")));
    };
    let (family, number) = name.split_at(name.find(|it: char| it.is_ascii_digit()).unwrap_or(name.len()));
    let last = (0..32).rev().find(|number| register_number(&format!("${family}{number}"), syntax).is_some());
    Some(match last.filter(|_| number.parse::<u32>().is_ok()) {
        Some(last) => problem.suggest(format!("these go from `${family}0` to `${family}{last}`")),
        None => {
            let names = O32.map(|name| format!("${name}"));
            let lookalike = format!("${}", name.replace(['o', 'O'], "0").replace(['l', 'I'], "1"));
            match register_number(&lookalike, syntax) {
                Some(_) => problem.suggest(format!("did you mean `{lookalike}`?")),
                None => problem.suggest_nearest(names.iter().map(String::as_str)),
            }
        }
    })
}
