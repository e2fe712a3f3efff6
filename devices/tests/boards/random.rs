//! Nothing that a guest does to a device panics, and no device can tell how it is driven.

use orrery_bus::{Event, Space};
use orrery_devices::Chip;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::Rig;

const SEEDS: u64 = 40;
const ACCESSES: usize = 5000;

/// Every bank, as the core sees it at reset, and the registers that lead to PCI.
fn targets(rig: &Rig) -> Vec<(u64, u64)> {
    let mut targets = Vec::new();
    for part in &rig.board.devices {
        for range in part.ranges() {
            match range.space {
                Space::System => {
                    targets.extend([0x40, 0x1010].map(|length| (range.start, range.length.min(length))))
                }
                Space::Port => targets.push((0x1000_0000 + range.start, range.length)),
                _ => {}
            }
        }
        if part.chip == Chip::Gt64120 {
            targets.extend([(part.at[0] + 0xcfc, 4), (part.at[0] + 0xc34, 4)]);
        }
    }
    targets
}

#[test]
fn random_accesses_give_the_same_results_however_often_events_are_polled_and_state_is_restored() {
    for (name, seed) in (0..SEEDS).flat_map(|seed| [("virt", seed), ("malta", seed), ("classroom", seed)]) {
        let mut random = SmallRng::seed_from_u64(seed);
        let new = || {
            Rig::with(name, |board| {
                (board.big_endian, board.headless) = (name == "malta" && seed % 2 == 1, seed % 4 < 2)
            })
        };
        let (mut lazy, mut eager, mut now) = (new(), new(), 0);
        let targets = targets(&lazy);
        for step in 0..ACCESSES {
            let bits = random.random_range(0..if step % 500 == 0 { 30 } else { 14 });
            now += random.random_range(0..=1u64 << bits);
            while eager.bus.next_event() <= now {
                eager.bus.run_events(eager.bus.next_event(), &mut eager.memory);
            }
            if step % 1000 == 999 {
                let saved = eager.bus.save();
                eager.bus = new().bus;
                eager.bus.restore(&saved).unwrap();
                eager.bus.show_memory(&mut eager.memory);
            }
            let &(start, length) = targets.choose(&mut random).unwrap();
            let address = start
                + (random.random_range(0..length) & if length > 8 && random.random() { !3 } else { !0 });
            let size = *[1, 1, 1, 2, 4, 4, random.random_range(1..=8)].choose(&mut random).unwrap();
            let value = random.random::<u64>() >> random.random_range(0..64);
            let action = random.random_range(0..100);
            let replies = [&mut lazy, &mut eager].map(|Rig { bus, memory, .. }| match action {
                0 => {
                    bus.send_input(&value.to_le_bytes(), now, memory);
                    None
                }
                1 => {
                    bus.set_core_outputs(0, value as u32, now, memory);
                    None
                }
                2 => {
                    bus.send_event(
                        Event::Key { code: value as u16 % 0x120, is_down: step % 2 == 0 },
                        now,
                        memory,
                    );
                    None
                }
                3..6 => bus.write(0x1400_0cf8, 4, 0x8000_5000 | value & 0x3fc, now, memory),
                6..50 => bus.read(address, size, now, memory),
                _ => bus.write(address, size, value, now, memory),
            });
            assert_eq!(
                (replies[0], lazy.pins()),
                (replies[1], eager.pins()),
                "{name}, seed {seed}, step {step}"
            );
        }
        assert!(lazy.bus.save() == eager.bus.save(), "{name}, seed {seed}");
    }
}
