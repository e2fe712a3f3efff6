//! Addition, subtraction, comparison and counting.

use orrery_isa::Binary::{self, Add, Sub};
use orrery_isa::Condition::{self, Below, Less};
use orrery_isa::Width::{self, W32, W64};
use orrery_isa::{Size, Step, Unary, instructions};

use super::{Cpu, Gpr};
use crate::{Exception, Mips, Quirks};

instructions! { Mips;
    Alu "000000 sssss ttttt ddddd 00000 100000" "add {r:d}, {r:s}, {r:t}"    => trapping({Add}, {W32}, d, s, t);
    Alu "000000 sssss ttttt ddddd 00000 100001" "addu {r:d}, {r:s}, {r:t}"   => wrapping({Add}, {W32}, d, s, t);
    Alu "000000 sssss ttttt ddddd 00000 100010" "sub {r:d}, {r:s}, {r:t}"    => trapping({Sub}, {W32}, d, s, t);
    Alu "000000 sssss ttttt ddddd 00000 100011" "subu {r:d}, {r:s}, {r:t}"   => wrapping({Sub}, {W32}, d, s, t);
    Alu "000000 sssss ttttt ddddd 00000 101100" "dadd {r:d}, {r:s}, {r:t}"   => trapping({Add}, {W64}, d, s, t);
    Alu "000000 sssss ttttt ddddd 00000 101101" "daddu {r:d}, {r:s}, {r:t}"  => wrapping({Add}, {W64}, d, s, t);
    Alu "000000 sssss ttttt ddddd 00000 101110" "dsub {r:d}, {r:s}, {r:t}"   => trapping({Sub}, {W64}, d, s, t);
    Alu "000000 sssss ttttt ddddd 00000 101111" "dsubu {r:d}, {r:s}, {r:t}"  => wrapping({Sub}, {W64}, d, s, t);
    Alu "001000 sssss ttttt iiiiiiiiiiiiiiii"   "addi {r:t}, {r:s}, {i:i}"   => addi({W32}, t, s, i);
    Alu "001001 sssss ttttt iiiiiiiiiiiiiiii"   "addiu {r:t}, {r:s}, {i:i}"  => addiu({W32}, t, s, i);
    Alu "011000 sssss ttttt iiiiiiiiiiiiiiii"   "daddi {r:t}, {r:s}, {i:i}"  => addi({W64}, t, s, i);
    Alu "011001 sssss ttttt iiiiiiiiiiiiiiii"   "daddiu {r:t}, {r:s}, {i:i}" => addiu({W64}, t, s, i);

    Alu "000000 sssss ttttt ddddd 00000 101010" "slt {r:d}, {r:s}, {r:t}"    => slt({Less}, d, s, t);
    Alu "000000 sssss ttttt ddddd 00000 101011" "sltu {r:d}, {r:s}, {r:t}"   => slt({Below}, d, s, t);
    Alu "001010 sssss ttttt iiiiiiiiiiiiiiii"   "slti {r:t}, {r:s}, {i:i}"   => slti({Less}, t, s, i);
    Alu "001011 sssss ttttt iiiiiiiiiiiiiiii"   "sltiu {r:t}, {r:s}, {i:i}"  => slti({Below}, t, s, i);

    // Software should repeat rd in rt, but only rd counts.
    Alu "011100 sssss ttttt ddddd 00000 100000" "clz {twice:d,t}, {r:s}"  => clz({W32}, d, s);
    Alu "011100 sssss ttttt ddddd 00000 100001" "clo {twice:d,t}, {r:s}"  => clo({W32}, d, s);
    Alu "011100 sssss ttttt ddddd 00000 100100" "dclz {twice:d,t}, {r:s}" => clz({W64}, d, s);
    Alu "011100 sssss ttttt ddddd 00000 100101" "dclo {twice:d,t}, {r:s}" => clo({W64}, d, s);

    Alu "011111 00000 ttttt ddddd 10000 100000" "seb {r:d}, {r:t}" => sign_extend({Size::B1}, d, t);
    Alu "011111 00000 ttttt ddddd 11000 100000" "seh {r:d}, {r:t}" => sign_extend({Size::B2}, d, t);
}

#[inline(always)]
fn wrapping<E: Cpu>(e: &mut E, op: Binary, width: Width, rd: Gpr, rs: Gpr, rt: Gpr) -> Step {
    e.require_width(width)?;
    let (a, b) = (e.gpr(rs), e.gpr(rt));
    let result = e.binary(op, width, a, b);
    e.set_result(width, rd, result)
}

#[inline(always)]
fn addiu<E: Cpu>(e: &mut E, width: Width, rt: Gpr, rs: Gpr, immediate: i64) -> Step {
    e.require_width(width)?;
    let a = e.gpr(rs);
    let sum = e.binary(Add, width, a, immediate as u64);
    e.set_result(width, rt, sum)
}

#[inline(always)]
fn trapping<E: Cpu>(e: &mut E, op: Binary, width: Width, rd: Gpr, rs: Gpr, rt: Gpr) -> Step {
    let (a, b) = (e.gpr(rs), e.gpr(rt));
    set_unless_overflow(e, op, width, rd, a, b)
}

#[inline(always)]
fn addi<E: Cpu>(e: &mut E, width: Width, rt: Gpr, rs: Gpr, immediate: i64) -> Step {
    let (a, b) = (e.gpr(rs), e.constant(immediate as u64));
    set_unless_overflow(e, Add, width, rt, a, b)
}

#[inline(always)]
fn set_unless_overflow<E: Cpu>(e: &mut E, op: Binary, width: Width, rd: Gpr, a: E::Int, b: E::Int) -> Step {
    e.require_width(width)?;
    let result = e.binary(op, width, a, b);
    if e.has(Quirks::OVERFLOW_IGNORED) {
        return e.set_result(width, rd, result);
    }
    // A sum overflows when its sign differs from those of both its terms.
    let (sum, term) = if op == Add { (result, a) } else { (a, result) };
    let (first, second) = (e.xor(sum, term), e.xor(sum, b));
    let both = e.and(first, second);
    let overflowed = e.compare(Less, width, both, 0);
    e.raise_if(overflowed, Exception::Overflow)?;
    e.set_result(width, rd, result)
}

#[inline(always)]
fn slt<E: Cpu>(e: &mut E, less: Condition, rd: Gpr, rs: Gpr, rt: Gpr) -> Step {
    let (a, b) = (e.gpr(rs), e.gpr(rt));
    let is_less = e.compare(less, W64, a, b);
    let result = e.int(is_less);
    e.set_gpr(rd, result)
}

#[inline(always)]
fn slti<E: Cpu>(e: &mut E, less: Condition, rt: Gpr, rs: Gpr, immediate: i64) -> Step {
    let a = e.gpr(rs);
    let is_less = e.compare(less, W64, a, immediate as u64);
    let result = e.int(is_less);
    e.set_gpr(rt, result)
}

fn clz<E: Cpu>(e: &mut E, width: Width, rd: Gpr, rs: Gpr) -> Step {
    e.require_width(width)?;
    let value = e.gpr(rs);
    let count = e.unary(Unary::LeadingZeros(width), value);
    e.set_gpr(rd, count)
}

fn clo<E: Cpu>(e: &mut E, width: Width, rd: Gpr, rs: Gpr) -> Step {
    e.require_width(width)?;
    let value = e.gpr(rs);
    let inverted = e.xor(value, !0);
    let count = e.unary(Unary::LeadingZeros(width), inverted);
    e.set_gpr(rd, count)
}

#[inline(always)]
fn sign_extend<E: Cpu>(e: &mut E, size: Size, rd: Gpr, rt: Gpr) -> Step {
    let value = e.gpr(rt);
    let extended = e.extend(value, size, true);
    e.set_gpr(rd, extended)
}
