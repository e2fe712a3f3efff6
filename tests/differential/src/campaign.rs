//! A whole run on one target, and its report.

use std::fmt::{self, Display};

use crate::case::Case;
use crate::compare::{Comparer, Endings};
use crate::coverage::Coverage;
use crate::generate::Generator;
use crate::referee::Referee;
use crate::shrink::shrink;
use crate::{Error, Target};

/// Cases for each QEMU process.
const BATCH: usize = 2000;

/// The same plan always gives the same cases.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub seed: u64,
    /// The run goes on until it has this many instructions, and this many inputs for each row.
    pub instructions: u64,
    pub inputs_per_row: u64,
    /// Or until this many cases have failed.
    pub max_failures: usize,
}

impl Plan {
    pub const QUICK: Self = Self { seed: 1, instructions: 200_000, inputs_per_row: 20, max_failures: 10 };
    pub const FULL: Self = Self { instructions: 10_000_000, inputs_per_row: 1000, ..Self::QUICK };
}

pub struct Report {
    target: &'static str,
    inputs_per_row: u64,
    coverage: Coverage,
    jit_instructions: u64,
    failures: Vec<String>,
}

pub fn run<T: Target>(target: T, plan: Plan) -> Result<Report, Error> {
    let (mut generator, mut comparer) = (Generator::new(target, plan.seed)?, Comparer::new(target)?);
    let (mut coverage, mut failures) = (Coverage::new(target), Vec::new());
    let shortfall = |coverage: &Coverage| -> u64 {
        let short = coverage.short_of(plan.inputs_per_row);
        short.iter().map(|&row| plan.inputs_per_row - coverage.rows[row].inputs).sum()
    };
    while failures.len() < plan.max_failures {
        let (wanted, before) = (coverage.short_of(plan.inputs_per_row), shortfall(&coverage));
        let cases: Vec<Case> = (0..BATCH)
            .map(|_| {
                let (case, trace) = generator.case(&wanted);
                coverage.add(trace);
                case
            })
            .collect();
        let endings = comparer.run(&cases)?;
        failures.extend(cases.into_iter().zip(endings).filter(|(_, endings)| !endings.agree()));
        // Rows that a whole batch of trying does not reach are not going to be reached.
        let after = shortfall(&coverage);
        if coverage.instructions >= plan.instructions && (after == 0 || after == before) {
            break;
        }
    }
    let (jit_instructions, mut referee) = (comparer.jit.statistics().jit_instructions, Referee::new(target)?);
    let failures = (failures.into_iter().take(plan.max_failures))
        .map(|failure| {
            shrink(&mut comparer, &mut referee, failure)
                .map(|(case, endings)| describe(target, &case, &endings))
        })
        .collect::<Result<_, _>>()?;
    Ok(Report {
        target: target.name(),
        inputs_per_row: plan.inputs_per_row,
        coverage,
        jit_instructions,
        failures,
    })
}

/// Runs the case that a failure printed. Describes it again if it still fails.
pub fn replay<T: Target>(target: T, line: &str) -> Result<Option<String>, Error> {
    let case = Case::parse(target, line)?;
    if let Some(reason) = Referee::new(target)?.objection(&case) {
        return Err(Error::Excluded(reason));
    }
    let endings = Comparer::new(target)?.run(std::slice::from_ref(&case))?;
    Ok(endings.iter().find(|endings| !endings.agree()).map(|endings| describe(target, &case, endings)))
}

fn describe<T: Target>(target: T, case: &Case, endings: &Endings) -> String {
    let (name, listing, line) = (target.name(), case.listing::<T>(), case.line(target));
    let differences = endings.differences(target).join("\n    ");
    format!("DIFFERS {listing}\n    {differences}\n    {name} --case '{line}'")
}

impl Report {
    pub fn passed(&self) -> bool {
        self.failures.is_empty() && self.coverage.short_of(self.inputs_per_row).is_empty()
    }

    /// A line for each row of the table.
    pub fn rows(&self) -> impl Iterator<Item = String> {
        self.coverage.rows.iter().map(|row| match row.exemption {
            None => format!("{:>9}  {}", row.inputs, row.syntax),
            Some(reason) => format!("{:>9}  {}  ({reason})", "-", row.syntax),
        })
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Coverage { rows, cases, instructions, undefined_words } = &self.coverage;
        for failure in &self.failures {
            writeln!(f, "{failure}")?;
        }
        // A run that failures cut short leaves most rows short.
        for row in self.coverage.short_of(self.inputs_per_row).iter().filter(|_| self.failures.is_empty()) {
            let row = &rows[*row];
            writeln!(f, "TOO FEW INPUTS ({}) {}", row.inputs, row.syntax)?;
        }
        let compared: Vec<u64> =
            rows.iter().filter(|row| row.exemption.is_none()).map(|row| row.inputs).collect();
        write!(
            f,
            "{}: {}. {instructions} instructions ({} in generated code) in {cases} cases, with \
             {undefined_words} undefined words; {} of {} rows, on at least {} inputs each",
            self.target,
            if self.passed() { "ok" } else { "FAILED" },
            self.jit_instructions,
            compared.len(),
            rows.len(),
            compared.iter().min().unwrap_or(&0),
        )
    }
}
