//! Example programs, in each dialect from the simplest up.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Example {
    /// The dialect's name on a command line, which is also the file's folder.
    pub dialect: &'static str,
    pub file: &'static str,
    pub source: &'static str,
}

impl Example {
    /// The comment on its first line.
    pub fn title(&self) -> &'static str {
        self.source.lines().next().unwrap_or_default().trim_start_matches(['#', ';', '/', '@', ' '])
    }
}

macro_rules! examples {
    ($($dialect:literal: $($file:literal),+;)*) => {
        pub const EXAMPLES: &[Example] = &[$($(Example {
            dialect: $dialect,
            file: $file,
            source: include_str!(concat!("../examples/", $dialect, "/", $file)),
        }),+),*];
    };
}

examples! {
    "mars": "welcome.s", "hello.s", "average.s", "hanoi.s", "interrupts.s", "digits.s", "snake.s";
    "spim": "hello.s", "factorial.s", "list.s";
    "winmips64": "hello.s", "factorial.s", "pixels.s";
    "edumips64": "hello.s", "gcd.s";
    "gnu": "hello-a64.s", "average-a64.s", "factorial-a64.s", "alarm-a64.s";
    "gnu": "hello-a32.s", "average-a32.s", "factorial-t32.s";
    "gnu": "hello-mips.s", "average-mips.s", "factorial-mips.s", "alarm-mips.s";
    "legv8": "hello.s", "array.s", "fibonacci.s";
}

/// What a new user sees first.
pub const WELCOME: Example = EXAMPLES[0];
