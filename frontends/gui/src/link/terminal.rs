//! The screen of the guest's console, made from all that it has printed up to now.

use std::num::NonZero;

use vt100::{Callbacks, Parser, Screen};

const SCROLLBACK: usize = 2000;
/// Of a flood, or of the past, no more is shown.
const MOST_AT_ONCE: u64 = 64 << 10;

pub(super) struct Terminal {
    parser: Parser<Replies>,
    /// There is no kernel to turn a line feed into a new line.
    is_cooked: bool,
    /// How much of the output is on the screen.
    shown: u64,
    /// Lines that the user typed, which no kernel echoed.
    echoes: Vec<Echo>,
    echoed: usize,
}

struct Echo {
    /// It comes after this much of the output, once the clock has passed this cycle.
    offset: u64,
    cycle: u64,
    bytes: Vec<u8>,
}

#[derive(Default)]
struct Replies(Vec<u8>);

impl Callbacks for Replies {
    /// Editors find the size of the screen by asking where the cursor is.
    fn unhandled_csi(
        &mut self,
        screen: &mut Screen,
        mark: Option<u8>,
        _: Option<u8>,
        with: &[&[u16]],
        name: char,
    ) {
        if let (None, [[6]], 'n') = (mark, with, name) {
            let ((row, column), (_, columns)) = (screen.cursor_position(), screen.size());
            self.0 = format!("\x1b[{};{}R", row + 1, (column + 1).min(columns.get())).into_bytes();
        }
    }
}

impl Terminal {
    pub(super) fn new(is_cooked: bool) -> Self {
        let parser = parser(24, 80);
        Self { parser, is_cooked, shown: 0, echoes: Vec::new(), echoed: 0 }
    }

    pub(super) fn screen(&mut self) -> &mut Screen {
        self.parser.screen_mut()
    }

    /// Empties the screen, so that the next update lays the output out afresh.
    pub(super) fn reset(&mut self, (rows, columns): (u16, u16)) {
        (self.parser, self.shown, self.echoed) = (parser(rows, columns), 0, 0);
    }

    pub(super) fn size(&self) -> (u16, u16) {
        let (rows, columns) = self.parser.screen().size();
        (rows.get(), columns.get())
    }

    /// Input starts a new future, in which nothing has been typed yet.
    pub(super) fn echo(&mut self, offset: u64, cycle: u64, bytes: Vec<u8>) {
        self.echoes.retain(|echo| echo.cycle <= cycle);
        self.echoes.push(Echo { offset, cycle, bytes });
    }

    /// Catches up with the `length` bytes of output that there are by `cycle`, which `read` gives
    /// from any offset on. Returns the answer to a question among them.
    pub(super) fn update(&mut self, length: u64, cycle: u64, read: impl FnOnce(u64) -> Vec<u8>) -> Vec<u8> {
        let due = self.echoes.partition_point(|echo| echo.cycle <= cycle && echo.offset <= length);
        if length < self.shown || due < self.echoed {
            self.reset(self.size());
        }
        let start = self.shown.max(length.saturating_sub(MOST_AT_ONCE));
        let mut bytes = read(start);
        for echo in self.echoes[self.echoed..due].iter().rev().filter(|echo| echo.offset >= start) {
            let at = bytes.len().min((echo.offset - start) as usize);
            bytes.splice(at..at, echo.bytes.iter().copied());
        }
        self.print(&bytes);
        (self.shown, self.echoed) = (length, due);
        std::mem::take(&mut self.parser.callbacks_mut().0)
    }

    fn print(&mut self, bytes: &[u8]) {
        for line in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.parser.process(line);
            if self.is_cooked && line.ends_with(b"\n") {
                self.parser.process(b"\r");
            }
        }
    }
}

fn parser(rows: u16, columns: u16) -> Parser<Replies> {
    let size = |count| NonZero::new(count).unwrap_or(NonZero::<u16>::MIN);
    Parser::new_with_callbacks(size(rows), size(columns), SCROLLBACK, Replies::default())
}

#[test]
fn the_screen_follows_the_output_back_and_forth() {
    let mut terminal = Terminal::new(true);
    let output = b"name? hello\n\x1b[999;999H\x1b[6n";
    terminal.echo(6, 10, b"Ada\n".into());
    assert_eq!(terminal.update(output.len() as u64, 20, |_| output.into()), b"\x1b[24;80R");
    assert_eq!(terminal.screen().contents(), "name? Ada\nhello");
    terminal.update(6, 9, |from| output[from as usize..6].into());
    assert_eq!(terminal.screen().contents(), "name? ");
}
