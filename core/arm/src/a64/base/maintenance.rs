//! Cache and TLB maintenance, and address translation. Caches hold no data here, so all that
//! maintaining one can do is fault.

use orrery_isa::{Access, Size, Step, instructions};
use orrery_memory::{AccessKind, Privilege};

use super::require_el1;
use super::system::require;
use crate::a64::{ArmOps, Reg};
use crate::cluster::Broadcast;
use crate::mmu::{Invalidation, ZERO_BLOCK, note};
use crate::system::SystemRegister;
use crate::{Abort, Arm, Exception, Fault, mode};

instructions! { Arm;
    System "1101010100 0 01 000 0111 0l01 000 11111" "ic {ialluis|iallu:l}" => require_el1();
    System "1101010100 0 01 011 0111 0101 001 ttttt" "ic ivau, {x:t}" => by_address({5}, t);
    System "1101010100 0 01 011 0111 1010 001 ttttt" "dc cvac, {x:t}" => by_address({10}, t);
    System "1101010100 0 01 011 0111 1011 001 ttttt" "dc cvau, {x:t}" => by_address({11}, t);
    System "1101010100 0 01 011 0111 1110 001 ttttt" "dc civac, {x:t}" => by_address({14}, t);
    System "1101010100 0 01 000 0111 0110 001 ttttt" "dc ivac, {x:t}" => dc_ivac(t);
    System "1101010100 0 01 000 0111 0110 010 ttttt" "dc isw, {x:t}" => require_el1();
    System "1101010100 0 01 000 0111 1i10 010 ttttt" "dc {csw|cisw:i}, {x:t}" => require_el1();
    StoreMultiple "1101010100 0 01 011 0111 0100 001 ttttt" "dc zva, {x:t}" => dc_zva(t);

    System "1101010100 0 01 000 0111 1000 0uw ttttt" "at s1e{1|0:u}{r|w:w}, {x:t}" => at(u, w, t);

    System "1101010100 0 01 000 1000 0l11 000 11111" "tlbi vmalle1{is|:l}"
        => tlbi({|_| Invalidation::All}, l, {Reg::ZERO});
    System "1101010100 0 01 000 1000 0l11 010 ttttt" "tlbi aside1{is|:l}, {x:t}" => tlbi({Invalidation::asid}, l, t);
    System "1101010100 0 01 000 1000 0l11 e01 ttttt" "tlbi va{|l:e}e1{is|:l}, {x:t}"
        => tlbi({Invalidation::address_and_asid}, l, t);
    System "1101010100 0 01 000 1000 0l11 e11 ttttt" "tlbi vaa{|l:e}e1{is|:l}, {x:t}"
        => tlbi({Invalidation::address}, l, t);
}

const MAINTENANCE: Access = Access { note: note::CACHE_MAINTENANCE, ..Access::new(Size::B1) };

fn by_address<E: ArmOps>(e: &mut E, crm: u16, t: Reg) -> Step {
    require(e, mode::MAY_MAINTAIN_CACHES, SystemRegister::new(1, 3, 7, crm, 1).0, t, false)?;
    let address = t.read(e);
    e.touch(AccessKind::Read, MAINTENANCE, address)
}

fn dc_ivac<E: ArmOps>(e: &mut E, t: Reg) -> Step {
    require_el1(e)?;
    let address = t.read(e);
    e.touch(AccessKind::Write, MAINTENANCE, address)
}

fn dc_zva<E: ArmOps>(e: &mut E, t: Reg) -> Step {
    require(e, mode::MAY_ZERO_BLOCKS, SystemRegister::new(1, 3, 7, 4, 1).0, t, false)?;
    if e.mode().has(mode::UNTRANSLATED) {
        let abort = |address| Abort { address, fault: Fault::Alignment, write: true, maintenance: false };
        return e.system(|arm, _| Err(Exception::DataAbort(abort(arm.x(t.0))))).map(drop);
    }
    // A fault reports the address as it was given, not that of the block.
    let address = t.read(e);
    e.touch(AccessKind::Write, Access { note: note::ZERO_BLOCK, ..Access::new(Size::B1) }, address)?;
    let (block, zero) = (e.and(address, !(ZERO_BLOCK - 1)), e.vector_constant(0));
    (0..ZERO_BLOCK).step_by(16).try_for_each(|offset| {
        let address = e.add(block, offset);
        e.store_vector(Access::new(Size::B16), address, zero)
    })
}

fn at<E: ArmOps>(e: &mut E, user: bool, write: bool, t: Reg) -> Step {
    require_el1(e)?;
    let privilege = if user { Privilege::User } else { Privilege::Kernel };
    let kind = if write { AccessKind::Write } else { AccessKind::Read };
    e.system(|arm, world| arm.report_translation(arm.x(t.0), kind, privilege, world.memory).map(|()| 0))
        .map(drop)
}

fn tlbi<E: ArmOps>(e: &mut E, invalidation: fn(u64) -> Invalidation, is_local: bool, t: Reg) -> Step {
    require_el1(e)?;
    e.system(|arm, world| {
        let invalidation = invalidation(arm.x(t.0));
        match is_local {
            true => arm.invalidate(invalidation, world.memory),
            false => arm.send(Broadcast::Invalidation(invalidation), world.memory),
        }
        Ok(0)
    })
    .map(drop)
}
