//! Loads, stores, and the instructions that order and prefetch them.

use orrery_isa::Size::{self, B1, B2, B4, B8};
use orrery_isa::Width::{self, W32, W64};
use orrery_isa::{Access, Binary, Step, Unary, instructions};
use orrery_memory::AccessKind;

use super::{Cpu, Gpr, nop};
use crate::Mips;
use crate::mmu::note;
use crate::slots::LINK;
use Side::{Left, Right};

instructions! { Mips;
    Load  "100000 bbbbb ttttt iiiiiiiiiiiiiiii" "lb {r:t}, {i:i}({r:b})"  => load({B1}, {true}, t, b, i);
    Load  "100100 bbbbb ttttt iiiiiiiiiiiiiiii" "lbu {r:t}, {i:i}({r:b})" => load({B1}, {false}, t, b, i);
    Load  "100001 bbbbb ttttt iiiiiiiiiiiiiiii" "lh {r:t}, {i:i}({r:b})"  => load({B2}, {true}, t, b, i);
    Load  "100101 bbbbb ttttt iiiiiiiiiiiiiiii" "lhu {r:t}, {i:i}({r:b})" => load({B2}, {false}, t, b, i);
    Load  "100011 bbbbb ttttt iiiiiiiiiiiiiiii" "lw {r:t}, {i:i}({r:b})"  => load({B4}, {true}, t, b, i);
    Load  "100111 bbbbb ttttt iiiiiiiiiiiiiiii" "lwu {r:t}, {i:i}({r:b})" => load({B4}, {false}, t, b, i);
    Load  "110111 bbbbb ttttt iiiiiiiiiiiiiiii" "ld {r:t}, {i:i}({r:b})"  => load({B8}, {false}, t, b, i);
    Store "101000 bbbbb ttttt iiiiiiiiiiiiiiii" "sb {r:t}, {i:i}({r:b})"  => store({B1}, t, b, i);
    Store "101001 bbbbb ttttt iiiiiiiiiiiiiiii" "sh {r:t}, {i:i}({r:b})"  => store({B2}, t, b, i);
    Store "101011 bbbbb ttttt iiiiiiiiiiiiiiii" "sw {r:t}, {i:i}({r:b})"  => store({B4}, t, b, i);
    Store "111111 bbbbb ttttt iiiiiiiiiiiiiiii" "sd {r:t}, {i:i}({r:b})"  => store({B8}, t, b, i);

    Load  "100010 bbbbb ttttt iiiiiiiiiiiiiiii" "lwl {r:t}, {i:i}({r:b})" => load_part({Left}, {W32}, t, b, i);
    Load  "100110 bbbbb ttttt iiiiiiiiiiiiiiii" "lwr {r:t}, {i:i}({r:b})" => load_part({Right}, {W32}, t, b, i);
    Load  "011010 bbbbb ttttt iiiiiiiiiiiiiiii" "ldl {r:t}, {i:i}({r:b})" => load_part({Left}, {W64}, t, b, i);
    Load  "011011 bbbbb ttttt iiiiiiiiiiiiiiii" "ldr {r:t}, {i:i}({r:b})" => load_part({Right}, {W64}, t, b, i);
    Store "101010 bbbbb ttttt iiiiiiiiiiiiiiii" "swl {r:t}, {i:i}({r:b})" => store_part({Left}, {W32}, t, b, i);
    Store "101110 bbbbb ttttt iiiiiiiiiiiiiiii" "swr {r:t}, {i:i}({r:b})" => store_part({Right}, {W32}, t, b, i);
    Store "101100 bbbbb ttttt iiiiiiiiiiiiiiii" "sdl {r:t}, {i:i}({r:b})" => store_part({Left}, {W64}, t, b, i);
    Store "101101 bbbbb ttttt iiiiiiiiiiiiiiii" "sdr {r:t}, {i:i}({r:b})" => store_part({Right}, {W64}, t, b, i);

    Load  "110000 bbbbb ttttt iiiiiiiiiiiiiiii" "ll {r:t}, {i:i}({r:b})"  => load_linked({W32}, t, b, i);
    Load  "110100 bbbbb ttttt iiiiiiiiiiiiiiii" "lld {r:t}, {i:i}({r:b})" => load_linked({W64}, t, b, i);
    Store "111000 bbbbb ttttt iiiiiiiiiiiiiiii" "sc {r:t}, {i:i}({r:b})"  => store_conditional({W32}, t, b, i);
    Store "111100 bbbbb ttttt iiiiiiiiiiiiiiii" "scd {r:t}, {i:i}({r:b})" => store_conditional({W64}, t, b, i);

    Nop   "110011 bbbbb hhhhh iiiiiiiiiiiiiiii"   "pref {hex:h}, {i:i}({r:b})" => nop();
    Nop   "000000 00000 00000 00000 hhhhh 001111" "sync {hex:h}"               => nop();
    Store "000001 bbbbb 11111 iiiiiiiiiiiiiiii"   "synci {i:i}({r:b})"         => touch_line(b, i);
}

#[inline(always)]
pub(super) fn aligned(size: Size) -> Access {
    Access::new(size).aligned(true)
}

#[inline(always)]
fn unit(width: Width) -> Size {
    if width == W32 { B4 } else { B8 }
}

/// Reverses the low `size` bytes of `value`, and extends them.
#[inline(always)]
fn swap_bytes<E: Cpu>(e: &mut E, size: Size, signed: bool, value: E::Int) -> E::Int {
    let swapped = e.unary(Unary::SwapBytes(if size == B8 { W64 } else { W32 }), value);
    let swapped = if size == B2 { e.shr(swapped, 16) } else { swapped };
    if signed { e.extend(swapped, size, true) } else { swapped }
}

/// Loads in the core's byte order.
#[inline(always)]
pub(super) fn read<E: Cpu>(e: &mut E, access: Access, address: E::Int) -> Step<E::Int> {
    if !e.is_big_endian() || access.size == B1 {
        return e.load(access, address);
    }
    let bytes = e.load(access.signed(false), address)?;
    Ok(swap_bytes(e, access.size, access.signed, bytes))
}

#[inline(always)]
pub(super) fn write<E: Cpu>(e: &mut E, access: Access, address: E::Int, value: E::Int) -> Step {
    let swaps = e.is_big_endian() && access.size != B1;
    let bytes = if swaps { swap_bytes(e, access.size, false, value) } else { value };
    e.store(access, address, bytes)
}

#[inline(always)]
fn load<E: Cpu>(e: &mut E, size: Size, signed: bool, rt: Gpr, base: Gpr, offset: i64) -> Step {
    e.require_width(if size >= B4 && !signed { W64 } else { W32 })?;
    let address = e.address(base, offset);
    let value = read(e, aligned(size).signed(signed), address)?;
    e.set_gpr(rt, value)
}

#[inline(always)]
fn store<E: Cpu>(e: &mut E, size: Size, rt: Gpr, base: Gpr, offset: i64) -> Step {
    e.require_width(if size == B8 { W64 } else { W32 })?;
    let (address, value) = (e.address(base, offset), e.gpr(rt));
    write(e, aligned(size), address, value)
}

/// The end of a register that an unaligned load or store moves.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Left,
    Right,
}

/// The aligned unit that holds an address, and the bits that a partial access leaves out of it.
struct Part<E: Cpu> {
    access: Access,
    address: E::Int,
    shift: E::Int,
}

impl<E: Cpu> Part<E> {
    #[inline(always)]
    fn new(e: &mut E, side: Side, width: Width, base: Gpr, offset: i64) -> Self {
        let (address, low_bits) = (e.address(base, offset), unit(width).bytes() - 1);
        // A fault reports the unaligned address, which the JIT seldom knows.
        let note = e.known(address).map(|address| (address & low_bits) as u8);
        let byte = e.and(address, low_bits);
        let skipped = if (side == Left) == e.is_big_endian() { byte } else { e.xor(byte, low_bits) };
        Self {
            access: Access { note: note.unwrap_or(0), incomplete: note.is_none(), ..aligned(unit(width)) },
            address: e.and(address, !low_bits),
            shift: e.shl(skipped, 3),
        }
    }

    /// `old`, with as much of `new` in it as is left after moving that toward `side`.
    #[inline(always)]
    fn merge(&self, e: &mut E, side: Side, width: Width, old: E::Int, new: E::Int) -> E::Int {
        let op = if side == Left { Binary::ShiftLeft } else { Binary::ShiftRight };
        let (moved, mask) = (e.binary(op, width, new, self.shift), e.binary(op, width, !0, self.shift));
        let rest = e.xor(mask, !0);
        let kept = e.and(old, rest);
        e.or(kept, moved)
    }
}

#[inline(always)]
fn load_part<E: Cpu>(e: &mut E, side: Side, width: Width, rt: Gpr, base: Gpr, offset: i64) -> Step {
    e.require_width(width)?;
    let part = Part::new(e, side, width, base, offset);
    let (old, loaded) = (e.gpr(rt), read(e, part.access, part.address)?);
    let merged = part.merge(e, side, width, old, loaded);
    e.set_result(width, rt, merged)
}

#[inline(always)]
fn store_part<E: Cpu>(e: &mut E, side: Side, width: Width, rt: Gpr, base: Gpr, offset: i64) -> Step {
    e.require_width(width)?;
    let part = Part::new(e, side, width, base, offset);
    let for_store = Access { note: part.access.note | note::FOR_STORE, ..part.access };
    let (old, value) = (read(e, for_store, part.address)?, e.gpr(rt));
    let merged = part.merge(e, if side == Left { Right } else { Left }, width, old, value);
    write(e, part.access, part.address, merged)
}

#[inline(always)]
fn load_linked<E: Cpu>(e: &mut E, width: Width, rt: Gpr, base: Gpr, offset: i64) -> Step {
    e.require_width(width)?;
    let address = e.address(base, offset);
    let value = read(e, aligned(unit(width)).signed(width == W32), address)?;
    let link = e.add(address, 1);
    e.set(LINK, link);
    e.set_gpr(rt, value)
}

#[inline(always)]
fn store_conditional<E: Cpu>(e: &mut E, width: Width, rt: Gpr, base: Gpr, offset: i64) -> Step {
    e.require_width(width)?;
    let (address, value) = (e.address(base, offset), e.gpr(rt));
    let (link, expected) = (e.get(LINK), e.add(address, 1));
    let broken = e.ne(link, expected);
    let failed = e.rarely(broken);
    if failed {
        e.touch(AccessKind::Write, aligned(unit(width)), address)?;
    } else {
        write(e, aligned(unit(width)), address, value)?;
    }
    e.set(LINK, 0);
    e.set_gpr(rt, u64::from(!failed))
}

/// Caches are always coherent, so all that is left of an operation on a line is that it may fault.
#[inline(always)]
pub(super) fn touch_line<E: Cpu>(e: &mut E, base: Gpr, offset: i64) -> Step {
    let address = e.address(base, offset);
    e.touch(AccessKind::Read, Access::new(B1), address)
}
