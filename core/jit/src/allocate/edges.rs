//! Joins: agreeing on where variables are, and the moves that get them there.

use orrery_isa::SlotSet;
use smallvec::SmallVec;

use super::state::State;
use super::{Allocation, Allocator, Location, Register, RegisterSet};
use crate::ir::{Bank, BlockId, Variable};
use crate::passes::Loop;

/// Registers of each bank that a loop leaves for its temporary values.
const TEMPORARIES: u32 = 2;

/// Where variables are on entry to a join. All the others are in their homes.
#[derive(Clone, Default)]
pub(super) struct Entry {
    residents: SmallVec<[(Variable, Register); 16]>,
    variables: SlotSet,
    registers: RegisterSet,
    dirty: SlotSet,
}

impl Entry {
    fn add(&mut self, variable: Variable, register: Register, dirty: SlotSet) {
        self.residents.push((variable, register));
        self.variables |= variable.bit();
        self.registers |= register.bit();
        self.dirty |= dirty & variable.bit();
    }

    pub(super) fn state(&self) -> State {
        let mut state = State::new();
        for &(variable, register) in &self.residents {
            state.bring_in(variable, register, self.dirty & variable.bit() != 0);
        }
        state
    }
}

impl Allocation {
    /// The variables that are in registers on entry to `block`, if it is a join.
    pub(crate) fn residents(&self, block: BlockId) -> &[(Variable, Register)] {
        self.entries.get(block).and_then(Option::as_ref).map_or(&[], |entry| &entry.residents)
    }
}

impl Allocator<'_> {
    /// What the header of the innermost loop around `block` has asked for.
    fn pinned_at(&self, block: BlockId) -> Option<&Entry> {
        self.entries[self.liveness.loops[self.liveness.innermost[block]?].header].as_ref()
    }

    pub(super) fn pinned_register(&self, variable: Variable) -> Option<Register> {
        let residents = &self.pinned_at(self.block)?.residents;
        residents.iter().find(|&&(resident, _)| resident == variable).map(|&(_, register)| register)
    }

    pub(super) fn pinned_registers(&self) -> RegisterSet {
        self.pinned_at(self.block).map_or(0, |entry| entry.registers)
    }

    pub(super) fn pinned_variables(&self) -> SlotSet {
        self.pinned_at(self.block).map_or(0, |entry| entry.variables)
    }

    pub(super) fn cross_edge(&mut self, target: BlockId) {
        let entry = self.entries[target].take().unwrap_or_else(|| {
            match self.liveness.loops.iter().find(|found| found.header == target) {
                Some(found) => self.loop_entry(found),
                None => self.join_entry(target),
            }
        });
        self.save(!entry.dirty);
        let source = |variable| match self.state.location_of(self.state.value_of(variable)) {
            found @ (Location::Register(_) | Location::Constant(_)) => found,
            _ => Location::Home(variable),
        };
        let moves =
            entry.residents.iter().map(|&(variable, register)| (register, source(variable))).collect();
        self.move_in_parallel(moves);
        self.state = entry.state();
        self.entries[target] = Some(entry);
    }

    fn current_register(&self, variable: Variable) -> Option<Register> {
        self.state.register_of(self.state.value_of(variable))
    }

    fn join_entry(&self, target: BlockId) -> Entry {
        let (pinned, pinned_dirty) =
            self.pinned_at(target).map_or((0, 0), |entry| (entry.variables, entry.dirty));
        let mut entry = Entry::default();
        for variable in Variable::each(pinned).chain(Variable::each(self.liveness.live_in[target] & !pinned))
        {
            if let Some(register) =
                self.current_register(variable).filter(|register| entry.registers & register.bit() == 0)
            {
                entry.add(variable, register, self.state.dirty() | pinned_dirty);
            }
        }
        entry
    }

    fn loop_entry(&self, found: &Loop) -> Entry {
        let mut entry = Entry::default();
        for bank in [Bank::Int, Bank::Vector] {
            let registers = self.file.bank(bank);
            let room = (registers.count_ones() - TEMPORARIES) as usize;
            let chosen = found.favourites.iter().filter(|variable| variable.bank() == bank).take(room);
            // Those that are in a register stay there; the others take what is left.
            for &variable in chosen.clone() {
                if let Some(register) =
                    self.current_register(variable).filter(|register| entry.registers & register.bit() == 0)
                {
                    entry.add(variable, register, found.written);
                }
            }
            let (placed, free) = (entry.variables, registers & !entry.registers);
            for (&variable, register) in
                chosen.filter(|variable| placed & variable.bit() == 0).zip(Register::each(free))
            {
                entry.add(variable, register, found.written);
            }
        }
        entry
    }

    fn move_in_parallel(&mut self, mut moves: SmallVec<[(Register, Location); 16]>) {
        moves.retain(|&mut (to, from)| from != Location::Register(to));
        while let Some(&(first, _)) = moves.first() {
            let is_read = |register| moves.iter().any(|&(_, from)| from == Location::Register(register));
            if let Some(ready) = moves.iter().position(|&(to, _)| !is_read(to)) {
                let (to, from) = moves.swap_remove(ready);
                self.emit_move(Location::Register(to), from);
                continue;
            }
            // Only cycles are left. The scratch register breaks one, which then unwinds completely.
            let (old, scratch) =
                (Location::Register(first), Location::Register(self.file.scratch[first.bank() as usize]));
            self.emit_move(scratch, old);
            moves.iter_mut().filter(|(_, from)| *from == old).for_each(|(_, from)| *from = scratch);
        }
    }
}
