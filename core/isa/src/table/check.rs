//! Finds mistakes in a table, for its tests.

use super::{Row, Table};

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
    /// A line for each undeclared overlap and each row that no word reaches. It also prints words
    /// of every row, which panics on a bad template.
    pub fn mistakes(&self) -> Vec<String> {
        let mut mistakes = Vec::new();
        for (index, kind) in self.operands.iter().enumerate() {
            if self.operands[..index].iter().any(|earlier| earlier.name == kind.name) {
                mistakes.push(format!("two operand kinds are named `{}`", kind.name));
            }
        }
        for (id, row) in self.rows() {
            for other in self.rows[..id.index()]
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
            let own = words.filter(|&word| self.decode(word) == Some(id)).take(64);
            if own.map(|word| self.disassemble(word, 0)).filter(|text| !text.is_empty()).count() == 0 {
                mistakes.push(format!("no word decodes as `{}`", row.form.syntax));
            }
        }
        mistakes
    }
}
