//! Expansions that MARS and GNU share.

use super::Builder;
use super::operand::{AT, Register};
use crate::expansion::emit;

/// The real load or store that a mnemonic names.
pub(super) fn transfer(mnemonic: &str) -> Option<&str> {
    match mnemonic {
        "l.s" => Some("lwc1"),
        "l.d" => Some("ldc1"),
        "s.s" => Some("swc1"),
        "s.d" => Some("sdc1"),
        "lb" | "lbu" | "lh" | "lhu" | "lw" | "lwu" | "ld" | "lwl" | "lwr" | "ldl" | "ldr" | "ll" | "lld"
        | "lwc1" | "ldc1" | "sb" | "sh" | "sw" | "sd" | "swl" | "swr" | "sdl" | "sdr" | "sc" | "scd"
        | "swc1" | "sdc1" => Some(mnemonic),
        _ => None,
    }
}

/// An ordering, as in `bgeu` and `sgt`.
#[derive(Clone, Copy)]
pub(super) struct Comparison {
    /// It asks whether the second operand is less than the first.
    pub is_swapped: bool,
    /// It holds when that "less than" does not.
    pub is_negated: bool,
    /// The suffix that makes `slt` unsigned, if it is to be.
    pub u: &'static str,
}

impl Comparison {
    pub(super) fn parse(name: &str) -> Option<Self> {
        let (name, u) = name.strip_suffix('u').map_or((name, ""), |name| (name, "u"));
        let (is_swapped, is_negated) = match name {
            "lt" => (false, false),
            "ge" => (false, true),
            "gt" => (true, false),
            "le" => (true, true),
            _ => return None,
        };
        Some(Self { is_swapped, is_negated, u })
    }

    /// The branch to take on the result of [`Builder::compare`].
    pub(super) fn branch(self) -> &'static str {
        if self.is_negated { "beq" } else { "bne" }
    }
}

impl Builder<'_> {
    pub(super) fn compare(&mut self, comparison: Comparison, d: Register, s: Register, t: Register) {
        let ((left, right), u) = (if comparison.is_swapped { (t, s) } else { (s, t) }, comparison.u);
        emit!(self, "slt{u} {d}, {left}, {right}");
    }

    /// Breaks unless two registers compare as the branch asks.
    pub(super) fn break_unless(&mut self, branch: &str, s: Register, t: Register, code: u8) {
        let after = self.ahead(2 + usize::from(self.target.delay_slots));
        emit!(self, "{branch} {s}, {t}, {after}");
        self.delay_slot();
        emit!(self, "break {code}");
    }

    /// `mulo` and `mulou`, which break if the product does not fit.
    pub(super) fn multiply_checked(&mut self, is_signed: bool, [d, s, t]: [Register; 3], code: u8) {
        if is_signed {
            emit!(self, "mult {s}, {t}", "mfhi $1", "mflo {d}", "sra {d}, {d}, 31");
        } else {
            emit!(self, "multu {s}, {t}", "mfhi $1");
        }
        self.break_unless("beq", AT, if is_signed { d } else { Register::general(0) }, code);
        emit!(self, "mflo {d}");
    }

    pub(super) fn load_float(&mut self, register: Register, bits: u64, size: usize) {
        let (low, high, next) = (bits as i32, (bits >> 32) as i32, register.number + 1);
        self.load_constant(AT, low.into());
        emit!(self, "mtc1 $1, {register}");
        if size == 8 {
            self.load_constant(AT, high.into());
            if self.target.dialect.is_mips32() {
                emit!(self, "mtc1 $1, $f{next}");
            } else {
                emit!(self, "mthc1 $1, {register}");
            }
        }
    }

    /// Loads any number, using no other register.
    pub(super) fn load_constant(&mut self, d: Register, number: i64) {
        let low = number & 0xffff;
        match number {
            -0x8000..=0x7fff => return emit!(self, "addiu {d}, $0, {number}"),
            0x8000..=0xffff => return emit!(self, "ori {d}, $0, {number}"),
            _ if i32::try_from(number).is_ok() => emit!(self, "lui {d}, {number}>>16&0xffff"),
            _ => {
                let shift = (number - low).trailing_zeros();
                self.load_constant(d, number >> shift);
                emit!(self, "dsll {d}, {d}, {shift}");
            }
        }
        if low != 0 {
            emit!(self, "ori {d}, {d}, {low}");
        }
    }
}
