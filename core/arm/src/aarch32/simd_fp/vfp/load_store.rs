//! Loads and stores of one S or D register, or of consecutive ones.

use orrery_isa::{Access, Size, Step, aliases, instructions};
use orrery_memory::AccessKind::{self, Read, Write};

use crate::aarch32::offset;
use crate::aarch32::simd_fp::*;
use crate::ops::{element_access, require_alignment};
use crate::simd::{Vreg, read, write_all};

instructions! { Arm;
    FloatLoad "cccc 1101 uD01 nnnn dddd 101z iiiiiiii" "vldr{c:c} {f:z,D,d}, [{r:n}{word_displacement:u,i}]"
        => single({Read}, f(z, D, d), n, u, i);
    Store "cccc 1101 uD00 nnnn dddd 101z iiiiiiii" "vstr{c:c} {f:z,D,d}, [{r:n}{word_displacement:u,i}]"
        => single({Write}, f(z, D, d), n, u, i);

    LoadMultiple "cccc 1100 1Dw1 nnnn dddd 101z iiiiiiii" "vldmia{c:c} {r:n}{|!:w}, {run:z,D,d,i}"
        if fits(z, D, d, i, n, w) => multiple({Read}, {false}, w, n, f(z, D, d), i);
    LoadMultiple "cccc 1101 0D11 nnnn dddd 101z iiiiiiii" "vldmdb{c:c} {r:n}!, {run:z,D,d,i}"
        if fits(z, D, d, i, n, {true}) => multiple({Read}, {true}, {true}, n, f(z, D, d), i);
    StoreMultiple "cccc 1100 1Dw0 nnnn dddd 101z iiiiiiii" "vstmia{c:c} {r:n}{|!:w}, {run:z,D,d,i}"
        if fits(z, D, d, i, n, w) => multiple({Write}, {false}, w, n, f(z, D, d), i);
    StoreMultiple "cccc 1101 0D10 nnnn dddd 101z iiiiiiii" "vstmdb{c:c} {r:n}!, {run:z,D,d,i}"
        if fits(z, D, d, i, n, {true}) => multiple({Write}, {true}, {true}, n, f(z, D, d), i);

    // These leave a word of space after the doublewords.
    LoadMultiple overrides "cccc 1100 10w1 nnnn dddd 1011 iiiiiii1" "fldmiax{c:c} {r:n}{|!:w}, {spaced_run:d,i}"
        if fits_spaced(d, i, n, w) => multiple({Read}, {false}, w, n, d(d), spaced(i));
    LoadMultiple overrides "cccc 1101 0011 nnnn dddd 1011 iiiiiii1" "fldmdbx{c:c} {r:n}!, {spaced_run:d,i}"
        if fits_spaced(d, i, n, {true}) => multiple({Read}, {true}, {true}, n, d(d), spaced(i));
    StoreMultiple overrides "cccc 1100 10w0 nnnn dddd 1011 iiiiiii1" "fstmiax{c:c} {r:n}{|!:w}, {spaced_run:d,i}"
        if fits_spaced(d, i, n, w) => multiple({Write}, {false}, w, n, d(d), spaced(i));
    StoreMultiple overrides "cccc 1101 0010 nnnn dddd 1011 iiiiiii1" "fstmdbx{c:c} {r:n}!, {spaced_run:d,i}"
        if fits_spaced(d, i, n, {true}) => multiple({Write}, {true}, {true}, n, d(d), spaced(i));
}

aliases! {
    "cccc 1100 1D11 1101 dddd 101z iiiiiiii" "vpop{c:c} {run:z,D,d,i}" if is_run(z, D, d, i);
    "cccc 1101 0D10 1101 dddd 101z iiiiiiii" "vpush{c:c} {run:z,D,d,i}" if is_run(z, D, d, i);
}

fn is_run(double: bool, apart: u8, four: u8, words: u32) -> bool {
    let count = words >> u32::from(double);
    (1..=32).contains(&words)
        && u32::from(number(double, apart, four)) + count <= 32
        && (!double || words.is_multiple_of(2))
}

fn fits(double: bool, apart: u8, four: u8, words: u32, n: u8, write_back: bool) -> bool {
    is_run(double, apart, four, words) && (is_not_pc(n) || !write_back)
}

fn fits_spaced(first: u8, count: u8, n: u8, write_back: bool) -> bool {
    fits(true, 0, first, 2 * u32::from(count), n, write_back) && first + count <= 16
}

fn spaced(count: u64) -> u64 {
    2 * count + 1
}

/// A doubleword need only be aligned as a word is, and [`require_alignment`] sees to that.
fn words<E: ArmOps>(e: &E, size: Size) -> Access {
    element_access(e, size, Size::B4).aligned(false)
}

fn single<E: ArmOps>(e: &mut E, kind: AccessKind, d: Vreg, n: R, up: bool, count: u32) -> Step {
    require_fp(e)?;
    let (base, distance) = (n.base(e), 4 * i64::from(count));
    let address = offset(e, base, if up { distance } else { -distance });
    require_alignment(e, kind, base, address, 4)?;
    let access = words(e, d.lane.size);
    if kind == Read {
        return e.load_vector(access, address).map(|value| write_all(e, d, value));
    }
    let value = read(e, d);
    e.store_vector(access, address, value)
}

/// The largest registers that together cover `bytes` from `first`, each with its offset.
fn pieces(first: Vreg, bytes: u64) -> impl Iterator<Item = (Vreg, i64)> {
    let start = 16 * u64::from(first.slot) + (u64::from(first.lane.index) << first.lane.size.log2());
    let mut done = 0;
    std::iter::from_fn(move || {
        let (at, left) = (start + done, bytes - done);
        let size = Size::from_log2(at.trailing_zeros().min(left.checked_ilog2()?));
        done += size.bytes();
        Some((Vreg::numbered(size, (at >> size.log2()) as u8), (at - start) as i64))
    })
}

fn multiple<E: ArmOps>(
    e: &mut E,
    kind: AccessKind,
    descends: bool,
    write_back: bool,
    n: R,
    first: Vreg,
    count: u64,
) -> Step {
    require_fp(e)?;
    let (base, step) = (n.base(e), if descends { -4 * count as i64 } else { 4 * count as i64 });
    let (start, bytes) = (step.min(0), (4 * count) & !(first.lane.size.bytes() - 1));
    let lowest = offset(e, base, start);
    require_alignment(e, kind, base, lowest, 4)?;
    // At most two small pieces at each end, and eight whole slots.
    let mut loaded = [None; 12];
    for ((register, at), loaded) in pieces(first, bytes).zip(&mut loaded) {
        let (access, address) = (words(e, register.lane.size), offset(e, base, start + at));
        if kind == Read {
            *loaded = Some((register, e.load_vector(access, address)?));
        } else {
            let value = read(e, register);
            e.store_vector(access, address, value)?;
        }
    }
    loaded.into_iter().flatten().for_each(|(register, value)| write_all(e, register, value));
    if write_back {
        let moved = add32(e, base, step as u64);
        n.write(e, moved);
    }
    Ok(())
}
