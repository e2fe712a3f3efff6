//! Streams. A `FILE *` is only a descriptor in disguise.

use serde::{Deserialize, Serialize};

use super::{Answer, Call, FAILED};
use crate::c::{self, Arguments, Scanned};
use crate::hosted::calls::paths::AT_FDCWD;
use crate::hosted::calls::{MAX_TRANSFER, Unfinished};
use crate::hosted::signals::Signal;

const FIRST_STREAM: u64 = 0x100;
const BLOCK: usize = 4096;
/// A call makes do with this much input.
const MOST_INPUT: usize = MAX_TRANSFER as usize;

pub(super) fn stream(descriptor: u64) -> u64 {
    FIRST_STREAM + descriptor
}

/// What has been read from a descriptor and not yet used.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Input {
    bytes: Vec<u8>,
    ended: bool,
}

impl Call<'_, '_> {
    /// A stream argument's descriptor.
    pub(super) fn file(&mut self) -> Answer<i32> {
        let stream = self.unsigned()?;
        let descriptor = i32::try_from(stream.wrapping_sub(FIRST_STREAM)).ok();
        let open = descriptor.filter(|&descriptor| self.kernel.process.files.get(descriptor).is_ok());
        open.ok_or_else(|| {
            self.crash(Signal::SEGV, &format!("was given {stream:#x}, which is not an open FILE"))
        })
    }

    pub(super) fn fopen(&mut self, path: u64, mode: &[u8]) -> Answer {
        let ((create, append), truncate) = (self.kernel.abi.pick((0x40, 0x400), (0x100, 0x8)), 0x200);
        let (access, flags) = match mode.first() {
            Some(b'r') => (0, 0),
            Some(b'w') => (1, create | truncate),
            Some(b'a') => (1, create | append),
            _ => return Ok(0),
        };
        let access = if mode.contains(&b'+') { 2 } else { access };
        Ok(self.kernel.open(AT_FDCWD, path, access | flags, 0o666).map_or(0, stream))
    }

    pub(super) fn fclose(&mut self, file: i32) -> Answer {
        self.library.inputs.remove(&file);
        self.kernel.close(file)
    }

    /// Gives the new position.
    pub(super) fn fseek(&mut self, file: i32, offset: i64, whence: i32) -> Answer {
        let unused = self.library.inputs.get(&file).map_or(0, |input| input.bytes.len() as i64);
        let position = self.kernel.seek(
            file,
            offset.saturating_sub(if whence == 1 { unused } else { 0 }),
            whence as u32,
        )?;
        self.library.inputs.remove(&file);
        Ok(position)
    }

    pub(super) fn put(&mut self, file: i32, bytes: &[u8]) -> Answer {
        if !self.kernel.process.files.get(file)?.writable {
            return Ok(FAILED);
        }
        self.kernel.spent += bytes.len() as u64;
        self.kernel.send(file, bytes, None)
    }

    pub(super) fn fwrite(&mut self, buffer: u64, size: u64, count: u64, file: i32) -> Answer {
        let bytes = self.load(buffer, size.saturating_mul(count))?;
        Ok(if self.put(file, &bytes)? == FAILED { 0 } else { count })
    }

    fn format(&mut self) -> Answer<Vec<u8>> {
        c::print(&self.text()?, self)
    }

    pub(super) fn printf(&mut self, file: i32) -> Answer {
        let text = self.format()?;
        self.put(file, &text)
    }

    pub(super) fn sprintf(&mut self, buffer: u64, size: u64) -> Answer {
        let text = self.format()?;
        self.kernel.spent += text.len() as u64;
        if let Some(room) = size.checked_sub(1) {
            self.store_text(buffer, &text[..room.min(text.len() as u64) as usize])?;
        }
        Ok(text.len() as u64)
    }

    /// Reads until there is `enough`, or no more, and gives what is unused.
    fn input(&mut self, file: i32, enough: impl Fn(&[u8]) -> bool) -> Answer<&mut Vec<u8>> {
        let readable = self.kernel.process.files.get(file)?.readable;
        let input = self.library.inputs.entry(file).or_default();
        while readable && !input.ended && input.bytes.len() < MOST_INPUT && !enough(&input.bytes) {
            let more = match self.kernel.receive(file, BLOCK.max(input.bytes.len()), None) {
                Err(Unfinished::Error(_)) => Vec::new(),
                more => more?,
            };
            input.ended = more.is_empty();
            input.bytes.extend(more);
        }
        Ok(&mut input.bytes)
    }

    pub(super) fn feof(&self, file: i32) -> bool {
        self.library.inputs.get(&file).is_some_and(|input| input.ended && input.bytes.is_empty())
    }

    pub(super) fn getc(&mut self, file: i32) -> Answer {
        let input = self.input(file, |bytes| !bytes.is_empty())?;
        Ok(if input.is_empty() { FAILED } else { input.remove(0).into() })
    }

    pub(super) fn ungetc(&mut self, byte: i32, file: i32) -> Answer {
        let input = self.input(file, |_| true)?;
        if byte == -1 || input.len() >= MOST_INPUT {
            return Ok(FAILED);
        }
        input.insert(0, byte as u8);
        Ok((byte as u8).into())
    }

    /// `fgets` has a size, and keeps the end of the line.
    pub(super) fn gets(&mut self, buffer: u64, size: Option<i32>, file: i32) -> Answer {
        let most = size.map_or(usize::MAX, |size| size.max(1) as usize - 1);
        let input = self.input(file, |bytes| bytes.len() >= most || bytes.contains(&b'\n'))?;
        let length = memchr::memchr(b'\n', input).map_or(input.len(), |end| end + 1).min(most);
        let mut line: Vec<_> = input.drain(..length).collect();
        line.pop_if(|last| size.is_none() && *last == b'\n');
        if length == 0 { Ok(0) } else { self.store_text(buffer, &line) }
    }

    pub(super) fn fread(&mut self, buffer: u64, size: u64, count: u64, file: i32) -> Answer {
        let wanted = size.saturating_mul(count) as usize;
        let input = self.input(file, |bytes| bytes.len() >= wanted)?;
        let bytes: Vec<_> = input.drain(..wanted.min(input.len())).collect();
        self.store(buffer, &bytes)?;
        Ok((bytes.len() as u64).checked_div(size).unwrap_or(0))
    }

    pub(super) fn fscanf(&mut self, file: i32) -> Answer {
        let (format, word) = (self.text()?, self.word());
        let input = self.input(file, |bytes| !c::scan(&format, bytes, word).wants_more)?;
        let scan = c::scan(&format, input, word);
        input.drain(..scan.used);
        self.assign(scan.values).map(|()| scan.result as u64)
    }

    pub(super) fn sscanf(&mut self, text: &[u8]) -> Answer {
        let scan = c::scan(&self.text()?, text, self.word());
        self.assign(scan.values).map(|()| scan.result as u64)
    }

    fn assign(&mut self, values: Vec<Scanned>) -> Answer<()> {
        for value in values {
            let address = self.unsigned()?;
            match value {
                Scanned::Number(size, bits) => self.store_number(address, size, bits)?,
                Scanned::Bytes(bytes) => self.store(address, &bytes)?,
            };
        }
        Ok(())
    }
}
