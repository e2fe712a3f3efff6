//! Builds a case while running it: whenever execution arrives at an empty place, an instruction is
//! drawn for that place, aimed at the case's own addresses, and kept if the referee allows it.

use std::collections::BTreeMap;

use orrery_isa::table::{Field, Pattern};
use orrery_isa::{Class, Encoding, Guest, Slot, SlotSet};

use crate::case::{Case, State};
use crate::layout::{DATA, DATA_BYTES, IMAGE, code_address, code_places, place_bytes};
use crate::referee::{Checkpoint, ENDLESS, Miss, Referee, Verdict};
use crate::rule::Executed;
use crate::values::Values;
use crate::{Error, Target};

const MAX_LENGTH: u64 = 40;
/// Draws of a row's fields before the row is given up.
const TRIES: usize = 6;

/// The stuff of most programs, which uniform draws from a table would drown in vector instructions.
const EVERYDAY: [Class; 7] =
    [Class::Alu, Class::Alu, Class::Alu, Class::Shift, Class::Load, Class::Store, Class::Branch];

/// Something to turn until an instruction's address is the one wanted.
#[derive(Clone, Copy)]
enum Knob {
    /// The starting value of a general register that nothing has used yet.
    Register(u8),
    Field(Field),
}

pub(crate) struct Generator<T: Target> {
    referee: Referee<T>,
    values: Values,
    /// The fixed bits and the fields of each row.
    rows: Vec<(Pattern, Vec<Field>)>,
    by_class: BTreeMap<Class, Vec<usize>>,
    /// The slots that the case has read or written so far.
    used: SlotSet,
    /// Cleared once the case has tried a loop in vain, which is slow to find out.
    may_loop: bool,
}

impl<T: Target> Generator<T> {
    pub(crate) fn new(target: T, seed: u64) -> Result<Self, Error> {
        let (mut rows, mut by_class) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for (index, (_, row)) in T::table().rows().enumerate() {
            let pattern = row.form.pattern;
            rows.push((
                pattern,
                pattern.letters().map(|letter| pattern.field(&letter.to_string())).collect(),
            ));
            by_class.entry(row.class).or_default().push(index);
        }
        Ok(Self {
            referee: Referee::new(target)?,
            values: Values::new(seed),
            rows,
            by_class,
            used: 0,
            may_loop: true,
        })
    }

    /// A new case and what it runs. It favours the `wanted` rows.
    pub(crate) fn case(&mut self, wanted: &[usize]) -> (Case, &[Executed]) {
        self.values.begin_case();
        // Short cases show each instruction's flags, and long ones give the JIT something to get wrong.
        let longest = self.values.pick(&[3, MAX_LENGTH, MAX_LENGTH]);
        let (length, everyday) = (1 + self.values.below(longest), self.values.below(4));
        let start = self.start(length);
        self.referee.begin(Case::empty::<T>(start));
        (self.used, self.may_loop) = (0, true);

        let mut store = None;
        let finished = (0..length).any(|_| {
            // The slot of a branch into an endless loop can only be left empty.
            if !self.may_loop && self.referee.runner.cpu().registers().after_delay.is_some() {
                return true;
            }
            let may_end = self.values.one_in(3 * length);
            let follow_up = store.take_if(|_| self.values.one_in(2));
            let rare =
                self.values.one_in(64).then(|| self.values.pick(self.referee.runner.target.rare_words()));
            let row = self.row(wanted, everyday);
            (0..TRIES).find_map(|_| {
                let word = match follow_up.or(rare) {
                    Some((fixed, free)) => fixed | self.values.bits() as u32 & free,
                    None => self.word_of(row),
                };
                let verdict = self.append(word, may_end)?;
                store = T::matching_store(self.referee.trace.last()?.word).or(store);
                Some(verdict)
            }) == Some(Verdict::Ends)
        });
        // A case has to end in a signal anyway, so an instruction that raises one comes free.
        if !finished {
            let row = self.row(wanted, 0);
            let word = self.word_of(row);
            let [one, other] = [(); 2].map(|()| 1 << self.values.below(32));
            let noise = self.values.bits() as u32;
            let word = self.values.pick(&[word, word, word ^ one, word ^ one, word ^ one ^ other, noise]);
            self.append(word, true);
        }
        (self.referee.case.clone(), &self.referee.trace)
    }

    fn start(&mut self, length: u64) -> State {
        let (values, mut registers) = (&mut self.values, Vec::new());
        for bank in &self.referee.runner.banks {
            let first = registers.len();
            for _ in bank.numbers.clone() {
                let copy =
                    (registers.len() > first && values.one_in(4)).then(|| values.pick(&registers[first..]));
                let value = if let Some(copy) = copy { values.relative(copy) } else { (bank.draw)(values) };
                registers.push(value & bank.mask());
            }
        }
        let mut data = [0; DATA_BYTES];
        data.as_chunks_mut().0.fill_with(|| values.vector().to_le_bytes());
        let room = code_places::<T>() - (length as usize + 4) * 4 / place_bytes::<T>();
        State { pc: code_address::<T>(values.below(room as u64) as usize), registers, data }
    }

    /// `everyday` is how many draws in four are of everyday instructions.
    fn row(&mut self, wanted: &[usize], everyday: u64) -> usize {
        let class = (self.values.below(4) < everyday).then(|| self.values.pick(&EVERYDAY));
        match class.and_then(|class| self.by_class.get(&class)) {
            Some(rows) => self.values.pick(rows),
            None if !wanted.is_empty() && self.values.one_in(2) => self.values.pick(wanted),
            None => self.values.below(self.rows.len() as u64) as usize,
        }
    }

    /// It may be one that the row's guard refuses.
    fn word_of(&mut self, row: usize) -> u32 {
        let (pattern, fields) = &self.rows[row];
        let word = pattern.blank() | self.values.sometimes(2, pattern.mask_of(b'-').into()) as u32;
        let word = fields.iter().fold(word, |word, field| field.insert(word, self.values.field(field.width)));
        let always = T::unconditional(word);
        if always == word || self.values.one_in(4) { word } else { always }
    }

    /// Tries `word` at the next place, and leaves all as it was if that does not work out.
    fn append(&mut self, word: u32, may_end: bool) -> Option<Verdict> {
        let (index, mut checkpoint) = (self.referee.position()?, self.referee.checkpoint());
        let code = self.referee.case.code.clone();
        if !self.referee.has_room(index, word) {
            return None;
        }
        let (start, steps) = (self.referee.case.start.registers.clone(), self.referee.trace.len());
        let (mut verdict, mut miss) = self.attempt(index, word, &checkpoint);
        let as_drawn = checkpoint.registers.clone();
        if let Some(first) = miss.filter(|_| !may_end || self.values.one_in(2) || verdict != Verdict::Ends) {
            let word = self.aim(index, word, first, may_end, &mut checkpoint).unwrap_or(word);
            (verdict, miss) = self.attempt(index, word, &checkpoint);
        }
        // A branch backwards runs instructions that are already there.
        let loops = verdict == Verdict::Continues && miss.is_none() && !self.is_at_empty_place();
        if loops && !self.may_loop {
            verdict = Verdict::Excluded(ENDLESS);
        }
        while verdict == Verdict::Continues && !self.is_at_empty_place() {
            verdict = self.referee.step().0;
        }
        if loops && matches!(verdict, Verdict::Excluded(_)) {
            self.may_loop = false;
        }
        if verdict == Verdict::Continues && miss.is_none()
            || may_end && !matches!(verdict, Verdict::Excluded(_))
        {
            self.used |= self.referee.trace[steps..].iter().fold(0, |used, step| used | self.uses(step));
            return Some(verdict);
        }
        checkpoint.registers = as_drawn;
        self.referee.restore(&checkpoint);
        self.referee.set_code(code);
        self.referee.case.start.registers = start;
        None
    }

    fn is_at_empty_place(&self) -> bool {
        self.referee.position().is_some_and(|index| self.referee.case.code[index] == T::TRAP)
    }

    fn attempt(&mut self, index: usize, word: u32, checkpoint: &Checkpoint) -> (Verdict, Option<Miss>) {
        self.referee.restore(checkpoint);
        self.referee.place(index, word);
        self.referee.step()
    }

    /// A summary ends where an instruction hands over to the interpreter, so then any field counts.
    fn uses(&self, step: &Executed) -> SlotSet {
        let fields = step.row.iter().filter(|_| step.summary.stops).flat_map(|(row, _)| &self.rows[*row].1);
        let named =
            fields.fold(0, |named, field| named | Slot(field.extract(step.word).value as u8 % 32).bit());
        named | step.summary.reads | step.summary.writes
    }

    /// Turns a knob so that the instruction's address lands in the case. Returns the word to use.
    fn aim(
        &mut self,
        index: usize,
        word: u32,
        miss: Miss,
        may_end: bool,
        at: &mut Checkpoint,
    ) -> Option<u32> {
        let goal = self.goal(index, miss, may_end);
        let (Miss::Data(address) | Miss::Branch(address)) = miss;
        let Executed { row, summary, .. } = self.referee.describe(word);
        let numbers = self.referee.runner.banks[0].numbers.clone();
        let unused = numbers.filter(|&number| summary.reads & !self.used & Slot(number).bit() != 0);
        let mut knobs: Vec<Knob> = unused.map(Knob::Register).collect();
        let offset =
            self.rows[row?.0].1.iter().filter(|field| field.width > 5).max_by_key(|field| field.width);
        knobs.extend(offset.copied().map(Knob::Field));

        for knob in knobs {
            // Addresses are linear in their knobs, so one notch shows how far to turn.
            let nudged = self.turn(knob, 1, word, at);
            let moved = self.attempt(index, nudged, at).1;
            self.turn(knob, -1, nudged, at);
            let Some(Miss::Data(moved) | Miss::Branch(moved)) = moved else { continue };
            let Some(notches) =
                (goal.wrapping_sub(address) as i64).checked_div(moved.wrapping_sub(address) as i64)
            else {
                continue;
            };
            return Some(self.turn(knob, notches, word, at));
        }
        None
    }

    fn goal(&mut self, index: usize, miss: Miss, may_end: bool) -> u64 {
        let alignment: u64 = self.values.pick(&[1, 2, 4, 8, 8, 16, 16, 16]);
        let bit = u64::from(T::ENCODING == Encoding::Compact);
        match miss {
            _ if may_end && self.values.one_in(4) => self.values.below(IMAGE.start) & !(alignment - 1),
            Miss::Data(_) => DATA.start + (self.values.below(DATA_BYTES as u64) & !(alignment - 1)),
            Miss::Branch(_) if self.values.one_in(3) => {
                code_address::<T>(index) - place_bytes::<T>() as u64 * self.values.below(8) + bit
            }
            Miss::Branch(_) => code_address::<T>(index) + 4 + 4 * self.values.below(4) + bit,
        }
    }

    fn turn(&mut self, knob: Knob, notches: i64, word: u32, at: &mut Checkpoint) -> u32 {
        match knob {
            Knob::Field(field) => {
                field.insert(word, u64::from(field.extract(word).value).wrapping_add_signed(notches))
            }
            Knob::Register(number) => {
                let Referee { runner, case, .. } = &mut self.referee;
                let (set, mask) = (runner.banks[0].set, runner.banks[0].mask());
                let value = &mut case.start.registers[usize::from(number - runner.banks[0].numbers.start)];
                *value = value.wrapping_add_signed(notches.into()) & mask;
                set(runner.cpu_mut(), number, *value);
                at.registers[Slot(number)] = runner.cpu().registers()[Slot(number)];
                word
            }
        }
    }
}
