//! The system side under nonsense.

use orrery_arm::{Arm, Config, SystemRegister};
use orrery_isa::inspect::Inspect;
use orrery_isa::{Guest, Request, World};
use orrery_memory::{AccessKind, Layout, Memory};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

const RAM: u64 = 0x2_0000;

/// Often an extreme, or a descriptor that points into RAM.
fn awkward(random: &mut SmallRng) -> u64 {
    let bits = random.random::<u64>();
    [0, u64::MAX, bits, bits % RAM, (bits % RAM) | 0x403, !(bits % RAM)][random.random_range(0..6)]
}

#[test]
fn no_setting_of_the_registers_panics_or_stalls_the_timers() {
    let random = &mut SmallRng::seed_from_u64(1);
    let mut memory = Memory::new(Layout::flat(0, RAM)).unwrap();
    let tables: Vec<u8> = (0..RAM / 8).flat_map(|_| awkward(random).to_le_bytes()).collect();
    memory.write(0, &tables).unwrap();
    let (mut arm, mut world) =
        (Arm::new(Config::default()), World { memory: &mut memory, now: 0, instructions: 0 });

    let writable: Vec<SystemRegister> = (0..1 << 15)
        .map(|n| SystemRegister::new(2 + (n >> 14), n >> 11 & 7, n >> 7 & 15, n >> 3 & 15, n & 7))
        .filter(|&register| arm.write_system_register(register, 0, &mut world).is_some())
        .collect();
    let mut walks = 0;
    for _ in 0..300_000 {
        let register = writable[random.random_range(0..writable.len())];
        arm.write_system_register(register, awkward(random), &mut world);
        arm.read_system_register(register, world.now, world.instructions);

        world.now += 1 << random.random_range(0..40);
        world.instructions += random.random_range(0..1000);
        arm.run_timers(world.now, world.instructions);
        assert!(arm.next_timer() > world.now);

        let request = Request {
            address: awkward(random),
            length: 16,
            kind: [AccessKind::Read, AccessKind::Write, AccessKind::Fetch][random.random_range(0..3)],
            privilege: arm.registers().mode.privilege(),
            note: 0,
        };
        if random.random_ratio(1, 10) {
            let walk = arm.walk(request.address, world.memory);
            assert_eq!(walk.physical, arm.physical_address(request.address, world.memory), "{walk:?}");
        }
        match arm.translate(request, world.memory) {
            Ok(translation) => {
                assert_eq!(arm.physical_address(request.address, world.memory), Some(translation.physical));
                walks += usize::from(translation.physical != request.address);
            }
            Err(exception) => arm.take_exception(exception, &mut world),
        }
        arm.set_pstate(awkward(random));
    }
    assert!(walks > 100, "only {walks} walks succeeded");
}
