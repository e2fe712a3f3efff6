//! Counts the inputs on which each row has been compared.

use orrery_isa::SlotSet;

use crate::Target;
use crate::rule::Executed;

pub(crate) struct RowCoverage {
    pub(crate) syntax: &'static str,
    pub(crate) inputs: u64,
    /// Why the row is never compared.
    pub(crate) exemption: Option<&'static str>,
}

#[derive(Default)]
pub(crate) struct Coverage {
    pub(crate) rows: Vec<RowCoverage>,
    pub(crate) cases: u64,
    pub(crate) instructions: u64,
    pub(crate) undefined_words: u64,
}

impl Coverage {
    pub(crate) fn new<T: Target>(target: T) -> Self {
        let rules = target.rules();
        let rows = T::table().rows().map(|(_, row)| {
            let exemption = rules.iter().find(|rule| rule.covers(row.form.pattern)).map(|rule| rule.reason);
            RowCoverage { syntax: row.form.syntax, inputs: 0, exemption }
        });
        Self { rows: rows.collect(), ..Self::default() }
    }

    /// An instruction whose results are all overwritten before anything reads them is not an input,
    /// nor is one that may have been skipped.
    pub(crate) fn add(&mut self, trace: &[Executed]) {
        self.cases += 1;
        self.instructions += trace.len() as u64;
        let mut live = SlotSet::MAX;
        for Executed { row, summary, .. } in trace.iter().rev() {
            match row {
                None => self.undefined_words += 1,
                Some((row, _)) if summary.writes == 0 || summary.writes & live != 0 => {
                    self.rows[*row].inputs += u64::from(!summary.is_conditional);
                    live = live & !summary.writes | summary.reads;
                }
                Some(_) => {}
            }
        }
    }

    /// The rows that have had fewer than `inputs`, and should have had more.
    pub(crate) fn short_of(&self, inputs: u64) -> Vec<usize> {
        let short =
            self.rows.iter().enumerate().filter(|(_, row)| row.exemption.is_none() && row.inputs < inputs);
        short.map(|(index, _)| index).collect()
    }
}
