//! Encodings, several sources, and includes.

use std::fs;

use orrery_asm::Dialect::{EduMips64, Mars};
use orrery_asm::{Includes, Options, Source, assemble};
use tempfile::TempDir;

use crate::{code, data, first_error, program};

#[test]
fn a_file_means_the_same_however_it_was_saved() {
    let text = ".data\ns: .asciiz \"a\" # é\n.text\nla $a0, s\n";
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1: Vec<u8> = text.chars().map(|it| it as u8).collect();
    let others =
        [text.replace('\n', "\r\n"), text.replace('\n', "\r"), format!("\u{feff}{}\x1a", text.trim())];
    for saved in others.map(String::into_bytes).into_iter().chain([utf16, latin1]) {
        assert_eq!(program(Mars, saved).elf, program(Mars, text).elf);
    }
}

#[test]
fn strings_keep_their_bytes() {
    let assembled = program(Mars, b".data\n.ascii \"\xe9\xc3\xa9\x93\xff\"\n.byte '\xf1'");
    assert_eq!(data(&assembled), b"\xe9\xc3\xa9\x93\xff\xf1");
}

#[test]
fn sources_share_only_their_globals() {
    let link = |second: &str| {
        assemble(
            &[Source::new("a.s", ".globl a\na: jal f\nl: j l"), Source::new("b.s", second)],
            &Options::default(),
        )
    };
    assert_eq!(code(&link(".globl f\nl: f: j l").unwrap()), [0x0c10_0002, 0x0810_0001, 0x0810_0002]);
    assert!(first_error(link("f: nop")).suggestion.unwrap().contains(".globl f"));
    assert!(first_error(link(".globl a, f\na: f: nop")).cause.contains("a.s:2"));
}

#[test]
fn mnemonics_are_listed_where_they_are_used() {
    let assembled = program(Mars, ".macro m\nMUL $t0, $t0, 2\n.end_macro\nli $t0, 1\nm\n.word 0");
    let used: Vec<_> = assembled.mnemonics.iter().map(|it| (&*it.name, it.line)).collect();
    assert_eq!(used, [("li", 4), ("mul", 5), (".word", 6)]);
}

#[test]
fn includes_stay_where_they_are_allowed() {
    let root = TempDir::new().unwrap();
    let (home, secret) = (root.path().join("home"), root.path().join("secret.s"));
    fs::create_dir_all(home.join("lib")).unwrap();
    fs::write(&secret, "nop").unwrap();
    fs::write(home.join("lib/one.s"), ".include \"Two.s\"").unwrap();
    fs::write(home.join("lib/two.s"), "nop").unwrap();
    let build = |text: String, dialect, includes| {
        let options = Options { dialect: Some(dialect), includes, ..Options::default() };
        assemble(&[Source::new(home.join("a.s"), text)], &options)
    };
    let include = |name: &str, includes| build(format!(".include \"{name}\""), Mars, includes);
    let within = || Includes::Within(home.clone());

    assert_eq!(include("lib\\one.s", within()).unwrap().sources.len(), 3);
    assert_eq!(code(&build("#include lib/two.s ; x".into(), EduMips64, within()).unwrap()), [0]);
    assert!(include("lib/two.s", Includes::Forbidden).is_err());
    assert!(include("lib", Includes::Anywhere).is_err());

    let mut ways_out = vec!["../secret.s", "lib/../../SECRET.s", secret.to_str().unwrap()];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&secret, home.join("link.s")).unwrap();
        std::os::unix::fs::symlink(root.path(), home.join("up")).unwrap();
        ways_out.extend(["link.s", "up/secret.s"]);
    }
    for name in ways_out {
        assert!(include(name, Includes::Anywhere).is_ok(), "{name}");
        assert!(first_error(include(name, within())).cause.starts_with("there is no file"), "{name}");
        assert!(build(format!(".incbin \"{name}\""), Mars, within()).is_err(), "{name}");
    }
}
