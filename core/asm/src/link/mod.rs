//! From what has been read to an executable: the library, addresses, the last bytes, and the file.

mod elf;
mod encode;
mod layout;
mod lines;
mod relocation;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

pub(crate) use elf::read_note;
pub(crate) use relocation::Placement;

use crate::expression::{Evaluator, Value};
use crate::reader::Reader;
use crate::section::Content;
use crate::source::{Line, Place};
use crate::symbols::Meaning;
use crate::text::lexer::Kind;
use crate::{Assembled, Diagnostics, Dialect, Mnemonic, Source};

pub(crate) fn link(mut reader: Reader, starts_at_main: bool) -> Result<Assembled, Diagnostics> {
    let start = match reader.target.dialect {
        Dialect::Gnu => Some("_start"),
        Dialect::Spim => Some("__start"),
        _ => None,
    };
    let library_files = read_library(&mut reader, start);
    let layout = match layout::lay_out(&reader.sections.parts, &reader.target) {
        Ok(layout) => layout,
        Err(problem) => {
            reader.report.error(Place::whole_file(0), problem);
            return Err(reader.report.diagnostics(&reader.files, reader.syntax));
        }
    };
    let (syntax, symbols, files, effort) = (reader.syntax, &reader.symbols, &reader.files, &reader.effort);
    let evaluator = Evaluator { syntax, symbols, files, placement: Some(&layout.placement), effort };
    encode::fill_in(
        &reader.pending,
        &mut reader.sections.parts,
        evaluator,
        &reader.target,
        &mut reader.report,
    );
    if reader.report.has_errors() {
        return Err(reader.report.diagnostics(files, syntax));
    }

    let starts = start.into_iter().chain(syntax.dialect.eq(&Dialect::Gnu).then_some("__start"));
    let main = (start.is_some() || starts_at_main).then_some("main");
    let named = starts.chain(main).find_map(|name| match symbols.anywhere(name)?.definitions[0].meaning {
        Meaning::Label { value, .. } => Some(value),
        _ => None,
    });
    let is_user_code = |at: &Value| at.section.is_some_and(|id| layout.section_of(id).name != ".ktext");
    let first = reader.written.iter().map(|&(_, _, at)| at).filter(is_user_code);
    let entry = named.map_or_else(
        || first.map(|at| layout.placement.address(at)).min().unwrap_or(layout.sections[0].address),
        |label| layout.placement.address(label),
    );

    let symbols = elf::symbols(evaluator, &layout);
    let is_code = |at: &Value| {
        at.section.is_some_and(|id| reader.sections.parts[id.0 as usize].content == Content::Code)
    };
    let rows = reader.written.iter().filter(|(_, _, at)| is_code(at));
    let rows = rows.map(|&(_, line, at)| (layout.placement.address(at), line)).collect();
    let mnemonics = mnemonics(&reader);
    let sections = layout.gather(reader.sections.parts, &reader.target);
    let debug = lines::sections(rows, &sections, files, &reader.target);
    let sources = (0..files.count()).filter(|file| !library_files.contains(file));
    Ok(Assembled {
        elf: elf::write(&reader.target, entry, &sections, symbols, debug),
        entry,
        sections,
        sources: sources.map(|file| files.source(file).clone()).collect(),
        mnemonics,
        warnings: reader.report.diagnostics(files, syntax),
        target: reader.target,
    })
}

/// Reads what the library has for each name that is used but not defined. Gives the files that this adds.
fn read_library(reader: &mut Reader, start: Option<&str>) -> std::ops::Range<u32> {
    let first = reader.files.count();
    let Some(library) = reader.options.library else { return first..first };
    let mut asked = HashSet::new();
    let has_own_start = reader.symbols.anywhere("__start").is_some();
    let start = start.filter(|_| reader.symbols.anywhere("main").is_some() && !has_own_start);
    let mut wanted: Vec<String> = start.map(String::from).into_iter().collect();
    for next in 0.. {
        for name in wanted.drain(..) {
            if reader.symbols.anywhere(&name).is_none_or(|it| !it.is_global && Some(name.as_str()) != start)
                && let Some(text) = library(&reader.target, &name)
            {
                let file = reader.files.add(Source::new(format!("<library: {name}>"), text));
                reader.read_unit(file, true);
            }
        }
        let Some(pending) = reader.pending.get(next) else { break };
        for token in reader.syntax.tokens(pending.operands()).filter(|token| token.kind == Kind::Name) {
            if !asked.contains(token.text) && reader.symbols.visible(token.text, pending.site.unit).is_none()
            {
                asked.insert(token.text.to_string());
                wanted.push(token.text.into());
            }
        }
    }
    first..reader.files.count()
}

fn mnemonics(reader: &Reader) -> Vec<Mnemonic> {
    let paths: Vec<_> =
        (0..reader.files.count()).map(|file| Arc::new(reader.files.path(file).into())).collect();
    let mut names: HashMap<&str, Arc<str>> = HashMap::new();
    let mut seen: HashSet<(&str, Line)> = HashSet::new();
    let first_uses = reader.written.iter().filter(|(name, line, _)| seen.insert((name, *line)));
    first_uses
        .map(|(name, line, _)| Mnemonic {
            name: names.entry(name).or_insert_with(|| name.as_str().into()).clone(),
            file: Arc::clone(&paths[line.file as usize]),
            line: line.number,
        })
        .collect()
}
