//! The table of directives, and those that concern sections, symbols and files.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::data::Datum::{Float, Integer, Text};
use super::macros::unquoted;
use super::{LIBRARY, Reader, aarch32, blocks};
use crate::problem::{Outcome, Problem};
use crate::section::{Content, family};
use crate::symbols::Symbol;
use crate::text::encoding::printable;
use crate::{Dialect, InstructionSet, limits};

pub(super) type Action = fn(&mut Reader, &str) -> Outcome;

const TABLE: &[(&str, Action)] = &[
    (".text .code", |reader, text| reader.standard_section(".text", text)),
    (".data .sdata", |reader, text| reader.standard_section(".data", text)),
    (".rdata .rodata", |reader, text| reader.standard_section(".rodata", text)),
    (".bss .sbss", |reader, text| reader.standard_section(".bss", text)),
    (".ktext", |reader, text| reader.standard_section(".ktext", text)),
    (".kdata", |reader, text| reader.standard_section(".kdata", text)),
    (".section", |reader, text| reader.section(text)),
    (".pushsection", |reader, text| {
        reader.unit.pushed_sections.push(reader.sections.current);
        reader.section(text)
    }),
    (".popsection", |reader, _| {
        let pushed = reader.unit.pushed_sections.pop();
        reader.sections.current =
            pushed.ok_or_else(|| Problem::new("there is no `.pushsection` before this"))?;
        Ok(())
    }),
    (".previous", |reader, _| {
        std::mem::swap(&mut reader.sections.current, &mut reader.unit.previous_section);
        Ok(())
    }),
    (".byte", |reader, text| reader.data(Integer(1), text)),
    (".half .hword .short .word16", |reader, text| reader.data(Integer(2), text)),
    (".long .int .word32", |reader, text| reader.data(Integer(4), text)),
    (".word", |reader, text| {
        reader.data(Integer(if reader.target.dialect.has_separate_spaces() { 8 } else { 4 }), text)
    }),
    (".dword .xword .quad .word64", |reader, text| reader.data(Integer(8), text)),
    (".2byte", |reader, text| reader.unaligned_data(Integer(2), text)),
    (".4byte", |reader, text| reader.unaligned_data(Integer(4), text)),
    (".8byte", |reader, text| reader.unaligned_data(Integer(8), text)),
    (".gpword", |reader, text| reader.data(Integer(4), &format!("%gp_rel({text})"))),
    (".float .single", |reader, text| reader.data(Float(4), text)),
    (".double", |reader, text| reader.data(Float(8), text)),
    (".ascii", |reader, text| reader.data(Text { is_terminated: false }, text)),
    (".asciiz .asciz .string", |reader, text| reader.data(Text { is_terminated: true }, text)),
    (".inst", |reader, text| reader.align_with_labels(4).and_then(|()| reader.data(Integer(4), text))),
    (".space .skip .zero", |reader, text| reader.space(text)),
    (".fill", |reader, text| reader.fill(text)),
    (".align", |reader, text| reader.align(text, reader.target.dialect != Dialect::WinMips64)),
    (".p2align", |reader, text| reader.align(text, true)),
    (".balign", |reader, text| reader.align(text, false)),
    (".org", |reader, text| reader.org(text)),
    (".ltorg .pool", |reader, _| reader.place_literals()),
    (".globl .global", |reader, text| reader.mark(text, |symbol| symbol.is_global = true)),
    (".weak", |reader, text| reader.mark(text, |symbol| (symbol.is_global, symbol.is_weak) = (true, true))),
    (".local", |reader, text| reader.mark(text, |symbol| symbol.is_local = true)),
    (".ent", |reader, text| reader.mark(text, |symbol| symbol.is_function = true)),
    (".type", |reader, text| reader.symbol_type(text)),
    (".size", |reader, text| reader.symbol_size(text)),
    (".equ .equiv .eqv", |reader, text| reader.equ(text)),
    (".set", |reader, text| reader.set(text)),
    (".comm", |reader, text| reader.common(text, true)),
    (".lcomm", |reader, text| reader.common(text, false)),
    (".extern", |reader, text| match reader.syntax.list(text).len() {
        2 if reader.target.dialect.is_mips32() => reader.common(text, true),
        _ => Ok(()),
    }),
    (".unreq", |reader, text| {
        reader.unit.names.forget_register(text);
        Ok(())
    }),
    (".purgem", |reader, text| {
        reader.forget_macro(text);
        Ok(())
    }),
    (".exitm", |reader, _| {
        reader.unit.is_leaving_macro = reader.place.call.is_some();
        Ok(())
    }),
    // On MIPS it ends a function.
    (".end", |reader, _| {
        reader.unit.has_ended = reader.syntax.set != InstructionSet::Mips;
        Ok(())
    }),
    (".include", |reader, text| reader.find_file(text).and_then(|file| reader.read_file(file))),
    (".incbin", |reader, text| reader.include_bytes(text)),
    (".error .err", |_, text| Err(Problem::new(message(text)))),
    (".warning .print", |reader, text| {
        reader.report.warn(reader.place, Problem::new(message(text)));
        Ok(())
    }),
    // These tell other tools things that do not change the program.
    (
        ".file .loc .ident .arch .arch_extension .cpu .hidden .internal .protected .func .endfunc .addrsig .addrsig_sym \
         .frame .mask .fmask .abicalls .option .module .nan .gnu_attribute .reloc .insn .cpload .cprestore .cpsetup \
         .cpreturn .list .nolist .title .sbttl .variant_pcs",
        |_, _| Ok(()),
    ),
];

static ACTIONS: LazyLock<HashMap<&str, Action>> = LazyLock::new(|| by_name(TABLE));
static AARCH32_ACTIONS: LazyLock<HashMap<&str, Action>> =
    LazyLock::new(|| by_name(&[TABLE, aarch32::DIRECTIVES].concat()));

fn by_name(table: &[(&'static str, Action)]) -> HashMap<&'static str, Action> {
    table
        .iter()
        .flat_map(|&(names, action)| names.split_whitespace().map(move |name| (name, action)))
        .collect()
}

pub(super) fn is_directive(name: &str) -> bool {
    ACTIONS.contains_key(name)
}

fn message(text: &str) -> String {
    if text.is_empty() { "the source reports a problem here".into() } else { printable(unquoted(text)) }
}

impl Reader<'_> {
    pub(super) fn directive(&mut self, word: &str, operands: &str) -> Outcome {
        let name = word.to_ascii_lowercase();
        let is_remark = self.sections.content() == Content::Remarks;
        let actions = if self.syntax.set.is_aarch32() { &AARCH32_ACTIONS } else { &ACTIONS };
        match actions.get(name.as_str()) {
            Some(action) => action(self, operands),
            None if is_remark || name.starts_with(".cfi_") => Ok(()),
            None if self.target.dialect.is_mips32() && !self.report.wants_warnings() => Ok(()),
            None => {
                let known = actions.keys().copied().chain(blocks::DIRECTIVES.split(' '));
                if !self.target.dialect.is_mips32() {
                    return Err(Problem::about(word, "is not a directive").suggest_nearest(known));
                }
                let problem = Problem::about(word, "is not a directive, so the line is ignored");
                self.report.warn(self.place, problem.suggest_nearest(known));
                Ok(())
            }
        }
    }

    pub(super) fn enter_section(
        &mut self,
        name: &str,
        content: Option<Content>,
        origin: Option<u64>,
    ) -> Outcome {
        let content = content.unwrap_or(Content::usual(name));
        let is_classroom = !matches!(self.target.dialect, Dialect::Gnu | Dialect::Legv8);
        let (name, content) = match family(name) {
            ".text" if self.unit.is_library && origin.is_none() => (LIBRARY, content),
            ".rodata" | ".bss" if is_classroom => (".data", Content::Data),
            _ => (name, content),
        };
        self.unit.previous_section = self.sections.current;
        self.unit.packs_data = false;
        self.sections.select(name, content, origin)
    }

    /// What follows the name is an address in MARS and SPIM, and a subsection in GNU.
    fn standard_section(&mut self, name: &str, operand: &str) -> Outcome {
        let number =
            if operand.is_empty() { Some(0) } else { self.evaluator().number(operand, &self.site()).ok() };
        match number {
            Some(address) if self.target.dialect.is_mips32() && !operand.is_empty() => {
                self.enter_section(name, None, Some((address as u32).into()))
            }
            Some(0) => self.enter_section(name, None, None),
            Some(number) => self.enter_section(&format!("{name}.{number}"), None, None),
            None => {
                let problem =
                    Problem::about(operand, "is ignored").suggest(format!("put `{name}` alone on its line"));
                self.report.warn(self.place, problem);
                self.enter_section(name, None, None)
            }
        }
    }

    /// `.section name, "flags", type`
    fn section(&mut self, text: &str) -> Outcome {
        let fields = self.syntax.fields(text);
        let name = unquoted(fields.first().ok_or_else(|| Problem::unexpected("", "the section's name"))?);
        let content =
            fields.get(1).filter(|_| Content::usual(name) != Content::Remarks).map(|flags| match flags {
                _ if flags.contains('x') => Content::Code,
                _ if text.contains("nobits") => Content::Zeroes,
                _ if flags.contains('w') => Content::Data,
                _ => Content::Constants,
            });
        self.enter_section(name, content, None)
    }

    pub(super) fn mark(&mut self, names: &str, mark: fn(&mut Symbol)) -> Outcome {
        for name in self.syntax.words(names) {
            self.count(1)?;
            let id = self.symbols.declare(name);
            mark(self.symbols.get(id));
        }
        Ok(())
    }

    fn name_and_value<'t>(&self, text: &'t str) -> Outcome<(&'t str, &'t str)> {
        let mut tokens = self.syntax.tokens(text);
        let name = tokens.next().ok_or_else(|| Problem::unexpected("", "a name"))?;
        Ok((name.text, tokens.rest().trim_start_matches(',').trim_start()))
    }

    fn symbol_type(&mut self, text: &str) -> Outcome {
        let (name, kind) = self.name_and_value(text)?;
        let id = self.symbols.declare(name);
        self.symbols.get(id).is_function = kind.to_ascii_lowercase().contains("func");
        Ok(())
    }

    fn symbol_size(&mut self, text: &str) -> Outcome {
        let (name, size) = self.name_and_value(text)?;
        let id = self.symbols.declare(name);
        self.symbols.get(id).size = Some(Box::new((size.into(), self.site())));
        Ok(())
    }

    pub(super) fn equ(&mut self, text: &str) -> Outcome {
        let (name, value) = self.name_and_value(text)?;
        self.assign(name, value)
    }

    /// On MIPS it also sets options, of which only the filling of delay slots matters.
    fn set(&mut self, text: &str) -> Outcome {
        if self.syntax.set != InstructionSet::Mips || text.contains(',') {
            return self.equ(text);
        }
        let unit = &mut self.unit;
        match text {
            "reorder" | "noreorder" => unit.no_reorder = text == "noreorder",
            "push" => unit.pushed_reorder.push(unit.no_reorder),
            "pop" => unit.no_reorder = unit.pushed_reorder.pop().unwrap_or(unit.no_reorder),
            _ => {}
        }
        Ok(())
    }

    /// `name, size, alignment`: zeroes that several files may each ask for.
    fn common(&mut self, text: &str, is_shared: bool) -> Outcome {
        let [name, size, ref rest @ ..] = self.syntax.list(text)[..] else {
            return Err(Problem::unexpected("", "a name or a size"));
        };
        let id = self.symbols.declare(name);
        let symbol = self.symbols.get(id);
        if is_shared && symbol.is_weak && !symbol.definitions.is_empty() {
            return Ok(());
        }
        if is_shared && !symbol.is_local {
            (symbol.is_global, symbol.is_weak) = (true, true);
        }
        let (section, natural) =
            if self.target.dialect.is_mips32() { (".extern", "1") } else { (".bss.common", "8") };
        let outside = self.sections.current;
        self.sections.select(section, Content::Zeroes, None)?;
        let outcome = self
            .align(rest.first().unwrap_or(&natural), false)
            .and_then(|()| self.label(name))
            .and_then(|()| self.space(size));
        self.sections.current = outside;
        outcome
    }

    pub(super) fn find_file(&mut self, operand: &str) -> Outcome<u32> {
        self.includes += 1;
        if self.includes > limits::INCLUDES {
            return Err(Problem::fatal(format!(
                "a program may include files at most {} times",
                limits::INCLUDES
            )));
        }
        if !operand.starts_with('"') {
            return Err(Problem::unexpected(operand, "a file's name in double quotes"));
        }
        let name = unquoted(operand).replace("\\\\", "/").replace('\\', "/");
        self.files.include(&name, self.place.line.file, &self.options.includes).map_err(|it| it.at(operand))
    }
}
