//! Drops a sign extension whose upper half nothing looks at. MIPS extends after every 32-bit
//! operation, and once dead writes are gone, most results feed only the next such operation.

use orrery_isa::{Size, Unary, Width};

use crate::ir::{Instruction, Ir, Op, Test, Value};

pub(crate) fn remove_extensions(ir: &mut Ir) {
    let is_extension =
        |instruction: &Instruction| matches!(instruction.op, Op::Unary(Unary::SignExtend(Size::B4)));
    let mut needless: Vec<bool> = ir.instructions.iter().map(is_extension).collect();
    if !needless.contains(&true) {
        return;
    }
    for instruction in &ir.instructions {
        for (position, value, _) in instruction.uses() {
            if let Some(at) = value.instruction() {
                needless[at] &= reads_low_half(instruction.op, position);
            }
        }
    }
    let mut replacements = vec![Value::NONE; needless.len()];
    for (index, instruction) in ir.instructions.iter_mut().enumerate() {
        for operand in &mut instruction.operands {
            *operand =
                operand.instruction().filter(|&at| needless[at]).map_or(*operand, |at| replacements[at]);
        }
        if needless[index] {
            replacements[index] = instruction.operands[0];
            instruction.erase();
        }
    }
}

fn reads_low_half(op: Op, position: usize) -> bool {
    match op {
        Op::Binary(_, width) | Op::AddShifted(_, width) => width == Width::W32,
        Op::Select(Test(_, width)) | Op::Branch(Test(_, width)) | Op::BailIf(Test(_, width)) => {
            width == Width::W32 && position < 2
        }
        Op::Unary(Unary::SignExtend(size)) => size <= Size::B4,
        Op::Store(access, _) => position == 2 && access.size <= Size::B4,
        _ => false,
    }
}
