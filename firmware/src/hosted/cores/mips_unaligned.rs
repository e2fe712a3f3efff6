//! Linux carries out the misaligned loads and stores on which a MIPS core traps.

use orrery_isa::Size;
use orrery_mips::{Cp0, Mips, status};

use super::*;

enum Register {
    General { number: u8, signed: bool },
    Float(u8),
}

/// What the instruction moves. Linked accesses are not emulated.
fn operand(word: u32) -> Option<(Register, Size)> {
    let field = |shift: u32| (word >> shift & 31) as u8;
    let general = |signed| Register::General { number: field(16), signed };
    let float = |shift| Register::Float(field(shift));
    Some(match (word >> 26, word & 0x3f) {
        (0x21 | 0x29, _) => (general(true), Size::B2), // lh, sh
        (0x25, _) => (general(false), Size::B2),       // lhu
        (0x23 | 0x2b, _) => (general(true), Size::B4), // lw, sw
        (0x27, _) => (general(false), Size::B4),       // lwu
        (0x37 | 0x3f, _) => (general(true), Size::B8), // ld, sd
        (0x31 | 0x39, _) => (float(16), Size::B4),     // lwc1, swc1
        (0x35 | 0x3d, _) => (float(16), Size::B8),     // ldc1, sdc1
        (0x13, 0) => (float(6), Size::B4),             // lwxc1
        (0x13, 1) => (float(6), Size::B8),             // ldxc1
        (0x13, 8) => (float(11), Size::B4),            // swxc1
        (0x13, 9) => (float(11), Size::B8),            // sdxc1
        _ => return None,
    })
}

pub(super) fn emulate(
    hardware: &mut Hardware<Mips>,
    space: &Space,
    address: u64,
    kind: AccessKind,
) -> Result<(), Fault> {
    let Hardware { cpu, memory, .. } = hardware;
    let operand = current_instruction(cpu, memory, space).and_then(operand);
    let (register, size) = operand.ok_or(Fault::misaligned(Signal::MIPS_BUS, address))?;
    let last = address.wrapping_add(size.bytes() - 1);
    let refused = |_| {
        Fault::access(
            space,
            kind,
            if space.translate(address, kind).is_ok() { last & !0xfff } else { address },
        )
    };

    let (big_endian, length) = (cpu.is_big_endian(), size.bytes() as usize);
    let swap = |value: u64| if big_endian { value.swap_bytes() >> (64 - size.bits()) } else { value };
    // With paired registers, an odd one is the upper word of the one before.
    let paired = cpu[Cp0::Status] & status::FR == 0;
    let locate = |number: u8| match paired {
        true => (number & !1, if size == Size::B4 { 32 * (number & 1) } else { 0 }),
        false => (number, 0),
    };

    if kind == AccessKind::Write {
        let value = match register {
            Register::General { number, .. } => cpu.gpr(number),
            Register::Float(number) => cpu.fpr(locate(number).0) >> locate(number).1,
        };
        space.write(memory, address, &swap(value).to_le_bytes()[..length]).map_err(refused)?;
    } else {
        let mut bytes = [0; 8];
        bytes[..length].copy_from_slice(&space.read(memory, address, size.bytes()).map_err(refused)?);
        let value = swap(u64::from_le_bytes(bytes));
        match register {
            Register::General { number, signed: true } => cpu.set_gpr(number, size.sign_extend(value) as u64),
            Register::General { number, signed: false } => cpu.set_gpr(number, value),
            Register::Float(number) => {
                let (number, shift) = locate(number);
                cpu.set_fpr(number, cpu.fpr(number) & !(size.mask() << shift) | value << shift);
            }
        }
    }
    cpu.skip_instruction();
    Ok(())
}
