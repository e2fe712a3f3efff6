//! The CL-GD5446, after its technical reference manual, and the PS/2 keyboard and mouse, after IBM's.

use orrery_bus::{Event, PixelFormat};

use crate::Rig;

/// In the bridge's first window on PCI memory, as it is at reset.
pub(crate) const VIDEO: u64 = 0x1200_0000;
const PITCH: u64 = 16;

const SEQUENCER: u64 = 0x3c4;
const GRAPHICS: u64 = 0x3ce;
const CRT: u64 = 0x3d4;

pub(crate) fn rig() -> Rig {
    let mut rig = Rig::with("malta", |board| board.headless = false);
    for (register, value) in [(0x10, VIDEO), (0x14, 0x7000_0000), (0x04, 2)] {
        let data = rig.select(18, 0, register);
        rig.write(data, 4, value);
    }
    rig
}

impl Rig {
    /// Sets consecutive registers behind an index port to the bytes of a number.
    fn set_registers(&mut self, port: u64, registers: &[(u64, u64)], bytes: u64) {
        for (&(first, value), byte) in registers.iter().flat_map(|it| (0..bytes).map(move |byte| (it, byte)))
        {
            self.outb(port, &[first + byte]);
            self.outb(port + 1, &[value >> (8 * byte) & 0xff]);
        }
    }

    fn blit(&mut self, [width, height]: [u64; 2], source: u64, target: u64, mode: u64, operation: u64) {
        let shape = [(0x20, width - 1), (0x22, height - 1), (0x24, PITCH), (0x26, PITCH)];
        self.set_registers(GRAPHICS, &shape, 2);
        self.set_registers(GRAPHICS, &[(0x28, target), (0x2c, source)], 3);
        self.set_registers(GRAPHICS, &[(0x30, mode), (0x32, operation), (0x31, 2)], 1);
    }

    fn video(&self, offset: u64, length: u64) -> &[u8] {
        self.memory.read(VIDEO + offset, length).unwrap()
    }

    fn send(&mut self, events: &[Event]) -> Vec<u64> {
        events.iter().for_each(|&event| self.bus.send_event(event, self.now, &mut self.memory));
        let next = || {
            self.wait_microseconds(2000);
            (self.inb(0x64) & 1 != 0).then(|| self.inb(0x60))
        };
        std::iter::from_fn(next).collect()
    }

    fn tell_keyboard(&mut self, byte: u64) -> Vec<u64> {
        self.outb(0x60, &[byte]);
        self.send(&[])
    }

    fn tell_mouse(&mut self, byte: u64) -> Vec<u64> {
        self.outb(0x64, &[0xd4]);
        self.tell_keyboard(byte)
    }
}

#[test]
fn video_memory_is_plain_memory_wherever_its_bar_and_the_bridge_put_it() {
    let mut rig = rig();
    assert_eq!(rig.config(18, 0, 0), 0x00b8_1013);
    rig.memory.write(VIDEO, &[1, 2, 3, 4]).unwrap();
    assert_eq!([4, 8].map(|megabytes| rig.read(VIDEO + (megabytes << 20), 4)), [0x0304_0102, 0x0102_0304]);
    // The window moves down by 4 MiB, and still leads to the same PCI addresses.
    [(0x58, 0x8e), (0xf8, 0x90)]
        .into_iter()
        .for_each(|(register, value)| rig.write(0x1400_0000 + register, 4, value));
    assert_eq!(rig.memory.read(VIDEO - (4 << 20), 4), Ok(&[1, 2, 3, 4][..]));
    let command = rig.select(18, 0, 4);
    rig.write(command, 4, 0);
    assert!(rig.memory.read(VIDEO - (4 << 20), 4).is_err());
}

#[test]
fn the_registers_describe_the_picture() {
    let mut rig = rig();
    // 800 by 600, with 1,600 bytes to a row, from the fourth row on.
    let timing = [(0x01, 99), (0x12, 0x57), (0x07, 0x40), (0x13, 200), (0x0c, 0x04), (0x0d, 0xb0)];
    rig.set_registers(CRT, &timing, 1);
    rig.set_registers(SEQUENCER, &[(0x07, 0x07)], 1);
    assert!(rig.bus.scanout().unwrap().rows.iter().all(Option::is_none));
    rig.outb(0x3c0, &[0x20]);
    let (scanout, start) = (rig.bus.scanout().unwrap(), rig.memory.locate(VIDEO, 1).unwrap().0.0);
    assert_eq!((scanout.width, scanout.rows.len(), scanout.format), (800, 600, PixelFormat::Rgb555));
    assert_eq!([0, 599].map(|row| scanout.rows[row].unwrap().0 - start), [3 * 1600, 602 * 1600]);

    (0..4).for_each(|_| _ = rig.inb(0x3c6));
    rig.outb(0x3c6, &[0xc1]);
    assert_eq!((rig.bus.scanout().unwrap().format.colour(&[0xe0, 0x07]), rig.inb(0x3c6)), (0x00_ff00, 0xff));
    rig.set_registers(SEQUENCER, &[(0x07, 0x01)], 1);
    rig.outb(0x3c8, &[7]);
    rig.outb(0x3c9, &[0x3f, 0x2a, 0]);
    assert_eq!(rig.bus.scanout().unwrap().format.colour(&[7]), 0xff_aa00);
}

#[test]
fn the_blitter_copies_either_way_and_combines() {
    let mut rig = rig();
    rig.memory.write(VIDEO, b"abcd............efgh").unwrap();
    rig.blit([3, 2], PITCH + 2, PITCH + 3, 0x01, 0x0d);
    assert_eq!(rig.video(0, 20), b"aabc............eefg");
    rig.blit([3, 2], 1, 0, 0, 0x0d);
    assert_eq!(rig.video(0, 20), b"abcc............efgg");
    // Each code's truth table, for a source of 1100 and a target of 1010.
    let codes =
        [0x00, 0x90, 0x50, 0xd0, 0x09, 0x0b, 0x59, 0xda, 0x05, 0x95, 0x06, 0xd6, 0x0d, 0xad, 0x6d, 0x0e];
    for (table, code) in (0..).zip(codes) {
        rig.memory.write(VIDEO, &[0b1100, 0b1010]).unwrap();
        rig.blit([1, 1], 0, 1, 0, code);
        assert_eq!(rig.video(1, 1)[0] & 15, table);
    }
}

#[test]
fn the_blitter_expands_patterns_and_the_hosts_bits() {
    let mut rig = rig();
    rig.set_registers(GRAPHICS, &[(0x00, b'.'.into()), (0x01, b'#'.into()), (0x11, b'!'.into())], 1);
    rig.memory.write(VIDEO + 0x100, &[0xa0, 0x0f]).unwrap();
    rig.blit([PITCH, 2], 0x100, 0, 0xc0, 0x0d);
    assert_eq!(rig.video(0, 32), b"#.#.....#.#.........####....####");

    // Two bytes to a pixel, and transparent.
    rig.blit([6, 2], 0, 4, 0x9c, 0x0d);
    assert_eq!((rig.inb(GRAPHICS + 1) & 1, rig.memory.locate(VIDEO, 1).unwrap().1), (1, false));
    rig.write(VIDEO + 0x200, 4, 0xffff_40a0);
    assert_eq!((rig.inb(GRAPHICS + 1) & 1, rig.memory.locate(VIDEO, 1).unwrap().1), (0, true));
    assert_eq!(
        (rig.video(0, 32), rig.video(0x200, 4)),
        (&b"#.#.#!..#!#.........###!....####"[..], &[0; 4][..])
    );
}

#[test]
fn the_keyboard_answers_and_the_controller_translates() {
    let mut rig = rig();
    let a_and_left =
        [(30, true), (105, true), (105, false)].map(|(code, is_down)| Event::Key { code, is_down });
    assert_eq!(
        [0xff, 0xee, 0xf2, 0x01].map(|byte| rig.tell_keyboard(byte)),
        [&[0xfa, 0xaa][..], &[0xee], &[0xfa, 0xab, 0x83], &[0xfe]]
    );
    assert_eq!(rig.send(&a_and_left), [0x1c, 0xe0, 0x6b, 0xe0, 0xf0, 0x6b]);
    rig.outb(0x64, &[0x60]);
    rig.outb(0x60, &[0x50]);
    assert_eq!(rig.send(&a_and_left), []);
    rig.outb(0x64, &[0xae]);
    assert_eq!(rig.send(&[]), [0x1e, 0xe0, 0x4b, 0xe0, 0xcb]);
    assert_eq!(
        [0xf2, 0xf0, 0].map(|byte| rig.tell_keyboard(byte)).concat(),
        [0xfa, 0xab, 0x41, 0xfa, 0xfa, 0x41]
    );
    assert_eq!((rig.tell_keyboard(0xf5), rig.send(&a_and_left)), (vec![0xfa], vec![]));
}

#[test]
fn the_mouse_reports_motion_and_reveals_its_wheel() {
    let mut rig = rig();
    let to = |x, y| Event::Pointer { at: [x, y], size: [640, 480] };
    assert_eq!([0xff, 0xe9].map(|byte| rig.tell_mouse(byte)).concat(), [0xfa, 0xaa, 0, 0xfa, 0, 2, 100]);
    assert_eq!((rig.send(&[to(10, 10)]), rig.tell_mouse(0xf4)), (vec![], vec![0xfa]));
    assert_eq!(rig.send(&[to(310, 12)]), [0x28, 255, 0xfe, 0x08, 45, 0]);
    [0xf3, 200, 0xf3, 100, 0xf3, 80].into_iter().for_each(|byte| assert_eq!(rig.tell_mouse(byte), [0xfa]));
    assert_eq!(rig.tell_mouse(0xf2), [0xfa, 3]);
    let right = Event::Key { code: 0x111, is_down: true };
    assert_eq!(rig.send(&[right, Event::Wheel(1)]), [0x0a, 0, 0, 0, 0x0a, 0, 0, 0xff]);
}
