//! Advanced SIMD loads and stores of multiple structures and of a single structure.

use orrery_isa::{Bits, FromField, Ops, Size, Step, instructions};

use super::*;
use crate::a64::{Reg, RegOrSp, base_address};
use crate::simd::structures::{Multiple, Single};

instructions! { Arm;
    LoadMultiple "0q 001100 p 1 0 mmmmm oooo zz nnnnn ttttt"
        "ld{interleaving:qzo} {multiple:t,qzo}, [{xsp:n}]{multiple_step:p,m,qzo}" if multiple(qzo, p, m)
        => load_multiple(qzo, t, n, pm);
    StoreMultiple "0q 001100 p 0 0 mmmmm oooo zz nnnnn ttttt"
        "st{interleaving:qzo} {multiple:t,qzo}, [{xsp:n}]{multiple_step:p,m,qzo}" if multiple(qzo, p, m)
        => store_multiple(qzo, t, n, pm);
    FloatLoad "0q 001101 p 1 r mmmmm oo e s zz nnnnn ttttt"
        "ld{1|2|3|4:er}{|||r:o} {single:t,oer,qsz}, [{xsp:n}]{single_step:p,m,oer,qsz}" if single({true}, o, s, z, p, m)
        => load_single(oer, qsz, t, n, pm);
    Store "0q 001101 p 0 r mmmmm oo e s zz nnnnn ttttt"
        "st{1|2|3|4:er} {single:t,oer,qsz}, [{xsp:n}]{single_step:p,m,oer,qsz}" if single({false}, o, s, z, p, m)
        => store_single(oer, qsz, t, n, pm);
}

/// From `qzo`: Q, size and opcode. A reserved opcode has no registers.
impl FromField for Multiple {
    #[inline(always)]
    fn from_field(Bits { value, .. }: Bits) -> Self {
        let (interleaving, registers) = match value & 15 {
            0b0111 => (1, 1),
            0b1010 => (1, 2),
            0b0110 => (1, 3),
            0b0010 => (1, 4),
            0b1000 => (2, 2),
            0b0100 => (3, 3),
            0b0000 => (4, 4),
            _ => (0, 0),
        };
        Self { shape: Shape::from_field(Bits { value: value >> 4, width: 3 }), registers, interleaving }
    }
}

/// `opcode` is that field and R. `byte` is Q, S and size, which mostly say where the lane starts.
#[inline(always)]
pub(super) fn single_form(opcode: u32, byte: u32) -> Single {
    let scale = opcode >> 2;
    let size = Size::from_log2(match scale {
        3 => byte & 3,
        2 => 2 + (byte & 1),
        _ => scale,
    });
    let index = (scale != 3).then_some((byte >> size.log2()) as u8);
    Single { shape: Shape::vector(size, byte & 8 != 0), index, registers: (opcode & 3) as u8 + 1 }
}

fn multiple(Multiple { shape, registers, interleaving }: Multiple, post_index: bool, m: u8) -> bool {
    registers != 0 && (interleaving == 1 || shape.count() > 1) && (post_index || m == 0)
}

fn single(load: bool, scale: u8, s: bool, size: u8, post_index: bool, m: u8) -> bool {
    let sized = match scale {
        0 => true,
        1 => size & 1 == 0,
        2 => size == 0 || size == 1 && !s,
        _ => load && !s,
    };
    sized && (post_index || m == 0)
}

/// `pm` is the post-index bit and Rm, where 31 stands for the size of the transfer.
fn write_back<E: Ops>(e: &mut E, n: RegOrSp, base: E::Int, pm: u8, bytes: u64) {
    let step = match pm {
        0 => return,
        63 => e.constant(bytes),
        _ => Reg(pm & 31).read(e),
    };
    let moved = e.add(base, step);
    n.write(e, moved);
}

fn load_multiple<E: ArmOps>(e: &mut E, form: Multiple, t: Vreg, n: RegOrSp, pm: u8) -> Step {
    require_fp(e)?;
    let base = base_address(e, n)?;
    let values = form.load(e, base)?;
    (0..form.registers).zip(values).for_each(|(at, value)| write(e, form.shape, t.after(at), value));
    write_back(e, n, base, pm, form.bytes());
    Ok(())
}

fn store_multiple<E: ArmOps>(e: &mut E, form: Multiple, t: Vreg, n: RegOrSp, pm: u8) -> Step {
    require_fp(e)?;
    let base = base_address(e, n)?;
    form.store(e, base, |e, at| read(e, t.after(at)))?;
    write_back(e, n, base, pm, form.bytes());
    Ok(())
}

fn load_single<E: ArmOps>(e: &mut E, opcode: u32, byte: u32, t: Vreg, n: RegOrSp, pm: u8) -> Step {
    require_fp(e)?;
    let (form, base) = (single_form(opcode, byte), base_address(e, n)?);
    form.load(e, base, t, 1)?;
    write_back(e, n, base, pm, form.bytes());
    Ok(())
}

fn store_single<E: ArmOps>(e: &mut E, opcode: u32, byte: u32, t: Vreg, n: RegOrSp, pm: u8) -> Step {
    require_fp(e)?;
    let (form, base) = (single_form(opcode, byte), base_address(e, n)?);
    form.store(e, base, t, 1)?;
    write_back(e, n, base, pm, form.bytes());
    Ok(())
}
