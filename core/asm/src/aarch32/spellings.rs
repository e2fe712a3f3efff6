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
        operands: statement.operands.iter().map(|&operand| operand.into()).collect(),
    };
    let first = match statement.target() {
        Some(target) => written.reaching(target, statement.is_branch(), encoding),
        None => written,
    };
    let steps = [Spelling::equivalents, Spelling::operand_counts, Spelling::immediates, Spelling::data_types];
    steps
        .into_iter()
        .fold(vec![first], |all, step| all.into_iter().flat_map(|it| step(it, encoding)).collect())
}

fn is_same_register(a: &str, b: &str) -> bool {
    a.eq_ignore_ascii_case(b) || general(a).is_some() && general(a) == general(b)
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
        let is_stack =
            |base: &str| base.strip_suffix('!').and_then(|base| general(base.trim_end())) == Some(13);
        let only_one = |list: &str| {
            let inside = list.strip_prefix('{')?.strip_suffix('}')?.trim();
            (general(inside).is_some() && !encoding.is_narrow()).then(|| inside.to_string())
        };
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
            ("push", &[list]) if let Some(t) = only_one(list) => {
                return vec![self.with("str", &[&t, "[sp, #-4]!"])];
            }
            ("pop", &[list]) if let Some(t) = only_one(list) => {
                return vec![self.with("ldr", &[&t, "[sp]", "#4"])];
            }
            ("push", &[list]) => vec![self.with("stmdb", &["sp!", list])],
            ("pop", &[list]) => vec![self.with("ldm", &["sp!", list]), self.with("ldmia", &["sp!", list])],
            ("stmdb", &[base, list]) if is_stack(base) => vec![self.with("push", &[list])],
            ("ldm", &[base, list]) if is_stack(base) => {
                vec![self.with("ldmia", &fields), self.with("pop", &[list])]
            }
            ("ldm" | "stm", _) => vec![self.with(&format!("{name}ia"), &fields)],
            ("ldrd" | "strd", &[t, second, ref rest @ ..]) => match (general(t), general(second)) {
                (Some(first), None) => {
                    vec![self.with(name, &[&[t, &format!("r{}", first + 1), second], rest].concat())]
                }
                (Some(first), Some(second)) if second == first + 1 => {
                    vec![self.with(name, &[&[t], rest].concat())]
                }
                _ => Vec::new(),
            },
            ("dmb" | "dsb" | "isb", []) => vec![self.with(name, &["sy"])],
            ("bkpt" | "udf" | "hlt", []) => vec![self.with(name, &["#0"])],
            _ => Vec::new(),
        };
        [self].into_iter().chain(others).collect()
    }

    /// With a destination that is also a source written once, and twice.
    fn operand_counts(self, _: Encoding) -> Vec<Self> {
        let (name, mut fields) = (self.operation().0, self.fields());
        if name.starts_with('v') && fields.len() == 2 && !name.starts_with("vmov") {
            let longer = self.with(name, &[fields[0], fields[0], fields[1]]);
            return vec![self, longer];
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
