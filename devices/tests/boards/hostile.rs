//! A million accesses to each device that has memory, does DMA or hears the host, chosen to get deep
//! into it. None may panic or write what is not its own.

use orrery_bus::Event;
use orrery_devices::board::Size;
use orrery_devices::{Chip, Handover};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::{Rig, display};

const ACCESSES: usize = 1_000_000;
const PORTS: u64 = 0x1000_0000;

/// An address, a size, and a value if it is a write.
type Access = (u64, u8, Option<u64>);

fn anywhere(random: &mut SmallRng, start: u64, length: u64) -> Access {
    let value = random.random::<u64>() >> random.random_range(0..64);
    (
        start + random.random_range(0..length),
        random.random_range(1..=8),
        random.random::<bool>().then_some(value),
    )
}

/// The device may write the `length` bytes at `own`. Gives how many pages it left written.
fn assail(
    mut rig: Rig,
    (own, length): (u64, u64),
    mut next: impl FnMut(&mut SmallRng, &mut Rig) -> Access,
) -> usize {
    let mut random = SmallRng::seed_from_u64(own);
    let start = rig.memory.locate(own, length).unwrap().0.0;
    for _ in 0..ACCESSES {
        let (address, size, value) = next(&mut random, &mut rig);
        rig.now += random.random_range(0..100_000);
        match value {
            Some(value) => rig.bus.write(address, size, value, rig.now, &mut rig.memory),
            None => rig.bus.read(address, size, rig.now, &mut rig.memory),
        };
    }
    let written: Vec<_> = rig.memory.pages().map(|(frame, _)| frame.start().0).collect();
    assert!(written.iter().all(|page| (start..start + length as usize).contains(page)));
    written.len()
}

#[test]
fn flash() {
    const START: u64 = 0x0400_0000;
    const SIZE: u64 = 1 << 20;
    let rig = Rig::with("virt", |board| {
        let part = board.devices.iter_mut().find(|part| part.at[0] == START).unwrap();
        part.chip = Chip::Flash { size: Size(SIZE), block: Size(4096), mirrored: false };
    });
    let commands = [0, 1, 2, 0x20, 0x20, 0x40, 0x50, 0x60, 0x70, 0x90, 0x98, 0xd0, 0xd0, 0xd0, 0xe8, 0xff];
    let mut address = 0;
    let written = assail(rig, (START, SIZE), |random, _| {
        address =
            if random.random_ratio(1, 4) { random.random_range(0..SIZE) & !3 } else { (address + 4) % SIZE };
        match random.random_ratio(3, 4) {
            true => (START + address, 4, Some(commands.choose(random).unwrap() * 0x1_0001)),
            false => anywhere(random, START, SIZE),
        }
    });
    assert!(written > 200);
}

#[test]
fn fw_cfg() {
    const START: u64 = 0x0902_0000;
    const RAM: u64 = 0x4000_0000;
    const SIZE: u64 = 64 << 10;
    let rig = Rig::with("virt", |board| {
        let bytes = || vec![1; 5000].into();
        board.handover = Some(Handover { kernel: bytes(), initrd: bytes(), command_line: "quiet".into() });
        board.ram = Size(SIZE);
    });
    let written = assail(rig, (RAM, SIZE), |random, rig| {
        let mut address = || match random.random_range(0..8) {
            0 => random.random(),
            1 => random.random_range(0..0x0a00_0000),
            _ => RAM - 8 + random.random_range(0..SIZE + 16),
        };
        let (request, target) = (address(), address());
        let control = random.random::<u32>() & 0x1f_001f;
        let length = random.random::<u32>() >> random.random_range(0..32);
        if let Some((at, true)) = rig.memory.locate(request, 16) {
            let fields = [&control.to_be_bytes()[..], &length.to_be_bytes(), &target.to_be_bytes()].concat();
            rig.memory.bytes_mut(at, 16).copy_from_slice(&fields);
        }
        if random.random() {
            (START + 16, 8, Some(request.swap_bytes()))
        } else {
            anywhere(random, START, 24)
        }
    });
    assert!(written > 8);
}

#[test]
fn frame_buffer() {
    let own @ (start, length) = (0x0c00_0000, 3 << 20);
    assert_eq!(assail(Rig::new("virt"), own, |random, _| anywhere(random, start - 8, length + 16)), 768);
}

#[test]
fn gd5446() {
    const REGISTERS: u64 = 0xf200_0000;
    let mut rig = display::rig();
    let bar = rig.select(18, 0, 0x14);
    rig.write(bar, 4, REGISTERS);
    let written = assail(rig, (display::VIDEO, 4 << 20), |random, rig| {
        // The largest blit moves 16 MiB, so it must be rare.
        let mask = if random.random_ratio(1, 20_000) { u64::MAX } else { 0x0003_003f };
        let shape = random.random::<u64>() & mask;
        rig.write(REGISTERS + 0x108, 4, shape);
        if random.random_ratio(1, 500) {
            let scanout = rig.bus.scanout().unwrap();
            let length = scanout.width * scanout.format.bytes();
            let end = rig.memory.locate(display::VIDEO, 1).unwrap().0.0 + (4 << 20);
            assert!(scanout.rows.iter().flatten().all(|row| row.0 + length <= end));
        }
        match random.random_range(0..10) {
            0 => (REGISTERS + 0x11a, 1, [0x0d, 0x59, 0xd0].choose(random).copied()),
            1 => (REGISTERS + 0x140, 1, [2, 2, 4].choose(random).copied()),
            2..5 => anywhere(random, REGISTERS + 0x100, 0x20),
            5..8 => anywhere(random, PORTS + 0x3c0, 0x20),
            _ => anywhere(random, display::VIDEO, 32 << 20),
        }
    });
    assert!(written > 1000);
}

#[test]
fn keyboard_and_mouse() {
    let written = assail(display::rig(), (0, 4096), |random, rig| {
        let event = match random.random_range(0..100) {
            0 => Event::Pointer {
                at: random.random::<[u16; 2]>().map(|at| at >> random.random_range(0..16)),
                size: random.random(),
            },
            1 => Event::Wheel(random.random()),
            2..10 => Event::Key { code: random.random_range(0..0x120), is_down: random.random() },
            10..20 => {
                return (
                    PORTS + 0x64,
                    1,
                    [0xd4, 0xd4, 0xa8, 0xae, random.random_range(0..256)].choose(random).copied(),
                );
            }
            20..35 => {
                return (
                    PORTS + 0x60,
                    1,
                    [0, 1, 0xf4, random.random_range(0xe6..256)].choose(random).copied(),
                );
            }
            _ => return (PORTS + *[0x60, 0x64].choose(random).unwrap(), 1, None),
        };
        rig.bus.send_event(event, rig.now, &mut rig.memory);
        anywhere(random, PORTS + 0x60, 5)
    });
    assert_eq!(written, 0);
}
