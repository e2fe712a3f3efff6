//! Runs cases under qemu-user.

use std::fs::{self, File};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::case::{Case, Ending, State};
use crate::layout::DATA_BYTES;
use crate::target::{Bank, Frame, Signal, each_register, from_bytes, to_bytes};
use crate::{Error, Target, elf};

/// How long QEMU may go without finishing a case.
const PATIENCE: Duration = Duration::from_secs(5);

pub(crate) struct Qemu<T: Target> {
    target: T,
    frame: Frame,
    banks: Vec<Bank<T::Guest>>,
    folder: TempDir,
}

impl<T: Target> Qemu<T> {
    pub(crate) fn new(target: T) -> Result<Self, Error> {
        let folder = tempfile::tempdir()?;
        let harness = folder.path().join("harness");
        fs::write(&harness, elf::executable(target))?;
        #[cfg(unix)]
        fs::set_permissions(&harness, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        Ok(Self { target, frame: target.frame(), banks: target.banks(), folder })
    }

    /// Runs `cases`, and `meanwhile` beside them. A case that kills or hangs QEMU has no ending,
    /// and is the last in the list.
    pub(crate) fn run<R>(
        &self,
        cases: &[Case],
        meanwhile: impl FnOnce() -> R,
    ) -> Result<(Vec<Option<Ending>>, R), Error> {
        let process = self.start(cases)?;
        let result = meanwhile();
        let mut endings = self.finish(process, cases.len())?;
        if endings.len() < cases.len() {
            endings.push(None);
        }
        Ok((endings, result))
    }

    fn start(&self, cases: &[Case]) -> Result<Child, Error> {
        let (path, (program, cpu)) = (|name| self.folder.path().join(name), self.target.qemu());
        fs::write(path("cases"), cases.iter().map(|case| self.encode(case)).collect::<Vec<_>>().concat())?;
        Command::new(program)
            .args(["-cpu", cpu, "harness"])
            .current_dir(self.folder.path())
            .stdin(File::open(path("cases"))?)
            .stdout(File::create(path("endings"))?)
            .stderr(File::create(path("errors"))?)
            .spawn()
            .map_err(|source| Error::NoQemu { program, source })
    }

    fn finish(&self, mut process: Child, cases: usize) -> Result<Vec<Option<Ending>>, Error> {
        let (path, record_size) = (self.folder.path().join("endings"), self.frame.blank.len() + DATA_BYTES);
        let (mut written, mut since) = (0, Instant::now());
        while process.try_wait()?.is_none() {
            let length = fs::metadata(&path)?.len();
            if length != written {
                (written, since) = (length, Instant::now());
            }
            // A case that goes astray may loop, and may do so through the harness.
            if since.elapsed() > PATIENCE || length > ((cases + 1) * record_size) as u64 {
                process.kill()?;
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        let output = fs::read(path)?;
        let mut records = output.chunks_exact(record_size);
        // The first is from the trap with which the harness enters its handler.
        if records.next().is_none() {
            let message = String::from_utf8_lossy(&fs::read(self.folder.path().join("errors"))?).into();
            return Err(Error::Harness { program: self.target.qemu().0, message });
        }
        Ok(records.take(cases).map(|record| self.decode(record)).collect())
    }

    fn encode(&self, case: &Case) -> Vec<u8> {
        let (big_endian, mut record) = (self.target.is_big_endian(), self.frame.blank.clone());
        let places = each_register(&self.banks).map(|(bank, number)| bank.bytes_of(number));
        let pc = (self.frame.pc.clone(), u128::from(case.start.pc));
        for (place, value) in places.zip(case.start.registers.iter().copied()).chain([pc]) {
            let bytes = to_bytes(big_endian, value, place.len());
            record[place].iter_mut().zip(bytes).for_each(|(slot, byte)| *slot = byte);
        }
        [&record[..], &case.start.data, &case.code_bytes(self.target)].concat()
    }

    fn decode(&self, record: &[u8]) -> Option<Ending> {
        let read = |place| from_bytes(self.target.is_big_endian(), &record[place]);
        let signal = match read(self.frame.signal..self.frame.signal + 4) as u32 {
            4 => Signal::Illegal,
            5 => Signal::Trap,
            8 => Signal::Arithmetic,
            11 => Signal::Segmentation,
            number if number == self.frame.bus_error => Signal::Bus,
            _ => return None,
        };
        let registers = each_register(&self.banks).map(|(bank, number)| read(bank.bytes_of(number)));
        let (pc, data) = (read(self.frame.pc.clone()) as u64, *record.last_chunk()?);
        Some(Ending { signal, state: State { pc, registers: registers.collect(), data } })
    }
}
