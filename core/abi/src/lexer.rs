//! C's tokens, for both prototypes and values.

use crate::{AbiError, Result, refuse};

const MAX_TEXT: usize = 1 << 20;
const MAX_NESTING: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Token<'a> {
    Word(&'a str),
    Number(&'a str),
    Text(Vec<u8>),
    Character(u8),
    Mark(&'a str),
    End,
}

pub(crate) struct Tokens<'a> {
    /// Each with its spelling, last first.
    rest: Vec<(Token<'a>, &'a str)>,
    nesting: usize,
}

impl<'a> Tokens<'a> {
    pub(crate) fn new(mut text: &'a str) -> Result<Self> {
        if text.len() > MAX_TEXT {
            refuse!("it is longer than the limit of {MAX_TEXT} bytes");
        }
        let mut rest = Vec::new();
        loop {
            text = skip_space(text);
            if text.is_empty() {
                rest.reverse();
                return Ok(Self { rest, nesting: 0 });
            }
            let (token, length) = token(text)?;
            rest.push((token, &text[..length]));
            text = &text[length..];
        }
    }

    pub(crate) fn peek(&self, ahead: usize) -> &Token<'a> {
        self.rest.iter().rev().nth(ahead).map_or(&Token::End, |(token, _)| token)
    }

    pub(crate) fn skip(&mut self) {
        self.rest.pop();
    }

    /// Takes the next token if `pick` wants it.
    pub(crate) fn take<T>(&mut self, pick: impl FnOnce(&Token<'a>) -> Option<T>) -> Option<T> {
        pick(self.peek(0)).inspect(|_| self.skip())
    }

    pub(crate) fn eat(&mut self, spelling: &str) -> bool {
        self.rest.pop_if(|(_, own)| *own == spelling).is_some()
    }

    pub(crate) fn word(&mut self) -> Option<&'a str> {
        self.take(|token| if let Token::Word(word) = token { Some(*word) } else { None })
    }

    pub(crate) fn integer(&mut self) -> Option<u64> {
        self.take(|token| match token {
            Token::Number(digits) => integer(digits),
            Token::Character(byte) => Some((*byte).into()),
            _ => None,
        })
    }

    pub(crate) fn expect(&mut self, spelling: &str) -> Result<()> {
        if self.eat(spelling) { Ok(()) } else { Err(self.expected(&format!("`{spelling}`"))) }
    }

    pub(crate) fn expect_end(&self) -> Result<()> {
        if self.rest.is_empty() { Ok(()) } else { Err(self.expected("nothing more")) }
    }

    pub(crate) fn expected(&self, what: &str) -> AbiError {
        AbiError(match self.rest.last() {
            Some((_, found)) => format!("expected {what}, but found `{found:.40}`"),
            None => format!("expected {what} at the end"),
        })
    }

    /// Goes in at an opening bracket, if that is next. This is what bounds the parsers' recursion.
    pub(crate) fn open(&mut self, bracket: &str) -> Result<bool> {
        let opens = self.eat(bracket);
        self.nesting += usize::from(opens);
        if self.nesting > MAX_NESTING {
            refuse!("it nests more than {MAX_NESTING} deep");
        }
        Ok(opens)
    }

    /// Comes out at a closing bracket, if that is next.
    pub(crate) fn close(&mut self, bracket: &str) -> bool {
        let closes = self.eat(bracket);
        self.nesting -= usize::from(closes);
        closes
    }

    /// After an item of a list: takes the comma, unless the closing bracket is next.
    pub(crate) fn separator(&mut self, bracket: &str) -> Result<()> {
        let is_last = *self.peek(0) == Token::Mark(bracket);
        if is_last || self.eat(",") { Ok(()) } else { Err(self.expected(&format!("`,` or `{bracket}`"))) }
    }
}

fn skip_space(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        let end = match text.get(..2) {
            Some("//") => "\n",
            Some("/*") => "*/",
            _ => return text,
        };
        text = text[2..].split_once(end).map_or("", |(_, rest)| rest);
    }
}

/// The token that starts `text`, and its length.
fn token(text: &str) -> Result<(Token<'_>, usize)> {
    let bytes = text.as_bytes();
    let is_wordy = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    let run =
        |goes_on: &dyn Fn(usize) -> bool| (1..bytes.len()).find(|&at| !goes_on(at)).unwrap_or(bytes.len());
    Ok(match bytes {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            let is_sign = |at: usize| b"+-".contains(&bytes[at]) && b"eEpP".contains(&bytes[at - 1]);
            let length = run(&|at| is_wordy(bytes[at]) || bytes[at] == b'.' || is_sign(at));
            (Token::Number(&text[..length]), length)
        }
        [b'"', ..] => quoted(bytes).map(|(contents, length)| (Token::Text(contents), length))?,
        [b'\'', ..] => match quoted(bytes)? {
            (contents, length) if contents.len() == 1 => (Token::Character(contents[0]), length),
            _ => refuse!("a character in single quotes must be one byte"),
        },
        [b'.', b'.', b'.', ..] => (Token::Mark("..."), 3),
        _ if is_wordy(bytes[0]) => {
            let length = run(&|at| is_wordy(bytes[at]));
            (Token::Word(&text[..length]), length)
        }
        _ => {
            let length = text.ceil_char_boundary(1);
            (Token::Mark(&text[..length]), length)
        }
    })
}

fn quoted(bytes: &[u8]) -> Result<(Vec<u8>, usize)> {
    let (mut contents, mut rest) = (Vec::new(), &bytes[1..]);
    loop {
        let byte;
        (byte, rest) = match rest {
            [] | [b'\\'] => refuse!("a quotation is not closed"),
            [quote, rest @ ..] if *quote == bytes[0] => return Ok((contents, bytes.len() - rest.len())),
            [b'\\', b'x', rest @ ..] if rest.first().is_some_and(u8::is_ascii_hexdigit) => code(rest, 16, 2),
            [b'\\', b'0'..=b'7', ..] => code(&rest[1..], 8, 3),
            [b'\\', letter, rest @ ..] => match b"abefnrtv\\'\"?".iter().position(|known| known == letter) {
                Some(index) => (b"\x07\x08\x1b\x0c\n\r\t\x0b\\'\"?"[index], rest),
                None => refuse!("`\\{}` is not an escape", letter.escape_ascii()),
            },
            [byte, rest @ ..] => (*byte, rest),
        };
        contents.push(byte);
    }
}

fn code(text: &[u8], radix: u32, most: usize) -> (u8, &[u8]) {
    let digits = text.iter().take(most).map_while(|&digit| char::from(digit).to_digit(radix));
    let (code, length) = digits.fold((0, 0), |(code, length), digit| (code * radix + digit, length + 1));
    (code as u8, &text[length..])
}

fn integer(text: &str) -> Option<u64> {
    let text = text.trim_end_matches(['u', 'U', 'l', 'L']).replace('_', "").to_ascii_lowercase();
    let (radix, digits) = match text.as_bytes() {
        [b'0', b'x', ..] => (16, &text[2..]),
        [b'0', b'b', ..] => (2, &text[2..]),
        [b'0', ..] => (8, &text[..]),
        _ => (10, &text[..]),
    };
    u64::from_str_radix(digits, radix).ok()
}
