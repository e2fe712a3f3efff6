//! Runs cases in all three ways, and says how their endings differ.

use orrery_machine::Engine;

use crate::case::{Case, Ending, cell_names};
use crate::qemu::Qemu;
use crate::runner::Runner;
use crate::{Error, Target};

const NAMES: [&str; 3] = ["qemu", "interpreter", "jit"];

/// How a case ended under each of [`NAMES`], if it did.
pub(crate) struct Endings([Option<Ending>; 3]);

impl Endings {
    pub(crate) fn agree(&self) -> bool {
        self.are_complete() && self.0.iter().all(|ending| *ending == self.0[0])
    }

    pub(crate) fn are_complete(&self) -> bool {
        self.0.iter().all(Option::is_some)
    }

    /// A line for each thing on which they disagree.
    pub(crate) fn differences(&self, target: impl Target) -> Vec<String> {
        let names: Vec<String> =
            ["signal".into(), "pc".into()].into_iter().chain(cell_names(target)).collect();
        let columns: Vec<(&str, Vec<String>)> = (NAMES.into_iter().zip(&self.0))
            .filter_map(|(name, ending)| {
                let Ending { signal, state } = ending.as_ref()?;
                let values =
                    [state.pc.into()].into_iter().chain(state.cells()).map(|value| format!("{value:x}"));
                Some((name, [format!("{signal:?}")].into_iter().chain(values).collect()))
            })
            .collect();
        let missing = NAMES.iter().zip(&self.0).filter(|(_, ending)| ending.is_none());
        let differing =
            (0..names.len()).filter(|&at| columns.iter().any(|(_, texts)| texts[at] != columns[0].1[at]));
        let describe = |at: usize| {
            let texts: Vec<String> =
                columns.iter().map(|(name, texts)| format!("{name} {}", texts[at])).collect();
            format!("{}: {}", names[at], texts.join(", "))
        };
        missing
            .map(|(name, _)| format!("{name}: the case did not end"))
            .chain(differing.map(describe))
            .collect()
    }
}

pub(crate) struct Comparer<T: Target> {
    qemu: Qemu<T>,
    interpreter: Runner<T>,
    pub(crate) jit: Runner<T>,
}

impl<T: Target> Comparer<T> {
    pub(crate) fn new(target: T) -> Result<Self, Error> {
        let runner = |engine| Runner::new(target, engine, false);
        Ok(Self {
            qemu: Qemu::new(target)?,
            interpreter: runner(Engine::Interpreter)?,
            jit: runner(Engine::Jit)?,
        })
    }

    pub(crate) fn run(&mut self, cases: &[Case]) -> Result<Vec<Endings>, Error> {
        let (theirs, ours) = self.qemu.run(cases, || {
            cases
                .iter()
                .map(|case| (self.interpreter.run_case(case), self.jit.run_case(case)))
                .collect::<Vec<_>>()
        })?;
        Ok(theirs
            .into_iter()
            .zip(ours)
            .map(|(qemu, (interpreter, jit))| Endings([qemu, interpreter, jit]))
            .collect())
    }
}
