//! Divides the host's time among the engines by sampling, since reading a clock at each crossing
//! would cost more than the crossing.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use orrery_jit::{Activity, Beacon};

const PERIOD: Duration = Duration::from_millis(1);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct HostTimes {
    pub generated_code: Duration,
    /// Rust that generated code calls.
    pub helpers: Duration,
    pub compiler: Duration,
    /// With the run loop and the devices.
    pub interpreter: Duration,
}

/// Its thread ends soon after it is dropped.
pub(crate) struct Stopwatch(Arc<Mutex<HostTimes>>);

impl Stopwatch {
    pub(crate) fn start(beacon: Beacon) -> std::io::Result<Self> {
        let times = Arc::new(Mutex::new(HostTimes::default()));
        let (shared, mut last) = (Arc::downgrade(&times), Instant::now());
        std::thread::Builder::new().spawn(move || {
            while let Some(times) = shared.upgrade() {
                std::thread::sleep(PERIOD);
                let elapsed = last.elapsed();
                last += elapsed;
                let Ok(mut times) = times.lock() else { return };
                match beacon.read() {
                    Activity::GeneratedCode => times.generated_code += elapsed,
                    Activity::Helper => times.helpers += elapsed,
                    Activity::Compiler => times.compiler += elapsed,
                    Activity::Interpreter => times.interpreter += elapsed,
                    Activity::Other => {}
                }
            }
        })?;
        Ok(Self(times))
    }

    pub(crate) fn read(&self) -> HostTimes {
        self.0.lock().map(|times| *times).unwrap_or_default()
    }
}
