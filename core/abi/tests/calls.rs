//! Placements are those of GCC 12. The system tests check many more against the compiler itself.

use std::collections::BTreeMap;

use orrery_abi::Convention::{self, Aapcs64, N32, N64, O32};
use orrery_abi::Register::{self, Float, General, StackPointer};
use orrery_abi::{Abi, AbiError, Frame, Prototype, Target, Value, Variable};

const MEMORY: usize = 1 << 16;
const TABLE: u64 = 0x100;

struct Bench {
    registers: BTreeMap<String, u128>,
    memory: Vec<u8>,
}

impl Bench {
    fn new() -> Self {
        let mut bench = Self { registers: BTreeMap::new(), memory: vec![0; MEMORY] };
        bench.set_register(StackPointer, MEMORY as u128);
        bench
    }

    fn stack(&self, offset: usize, length: usize) -> &[u8] {
        &self.memory[self.register(StackPointer) as usize + offset..][..length]
    }
}

impl Target for Bench {
    fn register(&self, register: Register) -> u128 {
        self.registers.get(&format!("{register:?}")).copied().unwrap_or(0)
    }

    fn set_register(&mut self, register: Register, value: u128) {
        self.registers.insert(format!("{register:?}"), value);
    }

    fn read(&self, address: u64, buffer: &mut [u8]) -> Option<()> {
        self.memory.get(address as usize..)?.get(..buffer.len()).map(|bytes| buffer.copy_from_slice(bytes))
    }

    fn write(&mut self, address: u64, bytes: &[u8]) -> Option<()> {
        self.memory
            .get_mut(address as usize..)?
            .get_mut(..bytes.len())
            .map(|room| room.copy_from_slice(bytes))
    }

    fn address_of(&self, symbol: &str) -> Option<u64> {
        (symbol == "table").then_some(TABLE)
    }
}

fn little(convention: Convention) -> Abi {
    Abi { convention, big_endian: false }
}

fn try_call(abi: Abi, prototype: &str, texts: &[&str]) -> Result<(Bench, Frame, Vec<Value>), AbiError> {
    let (prototype, mut bench) = (Prototype::parse(prototype, abi)?, Bench::new());
    let values = texts.iter().enumerate().map(|(index, text)| prototype.parse_argument(index, text));
    let values: Vec<_> = values.collect::<Result<_, _>>()?;
    let frame = prototype.begin_call(&mut bench, 0x1000, 0x2000, &values)?;
    Ok((bench, frame, values))
}

fn call(abi: Abi, prototype: &str, texts: &[&str]) -> Bench {
    try_call(abi, prototype, texts).unwrap().0
}

fn double(number: f64) -> u128 {
    number.to_bits().into()
}

#[test]
fn integers_are_extended_as_each_abi_wants() {
    let extended = |convention, first: u8| {
        let bench =
            call(little(convention), "void f(unsigned, char, unsigned short)", &["0x80000000", "-1", "-1"]);
        [0, 1, 2].map(|index| bench.register(General(first + index)))
    };
    assert_eq!(extended(N32, 4), [0xffff_ffff_8000_0000, u64::MAX.into(), 0xffff]);
    assert_eq!(extended(O32, 4), [0xffff_ffff_8000_0000, u64::MAX.into(), 0xffff]);
    assert_eq!(extended(Aapcs64, 0), [0x8000_0000, 0xff, 0xffff]);
}

#[test]
fn floats_share_slots_with_integers_only_on_mips() {
    let scale = |convention| call(little(convention), "double scale(int, double)", &["3", "1.5"]);
    assert_eq!(scale(Aapcs64).register(Float(0)), double(1.5));
    assert_eq!(scale(N64).register(Float(13)), double(1.5));
    assert_eq!([6, 7].map(|number| scale(O32).register(General(number))), [0, double(1.5) >> 32]);
    let variadic = call(little(N32), "int f(int, ..., float)", &["3", "1.5"]);
    assert_eq!(variadic.register(General(5)), double(1.5));
}

#[test]
fn a_big_endian_structure_starts_at_the_top_of_its_register() {
    let abi = Abi { convention: N32, big_endian: true };
    let bench =
        call(abi, "void f(struct { char a, b; }, struct { int n; double x; })", &["{1, 2}", "{.x = 2}"]);
    assert_eq!((bench.register(General(4)), bench.register(Float(14))), (0x0102 << 48, double(2.0)));
}

#[test]
fn mips_has_two_rules_that_only_the_compiler_tells() {
    let word = call(little(N64), "void f(struct { unsigned n; })", &["{0x80000000}"]);
    assert_eq!(word.register(General(4)), 0xffff_ffff_8000_0000);
    let last_slot = call(little(N64), "void f(struct { long a[7]; }, double _Complex)", &["{}", "1+2i"]);
    assert_eq!(
        (last_slot.register(General(11)), last_slot.stack(0, 8)),
        (double(1.0), &2f64.to_le_bytes()[..])
    );
}

#[test]
fn an_aggregate_that_does_not_fit_closes_its_registers() {
    let prototype = "typedef struct { double v[3]; } vector; void f(vector, vector, vector, double)";
    let bench = call(little(Aapcs64), prototype, &["{}", "{{0, 0, 5}}", "{{6}}", "7"]);
    assert_eq!(bench.register(Float(5)), double(5.0));
    assert_eq!([bench.stack(0, 8), bench.stack(24, 8)], [6f64.to_le_bytes(), 7f64.to_le_bytes()]);
}

#[test]
fn values_are_read_back_as_they_were_written() {
    const NODE: &str = "struct node { int value; struct node *next; }";
    let cases = [
        ("const char *", "plain words", r#""plain words""#),
        ("char *", r#"[8]"a\x41\n""#, r#""aA\n""#),
        ("short[]", "[3]{-1, 'a'}", "{-1, 97, 0}"),
        ("char **", r#"{"one", NULL}"#, r#"{"one", NULL}"#),
        ("void (*)(int)", "&table", "&table"),
        ("long double", "0.1", "0.1"),
        ("long double", "3.141592653589793238462643383279", "3.141592653589793238462643383279"),
        ("float", "-0x1.8p1", "-3.0"),
        ("double _Complex", "1e3-2.5i", "1000.0-2.5i"),
        ("float complex", "2i", "0.0+2.0i"),
        (
            "struct { union { int n; float x; }; char s[4]; }",
            r#"{.x = 1, .s = "ab"}"#,
            r#"{.x = 1.0, .s = "ab"}"#,
        ),
        (&format!("{NODE} *"), "{1, {2, NULL}}", "{{1, {{2, NULL}}}}"),
    ];
    for (parameter, text, expected) in cases {
        for abi in [little(Aapcs64), Abi { convention: N32, big_endian: true }] {
            let (bench, frame, values) = try_call(abi, &format!("void f({parameter})"), &[text]).unwrap();
            assert_eq!(frame.argument(&bench, 0, &values[0]).unwrap().to_string(), expected, "{parameter}");
        }
    }
}

#[test]
fn long_double_keeps_all_of_its_digits() {
    let bench = call(little(Aapcs64), "void f(long double)", &["0.1"]);
    assert_eq!(bench.register(Float(0)), 0x3ffb_9999_9999_9999_9999_9999_9999_999a);
}

#[test]
fn variables_are_found_by_name_or_by_address() {
    let (mut bench, abi) = (Bench::new(), little(O32));
    let table = Variable::parse("short table[2]", abi).unwrap();
    table.write(&mut bench, &table.parse_value("{1, 2}").unwrap()).unwrap();
    assert_eq!(Variable::parse("int @ 0x100", abi).unwrap().read(&bench, &Value::Void), Ok(0x2_0001.into()));
}

#[test]
fn mistakes_are_named() {
    let doubling = (0..30).map(|level| format!("union u{} {{ union u{level} a, b; }};", level + 1));
    let doubling = format!("union u0 {{ char c; }}; {} void f(void)", doubling.collect::<String>());
    let cases: [(&str, &[&str], &str); 14] = [
        ("int f", &[], "expected a function"),
        ("int f(int", &[], "expected `,` or `)` at the end"),
        ("int f(widget)", &[], "`widget` is not a type"),
        ("int f(long float)", &[], "`long float` is not a type"),
        ("int f(struct s)", &[], "`struct s` is not defined"),
        ("struct s { struct s inner; }; int f(void)", &[], "inner: `struct s` is not defined"),
        ("int f(struct { int a : 3; })", &[], "bit-fields"),
        ("int f(struct { char a[65536][65536][65536][65536]; })", &[], "larger than the limit"),
        (&doubling, &[], "larger than the limit"),
        (&format!("int {}", "(*".repeat(100_000)), &[], "nests more than"),
        ("int f(int, int)", &["1"], "`f` takes 2 arguments, not 1"),
        ("int f(char c)", &["256"], "c: 256 does not fit in 8 bits"),
        ("int f(int)", &["1.5"], "argument 1: expected an integer of 32 bits, but found `1.5`"),
        ("int f(int *)", &["[4294967296]"], "larger than the limit"),
    ];
    for (prototype, arguments, expected) in cases {
        let error = try_call(little(N64), prototype, arguments).err().expect(expected).to_string();
        assert!(error.contains(expected), "{error}");
    }
}

/// Each text with one character dropped, doubled or replaced.
fn mutations(text: &str) -> impl Iterator<Item = String> {
    let with = move |at: usize, new: &str| [&text[..at], new, &text[at + 1..]].concat();
    let others = ["", "é", "0", "*", "[", "{", "\"", "\\", ",", "-", "e", "."];
    (0..text.len()).flat_map(move |at| {
        others.map(|new| with(at, new)).into_iter().chain([with(at, &text[at..=at].repeat(2))])
    })
}

#[test]
fn no_text_panics() {
    let prototype = "typedef union u { long double x; char s[3]; } t; t f(t *, float _Complex, int (*)(t[2], ...), void *)";
    let arguments = [r#"[2]{{.s = "\1"}, {0x1.8p-3}}"#, "1.5e+3-.2i", "&table", "[4]{}"];
    for abi in [Aapcs64, O32, N32].map(little) {
        let attempt = |prototype: &str, arguments: &[&str]| {
            let (bench, frame, values) = try_call(abi, prototype, arguments).ok()?;
            values.iter().enumerate().for_each(|(index, like)| drop(frame.argument(&bench, index, like)));
            frame.result(&bench, &Value::Void).ok()
        };
        assert!(attempt(prototype, &arguments).is_some());
        mutations(prototype).for_each(|prototype| drop(attempt(&prototype, &arguments)));
        for (index, text) in arguments.into_iter().enumerate() {
            for text in mutations(text) {
                let mut arguments = arguments;
                arguments[index] = &text;
                attempt(prototype, &arguments);
            }
        }
    }
}
