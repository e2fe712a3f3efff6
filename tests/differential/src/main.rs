//! The differential tester's command line.

use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use orrery_differential::{A32, A64, Error, Mips, Plan, T32, Target, replay, run};

const EXAMPLES: &str = "\
Examples:
  orrery-differential                 a quick slice of every target, which reaches every row
  orrery-differential --full          1,000 inputs a row and 10 million instructions a target
  orrery-differential a64 --seed 7 --rows
  orrery-differential a64 --case 'pc=18001f60 @18001f60=8b020020 x1=1 x2=2'

It needs qemu-user. The exit status is 1 for a difference or a row with too few inputs, and 2 if it
could not run.";

#[derive(Clone, Copy, ValueEnum)]
enum Name {
    /// A Cortex-A53
    A64,
    /// Its A32, against QEMU's `max`
    A32,
    /// Its T32, likewise
    T32,
    /// A little-endian 5KEf
    Mips64el,
    /// A big-endian 5KEf
    Mips64,
    /// The 5KEf in a 32-bit program with Status.FR clear, against QEMU's 24Kf
    O32,
}

/// Runs random instructions under QEMU, the interpreter and the JIT, and compares all state.
#[derive(Parser)]
#[command(name = "orrery-differential", after_help = EXAMPLES)]
struct Arguments {
    /// All of them by default
    targets: Vec<Name>,
    /// Compare each row on 1,000 inputs, and 10 million instructions in all
    #[arg(long)]
    full: bool,
    #[arg(long, default_value_t = Plan::QUICK.seed)]
    seed: u64,
    /// Compare at least this many instructions
    #[arg(long, value_name = "N")]
    instructions: Option<u64>,
    /// Stop after this many failures
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..))]
    max_failures: u16,
    /// List how many inputs each row had
    #[arg(long)]
    rows: bool,
    /// Only list what is kept out of the comparison, and why
    #[arg(long)]
    rules: bool,
    /// Only run this case, as a failure printed it
    #[arg(long, value_name = "LINE", requires = "targets")]
    case: Option<String>,
}

/// Returns whether the target passed.
fn test(target: impl Target, arguments: &Arguments) -> Result<bool, Error> {
    if arguments.rules {
        let mut reasons: Vec<_> = target.rules().iter().map(|rule| rule.reason).collect();
        reasons.dedup();
        reasons.iter().for_each(|reason| println!("{}: {reason}", target.name()));
        return Ok(true);
    }
    if let Some(line) = &arguments.case {
        let failure = replay(target, line)?;
        println!("{}", failure.as_deref().unwrap_or("All three agree."));
        return Ok(failure.is_none());
    }
    let plan = if arguments.full { Plan::FULL } else { Plan::QUICK };
    let instructions = arguments.instructions.unwrap_or(plan.instructions);
    let max_failures = arguments.max_failures.into();
    let report = run(target, Plan { seed: arguments.seed, instructions, max_failures, ..plan })?;
    if arguments.rows {
        report.rows().for_each(|row| println!("{row}"));
    }
    println!("{report}");
    Ok(report.passed())
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let names = if arguments.targets.is_empty() { Name::value_variants() } else { &arguments.targets };
    let passed = names.iter().try_fold(true, |passed, name| {
        let result = match name {
            Name::A64 => test(A64, &arguments),
            Name::A32 => test(A32, &arguments),
            Name::T32 => test(T32, &arguments),
            Name::Mips64el => test(Mips::Little, &arguments),
            Name::Mips64 => test(Mips::Big, &arguments),
            Name::O32 => test(Mips::O32, &arguments),
        };
        result.map(|this| passed && this)
    });
    passed.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::from(2)
        },
        |passed| ExitCode::from(u8::from(!passed)),
    )
}
