//! Debian's kernel drives each board's display as a console, with its keyboard and mouse.

use std::io::Cursor;
use std::path::Path;

use tempfile::TempDir;

use crate::board::{BOARDS, Board, Kernel, Linux, VIRT, guest_file};
use crate::process::Process;
use crate::setup::{Result, Setup, Suite, ensure, tests_folder};

/// Scrolls the screen, and ends with a sum in white on blue at the bottom, and no cursor.
const TYPED: &str = r"<await ready><wait 200><move 0 0><move 100 50><rightbutton><wheel 1>seq 99; printf '\e[?25l\e[44;97m%x<backspace>d\e[m' $((6 * 7)); exit<enter>";

/// The digits 2, 4 and 9 of IBM's VGA font, a byte to a row.
const TWO: u128 = 0x0000_7cc6_060c_1830_60c0_c6fe_0000_0000;
const FOUR: u128 = 0x0000_0c1c_3c6c_ccfe_0c0c_0c1e_0000_0000;
const NINE: u128 = 0x0000_7cc6_c6c6_7e06_0606_0c78_0000_0000;
/// Ink and paper, from the VGA's palette.
const PLAIN: [u32; 2] = [0xaa_aaaa, 0];
const WHITE_ON_BLUE: [u32; 2] = [0xff_ffff, 0x00_00aa];

pub(crate) fn add(suite: &mut Suite) {
    for board in BOARDS {
        suite.add(format!("display::{}", board.name), move |setup| console(setup, board));
    }
    suite.add("display::custom_board".into(), custom_board);
}

struct Picture {
    size: (usize, usize),
    pixels: Vec<u32>,
}

impl Picture {
    fn read(path: &Path) -> Result<Self> {
        let mut reader = png::Decoder::new(Cursor::new(std::fs::read(path)?)).read_info()?;
        let mut bytes = vec![0; reader.output_buffer_size().unwrap_or(0)];
        let frame = reader.next_frame(&mut bytes)?;
        let pixels = bytes.as_chunks().0.iter().map(|&[r, g, b]| u32::from_be_bytes([0, r, g, b])).collect();
        Ok(Self { size: (frame.width as usize, frame.height as usize), pixels })
    }

    /// Checks that a line of text, counted from the bottom, has these characters and then nothing.
    fn has_line(&self, line: usize, glyphs: &[u128], colours: [u32; 2]) -> Result {
        let (width, height) = self.size;
        for (x, y) in (0..width).flat_map(|x| (0..16).map(move |y| (x, y))) {
            let colour = |glyph: &u128| colours[usize::from(glyph << (8 * y + x % 8) >> 127 == 0)];
            let wanted = glyphs.get(x / 8).map_or(0, colour);
            let got = self.pixels[(height - 16 * (line + 1) + y) * width + x];
            ensure!(got == wanted, "pixel {x}, {y} of line {line} is {got:06x} instead of {wanted:06x}");
        }
        Ok(())
    }
}

fn console(setup: &Setup, board: Board) -> Result {
    // Each event has a type, a code and a value. The tablet's range is 32767, and the mouse counts pixels.
    let (size, modules, motion) = match board.name {
        "virt" => ((1024, 768), "evdev,virtio_mmio,virtio_input", "3 0 3204\n3 1 2137\n"),
        _ => ((640, 480), "evdev,psmouse", "2 0 100\n2 1 50\n"),
    };
    let linux = Linux::with_modules(board, &guest_file("screen.sh"), modules)?;
    let folder = TempDir::new()?;
    let [first, second, recording] = ["first", "second", "recording"].map(|name| folder.path().join(name));
    let typed = setup.run(|orrery| {
        let orrery = linux.boot(orrery, "loglevel=0").arg("--type").arg(TYPED);
        orrery.arg("--screenshot").arg(&first).arg("--record").arg(&recording).within(300)
    })?;
    typed.process.exited(0)?;
    let events = format!("ready\n{motion}1 273 1\n1 273 0\n2 8 1\n");
    if !typed.process.stdout.ends_with(&events) {
        return Err(typed.process.failure(format!("it did not end with {events:?}")));
    }

    let picture = Picture::read(&first)?;
    ensure!(picture.size == size, "the picture is {:?} instead of {size:?}", picture.size);
    picture.has_line(0, &[FOUR, TWO], WHITE_ON_BLUE)?;
    picture.has_line(1, &[NINE, NINE], PLAIN)?;
    picture.has_line(8, &[NINE, TWO], PLAIN)?;

    if setup.full {
        let replay = |orrery: Process| orrery.words("--engine lockstep --replay").arg(&recording);
        setup.run(|orrery| replay(orrery).arg("--screenshot").arg(&second))?.matches(&typed)?;
        ensure!(Picture::read(&second)?.pixels == picture.pixels, "the replay ends with another picture");
    }
    Ok(())
}

/// The kernel finds RAM, the interrupt controller, a UART, a clock and a display where the file puts them.
fn custom_board(setup: &Setup) -> Result {
    let linux = Linux::new(VIRT, Kernel::Unpacked, &tests_folder().join("guests/shell.sh"), &[])?;
    let folder = TempDir::new()?;
    let (file, board) =
        (folder.path().join("screen"), tests_folder().join("../assets/examples/boards/moved.ron"));
    let run = setup.run(|orrery| {
        let orrery = linux.boot(orrery, "").words("--memory 256M --append console=ttyS0 --board").arg(&board);
        orrery
            .arg("--screenshot")
            .arg(&file)
            .input("(seq 42; printf '\\e[?25l') >/dev/tty1; date; exit\n")
            .within(300)
    })?;
    run.process.exited(0)?;
    if !run.process.stdout.contains(" UTC 2000\n") {
        return Err(run.process.failure("it never printed the board's date"));
    }
    Picture::read(&file)?.has_line(1, &[FOUR, TWO], PLAIN)
}
