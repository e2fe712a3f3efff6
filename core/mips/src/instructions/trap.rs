//! Instructions whose purpose is an exception.

use orrery_isa::Condition::{self, AboveOrEqual, Below, Equal, GreaterOrEqual, Less, NotEqual};
use orrery_isa::{Step, Width, instructions};

use super::{Cpu, Gpr};
use crate::{Exception, Mips};

instructions! { Mips;
    System "000000 cccccccccccccccccccc 001100"  "syscall {hex:c}"        => syscall();
    System "000000 cccccccccc eeeeeeeeee 001101" "break {hex:c}, {hex:e}" => breakpoint(ce);
    System "011100 cccccccccccccccccccc 111111"  "sdbbp {hex:c}"          => sdbbp(c);

    Alu "000000 sssss ttttt cccccccccc 110000" "tge {r:s}, {r:t}, {hex:c}"  => trap({GreaterOrEqual}, s, t, c);
    Alu "000000 sssss ttttt cccccccccc 110001" "tgeu {r:s}, {r:t}, {hex:c}" => trap({AboveOrEqual}, s, t, c);
    Alu "000000 sssss ttttt cccccccccc 110010" "tlt {r:s}, {r:t}, {hex:c}"  => trap({Less}, s, t, c);
    Alu "000000 sssss ttttt cccccccccc 110011" "tltu {r:s}, {r:t}, {hex:c}" => trap({Below}, s, t, c);
    Alu "000000 sssss ttttt cccccccccc 110100" "teq {r:s}, {r:t}, {hex:c}"  => trap({Equal}, s, t, c);
    Alu "000000 sssss ttttt cccccccccc 110110" "tne {r:s}, {r:t}, {hex:c}"  => trap({NotEqual}, s, t, c);
    Alu "000001 sssss 01000 iiiiiiiiiiiiiiii"  "tgei {r:s}, {i:i}"          => trap_immediate({GreaterOrEqual}, s, i);
    Alu "000001 sssss 01001 iiiiiiiiiiiiiiii"  "tgeiu {r:s}, {i:i}"         => trap_immediate({AboveOrEqual}, s, i);
    Alu "000001 sssss 01010 iiiiiiiiiiiiiiii"  "tlti {r:s}, {i:i}"          => trap_immediate({Less}, s, i);
    Alu "000001 sssss 01011 iiiiiiiiiiiiiiii"  "tltiu {r:s}, {i:i}"         => trap_immediate({Below}, s, i);
    Alu "000001 sssss 01100 iiiiiiiiiiiiiiii"  "teqi {r:s}, {i:i}"          => trap_immediate({Equal}, s, i);
    Alu "000001 sssss 01110 iiiiiiiiiiiiiiii"  "tnei {r:s}, {i:i}"          => trap_immediate({NotEqual}, s, i);
}

fn syscall<E: Cpu>(e: &mut E) -> Step {
    Err(e.raise(Exception::Syscall))
}

fn breakpoint<E: Cpu>(e: &mut E, code: u32) -> Step {
    Err(e.raise(Exception::Break(code)))
}

fn sdbbp<E: Cpu>(e: &mut E, code: u32) -> Step {
    Err(e.raise(Exception::DebugBreak(code)))
}

fn trap<E: Cpu>(e: &mut E, test: Condition, rs: Gpr, rt: Gpr, code: u32) -> Step {
    let (a, b) = (e.gpr(rs), e.gpr(rt));
    let holds = e.compare(test, Width::W64, a, b);
    e.raise_if(holds, Exception::Trap(code))
}

fn trap_immediate<E: Cpu>(e: &mut E, test: Condition, rs: Gpr, immediate: i64) -> Step {
    let a = e.gpr(rs);
    let holds = e.compare(test, Width::W64, a, immediate as u64);
    e.raise_if(holds, Exception::Trap(0))
}
