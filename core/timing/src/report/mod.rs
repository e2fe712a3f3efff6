//! What a model has found, as text and pictures.

mod diagram;
mod kanata;
mod plot;

use std::fmt::{self, Display};

pub use diagram::Diagram;
pub use kanata::Kanata;
pub use plot::{Plot, Series, stack_bar};

use crate::Cause;

/// Text in XML or HTML.
pub struct Escaped<'a>(pub &'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '&' | '<' | '>' | '"' | '\'' => write!(formatter, "&#{};", u32::from(character)),
            '\t' => formatter.write_str("    "),
            '\u{fffe}' | '\u{ffff}' => formatter.write_str("\u{fffd}"),
            _ if character.is_control() => formatter.write_str("\u{fffd}"),
            _ => write!(formatter, "{character}"),
        })
    }
}

/// Text in a field of a CSV file, which a spreadsheet will not take for a formula.
pub struct Quoted<'a>(pub &'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let guard = if self.0.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
        if self.0.contains([',', '"', '\n', '\r']) {
            write!(formatter, "\"{guard}{}\"", self.0.replace('"', "\"\""))
        } else {
            write!(formatter, "{guard}{}", self.0)
        }
    }
}

impl Cause {
    /// Its colour in every picture, as `0xRRGGBB`.
    pub fn colour(self) -> u32 {
        match self {
            Self::Issue => 0x7f9fbf,
            Self::Raw => 0xd55e00,
            Self::Waw => 0xcc79a7,
            Self::War => 0x882255,
            Self::Structural => 0xe69f00,
            Self::Control => 0x7b52ab,
            Self::InstructionCache => 0x56b4e9,
            Self::DataCache => 0x0072b2,
            Self::Tlb => 0x009e73,
            Self::Exception => 0x444444,
            Self::Device => 0x999933,
            Self::Fill => 0xbbbbbb,
        }
    }
}

/// The start of a picture that can stand alone or inside a page.
fn open_svg(formatter: &mut fmt::Formatter, title: &str, width: usize, height: usize) -> fmt::Result {
    writeln!(
        formatter,
        r##"<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12" fill="#222">
<title>{}</title><rect width="100%" height="100%" fill="white"/>"##,
        Escaped(title)
    )
}
