//! The CRC32 extension.

use orrery_isa::{Size, Step, instructions};

use crate::a64::{ArmOps, Reg};
use crate::{Arm, integer};

instructions! { Arm;
    Multiply "s 0 0 11010110 mmmmm 010 c zz nnnnn ddddd" "crc32{|c:c}{b|h|w|x:z} {w:d}, {w:n}, {r:s,m}"
        if sizes_agree(s, z) => crc32(c, z, d, n, m);
}

fn sizes_agree(wide: bool, size: Size) -> bool {
    wide == (size == Size::B8)
}

fn crc32<E: ArmOps>(e: &mut E, castagnoli: bool, size: Size, d: Reg, n: Reg, m: Reg) -> Step {
    let (crc, data) = (n.read(e), m.read(e));
    let result = integer::crc32(e, castagnoli, size, crc, data);
    d.write(e, result);
    Ok(())
}
