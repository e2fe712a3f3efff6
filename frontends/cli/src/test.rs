//! `orrery test`.

use std::io::{self, Write};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::{ArgGroup, Args};
use indicatif::{ProgressBar, ProgressStyle};
use orrery_api::{Options, Size, check_writable, write_file};
use orrery_runner::{Limits, Report, Settings, Test, Verdict, report};

use crate::arguments::{EngineName, cores, count, seconds, setting};
use crate::ending::Ending;

#[derive(Args)]
#[command(args_override_self = true, group = ArgGroup::new("graded"))]
pub(crate) struct TestOptions {
    /// Programs, suites in RON, and folders of either
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Run only the cases whose names contain this; may be repeated
    #[arg(long, value_name = "TEXT")]
    filter: Vec<String>,
    /// Leave out the cases whose names contain this; may be repeated
    #[arg(long, value_name = "TEXT")]
    exclude: Vec<String>,
    /// Name the cases without running them
    #[arg(long)]
    list: bool,
    /// How many cases run at once [default: one for each of the host's cores]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// Show each case that passes too, and when grading, why each fails
    #[arg(long, short)]
    verbose: bool,

    /// Run one suite on each file or folder in this folder
    #[arg(long, help_heading = "Grading", group = "graded", value_name = "FOLDER")]
    submissions: Option<PathBuf>,
    /// Run one suite on this file or folder
    #[arg(long, help_heading = "Grading", group = "graded", value_name = "PATH")]
    submission: Option<PathBuf>,
    /// Write a row of points for each submission
    #[arg(long, help_heading = "Grading", requires = "graded", value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write Gradescope's results.json; with --submissions, a folder of them
    #[arg(long, help_heading = "Grading", requires = "graded", value_name = "PATH")]
    gradescope: Option<PathBuf>,

    /// A board's name or FILE.ron
    #[arg(long, help_heading = "For every case")]
    board: Option<String>,
    /// fast, a model's name or FILE.ron
    #[arg(long, help_heading = "For every case")]
    timing: Option<String>,
    /// Override a setting of the board or its timing
    #[arg(long, help_heading = "For every case", value_name = "KEY=VALUE", value_parser = setting)]
    set: Vec<(String, String)>,
    /// How to execute; no guest can tell the difference
    #[arg(long, help_heading = "For every case", default_value = "jit")]
    engine: EngineName,
    /// The amount of RAM, such as 512M
    #[arg(long, help_heading = "For every case", value_name = "SIZE")]
    memory: Option<Size>,
    /// How many cores, up to 8 on virt
    #[arg(long, help_heading = "For every case", value_name = "N")]
    cpus: Option<usize>,
    /// Stop after this many instructions [default: none, or 100_000_000 when grading]
    #[arg(long, help_heading = "For every case", value_name = "N", value_parser = count)]
    max_instructions: Option<u64>,
    /// Stop after this many cycles
    #[arg(long, help_heading = "For every case", value_name = "N", value_parser = count)]
    max_cycles: Option<u64>,
    /// Stop after this much output [default: 1M]
    #[arg(long, help_heading = "For every case", value_name = "SIZE")]
    max_output: Option<Size>,
    /// Stop after this much of the host's time [default: 60, or 10 when grading]
    #[arg(long, help_heading = "For every case", value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,

    /// Write JUnit XML
    #[arg(long, help_heading = "Reports", value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write TAP; /dev/stdout takes the place of the usual text
    #[arg(long, help_heading = "Reports", value_name = "FILE")]
    tap: Option<PathBuf>,
    /// Write JSON
    #[arg(long, help_heading = "Reports", value_name = "FILE")]
    json: Option<PathBuf>,
    /// Where each failure leaves its recording
    #[arg(long, help_heading = "Reports", value_name = "FOLDER", default_value = "orrery-failures")]
    recordings: PathBuf,
    /// Leave no recordings
    #[arg(long, help_heading = "Reports", conflicts_with = "recordings")]
    no_recordings: bool,
}

type Format = fn(&[Report]) -> String;

pub(crate) fn test(options: &TestOptions) -> Result<Ending, Ending> {
    let (started, tests) = (Instant::now(), options.tests()?);
    if options.list {
        let titles: String = tests.iter().map(|test| test.title() + "\n").collect();
        return io::stdout()
            .write_all(titles.as_bytes())
            .map(|()| Ending::Exit(0))
            .map_err(Ending::from_output_error);
    }
    let formats: [(_, Format); 4] = [
        (&options.junit, report::junit),
        (&options.tap, report::tap),
        (&options.json, report::json),
        (&options.csv, report::csv),
    ];
    let files: Vec<_> =
        formats.into_iter().filter_map(|(path, format)| Some((path.as_deref()?, format))).collect();
    // A path that cannot be written should not come to light only after a long run.
    files.iter().try_for_each(|(path, _)| check_writable(path))?;
    options.prepare_gradescope()?;

    let is_piped = files.iter().any(|(path, _)| *path == Path::new("/dev/stdout"));
    let mut out: Box<dyn Write> = if is_piped { Box::new(io::stderr()) } else { Box::new(io::stdout()) };
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {msg}").expect("the template is right");
    let (bar, mut failures) = (ProgressBar::new(tests.len() as u64).with_style(style), 0);
    let jobs = options.jobs.or(std::thread::available_parallelism().ok()).unwrap_or(NonZero::<usize>::MIN);
    let reports = orrery_runner::run(tests, &options.settings(), jobs, |report| {
        failures += usize::from(report.verdict.is_failure());
        if options.verbose || report.verdict != Verdict::Pass && !options.is_grading() {
            // The reports are still worth writing if this cannot be.
            _ = bar.suspend(|| out.write_all(describe(report).as_bytes()));
        }
        bar.set_message(format!("{failures} failed"));
        bar.inc(1);
    });
    bar.finish_and_clear();

    let write = |path: &Path, text: String| write_file(path, |file| file.write_all(text.as_bytes()));
    files.into_iter().try_for_each(|(path, format)| write(path, format(&reports)))?;
    for grade in report::grades(&reports).filter(|_| options.is_grading()) {
        _ = writeln!(out, "{:>6} / {}  {}", grade.score(), grade.possible(), grade.submission());
        match (&options.gradescope, &options.submissions) {
            (Some(folder), Some(_)) => {
                write(&folder.join(format!("{}.json", grade.submission())), grade.gradescope())?
            }
            (Some(file), None) => write(file, grade.gradescope())?,
            (None, _) => {}
        }
    }
    let counts = report::tally(&reports).into_iter().filter(|&(_, count)| count != 0);
    let counts: Vec<_> = counts.map(|(verdict, count)| format!("{count} {verdict}")).collect();
    writeln!(out, "{} in {:.2} s", counts.join(", "), started.elapsed().as_secs_f64())
        .map_err(Ending::from_output_error)?;
    Ok(Ending::Exit((failures != 0 && !options.is_grading()).into()))
}

fn describe(report: &Report) -> String {
    let details: String = report.details().lines().map(|line| format!("       {line}\n")).collect();
    format!(
        "{:<6} {} (cycles: {})\n{details}",
        report.verdict.to_string().to_uppercase(),
        report.title(),
        report.cycles
    )
}

impl TestOptions {
    fn is_grading(&self) -> bool {
        self.submissions.is_some() || self.submission.is_some()
    }

    fn tests(&self) -> Result<Vec<Test>, Ending> {
        let mut submissions: Vec<_> =
            self.submission.iter().map(|path| orrery_runner::submission(path)).collect::<Result<_, _>>()?;
        if let Some(folder) = &self.submissions {
            submissions = orrery_runner::submissions_in(folder)?;
        }
        let found = match &self.paths[..] {
            [suite] if self.is_grading() => vec![orrery_runner::find_submissions(suite, &submissions)?],
            _ if self.is_grading() => {
                return Err(Ending::Error("submissions are graded by one suite".into()));
            }
            paths => paths.iter().map(|path| orrery_runner::find(path)).collect::<Result<_, _>>()?,
        };
        let is_chosen = |test: &Test| {
            let title = test.title();
            let is_among = |parts: &[String]| parts.iter().any(|part| title.contains(part));
            (self.filter.is_empty() || is_among(&self.filter)) && !is_among(&self.exclude)
        };
        let tests: Vec<_> = found.into_iter().flatten().filter(is_chosen).collect();
        if tests.is_empty() {
            Err(Ending::Error("the filters leave no case to run".into()))
        } else {
            Ok(tests)
        }
    }

    fn prepare_gradescope(&self) -> Result<(), Ending> {
        match (&self.gradescope, &self.submissions) {
            (Some(folder), Some(_)) => std::fs::create_dir_all(folder).map_err(|cause| {
                Ending::Error(format!("{}: cannot be made a folder: {cause}", folder.display()))
            }),
            (file, _) => Ok(file.as_deref().map_or(Ok(()), check_writable)?),
        }
    }

    fn settings(&self) -> Settings {
        Settings {
            board: self.board.clone(),
            timing: self.timing.clone(),
            set: self.cpus.map(cores).into_iter().chain(self.set.clone()).collect(),
            limits: Limits {
                instructions: self.max_instructions,
                cycles: self.max_cycles,
                seconds: self.timeout.map(|timeout| timeout.as_secs_f64()),
                output: self.max_output,
                memory: self.memory,
            },
            options: Options { engine: self.engine.into(), ..Options::default() },
            recordings: Some(self.recordings.clone()).filter(|_| !self.no_recordings),
        }
    }
}

impl From<orrery_runner::Error> for Ending {
    fn from(error: orrery_runner::Error) -> Self {
        Self::Error(error.to_string())
    }
}
