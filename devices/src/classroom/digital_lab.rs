//! MARS's Digital Lab: two seven-segment digits, a hexadecimal keypad and a timer. Output 0 is the
//! timer's interrupt, and output 1 the keypad's.

use orrery_bus::{Access, Context, Device, NEVER};
use serde::{Deserialize, Serialize};

use crate::lanes::{read_bytes, write_bytes};

/// Two bytes of segments come first: the right digit, then the left.
const ROW: usize = 2;
const TIMER: usize = 3;
const SCANNED: usize = 4;
/// The host's own register: one more than the key that is held down, or zero.
const HELD: usize = 7;

/// Long enough that a handler leaves time for the program.
const TIMER_PERIOD: u64 = 1000;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct DigitalLab {
    registers: [u8; 8],
    /// The timer's output is a square wave.
    tick: bool,
}

impl DigitalLab {
    /// The row in the low half and the column in the high, a bit each, if the key is in the chosen row.
    fn scan(&self) -> u8 {
        match self.registers[HELD].wrapping_sub(1) {
            key @ ..16 if self.registers[ROW] & 0xf == 1 << (key / 4) => 1 << (key / 4) | 0x10 << (key % 4),
            _ => 0,
        }
    }

    fn schedule_timer(&self, context: &mut Context) {
        let runs = self.registers[TIMER] != 0;
        context.wake_at(if runs { context.now.saturating_add(TIMER_PERIOD / 2) } else { NEVER });
    }
}

impl Device for DigitalLab {
    fn read(&mut self, access: Access, _: &mut Context) -> u64 {
        self.peek(access).unwrap_or(0)
    }

    fn peek(&self, access: Access) -> Option<u64> {
        Some(read_bytes(access, |offset| match offset as usize {
            SCANNED => self.scan(),
            offset => self.registers[offset],
        }))
    }

    fn write(&mut self, access: Access, value: u64, context: &mut Context) {
        let before = self.registers;
        write_bytes(access, value, |offset, byte| self.registers[offset as usize] = byte);
        if (before[TIMER] == 0) != (self.registers[TIMER] == 0) {
            self.schedule_timer(context);
        }
        if self.registers[HELD] != before[HELD] {
            context.set_output(1, self.registers[HELD] != 0 && self.registers[ROW] & 0xf0 != 0);
        }
    }

    fn wake(&mut self, context: &mut Context) {
        self.tick = !self.tick;
        context.set_output(0, self.tick);
        self.schedule_timer(context);
    }
}
