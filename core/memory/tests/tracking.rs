use std::collections::BTreeMap;

use orrery_memory::AccessKind::{Read, Write};
use orrery_memory::Privilege::{Kernel, User};
use orrery_memory::{
    Frame, Journal, Keeper, Layout, Memory, Permissions, Privilege, RamAddress, Scope, Translation, Window,
};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

const FRAMES: u64 = 8;
const ALIAS: u64 = 0x8000_0000;

fn memory() -> Memory {
    let mut layout = Layout::flat(0, FRAMES << 12);
    layout.windows.push(Window { base: ALIAS, ..layout.windows[0] });
    Memory::new(layout).unwrap()
}

fn to(physical: u64) -> Translation {
    Translation { physical, permissions: Permissions::ALL, global: false }
}

#[test]
fn an_empty_table_has_no_page_zero_and_an_entry_ends_with_its_page() {
    let mut memory = memory();
    assert!(memory.fast_read(User, 0, 1).is_none() && memory.fast_fetch(User, 0).is_none());
    memory.fill(User, 0x5000, to(0x1000), Read);
    assert!(memory.fast_read(User, 0x5ff8, 8).is_some());
    assert!(memory.fast_read(User, 0x5ff9, 8).is_none());
    assert!(memory.fast_read(Kernel, 0x5000, 1).is_none());
    assert!(memory.fast_read(User, 0x1_0000_5000, 1).is_none());
    assert_eq!(memory.fast_fetch(User, 0x5004), Some(Frame(1)));
    assert_eq!(memory.fast_fetch(User, 0x1_0000_5004), None);
}

#[test]
fn a_write_to_code_is_seen_through_an_alias_and_one_beside_it_is_not() {
    let mut memory = memory();
    memory.track_code(RamAddress(0x1010), 4);
    memory.write(ALIAS + 0x100c, &[1; 4]).unwrap();
    assert_eq!(memory.take_stale_code(), None);
    memory.write(ALIAS + 0xfff, &[1; 18]).unwrap();
    assert_eq!(memory.take_stale_code(), Some(Frame(1)));
    memory.write(0x1010, &[2]).unwrap();
    assert_eq!(memory.take_stale_code(), None);
}

#[test]
fn a_checkpoint_gives_the_old_contents_of_what_was_written() {
    let mut memory = memory();
    memory.write(0x2000, &[7]).unwrap();
    memory.fill(User, 0, to(0x2000), Write);
    memory.checkpoint(Keeper::History);
    assert!(memory.fast_write(User, 0, 1).is_none());
    memory.write(0x2000, &[8]).unwrap();
    memory.write(0x2000, &[9]).unwrap();
    memory.write(0x3000, &[1]).unwrap();
    let mut journal = memory.checkpoint(Keeper::History);
    let firsts =
        |journal: &Journal| journal.pages().map(|(frame, page)| (frame, page[0])).collect::<Vec<_>>();
    assert_eq!(firsts(&journal), [(Frame(2), 7), (Frame(3), 0)]);
    memory.exchange(&mut journal);
    assert_eq!(memory.pages().map(|(frame, page)| (frame, page[0])).collect::<Vec<_>>(), [(Frame(2), 7)]);
    assert_eq!(firsts(&journal), [(Frame(2), 9), (Frame(3), 1)]);
    assert_eq!(firsts(&memory.checkpoint(Keeper::History)), []);
}

/// The table may forget anything. It must never remember too much, nor let code be written unseen.
#[test]
fn the_table_holds_only_what_a_plain_map_holds() {
    let (mut memory, mut random) = (memory(), SmallRng::seed_from_u64(1));
    let mut model: BTreeMap<(Option<u32>, usize, u64), u64> = BTreeMap::new();
    let (mut space, mut is_code, mut hits) = (0, [false; FRAMES as usize], 0);
    (0..FRAMES).for_each(|frame| memory.write(frame << 12, &[frame as u8]).unwrap());
    for _ in 0..200_000 {
        let privilege = random.random_range(0..3);
        // Pages a table's reach apart compete for an entry. Odd pages are global.
        let address = random.random_range(0..6) << 12 | random.random_range(0..2) << 28;
        let owner = Some(space).filter(|_| address & 0x1000 == 0);
        let frame = random.random_range(0..FRAMES);
        match random.random_range(0..100) {
            0..50 => {
                let frame = *model.entry((owner, privilege, address)).or_insert(frame);
                let translation = Translation { global: owner.is_none(), ..to(frame << 12) };
                memory.fill(Privilege::ALL[privilege], address, translation, Write);
            }
            50..53 => {
                space = random.random_range(0..12);
                memory.select_space(space);
            }
            53..58 => {
                model.retain(|&(other, _, page), _| (other, page) != (owner, address));
                memory.invalidate_range(owner.map_or(Scope::All, Scope::Space), address, 4096);
            }
            58 => {
                model.retain(|&(other, ..), _| other != Some(space));
                memory.invalidate(Scope::Space(space));
            }
            59..62 => {
                is_code[frame as usize] = true;
                memory.track_code(Frame(frame as u32).at(8), 4);
            }
            62..68 => {
                memory.write(frame << 12 | 8, &[0]).unwrap();
                assert_eq!(memory.take_stale_code().is_some(), std::mem::take(&mut is_code[frame as usize]));
            }
            _ => {}
        }
        let owner = Some(space).filter(|_| address & 0x1000 == 0);
        let expected = model.get(&(owner, privilege, address)).copied();
        if let Some(found) = memory.fast_read(Privilege::ALL[privilege], address, 1) {
            assert_eq!(Some(u64::from(found[0])), expected);
            hits += 1;
        }
        if memory.fast_write(Privilege::ALL[privilege], address, 1).is_some() {
            assert!(!is_code[expected.unwrap() as usize]);
        }
    }
    assert!(hits > 50_000);
}

#[test]
fn a_drawn_frame_is_slow_only_until_its_next_write() {
    let mut memory = memory();
    let is_fast = |memory: &mut Memory| memory.fast_write(User, 0x5000, 1).is_some();
    memory.checkpoint(Keeper::History);
    memory.write(0x1000, &[1]).unwrap();
    memory.fill(User, 0x5000, to(ALIAS + 0x1000), Write);
    assert!(is_fast(&mut memory) && memory.redraws(Frame(1)));
    assert!(!is_fast(&mut memory) && !memory.redraws(Frame(1)));

    memory.write(0x1000, &[2]).unwrap();
    memory.fill(User, 0x5000, to(0x1000), Write);
    assert!(is_fast(&mut memory) && memory.redraws(Frame(1)));

    let mut way_back = memory.checkpoint(Keeper::History);
    memory.exchange(&mut way_back);
    assert!(memory.redraws(Frame(1)));
}

#[test]
fn the_table_follows_a_window_that_comes_and_goes() {
    let mut memory = memory();
    let window = Window { base: 0x10_0000, size: 0x2000, offset: 0x1000, writable: true };
    memory.show(&[window]);
    memory.fill(User, 0x5000, to(0x10_1000), Write);
    assert!(memory.fast_write(User, 0x5000, 1).is_some());
    memory.show(&[Window { writable: false, ..window }]);
    assert!(memory.fast_write(User, 0x5000, 1).is_none());
    assert_eq!(memory.fast_fetch(User, 0x5000), Some(Frame(2)));
    memory.show(&[]);
    assert!(memory.fast_read(User, 0x5000, 1).is_none() && memory.locate(0x10_1000, 1).is_none());
}
