//! The system calls of MARS and SPIM. `$v0` says which. SPIM's programs may use MARS's own too.

use std::str::FromStr;

use orrery_asm::Dialect;
use orrery_mips::Mips;

use super::fault::Fault;
use super::files::Mode;
use super::java::{java_double, java_float};
use super::mips::{A0, A1};
use super::service::{Answer, Service, Unfinished};
use crate::c;

const V0: u8 = 2;
const A2: u8 = 6;

/// What an input dialog leaves in `$a1`.
const UNREADABLE: i32 = -1;
const CANCELLED: i32 = -2;
const EMPTY: i32 = -3;
const TOO_LONG: i32 = -4;

/// SPIM reads a number from at most this much of a line.
const SPIM_LINE: usize = 255;

impl Service<'_, Mips> {
    pub(super) fn mars_call(&mut self) -> Answer {
        let [number, a0, a1, a2] = [V0, A0, A1, A2].map(|register| self.hardware.cpu.gpr(register) as i32);
        let f12 = self.hardware.cpu.fpr(12);
        let (float, double) = (f32::from_bits(f12 as u32), f64::from_bits(f12));
        let is_spim = self.classroom.program.target.dialect == Dialect::Spim;
        let random = &mut self.classroom.state.random;
        match number {
            1 => self.print(a0.to_string()),
            2 if is_spim => self.print(c::print_float(float.into(), b'f', 8)),
            2 => self.print(java_float(float)),
            3 if is_spim => self.print(c::print_float(double, b'g', 18)),
            3 => self.print(java_double(double)),
            4 => self.string(a0 as u64).map(|text| self.print(text))?,
            5 if is_spim => {
                self.read_part_of_line(SPIM_LINE).map(|it| self.set(V0, c::integer(&it, 10).0 as i32))?
            }
            6 if is_spim => {
                self.read_part_of_line(SPIM_LINE).map(|it| self.set_float(c::float(&it).0 as f32))?
            }
            7 if is_spim => self.read_part_of_line(SPIM_LINE).map(|it| self.set_double(c::float(&it).0))?,
            5 => self.read_number(number, "integer").map(|value| self.set(V0, value))?,
            6 => self.read_number(number, "float").map(|value| self.set_float(value))?,
            7 => self.read_number(number, "double").map(|value| self.set_double(value))?,
            8 if is_spim => {
                let line = self.read_part_of_line(a1.max(1) as usize - 1)?;
                self.store_string(a0, a1, line)?;
            }
            8 => {
                let line = self.read_line()?.map_or(Vec::new(), |line| [&line[..], b"\n"].concat());
                self.store_string(a0, a1, line)?;
            }
            9 => self.grow_heap(a0)?,
            10 => return Err(Unfinished::Exit(0)),
            11 => self.print([a0 as u8]),
            12 if is_spim => {
                let byte = self.read_part_of_line(1)?.pop();
                self.set(V0, byte.map_or(b'\n' as i8, u8::cast_signed).into());
            }
            12 => match self.read_line()? {
                Some(line) if !line.is_empty() => self.set(V0, line[0].into()),
                Some(_) if !self.classroom.program.strict => self.set(V0, b'\n'.into()),
                line => return Err(Fault::BadInput(number, "char", line).into()),
            },
            13 => {
                let path = self.string(a0 as u64)?;
                let file = self.open(&path, mode(a1, is_spim));
                self.set(V0, file);
            }
            14 => self.read(a0, a1 as u64, a2).map(|count| self.set(V0, count))?,
            15 => self.write(a0, a1 as u64, a2).map(|count| self.set(V0, count))?,
            16 => match self.close(a0) {
                result if is_spim => self.set(V0, result),
                _ => {}
            },
            17 => return Err(Unfinished::Exit(a0)),

            30 => {
                let elapsed = self.hardware.now() / (self.classroom.clock_hz / 1000);
                let time = u64::from(self.classroom.epoch) * 1000 + elapsed;
                self.set(A0, time as i32);
                self.set(A1, (time >> 32) as i32);
            }
            // There is no sound, but a note takes its time.
            31 => {}
            32 => self.sleep(a0.try_into().unwrap_or(0)),
            33 => self.sleep(a1.try_into().unwrap_or(1000)),
            34 => self.print(format!("{a0:#010x}")),
            35 => self.print(format!("{a0:032b}")),
            36 => self.print((a0 as u32).to_string()),

            40 => random.seed(a0, a1),
            41 => {
                let value = random.get(a0).int();
                self.set(A0, value);
            }
            42 if a1 <= 0 => return Err(Fault::EmptyRange(a1).into()),
            42 => {
                let value = random.get(a0).below(a1 as u64);
                self.set(A0, value);
            }
            43 => {
                let value = random.get(a0).float();
                self.set_float(value);
            }
            44 => {
                let value = random.get(a0).double();
                self.set_double(value);
            }

            // Dialogs take place on the console.
            50 => {
                let answer = self.ask(a0)?.and_then(|line| line.first().map(u8::to_ascii_lowercase));
                self.set(A0, b"yn".iter().position(|&letter| answer == Some(letter)).unwrap_or(2) as i32);
            }
            51 => self.ask_number(a0).map(|value| self.set(A0, value))?,
            52 => self.ask_number(a0).map(|value| self.set_float(value))?,
            53 => self.ask_number(a0).map(|value| self.set_double(value))?,
            54 => self.ask_string(a0, a1, a2)?,
            55 => self.tell(a0, "")?,
            56 => self.tell(a0, a1.to_string())?,
            57 => self.tell(a0, java_float(float))?,
            58 => self.tell(a0, java_double(double))?,
            59 => self.string(a1 as u64).map_err(Unfinished::from).and_then(|text| self.tell(a0, text))?,
            _ => return Err(Fault::UnknownCall(number).into()),
        }
        Ok(())
    }

    fn set(&mut self, register: u8, value: i32) {
        self.hardware.cpu.set_gpr(register, value as u64);
    }

    /// `$f1`, the upper half, stays as it is.
    fn set_float(&mut self, value: f32) {
        let cpu = &mut self.hardware.cpu;
        cpu.set_fpr(0, cpu.fpr(0) & !0xffff_ffff | u64::from(value.to_bits()));
    }

    fn set_double(&mut self, value: f64) {
        self.hardware.cpu.set_fpr(0, value.to_bits());
    }

    fn read_number<T: FromStr>(&mut self, call: i32, kind: &'static str) -> Answer<T> {
        let line = self.read_line()?;
        Ok(line.as_deref().and_then(parse).ok_or(Fault::BadInput(call, kind, line))?)
    }

    /// As much of `text` as leaves room for a zero in `size` bytes.
    fn store_string(&mut self, buffer: i32, size: i32, mut text: Vec<u8>) -> Answer {
        if size > 0 {
            text.truncate(size as usize - 1);
            text.push(0);
            self.store(buffer as u64, &text)?;
        }
        Ok(())
    }

    fn grow_heap(&mut self, bytes: i32) -> Answer {
        let start = self.classroom.state.heap_end;
        let end = u64::try_from(bytes).ok().map(|bytes| start.saturating_add(bytes.next_multiple_of(4)));
        let end = end.filter(|&end| end < self.classroom.map.heap.end);
        self.classroom.state.heap_end = end.ok_or(Fault::HeapRequest(bytes))?;
        self.set(V0, start as i32);
        Ok(())
    }

    fn tell(&mut self, message: i32, value: impl AsRef<[u8]>) -> Answer {
        let message = self.string(message as u64)?;
        self.print([&message, value.as_ref(), b"\n"].concat());
        Ok(())
    }

    fn ask(&mut self, question: i32) -> Answer<Option<Vec<u8>>> {
        if self.classroom.state.awaiting.is_none() {
            self.tell(question, "")?;
        }
        self.read_line()
    }

    fn ask_number<T: FromStr + Default>(&mut self, question: i32) -> Answer<T> {
        let number = match self.ask(question)? {
            None => Err(CANCELLED),
            Some(line) if line.is_empty() => Err(EMPTY),
            Some(line) => parse(&line).ok_or(UNREADABLE),
        };
        self.set(A1, number.as_ref().err().copied().unwrap_or(0));
        Ok(number.unwrap_or_default())
    }

    fn ask_string(&mut self, question: i32, buffer: i32, size: i32) -> Answer {
        let status = match self.ask(question)? {
            None => CANCELLED,
            Some(line) if line.is_empty() => EMPTY,
            Some(line) => {
                self.store_string(buffer, size, [&line[..], b"\n"].concat())?;
                if line.len() as i32 >= size { TOO_LONG } else { 0 }
            }
        };
        self.set(A1, status);
        Ok(())
    }
}

fn parse<T: FromStr>(line: &[u8]) -> Option<T> {
    str::from_utf8(line).ok()?.trim().parse().ok()
}

/// MARS has three modes. SPIM passes its flags to the host, which is taken to be Linux.
fn mode(flags: i32, is_spim: bool) -> Option<Mode> {
    let has = |bit: i32| flags & bit != 0;
    match flags {
        0 => Some(Mode { read: true, ..Mode::default() }),
        1 | 9 => Some(Mode { read: false, write: true, create: true, truncate: !has(8), append: has(8) }),
        _ => is_spim.then(|| Mode {
            read: !has(1),
            write: has(3),
            create: has(0x40),
            truncate: has(0x200),
            append: has(0x400),
        }),
    }
}
