//! Hosted programs made with the tables' encoder, and the limits of what they can reach.

use std::path::Path;

use orrery_arm::Arm;
use orrery_devices::board::{Board, Text};
use orrery_engines::Engines;
use orrery_firmware::hosted::{HostedCore, Linux, LinuxProgram, is_linux_program};
use orrery_firmware::load::{Elf, File, LoadError};
use orrery_host::{Errno, Folder, Host, NativeHost, Opening, Request};
use orrery_isa::Guest;
use orrery_isa::timing::CoreTiming;
use orrery_machine::{AnyMachine, Firmware, Hardware, Limits, Options, Outcome};
use orrery_memory::{Layout, Memory};
use orrery_mips::Mips;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

const BASE: u64 = 0x40_0000;
const CODE: u64 = BASE + 0x100;
const DATA: u64 = BASE + 0x1000;

/// A little-endian ELF file with one segment, which allows everything.
fn elf_file(machine: u16, wide: bool, code: &[u32], data: &[u8]) -> File {
    let word = |value: u64| value.to_le_bytes()[..if wide { 8 } else { 4 }].to_vec();
    let (header, segment, size) =
        (if wide { 64 } else { 52 }, if wide { 56 } else { 32 }, 0x1000 + data.len() as u64);
    let flags = |here: bool| if here { vec![7, 0, 0, 0] } else { Vec::new() };
    let mut bytes = [
        [&b"\x7fELF"[..], &[1 + u8::from(wide), 1, 1], &[0; 9]].concat(),
        [2, machine, 1, 0].map(u16::to_le_bytes).concat(),
        [CODE, header.into(), 0].map(word).concat(),
        [0, 0, header, segment, 1, 0, 0, 0, 1, 0].map(u16::to_le_bytes).concat(),
        flags(wide),
        [0, BASE, BASE, size, 0x4000].map(word).concat(),
        flags(!wide),
        word(0x1000),
    ]
    .concat();
    bytes.resize((CODE - BASE) as usize, 0);
    bytes.extend(code.iter().flat_map(|word| word.to_le_bytes()));
    bytes.resize((DATA - BASE) as usize, 0);
    File { name: "program".into(), bytes: [&bytes, data].concat() }
}

fn a64(code: &[u32], data: &[u8]) -> LinuxProgram {
    LinuxProgram::new(Elf::parse(elf_file(183, true, code, data)).unwrap())
}

fn mips(wide: bool, code: &[u32], data: &[u8]) -> LinuxProgram {
    LinuxProgram::new(Elf::parse(elf_file(8, wide, code, data)).unwrap())
}

fn encode<G: Guest>(mnemonic: &str, fields: &[(&str, i64)]) -> u32 {
    G::table().encode(mnemonic, fields).unwrap()
}

/// An A64 system call with 32-bit arguments.
fn call(number: u64, arguments: &[u64]) -> Vec<u32> {
    let set = |(d, &value): (i64, &u64)| {
        [("movz", 0), ("movk", 1)].map(|(name, h)| {
            encode::<Arm>(name, &[("d", d), ("h", h), ("i", (value >> (16 * h) & 0xffff) as i64)])
        })
    };
    (0..).zip(arguments).chain([(8, &number)]).flat_map(set).chain([encode::<Arm>("svc", &[])]).collect()
}

fn start<G: HostedCore>(
    program: &LinuxProgram,
    folder: Option<&Path>,
) -> Result<(Hardware<G>, Linux), LoadError> {
    let boards = orrery_assets::BOARDS
        .iter()
        .map(|(name, text)| Board::parse(&Text::new(name, text.as_bytes())).unwrap());
    let board = boards.into_iter().find(|board| board.architecture == program.elf.architecture).unwrap();
    let host = NativeHost::new(folder.map(|path| Folder::new(path).unwrap()), None);
    Linux::start(program, &board, Memory::new(Layout::flat(0, 10 << 20)).unwrap(), Box::new(host))
}

fn machine<G: HostedCore + Engines>(program: &LinuxProgram) -> Box<dyn AnyMachine> {
    let ((hardware, linux), options) =
        (start(program, None).unwrap(), Options { code_buffer: 1 << 20, ..Options::default() });
    G::machine(hardware, Box::new(linux), &CoreTiming::default(), &options).unwrap()
}

fn failure<G: HostedCore + Engines>(program: &LinuxProgram) -> (i32, String) {
    match machine::<G>(program).run(Limits::NONE) {
        Outcome::Fault { message, status } => (status, message),
        outcome => panic!("it ended with {outcome:?}"),
    }
}

#[test]
fn a_program_copies_its_input_and_exits() {
    let code = [call(63, &[0, DATA, 100]), call(64, &[1, DATA, 5]), call(94, &[0x107])].concat();
    let program = a64(&code, &[]);
    assert!(is_linux_program(&program.elf, false) && !is_linux_program(&program.elf, true));
    let mut machine = machine::<Arm>(&program);
    assert_eq!(machine.run(Limits::NONE), Outcome::AwaitingInput);
    let (bus, memory) = machine.bus_and_memory();
    bus.send_input(b"hello", 0, memory);
    assert_eq!((machine.run(Limits::NONE), machine.take_output()), (Outcome::Exit(7), b"hello".into()));
    assert_eq!(machine.statistics().instructions, code.len() as u64);
}

#[test]
fn sleep_skips_time_and_stopping_in_it_changes_nothing() {
    let code = [call(101, &[DATA, 0]), call(278, &[DATA, 16, 0]), call(113, &[0, DATA + 16]), call(93, &[0])]
        .concat();
    let program = a64(&code, &[3600, 0].map(u64::to_le_bytes).concat());
    let (mut straight, mut stopped) = (machine::<Arm>(&program), machine::<Arm>(&program));
    assert_eq!(stopped.run(Limits { cycles: 5000, ..Limits::NONE }), Outcome::Limit);
    assert_eq!(stopped.statistics().cycles, 5000);
    assert_eq!([straight.run(Limits::NONE), stopped.run(Limits::NONE)], [const { Outcome::Exit(0) }; 2]);
    assert_eq!(straight.statistics().cycles / 1_000_000_000, 3600);
    assert_eq!(straight.state_hash(), stopped.state_hash());
}

#[test]
fn a_crash_names_the_fault_the_address_and_the_instruction() {
    let store = encode::<Mips>("sw", &[("t", 4), ("i", 16)]);
    let message = "the program was killed by SIGSEGV: store to the unmapped address 0x10\n  at 0x400100: sw $a0, 16($zero)";
    assert_eq!(failure::<Mips>(&mips(true, &[store], &[])), (139, message.into()));
}

#[test]
fn mips_faults_give_the_hosts_signal_numbers() {
    for (mnemonic, fields, status, cause) in [
        ("teq", &[("c", 7)][..], 136, "SIGFPE: integer division by zero"),
        ("break", &[("c", 6)], 136, "SIGFPE: integer overflow"),
        ("add", &[("s", 29), ("t", 29), ("d", 2)], 136, "SIGFPE: integer overflow"),
        ("break", &[], 133, "SIGTRAP"),
        ("ll", &[("b", 29), ("i", 1)], 135, "SIGBUS"),
        ("lw", &[("i", 1)], 139, "load from the unmapped address 0x1"),
        ("tlbwi", &[], 132, "SIGILL"),
    ] {
        let found = failure::<Mips>(&mips(false, &[encode::<Mips>(mnemonic, fields)], &[]));
        assert!(found.0 == status && found.1.contains(cause), "{mnemonic}: {found:?}");
    }
}

#[test]
fn mips_programs_may_be_misaligned() {
    for (load, store, expected) in [
        ("lh", "sd", [0x81, 0x82, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff]),
        ("lwu", "sd", [0x81, 0x82, 0x83, 0x84, 0, 0, 0, 0]),
        ("ld", "sh", [0x81, 0x82, 0, 0, 0, 0, 0, 0]),
        ("ldc1", "sdc1", [0x81, 0x82, 0x83, 0x84, 0x85, 0x86, 0x87, 0x88]),
    ] {
        let at =
            |mnemonic, offset: i64| encode::<Mips>(mnemonic, &[("t", 8), ("b", 9), ("i", 0x1000 + offset)]);
        let code = [
            encode::<Mips>("lui", &[("t", 9), ("i", (BASE >> 16) as i64)]),
            at(load, 1),
            encode::<Mips>("beq", &[("i", 2)]),
            at(store, 11),
            encode::<Mips>("tlbwi", &[]),
            encode::<Mips>("addiu", &[("t", 2), ("i", 5001)]),
            encode::<Mips>("addiu", &[("t", 4), ("i", 1)]),
            encode::<Mips>("addiu", &[("t", 5), ("s", 9), ("i", 0x1000 + 11)]),
            encode::<Mips>("addiu", &[("t", 6), ("i", 8)]),
            encode::<Mips>("syscall", &[]),
        ];
        let mut machine = machine::<Mips>(&mips(true, &code, &Vec::from_iter(0x80..=0x88)));
        assert_eq!(machine.run(Limits { instructions: 20, ..Limits::NONE }), Outcome::Limit);
        assert_eq!(machine.take_output(), expected, "{load} and {store}");
    }
}

#[test]
fn what_needs_a_kernel_says_so() {
    for (code, status, words) in [
        (call(220, &[17]), 125, "tried to fork"),
        (call(220, &[0x3d_0f00]), 125, "tried to start a thread"),
        (call(221, &[]), 125, "full board"),
        (call(73, &[]), 124, "cannot come"),
    ] {
        let found = failure::<Arm>(&a64(&code, &[]));
        assert!(found.0 == status && found.1.contains(words), "{found:?}");
    }
}

#[test]
fn damaged_headers_are_refused_or_run() {
    let mut random = SmallRng::seed_from_u64(1);
    for _ in 0..1000 {
        let mut file = elf_file(8, random.random(), &[], &[]);
        for _ in 0..3 {
            file.bytes[random.random_range(16..120)] =
                [0, 3, 0xff, random.random()][random.random_range(0..4)];
        }
        if let Err(error) = Elf::parse(file).and_then(|elf| start::<Mips>(&LinuxProgram::new(elf), None)) {
            assert_eq!(error.file, "program");
        }
    }
}

/// Makes calls with edge values and pointers to edge values, whatever has become of the process.
fn call_at_random<G: HostedCore>(
    program: impl Fn(&[u8]) -> LinuxProgram,
    first: u64,
    prepare: fn(&mut G, [u64; 7]) -> G::Exception,
) {
    let mut random = SmallRng::seed_from_u64(first);
    let mut edge = move || match random.random_range(0..12) {
        0..3 => random.random_range(0..6),
        3 => random.random_range(0..0x900),
        4 => -100i64 as u64,
        5 => u64::MAX << random.random_range(0..64),
        6 => u64::MAX >> random.random_range(0..64),
        7 => random.random_range(0..0x404) << 12,
        8 => DATA,
        _ => DATA + 8 * random.random_range(0..64),
    };
    for _ in 0..25 {
        let (folder, data): (_, Vec<u8>) =
            (tempfile::tempdir().unwrap(), (0..128).flat_map(|_| edge().to_le_bytes()).collect());
        let (mut hardware, mut linux) = start::<G>(&program(&data), Some(folder.path())).unwrap();
        for step in 0..3000 {
            let [a, b, c, d, e, f] = std::array::from_fn(|_| edge());
            let exception = prepare(&mut hardware.cpu, [first + step * 97 % 441, a, b, c, d, e, f]);
            linux.trap(exception, &mut hardware);
            linux.alarm(&mut hardware);
        }
        assert!(!Firmware::<G>::save(&linux).is_empty());
    }
}

#[test]
fn no_call_panics() {
    call_at_random::<Arm>(
        |data| a64(&[], data),
        0,
        |cpu, values| {
            [8, 0, 1, 2, 3, 4, 5]
                .into_iter()
                .zip(values)
                .for_each(|(number, value)| cpu.set_x(number, value));
            orrery_arm::Exception::Svc(0)
        },
    );
    for (wide, first) in [(false, 4000), (true, 5000)] {
        call_at_random::<Mips>(
            |data| mips(wide, &[], data),
            first,
            |cpu, values| {
                [2, 4, 5, 6, 7, 8, 9]
                    .into_iter()
                    .zip(values)
                    .for_each(|(number, value)| cpu.set_gpr(number, value));
                orrery_mips::Exception::Syscall
            },
        );
    }
}

#[cfg(unix)]
#[test]
fn only_the_folder_can_change_and_only_it_and_the_sysroot_can_be_read() {
    let top = tempfile::tempdir().unwrap();
    let at = |name: &str| top.path().join(name);
    ["own", "root/lib"].into_iter().for_each(|name| std::fs::create_dir_all(at(name)).unwrap());
    ["secret", "own/file", "root/lib/real"]
        .into_iter()
        .for_each(|name| std::fs::write(at(name), name).unwrap());
    for (contents, link) in
        [(at("secret"), "own/absolute"), ("..".into(), "own/up"), ("/lib/real".into(), "root/lib/link")]
    {
        std::os::unix::fs::symlink(contents, at(link)).unwrap();
    }
    let mut host = NativeHost::new(Folder::new(&at("own")).ok(), Folder::new(&at("root")).ok());
    let mut open = |path: &str, write: bool| {
        let how = Opening { write, create: write.then_some(0o600), truncate: write, ..Opening::default() };
        host.perform(Request::Open { path: path.as_bytes(), how }).map(drop)
    };

    for path in ["./file", "/file", at("own/file").to_str().unwrap(), "/lib/link"] {
        assert_eq!(open(path, false), Ok(()), "{path}");
    }
    for path in
        ["./../secret", "./up/secret", "./absolute", "/lib/../../secret", at("secret").to_str().unwrap()]
    {
        assert!(open(path, false).is_err(), "{path}");
        open(path, true).ok();
    }
    assert_eq!([open("/lib/link", true), open("/lib/new", true)], [Err(Errno::EROFS); 2]);
    assert_eq!(
        host.perform(Request::Remove { path: b"/lib/real", directory: false }).err(),
        Some(Errno::EROFS)
    );
    for name in ["secret", "root/lib/real"] {
        assert_eq!(std::fs::read_to_string(at(name)).unwrap(), name);
    }
}
