//! Labels and constants.
//!
//! Instructions are encoded after everything has been read, but `1b` and a constant that is set twice mean what
//! they did at the time. So a symbol keeps all its definitions, and each use remembers how many came before it.

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::HashMap;

use smallvec::SmallVec;

use crate::expression::{Site, Value};
use crate::source::Place;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SymbolId(usize);

#[derive(Default)]
pub(crate) struct Symbol {
    pub name: String,
    pub definitions: SmallVec<[Definition; 1]>,
    pub is_global: bool,
    /// Named by `.local`, which keeps `.comm` from sharing it.
    pub is_local: bool,
    /// Gives way to another global of the same name.
    pub is_weak: bool,
    pub is_function: bool,
    /// It labels T32 code.
    pub is_thumb: bool,
    /// The expression that `.size` gave.
    pub size: Option<Box<(String, Site)>>,
}

pub(crate) struct Definition {
    sequence: u32,
    pub place: Place,
    pub meaning: Meaning,
}

pub(crate) enum Meaning {
    Label { value: Value, is_code: bool },
    Constant(Value),
    Formula(Box<Formula>),
}

/// An expression that could not be worked out where it stood.
pub(crate) struct Formula {
    pub text: String,
    pub site: Site,
    pub value: Cell<Option<Value>>,
}

/// The names of one source file and what it includes.
#[derive(Default)]
struct Unit {
    names: HashMap<String, SymbolId>,
    is_library: bool,
}

#[derive(Default)]
pub(crate) struct Symbols {
    symbols: Vec<Symbol>,
    units: Vec<Unit>,
    globals: HashMap<String, SymbolId>,
    definitions: u32,
    ignores_case: bool,
}

impl Symbols {
    pub(crate) fn new(ignores_case: bool) -> Self {
        Self { ignores_case, ..Self::default() }
    }

    fn key<'a>(&self, name: &'a str) -> Cow<'a, str> {
        if self.ignores_case { name.to_lowercase().into() } else { name.into() }
    }

    pub(crate) fn begin_unit(&mut self, is_library: bool) {
        self.units.push(Unit { names: HashMap::new(), is_library });
    }

    /// Publishes the unit's globals. Gives each that was there already, with the earlier one.
    pub(crate) fn end_unit(&mut self) -> Vec<(&Symbol, &Symbol)> {
        let mut clashes = Vec::new();
        for (name, &id) in self.units.last().iter().flat_map(|unit| &unit.names) {
            let symbol = &self.symbols[id.0];
            if !symbol.is_global || symbol.definitions.is_empty() {
                continue;
            }
            match self.globals.get(name).map(|earlier| &self.symbols[earlier.0]) {
                Some(_) if symbol.is_weak => {}
                Some(earlier) if !earlier.is_weak => clashes.push((symbol, earlier)),
                _ => _ = self.globals.insert(name.clone(), id),
            }
        }
        clashes.sort_by_key(|(symbol, _)| symbol.definitions[0].sequence);
        clashes
    }

    /// The unit that is being read, and the number of definitions so far.
    pub(crate) fn now(&self) -> (u32, u32) {
        (self.units.len() as u32 - 1, self.definitions)
    }

    /// The symbol of that name in the unit that is being read.
    pub(crate) fn declare(&mut self, name: &str) -> SymbolId {
        let (key, unit) = (self.key(name).into_owned(), self.units.len() - 1);
        *self.units[unit].names.entry(key).or_insert_with(|| {
            self.symbols.push(Symbol { name: name.into(), ..Symbol::default() });
            SymbolId(self.symbols.len() - 1)
        })
    }

    pub(crate) fn define(&mut self, id: SymbolId, place: Place, meaning: Meaning) {
        self.symbols[id.0].definitions.push(Definition { sequence: self.definitions, place, meaning });
        self.definitions += 1;
    }

    pub(crate) fn get(&mut self, id: SymbolId) -> &mut Symbol {
        &mut self.symbols[id.0]
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Symbol> {
        self.symbols.iter().filter(|symbol| !symbol.definitions.is_empty())
    }

    fn defined_in(&self, names: &HashMap<String, SymbolId>, name: &str) -> Option<&Symbol> {
        let symbol = &self.symbols[names.get(self.key(name).as_ref())?.0];
        (!symbol.definitions.is_empty()).then_some(symbol)
    }

    pub(crate) fn local(&self, name: &str, unit: u32) -> Option<&Symbol> {
        self.defined_in(&self.units[unit as usize].names, name)
    }

    pub(crate) fn global(&self, name: &str) -> Option<&Symbol> {
        self.defined_in(&self.globals, name)
    }

    /// A global, or else a symbol of any unit.
    pub(crate) fn anywhere(&self, name: &str) -> Option<&Symbol> {
        self.global(name).or_else(|| self.units.iter().find_map(|unit| self.defined_in(&unit.names, name)))
    }

    /// What a unit means by a name. The library sees `main` even where it is not global.
    pub(crate) fn visible(&self, name: &str, unit: u32) -> Option<&Symbol> {
        match self.local(name, unit) {
            Some(symbol) if symbol.is_weak => self.global(name).or(Some(symbol)),
            None if name == "main" && self.units[unit as usize].is_library => self.anywhere(name),
            local => local.or_else(|| self.global(name)),
        }
    }
}

impl Symbol {
    /// The address of a Thumb function is odd, so that a branch to it changes the instruction set.
    pub(crate) fn thumb_bit(&self) -> u64 {
        (self.is_function && self.is_thumb).into()
    }

    /// The definitions before a site, and those after it.
    pub(crate) fn around(&self, site: &Site) -> (&[Definition], &[Definition]) {
        self.definitions.split_at(self.definitions.partition_point(|it| it.sequence < site.sequence))
    }

    /// Such as `1`, which can be defined many times and is used as `1b` or `1f`.
    pub(crate) fn is_numeric(&self) -> bool {
        self.name.bytes().all(|byte| byte.is_ascii_digit())
    }
}
