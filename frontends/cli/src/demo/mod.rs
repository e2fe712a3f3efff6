//! `orrery demo`: each core draws the Mandelbrot set through its UART.

mod arm;
mod mips;
mod rom;

use std::io::{self, Write};
use std::time::Instant;

use orrery_api::{Description, File, Limits, Machine, Program};

use crate::console::Input;
use crate::ending::Ending;
use crate::session::{Bounds, Session};

/// Coordinates are fixed-point numbers.
const FRACTION_BITS: i64 = 12;
const ONE: i64 = 1 << FRACTION_BITS;
/// A point has escaped once the square of its length is 4, and so needs more bits than this.
const ESCAPE_BITS: i64 = 2 * FRACTION_BITS + 2;
const COLUMNS: i64 = 72;
const ROWS: i64 = 19;
const LEFT: i64 = -21 * ONE / 10;
const COLUMN_STEP: i64 = 28 * ONE / 10 / COLUMNS;
const ROW_STEP: i64 = 22 * ONE / 10 / ROWS;
const TOP: i64 = -(ROWS / 2) * ROW_STEP;
const ITERATIONS: i64 = 1 << 14;
/// A point's character, by the leading zeros in its 32-bit count of iterations.
const PALETTE: &[u8; 32] = b"@@@@@@@@@@@@@@@@@@####%%*+=:.   ";

pub(crate) fn show() -> Result<Ending, Ending> {
    for (board, core, bytes) in [("malta", "MIPS64", mips::rom()), ("virt", "ARMv8", arm::rom())] {
        print(format_args!("{core} on the {board} board"))?;
        let program = Program::Bios(File { name: "the demo".into(), bytes });
        let mut machine =
            Machine::new(Description { board: Some(board.into()), ..Description::new(program) })?;
        let started = Instant::now();
        let bounds = Bounds { limits: Limits::NONE, deadline: None, reboot: false };
        let ending = Session::new(&mut machine, bounds, Input::none()).run();
        if ending.status() != 0 {
            return Err(ending);
        }
        let (counts, seconds) = (machine.statistics(), started.elapsed().as_secs_f64());
        let generated = 100.0 * counts.jit_instructions as f64 / counts.instructions as f64;
        print(format_args!(
            "{} instructions, {} cycles, {generated:.2}% in generated code, {seconds:.3} s\n",
            counts.instructions, counts.cycles
        ))?;
    }
    print(format_args!("`orrery run --help` tells how to run your own programs and kernels."))?;
    Ok(Ending::Exit(0))
}

fn print(line: std::fmt::Arguments) -> Result<(), Ending> {
    writeln!(io::stdout(), "{line}").map_err(Ending::from_output_error)
}
