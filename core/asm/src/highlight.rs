//! Colouring for an editor.

use std::ops::Range;

use crate::text::Syntax;
use crate::text::lexer::Kind;
use crate::{Dialect, InstructionSet, a64, aarch32, mips};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Comment,
    Label,
    Directive,
    Mnemonic,
    Register,
    Number,
    String,
    Symbol,
}

/// The styled byte ranges of one line, in order. What lies between them is plain.
pub fn highlight(dialect: Dialect, set: InstructionSet, line: &str) -> Vec<(Range<usize>, Style)> {
    let syntax = Syntax { dialect, set };
    let is_register = |word| match set {
        InstructionSet::A64 => a64::is_register(word),
        InstructionSet::A32 | InstructionSet::T32 => aarch32::is_register(word),
        InstructionSet::Mips => mips::register_number(word, syntax).is_some(),
    };
    let (mut styles, mut starts_statement) = (Vec::new(), true);
    let mut tokens = syntax.tokens_of_line(line);
    while let Some(token) = tokens.next() {
        let style = match token.kind {
            Kind::Comment => Style::Comment,
            Kind::Name | Kind::Number if starts_statement && tokens.rest().starts_with(':') => Style::Label,
            Kind::Number => Style::Number,
            Kind::String | Kind::Character => Style::String,
            Kind::Name if starts_statement && token.text.starts_with('.') => Style::Directive,
            Kind::Name if starts_statement && !tokens.rest().starts_with('=') => Style::Mnemonic,
            Kind::Name if is_register(token.text) => Style::Register,
            Kind::Name => Style::Symbol,
            Kind::Mark => {
                starts_statement |= token.text == ";";
                continue;
            }
        };
        starts_statement &= matches!(style, Style::Label | Style::Comment);
        styles.push((token.start..token.end(), style));
    }
    styles
}
