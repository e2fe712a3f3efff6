//! The only ways in which Orrery's text for an instruction may differ from objdump's:
//!
//! 1. White space, and objdump's `//` comments.
//! 2. objdump writes a target as `1f00 <symbol>`, and Orrery as `0x1f00`.
//! 3. Orrery puts `$` before every MIPS register, and objdump only before numbered ones.
//! 4. An integer may be decimal or hexadecimal.
//! 5. objdump calls FPU control register 31 `c1_fcsr`.
//! 6. For AArch32, objdump's `@` comments. It gives a floating-point immediate as its encoding, and
//!    the value only in the comment.

pub(crate) fn same(orrery: &str, objdump: &str) -> bool {
    tokens(orrery) == tokens(&plain(objdump).replace("c1_fcsr", "$31"))
}

#[derive(PartialEq)]
enum Token<'a> {
    Integer(u64),
    Text(&'a str),
}

/// Without comments and symbols.
pub(crate) fn plain(objdump: &str) -> String {
    let text = objdump.split_once("//").map_or(objdump, |(code, _)| code);
    let Some((code, _symbol)) = text.split_once(" <") else { return text.into() };
    let (head, target) = code.split_at(code.trim_end_matches(|c: char| c.is_ascii_hexdigit()).len());
    format!("{head}0x{target}")
}

/// AArch32's text without its comment, and with any floating-point immediate as a number.
pub(crate) fn without_remark(objdump: &str) -> String {
    let (code, remark) = objdump.split_once('@').unwrap_or((objdump, ""));
    let float = code.split_once('#').filter(|(head, _)| head.starts_with("vmov") && head.contains(".f"));
    match float
        .map(|(head, value)| (head, remark.split_whitespace().nth(1).unwrap_or(value.trim()).parse::<f64>()))
    {
        Some((head, Ok(value))) => format!("{head}#{value:?}"),
        _ => code.trim_end().into(),
    }
}

fn tokens(mut text: &str) -> Vec<Token<'_>> {
    let is_in_word = |c: char| c.is_ascii_alphanumeric() || "._$".contains(c);
    let mut tokens = Vec::new();
    while let Some(first) = text.trim_start().chars().next() {
        text = text.trim_start();
        let length = text.find(|c| !is_in_word(c)).unwrap_or(text.len()).max(first.len_utf8());
        let (word, rest) = text.split_at(length);
        let integer =
            word.strip_prefix("0x").map_or_else(|| word.parse(), |hex| u64::from_str_radix(hex, 16));
        tokens.push(integer.map_or(Token::Text(word.trim_start_matches('$')), Token::Integer));
        text = rest;
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::same;

    #[test]
    fn spelling_is_set_aside() {
        assert!(same("b.eq 0x2a168", "b.eq\t2a168 <free+0x1c>  // b.none"));
        assert!(same("beq $a0, $v0, 0xface", "beq\ta0,v0,face <main>"));
        assert!(same("sll $v0, $a0, 16", "sll\tv0,a0,0x10"));
    }

    #[test]
    fn meaning_is_not() {
        assert!(!same("sll $v0, $a0, 10", "sll\tv0,a0,0x10"));
        assert!(!same("lw $v0, 8($sp)", "lw\tv0,-8(sp)"));
        assert!(!same("ldr x0, [x1, #8]", "ldr\tx0, [x1, #8]!"));
        assert!(!same("mfc0 $v0, 12", "mfc0\tv0,$12"));
    }
}
