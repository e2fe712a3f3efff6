//! Expected values are from the help pages of MARS's tools, and WinMIPS64's tutorial.

use crate::Rig;

const KEYBOARD: u64 = 0xffff_0000;
const LAB: u64 = 0xffff_0010;
const CONTROL: u64 = 0xfffe_0000;
const DATA: u64 = CONTROL + 8;
const PIXELS: u64 = 0xfffd_0000;

#[test]
fn each_key_raises_the_keyboard_interrupt_anew() {
    let mut rig = Rig::new("classroom");
    rig.type_in(b"ab");
    assert_eq!((rig.read(KEYBOARD, 4), rig.pins()), (1, 0));
    rig.write(KEYBOARD, 4, 2);
    for key in *b"ab" {
        assert_eq!(rig.pins(), 1);
        assert_eq!((rig.read(KEYBOARD + 4, 4), rig.read(KEYBOARD, 4), rig.pins()), (key.into(), 2, 0));
        rig.wait_microseconds(1000);
    }
    assert_eq!((rig.pins(), rig.read(KEYBOARD + 4, 1)), (0, b'b'.into()));
}

#[test]
fn the_display_interrupts_when_it_has_shown_a_character() {
    let mut rig = Rig::new("classroom");
    rig.write(KEYBOARD + 8, 4, 2);
    assert_eq!((rig.read(KEYBOARD + 8, 4), rig.pins()), (3, 0));
    rig.write(KEYBOARD + 12, 1, b'x'.into());
    assert_eq!((rig.read(KEYBOARD + 8, 4), rig.bus.take_output()), (2, b"x".to_vec()));
    rig.wait_microseconds(1);
    assert_eq!((rig.read(KEYBOARD + 8, 4), rig.pins()), (3, 2));
}

#[test]
fn the_keypad_answers_for_the_row_of_the_held_key() {
    let mut rig = Rig::new("classroom");
    rig.write(LAB + 2, 1, 0x80);
    rig.write(LAB + 7, 1, 2 + 1);
    assert_eq!(rig.pins(), 8);
    let scans = [1, 2, 4, 8].map(|row| {
        rig.write(LAB + 2, 1, row);
        rig.read(LAB + 4, 1)
    });
    assert_eq!(scans, [0x41, 0, 0, 0]);
}

fn terminal() -> Rig {
    Rig::with("classroom", |board| board.console = board.part("terminal").map(|part| part.name.clone()))
}

#[test]
fn the_terminal_prints_and_draws() {
    let mut rig = terminal();
    rig.memory.write(0x40, b"hi\0").unwrap();
    for (command, data) in
        [(1, u64::MAX), (2, u64::MAX), (3, 0.1f64.to_bits()), (4, 0x40), (5, 0x0300_0000_00ff)]
    {
        rig.write(DATA, 8, data);
        rig.write(CONTROL, 8, command);
    }
    assert_eq!(rig.bus.take_output(), b"18446744073709551615\n-1\n0.100000\nhi");
    let bottom_row = rig.memory.read(PIXELS + 4 * (49 * 50 + 2), 8).unwrap();
    assert_eq!(bottom_row, [0xff, 0xff, 0xff, 0, 0, 0, 0xff, 0]);
}

#[test]
fn the_terminal_holds_the_core_until_a_number_is_whole() {
    let mut rig = terminal();
    for (start, end, number) in [("-1", "2\r\n", -12i64 as u64), ("2", ".5\n", 2.5f64.to_bits())] {
        rig.write(CONTROL, 4, 8);
        rig.type_in(start.as_bytes());
        assert!(rig.bus.holds_core(0, &mut rig.memory) && rig.bus.wants_input());
        rig.type_in(end.as_bytes());
        assert!(!rig.bus.holds_core(0, &mut rig.memory));
        assert_eq!(rig.read(DATA, 8), number);
    }
}
