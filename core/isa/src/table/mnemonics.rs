//! The forms that each mnemonic can take, found by filling in the first word of every template.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use super::pattern::Draft;
use super::syntax::{Piece, extract};
use super::{Form, Operand, RowId, Table};

pub(super) type Index = BTreeMap<String, Vec<Entry>>;

/// A form, with the fields that one of its mnemonics implies.
#[derive(Clone)]
pub(super) struct Entry {
    pub(super) form: Form,
    pub(super) row: Option<RowId>,
    pub(super) draft: Draft,
    /// The rest of the piece in which the mnemonic ends, and the template after that piece.
    head: &'static str,
    tail: &'static str,
    pieces: OnceLock<Vec<Piece>>,
}

impl Table {
    fn index(&self) -> &Index {
        self.mnemonics.get_or_init(|| {
            let mut index = Index::new();
            let rows = self.rows().map(|(id, row)| (&row.form, Some(id)));
            let others = self.aliases.iter().chain(self.notation.spellings).map(|form| (form, None));
            for (&form, row) in rows.chain(others) {
                let (draft, pieces) = (Draft::new(&form.pattern), OnceLock::new());
                self.spell(
                    String::new(),
                    Entry { form, row, draft, head: "", tail: form.syntax, pieces },
                    &mut index,
                );
            }
            index.remove("");
            index
        })
    }

    /// Adds each mnemonic that begins with `start` and goes on as the entry's tail allows.
    fn spell(&self, start: String, entry: Entry, index: &mut Index) {
        let Some((piece, tail)) = self.first_piece(&entry.form, entry.tail) else {
            return index.entry(start).or_default().push(entry);
        };
        let mut go_on = |text: &'static str, draft| match text.split_once(' ') {
            Some((end, head)) => {
                index.entry(start.clone() + end).or_default().push(Entry {
                    draft,
                    head,
                    tail,
                    ..entry.clone()
                });
            }
            None => self.spell(start.clone() + text, Entry { draft, tail, ..entry.clone() }, index),
        };
        match piece {
            Piece::Text(text) => go_on(text, entry.draft),
            Piece::Choice(options, field) => {
                for (value, option) in (0..).zip(options.split('|')) {
                    entry.draft.agreeing(field, value).into_iter().for_each(|draft| go_on(option, draft));
                }
            }
            Piece::Operand(kind, fields) => {
                let drafts = entry.draft.completions(entry.draft.unknown(&fields));
                for draft in drafts.filter(|draft| draft.samples().any(|word| entry.form.matches(word))) {
                    let text = kind.print(&Operand {
                        fields: &extract(&fields, draft.word),
                        pc: 0,
                        block: self.block,
                    });
                    self.spell(start.clone() + &text, Entry { draft, tail, ..entry.clone() }, index);
                }
            }
        }
    }

    /// Rows come first, then aliases, then spellings.
    pub(super) fn entries(&self, mnemonic: &str) -> &[Entry] {
        let index = self.index();
        index.get(mnemonic).or_else(|| index.get(&mnemonic.to_ascii_lowercase())).map_or(&[], Vec::as_slice)
    }

    pub(super) fn operands_of<'a>(&self, entry: &'a Entry) -> &'a [Piece] {
        let pieces = || [Piece::Text(entry.head)].into_iter().chain(self.pieces(&entry.form, entry.tail));
        entry.pieces.get_or_init(|| pieces().collect())
    }

    /// The instruction that `draft` becomes once the bits that its syntax leaves out are chosen.
    pub(super) fn finish(&self, form: &Form, draft: Draft) -> Option<u32> {
        let mut words = draft.completions(u32::MAX).map(|draft| draft.word);
        words.find(|&word| self.decode(word).is_some() && form.matches(word))
    }

    /// In alphabetical order.
    pub fn mnemonics(&self) -> impl Iterator<Item = &str> {
        self.index().keys().map(String::as_str)
    }

    pub fn has_mnemonic(&self, mnemonic: &str) -> bool {
        !self.entries(mnemonic).is_empty()
    }

    /// One instruction of each form that `mnemonic` takes.
    pub fn examples(&self, mnemonic: &str) -> Vec<String> {
        let mut examples = Vec::new();
        for entries in self.entries(mnemonic).chunk_by(|a, b| a.form.syntax == b.form.syntax) {
            let words =
                (0..256).flat_map(|attempt| entries.iter().map(move |entry| self.example(entry, attempt)));
            let form = &entries[0].form;
            let example = words.flatten().next().map(|word| self.print(form, word, None, self.block));
            examples.extend(example.filter(|example| !examples.contains(example)));
        }
        examples
    }

    /// Registers count up from 4. Other fields are small at the first attempt, and then scattered.
    fn example(&self, entry: &Entry, attempt: u32) -> Option<u32> {
        let (mut draft, mut registers, mut scatter) = (entry.draft, 4.., attempt);
        let pieces = self.operands_of(entry).iter();
        for (piece, &field) in pieces.flat_map(|piece| piece.fields().iter().map(move |field| (piece, field)))
        {
            let is_register = matches!(piece, Piece::Operand(kind, _) if kind.name == "r");
            scatter = scatter.wrapping_mul(0x9e37_79b9).rotate_left(13);
            let value = match field.width {
                _ if draft.unknown(&[field]) == 0 => continue,
                5 => registers.next()?,
                3 | 4 if is_register && attempt == 0 => registers.next()?,
                width if attempt == 0 || width > 13 => width.min(2),
                _ => scatter,
            };
            draft = draft.agreeing(field, value)?;
        }
        self.finish(&entry.form, draft)
    }
}
