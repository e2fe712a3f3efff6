//! Syntax templates: text with `{kind:fields}` and `{this|that:field}` in it. `{{` is a brace, and
//! a `}` that closes nothing stands for itself.

use super::{Bits, Form, Table};

/// What an [`OperandKind`] is given to print.
pub struct Operand<'a> {
    pub fields: &'a [Bits],
    pub pc: u64,
}

impl Operand<'_> {
    pub fn values<const N: usize>(&self) -> [u32; N] {
        std::array::from_fn(|index| self.fields[index].value)
    }
}

/// One way to write fields: a register, a scaled offset, a condition. Every table has `u`
/// (decimal), `i` (signed decimal) and `hex`.
#[derive(Clone, Copy)]
pub struct OperandKind {
    pub name: &'static str,
    pub print: fn(&Operand<'_>) -> String,
}

const NUMBERS: &[OperandKind] = &[
    OperandKind { name: "u", print: |operand| operand.fields[0].value.to_string() },
    OperandKind { name: "i", print: |operand| operand.fields[0].signed().to_string() },
    OperandKind { name: "hex", print: |operand| format!("{:#x}", operand.fields[0].value) },
];

pub(super) enum Piece<'a> {
    Text(&'a str),
    Operand { kind: &'a str, fields: Vec<&'a str> },
}

pub(super) fn pieces(mut template: &str) -> impl Iterator<Item = Piece<'_>> {
    std::iter::from_fn(move || {
        if let Some(rest) = template.strip_prefix("{{") {
            template = rest;
            return Some(Piece::Text("{"));
        }
        if let Some((inside, rest)) = template.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
            template = rest;
            let (kind, fields) = inside.rsplit_once(':').unwrap_or((inside, ""));
            return Some(Piece::Operand { kind, fields: fields.split_terminator(',').collect() });
        }
        let (text, rest) = template.split_at(template.find('{').unwrap_or(template.len()));
        template = rest;
        (!text.is_empty()).then_some(Piece::Text(text))
    })
}

impl Table {
    /// Fills in `template`, which is the form's syntax or a part of it.
    pub(super) fn print(&self, form: &Form, template: &str, word: u32, pc: u64) -> String {
        let print = |piece| match piece {
            Piece::Text(text) => str::to_owned(text),
            Piece::Operand { kind, fields } => {
                let fields: Vec<Bits> =
                    fields.iter().map(|name| form.pattern.field(name).extract(word)).collect();
                self.print_operand(kind, &Operand { fields: &fields, pc })
                    .unwrap_or_else(|| panic!("`{kind}` cannot print {word:#010x} in `{}`", form.syntax))
            }
        };
        pieces(template).map(print).collect()
    }

    fn print_operand(&self, kind: &str, operand: &Operand<'_>) -> Option<String> {
        if kind.contains('|') {
            return kind.split('|').nth(operand.fields[0].value as usize).map(str::to_owned);
        }
        self.operands.iter().chain(NUMBERS).find(|known| known.name == kind).map(|kind| (kind.print)(operand))
    }
}
