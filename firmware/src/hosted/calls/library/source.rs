//! The library's side in the program, as text for the assembler.

use orrery_asm::{InstructionSet, Target};

use super::stdio::stream;
use super::{FIRST_CALL, FUNCTIONS};

/// Calls `main(argc, argv, envp)`, and exits with what it returns.
const A64_START: &str = "
    ldr x0, [sp]
    add x1, sp, #8
    add x2, x1, x0, lsl #3
    add x2, x2, #8
    bl main
    mov x8, #93
    svc #0";

/// A compiler's `main` finds `$gp` from `$t9`.
const MIPS_START: &str = "
    lw $a0, 0($sp)
    addiu $a1, $sp, 4
    sll $a2, $a0, 2
    addu $a2, $a2, $a1
    addiu $a2, $a2, 4
    la $t9, main
    jalr $t9
    move $a0, $v0
    li $v0, 6058
    syscall";

pub(crate) fn library_source(target: &Target, name: &str) -> Option<String> {
    let is_a64 = target.instruction_set == InstructionSet::A64;
    if let Some(descriptor) = ["stdin", "stdout", "stderr"].iter().position(|&known| known == name) {
        let (size, value) = (if is_a64 { 8 } else { 4 }, stream(descriptor as u64));
        return Some(format!(".data\n.balign {size}\n.globl {name}\n{name}: .{size}byte {value}\n"));
    }
    // A compiler has other names for some.
    let plain = ["__isoc99_", "__isoc23_", "_IO_"].iter().find_map(|prefix| name.strip_prefix(prefix));
    let number = FUNCTIONS.iter().position(|&(known, _)| known == plain.unwrap_or(name));
    let code = match (number.map(|index| FIRST_CALL + index as u64), is_a64) {
        (_, true) if name == "_start" => A64_START.into(),
        (_, false) if name == "_start" => MIPS_START.into(),
        (number, true) => format!("mov x8, #{}\nsvc #0\nret", number?),
        (number, false) => format!("li $v0, {}\nsyscall\njr $ra", number?),
    };
    // On MIPS, the zeroes after the program's last instruction would lead here.
    let guard = if is_a64 { "" } else { "break" };
    Some(format!(".text\n{guard}\n.globl {name}\n{name}:\n{code}\n"))
}
