//! The slow path of memory access: all that the flat table does not answer.

use orrery_isa::timing::TICKS_PER_CYCLE;
use orrery_isa::{Access, Guest, Ops, Request, RequestFault, Step};
use orrery_memory::{AccessKind, Frame, PAGE_MASK, PAGE_SIZE, RamAddress};

use crate::interpreter::Interpreter;

#[derive(Clone, Copy)]
pub(crate) enum Place {
    Ram(RamAddress),
    Bus(u64),
}

/// A part of an access that lies in one page.
#[derive(Clone, Copy)]
struct Piece {
    request: Request,
    place: Place,
}

impl<G: Guest> Interpreter<G> {
    /// Asks the MMU, and caches its answer.
    #[inline(always)]
    pub(crate) fn locate(&mut self, request: Request) -> Result<Place, G::Exception> {
        let hardware = &mut self.hardware;
        let translation = match self.firmware.translate(request, &hardware.memory) {
            Some(answer) => answer.map_err(|fault| hardware.cpu.request_fault(request, fault))?,
            None => hardware.cpu.translate(request, &hardware.memory)?,
        };
        Ok(match hardware.memory.fill(request.privilege, request.address, translation, request.kind) {
            Some((at, writable)) if writable || request.kind != AccessKind::Write => Place::Ram(at),
            _ => Place::Bus(translation.physical),
        })
    }

    /// The frame that holds `pc`, and whether the rest of the page may be fetched without asking.
    /// A fault counts as an instruction that raised it.
    #[inline(always)]
    pub(crate) fn fetch(&mut self) -> Option<(Frame, bool)> {
        let registers = self.hardware.cpu.registers();
        let (address, privilege) = (registers.pc, registers.mode.privilege());
        if let Some(frame) =
            self.hardware.memory.fast_fetch(privilege, address).filter(|_| address.is_multiple_of(4))
        {
            return Some((frame, true));
        }
        self.fetch_slowly(Request { address, length: 4, kind: AccessKind::Fetch, privilege, note: 0 })
    }

    #[inline(never)]
    fn fetch_slowly(&mut self, request: Request) -> Option<(Frame, bool)> {
        let fault = |core: &Self, fault| core.hardware.cpu.request_fault(request, fault);
        let exception = match request.address.is_multiple_of(4).then(|| self.locate(request)) {
            Some(Ok(Place::Ram(at))) => {
                return Some((
                    at.frame(),
                    self.hardware.memory.fast_fetch(request.privilege, request.address).is_some(),
                ));
            }
            Some(Ok(Place::Bus(_))) => fault(self, RequestFault::Bus),
            Some(Err(exception)) => exception,
            None => fault(self, RequestFault::Misaligned),
        };
        self.exception = Some(exception);
        self.hardware.instructions += 1;
        None
    }

    /// Translates every page of an access before any of it happens.
    #[inline]
    fn pieces(&mut self, kind: AccessKind, access: Access, address: u64) -> Step<[Option<Piece>; 2]> {
        let request = access.request(kind, address, self.mode());
        if access.is_misaligned(address) {
            return Err(self.fail(request, RequestFault::Misaligned));
        }
        let mut piece = |request: Request| match self.locate(request) {
            Ok(place) => Ok(Piece { request, place }),
            Err(exception) => Err(self.raise(exception)),
        };
        let first = piece(request)?;
        let room = PAGE_SIZE - (address & PAGE_MASK);
        if u64::from(request.length) <= room {
            return Ok([Some(first), None]);
        }
        let rest = piece(Request {
            address: address.wrapping_add(room),
            length: request.length - room as u8,
            ..request
        })?;
        Ok([Some(Piece { request: Request { length: room as u8, ..request }, ..first }), Some(rest)])
    }

    fn fail(&mut self, request: Request, fault: RequestFault) -> orrery_isa::Stop {
        self.raise(self.hardware.cpu.request_fault(request, fault))
    }

    #[cold]
    pub(crate) fn touch_slowly(&mut self, kind: AccessKind, access: Access, address: u64) -> Step {
        self.pieces(kind, access, address).map(drop)
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn read_slowly(&mut self, access: Access, address: u64) -> Step<u128> {
        let mut bytes = [0; 16];
        self.transfer(AccessKind::Read, access, address, &mut bytes)?;
        Ok(u128::from_le_bytes(bytes))
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn write_slowly(&mut self, access: Access, address: u64, value: u128) -> Step {
        self.transfer(AccessKind::Write, access, address, &mut value.to_le_bytes())
    }

    fn transfer(&mut self, kind: AccessKind, access: Access, address: u64, mut bytes: &mut [u8]) -> Step {
        for Piece { request, place } in self.pieces(kind, access, address)?.into_iter().flatten() {
            let part;
            (part, bytes) = bytes.split_at_mut(request.length.into());
            let memory = &mut self.hardware.memory;
            match place {
                Place::Ram(at) if kind == AccessKind::Write => {
                    let overwrites_code = memory.holds_code(at, part.len());
                    memory.bytes_mut(at, part.len()).copy_from_slice(part);
                    if overwrites_code {
                        self.demand_attention();
                    }
                }
                Place::Ram(at) => part.copy_from_slice(memory.bytes(at, part.len())),
                Place::Bus(physical) => {
                    for (offset, beat) in (0..).step_by(8).zip(part.chunks_mut(8)) {
                        self.use_bus(request, physical.wrapping_add(offset), beat)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn use_bus(&mut self, request: Request, physical: u64, beat: &mut [u8]) -> Step {
        self.demand_attention();
        self.used_bus = true;
        let (now, size) = (self.hardware.now(), beat.len() as u8);
        let (bus, memory) = (&mut self.hardware.bus, &mut self.hardware.memory);
        let reply = if request.kind == AccessKind::Write {
            let value = beat.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte));
            bus.write(physical, size, value, now, memory)
        } else {
            bus.read(physical, size, now, memory)
        };
        let reply = reply.ok_or_else(|| self.fail(request, RequestFault::Bus))?;
        beat.copy_from_slice(&reply.value.to_le_bytes()[..beat.len()]);
        self.hardware.ticks += reply.cycles * TICKS_PER_CYCLE;
        Ok(())
    }
}
