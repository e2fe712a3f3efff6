//! What to write in place of an instruction that was refused.

use orrery_isa::table::{Reason, Refusal};

use super::table;
use crate::InstructionSet;

const FORMS_SHOWN: usize = 4;

/// For a known mnemonic whose operands are at fault.
pub(crate) fn suggestion(
    set: InstructionSet,
    mnemonic: &str,
    operands: &str,
    refusal: &Refusal,
) -> Option<String> {
    let mnemonic = mnemonic.to_ascii_lowercase();
    let culprit = &operands[refusal.place.clone()];
    let advice = match set {
        InstructionSet::A64 => for_a64(&mnemonic, operands, culprit, &refusal.reason),
        InstructionSet::A32 | InstructionSet::T32 => {
            for_aarch32(&mnemonic, operands, culprit, &refusal.reason)
        }
        InstructionSet::Mips => None,
    };
    advice.or_else(|| matches!(refusal.reason, Reason::Operand(_)).then(|| forms(set, &mnemonic)))
}

/// The short ones with general registers come first.
fn forms(set: InstructionSet, mnemonic: &str) -> String {
    let mut forms = table(set).examples(mnemonic);
    forms.sort_by_key(|form| {
        (!form.contains(" x4") && !form.contains(" w4") || form.contains('.'), form.len())
    });
    let shown: Vec<_> = forms.iter().take(FORMS_SHOWN).map(|form| format!("`{form}`")).collect();
    format!("write it like {}", shown.join(" or "))
}

fn for_a64(mnemonic: &str, operands: &str, culprit: &str, reason: &Reason) -> Option<String> {
    let target = operands.split(',').next().unwrap_or_default().trim();
    let value = culprit.trim_start_matches('#');
    let is_number = value.starts_with(|c: char| c.is_ascii_digit() || c == '-');
    let is_stack_or_zero = ["sp", "wsp", "xzr", "wzr"].iter().any(|name| name.eq_ignore_ascii_case(culprit));
    let old_register = culprit.strip_prefix(['r', 'R']).filter(|number| number.parse::<u8>().is_ok());
    Some(match (mnemonic, reason) {
        _ if let Some(number) = old_register => {
            format!("A64 calls it `x{number}`, or `w{number}` for 32 bits")
        }
        (_, Reason::Value(_)) if is_stack_or_zero => {
            "copy it to another register with `mov`, and use that".into()
        }
        ("add", Reason::Value(_)) if value.starts_with(char::is_alphabetic) => {
            format!("after `adrp`, write `:lo12:{value}`; to add all of it, load it with `ldr x9, ={value}`")
        }
        ("mov", Reason::Value(_)) => format!("`ldr {target}, ={value}` loads any number or address"),
        ("fmov", Reason::Value(_)) if value.parse() == Ok(0.0) => "copy from `xzr` or `wzr`".into(),
        ("fmov", Reason::Value(_)) => "put the number in `.data`, and load it with `ldr`".into(),
        (
            "add" | "adds" | "sub" | "subs" | "cmp" | "cmn" | "and" | "ands" | "orr" | "eor" | "tst",
            Reason::Value(_),
        ) if operands.matches(',').count() <= 2 => {
            format!("load it into a register first, as in `ldr x9, ={value}`")
        }
        ("mul" | "madd" | "msub" | "sdiv" | "udiv", Reason::Operand(_)) if is_number => {
            format!("`{mnemonic}` takes only registers: load the number first, as in `mov x9, #{value}`")
        }
        ("str" | "strb" | "strh" | "ldrb" | "ldrh", Reason::Operand(cause))
            if cause.starts_with("expected `[`") =>
        {
            "put the address in a register first, as in `ldr x9, =name`, and write `[x9]` here".into()
        }
        _ => return None,
    })
}

fn for_aarch32(mnemonic: &str, operands: &str, culprit: &str, reason: &Reason) -> Option<String> {
    let target = operands.split(',').next().unwrap_or_default().trim();
    let value = culprit.trim_start_matches('#');
    let is_number = value.starts_with(|c: char| c.is_ascii_digit() || c == '-');
    let is = |names: &[&str]| names.iter().any(|name| mnemonic.starts_with(name));
    Some(match reason {
        Reason::Value(_) if is(&["mov", "mvn"]) => {
            format!("`ldr {target}, ={value}` loads any number or address")
        }
        Reason::Value(_) if is(&["add", "sub", "rsb", "cmp", "cmn", "and", "orr", "eor", "bic", "tst"]) => {
            format!("load it into a register first, as in `ldr r3, ={value}`")
        }
        Reason::Operand(_) if is_number && is(&["mul", "mla", "mls", "sdiv", "udiv"]) => {
            format!("`{mnemonic}` takes only registers: load the number first, as in `mov r3, #{value}`")
        }
        _ => return None,
    })
}
