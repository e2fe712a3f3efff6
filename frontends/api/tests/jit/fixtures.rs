//! A fixture starts with guest code, a word and its text on each line. What follows the first blank
//! line is expected: the IR without and with one optimisation, or the size of the host code.

use std::path::{Path, PathBuf};

use expect_test::expect_file;
use orrery_api::{Architecture, Limits, Optimisations, Options, instruction_set};

struct Fixture {
    path: PathBuf,
    architecture: Architecture,
    words: Vec<u32>,
}

/// Files are named `TOPIC.ARCHITECTURE.txt`.
fn fixtures(folder: &str) -> Vec<Fixture> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/jit").join(folder);
    let read = |path: PathBuf| {
        let text = std::fs::read_to_string(&path).unwrap();
        let code = text.lines().take_while(|line| !line.is_empty());
        Fixture {
            architecture: if path.to_string_lossy().ends_with(".arm.txt") {
                Architecture::Arm
            } else {
                Architecture::Mips
            },
            words: code.map(|line| u32::from_str_radix(&line[..8], 16).unwrap()).collect(),
            path,
        }
    };
    let fixtures: Vec<Fixture> =
        folder.read_dir().unwrap().map(|entry| read(entry.unwrap().path())).collect();
    assert!(!fixtures.is_empty());
    fixtures
}

impl Fixture {
    /// One part of the listing of the region that starts at the fixture's code.
    fn compile(&self, optimisations: Optimisations, from: &str, to: &str) -> String {
        // After a system instruction, a new region starts with nothing known.
        let barrier: &[u32] = match self.architecture {
            // msr daif, xzr; mrs x0, cntvct_el0
            Architecture::Arm => &[0xd51b423f, 0xd53be040],
            // mfc0 $k0, Count
            Architecture::Mips => &[0x401a4800],
        };
        let before = [super::prologue(self.architecture), barrier].concat();
        let options = Options { threshold: 0, optimisations, ..Options::default() };
        let mut machine = super::machine(self.architecture, &[&before, &self.words[..]].concat(), options);
        let start = format!("{:x},", 4 * before.len());
        let listing = (1..=before.len() as u64 + 1).find_map(|instructions| {
            machine.run(Limits { instructions, ..Limits::NONE });
            machine.dump_regions().find(|listing| listing.lines().next().unwrap().contains(&start))
        });
        let listing = listing.unwrap();
        listing.split_once(from).unwrap().1.split_once(to).unwrap().0.to_owned()
    }

    fn expect(&self, expected: &str) {
        let table = instruction_set(self.architecture);
        let line = |(pc, &word): (u64, &u32)| format!("{word:08x}  {}\n", table.disassemble(word, pc));
        let code: String = (0..).step_by(4).zip(&self.words).map(line).collect();
        expect_file![&self.path].assert_eq(&format!("{code}\n{expected}"));
    }
}

#[test]
fn each_optimisation_changes_the_ir_as_expected() {
    for fixture in fixtures("passes") {
        let mut without = Optimisations::ALL;
        *match fixture.path.file_prefix().unwrap().to_str().unwrap() {
            "simplify" => &mut without.simplify,
            "remove-dead-code" => &mut without.remove_dead_code,
            "remove-extensions" => &mut without.remove_extensions,
            "share-lookups" => &mut without.share_lookups,
            "inline-calls" => &mut without.inline_calls,
            other => panic!("no optimisation is called {other}"),
        } = false;
        let ir = |optimisations| -> String {
            let text = fixture.compile(optimisations, "\nir:\n", "host:\n");
            text.lines().map(|line| format!("{}\n", line.split(" ; ").next().unwrap().trim_end())).collect()
        };
        let (before, after) = (ir(without), ir(Optimisations::ALL));
        assert_ne!(before, after, "{:?}", fixture.path);
        fixture.expect(&format!("without:\n{before}\nwith:\n{after}"));
    }
}

/// A speed test without noise. It counts the whole hot part, with the region's entry and exits.
#[test]
fn common_sequences_take_as_many_host_instructions_as_before() {
    use std::arch::is_x86_feature_detected as has;
    assert!(has!("avx2") && has!("fma") && has!("bmi2"), "the expected counts are for a host with AVX2");
    for fixture in fixtures("counts") {
        let count = |host_extensions| {
            let optimisations = Optimisations { host_extensions, ..Optimisations::ALL };
            fixture.compile(optimisations, "\nhost:\n", "host, cold:").lines().count()
        };
        fixture.expect(&format!("x86-64 with AVX2: {}\nx86-64 baseline: {}\n", count(true), count(false)));
    }
}
