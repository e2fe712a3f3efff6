//! Removes writes that are overwritten before anything could see them, and values that nothing uses.
//! That is how unused flags disappear.

use orrery_isa::SlotSet;

use crate::ir::{Ir, Op};

pub(crate) fn remove_dead_code(ir: &mut Ir) {
    let mut used = vec![false; ir.instructions.len()];
    let mut seen_on_entry: Vec<SlotSet> = vec![0; ir.blocks.len()];
    // A back edge sees every variable, so one backward pass is enough.
    for (id, block) in ir.blocks.iter().enumerate().rev() {
        let mut seen = block.successors.iter().fold(0, |seen, &successor| seen | seen_on_entry[successor]);
        for index in block.instructions.clone().rev() {
            let instruction = &mut ir.instructions[index];
            let is_live = match instruction.op {
                Op::Set(variable) => seen & variable.bit() != 0,
                op => used[index] || op.has_effect(),
            };
            if !is_live {
                instruction.erase();
                continue;
            }
            instruction
                .operands
                .iter()
                .filter_map(|value| value.instruction())
                .for_each(|at| used[at] = true);
            match instruction.op {
                Op::Set(variable) => seen &= !variable.bit(),
                Op::Get(variable) => seen |= variable.bit(),
                op if op.reads_all_variables() => seen = SlotSet::MAX,
                _ => {}
            }
        }
        seen_on_entry[id] = seen;
    }
}
