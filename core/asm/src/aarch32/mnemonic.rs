//! A mnemonic's parts: `vadd`, `eq`, `.w`, `.f32`.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::LazyLock;

use super::Encoding;
use crate::InstructionSet;

pub(super) const CONDITIONS: [&str; 15] =
    ["eq", "ne", "cs", "cc", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le", "al"];

/// What older sources put after the condition, as in `ldreqb`.
const OLD_ENDINGS: &str = "s b h d t sb sh bt ia ib da db fd fa ed ea";

/// Other names, each with the tables' own.
const SYNONYMS: &str = "\
    swi=svc asl=lsl asls=lsls cpy=mov \
    ldmia=ldm ldmfd=ldm ldmed=ldmib ldmfa=ldmda ldmea=ldmdb stmia=stm stmea=stm stmfa=stmib stmed=stmda stmfd=stmdb \
    vldm=vldmia vstm=vstmia fldmfdx=fldmiax fldmeax=fldmdbx fstmeax=fstmiax fstmfdx=fstmdbx \
    flds=vldr fldd=vldr fsts=vstr fstd=vstr fmstat=vmrs fmsr=vmov fmrs=vmov fmdrr=vmov fmrrd=vmov \
    fldmias=vldmia fldmiad=vldmia fldmfdd=vldmia fstmias=vstmia fstmiad=vstmia fstmfdd=vstmdb \
    fadds=vadd.f32 faddd=vadd.f64 fsubs=vsub.f32 fsubd=vsub.f64 fmuls=vmul.f32 fmuld=vmul.f64 \
    fdivs=vdiv.f32 fdivd=vdiv.f64 fsqrts=vsqrt.f32 fsqrtd=vsqrt.f64 fnegs=vneg.f32 fnegd=vneg.f64 \
    fabss=vabs.f32 fabsd=vabs.f64 fcpys=vmov.f32 fcpyd=vmov.f64 fcmps=vcmp.f32 fcmpd=vcmp.f64 \
    fcvtds=vcvt.f64.f32 fcvtsd=vcvt.f32.f64 fsitos=vcvt.f32.s32 fsitod=vcvt.f64.s32 \
    ftosizs=vcvt.s32.f32 ftosizd=vcvt.s32.f64";

/// Names that `spellings` turns into others, where a table lacks them.
const DERIVED: [&str; 12] =
    ["adr", "neg", "negs", "ldm", "stm", "push", "pop", "it", "rrx", "rrxs", "vand", "vorn"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Width {
    Narrow,
    Wide,
}

#[derive(Clone)]
pub(crate) struct Mnemonic<'a> {
    /// With any `s`.
    pub name: Cow<'a, str>,
    pub condition: Option<u8>,
    pub width: Option<Width>,
    /// Each with its dot.
    pub types: &'a str,
}

pub(crate) fn condition(name: &str) -> Option<u8> {
    let name = match name {
        "hs" => "cs",
        "lo" => "cc",
        _ => name,
    };
    (0..).zip(CONDITIONS).find_map(|(code, known)| (known == name).then_some(code))
}

fn split_types(text: &str) -> (&str, &str) {
    text.split_at(text.find('.').unwrap_or(text.len()))
}

fn names_in(encodings: &[Encoding]) -> HashSet<&'static str> {
    let all = encodings.iter().flat_map(|encoding| encoding.table().mnemonics());
    all.map(|mnemonic| split_types(mnemonic).0).chain(DERIVED).collect()
}

impl<'a> Mnemonic<'a> {
    /// From a word in lower case, if it names an instruction of `set`.
    pub(crate) fn parse(word: &'a str, set: InstructionSet) -> Option<Self> {
        static A32: LazyLock<HashSet<&str>> = LazyLock::new(|| names_in(&[Encoding::A32]));
        static T32: LazyLock<HashSet<&str>> = LazyLock::new(|| {
            names_in(&[Width::Narrow, Width::Wide].map(|width| Encoding::T32 { width, is_in_block: false }))
        });
        let names = if set == InstructionSet::A32 { &A32 } else { &T32 };

        let (stem, suffix) = split_types(word);
        let (width, types) = match suffix.split_at_checked(2) {
            Some((".n", types)) => (Some(Width::Narrow), types),
            Some((".w", types)) => (Some(Width::Wide), types),
            _ => (None, suffix),
        };
        let named = |name: Cow<'a, str>, condition| {
            let synonym = SYNONYMS.split(' ').find_map(|pair| pair.strip_prefix(&*name)?.strip_prefix('='));
            let (name, types) = synonym.map(split_types).map_or((name, types), |(name, implied)| {
                (name.into(), if implied.is_empty() { types } else { implied })
            });
            names.contains(&*name).then_some(Self { name, condition, width, types })
        };
        let with_condition_before = |ending: &str| {
            let rest = stem.strip_suffix(ending)?;
            let (name, code) = rest.split_at_checked(rest.len().checked_sub(2)?)?;
            let code = condition(code)?;
            named(if ending.is_empty() { name.into() } else { [name, ending].concat().into() }, Some(code))
        };
        with_condition_before("")
            .or_else(|| named(stem.into(), None))
            .or_else(|| OLD_ENDINGS.split(' ').find_map(with_condition_before))
    }

    /// Whether it is `it`, `ite` or the like, and if so the letters after the first `t`.
    pub(crate) fn block(word: &str) -> Option<&str> {
        word.strip_prefix("it").filter(|rest| rest.len() <= 3 && rest.chars().all(|it| "te".contains(it)))
    }

    /// Its condition's name, or nothing for one that always holds.
    pub(crate) fn suffix(&self) -> &'static str {
        self.condition.map(|code| CONDITIONS[usize::from(code)]).filter(|&name| name != "al").unwrap_or("")
    }
}
