//! Makes instruction words from a mnemonic and the values of its fields.

use super::syntax::{Piece, pieces};
use super::{Form, Table};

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
        let word = self.rows().find_map(|(id, row)| {
            let word = with_fields(&row.form, fields)?;
            self.spelt(&row.form, word, mnemonic, fields).find(|&word| self.decode(word) == Some(id))
        });
        word.ok_or_else(|| EncodeError { mnemonic: mnemonic.into(), fields: format!("{fields:?}") })
    }

    /// The variants of `word` whose first word of text is `mnemonic`.
    fn spelt(
        &self,
        form: &Form,
        word: u32,
        mnemonic: &str,
        given: &[(&str, i64)],
    ) -> impl Iterator<Item = u32> {
        let template = form.syntax.split(' ').next().unwrap_or_default();
        let mask = |name: &str| name.bytes().fold(0, |mask, letter| mask | form.pattern.mask_of(letter));
        let implied = pieces(template).fold(0, |implied, piece| match piece {
            Piece::Text(_) => implied,
            Piece::Operand { fields, .. } => fields.into_iter().fold(implied, |all, name| all | mask(name)),
        });
        let free = given.iter().fold(implied, |free, (name, _)| free & !mask(name));
        let subsets = std::iter::successors(Some(0u32), move |&bits| {
            Some(bits.wrapping_sub(free) & free).filter(|&next| next != 0)
        });
        subsets
            .map(move |bits| word | bits)
            .filter(move |&word| form.matches(word) && self.print(form, template, word, 0) == mnemonic)
    }
}

fn with_fields(form: &Form, fields: &[(&str, i64)]) -> Option<u32> {
    fields.iter().try_fold(form.pattern.blank(), |word, &(name, value)| {
        let field =
            name.bytes().all(|letter| form.pattern.mask_of(letter) != 0).then(|| form.pattern.field(name))?;
        (-1 << (field.width - 1)..1 << field.width).contains(&value).then(|| field.insert(word, value as u64))
    })
}
