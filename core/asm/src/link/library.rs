//! Start-up code and library functions, which the caller supplies as source.

use std::collections::HashSet;
use std::ops::Range;

use super::start_labels;
use crate::reader::Reader;
use crate::text::lexer::Kind;
use crate::{Library, Source};

/// Reads what the library has for each name that is used but not defined. Gives the files that this adds.
pub(super) fn read(reader: &mut Reader) -> Range<u32> {
    let first = reader.files.count();
    let Some(library) = reader.options.library else { return first..first };
    let is_defined = |name: &&str| reader.symbols.anywhere(name).is_some();
    if let starts @ [start, ..] = start_labels(reader.target.dialect)
        && is_defined(&"main")
        && !starts.iter().any(is_defined)
    {
        supply(reader, library, start);
    }
    // What is supplied joins the end of the queue, with needs of its own.
    let (mut asked, mut next) = (HashSet::new(), 0);
    while let Some(pending) = reader.pending.get(next) {
        let names =
            reader.syntax.tokens(pending.operands()).filter(|it| it.kind == Kind::Name).map(|it| it.text);
        let is_wanted =
            |name: &&str| !asked.contains(*name) && reader.symbols.visible(name, pending.site.unit).is_none();
        for name in names.filter(is_wanted).map(String::from).collect::<Vec<_>>() {
            supply(reader, library, &name);
            asked.insert(name);
        }
        next += 1;
    }
    first..reader.files.count()
}

fn supply(reader: &mut Reader, library: Library, name: &str) {
    if let Some(text) = library(&reader.target, name).filter(|_| reader.symbols.global(name).is_none()) {
        let file = reader.files.add(Source::new(format!("<library: {name}>"), text));
        reader.read_unit(file, true);
    }
}
