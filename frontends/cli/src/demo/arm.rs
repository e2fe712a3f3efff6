//! The demo for `virt`. Without `s = 1`, an instruction works on 32 bits.

use orrery_api::Architecture;

use super::rom::{Rom, code};
use super::{
    COLUMN_STEP, COLUMNS, ESCAPE_BITS, FRACTION_BITS, ITERATIONS, LEFT, PALETTE, ROW_STEP, ROWS, TOP,
};

const UART: i64 = 0x0900_0000;
const PSCI_SYSTEM_OFF: i64 = 0x8400_0008;
/// Kinds of shift.
const LSR: i64 = 1;
const ASR: i64 = 2;

pub(super) fn rom() -> Vec<u8> {
    let [function, zero] = [0, 31];
    let [uart, rows, columns, cx, cy, x, y, xx, yy, count, temp] = std::array::from_fn(|n| 1 + n as i64);
    Rom::build(Architecture::Arm, |rom| {
        code! { rom;
            "movz" d = uart, i = UART >> 16, h = 1;
            "movz" d = rows, i = ROWS;
            "movn" d = cy, i = !TOP;
        }
        rom.label("row");
        code! { rom;
            "movz" d = columns, i = COLUMNS;
            "movn" d = cx, i = !LEFT;
        }
        rom.label("point");
        code! { rom;
            "orr" d = x, n = zero, m = cx;
            "orr" d = y, n = zero, m = cy;
            "movz" d = count, i = 1;
        }
        rom.label("iterate");
        code! { rom;
            "madd" d = xx, n = x, m = x, a = zero;
            "madd" d = yy, n = y, m = y, a = zero;
            "madd" d = y, n = x, m = y, a = zero;
            "add" d = temp, n = xx, m = yy;
            "orr" d = temp, n = zero, m = temp, h = LSR, i = ESCAPE_BITS;
            "cbnz" t = temp, i = rom.words_to("plot");
            "sub" d = x, n = xx, m = yy;
            "add" d = x, n = cx, m = x, h = ASR, i = FRACTION_BITS;
            "add" d = y, n = cy, m = y, h = ASR, i = FRACTION_BITS - 1;
            "add" d = count, n = count, i = 1;
            "tbz" t = count, b = ITERATIONS.ilog2().into(), i = rom.words_to("iterate");
        }
        rom.label("plot");
        code! { rom;
            "clz" d = temp, n = count;
            "ldrb" t = temp, n = temp, i = rom.offset_of("palette");
            "strb" t = temp, n = uart;
            "add" d = cx, n = cx, i = COLUMN_STEP;
            "sub" d = columns, n = columns, i = 1;
            "cbnz" t = columns, i = rom.words_to("point");

            "movz" d = temp, i = b'\n'.into();
            "strb" t = temp, n = uart;
            "add" d = cy, n = cy, i = ROW_STEP;
            "sub" d = rows, n = rows, i = 1;
            "cbnz" t = rows, i = rom.words_to("row");

            "movz" d = function, i = PSCI_SYSTEM_OFF >> 16, h = 1;
            "movk" d = function, i = PSCI_SYSTEM_OFF & 0xffff;
            "hvc";
        }
        rom.label("palette");
        rom.data(PALETTE);
    })
}
