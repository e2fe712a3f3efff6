//! Proves an allocation by running it on symbols: each operand must be read from a place that holds
//! it, and at each exit, hot or cold, each variable's home must end up with its current value.
//!
//! It knows nothing of how the allocator works. At a join it keeps what all edges agree on: which
//! registers and homes hold the current values of which variables.

use orrery_isa::SlotSet;

use super::{Allocation, Located, Location, RegisterSet, Step};
use crate::ir::{BlockId, Ir, Op, Value, Variable};

const REGISTERS: usize = RegisterSet::BITS as usize;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Symbol {
    /// What each of these variables held on entry to the tree.
    Incoming(SlotSet),
    Defined(usize),
    Constant(u64),
}

const UNKNOWN: Symbol = Symbol::Incoming(0);

impl Symbol {
    fn is(self, wanted: Self) -> bool {
        match (self, wanted) {
            (Self::Incoming(held), Self::Incoming(variable)) => held & variable != 0,
            _ => self == wanted,
        }
    }
}

/// For each register, the variables that it holds; and the variables whose homes are up to date.
#[derive(Clone, Copy, PartialEq)]
struct Agreement([SlotSet; REGISTERS], SlotSet);

#[derive(Clone)]
struct Symbols<'a> {
    ir: &'a Ir,
    /// Registers, then homes, then spill slots.
    places: Vec<Symbol>,
    current: [Symbol; Variable::COUNT],
}

impl Allocation {
    pub(crate) fn check(&self, ir: &Ir) -> Result<(), String> {
        let mut agreements = vec![None; ir.blocks.len()];
        agreements[0] = Some(Agreement([0; _], SlotSet::MAX));
        loop {
            let before = agreements.clone();
            for root in 0..ir.blocks.len() {
                if let Some(agreement) = agreements[root] {
                    self.check_block(root, Symbols::new(ir, agreement), &mut agreements)?;
                }
            }
            if agreements == before {
                return Ok(());
            }
        }
    }

    fn check_block(
        &self,
        id: BlockId,
        mut symbols: Symbols<'_>,
        agreements: &mut [Option<Agreement>],
    ) -> Result<(), String> {
        let ir = symbols.ir;
        let mut next = ir.blocks[id].instructions.start;
        for step in &self.steps[self.blocks[id].clone()] {
            match step {
                Step::Move { to, from, .. } => symbols.write(*to, symbols.read(*from)),
                Step::Run(located) => {
                    (next..located.instruction).for_each(|index| symbols.assign(index));
                    next = located.instruction + 1;
                    let unsaved = &self.unsaved[located.unsaved.start as usize..located.unsaved.end as usize];
                    symbols
                        .run(located, unsaved)
                        .map_err(|fault| format!("%{}: {fault}", located.instruction))?;
                }
            }
        }
        for &successor in &ir.blocks[id].successors {
            if ir.blocks[successor].owed.is_none() {
                self.check_block(successor, symbols.clone(), agreements)?;
                continue;
            }
            let Agreement(registers, homes) = symbols.agreement();
            let agreed = agreements[successor].get_or_insert(Agreement(registers, homes));
            *agreed =
                Agreement(std::array::from_fn(|index| agreed.0[index] & registers[index]), agreed.1 & homes);
        }
        Ok(())
    }
}

impl<'a> Symbols<'a> {
    fn new(ir: &'a Ir, Agreement(registers, homes): Agreement) -> Self {
        let homes = (0..Variable::COUNT).map(|index| homes & 1 << index);
        let places = registers.into_iter().chain(homes).map(Symbol::Incoming).collect();
        Self { ir, places, current: std::array::from_fn(|index| Symbol::Incoming(1 << index)) }
    }

    fn place(location: Location) -> usize {
        match location {
            Location::Register(register) => register.index(),
            Location::Home(variable) => REGISTERS + variable.index(),
            Location::Spill(slot) => REGISTERS + Variable::COUNT + usize::from(slot),
            Location::Constant(_) | Location::Nowhere => usize::MAX,
        }
    }

    fn read(&self, location: Location) -> Symbol {
        match location {
            Location::Constant(index) => Symbol::Constant(self.ir.constants[usize::from(index)]),
            _ => self.places.get(Self::place(location)).copied().unwrap_or(UNKNOWN),
        }
    }

    fn write(&mut self, location: Location, symbol: Symbol) {
        let place = Self::place(location);
        self.places.resize(self.places.len().max(place + 1), UNKNOWN);
        self.places[place] = symbol;
    }

    fn symbol(&self, value: Value) -> Symbol {
        match (value.instruction(), self.ir.definition(value).map(|definition| definition.op)) {
            (_, Some(Op::Get(variable))) => Symbol::Incoming(variable.bit()),
            (Some(index), _) => Symbol::Defined(index),
            _ => self.ir.constant(value).map_or(UNKNOWN, Symbol::Constant),
        }
    }

    fn assign(&mut self, index: usize) {
        let instruction = &self.ir.instructions[index];
        if let Op::Set(variable) = instruction.op {
            self.current[variable.index()] = self.symbol(instruction.operands[0]);
        }
    }

    fn run(&mut self, located: &Located, unsaved: &[(Variable, Location)]) -> Result<(), String> {
        let instruction = &self.ir.instructions[located.instruction];
        for (position, value, _) in instruction.uses() {
            if !self.read(located.operands[position]).is(self.symbol(value)) {
                return Err(format!("operand {position} is not in {:?}", located.operands[position]));
            }
        }
        if instruction.op.reads_all_variables() {
            for variable in Variable::each(SlotSet::MAX) {
                let listed = unsaved.iter().find(|&&(listed, _)| listed == variable);
                let source = listed.map_or(Location::Home(variable), |&(_, source)| source);
                if !self.read(source).is(self.current[variable.index()]) {
                    return Err(format!("{variable:?} is not in {source:?}"));
                }
            }
        }
        if located.result != Location::Nowhere {
            self.write(located.result, Symbol::Defined(located.instruction));
        }
        Ok(())
    }

    fn agreement(&self) -> Agreement {
        let holding = |holds: &dyn Fn(Variable) -> Symbol| {
            let held = Variable::each(SlotSet::MAX)
                .filter(|&variable| holds(variable).is(self.current[variable.index()]));
            held.fold(0, |set, variable| set | variable.bit())
        };
        let register =
            |index: usize| if self.places[index] == UNKNOWN { 0 } else { holding(&|_| self.places[index]) };
        Agreement(std::array::from_fn(register), holding(&|variable| self.read(Location::Home(variable))))
    }
}

#[cfg(test)]
mod tests {
    use orrery_isa::{Access, Binary, Size, Width};

    use super::*;
    use crate::allocate::{Register, allocate};
    use crate::ir::{Bank, Block, Cost, Instruction, Point};

    /// `r1 = r0 + r0; r2 = [r1]`, so the load may fault while `r1` is only in a register.
    fn region() -> (Ir, Allocation) {
        let instruction = |op, uses: &[usize], result| {
            let operands =
                std::array::from_fn(|position| uses.get(position).map_or(Value::NONE, |&at| Value::of(at)));
            Instruction { op, operands, result, point: 0 }
        };
        let ir = Ir {
            instructions: vec![
                instruction(Op::Get(Variable(0)), &[], Some(Bank::Int)),
                instruction(Op::Binary(Binary::Add, Width::W64), &[0, 0], Some(Bank::Int)),
                instruction(Op::Set(Variable(1)), &[1], None),
                instruction(Op::Load(Access::new(Size::B8), 0), &[1], Some(Bank::Int)),
                instruction(Op::Set(Variable(2)), &[3], None),
                instruction(Op::Exit(None), &[], None),
            ],
            blocks: vec![Block {
                instructions: 0..6,
                subtree_end: 6,
                owed: Some(Cost::default()),
                ..Block::default()
            }],
            points: vec![Point { pc: 0, owed: Cost::default(), cost: 1, after: None }],
            ..Ir::default()
        };
        let allocation = allocate(&ir, crate::Backend::X86_64.target().registers()).unwrap();
        assert_eq!((ir.verify(), allocation.check(&ir)), (Ok(()), Ok(())));
        (ir, allocation)
    }

    #[test]
    fn a_wrong_fault_map_is_caught() {
        let (ir, mut allocation) = region();
        allocation.unsaved[0].1 = Location::Register(Register(13));
        assert!(allocation.check(&ir).unwrap_err().starts_with("%3: Variable(1)"));
    }

    #[test]
    fn every_lost_move_is_caught() {
        let moves =
            region().1.steps.into_iter().enumerate().filter(|(_, step)| matches!(step, Step::Move { .. }));
        let caught = moves.map(|(index, _)| {
            let (ir, mut allocation) = region();
            allocation.steps.remove(index);
            allocation.blocks[0].end -= 1;
            allocation.check(&ir).is_err()
        });
        assert_eq!(caught.collect::<Vec<_>>(), [true; 3]);
    }
}
