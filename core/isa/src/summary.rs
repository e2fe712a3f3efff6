//! What an instruction reads, writes and branches to, found by running its semantics on unknowns.

use std::marker::PhantomData;

use orrery_memory::AccessKind;

use crate::table::RowId;
use crate::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flow {
    pub branch: Branch,
    /// Whether it is taken, if that is always the same.
    pub taken: Option<bool>,
    pub target: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    pub reads: SlotSet,
    pub writes: SlotSet,
    pub flow: Option<Flow>,
    /// It is a system instruction or always raises, so only the interpreter runs it.
    pub stops: bool,
    /// It has a [condition](Guest::condition) that may fail.
    pub is_conditional: bool,
    /// It does more than compute and set [`Slot`]s.
    pub has_effects: bool,
}

/// What a [`Summariser`] may assume about registers and memory, and learns. `()` knows nothing.
pub trait Knowledge: Default + 'static {
    fn get(&self, _: Slot) -> Option<u64> {
        None
    }

    fn set(&mut self, _: Slot, _: Option<u64>) {}

    /// The bytes, as a little-endian number.
    fn load(&mut self, _address: u64, _: Size) -> Option<u64> {
        None
    }

    fn store(&mut self, _address: u64, _: Size, _: Option<u64>) {}
}

impl Knowledge for () {}

pub struct Summariser<G: Guest, K: Knowledge = ()> {
    pub known: K,
    semantics: Vec<Semantics<Self>>,
    pc: u64,
    mode: Mode,
    summary: Summary,
    guest: PhantomData<fn() -> G>,
}

impl<G: Guest, K: Knowledge> Default for Summariser<G, K> {
    fn default() -> Self {
        let (summary, mode) = (Summary::default(), G::PERMISSIVE_MODE);
        Self { known: K::default(), semantics: G::semantics(), pc: 0, mode, summary, guest: PhantomData }
    }
}

impl<G: Guest, K: Knowledge> Summariser<G, K> {
    pub fn summarise(&mut self, row: RowId, word: u32, pc: u64, mode: Mode) -> Summary {
        (self.pc, self.mode, self.summary) = (pc, mode, Summary::default());
        let passes = if mode.interworks() { G::condition(self, word) } else { Some(true) };
        self.summary.is_conditional = passes.is_none();
        let stops = passes != Some(false) && self.semantics[row.index()](self, word).is_err();
        if self.summary.is_conditional {
            self.summary.reads |= self.summary.writes;
            self.summary.flow.iter_mut().for_each(|flow| flow.taken = None);
        }
        Summary { stops, ..self.summary }
    }
}

impl<G: Guest, K: Knowledge> Ops for Summariser<G, K> {
    type Guest = G;
    type Int = Option<u64>;
    type Bool = Option<bool>;
    type Vector = ();

    fn relative(&mut self, offset: i64) -> Self::Int {
        Some(self.pc.wrapping_add_signed(offset))
    }

    fn mode(&self) -> Mode {
        self.mode
    }

    fn known(&self, value: Self::Int) -> Option<u64> {
        value
    }

    fn get(&mut self, slot: Slot) -> Self::Int {
        self.summary.reads |= slot.bit() & !self.summary.writes;
        self.known.get(slot)
    }

    fn set(&mut self, slot: Slot, value: impl Into<Self::Int>) {
        self.summary.writes |= slot.bit();
        self.known.set(slot, value.into().filter(|_| !self.summary.is_conditional));
    }

    fn get_vector(&mut self, slot: VectorSlot) {
        self.summary.reads |= slot.bit() & !self.summary.writes;
    }

    fn set_vector(&mut self, slot: VectorSlot, (): ()) {
        self.summary.writes |= slot.bit();
        self.summary.has_effects = true;
    }

    fn binary(
        &mut self,
        op: Binary,
        width: Width,
        a: impl Into<Self::Int>,
        b: impl Into<Self::Int>,
    ) -> Self::Int {
        Some(op.evaluate(width, a.into()?, b.into()?))
    }

    fn unary(&mut self, op: Unary, a: Self::Int) -> Self::Int {
        Some(op.evaluate(a?))
    }

    fn compare(
        &mut self,
        test: Condition,
        width: Width,
        a: impl Into<Self::Int>,
        b: impl Into<Self::Int>,
    ) -> Self::Bool {
        Some(test.evaluate(width, a.into()?, b.into()?))
    }

    fn not(&mut self, condition: Self::Bool) -> Self::Bool {
        Some(!condition?)
    }

    fn select(
        &mut self,
        condition: Self::Bool,
        yes: impl Into<Self::Int>,
        no: impl Into<Self::Int>,
    ) -> Self::Int {
        if condition? { yes.into() } else { no.into() }
    }

    fn load(&mut self, access: Access, address: Self::Int) -> Step<Self::Int> {
        self.summary.has_effects = true;
        let value = address.and_then(|address| self.known.load(address, access.size));
        Ok(value.map(|value| if access.signed { access.size.sign_extend(value) as u64 } else { value }))
    }

    fn store(&mut self, access: Access, address: Self::Int, value: impl Into<Self::Int>) -> Step {
        self.summary.has_effects = true;
        if let Some(address) = address {
            self.known.store(address, access.size, value.into().filter(|_| !self.summary.is_conditional));
        }
        Ok(())
    }

    fn load_vector(&mut self, _: Access, _: Self::Int) -> Step {
        self.summary.has_effects = true;
        Ok(())
    }

    fn store_vector(&mut self, _: Access, _: Self::Int, (): ()) -> Step {
        self.summary.has_effects = true;
        Ok(())
    }

    fn touch(&mut self, _: AccessKind, _: Access, _: Self::Int) -> Step {
        self.summary.has_effects = true;
        Ok(())
    }

    fn vector_constant(&mut self, _: u128) {}

    fn vector_from(&mut self, _: Self::Int) {}

    fn lane(&mut self, (): (), _: Size, _: u32) -> Self::Int {
        None
    }

    fn vector(&mut self, _: VectorOp, _: Size, (): (), (): ()) {}

    fn compute(&mut self, _: &'static Function, _: [(); 3], _: u32) {}

    fn float(&mut self, _: FloatOp, _: [(); 3]) {
        self.summary.has_effects = true;
    }

    fn float_flags(&mut self) -> Self::Int {
        None
    }

    fn set_float_flags(&mut self, _: impl Into<Self::Int>) {
        self.summary.has_effects = true;
    }

    fn branch(&mut self, branch: Branch, taken: Self::Bool, target: impl Into<Self::Int>) {
        self.summary.has_effects = true;
        self.summary.flow = Some(Flow { branch, taken, target: target.into() });
    }

    fn rarely(&mut self, condition: Self::Bool) -> bool {
        self.summary.has_effects = true;
        condition == Some(true)
    }

    fn raise(&mut self, _: G::Exception) -> Stop {
        Stop
    }

    fn system(
        &mut self,
        _: impl FnOnce(&mut G, &mut World<'_>) -> Result<u64, G::Exception>,
    ) -> Step<Self::Int> {
        Err(Stop)
    }
}
