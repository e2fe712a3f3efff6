//! Runs each primitive on the host, with its operands in every kind of place, against its definition.

use orrery_float::{Environment, Format, Integer, Op as Float, Rounding, Rules};
use orrery_isa::Width::{W32, W64};
use orrery_isa::{Access, Binary, Condition, FloatOp, Mode, Registers, Size, Unary, VectorOp, sha};
use orrery_memory::{AccessKind, Frame, Privilege};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use super::*;
use crate::allocate::allocate;
use crate::cache::{Cache, Compiled};
use crate::frontend::Plan;
use crate::ir::{Bank, Block, Cost, Instruction, Ir, Op, Point, Test, Value};
use crate::{Beacon, Host, Key, Resolution, Tier, budget};

const MODE: Mode = Mode::new(Privilege::User, 0);
const SIZES: [Size; 4] = [Size::B1, Size::B2, Size::B4, Size::B8];
const BOTH: [bool; 2] = [false, true];

impl Host for Registers {
    fn registers(&mut self) -> &mut Registers {
        self
    }

    fn table(&self) -> usize {
        0
    }

    fn resolve(&mut self, _: AccessKind, _: Access, _: u64) -> Resolution {
        unreachable!("no primitive here reaches memory")
    }
}

fn variable(bank: Bank, index: usize) -> Variable {
    Variable((index + if bank == Bank::Int { 0 } else { orrery_isa::Slot::COUNT }) as u8)
}

/// Mostly near where something changes, as an integer or as a float of `bits` bits.
fn number(random: &mut SmallRng, bits: u32) -> u64 {
    let bits = bits.max(16);
    let fraction = [10, 23, 52][bits.ilog2() as usize - 4];
    let (bias, top) = ((1u64 << (bits - fraction - 2)) - 1, (1u64 << (bits - fraction - 1)) - 1);
    let exponent =
        *[0, 0, 1, 2, bias / 2, bias - 1, bias, bias + 1, bias + 31, bias + 32, bias + 63, top - 1, top]
            .choose(random)
            .unwrap();
    let value = match random.random_range(0..8) {
        0 => random.random(),
        1 => random.random::<u64>() >> random.random_range(0..64),
        2 => 1 << random.random_range(0..bits),
        3 => exponent << fraction | random.random::<u64>() >> (64 - fraction),
        4 => exponent << fraction | 1 << (fraction - 1),
        _ => exponent << fraction,
    };
    let value = value.wrapping_add(*[0, 0, 0, 1, !0].choose(random).unwrap());
    *[value, value, value.wrapping_neg(), value ^ 1 << (bits - 1)].choose(random).unwrap()
}

struct Bench {
    caches: [Cache; 2],
    random: SmallRng,
    failures: Vec<String>,
}

impl Bench {
    fn new() -> Self {
        let native = Backend::native().expect("this host has a back end");
        let cache = |backend| Cache::new(16 << 20, backend, Beacon::default()).unwrap();
        let caches = [native, native.without_extensions()].map(cache);
        Self { caches, random: SmallRng::seed_from_u64(1), failures: Vec::new() }
    }

    /// `meaning` gives the result and the float flags. `bits` is the size of the numbers in an operand.
    fn check(
        &mut self,
        op: Op,
        banks: &[Bank],
        result: Bank,
        bits: u32,
        meaning: impl Fn([u128; 4]) -> (u128, u8),
    ) {
        let (rounds, runs) = if banks.len() > 1 && banks[0] == Bank::Int { (40, 8) } else { (3, 40) };
        for round in 0..rounds {
            let random = &mut self.random;
            let mut ir = Ir { points: vec![Point::default()], ..Ir::default() };
            let push = |ir: &mut Ir, op, operands, result| {
                ir.instructions.push(Instruction { op, operands, result, point: 0 });
                Value::of(ir.instructions.len() - 1)
            };
            let alone = |value| [value, Value::NONE, Value::NONE, Value::NONE];
            // An operand is a constant, the one before it again, or a variable, which may be needed afterwards.
            let (mut operands, mut sources, mut kept) = ([Value::NONE; 4], [0, 1, 2, 3], Vec::new());
            for (at, &bank) in banks.iter().enumerate() {
                operands[at] = match random.random_range(0..6) {
                    0 if at > 0 => {
                        sources[at] = sources[at - 1];
                        operands[at - 1]
                    }
                    1 | 2 if bank == Bank::Int && (at > 0 || banks.len() > 1) => {
                        ir.add_constant(if random.random() {
                            number(random, bits)
                        } else {
                            random.random_range(0..2)
                        })
                    }
                    _ => push(&mut ir, Op::Get(variable(bank, at)), [Value::NONE; 4], Some(bank)),
                };
                kept.extend(random.random_ratio(1, 3).then_some((variable(bank, 8 + at), operands[at])));
            }
            let (value, place) = (push(&mut ir, op, operands, Some(result)), random.random_range(0..5));
            for (variable, value) in kept.into_iter().chain([(variable(result, place), value)]) {
                push(&mut ir, Op::Set(variable), alone(value), None);
            }
            push(&mut ir, Op::Interpret, [Value::NONE; 4], None);
            let end = ir.instructions.len();
            ir.blocks.push(Block {
                instructions: 0..end,
                subtree_end: end,
                owed: Some(Cost::default()),
                ..Block::default()
            });

            let cache = &mut self.caches[round % 3 / 2];
            let entry = install(cache, &ir);
            for _ in 0..runs {
                let mut registers = Registers::new(0, MODE);
                let lanes = Size::from_log2(bits.ilog2() - 3);
                for at in 0..4 {
                    (registers.words[at], registers.vectors[at]) =
                        (number(random, bits), lanes.pack(|_| number(random, bits)));
                }
                let read = |registers: &Registers, bank, at: usize| {
                    if bank == Bank::Int { registers.words[at].into() } else { registers.vectors[at] }
                };
                let given = [0, 1, 2, 3].map(|at| match (ir.constant(operands[at]), banks.get(at)) {
                    (None, Some(&bank)) => read(&registers, bank, sources[at]),
                    (constant, _) => constant.unwrap_or(0).into(),
                });
                let returned = cache.enter(entry, 0, 0, budget::start(100), &mut registers);
                let found = (
                    read(&registers, result, place),
                    registers.float_flags as u8 | returned.float_flags as u8,
                );
                if found != meaning(given) {
                    return self
                        .failures
                        .push(format!("{op:?} of {given:x?}: {found:x?}, not {:x?}", meaning(given)));
                }
            }
        }
    }

    fn ints<const N: usize>(&mut self, op: Op, meaning: impl Fn([u64; N]) -> u64) {
        let meaning = |given: [u128; 4]| (meaning(std::array::from_fn(|at| given[at] as u64)).into(), 0);
        [32, 64].into_iter().for_each(|bits| self.check(op, &[Bank::Int; N], Bank::Int, bits, meaning));
    }

    fn finish(self) {
        assert!(self.failures.is_empty(), "{} differ:\n{}", self.failures.len(), self.failures.join("\n"));
    }
}

/// Gives the address of the entry that checks no page.
fn install(cache: &mut Cache, ir: &Ir) -> usize {
    let (key, target) = (Key { pc: 0, mode: MODE, frame: Frame(0) }, cache.backend.target());
    let pages = [(0, key.frame)][..].into();
    let plan = Plan { mode: MODE, is_movable: false, nodes: Vec::new(), joins: Vec::new(), pages };
    let emitted =
        target.emit(&cache.job(key, &plan, ir, &allocate(ir, target.registers()).unwrap())).unwrap();
    let id = cache.add(key, Tier::Warm, Compiled::new(plan, emitted));
    cache.buffer.address(cache.region(id).entry)
}

#[test]
fn integers_are_as_defined() {
    use {Binary::*, Condition::*};
    let mut bench = Bench::new();
    for width in [W32, W64] {
        let shifts = [ShiftLeft, ShiftRight, ShiftRightSigned, RotateRight];
        for op in
            [Add, Sub, Mul, MulHigh, MulHighSigned, Div, DivSigned, And, Or, Xor].into_iter().chain(shifts)
        {
            bench.ints(Op::Binary(op, width), |[a, b]| op.evaluate(width, a, b));
        }
        bench.ints(Op::AddShifted(3, width), |[a, b]| Add.evaluate(width, a, b << 3));
        for condition in
            [Equal, Less, Greater, Below, Above, AnyBits].into_iter().flat_map(|it| [it, it.negated()])
        {
            let select = |[a, b, yes, no]: [u64; 4]| if condition.evaluate(width, a, b) { yes } else { no };
            bench.ints(Op::Select(Test(condition, width)), select);
        }
        let extensions = SIZES[..3].iter().map(|&size| Unary::SignExtend(size));
        for op in extensions.chain([Unary::LeadingZeros(width), Unary::SwapBytes(width)]) {
            bench.ints(Op::Unary(op), |[a]| op.evaluate(a));
        }
    }
    bench.finish();
}

#[test]
fn vectors_are_as_defined() {
    use VectorOp::*;
    let mut bench = Bench::new();
    for size in SIZES {
        let (bits, last) = (size.bits() as u8, (15 >> size.log2()) as u8);
        let mut ops = vec![And, Or, Xor, AndNot, Add, Sub, Mul, Equal, Shuffle, KeepFirst, Extract(bits / 8)];
        ops.extend([0, last].into_iter().flat_map(|index| [Broadcast(index), Insert(index)]));
        for signed in BOTH {
            ops.extend([Greater { signed }, Min { signed }, Max { signed }, Widen { signed }]);
            ops.extend([
                AddSaturating { signed },
                SubSaturating { signed },
                Zip { high: signed },
                Unzip { odd: signed },
            ]);
            ops.extend(
                [0, 1, bits - 1, bits]
                    .into_iter()
                    .flat_map(|amount| [ShiftLeft(amount), ShiftRight { amount, signed }]),
            );
            ops.extend(match size {
                Size::B1 => vec![AesSubstitute { inverse: signed }, AesMix { inverse: signed }],
                Size::B4 => vec![MulEven { signed }, ShiftLeftEach, ShiftRightEach],
                Size::B8 => vec![MulCarryless, ShiftLeftEach, ShiftRightEach],
                _ => Vec::new(),
            });
        }
        for op in ops {
            let banks = &[Bank::Vector; 2][usize::from(op.is_unary())..];
            bench.check(Op::Vector(op, size), banks, Bank::Vector, size.bits(), |[a, b, ..]| {
                (op.evaluate(size, a, b), 0)
            });
        }
        bench.check(Op::Lane(size, last), &[Bank::Vector], Bank::Int, 64, |[a, ..]| {
            (size.lane(a, last.into()).into(), 0)
        });
    }
    for (function, variants) in [(&sha::SHA1_ROUNDS, 3), (&sha::SHA256_ROUNDS, 2), (&sha::SHA256_SCHEDULE, 1)]
    {
        for variant in 0..variants {
            let meaning = |[a, b, c, _]: [u128; 4]| ((function.run)([a, b, c], variant), 0);
            bench.check(Op::Compute(function, variant), &[Bank::Vector; 3], Bank::Vector, 32, meaning);
        }
    }
    bench.finish();
}

fn float_operations() -> Vec<Float> {
    use Float::*;
    let mut ops = vec![
        Add,
        Sub,
        Mul,
        Div,
        Sqrt,
        MulAdd,
        Min,
        Max,
        MinNumber,
        MaxNumber,
        Equal,
        GreaterOrEqual,
        Greater,
    ];
    ops.extend([MulExtended, ReciprocalEstimate, ReciprocalStep, ReciprocalExponent]);
    ops.extend([ReciprocalSqrtEstimate, ReciprocalSqrtStep]);
    ops.extend([Format::Half, Format::Single, Format::Double].map(Convert));
    for either in BOTH {
        ops.extend([Compare { signalling: either }, Round { exact: either }]);
        for (bits, fraction_bits) in [(32, 0), (64, 0), (32, 32), (64, 5)] {
            let integer = Integer { bits, signed: either, fraction_bits };
            ops.extend([ToInteger(integer), FromInteger(integer)]);
        }
    }
    ops
}

#[test]
fn floats_are_as_defined_under_each_guest_s_rules() {
    use Rounding::*;
    let mut bench = Bench::new();
    let [arm, mips] = [Rules::Arm, Rules::MipsLegacy].map(Environment::new);
    let mut environments = vec![arm, mips, mips.rounded(Up), mips.rounded(TowardZero)];
    environments.extend([Up, Down, TowardZero, NearestAway, Odd].map(|rounding| arm.rounded(rounding)));
    environments.extend([arm, mips].map(|usual| Environment { flush_to_zero: true, ..usual }));
    environments.push(Environment { default_nan: true, alternative_half: true, ..arm });
    let shapes =
        [Format::Half, Format::Single, Format::Double].map(|format| [1, 2, 4].map(|lanes| (format, lanes)));
    for (op, &(format, lanes)) in float_operations()
        .into_iter()
        .flat_map(|op| shapes.as_flattened().iter().map(move |shape| (op, shape)))
    {
        let (from, to) = op.widths(format);
        let is_possible = match op {
            Float::Convert(other) => other != format,
            _ => format != Format::Half && (lanes == 1 || from == to),
        };
        if !is_possible || from.max(to) * u32::from(lanes) > 128 {
            continue;
        }
        let bank = |is_int: bool| if is_int && lanes == 1 { Bank::Int } else { Bank::Vector };
        let banks = &[bank(matches!(op, Float::FromInteger(_))); 3][..op.arity()];
        let result = bank(matches!(op, Float::Compare { .. } | Float::ToInteger(_)));
        for &environment in environments.iter().filter(|it| lanes == 1 || it.rules == Rules::Arm) {
            let float = FloatOp { op, format, lanes, environment };
            bench.check(Op::Float(float), banks, result, from, |[a, b, c, _]| {
                let (value, flags) = float.evaluate([a, b, c]);
                (value, flags.0)
            });
        }
    }
    bench.finish();
}
