//! GNU's unified syntax for A32 and T32.
//!
//! The tables know only what objdump prints. So a statement is taken apart into a [`Mnemonic`] and
//! operands, `spellings` lists the instructions that would do for it, and the first that an
//! [`Encoding`] has is the one.

mod encoding;
mod mnemonic;
mod relax;
mod spellings;

pub(crate) use encoding::Encoding;
pub(crate) use mnemonic::{Mnemonic, Width, condition};
pub(crate) use relax::Choices;

use crate::expression::{Evaluator, Site};
use crate::problem::Problem;
use crate::symbols::Symbol;
use crate::text::Syntax;
use crate::text::statement::Operands;

/// The number of a general register.
pub(crate) fn general(word: &str) -> Option<u8> {
    let word = word.to_ascii_lowercase();
    let numbered = |letter, range: std::ops::RangeInclusive<u8>| {
        word.strip_prefix(letter)?.parse().ok().filter(|number| range.contains(number))
    };
    let named = ["sb", "sl", "fp", "ip", "sp", "lr", "pc"].iter().zip(9..).find(|&(name, _)| *name == word);
    let for_calls = || numbered('a', 1..=4).map(|it| it - 1).or(numbered('v', 1..=8).map(|it| it + 3));
    numbered('r', 0..=15).or(named.map(|(_, number)| number)).or_else(for_calls)
}

pub(crate) fn is_register(word: &str) -> bool {
    let number = word.strip_prefix(['s', 'd', 'q', 'S', 'D', 'Q']).and_then(|it| it.parse::<u8>().ok());
    general(word).is_some() || number.is_some_and(|number| number < 32)
}

/// One instruction as it was written.
pub(crate) struct Statement<'a> {
    pub mnemonic: Mnemonic<'a>,
    pub operands: Operands<'a>,
}

impl<'a> Statement<'a> {
    pub(crate) fn new(mnemonic: Mnemonic<'a>, operands: &'a str, syntax: Syntax) -> Self {
        Self { mnemonic, operands: syntax.fields(operands) }
    }

    pub(crate) fn is_branch(&self) -> bool {
        matches!(&*self.mnemonic.name, "b" | "bl" | "blx" | "cbz" | "cbnz")
    }

    /// The last operand, if it is an address that is reached from the PC.
    pub(crate) fn target(&self) -> Option<&'a str> {
        let name = &*self.mnemonic.name;
        let is_access = ["ldr", "str", "vldr", "vstr", "pl"].iter().any(|start| name.starts_with(start));
        let has_base = self.operands.iter().any(|operand| operand.starts_with('['));
        let last = self.operands.last().filter(|last| !last.is_empty())?;
        let is_label = !is_register(last) || self.is_branch() && name != "blx";
        (is_label && (self.is_branch() || name == "adr" || is_access && !has_base)).then_some(last)
    }

    pub(crate) fn out_of_reach(&self, target: &str) -> Problem {
        let t = self.operands[0];
        match target {
            _ if target.starts_with(".Lliteral") => Problem::new("the literal pool is too far from here")
                .suggest("put `.ltorg` nearer, after a return or a branch"),
            _ if self.is_branch() => Problem::about(target, "is not an address that this branch can reach"),
            _ => Problem::about(target, "is too far away, or is not aligned").suggest(format!(
                "`ldr {}, ={target}` loads any address",
                if general(t).is_some() { t } else { "r0" }
            )),
        }
    }

    /// The symbol that a branch names.
    pub(crate) fn callee<'e>(&self, evaluator: Evaluator<'e>, site: &Site) -> Option<&'e Symbol> {
        let name = evaluator.syntax.tokens(self.target().filter(|_| self.is_branch())?).next()?;
        evaluator.symbols.visible(name.text, site.unit)
    }
}
