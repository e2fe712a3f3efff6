//! LEGv8, rewritten as A64.
//!
//! In LEGv8 register 31 is always zero, the stack pointer is X28, and any 12 bits can be a logical immediate. The few
//! instructions that A64 therefore lacks become several, and may use X16, which the book reserves for such things.

use crate::a64;
use crate::expansion::{Expansion, emit};
use crate::expression::{Evaluator, Site};
use crate::problem::{Outcome, Problem};

fn register(name: &str) -> Option<&'static str> {
    let names = [("sp", "x28"), ("x31", "xzr"), ("xzr", "xzr"), ("ip0", "x16"), ("ip1", "x17")];
    names.iter().find(|(old, _)| old.eq_ignore_ascii_case(name)).map(|&(_, new)| new)
}

/// The 32-bit name of a register.
fn narrow(register: &str) -> String {
    register.strip_prefix(['x', 'X']).map_or(register.into(), |number| format!("w{number}"))
}

pub(crate) fn expand(
    mnemonic: &str,
    operands: &str,
    evaluator: Evaluator,
    site: &Site,
) -> Outcome<Expansion> {
    let mut out = Expansion::default();
    let mut text = evaluator.syntax.replace_names(operands, register).unwrap_or_else(|| operands.into());
    if text.contains("[xzr") {
        emit!(out, "mov x16, #0");
        text = text.replace("[xzr", "[x16");
    }
    let operands = evaluator.syntax.fields(&text);
    match (mnemonic, &operands[..]) {
        ("addi" | "subi", ["xzr", _, _]) => emit!(out, "nop"),
        ("addi" | "subi", [d, "xzr", value]) => {
            let sign = if mnemonic == "subi" { "-" } else { "" };
            emit!(out, "mov {d}, #{sign}({value})");
        }
        ("addi" | "addis" | "subi" | "subis", [d, n, value]) => {
            arithmetic(&mut out, &mnemonic.replace('i', ""), d, n, value)
        }
        ("cmpi", [n, value]) => arithmetic(&mut out, "subs", "xzr", n, value),
        ("andi" | "andis" | "orri" | "eori", [d, n, value]) => {
            logical(&mut out, &mnemonic.replace('i', ""), d, n, evaluator.require(value, site)? as u64);
        }
        ("movz" | "movk", [d, value, shift]) if !shift.to_ascii_lowercase().starts_with("lsl") => {
            emit!(out, "{mnemonic} {d}, {value}, lsl {shift}");
        }
        ("sturw" | "ldurb" | "ldurh" | "sturb" | "sturh", [t, address]) => {
            let (mnemonic, t) = (mnemonic.trim_end_matches('w'), narrow(t));
            emit!(out, "{mnemonic} {t}, {address}");
        }
        ("stxr", [t, status, address]) if !t.starts_with(['w', 'W']) => {
            let status = narrow(status);
            emit!(out, "stxr {status}, {t}, {address}");
        }
        ("lda", [d, label]) => emit!(out, "adr {d}, {label}"),
        // Calls and returns are told apart, for the sake of backtraces.
        ("br", [link]) if ["lr", "x30"].iter().any(|it| it.eq_ignore_ascii_case(link)) => emit!(out, "ret"),
        ("halt", []) => emit!(out, "hlt #0"),
        ("dump", []) => emit!(out, "hlt #1"),
        ("prnl", []) => emit!(out, "hlt #2"),
        ("prnt", [name]) => {
            let number =
                general_number(name).ok_or_else(|| Problem::unexpected(name, "a register from X0 to X31"))?;
            emit!(out, "hlt #32+{number}");
        }
        _ => {
            let floating = ["fadd", "fsub", "fmul", "fdiv", "fcmp", "ldur", "stur"];
            let real = mnemonic.strip_suffix(['s', 'd']).filter(|it| floating.contains(it));
            out.push(a64::instruction(real.unwrap_or(mnemonic), &text));
        }
    }
    Ok(out)
}

fn general_number(name: &str) -> Option<u8> {
    match name.to_ascii_lowercase().as_str() {
        "fp" => Some(29),
        "lr" => Some(30),
        "xzr" => Some(31),
        name => name.strip_prefix('x')?.parse().ok().filter(|&number| number < 31),
    }
}

fn arithmetic(out: &mut Expansion, operation: &str, d: &str, n: &str, value: &str) {
    match n {
        "xzr" => emit!(out, "mov x16, #0", "{operation} {d}, x16, {value}"),
        _ => emit!(out, "{operation} {d}, {n}, {value}"),
    }
}

/// A64 can set, clear or flip one run of bits at a time.
fn logical(out: &mut Expansion, operation: &str, d: &str, n: &str, value: u64) {
    if value == 0 || value == u64::MAX {
        let operation = if value == 0 {
            operation
        } else {
            &operation.replace("and", "bic").replace("orr", "orn").replace("eor", "eon")
        };
        return emit!(out, "{operation} {d}, {n}, xzr");
    }
    let is_and = operation.starts_with("and");
    let mut masks = Vec::new();
    let mut bits = if is_and { !value } else { value };
    if is_and {
        // The zeroes at both ends go in one step.
        let span = u64::MAX >> value.leading_zeros() & u64::MAX << value.trailing_zeros();
        masks.extend((span != u64::MAX).then_some(span));
        bits &= span;
    }
    while bits != 0 {
        let run = bits & !bits.wrapping_add(bits & bits.wrapping_neg());
        masks.push(if is_and { !run } else { run });
        bits &= !run;
    }
    let (mut source, so_far) = (n, if d == "xzr" { "x16" } else { d });
    for (index, mask) in masks.iter().enumerate() {
        match operation {
            "ands" if index + 1 == masks.len() => emit!(out, "ands {d}, {source}, #{mask:#x}"),
            "ands" => emit!(out, "and {so_far}, {source}, #{mask:#x}"),
            _ => emit!(out, "{operation} {so_far}, {source}, #{mask:#x}"),
        }
        source = so_far;
    }
}
