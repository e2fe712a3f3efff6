//! The system calls of EduMIPS64. The instruction says which, r14 points to the arguments, and
//! the result goes in r1.

use orrery_mips::Mips;

use super::fault::Fault;
use super::files::Mode;
use super::service::{Answer, MOST_BYTES, Service, Unfinished};

const RESULT: u8 = 1;
const ARGUMENTS: u8 = 14;

impl Service<'_, Mips> {
    pub(super) fn edumips_call(&mut self) -> Answer {
        let arguments = &mut self.hardware.cpu.gpr(ARGUMENTS);
        let result = match (self.instruction().unwrap_or(0) >> 6) as i32 {
            0 => return Err(Unfinished::Exit(0)),
            1 => {
                let path = self.string(*arguments)?;
                *arguments = (arguments.wrapping_add(path.len() as u64) | 7).wrapping_add(1);
                let flags = self.take(arguments)?;
                let [read, write, create, append, truncate] =
                    std::array::from_fn(|bit| flags >> bit & 1 != 0);
                self.open(&path, Some(Mode { read, write, create, truncate, append }))
            }
            2 => self.take(arguments).map(|file| self.close(file as i32))?,
            number @ (3 | 4) => {
                let (file, buffer) = (self.take(arguments)? as i32, self.take(arguments)?);
                let length = self.take(arguments)? as i32;
                if number == 3 { self.read(file, buffer, length)? } else { self.write(file, buffer, length)? }
            }
            5 => self.printf(arguments)?,
            number => return Err(Fault::UnknownCall(number).into()),
        };
        self.hardware.cpu.set_gpr(RESULT, result as u64);
        Ok(())
    }

    /// The doubleword at `next`, which then moves on.
    fn take(&mut self, next: &mut u64) -> Answer<u64> {
        let bytes = self.load(std::mem::replace(next, next.wrapping_add(8)), 8)?;
        Ok(u64::from_le_bytes(bytes.try_into().unwrap_or_default()))
    }

    /// It knows only `%s`, `%d`, `%i` and `%%`.
    fn printf(&mut self, arguments: &mut u64) -> Answer<i32> {
        let format = self.take(arguments)?;
        let (mut format, mut text) = (self.string(format)?.into_iter(), Vec::new());
        while let Some(byte) = format.next().filter(|_| text.len() < MOST_BYTES) {
            match if byte == b'%' { format.next() } else { None } {
                None | Some(b'%') => text.push(byte),
                Some(b'd' | b'i') => text.extend((self.take(arguments)? as i64).to_string().bytes()),
                Some(b's') => {
                    let address = self.take(arguments)?;
                    text.extend(self.string(address)?);
                }
                Some(_) => {}
            }
        }
        self.print(&text);
        Ok(text.len() as i32)
    }
}
