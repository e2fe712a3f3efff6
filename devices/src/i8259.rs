//! Two Intel 8259A interrupt controllers, cascaded as in a PC: inputs 8 to 15 go through the
//! second, which drives input 2 of the first. Output 0 goes to the core.

use orrery_bus::{Access, Context, Device, Range, Space};
use serde::{Deserialize, Serialize};

use crate::lanes::{read_bytes, write_bytes};

/// Banks 0 and 1 are the two controllers.
const TRIGGER_BANK: u8 = 2;
const ACKNOWLEDGE_BANK: u8 = 3;

const CASCADE: u8 = 2;
const SPURIOUS: u8 = 7;
/// The inputs that the edge/level control registers can make level-triggered.
const MAY_BE_LEVEL: [u8; 2] = [0xf8, 0xde];

const ICW1: u8 = 0x10;
const ICW1_NEEDS_ICW4: u8 = 1;
const ICW1_SINGLE: u8 = 2;
const OCW3: u8 = 0x08;

/// What the next write to the data port is.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
enum Expecting {
    #[default]
    Mask,
    Icw2,
    Icw3,
    Icw4,
}

#[derive(Default, Serialize, Deserialize)]
struct Controller {
    lines: u8,
    edges: u8,
    level_triggered: u8,
    /// The input that the other controller drives, which is a level.
    cascade: u8,
    mask: u8,
    in_service: u8,
    vector_base: u8,
    /// The input with the highest priority.
    first: u8,
    icw1: u8,
    expecting: Expecting,
    auto_eoi: bool,
    rotate_on_auto_eoi: bool,
    fully_nested: bool,
    special_mask: bool,
    shows_in_service: bool,
    polled: bool,
}

impl Controller {
    fn set_line(&mut self, input: u8, level: bool) {
        let bit = u8::from(level) << input;
        self.edges |= bit & !self.lines;
        self.lines = self.lines & !(1 << input) | bit;
    }

    fn requests(&self) -> u8 {
        let levels = self.level_triggered | self.cascade;
        self.lines & levels | self.edges & !levels
    }

    /// How far the most urgent of `inputs` is from the highest priority: 8 if there is none.
    fn rank(&self, inputs: u8) -> u8 {
        inputs.rotate_right(self.first.into()).trailing_zeros() as u8
    }

    fn most_urgent(&self, inputs: u8) -> Option<u8> {
        (inputs != 0).then(|| self.rank(inputs).wrapping_add(self.first) % 8)
    }

    fn pending(&self) -> Option<u8> {
        let requests = self.requests() & !self.mask;
        let mut blocking = self.in_service;
        if self.special_mask {
            blocking &= !self.mask;
        }
        if self.fully_nested {
            blocking &= !(self.cascade & requests);
        }
        self.most_urgent(requests).filter(|_| self.rank(requests) < self.rank(blocking))
    }

    fn acknowledge(&mut self) -> Option<u8> {
        let input = self.pending()?;
        self.edges &= !(1 << input);
        if !self.auto_eoi {
            self.in_service |= 1 << input;
        } else if self.rotate_on_auto_eoi {
            self.first = (input + 1) % 8;
        }
        Some(input)
    }

    fn read(&mut self, port: u64) -> u8 {
        match port {
            _ if std::mem::take(&mut self.polled) => self.acknowledge().map_or(0, |input| 0x80 | input),
            0 if self.shows_in_service => self.in_service,
            0 => self.requests(),
            _ => self.mask,
        }
    }

    fn write(&mut self, port: u64, value: u8) {
        match port {
            0 if value & ICW1 != 0 => {
                let Self { lines, level_triggered, cascade, .. } = *self;
                let expecting = Expecting::Icw2;
                *self = Self { lines, level_triggered, cascade, icw1: value, expecting, ..Self::default() };
            }
            0 if value & OCW3 != 0 => {
                self.polled = value & 4 != 0;
                if value & 2 != 0 {
                    self.shows_in_service = value & 1 != 0;
                }
                if value & 0x40 != 0 {
                    self.special_mask = value & 0x20 != 0;
                }
            }
            0 => self.write_ocw2(value),
            _ => self.write_data(value),
        }
    }

    fn write_ocw2(&mut self, value: u8) {
        let [rotate, specific, eoi] = [0x80, 0x40, 0x20].map(|bit| value & bit != 0);
        if !specific && !eoi {
            self.rotate_on_auto_eoi = rotate;
        } else if let Some(input) = if specific { Some(value & 7) } else { self.most_urgent(self.in_service) }
        {
            self.in_service &= !(u8::from(eoi) << input);
            if rotate {
                self.first = (input + 1) % 8;
            }
        }
    }

    fn write_data(&mut self, value: u8) {
        match self.expecting {
            Expecting::Mask => self.mask = value,
            Expecting::Icw2 => self.vector_base = value & 0xf8,
            Expecting::Icw3 => {}
            Expecting::Icw4 => (self.auto_eoi, self.fully_nested) = (value & 2 != 0, value & 0x10 != 0),
        }
        self.expecting = match self.expecting {
            Expecting::Icw2 if self.icw1 & ICW1_SINGLE == 0 => Expecting::Icw3,
            Expecting::Icw2 | Expecting::Icw3 if self.icw1 & ICW1_NEEDS_ICW4 != 0 => Expecting::Icw4,
            _ => Expecting::Mask,
        };
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct I8259Pair([Controller; 2]);

impl I8259Pair {
    pub(crate) fn new() -> Self {
        Self([Controller { cascade: 1 << CASCADE, ..Controller::default() }, Controller::default()])
    }

    fn acknowledge(&mut self) -> u8 {
        let [first, second] = &mut self.0;
        match first.acknowledge() {
            Some(CASCADE) => second.acknowledge().unwrap_or(SPURIOUS) | second.vector_base,
            input => input.unwrap_or(SPURIOUS) | first.vector_base,
        }
    }

    fn update(&mut self, context: &mut Context) {
        let [first, second] = &mut self.0;
        first.set_line(CASCADE, second.pending().is_some());
        context.set_output(0, first.pending().is_some());
    }
}

impl Device for I8259Pair {
    fn power_on(&mut self, context: &mut Context) {
        context.place(ACKNOWLEDGE_BANK, Some(Range { space: Space::Acknowledge, start: 0, length: 4 }));
    }

    fn read(&mut self, access: Access, context: &mut Context) -> u64 {
        let value = read_bytes(access, |offset| match (access.bank, offset) {
            (ACKNOWLEDGE_BANK, 0) => self.acknowledge(),
            (ACKNOWLEDGE_BANK, _) => 0,
            (TRIGGER_BANK, _) => self.0[offset as usize].level_triggered,
            (bank, _) => self.0[usize::from(bank)].read(offset),
        });
        self.update(context);
        value
    }

    fn write(&mut self, access: Access, value: u64, context: &mut Context) {
        write_bytes(access, value, |offset, byte| match access.bank {
            ACKNOWLEDGE_BANK => {}
            TRIGGER_BANK => self.0[offset as usize].level_triggered = byte & MAY_BE_LEVEL[offset as usize],
            bank => self.0[usize::from(bank)].write(offset, byte),
        });
        self.update(context);
    }

    fn set_input(&mut self, pin: u32, level: bool, context: &mut Context) {
        self.0[pin as usize / 8 % 2].set_line(pin as u8 % 8, level);
        self.update(context);
    }
}
