//! Finds mistakes in a table, for its tests.

use super::{Form, Row, Table};

const PC: u64 = 0x1234_5678;

/// A spread of the words that have `value` under `mask`.
fn samples(mask: u32, value: u32) -> impl Iterator<Item = u32> {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    let spread = (0..4096u64).map(|n| (n * n).wrapping_mul(GOLDEN_RATIO).rotate_right(32) as u32);
    [0, u32::MAX].into_iter().chain(spread).map(move |bits| value | bits & !mask)
}

fn shared_word(a: &Row, b: &Row) -> Option<u32> {
    let (p, q) = (a.form.pattern, b.form.pattern);
    if (p.value ^ q.value) & p.mask & q.mask != 0 {
        return None;
    }
    samples(p.mask | q.mask, p.value | q.value).find(|&word| a.form.matches(word) && b.form.matches(word))
}

fn overrides(a: &Row, b: &Row) -> bool {
    a.overrides && a.form.pattern.mask.count_ones() > b.form.pattern.mask.count_ones()
}

impl Table {
    /// A line for each undeclared overlap, each row that no word reaches, and each row or alias
    /// whose text does not assemble to the same instruction. It panics on a bad template.
    pub fn mistakes(&self) -> Vec<String> {
        let mut mistakes = Vec::new();
        for (index, kind) in self.operands.iter().enumerate() {
            if self.operands[..index].iter().any(|earlier| earlier.name == kind.name) {
                mistakes.push(format!("two operand kinds are named `{}`", kind.name));
            }
        }
        for (id, row) in self.rows() {
            for other in self.rows[..usize::from(id.0 - self.first)]
                .iter()
                .filter(|other| !overrides(row, other) && !overrides(other, row))
            {
                if let Some(word) = shared_word(row, other) {
                    mistakes.push(format!(
                        "{word:#010x} is both `{}` and `{}`",
                        row.form.syntax, other.form.syntax
                    ));
                }
            }
            let words = samples(row.form.pattern.mask, row.form.pattern.value);
            let mut own = words.filter(|&word| self.decode(word) == Some(id)).take(128).peekable();
            if own.peek().is_none() {
                mistakes.push(format!("no word decodes as `{}`", row.form.syntax));
            }
            mistakes.extend(own.find_map(|word| self.round_trip(word, |word| self.without_alias(word))));
        }
        for Form { pattern, .. } in &self.aliases {
            let mut words = samples(pattern.mask, pattern.value).filter(|&word| self.decode(word).is_some());
            mistakes.extend(words.find_map(|word| self.round_trip(word, |word| self.disassemble(word, PC))));
        }
        let empty = self.mnemonics().filter(|mnemonic| self.examples(mnemonic).is_empty());
        mistakes.extend(empty.map(|mnemonic| format!("no instruction is spelt `{mnemonic}`")));
        mistakes
    }

    fn without_alias(&self, word: u32) -> String {
        let form = self.decode(word).map(|id| &self.row(id).form);
        form.map(|form| self.print(form, word, Some(PC), 0)).unwrap_or_default()
    }

    /// Words are compared as text, because some have bits that make no difference.
    fn round_trip(&self, word: u32, print: impl Fn(u32) -> String) -> Option<String> {
        let text = print(word);
        let (mnemonic, operands) = text.split_once(' ').unwrap_or((&text, ""));
        let again = self.assemble(mnemonic, operands, PC, &mut |text: &str| number(text).ok()).map(print);
        let is_same =
            again.as_ref().is_ok_and(|again| again.split(' ').map(number).eq(text.split(' ').map(number)));
        (!is_same).then(|| format!("`{text}` assembles as {again:?}"))
    }
}

/// The text itself, if it is no number.
fn number(text: &str) -> Result<i64, &str> {
    let hex = text.strip_prefix("0x").map(|digits| u64::from_str_radix(digits, 16).map(|value| value as i64));
    hex.unwrap_or_else(|| text.parse()).map_err(|_| text)
}
