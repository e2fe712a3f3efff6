//! No driver can make a device panic, hang, or reach what it was not given.
//!
//! `ORRERY_ROUNDS` is how many of each kind of abuse each device gets.

use std::path::Path;

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use super::folder::{Field, message};
use super::*;

const DEVICES: [&str; 6] = ["drive0", "hvc0", "entropy", "host", "keyboard", "tablet"];
const ROUNDS_PER_SEED: u64 = 2000;

/// Runs the rounds on each board that has the device as virtio, and checks what must not have changed.
fn abuse(name: &str, prepare: impl Fn(&mut Driver), mut round: impl FnMut(&mut Driver, &mut SmallRng)) {
    let rounds = std::env::var("ORRERY_ROUNDS").map_or(6 * ROUNDS_PER_SEED, |text| text.parse().unwrap());
    let boards = if ["keyboard", "tablet"].contains(&name) { &BOARDS[..1] } else { &BOARDS };
    for (seed, &board) in (0..rounds.div_ceil(ROUNDS_PER_SEED)).zip(boards.iter().cycle()) {
        let (mut driver, mut random) = (Driver::new(board, name), SmallRng::seed_from_u64(seed));
        prepare(&mut driver);
        let before = out_of_reach(&driver);
        (0..ROUNDS_PER_SEED).for_each(|_| round(&mut driver, &mut random));
        assert!(out_of_reach(&driver) == before, "{name}, seed {seed}");
        let saved = driver.rig.bus.save();
        driver.rig.bus.restore(&saved).unwrap();
        assert!(driver.rig.bus.save() == saved, "{name}, seed {seed}");
    }
}

/// The ROMs, and all that is beside the shared folder.
fn out_of_reach(driver: &Driver) -> impl PartialEq + use<> {
    let memory = &driver.rig.memory;
    let is_ram =
        |at| memory.physical(at).and_then(|address| memory.locate(address, 1)).is_some_and(|found| found.1);
    let roms = memory.pages().filter(|(frame, _)| !is_ram(frame.start())).map(|(frame, page)| (frame, *page));
    let describe = |path: &Path| {
        let metadata = path.metadata().unwrap();
        (path.to_owned(), metadata.permissions(), metadata.modified().unwrap(), std::fs::read(path).ok())
    };
    (Vec::from_iter(roms), ["", "image", "secret"].map(|name| describe(&driver.path(name))))
}

/// Of any magnitude, and often at an edge.
fn number(random: &mut SmallRng) -> u64 {
    let value = random.random::<u64>() >> random.random_range(0..64);
    *[value, value, value % 16, !(value % 16), 1 << (value % 64)].choose(random).unwrap()
}

fn rarely(random: &mut SmallRng, usual: u64) -> u64 {
    if random.random_ratio(1, 24) { number(random) } else { usual }
}

#[test]
fn random_register_accesses() {
    let mut count = 0;
    let mut round = |driver: &mut Driver, random: &mut SmallRng| {
        // Left to chance, a device would hardly ever be running.
        if count % 100 == 0 {
            driver.find_structures();
            driver.start(INDIRECT_DESC);
            driver.describe(driver.areas(0)[0], &[(driver.ram + REPLY, 64, WRITE, 0)]);
            driver.offer(0, 0);
        }
        count += 1;
        let size = *[1, 2, 4, 4, random.random_range(1..=8)].choose(random).unwrap();
        let offset = random.random_range(0..0x100) & if random.random() { !3 } else { !0 };
        let address = match driver.function {
            Some(function) if random.random_ratio(1, 4) => {
                driver.rig.write(BRIDGE + 0xcf8, 4, 1 << 31 | function | offset);
                BRIDGE + 0xcfc + offset % 4
            }
            Some(_) => driver.structures.choose(random).unwrap() + offset % 0x40,
            None => driver.structures[*[0, 0, 3].choose(random).unwrap()] + offset,
        };
        let Rig { bus, memory, now, .. } = &mut driver.rig;
        *now += random.random_range(0..10_000);
        match random.random() {
            true => bus.read(address, size, *now, memory),
            false => bus.write(address, size, number(random), *now, memory),
        };
    };
    DEVICES.iter().for_each(|name| abuse(name, |_| {}, &mut round));
}

#[test]
fn malformed_rings() {
    for name in DEVICES {
        let (mut served, mut refused) = (0, 0);
        let round = |driver: &mut Driver, random: &mut SmallRng| {
            let (ram, queue) = (driver.ram, random.random_range(0..2));
            if driver.get(STATUS) & (DRIVER_OK | NEEDS_RESET) != DRIVER_OK || random.random_ratio(1, 32) {
                refused += u64::from(driver.get(STATUS) & NEEDS_RESET != 0);
                driver.start(random.random::<u64>() & (INDIRECT_DESC | EVENT_IDX));
                driver.set(QUEUE_SELECT, queue);
                driver.set(QUEUE_ENABLE, 0);
                let areas = driver.areas(queue).map(|area| rarely(random, area));
                driver.set_up_queue(queue, rarely(random, SIZE.into()) as u16, areas);
            }
            let table = driver.areas(queue)[0];
            // A request that a disk would take, and buffers that may lie over the rings themselves.
            let kind = *[0, 1, 4, 8, 11, 13].choose(random).unwrap();
            let records = [(kind, random.random_range(0..70)), (kind, 8)];
            let records = records.map(|(low, high)| block::record(rarely(random, low), rarely(random, high)));
            driver.store(ram + REQUEST, &records.concat());
            let (count, readable) = (random.random_range(1..=4), random.random_range(0..=2));
            let chain = Vec::from_iter((0..count).map(|index| {
                let flags = u16::from(index + 1 < count) * NEXT + u16::from(index >= readable) * WRITE;
                let address =
                    ram + if index < readable { REQUEST + 16 * index } else { random.random_range(0..RAM) };
                let length =
                    if index < readable { 16 } else { *[0, 1, 20, 512, 4096].choose(random).unwrap() };
                let [address, length, flags, next] = match random.random_ratio(1, 12) {
                    true => [table + 16 * (index + 1), 48, INDIRECT.into(), 0],
                    false => [address, length, flags.into(), index + 1],
                }
                .map(|usual| rarely(random, usual));
                (address, length as u32, flags as u16, next as u16)
            }));
            driver.describe(table, &chain);
            driver.offered[queue as usize] = rarely(random, driver.offered[queue as usize].into()) as u16;
            driver.offer(queue, rarely(random, 0) as u16);
            if name == "hvc0" {
                driver.rig.type_in(b"?");
            }
            served += u64::from(driver.collect(queue).is_some());
            driver.rig.bus.take_output();
        };
        abuse(name, |_| {}, round);
        assert!(served > 0 && refused > 0, "{name} served {served} and refused {refused}");
    }
}

/// For each request, its fields: a fid, a name, a walk's names, a word, a long, or data.
const REQUESTS: [(u8, &str); 24] = [
    (8, "f"),
    (12, "fw"),
    (14, "fnwww"),
    (16, "fnnw"),
    (18, "fnwwww"),
    (20, "ffn"),
    (22, "f"),
    (24, "fl"),
    (26, "fwwwwlllll"),
    (30, "ffn"),
    (40, "flw"),
    (50, "fw"),
    (54, "fwllwn"),
    (70, "ffn"),
    (72, "fnww"),
    (74, "fnfn"),
    (76, "fnw"),
    (104, "ffnnw"),
    (110, "ffp"),
    (110, "ffp"),
    (116, "flw"),
    (118, "fld"),
    (120, "f"),
    (122, "f"),
];

#[cfg(unix)]
#[test]
fn malformed_9p_messages() {
    let prepare = |driver: &mut Driver| {
        for (name, target) in [("up", "..".into()), ("out", "../secret".into()), ("far", driver.path(""))] {
            std::os::unix::fs::symlink::<PathBuf, _>(target, driver.path("shared").join(name)).unwrap();
        }
        driver.mount();
    };
    let mut succeeded = std::collections::BTreeSet::new();
    abuse("host", prepare, |driver, random| {
        let secret = driver.path("secret");
        let names = [
            "a",
            "a",
            "b",
            "b",
            "up",
            "out",
            "far",
            "secret",
            "..",
            ".",
            "",
            "../secret",
            secret.to_str().unwrap(),
        ];
        let name = |random: &mut SmallRng| Field::Name(names.choose(random).unwrap().as_bytes());
        let (&(kind, layout), mut fields) = (REQUESTS.choose(random).unwrap(), Vec::new());
        for letter in layout.chars() {
            match letter {
                'f' => fields.push(Field::Word(random.random_range(0..5))),
                'n' => fields.push(name(random)),
                // Its owner keeps every right, so that the folder can be removed afterwards.
                'w' => fields.push(Field::Word(number(random) as u32 | 0o700)),
                'l' => fields.push(Field::Long(number(random) % 5000 + (rarely(random, 0) & 1 << 63))),
                'd' => fields.extend([Field::Word(8), Field::Long(random.random())]),
                _ => {
                    let count = random.random_range(0..3);
                    fields.push(Field::Short(count));
                    fields.extend((0..count).map(|_| name(random)));
                }
            }
        }
        let mut request = message(kind, &fields);
        match (random.random_range(0..12), random.random_range(0..request.len())) {
            (0, place) => request.truncate(place),
            (1, place) => request[place] = random.random(),
            _ => {}
        }
        let room = rarely(random, 1024) % 2048;
        let reply = driver.exchange(0, &request, room as u32);
        assert!(!reply.windows(SECRET.len()).any(|bytes| bytes == SECRET));
        succeeded.extend(reply.get(4).filter(|&&answer| answer == kind + 1).map(|_| kind));
        if request.get(4) == Some(&100) {
            driver.mount();
        }
    });
    assert!(succeeded.len() >= 20, "only {succeeded:?} ever succeeded");
}
