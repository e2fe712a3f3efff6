//! Makes instruction words from a mnemonic and the values of its fields.

use super::Table;
use super::mnemonics::Entry;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no encoding of `{mnemonic}` takes the fields {fields}")]
pub struct EncodeError {
    mnemonic: String,
    fields: String,
}

impl Table {
    /// The word of the first row that is spelt `mnemonic` and has room for all of `fields`. Fields
    /// that the spelling implies are set to match, and the others are zero.
    pub fn encode(&self, mnemonic: &str, fields: &[(&str, i64)]) -> Result<u32, EncodeError> {
        let word = self.entries(mnemonic).iter().find_map(|entry| {
            let word = with_fields(entry, fields)?;
            (entry.row.is_some() && self.decode(word) == entry.row).then_some(word)
        });
        word.ok_or_else(|| EncodeError { mnemonic: mnemonic.into(), fields: format!("{fields:?}") })
    }
}

fn with_fields(entry: &Entry, fields: &[(&str, i64)]) -> Option<u32> {
    let pattern = entry.form.pattern;
    let draft = fields.iter().try_fold(entry.draft, |draft, &(name, value)| {
        let field = name.bytes().all(|letter| pattern.mask_of(letter) != 0).then(|| pattern.field(name))?;
        let fits = (-1 << (field.width - 1)..1 << field.width).contains(&value);
        draft.agreeing(field, value as u32).filter(|_| fits)
    });
    draft.map(|draft| draft.word)
}
