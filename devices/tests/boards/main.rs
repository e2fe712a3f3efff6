//! Drives the chips of the built-in boards through the bus. Expected values are the data sheets'.

mod classroom;
mod display;
mod files;
mod firmware;
mod hostile;
mod malta;
mod random;
mod virt;
mod virtio;

use orrery_bus::Bus;
use orrery_devices::board::{Board, Text};
use orrery_memory::Memory;

fn source(name: &str) -> &'static str {
    orrery_assets::BOARDS.iter().find(|(known, _)| *known == name).unwrap().1
}

/// A board without its core. Accesses take no time.
struct Rig {
    board: Board,
    bus: Bus,
    memory: Memory,
    now: u64,
}

impl Rig {
    fn new(name: &str) -> Self {
        Self::with(name, |_| {})
    }

    fn with(name: &str, change: impl FnOnce(&mut Board)) -> Self {
        let mut board = Board::parse(&Text::new(name, source(name).as_bytes())).unwrap();
        change(&mut board);
        let mut memory = Memory::new(board.layout()).unwrap();
        Self { bus: board.bus(0, &mut memory), board, memory, now: 0 }
    }

    fn read(&mut self, address: u64, size: u8) -> u64 {
        self.bus.read(address, size, self.now, &mut self.memory).unwrap().value
    }

    fn write(&mut self, address: u64, size: u8, value: u64) {
        self.bus.write(address, size, value, self.now, &mut self.memory).unwrap();
    }

    fn wait_microseconds(&mut self, microseconds: u64) {
        self.now += self.board.clock_hz / 1_000_000 * microseconds;
        self.bus.run_events(self.now, &mut self.memory);
    }

    fn type_in(&mut self, bytes: &[u8]) {
        self.bus.send_input(bytes, self.now, &mut self.memory);
    }

    fn pins(&self) -> u32 {
        self.bus.core_inputs(0)
    }
}
