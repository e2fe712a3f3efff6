//! Telling the dialect from the source.

use std::collections::HashSet;

use crate::text::lexer::Kind;
use crate::text::statement::Parts;
use crate::text::{Syntax, encoding, literal};
use crate::{Dialect, InstructionSet, Options, Source, a64, aarch32, mips};

/// How much of each file is looked at.
const SAMPLE_BYTES: usize = 256 << 10;

/// It takes `#`, `;` and `//` for comments, and knows the most names for MIPS registers.
const NEUTRAL: Syntax = Syntax { dialect: Dialect::WinMips64, set: InstructionSet::Mips };
const LEGV8: Syntax = Syntax { dialect: Dialect::Legv8, set: InstructionSet::A64 };

pub(crate) struct Guess {
    pub syntax: Syntax,
    /// The first instruction is in a function, so the author's tool must have started at `main`.
    pub starts_at_main: bool,
}

#[derive(Default)]
struct Evidence {
    /// Statements that use each core's registers.
    a64: usize,
    mips: usize,
    /// Statements that only AArch32 has, and those that it cannot have. WinMIPS64 shares its registers' names.
    aarch32: usize,
    not_aarch32: usize,
    /// The dialects of which a telltale has been seen.
    signs: HashSet<Dialect>,
    /// The numbers of the system calls that are made.
    services: HashSet<i64>,
    service: Option<i64>,
    has_directives: bool,
    has_64_bit_instructions: bool,
    labels: HashSet<String>,
    called: HashSet<String>,
    /// The labels before the first instruction.
    first_labels: Vec<String>,
    has_code: bool,
    /// The labels from `main` up to the first `jr $ra` after it.
    labels_in_main: Option<Vec<String>>,
    returns_after_main: bool,
}

pub(crate) fn guess(sources: &[Source], options: &Options) -> Guess {
    let mut evidence = Evidence::default();
    let needs_evidence =
        options.dialect.is_none_or(|it| it == Dialect::Gnu && options.instruction_set.is_none());
    for source in sources.iter().filter(|_| needs_evidence) {
        let text = encoding::decode(&source.text[..source.text.len().min(SAMPLE_BYTES)]);
        if encoding::lines(&text).any(|line| line.starts_with("#include") && line.trim_end().ends_with(".s"))
        {
            evidence.signs.insert(Dialect::EduMips64);
        }
        for statement in NEUTRAL.statements(&text, 0).0 {
            evidence.weigh(&NEUTRAL.parts(&statement.text));
        }
    }
    let set = match options.dialect {
        Some(Dialect::Legv8) => InstructionSet::A64,
        Some(dialect) if dialect != Dialect::Gnu => InstructionSet::Mips,
        _ if evidence.aarch32 > evidence.not_aarch32 => {
            options.instruction_set.unwrap_or(InstructionSet::A32)
        }
        _ if evidence.a64 > evidence.mips => options.instruction_set.unwrap_or(InstructionSet::A64),
        _ => options.instruction_set.unwrap_or(InstructionSet::Mips),
    };
    let dialect = options.dialect.unwrap_or_else(|| match set {
        InstructionSet::A64 => evidence.a64_dialect(),
        InstructionSet::A32 | InstructionSet::T32 => Dialect::Gnu,
        InstructionSet::Mips => evidence.mips_dialect(),
    });
    Guess {
        syntax: Syntax { dialect, set },
        starts_at_main: dialect == Dialect::Mars && evidence.opens_with_function(),
    }
}

impl Evidence {
    fn weigh(&mut self, parts: &Parts) {
        let word = parts.word.to_ascii_lowercase();
        for &label in &parts.labels {
            self.note_label(label);
        }
        let operands = NEUTRAL.words(parts.operands);
        let names = || NEUTRAL.tokens(parts.operands).filter(|it| it.kind == Kind::Name).map(|it| it.text);
        let is_mips =
            names().any(|name| name.starts_with('$') || mips::register_number(name, NEUTRAL).is_some());
        let is_a64 = names().any(|name| name.starts_with(['x', 'w', 'X', 'W']) && a64::is_register(name));
        self.mips += usize::from(is_mips || word == "syscall");
        self.a64 += usize::from(
            is_a64 && !is_mips
                || matches!(
                    word.as_str(),
                    "svc" | "ret" | "bl" | "mov" | "ldr" | ".xword" | ".cfi_startproc"
                ),
        );
        self.weigh_for_aarch32(&word, parts.operands);
        self.signs.extend(telltale(&word, parts, is_mips));
        if word.starts_with('.') {
            self.has_directives = true;
            // Labels in the data do not name the first instruction.
            if !self.has_code && !matches!(word.as_str(), ".globl" | ".ent") {
                self.first_labels.clear();
            }
            return;
        }
        self.has_code |= is_mips || matches!(word.as_str(), "j" | "jal" | "b");
        self.has_64_bit_instructions |=
            ["dadd", "dsub", "dmul", "ddiv", "dsll", "dsrl"].iter().any(|it| word.starts_with(it));
        match (word.as_str(), &operands[..]) {
            ("jal", [label]) => _ = self.called.insert(label.to_string()),
            ("jr" | "j", ["$ra" | "$31"]) => self.returns_after_main |= self.labels_in_main.is_some(),
            ("syscall", []) => self.services.extend(self.service),
            (_, ["$v0" | "$2", .., last]) => self.service = literal::integer(last, Dialect::Mars).ok(),
            _ => {}
        }
    }

    fn weigh_for_aarch32(&mut self, word: &str, operands: &str) {
        let code = operands.split('@').next().unwrap_or_default();
        let first = NEUTRAL.tokens(code).find(|it| it.kind == Kind::Name).map_or("", |it| it.text);
        let is_numbered = first.starts_with(['r', 'R']) && aarch32::general(first).is_some();
        let takes_registers =
            ["ldr", "str", "ldm", "stm", "cmp", "push", "pop"].iter().any(|it| word.starts_with(it));
        self.aarch32 += usize::from(
            is_numbered && (takes_registers || matches!(word, "mov" | "movs" | "movw"))
                || code.starts_with('{') && takes_registers
                || matches!(word, "bx" | "swi" | ".syntax" | ".arm" | ".thumb" | ".fpu" | ".eabi_attribute"),
        );
        self.not_aarch32 += usize::from(
            first.starts_with('$')
                || first.starts_with(['x', 'w', 'X', 'W']) && a64::is_register(first)
                || word.starts_with("dadd")
                || matches!(word, "halt" | "syscall" | "ld" | "sd" | "lw" | "sw"),
        );
    }

    fn note_label(&mut self, label: &str) {
        self.labels.insert(label.into());
        if !self.has_code {
            self.first_labels.push(label.into());
        }
        match &mut self.labels_in_main {
            None if label == "main" => self.labels_in_main = Some(Vec::new()),
            Some(labels) if !self.returns_after_main => labels.push(label.into()),
            _ => {}
        }
    }

    fn opens_with_function(&self) -> bool {
        self.labels.contains("main")
            && self.first_labels.iter().any(|it| it != "main" && self.called.contains(it))
    }

    fn main_returns(&self) -> bool {
        let exits = self.services.contains(&10) || self.services.contains(&17);
        let is_in_main = self.labels_in_main.iter().flatten().all(|label| !self.called.contains(label));
        self.returns_after_main && is_in_main && !exits && !self.called.contains("main")
    }

    fn a64_dialect(&self) -> Dialect {
        let is_bare =
            !self.has_directives && !self.labels.contains("_start") && !self.labels.contains("main");
        if self.signs.contains(&Dialect::Legv8) || is_bare && !self.signs.contains(&Dialect::Gnu) {
            Dialect::Legv8
        } else {
            Dialect::Gnu
        }
    }

    fn mips_dialect(&self) -> Dialect {
        let sign = |dialect| self.signs.contains(&dialect);
        let uses_services = |range: std::ops::Range<i64>| self.services.iter().any(|it| range.contains(it));
        let is_classroom = uses_services(1..100);
        let calls_library = self.services.is_empty()
            && ["printf", "puts", "scanf", "putchar"]
                .iter()
                .any(|&it| self.called.contains(it) && !self.labels.contains(it));
        if sign(Dialect::EduMips64) {
            Dialect::EduMips64
        } else if sign(Dialect::WinMips64) && !is_classroom {
            Dialect::WinMips64
        } else if !is_classroom
            && (uses_services(4000..7000) || sign(Dialect::Gnu) || calls_library && !sign(Dialect::Mars))
        {
            Dialect::Gnu
        } else if !is_classroom && self.has_64_bit_instructions {
            Dialect::WinMips64
        } else if sign(Dialect::Mars) || uses_services(18..100) {
            Dialect::Mars
        } else if sign(Dialect::Spim) || self.main_returns() || self.opens_with_function() {
            Dialect::Spim
        } else {
            Dialect::Mars
        }
    }
}

/// The dialect that alone would have this statement.
fn telltale(word: &str, parts: &Parts, is_mips: bool) -> Option<Dialect> {
    let starts_with_digit = |text: &str| text.starts_with(|it: char| it.is_ascii_digit());
    Some(match word {
        "syscall" | "trap" if starts_with_digit(parts.operands) => Dialect::EduMips64,
        ".word64" => Dialect::EduMips64,
        _ if !is_mips && !parts.operands.is_empty() && LEGV8.pseudo_instruction(word).is_some() => {
            Dialect::Legv8
        }
        "halt" | "daddui" | ".code" | ".word32" | ".word16" => Dialect::WinMips64,
        ".section" | ".type" | ".abicalls" | ".endm" | ".equ" | ".rept" | ".dword" | "dla" | "dli"
        | "svc" => Dialect::Gnu,
        ".eqv" | ".end_macro" | ".include" | "subi" | "subiu" => Dialect::Mars,
        "li.s" | "li.d" => Dialect::Spim,
        _ if parts.operands.starts_with('=') || parts.labels.contains(&"__start") => Dialect::Spim,
        _ if parts.operands.contains("%hi(") || parts.labels.contains(&"_start") => Dialect::Gnu,
        _ if is_mips && parts.operands.starts_with(['r', 'R']) && starts_with_digit(&parts.operands[1..]) => {
            Dialect::WinMips64
        }
        _ if is_mips && word != parts.word => Dialect::Mars,
        _ => return None,
    })
}
