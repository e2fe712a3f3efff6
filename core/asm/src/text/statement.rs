//! Statements and their parts.

use smallvec::SmallVec;

use super::lexer::{Kind, Token, is_space};
use super::{Syntax, encoding};
use crate::source::Line;
use crate::{Dialect, limits};

/// Text without comments.
#[derive(Clone, Debug)]
pub(crate) struct Statement {
    pub text: String,
    pub line: Line,
}

/// `label: label: word operands`
pub(crate) struct Parts<'a> {
    pub labels: SmallVec<[&'a str; 2]>,
    pub word: &'a str,
    pub operands: &'a str,
    /// The word and the operands together.
    pub body: &'a str,
}

pub(crate) type Operands<'a> = SmallVec<[&'a str; 4]>;

impl Syntax {
    /// The statements of a file, and the line of a comment that it leaves open.
    pub(crate) fn statements(self, text: &str, file: u32) -> (Vec<Statement>, Option<Line>) {
        self.numbered_statements(encoding::lines(text).zip(1..), file)
    }

    pub(crate) fn numbered_statements<'a>(
        self,
        lines: impl Iterator<Item = (&'a str, u32)>,
        file: u32,
    ) -> (Vec<Statement>, Option<Line>) {
        let (mut statements, mut open_comment) = (Vec::new(), None);
        for (mut text, number) in lines {
            let line = Line { file, number };
            if open_comment.is_some() {
                let Some((_, after)) = text.split_once("*/") else { continue };
                text = after;
            }
            open_comment = self.split_line(text, line, &mut statements).then_some(line);
        }
        (statements, open_comment)
    }

    /// Adds a line's statements, and says whether the line ends inside a comment.
    pub(crate) fn split_line(self, text: &str, line: Line, statements: &mut Vec<Statement>) -> bool {
        if self.dialect == Dialect::EduMips64
            && let Some(file) = text.trim_start().strip_prefix("#include")
        {
            let file = file.split(';').next().unwrap_or(file).trim().trim_matches('"').replace('\\', "/");
            statements.push(Statement { text: format!(".include \"{file}\""), line });
            return false;
        }
        let mut finish = |text: String| {
            // One more than the limit is enough to be refused.
            if statements.len() <= limits::STATEMENTS && !text.chars().all(is_space) {
                statements.push(Statement { text, line });
            }
        };
        let (mut code, mut copied, mut is_open) = (String::new(), 0, false);
        for token in self.tokens_of_line(text).filter(|it| it.kind == Kind::Comment || it.text == ";") {
            code.extend([&text[copied..token.start], " "]);
            copied = token.end();
            is_open = token.text.strip_prefix("/*").is_some_and(|rest| !rest.ends_with("*/"));
            if token.kind != Kind::Comment {
                finish(std::mem::take(&mut code));
            }
        }
        finish(code + &text[copied..]);
        is_open
    }

    pub(crate) fn parts(self, text: &str) -> Parts<'_> {
        let (mut labels, mut tokens) = (SmallVec::new(), self.tokens(text));
        loop {
            let body = tokens.rest();
            let first = tokens.next();
            let (word, operands) = (first.map_or("", |it| it.text), tokens.rest());
            // In MARS `0:10` is ten zeroes.
            let can_be_label = first.is_some_and(|it| {
                it.kind == Kind::Name || it.kind == Kind::Number && !self.dialect.is_mips32()
            });
            if !can_be_label || !operands.starts_with(':') {
                return Parts { labels, word, operands, body };
            }
            tokens.next();
            // MARS takes no notice of the colon in `.data:`.
            if self.dialect.is_mips32() && matches!(word, ".data" | ".text" | ".kdata" | ".ktext") {
                return Parts { labels, word, operands: tokens.rest(), body };
            }
            labels.push(word);
        }
    }

    /// Splits at commas outside brackets. Empty operands are kept.
    pub(crate) fn fields(self, text: &str) -> Operands<'_> {
        self.split(text, |_, _, _| false)
    }

    /// Also splits where one value follows another with no comma.
    pub(crate) fn words(self, text: &str) -> Operands<'_> {
        self.split(text, |so_far, last, next| {
            let is_register = last.text.starts_with('$');
            let is_spaced = next.start > last.end();
            match next.text {
                _ if last.kind == Kind::Mark && !matches!(last.text, ")" | "]") => false,
                "(" => is_register,
                "+" | "-" if self.dialect == Dialect::Gnu => false,
                "+" | "-" if !text[next.end()..].starts_with(|it: char| it.is_ascii_digit() || it == '.') => {
                    false
                }
                "+" if last.kind == Kind::Name => is_register,
                "+" | "-" => {
                    is_register || is_spaced || self.dialect == Dialect::Mars && is_plain_number(so_far, last)
                }
                "#" | "[" => true,
                _ => next.kind != Kind::Mark,
            }
        })
    }

    /// The operands of a list, where only GNU insists on one comma between each two.
    pub(crate) fn list(self, text: &str) -> Operands<'_> {
        if self.dialect == Dialect::Gnu {
            return self.fields(text);
        }
        self.words(text).into_iter().filter(|word| !word.is_empty()).collect()
    }

    fn split(self, text: &str, separates: impl Fn(&str, Token, Token) -> bool) -> Operands<'_> {
        let mut operands = Operands::new();
        let (mut current, mut depth) = (None::<(usize, Token)>, 0usize);
        let operand =
            |current: Option<(usize, Token)>| current.map_or(&text[..0], |(at, last)| &text[at..last.end()]);
        for token in self.tokens(text) {
            if depth == 0 && token.text == "," {
                operands.push(operand(current.take()));
                continue;
            }
            if depth == 0 && current.is_some_and(|(_, last)| separates(operand(current), last, token)) {
                operands.push(operand(current.take()));
            }
            match token.text {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth = depth.saturating_sub(1),
                _ => {}
            }
            current = Some((current.map_or(token.start, |(at, _)| at), token));
        }
        if current.is_some() {
            operands.push(operand(current));
        }
        operands
    }
}

/// MARS has no arithmetic, and reads `1-2` as two numbers.
fn is_plain_number(operand: &str, last: Token) -> bool {
    last.kind == Kind::Number && operand.len() <= last.text.len() + 1
}
