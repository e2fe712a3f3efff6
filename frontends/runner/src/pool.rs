//! Runs tests side by side.

use std::num::NonZero;
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use orrery_api::Pauser;

use crate::{Report, Settings, Test, trial};

/// How often each running machine is made to look at its limits, however little of its own time has passed.
const HEARTBEAT: Duration = Duration::from_millis(20);

/// Runs `jobs` tests at a time. `finished` hears of each as it ends; the result is in the order of `tests`.
pub fn run(
    tests: Vec<Test>,
    settings: &Settings,
    jobs: NonZero<usize>,
    mut finished: impl FnMut(&Report),
) -> Vec<Report> {
    let running: Vec<Mutex<Pauser>> = (0..jobs.get().min(tests.len())).map(|_| Mutex::default()).collect();
    let queue = Mutex::new(tests.into_iter().enumerate());
    let next = || queue.lock().expect("taking a test cannot panic").next();
    let mut reports = Vec::new();
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        for slot in &running {
            let sender = sender.clone();
            scope.spawn(move || {
                while let Some((number, test)) = next() {
                    let started = |pauser| *slot.lock().expect("pausing cannot panic") = pauser;
                    _ = sender.send((number, trial::run(&test, number + 1, settings, started)));
                }
            });
        }
        drop(sender);
        let (_until_done, done) = mpsc::channel::<()>();
        let running = &running;
        scope.spawn(move || {
            while done.recv_timeout(HEARTBEAT) == Err(RecvTimeoutError::Timeout) {
                running.iter().flat_map(Mutex::lock).for_each(|pauser| pauser.pause());
            }
        });
        reports.extend(receiver.iter().inspect(|(_, report)| finished(report)));
    });
    reports.sort_by_key(|&(number, _)| number);
    reports.into_iter().map(|(_, report)| report).collect()
}
