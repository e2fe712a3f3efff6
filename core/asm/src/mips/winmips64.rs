//! The spellings of WinMIPS64 and EduMIPS64. Each statement is one instruction, since students count cycles by line.

use super::common::transfer;
use super::operand::Operand::{self, Float, General, Memory, Value};
use super::operand::{Immediate, ZERO};
use super::{Builder, is_branch};
use crate::Dialect;
use crate::expansion::emit;

/// Where a number is needed, `f1` is a label.
fn as_value(operand: Operand) -> Option<Immediate> {
    match operand {
        Value(value) => Some(value),
        General(name) | Float(name) if !name.text.starts_with('$') => {
            Some(Immediate { text: name.text, known: None })
        }
        _ => None,
    }
}

impl Builder<'_> {
    pub(super) fn winmips64(&mut self, mnemonic: &str, operands: &[Operand]) -> Option<()> {
        match (mnemonic, operands) {
            ("trap", [code]) => emit!(self, "syscall {code}"),
            ("mtc1" | "mfc1", [t, f]) if self.target.dialect == Dialect::WinMips64 => {
                emit!(self, "d{mnemonic} {t}, {f}")
            }
            ("daddi" | "daddui" | "daddiu" | "addi" | "addiu" | "slti" | "sltiu", &[t, s, last]) => {
                let (real, value) = (mnemonic.replace("ui", "iu"), as_value(last)?.as_half());
                emit!(self, "{real} {t}, {s}, {value}");
            }
            ("andi" | "ori" | "xori" | "lui", [registers @ .., Value(value)])
                if value.is_within(-0x8000..=-1) =>
            {
                self.real(mnemonic, &[registers, &[Value((value.known? & 0xffff).into())]].concat());
            }
            ("jr" | "jalr", _) => return None,
            (_, [registers @ .., last]) if is_branch(mnemonic) => {
                let target = format!("%code({})", as_value(*last)?);
                self.real(
                    mnemonic,
                    &[registers, &[Value(Immediate { text: &target, known: None })]].concat(),
                );
            }
            (_, &[t, address]) => {
                let (offset, base) = match address {
                    Memory(offset, base) => (offset, base),
                    Value(offset) => (offset, ZERO),
                    _ => return None,
                };
                self.real(transfer(mnemonic)?, &[t, Memory(offset.as_half(), base)]);
            }
            _ => return None,
        }
        Some(())
    }
}
