//! The instructions that would do for a statement, in the order in which GNU as prefers them.

use super::{Encoding, Statement, general, is_register};
use crate::text::lexer::is_in_name;

const SHIFTS: [&str; 5] = ["lsl", "lsr", "asr", "ror", "rrx"];
const COMMUTATIVE: [&str; 6] = ["add", "adc", "and", "eor", "orr", "mul"];
/// These, and most of those that start with `v`, may leave out a destination that is also the first source.
const THREE_OPERANDS: &str =
    "add addw adc sub subw sbc rsb rsc and bic eor orr orn mul lsl lsr asr ror sdiv udiv";
/// Pairs that do the same if the immediate is negated or inverted.
const OPPOSITES: [(&str, &str, char); 9] = [
    ("add", "sub", '-'),
    ("addw", "subw", '-'),
    ("cmp", "cmn", '-'),
    ("mov", "mvn", '~'),
    ("and", "bic", '~'),
    ("orr", "orn", '~'),
    ("adc", "sbc", '~'),
    ("vmov", "vmvn", '~'),
    ("vand", "vbic", '~'),
];

#[derive(Clone)]
pub(super) struct Spelling {
    pub name: String,
    pub types: String,
    pub operands: Vec<String>,
}

pub(super) fn spellings(statement: &Statement, encoding: Encoding) -> Vec<Spelling> {
    let written = Spelling {
        name: statement.mnemonic.name.to_string(),
        types: statement.mnemonic.types.into(),
        operands: statement.operands.iter().map(|&operand| without_plus(operand)).collect(),
    };
    let first = match statement.target() {
        Some(target) => written.reaching(target, statement.is_branch(), encoding),
        None => written,
    };
    let steps = [Spelling::equivalents, Spelling::operand_counts, Spelling::data_types, Spelling::immediates];
    steps
        .into_iter()
        .fold(vec![first], |all, step| all.into_iter().flat_map(|it| step(it, encoding)).collect())
}

fn is_same_register(a: &str, b: &str) -> bool {
    a.eq_ignore_ascii_case(b) || general(a).is_some() && general(a) == general(b)
}

/// An index register may have a plus sign.
fn without_plus(operand: &str) -> String {
    let parts = operand.split(',').map(|part| {
        let rest = part.trim_start().strip_prefix('+');
        rest.filter(|rest| general(rest.trim_end_matches([']', '!', ' '])).is_some()).unwrap_or(part)
    });
    parts.collect::<Vec<_>>().join(",")
}

/// The name and the amount of `lsl #2` or `rrx`.
fn shift(operand: &str) -> Option<(String, &str)> {
    let (name, amount) = operand.split_at(operand.find(|it| !is_in_name(it)).unwrap_or(operand.len()));
    let name = name.to_ascii_lowercase().replace("asl", "lsl");
    SHIFTS.contains(&&*name).then_some((name, amount.trim_start()))
}

impl Spelling {
    /// The name without the `s` that sets the flags, and that `s`.
    fn operation(&self) -> (&str, &str) {
        let can_set_flags =
            |name: &&str| THREE_OPERANDS.split(' ').chain(["mov", "mvn", "neg", "rrx"]).any(|it| it == *name);
        self.name.strip_suffix('s').filter(can_set_flags).map_or((&self.name, ""), |name| (name, "s"))
    }

    fn with(&self, name: &str, operands: &[&str]) -> Self {
        let operands = operands.iter().map(|&operand| operand.into()).collect();
        Self { name: [name, self.operation().1].concat(), types: self.types.clone(), operands }
    }

    fn fields(&self) -> Vec<&str> {
        self.operands.iter().map(String::as_str).collect()
    }

    /// The last operand, if it is a number.
    fn immediate(&self) -> Option<&str> {
        let [_, .., last] = &self.operands[..] else { return None };
        let first_word = last.split(|it| !is_in_name(it)).next().unwrap_or_default();
        let is_other = is_register(first_word) || shift(last).is_some() || last.starts_with(['[', '{']);
        (!is_other).then(|| last.trim_start_matches('#'))
    }

    /// With a label as a distance from the PC. A Thumb function's address is odd, but no branch's is.
    fn reaching(mut self, target: &str, is_branch: bool, encoding: Encoding) -> Self {
        let distance = format!("#({target})-((.+{})&~3)", if encoding == Encoding::A32 { 8 } else { 4 });
        self.operands.pop();
        if is_branch {
            self.operands.push(format!("({target})&~1"));
        } else if self.name == "adr" {
            self.name = if encoding == Encoding::A32 || encoding.is_narrow() { "add" } else { "addw" }.into();
            self.operands.extend(["pc".into(), distance]);
        } else {
            self.operands.push(format!("[pc, {distance}]"));
        }
        self
    }

    /// Instructions that have two names.
    fn equivalents(self, encoding: Encoding) -> Vec<Self> {
        let (name, fields) = (self.operation().0, self.fields());
        let others = match (name, &fields[..]) {
            ("neg", &[d, m]) => vec![self.with("rsb", &[d, m, "#0"])],
            ("rsb", &[d, m, "#0" | "0"]) => vec![self.with("neg", &[d, m])],
            ("rsb", &[d, "#0" | "0"]) => vec![self.with("neg", &[d, d])],
            ("mov", &[d, m, by]) => match shift(by) {
                Some((name, "")) => vec![self.with(&name, &[d, m])],
                Some((name, amount)) => vec![self.with(&name, &[d, m, amount])],
                None => Vec::new(),
            },
            ("rrx", &[d, m]) => vec![self.with("mov", &[d, m, "rrx"])],
            (_, &[d, amount] | &[d, _, amount]) if SHIFTS.contains(&name) => {
                vec![self.with("mov", &[d, fields[fields.len() - 2], &format!("{name} {amount}")])]
            }
            ("push" | "pop" | "ldm" | "stm" | "ldmdb" | "stmdb", _) => return self.lists(encoding),
            ("ldrd" | "strd" | "ldrexd" | "ldaexd", _) => self.pair(0).into_iter().collect(),
            ("strexd" | "stlexd", _) => self.pair(1).into_iter().collect(),
            (_, &[ref rest @ .., address]) if let Some(inside) = address.strip_suffix(']') => {
                let other =
                    inside.strip_suffix(", #0").map_or(format!("{inside}, #0]"), |base| format!("{base}]"));
                vec![self.with(name, &[rest, &[&other]].concat())]
            }
            ("mrc" | "mcr" | "mrrc" | "mcrr", _) => vec![self.as_objdump_has_coprocessors()],
            ("nop", []) => return vec![self.with(name, &["{0}"])],
            ("vmrs", []) => return vec![self.with(name, &["APSR_nzcv", "fpscr"])],
            ("dmb" | "dsb" | "isb", []) => vec![self.with(name, &["sy"])],
            ("bkpt" | "udf" | "hlt", []) => vec![self.with(name, &["#0"])],
            _ => Vec::new(),
        };
        [self].into_iter().chain(others).collect()
    }

    /// A list of one register is an ordinary load or store, except that A32's `ldm` and `stm` may have one.
    fn lists(self, encoding: Encoding) -> Vec<Self> {
        let (name, base, list) = match (&*self.name, &self.fields()[..]) {
            ("push", &[list]) => ("stmdb", "sp!", list),
            ("pop", &[list]) => ("ldm", "sp!", list),
            (name, &[base, list]) => (name, base, list),
            _ => return vec![self],
        };
        let mut all = vec![
            self.clone(),
            self.with(name, &[base, list]),
            self.with(&format!("{name}ia"), &[base, list]),
        ];
        let only = list
            .strip_prefix('{')
            .and_then(|list| list.strip_suffix('}'))
            .filter(|it| general(it.trim()).is_some());
        if let Some(t) = only.filter(|_| encoding != Encoding::A32 || name != self.name) {
            let (base, mark) = base.split_at(base.find('!').unwrap_or(base.len()));
            let address = match (name.ends_with("db"), mark) {
                (true, _) => format!("[{base}, #-4]{mark}"),
                (false, "") => format!("[{base}, #0]"),
                (false, _) => format!("[{base}], #4"),
            };
            all.retain(|_| encoding.is_narrow());
            all.push(self.with(if name.starts_with('l') { "ldr" } else { "str" }, &[t, &address]));
        }
        all
    }

    /// With the second of a pair of registers added or left out. The first is operand `at`.
    fn pair(&self, at: usize) -> Option<Self> {
        let (next, mut other) = (general(self.operands.get(at)?)? + 1, self.clone());
        match general(self.operands.get(at + 1)?) {
            None => other.operands.insert(at + 1, format!("r{next}")),
            Some(second) if second == next => _ = other.operands.remove(at + 1),
            Some(_) => return None,
        }
        Some(other)
    }

    /// `p15, 0, r0, c13, c0, 3` is printed as `15, 0, r0, cr13, cr0, {3}`.
    fn as_objdump_has_coprocessors(&self) -> Self {
        let mut other = self.clone();
        for operand in &mut other.operands {
            match operand.split_at_checked(1).filter(|(_, number)| number.parse::<u8>().is_ok()) {
                Some(("p" | "P", number)) => *operand = number.into(),
                Some(("c" | "C", number)) => *operand = format!("cr{number}"),
                _ => {}
            }
        }
        if self.name.len() == 3 {
            other.operands.resize(6.max(self.operands.len()), "0".into());
            other.operands[5] = format!("{{{}}}", other.operands[5]);
        }
        other
    }

    /// With a destination that is also a source written once, and twice.
    fn operand_counts(self, _: Encoding) -> Vec<Self> {
        let (name, mut fields) = (self.operation().0, self.fields());
        if name.starts_with('v') && fields.len() == 2 && !name.starts_with("vmov") {
            let longer = self.with(name, &[fields[0], fields[0], fields[1]]);
            return vec![self, longer];
        }
        if let ("vorr" | "vbic" | "vand", &[d, n, value], Some(_)) = (name, &fields[..], self.immediate())
            && is_same_register(d, n)
        {
            return vec![self.with(name, &[d, value])];
        }
        if !THREE_OPERANDS.split(' ').any(|it| it == name) {
            return vec![self];
        }
        match fields[..] {
            [d, m] if name == "mul" => fields = vec![d, m, d],
            [d, _] => fields.insert(0, d),
            [d, _, last] if shift(last).is_some() => fields.insert(0, d),
            _ => {}
        }
        let longer = self.with(name, &fields);
        match fields[..] {
            [d, n, m] if is_same_register(d, n) && self.immediate().is_some() => {
                vec![self.with(name, &[d, m]), longer]
            }
            [d, n, m] if is_same_register(d, n) => vec![longer, self.with(name, &[d, m])],
            [d, n, m] if is_same_register(d, m) && COMMUTATIVE.contains(&name) => {
                vec![longer, self.with(name, &[d, n])]
            }
            _ => vec![longer],
        }
    }

    /// The opposite operation, and then the one that takes a plain 12 or 16 bits.
    fn immediates(self, encoding: Encoding) -> Vec<Self> {
        let Some(value) = self.immediate().filter(|_| !encoding.is_narrow()) else { return vec![self] };
        let ((name, s), mut fields) = (self.operation(), self.fields());
        let mut all = vec![self.clone()];
        let opposite = OPPOSITES.iter().find_map(|&(one, other, operator)| {
            let opposite = if name == one { other } else { (name == other).then_some(one)? };
            Some((opposite, operator))
        });
        if let Some((opposite, operator)) =
            opposite.filter(|_| !name.starts_with('v') || self.types.starts_with(".i"))
        {
            let mask = if self.types == ".i16" { "0xffff" } else { "0xffffffff" };
            let changed = format!("#({operator}({value}))&{mask}");
            fields.pop();
            all.push(self.with(opposite, &[&fields[..], &[&changed]].concat()));
        }
        if s.is_empty() && matches!(name, "mov" | "add" | "sub") {
            let plain = all
                .iter()
                .filter(|it| it.name != "mvn")
                .map(|it| Self { name: it.name.clone() + "w", ..it.clone() });
            all.extend(plain.collect::<Vec<_>>());
        }
        all
    }

    /// A type may say more than its instruction needs: `.s32` will do for `.i32`, `.32` or nothing.
    fn data_types(self, _: Encoding) -> Vec<Self> {
        if !self.name.starts_with('v') {
            return vec![self];
        }
        let bits = self.types.trim_start_matches(|it: char| !it.is_ascii_digit());
        let is_word = self.operands.iter().any(|it| it.starts_with(['s', 'S']) || it.ends_with(']'));
        let others = match self.types.get(1..2) {
            _ if self.name.starts_with("vrint") => {
                self.types.get(..4).map(String::from).into_iter().collect()
            }
            _ if bits.contains('.') => Vec::new(),
            None if self.name == "vmov" && is_word => vec![".32".into(), ".f32".into()],
            None => Vec::new(),
            Some("s" | "u") => vec![format!(".i{bits}"), format!(".{bits}"), String::new()],
            Some(_) => vec![format!(".{bits}"), String::new()],
        };
        let others: Vec<_> = others.into_iter().map(|types| Self { types, ..self.clone() }).collect();
        [self].into_iter().chain(others).collect()
    }
}
