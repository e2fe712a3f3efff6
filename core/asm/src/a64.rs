//! The little that GNU's A64 adds to the table's own spellings.

/// Whether a word is one of the registers that programs mostly use.
pub(crate) fn is_register(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    let stem = word.split('.').next().unwrap_or_default();
    let number =
        stem.strip_prefix(['x', 'w', 'v', 'q', 'd', 's', 'h', 'b']).and_then(|it| it.parse::<u8>().ok());
    number.is_some_and(|number| number < 32)
        || matches!(stem, "sp" | "wsp" | "xzr" | "wzr" | "fp" | "lr" | "ip0" | "ip1")
}

/// The register, value and size in bytes of `ldr x0, =value`.
pub(crate) fn literal_load<'a>(mnemonic: &str, operands: &'a str) -> Option<(&'a str, &'a str, usize)> {
    let (register, value) = operands.split_once(',').filter(|_| matches!(mnemonic, "ldr" | "ldrsw"))?;
    let value = value.trim_start().strip_prefix('=')?.trim_start();
    let is_narrow = register.starts_with(['w', 'W', 's', 'S']) || mnemonic == "ldrsw";
    Some((register, value, if is_narrow { 4 } else { 8 }))
}

/// An operator such as `:abs_g1:` implies a shift, which the table wants written out.
pub(crate) fn instruction(mnemonic: &str, operands: &str) -> String {
    match operands.split_once(":abs_g").and_then(|(_, rest)| rest.chars().next()?.to_digit(4)) {
        Some(group) => format!("{mnemonic} {operands}, lsl #{}", 16 * group),
        None => [mnemonic, " ", operands].concat(),
    }
}

/// GNU as lets a shift touch its amount, as in `sxtw2`. That could be a label, so it is a second guess.
pub(crate) fn with_shift_apart(operands: &str) -> Option<String> {
    let (start, last) = operands.rsplit_once(',')?;
    let (name, amount) = last.trim_start().split_at(last.trim_start().find(|it: char| it.is_ascii_digit())?);
    matches!(name.len(), 3 | 4).then(|| format!("{start}, {name} {amount}"))
}
