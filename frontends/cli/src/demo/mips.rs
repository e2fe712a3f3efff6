//! The demo for `malta`. A branch counts from its delay slot.

use orrery_api::Architecture;

use super::rom::{Rom, code};
use super::{
    COLUMN_STEP, COLUMNS, ESCAPE_BITS, FRACTION_BITS, ITERATIONS, LEFT, PALETTE, ROW_STEP, ROWS, TOP,
};

/// The upper halves of uncached addresses: the ROM, and the I/O ports as they are at reset.
const ROM_PAGE: i64 = 0xbfc0;
const PORT_PAGE: i64 = 0xb000;
const UART: i64 = 0x3f8;
const UHI_EXIT: i64 = 1;

pub(super) fn rom() -> Vec<u8> {
    let [zero, status, operation] = [0, 4, 25];
    let [ports, base, limit, rows, columns, cx, cy, x, y, xx, yy, count, temp] =
        std::array::from_fn(|n| 8 + n as i64);
    Rom::build(Architecture::Mips, |rom| {
        code! { rom;
            "lui" t = ports, i = PORT_PAGE;
            "lui" t = base, i = ROM_PAGE;
            "beq" s = zero, t = zero, i = rom.words_to("start") - 1;
            "ori" t = limit, s = zero, i = ITERATIONS;
        }
        // The board's revision shows through here.
        rom.data(&[0; 4]);
        rom.label("start");
        code! { rom;
            "ori" t = rows, s = zero, i = ROWS;
            "addiu" t = cy, s = zero, i = TOP;
        }
        rom.label("row");
        code! { rom;
            "ori" t = columns, s = zero, i = COLUMNS;
            "addiu" t = cx, s = zero, i = LEFT;
        }
        rom.label("point");
        code! { rom;
            "addu" d = x, s = cx, t = zero;
            "addu" d = y, s = cy, t = zero;
            "ori" t = count, s = zero, i = 1;
        }
        rom.label("iterate");
        code! { rom;
            "mul" d = xx, s = x, t = x;
            "mul" d = yy, s = y, t = y;
            "mul" d = y, s = x, t = y;
            "addu" d = temp, s = xx, t = yy;
            "srl" d = temp, t = temp, a = ESCAPE_BITS;
            "bne" s = temp, t = zero, i = rom.words_to("plot") - 1;
            "subu" d = x, s = xx, t = yy;
            "sra" d = x, t = x, a = FRACTION_BITS;
            "sra" d = y, t = y, a = FRACTION_BITS - 1;
            "addu" d = x, s = x, t = cx;
            "addiu" t = count, s = count, i = 1;
            "bne" s = count, t = limit, i = rom.words_to("iterate") - 1;
            "addu" d = y, s = y, t = cy;
        }
        rom.label("plot");
        code! { rom;
            "clz" d = temp, t = temp, s = count;
            "addu" d = temp, s = base, t = temp;
            "lbu" t = temp, b = temp, i = rom.offset_of("palette");
            "sb" t = temp, b = ports, i = UART;
            "addiu" t = columns, s = columns, i = -1;
            "bne" s = columns, t = zero, i = rom.words_to("point") - 1;
            "addiu" t = cx, s = cx, i = COLUMN_STEP;

            "ori" t = temp, s = zero, i = b'\n'.into();
            "sb" t = temp, b = ports, i = UART;
            "addiu" t = rows, s = rows, i = -1;
            "bne" s = rows, t = zero, i = rom.words_to("row") - 1;
            "addiu" t = cy, s = cy, i = ROW_STEP;

            "ori" t = status, s = zero, i = 0;
            "ori" t = operation, s = zero, i = UHI_EXIT;
            "sdbbp" c = 1;
        }
        rom.label("palette");
        rom.data(PALETTE);
    })
}
