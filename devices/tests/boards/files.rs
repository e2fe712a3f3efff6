use orrery_devices::board::{Board, Size, Text};

use crate::source;

#[test]
fn a_mistake_is_reported_with_its_file_line_and_cause() {
    let mistakes = [
        ("version: 1", "version: 2, cores: 4", "version 2"),
        ("chip: Pl031", "chip: Pl032", "Pl032"),
        ("epoch:", "epochs:", "epochs"),
        ("[0x0901_0000]", "[0x0900_0ffc]", "`rtc` at 0x9000ffc overlaps `uart`, at 0x9000000 to 0x9000fff"),
        ("[0x0901_0000]", "[0x5000_0000]", "`rtc` at 0x50000000 overlaps `ram`"),
        ("[0x0901_0000]", "[0xffff_ffff_ffff_ff00]", "past the end"),
        ("[0x0901_0000]", "[]", "`rtc` needs 1 in `at`"),
        ("name: \"rtc\"", "name: \"uart\"", "already taken"),
        ("from: (\"rtc\", 0)", "from: (\"clock\", 0)", "no device named `clock`"),
        ("(\"gic\", 34)", "(\"gic\", 288)", "no input 288: its last is 287"),
        ("to: (\"core\", 1)", "to: (\"core\", 40)", "no input 40"),
        ("console: \"uart\"", "console: \"rtc\"", "not a UART"),
        ("size: \"32G\"", "size: \"5000\"", "whole 4 KiB pages"),
        ("[0x0400_0000]", "[0x0300_0000]", "`flash1` at 0x3000000 overlaps `flash0`"),
        ("[0x0c00_0000]", "[0x0c00_0800]", "4 KiB boundary"),
        ("size: \"64M\"", "size: \"48M\"", "a power of two"),
        ("block: \"256K\"", "block: \"0\"", "a block is"),
        ("width: 1024", "width: 4294967295", "from 1 to 4096 pixels"),
        ("chip: FwCfg", "chip: Gd5446", "must be in the space PciConfig"),
        ("headless: true", "fw_cfg: {\"\": \"nameless\"}", "a name of 1 to 55 bytes"),
        ("ram: \"512M\"", "ram: \"lots\"", "`lots` is not a size"),
        ("ram: \"512M\"", "ram: \"33G\"", "more than the 32 GiB"),
        ("clock_hz: 1_000_000_000", "clock_hz: 0", "0 Hz"),
    ];
    for (right, wrong, cause) in mistakes {
        let line = source("virt").lines().position(|line| line.contains(right)).unwrap() + 1;
        let text = Text::new("mine.ron", source("virt").replacen(right, wrong, 1).as_bytes());
        let message = Board::parse(&text).unwrap_err().to_string();
        assert!(message.starts_with(&format!("mine.ron:{line}: ")) && message.contains(cause), "{message}");
    }
}

#[test]
fn a_file_may_have_a_byte_order_mark_any_line_ends_and_latin_1() {
    let body = source("malta").trim_end().replace('\n', "\r\n").replacen('\n', "", 1);
    let bytes = [b"\xef\xbb\xbf// caf\xe9\r", body.as_bytes(), b" // no newline"].concat();
    assert_eq!(&*Board::parse(&Text::new("mine.ron", &bytes)).unwrap().name, "malta");
}

#[test]
fn every_truncation_is_refused() {
    let bytes = source("virt").trim_end().as_bytes();
    assert!((0..bytes.len()).all(|length| Board::parse(&Text::new("", &bytes[..length])).is_err()));
}

#[test]
fn sizes_read_as_people_write_them() {
    for (text, bytes) in [("4096", 4096), ("64k", 64 << 10), ("512MB", 512 << 20), ("2 GiB", 2 << 30)] {
        assert_eq!(text.parse(), Ok(Size(bytes)));
    }
    assert!(["", "M", "-1M", "1.5G", "99999999999T"].iter().all(|text| text.parse::<Size>().is_err()));
}
