//! MARS's pseudo-instructions, and the further forms that SPIM takes.
//!
//! Students see addresses and instruction counts, so each becomes just what MARS makes of it, even where something
//! shorter would do.

use std::fmt::Display;

use super::Builder;
use super::common::{Comparison, transfer};
use super::operand::Operand::{self, Float, General, Memory, Value};
use super::operand::{AT, Immediate, Register, ZERO};
use crate::expansion::emit;

/// `offset` or `offset(base)`
type Address<'a> = (Immediate<'a>, Option<Register<'a>>);

impl Builder<'_> {
    pub(super) fn mars(&mut self, mnemonic: &str, operands: &[Operand]) -> Option<()> {
        match *operands {
            [Value(label)] if mnemonic == "b" => emit!(self, "bgez $0, {label}"),
            [Value(label)] if mnemonic == "jr" && !label.text.ends_with("ra") => emit!(self, "j {label}"),
            [General(d), General(s)] => self.unary(mnemonic, d, s)?,
            [General(t), Float(f)] => {
                let real = mnemonic.strip_suffix(".d").filter(|it| matches!(*it, "mfc1" | "mtc1"))?;
                let (next_t, next_f) = (t.number + 1, f.number + 1);
                emit!(self, "{real} {t}, {f}", "{real} ${next_t}, $f{next_f}");
            }
            [General(s), Value(label)] if matches!(mnemonic, "beqz" | "bnez") => {
                emit!(self, "{mnemonic} {s}, {label}")
            }
            [General(t) | Float(t), Value(offset)] => self.with_address(mnemonic, t, (offset, None))?,
            [General(t) | Float(t), Memory(offset, base)] => {
                self.with_address(mnemonic, t, (offset, Some(base)))?
            }
            [General(s), t @ (General(_) | Value(_)), Value(label)] if mnemonic.starts_with('b') => {
                self.branch(mnemonic, s, t, label)?;
            }
            [General(d), General(s), t @ (General(_) | Value(_))] => {
                self.ternary(mnemonic, d, s, t).or_else(|| match t {
                    Value(value) => self.with_immediate(mnemonic, d, s, value),
                    _ => None,
                })?;
            }
            _ => return None,
        }
        Some(())
    }

    /// Loads 32 bits by way of `$at`.
    fn load_word(&mut self, d: Register, value: impl Display) {
        emit!(self, "lui $1, ({value})>>16&0xffff", "ori {d}, $1, ({value})&0xffff");
    }

    /// The operand as a register, which for a number is `$at`.
    fn in_register<'r>(&mut self, operand: Operand<'r>) -> Register<'r> {
        match operand {
            General(register) => return register,
            Value(value) if value.is_signed_half() => emit!(self, "addi $1, $0, {value}"),
            _ => self.load_word(AT, operand),
        }
        AT
    }

    /// In its compact memory configurations MARS knows that a label's address fits an offset.
    fn is_near(&self, value: Immediate) -> bool {
        let is_compact = self.target.origins.get(".data").is_some_and(|&address| address < 0x8000);
        is_compact && value.known.is_none() && !value.text.contains('+')
    }

    fn unary(&mut self, mnemonic: &str, d: Register, s: Register) -> Option<()> {
        match mnemonic {
            "move" => emit!(self, "addu {d}, $0, {s}"),
            "not" => emit!(self, "nor {d}, {s}, $0"),
            "neg" | "negu" => emit!(self, "{mnemonic} {d}, {s}"),
            "abs" => emit!(self, "sra $1, {s}, 31", "xor {d}, $1, {s}", "subu {d}, {d}, $1"),
            _ => return None,
        }
        Some(())
    }

    /// Those whose last operand may be a register or a number.
    fn ternary(&mut self, mnemonic: &str, d: Register, s: Register, last: Operand) -> Option<()> {
        match (mnemonic, last) {
            ("slt" | "sltu", _) => return None,
            ("seq" | "sne", _) => {
                let t = self.in_register(last);
                emit!(self, "subu {d}, {s}, {t}");
                match mnemonic {
                    "seq" => emit!(self, "ori $1, $0, 1", "sltu {d}, {d}, $1"),
                    _ => emit!(self, "sltu {d}, $0, {d}"),
                }
            }
            ("mul", Value(_)) | ("mulu" | "mulo" | "mulou", _) => {
                let t = self.in_register(last);
                match mnemonic {
                    "mul" => emit!(self, "mul {d}, {s}, {t}"),
                    "mulu" => emit!(self, "multu {s}, {t}", "mflo {d}"),
                    _ => self.multiply_checked(mnemonic == "mulo", [d, s, t], 0),
                }
            }
            ("div" | "divu" | "rem" | "remu", _) => {
                let t = self.in_register(last);
                if let General(_) = last {
                    self.break_unless("bne", t, ZERO, 0);
                }
                let (u, result) = (&mnemonic[3..], if mnemonic.starts_with("div") { "mflo" } else { "mfhi" });
                emit!(self, "div{u} $0, {s}, {t}", "{result} {d}");
            }
            ("rol" | "ror", _) => {
                let (forth, back) = if mnemonic == "rol" { ("sll", "srl") } else { ("srl", "sll") };
                match last {
                    General(t) => {
                        emit!(self, "subu $1, $0, {t}", "{back}v $1, {s}, $1", "{forth}v {d}, {s}, {t}")
                    }
                    _ => emit!(self, "{back} $1, {s}, -({last})&31", "{forth} {d}, {s}, {last}"),
                }
                emit!(self, "or {d}, {d}, $1");
            }
            _ => {
                let comparison = Comparison::parse(mnemonic.strip_prefix('s')?)?;
                let t = self.in_register(last);
                self.compare(comparison, d, s, t);
                if comparison.is_negated {
                    emit!(self, "ori $1, $0, 1", "subu {d}, $1, {d}");
                }
            }
        }
        Some(())
    }

    fn with_immediate(&mut self, mnemonic: &str, d: Register, s: Register, value: Immediate) -> Option<()> {
        let (is_signed, is_unsigned) =
            (value.is_signed_half(), value.is_unsigned_half() || value.is_relocation());
        match mnemonic {
            "addi" | "addiu" | "slti" | "sltiu" if is_signed => return None,
            "andi" | "ori" | "xori" if is_unsigned => return None,
            "add" | "slt" if is_signed => emit!(self, "{mnemonic}i {d}, {s}, {value}"),
            "sltu" if is_signed => emit!(self, "sltiu {d}, {s}, {value}"),
            "and" | "or" | "xor" if value.is_unsigned_half() => emit!(self, "{mnemonic}i {d}, {s}, {value}"),
            "sub" | "subi" if is_signed => emit!(self, "addi $1, $0, {value}", "sub {d}, {s}, $1"),
            "sllv" | "srlv" | "srav" => self.real(&mnemonic[..3], &[General(d), General(s), Value(value)]),
            _ => {
                let real = mnemonic.replacen('i', "", 1);
                ["add", "addu", "sub", "subu", "and", "or", "xor", "nor", "slt", "sltu"]
                    .iter()
                    .find(|&&it| it == real)?;
                self.load_word(AT, value);
                emit!(self, "{real} {d}, {s}, $1");
            }
        }
        Some(())
    }

    fn branch(&mut self, mnemonic: &str, s: Register, last: Operand, label: Immediate) -> Option<()> {
        if let ("beq" | "bne", Value(_)) = (mnemonic, last) {
            self.in_register(last);
            emit!(self, "{mnemonic} $1, {s}, {label}");
            return Some(());
        }
        let mut comparison = Comparison::parse(&mnemonic[1..])?;
        let Comparison { is_swapped, is_negated, u } = comparison;
        match last {
            Value(value) if value.is_signed_half() && !is_swapped => emit!(self, "slti{u} $1, {s}, {value}"),
            // s <= n is taken as s - 1 < n, or as s < n + 1.
            Value(value) if value.is_signed_half() && mnemonic == "ble" => {
                emit!(self, "addi $1, {s}, -1", "slti $1, $1, {value}");
                comparison.is_negated = false;
            }
            Value(value) if !value.is_signed_half() && matches!(mnemonic, "ble" | "bgt") => {
                self.load_word(AT, format_args!("({value})+1"));
                emit!(self, "slt $1, {s}, $1");
                comparison.is_negated = !is_negated;
            }
            _ => {
                let t = self.in_register(last);
                self.compare(comparison, AT, s, t);
            }
        }
        let branch = comparison.branch();
        emit!(self, "{branch} $1, $0, {label}");
        Some(())
    }

    fn with_address(&mut self, mnemonic: &str, t: Register, address: Address) -> Option<()> {
        match mnemonic {
            "li" if address.1.is_some() => return None,
            "li" | "la" => self.load_address(t, address),
            "ld" | "sd" => {
                let (word, next) = (if mnemonic == "ld" { "lw" } else { "sw" }, t.number + 1);
                self.access_part(word, t, address, 0);
                self.access_part(word, format_args!("${next}"), address, 4);
            }
            "ulw" | "usw" => {
                let [left, right] = ["l", "r"].map(|side| format!("{}{side}", &mnemonic[1..]));
                self.access_part(&left, t, address, 3);
                self.access_part(&right, t, address, 0);
            }
            "ulh" | "ulhu" => {
                self.access_part(if mnemonic == "ulh" { "lb" } else { "lbu" }, t, address, 1);
                self.access_part("lbu", AT, address, 0);
                emit!(self, "sll {t}, {t}, 8", "or {t}, {t}, $1");
            }
            "ush" => {
                for (part, forth, back) in [(0, "sll", "srl"), (1, "srl", "sll")] {
                    self.access_part("sb", t, address, part);
                    emit!(self, "{forth} $1, {t}, 24", "{back} {t}, {t}, 8", "or {t}, {t}, $1");
                }
            }
            _ => self.access(mnemonic, t, address)?,
        }
        Some(())
    }

    fn load_address(&mut self, d: Register, (value, base): Address) {
        match base {
            None if self.is_near(value) => emit!(self, "addi {d}, $0, {value}"),
            None if value.is_signed_half() || value.is_unsigned_half() => match value.known {
                Some(number) => self.load_constant(d, number),
                None => emit!(self, "addiu {d}, $0, {value}"),
            },
            None => self.load_word(d, value),
            Some(base) if value.is_left_out() || self.is_near(value) => {
                emit!(self, "addi {d}, {base}, {value}")
            }
            Some(base) if value.is_unsigned_half() => {
                emit!(self, "ori $1, $0, {value}", "add {d}, {base}, $1")
            }
            Some(base) => {
                self.load_word(AT, value);
                emit!(self, "add {d}, {base}, $1");
            }
        }
    }

    fn access(&mut self, mnemonic: &str, t: Register, (offset, base): Address) -> Option<()> {
        let real = transfer(mnemonic)?;
        let is_short = match base {
            // MARS has no short form for these names, except with the offset left out.
            Some(_) if real != mnemonic => offset.is_left_out(),
            Some(_) if offset.is_signed_half() && !offset.is_left_out() => return None,
            _ => offset.is_signed_half(),
        };
        if is_short || self.is_near(offset) {
            let base = base.unwrap_or(ZERO);
            emit!(self, "{real} {t}, {offset}({base})");
        } else if offset.is_unsigned_half() && !real.ends_with("c1") {
            emit!(self, "ori $1, $0, {offset}");
            self.through_at(real, t, 0, base);
        } else {
            self.access_far(real, t, offset, base);
        }
        Some(())
    }

    /// One of several accesses, `part` bytes on from the address.
    fn access_part(&mut self, real: &str, t: impl Display, (offset, base): Address, part: u8) {
        match base {
            Some(base) if offset.is_left_out() || offset.is_signed_half() && part == 0 => {
                emit!(self, "{real} {t}, {offset}+{part}({base})");
            }
            _ => self.access_far(real, t, format_args!("({offset})+{part}"), base),
        }
    }

    fn access_far(&mut self, real: &str, t: impl Display, address: impl Display, base: Option<Register>) {
        emit!(self, "lui $1, %hi({address})&0xffff");
        self.through_at(real, t, format_args!("%lo({address})"), base);
    }

    fn through_at(&mut self, real: &str, t: impl Display, offset: impl Display, base: Option<Register>) {
        if let Some(base) = base {
            emit!(self, "addu $1, $1, {base}");
        }
        emit!(self, "{real} {t}, {offset}($1)");
    }
}
