//! GNU's macros, for code that is not position-independent. What GCC expects to be one instruction is one.

use super::Builder;
use super::common::{Comparison, transfer};
use super::operand::Operand::{self, Float, General, Memory, Value};
use super::operand::{AT, Immediate, Register, ZERO};
use crate::expansion::emit;

/// The codes of the `break`s and traps that Linux turns into SIGFPE.
const OVERFLOW: u8 = 6;
const DIVISION_BY_ZERO: u8 = 7;

/// Parts a mnemonic such as `daddu` into the prefix for 64 bits, if it has it, and the rest.
fn width(mnemonic: &str) -> (&str, &str) {
    mnemonic.split_at(usize::from(mnemonic.starts_with('d') && !mnemonic.starts_with("div")))
}

impl Builder<'_> {
    pub(super) fn gnu(&mut self, mnemonic: &str, operands: &[Operand]) -> Option<()> {
        let (w, operation) = width(mnemonic);
        match (operation, operands) {
            ("move", &[General(d), General(s)]) => emit!(self, "or {d}, {s}, $0"),
            ("neg" | "negu" | "not" | "abs", &[d @ General(_)]) => {
                self.gnu(mnemonic, &[d, d]).unwrap_or_else(|| self.real(mnemonic, &[d, d]));
            }
            ("abs", &[General(d), General(s)]) => {
                let sign = if w.is_empty() { 31 } else { 63 };
                emit!(self, "{w}sra $1, {s}, {sign}", "xor {d}, $1, {s}", "{w}sub {d}, {d}, $1");
            }
            ("li", &[General(d), Value(value)]) => {
                match if w.is_empty() { value.as_word() } else { value }.known {
                    Some(number) => self.load_constant(d, number),
                    None if value.is_relocation() => emit!(self, "addiu {d}, $0, {value}"),
                    None => self.address_of(d, value, ZERO),
                }
            }
            ("teq" | "tne" | "tge" | "tgeu" | "tlt" | "tltu", &[General(s), Value(value)]) => {
                let (test, u) = mnemonic.split_at(3);
                emit!(self, "{test}i{u} {s}, {value}");
            }
            (_, &[t, Value(offset)]) => self.memory(mnemonic, t, offset, ZERO)?,
            (_, &[t, Memory(offset, base)]) => self.memory(mnemonic, t, offset, base)?,
            (_, &[General(s), t @ (General(_) | Value(_)), Value(label)]) if mnemonic.starts_with('b') => {
                self.branch_on(mnemonic, s, t, label)?;
            }
            (_, &[General(d), General(s), last @ (General(_) | Value(_))]) => {
                self.multiply_or_divide(mnemonic, d, s, last)
                    .or_else(|| self.calculate(mnemonic, d, s, last))?;
            }
            _ => return None,
        }
        Some(())
    }

    /// The operand as a register, which for a number is `$at`.
    fn loaded<'r>(&mut self, operand: Operand<'r>) -> Register<'r> {
        match operand {
            General(register) | Float(register) => return register,
            Value(value) => self.address_of(AT, value, ZERO),
            Memory(offset, base) => self.address_of(AT, offset, base),
        }
        AT
    }

    fn address_of(&mut self, d: Register, offset: Immediate, base: Register) {
        if offset.is_signed_half() {
            return emit!(self, "addiu {d}, {base}, {offset}");
        }
        let sum = if d.is(base) { AT } else { d };
        match offset.known {
            Some(number) => self.load_constant(sum, number),
            None => emit!(self, "lui {sum}, %hi({offset})&0xffff", "addiu {sum}, {sum}, %lo({offset})"),
        }
        if !base.is(ZERO) {
            emit!(self, "addu {d}, {sum}, {base}");
        }
    }

    fn memory(&mut self, mnemonic: &str, first: Operand, offset: Immediate, base: Register) -> Option<()> {
        let (General(t) | Float(t)) = first else { return None };
        if let "la" | "dla" = mnemonic {
            self.address_of(t, offset.as_word(), base);
            return Some(());
        }
        if let Some(whole) = mnemonic.strip_prefix('u') {
            return self.unaligned(whole, t, offset, base);
        }
        let real = transfer(mnemonic)?;
        if offset.is_signed_half() {
            emit!(self, "{real} {t}, {offset}({base})");
            return Some(());
        }
        let is_overwritten = matches!(real, "lb" | "lbu" | "lh" | "lhu" | "lw" | "lwu" | "ld" | "ll" | "lld");
        let upper = if is_overwritten && !t.is(base) && !t.is(ZERO) { t } else { AT };
        emit!(self, "lui {upper}, %hi({offset})&0xffff");
        if !base.is(ZERO) {
            emit!(self, "addu {upper}, {upper}, {base}");
        }
        emit!(self, "{real} {t}, %lo({offset})({upper})");
        Some(())
    }

    fn unaligned(&mut self, whole: &str, t: Register, offset: Immediate, base: Register) -> Option<()> {
        let last = match whole {
            "lh" | "lhu" | "sh" => 1,
            "lw" | "sw" => 3,
            "ld" | "sd" => 7,
            _ => return None,
        };
        let (high, low) = if self.target.big_endian { (0, last) } else { (last, 0) };
        self.address_of(AT, offset, base);
        match whole {
            "sh" => emit!(
                self,
                "sb {t}, {low}($1)",
                "dror {t}, {t}, 8",
                "sb {t}, {high}($1)",
                "dror {t}, {t}, 56"
            ),
            "lh" | "lhu" => {
                let u = &whole[2..];
                emit!(
                    self,
                    "lb{u} {t}, {high}($1)",
                    "lbu $1, {low}($1)",
                    "sll {t}, {t}, 8",
                    "or {t}, {t}, $1"
                );
            }
            _ => emit!(self, "{whole}l {t}, {high}($1)", "{whole}r {t}, {low}($1)"),
        }
        Some(())
    }

    fn multiply_or_divide(&mut self, mnemonic: &str, d: Register, s: Register, last: Operand) -> Option<()> {
        let (w, operation) = width(mnemonic);
        match (operation, last) {
            ("mul", General(_)) if w.is_empty() => return None,
            ("mul", _) => {
                let (t, u) = (self.loaded(last), if let General(_) = last { "u" } else { "" });
                emit!(self, "{w}mult{u} {s}, {t}", "mflo {d}");
            }
            ("mulo" | "mulou", _) => {
                let t = self.loaded(last);
                self.multiply_checked(operation == "mulo", [d, s, t], OVERFLOW);
            }
            ("div" | "divu" | "rem" | "remu", _) => {
                let (t, u) = (self.loaded(last), &operation[3..]);
                emit!(self, "{w}div{u} $0, {s}, {t}");
                if !d.is(ZERO) {
                    let result = if operation.starts_with("div") { "mflo" } else { "mfhi" };
                    emit!(self, "teq {t}, $0, {DIVISION_BY_ZERO}", "{result} {d}");
                }
            }
            _ => return None,
        }
        Some(())
    }

    fn calculate(&mut self, mnemonic: &str, d: Register, s: Register, last: Operand) -> Option<()> {
        let (w, operation) = width(mnemonic);
        match (operation, last) {
            ("rol", General(t)) => emit!(self, "{w}negu $1, {t}", "{w}rorv {d}, {s}, $1"),
            ("ror", General(t)) => emit!(self, "{w}rorv {d}, {s}, {t}"),
            ("rol", _) => {
                let mask = if w.is_empty() { 31 } else { 63 };
                emit!(self, "{w}ror {d}, {s}, -({last})&{mask}");
            }
            ("seq" | "sne", _) => {
                let t = self.loaded(last);
                emit!(self, "xor {d}, {s}, {t}");
                if operation == "seq" {
                    emit!(self, "sltiu {d}, {d}, 1")
                } else {
                    emit!(self, "sltu {d}, $0, {d}")
                }
            }
            ("sge" | "sgeu" | "sgt" | "sgtu" | "sle" | "sleu", _) => {
                let comparison = Comparison::parse(&operation[1..])?;
                self.compare_with(comparison, d, s, last);
                if comparison.is_negated {
                    emit!(self, "xori {d}, {d}, 1");
                }
            }
            (_, Value(value)) => self.immediate_form(mnemonic, d, s, value)?,
            _ => return None,
        }
        Some(())
    }

    fn immediate_form(&mut self, mnemonic: &str, d: Register, s: Register, value: Immediate) -> Option<()> {
        let (w, operation) = width(mnemonic);
        let (stem, u) = operation.split_at(operation.len().min(3));
        let value = if w.is_empty() && matches!(stem, "add" | "sub") { value.as_word() } else { value };
        match operation {
            "addi" | "addiu" | "slti" | "sltiu" => {
                self.real(mnemonic, &[General(d), General(s), Value(value.as_half())])
            }
            "add" | "addu" | "slt" | "sltu" if value.is_signed_half() => {
                emit!(self, "{w}{stem}i{u} {d}, {s}, {value}")
            }
            "sub" | "subu" if value.is_within(-0x7fff..=0x8000) => {
                emit!(self, "{w}addi{u} {d}, {s}, -({value})")
            }
            "and" | "or" | "xor" if value.is_unsigned_half() || value.is_relocation() => {
                self.real(&format!("{operation}i"), &[General(d), General(s), Value(value)]);
            }
            "nor" if value.is_unsigned_half() => emit!(self, "ori {d}, {s}, {value}", "nor {d}, {d}, $0"),
            "add" | "addu" | "sub" | "subu" | "slt" | "sltu" | "and" | "or" | "xor" | "nor" => {
                self.loaded(Value(value));
                emit!(self, "{mnemonic} {d}, {s}, $1");
            }
            _ => return None,
        }
        Some(())
    }

    fn compare_with(&mut self, comparison: Comparison, d: Register, s: Register, last: Operand) {
        match (last, comparison.u) {
            (Value(value), u) if value.is_signed_half() && !comparison.is_swapped => {
                emit!(self, "slti{u} {d}, {s}, {value}");
            }
            _ => {
                let t = self.loaded(last);
                self.compare(comparison, d, s, t);
            }
        }
    }

    fn branch_on(&mut self, mnemonic: &str, s: Register, last: Operand, label: Immediate) -> Option<()> {
        let (name, likely) = mnemonic[1..].strip_suffix('l').map_or((&mnemonic[1..], ""), |name| (name, "l"));
        let last = if let Value(Immediate { known: Some(0), .. }) = last { General(ZERO) } else { last };
        if let "eq" | "ne" = name {
            let t = self.loaded(last);
            emit!(self, "{mnemonic} {s}, {t}, {label}");
            return Some(());
        }
        let comparison = Comparison::parse(name)?;
        if matches!(last, General(t) if t.is(ZERO)) && comparison.u.is_empty() {
            emit!(self, "b{name}z{likely} {s}, {label}");
        } else {
            self.compare_with(comparison, AT, s, last);
            let branch = comparison.branch();
            emit!(self, "{branch}{likely} $1, $0, {label}");
        }
        Some(())
    }
}
