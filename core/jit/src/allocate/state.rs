//! Where each value and variable is, at one point of the code.

use orrery_isa::SlotSet;
use smallvec::SmallVec;

use super::{Location, Register, RegisterSet};
use crate::ir::{Value, Variable};

#[derive(Clone)]
pub(super) struct State {
    registers: [Value; RegisterSet::BITS as usize],
    /// For each register, the variables that have its value.
    holders: [SlotSet; RegisterSet::BITS as usize],
    occupied: RegisterSet,
    variables: [Value; Variable::COUNT],
    /// The variables whose value has a name here. The others are only in their homes.
    known: SlotSet,
    /// Those that still have the value with which they entered the tree, not yet read.
    unnamed: SlotSet,
    /// Those whose home is out of date.
    dirty: SlotSet,
    spills: SmallVec<[Value; 8]>,
}

impl State {
    pub(super) fn new() -> Self {
        let (registers, variables) = ([Value::NONE; _], [Value::NONE; _]);
        Self {
            registers,
            holders: [0; _],
            occupied: 0,
            variables,
            known: 0,
            unnamed: SlotSet::MAX,
            dirty: 0,
            spills: SmallVec::new(),
        }
    }

    pub(super) fn occupied(&self) -> RegisterSet {
        self.occupied
    }

    pub(super) fn dirty(&self) -> SlotSet {
        self.dirty
    }

    pub(super) fn unnamed(&self) -> SlotSet {
        self.unnamed
    }

    pub(super) fn value_in(&self, register: Register) -> Value {
        self.registers[register.index()]
    }

    pub(super) fn value_of(&self, variable: Variable) -> Value {
        self.variables[variable.index()]
    }

    pub(super) fn register_of(&self, value: Value) -> Option<Register> {
        if value == Value::NONE || value.constant().is_some() {
            return None;
        }
        Register::each(self.occupied).find(|&register| self.value_in(register) == value)
    }

    pub(super) fn variables_in(&self, register: Register) -> SlotSet {
        self.holders[register.index()]
    }

    /// The best place from which to read `value`.
    pub(super) fn location_of(&self, value: Value) -> Location {
        if value == Value::NONE {
            return Location::Nowhere;
        }
        let home =
            || Variable::each(self.known & !self.dirty).find(|&variable| self.value_of(variable) == value);
        let spill = || self.spills.iter().position(|&spilled| spilled == value);
        (value.constant().map(Location::Constant))
            .or_else(|| self.register_of(value).map(Location::Register))
            .or_else(|| spill().map(|slot| Location::Spill(slot as u16)))
            .or_else(|| home().map(Location::Home))
            .unwrap_or(Location::Nowhere)
    }

    pub(super) fn list_unsaved(&self, list: &mut Vec<(Variable, Location)>) {
        let mut left = self.dirty;
        for register in Register::each(self.occupied) {
            let here = self.variables_in(register) & left;
            list.extend(Variable::each(here).map(|variable| (variable, Location::Register(register))));
            left &= !here;
        }
        list.extend(
            Variable::each(left).map(|variable| (variable, self.location_of(self.value_of(variable)))),
        );
    }

    /// The register has been loaded with a value that variables may already have.
    pub(super) fn reload(&mut self, register: Register, value: Value) {
        self.overwrite(register, value);
        let holders = Variable::each(self.known).filter(|&variable| self.value_of(variable) == value);
        self.holders[register.index()] = holders.fold(0, |set, variable| set | variable.bit());
    }

    pub(super) fn overwrite(&mut self, register: Register, value: Value) {
        self.registers[register.index()] = value;
        self.holders[register.index()] = 0;
        self.occupied =
            self.occupied & !register.bit() | if value == Value::NONE { 0 } else { register.bit() };
    }

    /// The variable has entered the tree in `register`.
    pub(super) fn bring_in(&mut self, variable: Variable, register: Register, dirty: bool) {
        self.overwrite(register, Value::incoming(variable));
        self.holders[register.index()] = variable.bit();
        self.variables[variable.index()] = Value::incoming(variable);
        self.known |= variable.bit();
        self.dirty |= if dirty { variable.bit() } else { 0 };
    }

    /// What the variable holds is called `value` from now on.
    pub(super) fn name(&mut self, variable: Variable, value: Value) {
        if let Some(register) = self.register_of(self.value_of(variable)) {
            self.registers[register.index()] = value;
        }
        self.variables[variable.index()] = value;
        self.known |= variable.bit();
        self.unnamed &= !variable.bit();
    }

    pub(super) fn assign(&mut self, variable: Variable, value: Value) {
        if let Some(old) = self.register_of(self.value_of(variable)) {
            self.holders[old.index()] &= !variable.bit();
        }
        if let Some(new) = self.register_of(value) {
            self.holders[new.index()] |= variable.bit();
        }
        self.variables[variable.index()] = value;
        self.known |= variable.bit();
        self.unnamed &= !variable.bit();
        self.dirty |= variable.bit();
    }

    pub(super) fn mark_saved(&mut self, variable: Variable) {
        self.dirty &= !variable.bit();
    }

    pub(super) fn spill(&mut self, value: Value) -> u16 {
        self.spills.push(value);
        self.spills.len() as u16 - 1
    }
}
