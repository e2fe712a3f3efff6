//! Loads, stores and moves of the FPU's registers.

use orrery_isa::{Access, Size, Step, VectorOp, Width, instructions};

use super::{Fpr, Fpu, size};
use crate::fpu::Fmt::{self, D, L, S};
use crate::instructions::Gpr;
use crate::instructions::load_store::{read, write};
use crate::{Mips, Quirks};

instructions! { Mips;
    FloatLoad "110f01 bbbbb ttttt iiiiiiiiiiiiiiii"   "{lwc1|ldc1:f} {f:t}, {i:i}({r:b})"   => load(f, t, b, i);
    Store     "111f01 bbbbb ttttt iiiiiiiiiiiiiiii"   "{swc1|sdc1:f} {f:t}, {i:i}({r:b})"   => store(f, t, b, i);
    FloatLoad "010011 bbbbb xxxxx 00000 ddddd 00000f" "{lwxc1|ldxc1:f} {f:d}, {r:x}({r:b})" => load_indexed(f, d, b, x);
    Store     "010011 bbbbb xxxxx sssss 00000 00100f" "{swxc1|sdxc1:f} {f:s}, {r:x}({r:b})" => store_indexed(f, s, b, x);
    FloatLoad "010011 bbbbb xxxxx 00000 ddddd 000101" "luxc1 {f:d}, {r:x}({r:b})"           => luxc1(d, b, x);
    Store     "010011 bbbbb xxxxx sssss 00000 001101" "suxc1 {f:s}, {r:x}({r:b})"           => suxc1(s, b, x);
    Nop       "010011 bbbbb xxxxx hhhhh 00000 001111" "prefx {hex:h}, {r:x}({r:b})"         => prefx();

    FloatMove "010001 1000f 00000 sssss ddddd 000110" "mov.{s|d:f} {f:d}, {f:s}" => mov(f, d, s);
    FloatMove "010001 0000w ttttt sssss 00000 000000" "{|d:w}mfc1 {r:t}, {f:s}"  => mfc1(w, t, s);
    FloatMove "010001 0010w ttttt sssss 00000 000000" "{|d:w}mtc1 {r:t}, {f:s}"  => mtc1(w, t, s);
    FloatMove "010001 00011 ttttt sssss 00000 000000" "mfhc1 {r:t}, {f:s}"       => mfhc1(t, s);
    FloatMove "010001 00111 ttttt sssss 00000 000000" "mthc1 {r:t}, {f:s}"       => mthc1(t, s);
    System    "010001 00010 ttttt sssss 00000 000000" "cfc1 {r:t}, ${u:s}"       => cfc1(t, s);
    System    "010001 00110 ttttt sssss 00000 000000" "ctc1 {r:t}, ${u:s}"       => ctc1(t, s);
}

#[inline(always)]
fn access<E: Fpu>(e: &mut E, fmt: Fmt) -> Step<Access> {
    e.require_fpu()?;
    Ok(Access::new(size(fmt)).aligned(!(fmt.is_wide() && e.has(Quirks::UNALIGNED_DOUBLES))))
}

#[inline(always)]
fn load_from<E: Fpu>(e: &mut E, fmt: Fmt, register: Fpr, address: E::Int) -> Step {
    let access = access(e, fmt)?;
    if e.is_big_endian() {
        let bits = read(e, access, address)?;
        return e.set_fpr_bits(fmt, register, bits);
    }
    let value = e.load_vector(access, address)?;
    e.set_fpr(fmt, register, value)
}

#[inline(always)]
fn store_to<E: Fpu>(e: &mut E, fmt: Fmt, register: Fpr, address: E::Int) -> Step {
    let access = access(e, fmt)?;
    if e.is_big_endian() {
        let bits = e.fpr_bits(fmt, register);
        return write(e, access, address, bits);
    }
    let value = e.fpr(fmt, register);
    e.store_vector(access, address, value)
}

#[inline(always)]
fn indexed<E: Fpu>(e: &mut E, base: Gpr, index: Gpr) -> E::Int {
    let (base, index) = (e.gpr(base), e.gpr(index));
    e.add(base, index)
}

fn load<E: Fpu>(e: &mut E, fmt: Fmt, ft: Fpr, base: Gpr, offset: i64) -> Step {
    let address = e.address(base, offset);
    load_from(e, fmt, ft, address)
}

fn store<E: Fpu>(e: &mut E, fmt: Fmt, ft: Fpr, base: Gpr, offset: i64) -> Step {
    let address = e.address(base, offset);
    store_to(e, fmt, ft, address)
}

fn load_indexed<E: Fpu>(e: &mut E, fmt: Fmt, fd: Fpr, base: Gpr, index: Gpr) -> Step {
    let address = indexed(e, base, index);
    load_from(e, fmt, fd, address)
}

fn store_indexed<E: Fpu>(e: &mut E, fmt: Fmt, fs: Fpr, base: Gpr, index: Gpr) -> Step {
    let address = indexed(e, base, index);
    store_to(e, fmt, fs, address)
}

/// The doubleword that holds the indexed byte.
fn rounded_down<E: Fpu>(e: &mut E, base: Gpr, index: Gpr) -> Step<E::Int> {
    e.require_operands(L, &[])?;
    let address = indexed(e, base, index);
    Ok(e.and(address, !7))
}

fn luxc1<E: Fpu>(e: &mut E, fd: Fpr, base: Gpr, index: Gpr) -> Step {
    let address = rounded_down(e, base, index)?;
    load_from(e, D, fd, address)
}

fn suxc1<E: Fpu>(e: &mut E, fs: Fpr, base: Gpr, index: Gpr) -> Step {
    let address = rounded_down(e, base, index)?;
    store_to(e, D, fs, address)
}

fn prefx<E: Fpu>(e: &mut E) -> Step {
    e.require_fpu()
}

fn mov<E: Fpu>(e: &mut E, fmt: Fmt, fd: Fpr, fs: Fpr) -> Step {
    e.require_operands(fmt, &[fd, fs])?;
    let value = e.fpr(fmt, fs);
    e.set_fpr(fmt, fd, value)
}

#[inline(always)]
fn format_of<E: Fpu>(e: &mut E, width: Width) -> Step<Fmt> {
    e.require_fpu()?;
    e.require_width(width)?;
    Ok(if width == Width::W32 { S } else { D })
}

fn mfc1<E: Fpu>(e: &mut E, width: Width, rt: Gpr, fs: Fpr) -> Step {
    let fmt = format_of(e, width)?;
    let bits = e.fpr_bits(fmt, fs);
    e.set_result(width, rt, bits)
}

fn mtc1<E: Fpu>(e: &mut E, width: Width, rt: Gpr, fs: Fpr) -> Step {
    let (fmt, bits) = (format_of(e, width)?, e.gpr(rt));
    e.set_fpr_bits(fmt, fs, bits)
}

fn mfhc1<E: Fpu>(e: &mut E, rt: Gpr, fs: Fpr) -> Step {
    e.require_fpu()?;
    let bits = e.fpr_bits(D, fs);
    let upper = e.sar(bits, 32);
    e.set_gpr(rt, upper)
}

fn mthc1<E: Fpu>(e: &mut E, rt: Gpr, fs: Fpr) -> Step {
    e.require_fpu()?;
    let (old, bits) = (e.fpr(D, fs), e.gpr(rt));
    let upper = e.vector_from(bits);
    let new = e.vector(VectorOp::Insert(1), Size::B4, old, upper);
    e.set_fpr(D, fs, new)
}

fn cfc1<E: Fpu>(e: &mut E, rt: Gpr, register: u8) -> Step {
    e.require_fpu()?;
    let value = e.system(|cpu, _| Ok(cpu.read_float_control(register).into()))?;
    e.set_result(Width::W32, rt, value)
}

fn ctc1<E: Fpu>(e: &mut E, rt: Gpr, register: u8) -> Step {
    e.require_fpu()?;
    e.system(|cpu, _| cpu.write_float_control(register, cpu.gpr(rt.0) as u32).map(|()| 0))?;
    Ok(())
}
