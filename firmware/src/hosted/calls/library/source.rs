//! The library's side in the program, as text for the assembler.

use orrery_asm::InstructionSet::{A32, A64, Mips, T32};
use orrery_asm::Target;

use super::stdio::stream;
use super::{FIRST_CALL, FUNCTIONS, eabi};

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

const A32_START: &str = "
    ldr r0, [sp]
    add r1, sp, #4
    add r2, r1, r0, lsl #2
    add r2, r2, #4
    bl main
    mov r7, #1
    svc #0";

pub(crate) fn library_source(target: &Target, name: &str) -> Option<String> {
    let set = target.instruction_set;
    if let Some(descriptor) = ["stdin", "stdout", "stderr"].iter().position(|&known| known == name) {
        let (size, value) = (set.address_size(), stream(descriptor as u64));
        return Some(format!(".data\n.balign {size}\n.globl {name}\n{name}: .{size}byte {value}\n"));
    }
    // A compiler has other names for some.
    let plain = ["__isoc99_", "__isoc23_", "_IO_"].iter().find_map(|prefix| name.strip_prefix(prefix));
    let number = FUNCTIONS.iter().position(|&(known, _)| known == plain.unwrap_or(name));
    let code = match (number.map(|index| FIRST_CALL + index as u64), set) {
        (_, A64) if name == "_start" => A64_START.into(),
        (_, Mips) if name == "_start" => MIPS_START.into(),
        (_, A32 | T32) if name == "_start" => A32_START.into(),
        (number, A64) => format!("mov x8, #{}\nsvc #0\nret", number?),
        (number, Mips) => format!("li $v0, {}\nsyscall\njr $ra", number?),
        (Some(number), A32 | T32) => format!("mov ip, r7\nmovw r7, #{number}\nsvc #0\nmov r7, ip\nbx lr"),
        (None, A32 | T32) => eabi::routine(name)?,
    };
    let preamble = match set {
        A64 => String::new(),
        // The zeroes after the program's last instruction would lead here.
        Mips => "break".into(),
        A32 | T32 => format!(".arm\n.balign 4\n.type {name}, %function"),
    };
    Some(format!(".text\n{preamble}\n.globl {name}\n{name}:\n{code}\n"))
}
