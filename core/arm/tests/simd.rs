//! The cryptographic instructions against their standards' own examples, and saturation.

use orrery_arm::{Arm, Config};
use orrery_bus::Bus;
// Builds with little optimisation then share its copy of the generic engines.
use orrery_engines as _;
use orrery_isa::timing::CoreTiming;
use orrery_isa::{Guest, Size, VectorSlot};
use orrery_machine::{AnyMachine, Hardware, Limits, Machine, NoFirmware, Options};
use orrery_memory::{Layout, Memory};

struct Core(Machine<Arm>);

impl Core {
    fn new() -> Self {
        let mut cpu = Arm::new(Config::default());
        cpu.enable_fp();
        let hardware = Hardware::new(cpu, Memory::new(Layout::flat(0, 0x1000)).unwrap(), Bus::default());
        let options = Options { code_buffer: 1 << 20, ..Options::default() };
        Self(Machine::new(hardware, Box::new(NoFirmware), &CoreTiming::default(), &options).unwrap())
    }

    /// Runs one instruction, whose registers d, n and m hold the operands, and gives the new d.
    fn run(&mut self, mnemonic: &str, fields: &[(&str, i64)], operands: &[u128]) -> u128 {
        let registers = &[("d", 0), ("n", 1), ("m", 2)][..operands.len()];
        let word = Arm::table().encode(mnemonic, &[fields, registers].concat()).unwrap();
        let hardware = self.0.hardware_mut();
        hardware.memory.write(0, &word.to_le_bytes()).unwrap();
        hardware.cpu.registers_mut().pc = 0;
        hardware.cpu.registers_mut().vectors[..operands.len()].copy_from_slice(operands);
        self.0.run(Limits { instructions: self.0.statistics().instructions + 1, ..Limits::NONE });
        self.0.hardware().cpu.registers()[VectorSlot(0)]
    }

    fn op(&mut self, mnemonic: &str, operands: &[u128]) -> u128 {
        self.run(mnemonic, &[], operands)
    }

    fn add_words(&mut self, a: u128, b: u128) -> u128 {
        self.run("add", &[("q", 1), ("z", 2)], &[0, a, b])
    }
}

fn words(words: [u32; 4]) -> u128 {
    Size::B4.pack(|index| words[index as usize].into())
}

/// The padded block for the message "abc".
const ABC: [u128; 4] = [0x6162_6380, 0, 0, 24 << 96];

/// FIPS 197, appendix C.1.
#[test]
fn aes_encrypts_and_decrypts() {
    let [key, plain, cipher] = [
        0x00010203_04050607_08090a0b_0c0d0e0f,
        0x00112233_44556677_8899aabb_ccddeeff,
        0x69c4e0d8_6a7b0430_d8cdb780_70b4c55a,
    ]
    .map(u128::swap_bytes);
    let (mut core, mut keys) = (Core::new(), vec![key]);
    for constant in [1, 2, 4, 8, 0x10, 0x20, 0x40, 0x80, 0x1b, 0x36] {
        let last = keys[keys.len() - 1];
        // With all columns alike, ShiftRows does nothing.
        let substituted = core.op("aese", &[words([(last >> 96) as u32; 4]), 0]) as u32;
        keys.push(
            last ^ last << 32 ^ last << 64 ^ last << 96 ^ words([substituted.rotate_right(8) ^ constant; 4]),
        );
    }

    let mut state = plain;
    for &key in &keys[..9] {
        state = core.op("aese", &[state, key]);
        state = core.op("aesmc", &[0, state]);
    }
    assert_eq!(core.op("aese", &[state, keys[9]]) ^ keys[10], cipher);

    state = core.op("aesd", &[cipher, keys[10]]);
    for &key in keys[1..10].iter().rev() {
        state = core.op("aesimc", &[0, state ^ key]);
        state = core.op("aesd", &[state, 0]);
    }
    assert_eq!(state ^ key, plain);
}

#[test]
fn sha1_hashes_abc() {
    const ROUNDS: [(&str, u32); 4] =
        [("sha1c", 0x5a827999), ("sha1p", 0x6ed9eba1), ("sha1m", 0x8f1bbcdc), ("sha1p", 0xca62c1d6)];
    let start = (words([0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476]), 0xc3d2e1f0);
    let (mut core, (mut abcd, mut e), mut w) = (Core::new(), start, ABC);
    for (mnemonic, constant) in ROUNDS.into_iter().flat_map(|round| [round; 5]) {
        let input = core.add_words(w[0], words([constant; 4]));
        (abcd, e) = (core.op(mnemonic, &[abcd, e, input]), core.op("sha1h", &[0, abcd]));
        let partial = core.op("sha1su0", &w[..3]);
        w = [w[1], w[2], w[3], core.op("sha1su1", &[partial, w[3]])];
    }
    assert_eq!(
        (core.add_words(abcd, start.0), core.add_words(e, start.1)),
        (words([0xa9993e36, 0x4706816a, 0xba3e2571, 0x7850c26c]), 0x9cd0d89d)
    );
}

#[test]
fn sha256_hashes_abc() {
    // The constants are the fractions of the roots of the first primes.
    let primes: Vec<u32> = (2..).filter(|&n| (2..n).all(|factor| n % factor != 0)).take(64).collect();
    let constants = |first: usize, root: fn(f64) -> f64| {
        words(std::array::from_fn(|index| {
            (root(primes[first + index].into()).fract() * 2f64.powi(32)) as u32
        }))
    };
    let start = (constants(0, f64::sqrt), constants(4, f64::sqrt));
    let (mut core, (mut abcd, mut efgh), mut w) = (Core::new(), start, ABC);
    for round in (0..64).step_by(4) {
        let input = core.add_words(w[0], constants(round, f64::cbrt));
        (abcd, efgh) = (core.op("sha256h", &[abcd, efgh, input]), core.op("sha256h2", &[efgh, abcd, input]));
        let partial = core.op("sha256su0", &w[..2]);
        w = [w[1], w[2], w[3], core.op("sha256su1", &[partial, w[2], w[3]])];
    }
    assert_eq!(core.add_words(abcd, start.0), words([0xba7816bf, 0x8f01cfea, 0x414140de, 0x5dae2223]));
    assert_eq!(core.add_words(efgh, start.1), words([0xb00361a3, 0x96177a9c, 0xb410ff61, 0xf20015ad]));
}

/// Squaring a polynomial spreads its bits out.
#[test]
fn pmull_multiplies_without_carries() {
    let (mut core, ones) = (Core::new(), u128::from(u64::MAX));
    assert_eq!(core.run("pmull", &[("z", 3)], &[0, ones, ones]), u128::MAX / 3);
    assert_eq!(core.run("pmull", &[("z", 0)], &[0, ones, ones]), u128::MAX / 3);
    assert_eq!(
        core.run("pmull2", &[("z", 3)], &[0, 0x63 << 64 | 9, 0x8000_0000_0000_0001 << 64]),
        0x63 << 63 | 0x63
    );
}

#[test]
fn saturation_is_sticky_and_comes_only_from_lanes_in_use() {
    let (mut core, upper) = (Core::new(), 0x7f << 64);
    let mut add = |q, operand| {
        let sum = core.run("sqadd", &[("q", q)], &[0, operand, operand]);
        (sum, core.0.hardware().cpu.fpsr())
    };
    assert_eq!(add(0, upper | 1), (2, 0));
    assert_eq!(add(1, upper | 1), (upper | 2, 1 << 27));
    assert_eq!(add(1, 1), (2, 1 << 27));
}
