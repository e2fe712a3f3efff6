//! The Malta board's FPGA: switches, lights and the reset register, in the core's byte order.

use orrery_bus::{Access, Context, Device, Power};
use serde::{Deserialize, Serialize};

use crate::lanes::{Word, read_words, write_words};

const STATUS: u64 = 0x208;
const LED_BAR: u64 = 0x408;
const ASCII_WORD: u64 = 0x410;
const ASCII_FIRST: u64 = 0x418;
const ASCII_LAST: u64 = 0x450;
const SOFT_RESET: u64 = 0x500;
const BREAK_RESET: u64 = 0x508;

const STATUS_BIG_ENDIAN: u32 = 0x02;
const STATUS_ALWAYS: u32 = 0x10;
const RESET_KEY: u32 = 0x42;

#[derive(Serialize, Deserialize)]
pub(crate) struct MaltaFpga {
    big_endian: bool,
    leds: u8,
    display: [u8; 8],
    break_delay: u8,
}

impl MaltaFpga {
    pub(crate) fn new(big_endian: bool) -> Self {
        Self { big_endian, leds: 0, display: [b' '; 8], break_delay: 10 }
    }

    fn read_register(&self, offset: u64) -> u32 {
        match offset {
            STATUS => STATUS_ALWAYS | if self.big_endian { STATUS_BIG_ENDIAN } else { 0 },
            LED_BAR => self.leds.into(),
            BREAK_RESET => self.break_delay.into(),
            _ => 0,
        }
    }

    fn write_register(&mut self, offset: u64, Word { value, .. }: Word, context: &mut Context) {
        match offset {
            LED_BAR => self.leds = value as u8,
            ASCII_WORD => self.display.copy_from_slice(format!("{value:08X}").as_bytes()),
            ASCII_FIRST..=ASCII_LAST if offset.is_multiple_of(8) => {
                self.display[(offset - ASCII_FIRST) as usize / 8] = value as u8;
            }
            SOFT_RESET if value == RESET_KEY => context.request(Power::Reset),
            BREAK_RESET => self.break_delay = value as u8,
            _ => {}
        }
    }
}

impl Device for MaltaFpga {
    fn read(&mut self, access: Access, _: &mut Context) -> u64 {
        read_words(access, |offset| {
            let value = self.read_register(offset);
            if self.big_endian { value.swap_bytes() } else { value }
        })
    }

    fn write(&mut self, access: Access, value: u64, context: &mut Context) {
        write_words(access, value, |offset, word| {
            self.write_register(offset, if self.big_endian { word.swap_bytes() } else { word }, context);
        });
    }
}
