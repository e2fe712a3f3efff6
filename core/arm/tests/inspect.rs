//! What a debugger sees.

use orrery_arm::{Arm, Config, Level};
use orrery_isa::World;
use orrery_isa::inspect::Inspect;
use orrery_memory::{Layout, Memory};

fn index(name: &str) -> usize {
    let mut called = (0..).zip(Arm::register_list()).filter(|(_, register)| register.is_called(name));
    let (index, _) = called.next().expect(name);
    assert!(called.next().is_none(), "two registers are called {name}");
    index
}

fn write(arm: &mut Arm, memory: &mut Memory, values: &[(&str, u128)]) {
    for &(name, value) in values {
        arm.write_register(index(name), value, &mut World { memory, now: 0, instructions: 0 });
    }
}

#[test]
fn registers_follow_each_other() {
    let (mut arm, mut memory) = (Arm::new(Config::default()), Memory::new(Layout::flat(0, 4096)).unwrap());
    write(
        &mut arm,
        &mut memory,
        &[("sp", 16), ("sp_el0", 32), ("q1", 5 << 64), ("d1", 7), ("cpsr", 1 << 30)],
    );
    assert_eq!(arm.level(), Level::El0);
    let read = |name| arm.read_register(index(name), 1600, 0);
    assert_eq!(["sp", "sp_el1", "nzcv", "v1", "cntvct_el0"].map(read), [32, 16, 1 << 30, 5 << 64 | 7, 100]);
    for (at, register) in Arm::register_list().iter().enumerate() {
        assert_eq!(index(&register.name), at);
        assert!(register.fields.is_sorted_by(|high, low| high.low >= low.low + low.width), "{register:?}");
    }
}

#[test]
fn a_walk_shows_each_level() {
    let (mut arm, mut memory) = (Arm::new(Config::default()), Memory::new(Layout::flat(0, 0x4000)).unwrap());
    for (address, descriptor) in [(0x1008, 0x2003u64), (0x2010, 0x3003), (0x3018, 0x7_7403)] {
        memory.write(address, &descriptor.to_le_bytes()).unwrap();
    }
    write(&mut arm, &mut memory, &[("tcr_el1", 25), ("ttbr0_el1", 0x1000), ("sctlr_el1", 1)]);
    let walk = arm.walk(0x4040_3abc, &memory);
    assert_eq!(walk.physical, Some(0x7_7abc));
    assert_eq!(
        walk.steps.iter().filter_map(|step| step.address).collect::<Vec<_>>(),
        [0x1008, 0x2010, 0x3018]
    );
    assert_eq!(
        walk.steps[3].meaning,
        "Address bits 20 to 12 choose entry 3 of the table at 0x3000. It maps a page of 4 KiB."
    );
    let miss = arm.walk(0x4060_0000, &memory);
    assert_eq!(
        (miss.physical, &*miss.steps[2].title, &*miss.steps[3].title),
        (None, "Level 2 table", "Fault")
    );
}
