//! What Arm semihosting and MIPS UHI have in common: files, the console and arguments.

use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};

use cap_std::fs::{File, OpenOptions};
use orrery_devices::board::Board;
use orrery_isa::Guest;
use orrery_machine::Hardware;
use orrery_memory::Privilege;

use crate::Folder;
use crate::load::Program;

const MAX_OPEN_FILES: usize = 256;
/// Longer reads and writes come up short, which both interfaces allow.
const MAX_TRANSFER: u64 = 16 << 20;
const MAX_STRING: usize = 64 << 10;
/// A call takes this, and a cycle for each byte that it moves, so that a limit bounds the host's work.
const CALL_CYCLES: u64 = 1000;
const INPUT_POLLS_PER_SECOND: u64 = 1000;

/// Why a call has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Failure {
    /// As newlib numbers them.
    Errno(u8),
    /// No console input has come yet. Time has passed, and the call is to be made again.
    Retry,
}

pub(crate) const NOT_FOUND: Failure = Failure::Errno(2);
const IO_ERROR: Failure = Failure::Errno(5);
const BAD_FILE: Failure = Failure::Errno(9);
pub(crate) const DENIED: Failure = Failure::Errno(13);
const BAD_ADDRESS: Failure = Failure::Errno(14);
pub(crate) const INVALID: Failure = Failure::Errno(22);
const TOO_MANY_FILES: Failure = Failure::Errno(24);
const NOT_SEEKABLE: Failure = Failure::Errno(29);
pub(crate) const UNSUPPORTED: Failure = Failure::Errno(88);

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        use io::ErrorKind::*;
        match error.kind() {
            NotFound => NOT_FOUND,
            PermissionDenied => DENIED,
            AlreadyExists => Self::Errno(17),
            NotADirectory => Self::Errno(20),
            IsADirectory => Self::Errno(21),
            InvalidInput | InvalidFilename => INVALID,
            StorageFull => Self::Errno(28),
            _ => IO_ERROR,
        }
    }
}

pub(crate) type Answer<T = u64> = Result<T, Failure>;

pub(crate) enum Stream {
    Console,
    File(File),
    Constant(Cursor<&'static [u8]>),
}

pub(crate) struct HostCalls {
    folder: Option<Folder>,
    /// The first three start as the console.
    streams: Vec<Option<Stream>>,
    pub(crate) arguments: Vec<String>,
    pub(crate) clock_hz: u64,
    /// A kernel's user programs must not reach the host.
    any_privilege: bool,
}

impl HostCalls {
    pub(crate) fn new(board: &Board, program: &Program, folder: Option<Folder>) -> Self {
        let (arguments, any_privilege) = match program {
            Program::BareMetal { arguments, .. } => (arguments.clone(), true),
            Program::Kernel { command_line, .. } => {
                let words = command_line.split_whitespace().map(str::to_owned);
                (std::iter::once("kernel".to_owned()).chain(words).collect(), false)
            }
            Program::Bios(_) | Program::Hosted(_) => (Vec::new(), false),
        };
        let streams = (0..3).map(|_| Some(Stream::Console)).collect();
        Self { folder, streams, arguments, clock_hz: board.clock_hz, any_privilege }
    }

    /// Whether the core may make a call now. If so, the call is charged for.
    pub(crate) fn admit<G: Guest>(&self, hardware: &mut Hardware<G>) -> bool {
        let admitted = self.any_privilege || hardware.cpu.registers().mode.privilege() == Privilege::Kernel;
        if admitted {
            spend(hardware, CALL_CYCLES);
        }
        admitted
    }

    pub(crate) fn folder(&self) -> Answer<&Folder> {
        self.folder.as_ref().ok_or(DENIED)
    }

    pub(crate) fn open(&mut self, name: &[u8], options: &OpenOptions) -> Answer {
        self.add(Stream::File(self.folder()?.open(name, options)?))
    }

    pub(crate) fn add(&mut self, stream: Stream) -> Answer {
        // Semihosting's handles are never zero.
        let free = (1..self.streams.len()).find(|&handle| self.streams[handle].is_none());
        let handle = free.unwrap_or(self.streams.len());
        if handle == MAX_OPEN_FILES {
            return Err(TOO_MANY_FILES);
        }
        self.streams.resize_with(self.streams.len().max(handle + 1), || None);
        self.streams[handle] = Some(stream);
        Ok(handle as u64)
    }

    pub(crate) fn close(&mut self, handle: u64) -> Answer {
        self.streams.get_mut(handle as usize).and_then(Option::take).map(|_| 0).ok_or(BAD_FILE)
    }

    pub(crate) fn remove(&self, name: &[u8]) -> Answer {
        let folder = self.folder()?;
        folder.dir().remove_file(folder.resolve(name)?)?;
        Ok(0)
    }

    fn stream(&mut self, handle: u64) -> Answer<&mut Stream> {
        self.streams.get_mut(handle as usize).and_then(Option::as_mut).ok_or(BAD_FILE)
    }

    /// `None` for the console.
    pub(crate) fn length(&mut self, handle: u64) -> Answer<Option<u64>> {
        Ok(match self.stream(handle)? {
            Stream::Console => None,
            Stream::File(file) => Some(file.metadata()?.len()),
            Stream::Constant(bytes) => Some(bytes.get_ref().len() as u64),
        })
    }

    pub(crate) fn seek(&mut self, handle: u64, position: SeekFrom) -> Answer {
        match self.stream(handle)? {
            Stream::Console => Err(NOT_SEEKABLE),
            Stream::File(file) => Ok(file.seek(position)?),
            Stream::Constant(bytes) => Ok(bytes.seek(position)?),
        }
    }

    pub(crate) fn read<G: Guest>(
        &mut self,
        hardware: &mut Hardware<G>,
        [handle, buffer, length]: [u64; 3],
    ) -> Answer {
        let (mut bytes, length) = (Vec::new(), length.min(MAX_TRANSFER));
        match self.stream(handle)? {
            Stream::Console => bytes = self.read_console(hardware, length)?,
            Stream::File(file) => _ = file.take(length).read_to_end(&mut bytes)?,
            Stream::Constant(constant) => _ = constant.take(length).read_to_end(&mut bytes)?,
        }
        store(hardware, buffer, &bytes)?;
        Ok(bytes.len() as u64)
    }

    pub(crate) fn read_console<G: Guest>(&self, hardware: &mut Hardware<G>, most: u64) -> Answer<Vec<u8>> {
        hardware.bus.read_input(most as usize, hardware.now(), &mut hardware.memory).ok_or_else(|| {
            spend(hardware, self.clock_hz / INPUT_POLLS_PER_SECOND);
            Failure::Retry
        })
    }

    pub(crate) fn write<G: Guest>(
        &mut self,
        hardware: &mut Hardware<G>,
        [handle, buffer, length]: [u64; 3],
    ) -> Answer {
        let stream = self.stream(handle)?;
        let bytes = fetch(hardware, buffer, length.min(MAX_TRANSFER))?;
        match stream {
            Stream::Console => hardware.print(&bytes),
            Stream::File(file) => file.write_all(&bytes)?,
            Stream::Constant(_) => return Err(BAD_FILE),
        }
        Ok(bytes.len() as u64)
    }
}

fn spend<G: Guest>(hardware: &mut Hardware<G>, cycles: u64) {
    hardware.idle_until(hardware.now() + cycles);
}

pub(crate) fn fetch<G: Guest>(hardware: &mut Hardware<G>, address: u64, length: u64) -> Answer<Vec<u8>> {
    if length > MAX_TRANSFER {
        return Err(INVALID);
    }
    spend(hardware, length);
    let mut bytes = vec![0; length as usize];
    hardware.read_virtual(address, &mut bytes).ok_or(BAD_ADDRESS)?;
    Ok(bytes)
}

/// The bytes before the first zero.
pub(crate) fn fetch_string<G: Guest>(hardware: &mut Hardware<G>, address: u64) -> Answer<Vec<u8>> {
    let mut string = Vec::new();
    while string.len() < MAX_STRING {
        match fetch(hardware, address.wrapping_add(string.len() as u64), 1)?[0] {
            0 => return Ok(string),
            byte => string.push(byte),
        }
    }
    Err(INVALID)
}

pub(crate) fn store<G: Guest>(hardware: &mut Hardware<G>, address: u64, bytes: &[u8]) -> Answer {
    spend(hardware, bytes.len() as u64);
    hardware.write_virtual(address, bytes).map(|()| 0).ok_or(BAD_ADDRESS)
}
