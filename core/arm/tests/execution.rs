//! Short programs on a bare machine.

use orrery_arm::{Arm, Config};
use orrery_bus::Bus;
// Builds with little optimisation then share its copy of the generic engines.
use orrery_engines as _;
use orrery_isa::Guest;
use orrery_isa::timing::CoreTiming;
use orrery_machine::{AnyMachine, Hardware, Limits, Machine, NoFirmware, Options, Outcome};
use orrery_memory::{Layout, Memory};

fn encode(mnemonic: &str, fields: &[(&str, i64)]) -> u32 {
    Arm::table().encode(mnemonic, fields).unwrap()
}

/// A program at address 0, compiled on sight.
struct Program(Machine<Arm>);

impl Program {
    fn new(words: &[u32]) -> Self {
        let mut memory = Memory::new(Layout::flat(0, 0x2000)).unwrap();
        let end = encode("wfi", &[]);
        let bytes: Vec<u8> = words.iter().chain([&end]).flat_map(|word| word.to_le_bytes()).collect();
        memory.write(0, &bytes).unwrap();
        let hardware = Hardware::new(Arm::new(Config::default()), memory, Bus::default());
        let options = Options { threshold: 0, code_buffer: 1 << 20, ..Options::default() };
        Self(Machine::new(hardware, Box::new(NoFirmware), &CoreTiming::default(), &options).unwrap())
    }

    fn cpu(&mut self) -> &mut Arm {
        &mut self.0.hardware_mut().cpu
    }

    fn step(&mut self) {
        let instructions = self.0.statistics().instructions + 1;
        assert_eq!(self.0.run(Limits { instructions, ..Limits::NONE }), Outcome::Limit);
    }

    /// Runs to the end, and goes back to the start.
    fn finish(&mut self) {
        assert_eq!(self.0.run(Limits::NONE), Outcome::Stuck);
        let registers = self.cpu().registers_mut();
        (registers.pc, registers.waiting) = (0, false);
    }
}

/// The flags of the manual's AddWithCarry.
fn add_with_carry(bits: u32, a: u64, b: u64, carry: u32) -> u32 {
    let unsigned = |value: u64| i128::from(value << (64 - bits) >> (64 - bits));
    let signed = |value: u64| i128::from((value << (64 - bits)) as i64 >> (64 - bits));
    let sum = |extend: &dyn Fn(u64) -> i128| extend(a) + extend(b) + i128::from(carry);
    let result = sum(&unsigned) as u64;
    [
        signed(result) < 0,
        unsigned(result) == 0,
        unsigned(result) != sum(&unsigned),
        signed(result) != sum(&signed),
    ]
    .into_iter()
    .fold(0, |nzcv, flag| nzcv << 1 | u32::from(flag))
}

/// The manual's ConditionHolds.
fn holds(cond: u8, nzcv: u32) -> bool {
    let [n, z, c, v] = [8, 4, 2, 1].map(|bit| nzcv & bit != 0);
    let even = [z, c, n, v, c && !z, n == v, n == v && !z, true][usize::from(cond / 2)];
    cond == 15 || even == cond.is_multiple_of(2)
}

/// Runs an instruction on X20 and X21, then tests every condition. `expected` is given the width,
/// the two registers and the flags before.
fn check_flags(mnemonic: &str, fields: &[(&str, i64)], expected: impl Fn(u32, u64, u64, u32) -> u32) {
    const EDGES: [u64; 10] =
        [0, 1, 5, !4, u64::MAX, 0x7fff_ffff, 0x8000_0000, 0xffff_ffff, u64::MAX >> 1, 1 << 63];
    for (wide, bits) in [(0, 32), (1, 64)] {
        let setter = encode(mnemonic, &[fields, &[("s", wide), ("n", 20)]].concat());
        let zero_if = |cond| encode("csinc", &[("d", cond), ("n", 31), ("m", 31), ("c", cond)]);
        let mut program = Program::new(&[setter].into_iter().chain((0..16).map(zero_if)).collect::<Vec<_>>());
        for (a, b) in EDGES.into_iter().flat_map(|a| EDGES.map(|b| (a, b))) {
            // After a step, the conditions are compiled with no knowledge of what set the flags.
            for (before, step) in [(0b0000, false), (0b0110, false), (0b0000, true), (0b0110, true)] {
                program.cpu().set_x(20, a);
                program.cpu().set_x(21, b);
                program.cpu().set_nzcv(before);
                if step {
                    program.step();
                }
                program.finish();
                let (cpu, nzcv) = (program.cpu(), expected(bits, a, b, before));
                assert_eq!(
                    (cpu.nzcv(), std::array::from_fn(|cond| cpu.x(cond as u8) == 0)),
                    (nzcv, std::array::from_fn::<_, 16, _>(|cond| holds(cond as u8, nzcv))),
                    "{} with {a:#x}, {b:#x} and flags {before:04b}",
                    Arm::table().disassemble(setter, 0),
                );
            }
        }
    }
}

#[test]
fn conditions_follow_arithmetic_and_logic() {
    let registers = &[("m", 21)];
    check_flags("adds", registers, |bits, a, b, _| add_with_carry(bits, a, b, 0));
    check_flags("subs", registers, |bits, a, b, _| add_with_carry(bits, a, !b, 1));
    check_flags("adcs", registers, |bits, a, b, before| add_with_carry(bits, a, b, before >> 1 & 1));
    check_flags("sbcs", registers, |bits, a, b, before| add_with_carry(bits, a, !b, before >> 1 & 1));
    check_flags("ands", registers, |bits, a, b, _| add_with_carry(bits, a & b, 0, 0));
    for (immediate, high) in [(0, 0), (1, 0), (5, 0), (0xfff, 1)] {
        let (fields, b) = (&[("i", immediate), ("h", high)], (immediate << (12 * high)) as u64);
        check_flags("adds", fields, |bits, a, _, _| add_with_carry(bits, a, b, 0));
        check_flags("subs", fields, |bits, a, _, _| add_with_carry(bits, a, !b, 1));
    }
}

#[test]
fn conditions_follow_conditional_comparisons() {
    for otherwise in 0..16 {
        let if_equal = |before, nzcv| if holds(0, before) { nzcv } else { otherwise as u32 };
        check_flags("ccmp", &[("m", 21), ("f", otherwise)], |bits, a, b, before| {
            if_equal(before, add_with_carry(bits, a, !b, 1))
        });
        check_flags("ccmn", &[("i", 5), ("f", otherwise)], |bits, a, _, before| {
            if_equal(before, add_with_carry(bits, a, 5, 0))
        });
    }
}

#[test]
fn stepping_leaves_the_exclusive_monitor_alone() {
    let mut program = Program::new(&[
        encode("ldxr", &[("t", 1)]),
        encode("nop", &[]),
        encode("stxr", &[("r", 2), ("t", 1)]),
    ]);
    program.cpu().set_x(0, 0x1000);
    program.cpu().set_x(2, 7);
    (0..3).for_each(|_| program.step());
    assert_eq!(program.cpu().x(2), 0);
}

#[test]
fn code_written_from_outside_the_core_takes_effect() {
    let mut program = Program::new(&[encode("movz", &[("i", 1)])]);
    program.finish();
    assert_eq!(program.cpu().x(0), 1);
    program.0.hardware_mut().memory.write(0, &encode("movz", &[("i", 2)]).to_le_bytes()).unwrap();
    program.finish();
    assert_eq!(program.cpu().x(0), 2);
}
