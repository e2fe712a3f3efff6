//! MIPS statements, as the real instructions that each dialect makes of them.
//!
//! A dialect's rules each take the operand shapes that they know, and answer `None` to the rest. What no rule takes
//! goes to the table as it is, which either encodes it or says what is wrong.

mod common;
mod gnu;
mod mars;
mod operand;
mod register;
mod winmips64;

use std::ops::{Deref, DerefMut};

use operand::Operand::{self, Float, General, Value};
pub(crate) use register::{NUMERIC, Number, misspelt_register, register_number};

use crate::expansion::{Expansion, emit};
use crate::expression::{Evaluator, Site};
use crate::problem::{Outcome, Problem};
use crate::text::literal;
use crate::{Dialect, Target};

#[derive(Clone, Copy)]
pub(crate) struct Setting<'a> {
    pub target: &'a Target,
    /// GNU's `.set reorder`.
    pub fills_delay_slots: bool,
    pub forbids_pseudo_instructions: bool,
}

/// An expansion that is being built.
struct Builder<'a> {
    expansion: Expansion,
    target: &'a Target,
}

impl Deref for Builder<'_> {
    type Target = Expansion;

    fn deref(&self) -> &Expansion {
        &self.expansion
    }
}

impl DerefMut for Builder<'_> {
    fn deref_mut(&mut self) -> &mut Expansion {
        &mut self.expansion
    }
}

pub(crate) fn expand(
    mnemonic: &str,
    text: &str,
    setting: Setting,
    evaluator: Evaluator,
    site: &Site,
) -> Outcome<Expansion> {
    let dialect = setting.target.dialect;
    let mut operands = operand::parse(text, evaluator, site);
    if let [destination @ General(_), _] = operands[..]
        && repeats_destination(mnemonic, &operands[1], dialect)
    {
        operands.insert(0, destination);
    }
    if let Some(Value(value)) = operands.last()
        && (dialect.is_mips32() || mnemonic == "li")
        && !mnemonic.contains('.')
        && value.known.is_some()
        && !value.is_within(-1 << 31..=0xffff_ffff)
    {
        return Err(Problem::about(value.text, "does not fit in 32 bits"));
    }

    let mut out = Builder { expansion: Expansion::default(), target: setting.target };
    let expanded = match (dialect, mnemonic, &operands[..]) {
        (_, "li.s" | "li.d", &[Float(register), Value(value)]) => {
            let size = if mnemonic == "li.s" { 4 } else { 8 };
            out.load_float(register, literal::float(value.text, size)?, size);
            Some(())
        }
        (Dialect::Gnu, ..) => out.gnu(mnemonic, &operands),
        (Dialect::Mars | Dialect::Spim, ..) => out.mars(mnemonic, &operands),
        _ => out.winmips64(mnemonic, &operands),
    };
    if expanded.is_none() {
        out.real(mnemonic, &operands);
    } else if setting.forbids_pseudo_instructions {
        return Err(Problem::new("this is a pseudo-instruction, and those are turned off")
            .suggest("write the real instructions that it stands for"));
    }
    if setting.fills_delay_slots && is_branch(mnemonic) {
        out.delay_slot();
    }
    Ok(out.expansion)
}

fn is_branch(mnemonic: &str) -> bool {
    mnemonic.starts_with(['b', 'j']) && mnemonic != "break"
}

/// Whether `add $t0, 1` is short for `add $t0, $t0, 1`.
fn repeats_destination(mnemonic: &str, source: &Operand, dialect: Dialect) -> bool {
    match mnemonic.strip_prefix('d').filter(|_| !mnemonic.starts_with("div")).unwrap_or(mnemonic) {
        _ if dialect.has_separate_spaces() => false,
        "div" | "divu" => dialect == Dialect::Gnu || matches!(source, Value(_)),
        "add" | "addu" | "addi" | "addiu" | "sub" | "subu" | "subi" | "subiu" | "mul" | "rem" | "remu" => {
            true
        }
        "and" | "andi" | "or" | "ori" | "xor" | "xori" | "nor" | "sll" | "srl" | "sra" | "rol" | "ror" => {
            true
        }
        "slt" | "sltu" | "slti" | "sltiu" => true,
        _ => false,
    }
}

impl Builder<'_> {
    fn real(&mut self, mnemonic: &str, operands: &[Operand]) {
        let is_unsigned = matches!(mnemonic, "lui" | "andi" | "ori" | "xori");
        let is_mars = self.target.dialect.is_mips32();
        let mut text = String::from(mnemonic);
        // The table, like objdump, writes a division's unused destination.
        if operands.len() == 2 && matches!(mnemonic, "div" | "divu" | "ddiv" | "ddivu") {
            text += " $0,";
        }
        for (index, operand) in operands.iter().enumerate() {
            let separator = if index == 0 { " " } else { ", " };
            text += &match operand {
                Value(value) if is_unsigned && value.is_relocation() => format!("{separator}{value}&0xffff"),
                Value(code) if is_mars && mnemonic == "break" => format!(" ({code})>>10, ({code})&0x3ff"),
                _ => format!("{separator}{operand}"),
            };
        }
        if is_mars && operands.len() == 2 && (mnemonic.starts_with("movf") || mnemonic.starts_with("movt")) {
            text += ", $fcc0";
        }
        self.push(text);
    }

    fn delay_slot(&mut self) {
        if self.target.delay_slots {
            emit!(self, "nop");
        }
    }
}
