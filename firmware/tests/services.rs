//! Calls the firmware as a core's trap would. Expected values are the specifications'.

use orrery_arm::Arm;
use orrery_devices::board::{Board, Text};
use orrery_firmware::Platform;
use orrery_firmware::load::{File, Program};
use orrery_host::{Folder, NativeHost};
use orrery_machine::{Firmware, Handling, Hardware};
use orrery_memory::Memory;
use orrery_mips::Mips;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use tempfile::TempDir;

/// The start of RAM, as each core sees it out of reset.
const ARM_RAM: u64 = 0x4000_0000;
const MIPS_RAM: u64 = 0xffff_ffff_8000_0000;
const FAILED: u64 = u64::MAX;

struct Rig<G: Platform> {
    hardware: Hardware<G>,
    firmware: Box<dyn Firmware<G>>,
    folder: TempDir,
}

impl<G: Platform> Rig<G> {
    fn new(name: &str) -> Self {
        let (_, source) = orrery_assets::BOARDS.iter().find(|(known, _)| *known == name).unwrap();
        let board = Board::parse(&Text::new(name, source.as_bytes())).unwrap();
        let (mut memory, folder) = (Memory::new(board.layout()).unwrap(), TempDir::new().unwrap());
        let (bus, program) =
            (board.bus(0, &mut memory), Program::Bios(File { name: name.into(), bytes: vec![] }));
        let firmware =
            G::firmware(&board, &program, Box::new(NativeHost::new(Folder::new(folder.path()).ok(), None)));
        Self { hardware: Hardware::new(G::at_reset(&board, 0), memory, bus), firmware, folder }
    }

    fn put(&mut self, address: u64, bytes: &[u8]) -> u64 {
        self.hardware.write_virtual(address, bytes).map(|()| address).unwrap()
    }

    fn get<const N: usize>(&mut self, address: u64) -> [u8; N] {
        let mut bytes = [0; N];
        self.hardware.read_virtual(address, &mut bytes).map(|()| bytes).unwrap()
    }

    fn file(&self, name: &str) -> Option<Vec<u8>> {
        std::fs::read(self.folder.path().join(name)).ok()
    }
}

impl Rig<Arm> {
    fn trap(&mut self, exception: orrery_arm::Exception, x0: u64, x1: u64) -> u64 {
        self.hardware.cpu.set_x(0, x0);
        self.hardware.cpu.set_x(1, x1);
        assert_ne!(self.firmware.trap(exception, &mut self.hardware), Handling::Deliver);
        self.hardware.cpu.x(0)
    }

    fn call(&mut self, operation: u64, block: &[u64]) -> u64 {
        self.put(ARM_RAM, &Vec::from_iter(block.iter().flat_map(|word| word.to_le_bytes())));
        self.trap(orrery_arm::Exception::Hlt(0xf000), operation, ARM_RAM)
    }
}

impl Rig<Mips> {
    fn call(&mut self, operation: u64, arguments: &[u64]) -> u64 {
        self.hardware.cpu.set_gpr(25, operation);
        (4..).zip(arguments).for_each(|(register, &value)| self.hardware.cpu.set_gpr(register, value));
        assert_ne!(
            self.firmware.trap(orrery_mips::Exception::DebugBreak(1), &mut self.hardware),
            Handling::Deliver
        );
        self.hardware.cpu.gpr(2)
    }
}

#[test]
fn psci_describes_one_core_that_is_on() {
    let mut rig = Rig::<Arm>::new("virt");
    for (function, argument, result) in [
        (0x8400_0000, 0, 0x1_0001),
        (0x8400_000a, 0xc400_0001, 0),
        (0x8400_000a, 0x8000_0000, -1),
        (0xc400_0003, 0, -4),
        (0xc400_0003, 1, -2),
        (0xc400_0004, 0, 0),
        (0x8400_0006, 0, 2),
        (0xc400_0008, 0, -1),
    ] {
        assert_eq!(
            rig.trap(orrery_arm::Exception::Hvc(0), function, argument) as i64,
            result,
            "{function:#x}"
        );
    }
}

#[test]
fn semihosting_writes_appends_seeks_renames_and_removes() {
    let mut rig = Rig::<Arm>::new("virt");
    let (text, buffer) = (rig.put(ARM_RAM + 0x100, b"abcdef"), ARM_RAM + 0x200);
    for mode in [4, 8] {
        let handle = rig.call(0x01, &[text, mode, 1]);
        assert_eq!([rig.call(0x05, &[handle, text, 6]), rig.call(0x02, &[handle])], [0, 0]);
        assert_eq!([rig.call(0x02, &[handle]), rig.call(0x13, &[])], [FAILED, 9]);
    }
    assert_eq!(rig.call(0x0f, &[text, 1, text, 2]), 0);
    assert_eq!((rig.file("a"), rig.file("ab").unwrap()), (None, b"abcdefabcdef".to_vec()));
    let handle = rig.call(0x01, &[text, 0, 2]);
    assert_eq!(
        [rig.call(0x0c, &[handle]), rig.call(0x09, &[handle]), rig.call(0x0a, &[handle, 9])],
        [12, 0, 0]
    );
    assert_eq!((rig.call(0x06, &[handle, buffer, 10]), &rig.get(buffer)), (7, b"def"));
    assert_eq!(
        [rig.call(0x02, &[handle]), rig.call(0x0e, &[text, 2]), rig.call(0x12, &[text, 2])],
        [0, 0, FAILED]
    );
    assert_eq!((rig.file("ab"), rig.call(0x11, &[])), (None, 1_767_225_600));
}

#[test]
fn uhi_creates_a_file_and_moves_about_in_it() {
    let mut rig = Rig::<Mips>::new("malta");
    let (name, buffer) = (rig.put(MIPS_RAM + 0x100, b"abcdef\0"), MIPS_RAM + 0x200);
    assert_eq!(rig.call(2, &[name, 0xa02]), 3);
    assert_eq!((rig.call(2, &[name, 0xa02]), rig.hardware.cpu.gpr(3)), (FAILED, 17));
    assert_eq!(
        [rig.call(5, &[3, name, 6]), rig.call(20, &[3, name, 2, 3]), rig.call(6, &[3, 0, 1])],
        [6, 2, 6]
    );
    assert_eq!((rig.call(19, &[3, buffer, 9, 2]), &rig.get(buffer)), (4, b"cabf"));
    assert_eq!((rig.call(8, &[3, buffer]), u64::from_le_bytes(rig.get(buffer + 16))), (0, 6));
    assert_eq!(rig.file("abcdef").unwrap(), b"abcabf");
}

#[test]
fn random_calls_never_panic() {
    let (mut arm, mut mips) = (Rig::<Arm>::new("virt"), Rig::<Mips>::new("malta"));
    let mut random = SmallRng::seed_from_u64(1);
    for _ in 0..5000 {
        let mut arguments = |ram: u64| {
            [(); 4].map(|()| match random.random_range(0..40) {
                0 => random.random::<u64>() | 1 << 63,
                1 => u64::MAX,
                2..16 => ram + random.random_range(0..64),
                _ => random.random_range(0..12),
            })
        };
        let (for_arm, for_mips) = (arguments(ARM_RAM), arguments(MIPS_RAM));
        arm.call(random.random_range(0..0x33), &for_arm);
        mips.call(random.random_range(0..24), &for_mips);
    }
}
