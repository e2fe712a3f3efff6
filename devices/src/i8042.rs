//! The Intel 8042 keyboard controller, with nothing plugged in: a byte sent to either port times
//! out at once. Output 0 is the keyboard's interrupt and output 1 the mouse's.

use orrery_bus::{Access, Context, Device, Power};
use serde::{Deserialize, Serialize};

const DATA_BANK: u8 = 0;

const READ_MODE: u8 = 0x20;
const WRITE_MODE: u8 = 0x60;
const DISABLE_MOUSE: u8 = 0xa7;
const ENABLE_MOUSE: u8 = 0xa8;
const TEST_MOUSE_PORT: u8 = 0xa9;
const SELF_TEST: u8 = 0xaa;
const TEST_KEYBOARD_PORT: u8 = 0xab;
const DISABLE_KEYBOARD: u8 = 0xad;
const ENABLE_KEYBOARD: u8 = 0xae;
const WRITE_OUTPUT_PORT: u8 = 0xd1;
const ECHO_AS_KEYBOARD: u8 = 0xd2;
const ECHO_AS_MOUSE: u8 = 0xd3;
const SEND_TO_MOUSE: u8 = 0xd4;
const PULSE_RESET: u8 = 0xfe;

const FULL: u8 = 0x01;
const UNLOCKED: u8 = 0x10;
const FROM_MOUSE: u8 = 0x20;
const TIMED_OUT: u8 = 0x40;

const KEYBOARD_INTERRUPT: u8 = 0x01;
const MOUSE_INTERRUPT: u8 = 0x02;
/// Set in the mode byte, and shown in the status.
const SYSTEM_FLAG: u8 = 0x04;
const KEYBOARD_OFF: u8 = 0x10;
const MOUSE_OFF: u8 = 0x20;

const RESEND: u8 = 0xfe;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct I8042 {
    mode: u8,
    status: u8,
    output: u8,
    /// The command that the next data byte belongs to.
    command: Option<u8>,
}

impl I8042 {
    fn reply(&mut self, byte: u8, status: u8) {
        (self.output, self.status) = (byte, FULL | status);
    }

    fn write_command(&mut self, command: u8, context: &mut Context) {
        self.command = None;
        match command {
            READ_MODE => self.reply(self.mode, 0),
            DISABLE_MOUSE => self.mode |= MOUSE_OFF,
            ENABLE_MOUSE => self.mode &= !MOUSE_OFF,
            DISABLE_KEYBOARD => self.mode |= KEYBOARD_OFF,
            ENABLE_KEYBOARD => self.mode &= !KEYBOARD_OFF,
            TEST_MOUSE_PORT | TEST_KEYBOARD_PORT => self.reply(0, 0),
            SELF_TEST => self.reply(0x55, 0),
            WRITE_MODE | WRITE_OUTPUT_PORT..=SEND_TO_MOUSE => self.command = Some(command),
            PULSE_RESET => context.request(Power::Reset),
            _ => {}
        }
    }

    fn write_data(&mut self, byte: u8) {
        match self.command.take() {
            Some(WRITE_MODE) => self.mode = byte,
            Some(ECHO_AS_KEYBOARD) => self.reply(byte, 0),
            Some(ECHO_AS_MOUSE) => self.reply(byte, FROM_MOUSE),
            Some(SEND_TO_MOUSE) => self.reply(RESEND, FROM_MOUSE | TIMED_OUT),
            Some(_) => {}
            None => self.reply(RESEND, TIMED_OUT),
        }
    }

    fn update(&self, context: &mut Context) {
        let waiting = self.status & (FULL | FROM_MOUSE);
        context.set_output(0, waiting == FULL && self.mode & KEYBOARD_INTERRUPT != 0);
        context.set_output(1, waiting == FULL | FROM_MOUSE && self.mode & MOUSE_INTERRUPT != 0);
    }
}

impl Device for I8042 {
    fn read(&mut self, access: Access, context: &mut Context) -> u64 {
        if access.bank != DATA_BANK {
            return (self.status | UNLOCKED | self.mode & SYSTEM_FLAG).into();
        }
        self.status = 0;
        self.update(context);
        self.output.into()
    }

    fn write(&mut self, access: Access, value: u64, context: &mut Context) {
        match access.bank {
            DATA_BANK => self.write_data(value as u8),
            _ => self.write_command(value as u8, context),
        }
        self.update(context);
    }
}
