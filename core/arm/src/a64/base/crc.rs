//! The CRC32 extension.

use orrery_isa::{Function, Size, Step, instructions};

use crate::Arm;
use crate::a64::{ArmOps, Reg};

instructions! { Arm;
    Multiply "s 0 0 11010110 mmmmm 010 c zz nnnnn ddddd" "crc32{|c:c}{b|h|w|x:z} {w:d}, {w:n}, {r:s,m}"
        if sizes_agree(s, z) => crc32(c, z, d, n, m);
}

fn sizes_agree(wide: bool, size: Size) -> bool {
    wide == (size == Size::B8)
}

/// `[n][byte]` is the remainder of that byte followed by `n` zero bytes.
type Remainders = [[u32; 256]; 8];

const fn remainders(reflected_polynomial: u32) -> Remainders {
    let (mut table, mut byte) = ([[0; 256]; 8], 0);
    while byte < 256 {
        let (mut remainder, mut bit) = (byte as u32, 0);
        while bit < 64 {
            remainder = remainder >> 1 ^ ((remainder & 1) * reflected_polynomial);
            table[bit / 8][byte] = remainder;
            bit += 1;
        }
        byte += 1;
    }
    table
}

fn update(table: &Remainders, [crc, data, _]: [u128; 3], bytes: u32) -> u128 {
    let crc = u128::from(crc as u32);
    let terms = (crc ^ data).to_le_bytes().into_iter().zip(table[..bytes as usize].iter().rev());
    terms.fold(crc >> (8 * bytes), |sum, (byte, row)| sum ^ u128::from(row[usize::from(byte)]))
}

static IEEE: Remainders = remainders(0xedb8_8320);
static CASTAGNOLI: Remainders = remainders(0x82f6_3b78);
static CRC32: Function = Function { name: "crc32", run: |operands, bytes| update(&IEEE, operands, bytes) };
static CRC32C: Function =
    Function { name: "crc32c", run: |operands, bytes| update(&CASTAGNOLI, operands, bytes) };

fn crc32<E: ArmOps>(e: &mut E, castagnoli: bool, size: Size, d: Reg, n: Reg, m: Reg) -> Step {
    let [crc, data] = [n.read(e), m.read(e)].map(|value| e.vector_from(value));
    let result = e.compute(if castagnoli { &CRC32C } else { &CRC32 }, [crc, data, data], size.bytes() as u32);
    let result = e.lane(result, Size::B4, 0);
    d.write(e, result);
    Ok(())
}
