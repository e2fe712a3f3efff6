//! Syntax templates: text with `{kind:fields}` and `{this|that:field}` in it. `{{` is a brace, and
//! a `}` that closes nothing stands for itself.

use smallvec::SmallVec;

use super::operand::NUMBERS;
use super::{Bits, Field, Form, Operand, OperandKind, Style, Table};

#[derive(Clone)]
pub(super) enum Piece {
    Text(&'static str),
    /// The options have `|` between them.
    Choice(&'static str, Field),
    Operand(OperandKind, Vec<Field>),
}

impl Piece {
    pub(super) fn fields(&self) -> &[Field] {
        match self {
            Self::Text(_) => &[],
            Self::Choice(_, field) => std::slice::from_ref(field),
            Self::Operand(_, fields) => fields,
        }
    }
}

pub(super) fn extract(fields: &[Field], word: u32) -> SmallVec<[Bits; 6]> {
    fields.iter().map(|field| field.extract(word)).collect()
}

impl Table {
    /// The first piece of `template`, which is the form's syntax or a part of it, and the rest.
    pub(super) fn first_piece(&self, form: &Form, template: &'static str) -> Option<(Piece, &'static str)> {
        if let Some(rest) = template.strip_prefix("{{") {
            return Some((Piece::Text("{"), rest));
        }
        let Some((inside, rest)) = template.strip_prefix('{').and_then(|rest| rest.split_once('}')) else {
            let (text, rest) = template.split_at(template.find('{').unwrap_or(template.len()));
            return (!text.is_empty()).then_some((Piece::Text(text), rest));
        };
        let (name, fields) = inside.rsplit_once(':').unwrap_or((inside, ""));
        if name.contains('|') {
            return Some((Piece::Choice(name, form.pattern.field(fields)), rest));
        }
        let kind = self.operands.iter().chain(NUMBERS).find(|kind| kind.name == name);
        let kind = kind.unwrap_or_else(|| panic!("`{}` has an unknown kind of operand", form.syntax));
        let fields = fields.split_terminator(',').map(|name| form.pattern.field(name)).collect();
        Some((Piece::Operand(*kind, fields), rest))
    }

    pub(super) fn pieces(&self, form: &Form, mut template: &'static str) -> impl Iterator<Item = Piece> {
        std::iter::from_fn(move || {
            let (piece, rest) = self.first_piece(form, template)?;
            template = rest;
            Some(piece)
        })
    }

    /// Fills in the form's syntax. With no `pc`, an address is written as `label`.
    pub(super) fn print(&self, form: &Form, word: u32, pc: Option<u64>, block: u8) -> String {
        let print = |piece| match piece {
            Piece::Text(text) => str::to_owned(text),
            Piece::Choice(options, field) => {
                let option = options.split('|').nth(field.extract(word).value as usize);
                option.unwrap_or_else(|| panic!("`{}` cannot print {word:#010x}", form.syntax)).to_owned()
            }
            Piece::Operand(kind, _) if pc.is_none() && kind.style() == Some(Style::Address) => "label".into(),
            Piece::Operand(kind, fields) => {
                kind.print(&Operand { fields: &extract(&fields, word), pc: pc.unwrap_or_default(), block })
            }
        };
        self.pieces(form, form.syntax).map(print).collect()
    }
}
