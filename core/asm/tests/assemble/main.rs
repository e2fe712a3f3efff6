//! Whole sources, in each dialect.

mod courses;
mod errors;
mod files;
mod gnu;
mod limits;
mod mars;
mod textbooks;
mod unified;

use object::{Object, ObjectSymbol};
use orrery_asm::{Assembled, Diagnostic, Diagnostics, Dialect, Options, Section, Severity, Source, assemble};

fn attempt(dialect: Option<Dialect>, text: impl AsRef<[u8]>) -> Result<Assembled, Diagnostics> {
    assemble(&[Source::new("a.s", text.as_ref())], &Options { dialect, ..Options::default() })
}

#[track_caller]
fn program(dialect: Dialect, text: impl AsRef<[u8]>) -> Assembled {
    attempt(Some(dialect), text).unwrap_or_else(|diagnostics| panic!("{diagnostics}"))
}

#[track_caller]
fn first_error(result: Result<Assembled, Diagnostics>) -> Diagnostic {
    let Err(diagnostics) = result else { panic!("it assembled") };
    diagnostics.0.into_iter().find(|it| it.severity == Severity::Error).unwrap()
}

fn section<'a>(program: &'a Assembled, name: &str) -> &'a Section {
    program.sections.iter().find(|section| section.name == name).unwrap()
}

fn code(program: &Assembled) -> Vec<u32> {
    section(program, ".text").bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

fn data(program: &Assembled) -> Vec<u8> {
    let Section { bytes, size, .. } = section(program, ".data");
    bytes.iter().copied().chain(std::iter::repeat(0)).take(*size as usize).collect()
}

fn address(program: &Assembled, name: &str) -> u64 {
    object::File::parse(&*program.elf).unwrap().symbol_by_name(name).unwrap().address()
}
