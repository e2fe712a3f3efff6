//! The Arm Generic Interrupt Controller, version 2, for one core and without the security
//! extensions. Input pin `n` is interrupt `n`; output 0 is IRQ and output 1 is FIQ.

mod distributor;
mod interface;

use distributor::Distributor;
use interface::{CpuInterface, Signal};
use orrery_bus::{Access, Context, Device};
use serde::{Deserialize, Serialize};

use crate::lanes::{read_words, write_words};

pub(crate) const INTERRUPTS: usize = 288;
const DISTRIBUTOR_BANK: u8 = 0;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Gic {
    distributor: Distributor,
    interface: CpuInterface,
}

impl Gic {
    fn update(&self, context: &mut Context) {
        let signal = self.interface.signal(&self.distributor);
        context.set_output(0, signal == Some(Signal::Irq));
        context.set_output(1, signal == Some(Signal::Fiq));
    }
}

impl Device for Gic {
    fn read(&mut self, access: Access, context: &mut Context) -> u64 {
        if access.bank == DISTRIBUTOR_BANK {
            return read_words(access, |offset| self.distributor.read(offset));
        }
        let value = read_words(access, |offset| self.interface.read(offset, &mut self.distributor));
        self.update(context);
        value
    }

    fn write(&mut self, access: Access, value: u64, context: &mut Context) {
        write_words(access, value, |offset, word| match access.bank {
            DISTRIBUTOR_BANK => self.distributor.write(offset, word),
            _ => self.interface.write(offset, word, &mut self.distributor),
        });
        self.update(context);
    }

    fn set_input(&mut self, pin: u32, level: bool, context: &mut Context) {
        self.distributor.set_line(pin as usize, level);
        self.update(context);
    }
}
