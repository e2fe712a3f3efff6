//! Running assembly source.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use orrery_api::asm::{self, Diagnostics, Includes, Source};
use orrery_api::{Description, Error, File, LoadError};

use crate::ending::say;

pub(crate) fn is_named_as_source(path: &Path) -> bool {
    path.extension()
        .is_some_and(|found| ["s", "asm", "mips"].iter().any(|known| found.eq_ignore_ascii_case(known)))
}

/// Every executable has a zero byte, and of text only UTF-16 has.
pub(crate) fn is_source(file: &File) -> bool {
    let is_text = !file.bytes.is_empty() && !file.bytes.contains(&0);
    !file.bytes.starts_with(b"\x7fELF") && (is_text || is_named_as_source(file.name.as_ref()))
}

/// `rest` is any more source files, and then the program's arguments.
pub(crate) fn assemble(first: File, rest: &[String], options: asm::Options) -> Result<Description, Error> {
    let (paths, arguments) =
        rest.split_at(rest.iter().take_while(|word| is_named_as_source(word.as_ref())).count());
    let mut sources = vec![Source::new(first.name, first.bytes)];
    for path in paths {
        let unreadable = |cause| LoadError { file: path.clone(), cause: format!("cannot be read: {cause}") };
        sources.push(Source::read(path).map_err(unreadable)?);
    }
    if let Some(option) = arguments.iter().find(|word| word.starts_with("--")) {
        say(&format!("`{option}` goes to the program: Orrery's own options come before the file"));
    }
    let assembled =
        orrery_api::assemble(&sources, &asm::Options { includes: Includes::Anywhere, ..options })?;
    show(&assembled.warnings);
    Ok(Description::assembled(&assembled, arguments)?)
}

pub(crate) fn show(diagnostics: &Diagnostics) {
    if !diagnostics.0.is_empty() {
        let in_colour = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
        _ = writeln!(io::stderr(), "{}", diagnostics.render(in_colour).trim_end());
    }
}
