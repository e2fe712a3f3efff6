//! What the host does between two instructions: stopping, stepping, and writing to code.

use orrery_bus::Bus;
// Builds with little optimisation then share its copy of the generic engines.
use orrery_engines as _;
use orrery_isa::Guest;
use orrery_isa::timing::{Class, ClassTiming, CoreTiming, Unit};
use orrery_machine::{AnyMachine, Engine, Hardware, Limits, Machine, NoFirmware, Options, Outcome};
use orrery_memory::{Layout, Memory};
use orrery_mips::{Config, Mips};

const KSEG0: u64 = 0xffff_ffff_8000_0000;
const NOP: u32 = 0;
const STAY: u32 = 0x1000ffff; // b .
const ENGINES: [Engine; 3] = [Engine::Interpreter, Engine::Jit, Engine::Lockstep];

fn machine(engine: Engine, words: &[u32], timing: &CoreTiming) -> Machine<Mips> {
    let mut hardware = Hardware::new(
        Mips::new(Config::default()),
        Memory::new(Layout::flat(0, 1 << 16)).unwrap(),
        Bus::default(),
    );
    hardware.memory.write(0, &words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>()).unwrap();
    hardware.cpu.registers_mut().pc = KSEG0;
    hardware.cpu.set_gpr(4, KSEG0 + 0x8000);
    Machine::new(
        hardware,
        Box::new(NoFirmware),
        timing,
        &Options { engine, threshold: 0, ..Options::default() },
    )
    .unwrap()
}

fn run_to(machine: &mut Machine<Mips>, instructions: u64) {
    assert_eq!(machine.run(Limits { instructions, ..Limits::NONE }), Outcome::Limit);
    assert_eq!(machine.statistics().instructions, instructions);
}

/// Adds one to a word a hundred times, under `ll` and `sc`.
const ATOMIC_COUNT: [u32; 10] = [
    0x24050064, // li $5, 100
    0xc0820000, // 1: ll $2, 0($4)
    0x24420001, // addiu $2, $2, 1
    0xe0820000, // sc $2, 0($4)
    0x5040fffc, // beqzl $2, 1b
    0x24060001, // li $6, 1
    0x14a0fffa, // bnez $5, 1b
    0x24a5ffff, // addiu $5, $5, -1
    STAY, NOP,
];

#[test]
fn stepping_through_delay_slots_and_reservations_changes_nothing() {
    let timing = CoreTiming::default();
    let mut stepped = machine(Engine::Interpreter, &ATOMIC_COUNT, &timing);
    for count in 1..=700 {
        run_to(&mut stepped, count);
        for engine in ENGINES.into_iter().filter(|_| count < 20 || count % 97 == 0) {
            let mut unbroken = machine(engine, &ATOMIC_COUNT, &timing);
            run_to(&mut unbroken, count);
            assert_eq!(unbroken.state_hash(), stepped.state_hash(), "{engine:?} at {count}");
        }
    }
    assert_eq!(stepped.hardware().memory.read(0x8000, 1).unwrap(), [101]);
    assert_eq!(stepped.hardware().cpu.gpr(6), 0);
}

#[test]
fn a_skipped_branch_likely_slot_is_not_an_instruction() {
    let mut machine = machine(Engine::Interpreter, &ATOMIC_COUNT, &CoreTiming::default());
    run_to(&mut machine, 5);
    assert_eq!(machine.hardware().cpu.registers().pc, KSEG0 + 24);
    run_to(&mut machine, 6);
    let registers = machine.hardware().cpu.registers();
    assert_eq!((registers.pc, registers.after_delay), (KSEG0 + 28, Some(KSEG0 + 4)));
}

#[test]
fn code_written_from_outside_replaces_its_translation_and_what_leads_there() {
    let mut words = vec![NOP; 0x403];
    words[..6].copy_from_slice(&[
        0x3c198000, // 1: lui $25, 0x8000
        0x37391000, // ori $25, $25, 0x1000
        0x0320f809, // jalr $25
        NOP, 0x1000fffb, // b 1b
        NOP,
    ]);
    words[0x400..0x402].copy_from_slice(&[
        0x03e00008, // jr $31
        0x24020001, // li $2, 1
    ]);
    for engine in ENGINES {
        let mut machine = machine(engine, &words, &CoreTiming::default());
        for (round, value) in (1..).zip([1u16, 2, 3]) {
            machine.hardware_mut().memory.write(0x1004, &value.to_le_bytes()).unwrap();
            run_to(&mut machine, round * 400_000);
            assert_eq!(machine.hardware().cpu.gpr(2), value.into(), "{engine:?}");
        }
        assert_eq!(machine.statistics().jit_instructions > 1_000_000, engine != Engine::Interpreter);
    }
}

#[test]
fn an_endless_run_of_exceptions_reaches_its_limit() {
    for engine in ENGINES {
        // There is nothing at the exception vectors.
        run_to(&mut machine(engine, &[0x0000000c], &CoreTiming::default()), 1000);
    }
}

#[test]
fn the_fast_model_charges_interlocks_and_taken_branches() {
    let load = ClassTiming { unit: Unit::Memory, latency: 3, repeat: 1 };
    let timing =
        CoreTiming { taken_branch: 2, classes: [(Class::Load, load)].into(), ..CoreTiming::default() };
    let (load, use_it) = (0x8c820000, 0x00421821); // lw $2, 0($4); addu $3, $2, $2
    for (words, cycles) in [
        ([NOP, NOP, NOP, NOP], 4),
        ([load, use_it, NOP, NOP], 6),
        ([load, use_it, use_it, NOP], 6),
        ([load, NOP, use_it, NOP], 5),
        ([load, NOP, NOP, use_it], 4),
        ([STAY, NOP, NOP, NOP], 8),
    ] {
        let mut machine = machine(Engine::Interpreter, &words, &timing);
        run_to(&mut machine, 4);
        assert_eq!(machine.statistics().cycles, cycles, "{words:x?}");
    }
}
