//! Checks the rules that the passes and the allocator rely on.

use super::{Bank, Instruction, Ir, Op};

impl Ir {
    pub(crate) fn verify(&self) -> Result<(), String> {
        let mut scope_end = vec![0; self.instructions.len()];
        for (id, block) in self.blocks.iter().enumerate() {
            for index in block.instructions.clone() {
                let instruction = &self.instructions[index];
                let require = |holds: bool, rule: &str| {
                    if holds { Ok(()) } else { Err(format!("%{index}: {rule}: {instruction:?}")) }
                };
                scope_end[index] = block.subtree_end;
                let is_last = index + 1 == block.instructions.end;
                require(instruction.op.is_terminator() == is_last, "a block ends in its only terminator")?;
                for (position, value, _) in instruction.uses() {
                    let visible = |at: usize| {
                        at < index && index < scope_end[at] && self.instructions[at].result.is_some()
                    };
                    require(value.instruction().is_none_or(visible), "a value is used only in its subtree")?;
                    let bank = expected_bank(instruction, position);
                    require(
                        bank.is_none_or(|bank| bank == self.bank(value)),
                        "an operand has the wrong type",
                    )?;
                }
                if is_last {
                    let is_root = |&successor: &usize| self.blocks[successor].owed.is_some();
                    let shape = match (instruction.op, &block.successors[..]) {
                        (Op::Branch(_), both @ [_, _]) => {
                            both.iter().all(|side| *side > id && !is_root(side))
                        }
                        (Op::Jump, [target]) => *target > id && is_root(target),
                        (Op::Loop, [target]) => *target <= id && is_root(target),
                        (Op::Branch(_) | Op::Jump | Op::Loop, _) => false,
                        (_, successors) => successors.is_empty(),
                    };
                    require(shape, "the successors do not suit the terminator")?;
                }
            }
        }
        Ok(())
    }
}

fn expected_bank(instruction: &Instruction, position: usize) -> Option<Bank> {
    match instruction.op {
        Op::Set(variable) => Some(variable.bank()),
        Op::Lane(..) | Op::Vector(..) | Op::Compute(..) => Some(Bank::Vector),
        Op::Store(..) if position == 2 => None,
        Op::Float(_) => None,
        _ => Some(Bank::Int),
    }
}
