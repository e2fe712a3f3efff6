//! A driver written from the virtio specification, for either transport.

mod block;
mod folder;
mod queues;
mod random;

use std::path::PathBuf;

use orrery_bus::Source;
use orrery_devices::Drive;
use orrery_host::{Disk, Door, Folder, NativeHost};
use tempfile::TempDir;

use crate::Rig;

/// A board, and whether it is big-endian.
const BOARDS: [(&str, bool); 3] = [("virt", false), ("malta", false), ("malta", true)];

const VERSION_1: u64 = 1 << 32;
const INDIRECT_DESC: u64 = 1 << 28;
const EVENT_IDX: u64 = 1 << 29;

const ACKNOWLEDGE_AND_DRIVER: u64 = 3;
const DRIVER_OK: u64 = 4;
const FEATURES_OK: u64 = 8;
const NEEDS_RESET: u64 = 64;

const NEXT: u16 = 1;
const WRITE: u16 = 2;
const INDIRECT: u16 = 4;

/// A register's offset over MMIO, and its offset and size in PCI's common structure.
type Register = (u64, u64, u8);
const DEVICE_FEATURE_SELECT: Register = (0x14, 0x00, 4);
const DEVICE_FEATURE: Register = (0x10, 0x04, 4);
const DRIVER_FEATURE_SELECT: Register = (0x24, 0x08, 4);
const DRIVER_FEATURE: Register = (0x20, 0x0c, 4);
const STATUS: Register = (0x70, 0x14, 1);
const QUEUE_SELECT: Register = (0x30, 0x16, 2);
const QUEUE_SIZE: Register = (0x38, 0x18, 2);
const QUEUE_ENABLE: Register = (0x44, 0x1c, 2);

/// Where these are at reset.
const BRIDGE: u64 = 0x1400_0000;
const BAR: u64 = 0x1200_0000;

const SIZE: u16 = 8;
/// Offsets into RAM. Each queue has a page, with its three areas in it.
const AREAS: [u64; 3] = [0, 0x400, 0x800];
const REQUEST: u64 = 0x2000;
const REPLY: u64 = 0x1_0000;
const RAM: u64 = 0x2_0000;

const IMAGE_SECTORS: u64 = 64;
const SECRET: &[u8] = b"not for the guest";

fn image() -> Vec<u8> {
    (0..IMAGE_SECTORS * 512).map(|offset| (offset % 251) as u8).collect()
}

struct Driver {
    rig: Rig,
    /// It has `image`, `secret`, and the folder `shared`.
    desk: TempDir,
    device: usize,
    ram: u64,
    /// Its place in configuration space, if it is on PCI.
    function: Option<u64>,
    /// The addresses of the common, notification, interrupt and device's own registers.
    structures: [u64; 4],
    offered: [u16; 2],
}

impl Driver {
    fn new(board: (&str, bool), name: &str) -> Self {
        Self::with(board, name, false, false)
    }

    fn with((board, big_endian): (&str, bool), name: &str, write_through: bool, is_read_only: bool) -> Self {
        let desk = TempDir::new().unwrap();
        let [path, secret, shared] = ["image", "secret", "shared"].map(|name| desk.path().join(name));
        std::fs::write(&path, image())
            .and(std::fs::write(secret, SECRET))
            .and(std::fs::create_dir(&shared))
            .unwrap();
        let drive = Drive { disk: Disk::open(&path, write_through).unwrap(), is_read_only };
        let door = Door::new(NativeHost::new(Some(Folder::new(&shared).unwrap()), None));
        let rig = Rig::with(board, |board| {
            (board.big_endian, board.ram.0) = (big_endian, RAM);
            board.set_console("hvc0").and(board.attach(&[drive], Some(&door))).unwrap();
        });
        let device = rig.board.devices.iter().position(|part| *part.name == *name).unwrap();
        let (at, ram) = (rig.board.devices[device].at[0], rig.board.memory[0].base);
        let (function, structures) =
            ((board == "malta").then_some(at), [0, 0x50, 0x60, 0x100].map(|offset| at + offset));
        let mut driver = Self { rig, desk, device, ram, function, structures, offered: [0; 2] };
        driver.find_structures();
        driver
    }

    fn path(&self, name: &str) -> PathBuf {
        self.desk.path().join(name)
    }

    /// Reads a register of configuration space, after writing it if there is a value.
    fn configure(&mut self, register: u64, value: Option<u64>) -> u64 {
        let big_endian = self.rig.board.big_endian;
        let order = |value: u64| if big_endian { (value as u32).swap_bytes().into() } else { value };
        self.rig.write(BRIDGE + 0xcf8, 4, 1 << 31 | self.function.unwrap() | register);
        value.into_iter().for_each(|value| self.rig.write(BRIDGE + 0xcfc, 4, order(value)));
        order(self.rig.read(BRIDGE + 0xcfc, 4))
    }

    /// The place of each capability, and its type.
    fn capabilities(&mut self) -> Vec<(u64, u64)> {
        let (mut found, mut at) = (Vec::new(), self.configure(0x34, None));
        while at != 0 {
            let header = self.configure(at, None);
            found.push((at, header >> 24));
            at = header >> 8 & 0xff;
        }
        found
    }

    fn find_structures(&mut self) {
        if self.function.is_some() {
            self.configure(0x10, Some(BAR));
            self.configure(0x04, Some(6));
            for (at, kind) in self.capabilities().into_iter().filter(|&(_, kind)| kind <= 4) {
                self.structures[kind as usize - 1] = BAR + self.configure(at + 8, None);
            }
        }
    }

    fn place(&self, (mmio, pci, size): Register) -> (u64, u8) {
        if self.function.is_some() {
            (self.structures[0] + pci, size)
        } else {
            (self.structures[0] + mmio, 4)
        }
    }

    fn get(&mut self, register: Register) -> u64 {
        let (address, size) = self.place(register);
        self.rig.read(address, size)
    }

    fn set(&mut self, register: Register, value: u64) {
        let (address, size) = self.place(register);
        self.rig.write(address, size, value);
    }

    fn config(&mut self, offset: u64, size: u8) -> u64 {
        self.rig.read(self.structures[3] + offset, size)
    }

    fn features(&mut self) -> u64 {
        (0..2).fold(0, |features, half| {
            self.set(DEVICE_FEATURE_SELECT, half);
            features | self.get(DEVICE_FEATURE) << (32 * half)
        })
    }

    /// Resets the device, and says whether it agrees to the features.
    fn negotiate(&mut self, features: u64) -> bool {
        self.set(STATUS, 0);
        self.set(STATUS, ACKNOWLEDGE_AND_DRIVER);
        for half in 0..2 {
            self.set(DRIVER_FEATURE_SELECT, half);
            self.set(DRIVER_FEATURE, features >> (32 * half) & 0xffff_ffff);
        }
        self.set(STATUS, ACKNOWLEDGE_AND_DRIVER | FEATURES_OK);
        self.get(STATUS) & FEATURES_OK != 0
    }

    fn set_up_queue(&mut self, queue: u64, size: u16, areas: [u64; 3]) {
        self.set(QUEUE_SELECT, queue);
        self.set(QUEUE_SIZE, size.into());
        for (area, address) in (0..).zip(areas) {
            self.set((0x80 + 16 * area, 0x20 + 8 * area, 4), address & 0xffff_ffff);
            self.set((0x84 + 16 * area, 0x24 + 8 * area, 4), address >> 32);
        }
        self.set(QUEUE_ENABLE, 1);
    }

    fn areas(&self, queue: u64) -> [u64; 3] {
        AREAS.map(|area| self.ram + 0x1000 * queue + area)
    }

    fn start(&mut self, features: u64) {
        assert!(self.negotiate(VERSION_1 | features));
        self.store(self.ram, &[0; REQUEST as usize]);
        self.offered = [0; 2];
        (0..2).for_each(|queue| self.set_up_queue(queue, SIZE, self.areas(queue)));
        self.set(STATUS, ACKNOWLEDGE_AND_DRIVER | FEATURES_OK | DRIVER_OK);
    }

    fn store(&mut self, address: u64, bytes: &[u8]) {
        self.rig.memory.write(address, bytes).unwrap();
    }

    fn load(&self, address: u64, length: u64) -> u64 {
        self.rig
            .memory
            .read(address, length)
            .unwrap()
            .iter()
            .rfold(0, |all, &byte| all << 8 | u64::from(byte))
    }

    /// Each descriptor is an address, a length, flags and the next one's index.
    fn describe(&mut self, table: u64, descriptors: &[(u64, u32, u16, u16)]) {
        for (index, (address, length, flags, next)) in (0..).zip(descriptors) {
            let fields = [
                &address.to_le_bytes()[..],
                &length.to_le_bytes(),
                &flags.to_le_bytes(),
                &next.to_le_bytes(),
            ];
            self.store(table + 16 * index, &fields.concat());
        }
    }

    fn offer(&mut self, queue: u64, head: u16) {
        let (available, index) = (self.areas(queue)[1], self.offered[queue as usize]);
        self.offered[queue as usize] = index.wrapping_add(1);
        self.store(available + 4 + 2 * u64::from(index % SIZE), &head.to_le_bytes());
        self.store(available + 2, &index.wrapping_add(1).to_le_bytes());
        self.rig.write(self.structures[1], if self.function.is_some() { 2 } else { 4 }, queue);
    }

    /// Waits for the latest buffer, and gives how much of it was written.
    fn collect(&mut self, queue: u64) -> Option<u64> {
        self.rig.wait_microseconds(2000);
        let (used, index) = (self.areas(queue)[2], self.offered[queue as usize]);
        let entry = used + 4 + 8 * u64::from(index.wrapping_sub(1) % SIZE);
        (self.load(used + 2, 2) == index.into()).then(|| self.load(entry + 4, 4))
    }

    /// Both halves are cut after their third byte, which no device may mind.
    fn exchange(&mut self, queue: u64, request: &[u8], room: u32) -> Vec<u8> {
        self.store(self.ram + REQUEST, request);
        let halves =
            [(self.ram + REQUEST, request.len() as u32, NEXT), (self.ram + REPLY, room, NEXT | WRITE)];
        let pieces = halves.into_iter().flat_map(|(address, length, flags)| {
            [(address, length.min(3), flags), (address + 3, length.saturating_sub(3), flags)]
        });
        let mut chain: Vec<_> =
            pieces.zip(1..).map(|((address, length, flags), next)| (address, length, flags, next)).collect();
        chain[3].2 = WRITE;
        self.describe(self.areas(queue)[0], &chain);
        self.offer(queue, 0);
        let written = self.collect(queue).expect("the buffer comes back");
        self.rig.memory.read(self.ram + REPLY, written).unwrap().into()
    }

    fn is_interrupting(&self) -> bool {
        let is_own = |source| matches!(source, Source::Device(id, 0) if id.index() == self.device);
        self.rig.bus.wires().iter().any(|wire| is_own(wire.source) && wire.level)
    }

    fn acknowledge(&mut self) -> u64 {
        if self.function.is_some() {
            return self.rig.read(self.structures[2], 1);
        }
        let causes = self.rig.read(self.structures[2], 4);
        self.rig.write(self.structures[2] + 4, 4, causes);
        causes
    }
}
