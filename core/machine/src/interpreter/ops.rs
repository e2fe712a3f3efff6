//! The primitive operations, done by computing.

use orrery_isa::observe::Jump;
use orrery_isa::*;
use orrery_memory::AccessKind;

use super::Interpreter;

impl<G: Guest> Interpreter<G> {
    #[inline(always)]
    fn registers(&mut self) -> &mut Registers {
        self.hardware.cpu.registers_mut()
    }

    #[inline(always)]
    fn readable(&self, access: Access, address: u64) -> Option<&[u8]> {
        let found = self.hardware.memory.fast_read(
            access.privilege(self.mode()),
            address,
            access.size.bytes() as usize,
        );
        found.filter(|_| !access.is_misaligned(address))
    }

    #[inline(always)]
    fn writable(&mut self, access: Access, address: u64) -> Option<&mut [u8]> {
        let found = self.hardware.memory.fast_write(
            access.privilege(self.mode()),
            address,
            access.size.bytes() as usize,
        );
        found.filter(|_| !access.is_misaligned(address))
    }
}

/// Each length has its own arm so that it is one host instruction, and the usual ones come first.
#[inline(always)]
fn copy(to: &mut [u8], from: &[u8], size: Size) {
    if size == Size::B8 {
        to[..8].copy_from_slice(&from[..8]);
    } else if size == Size::B4 {
        to[..4].copy_from_slice(&from[..4]);
    } else if size == Size::B16 {
        to[..16].copy_from_slice(&from[..16]);
    } else {
        let last = size.bytes() as usize - 1;
        (to[0], to[last]) = (from[0], from[last]);
    }
}

#[inline(always)]
fn little_endian(bytes: &[u8]) -> u128 {
    match *bytes {
        [a, b, c, d, e, f, g, h] => u64::from_le_bytes([a, b, c, d, e, f, g, h]).into(),
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
        [a, b] => u16::from_le_bytes([a, b]).into(),
        [a] => a.into(),
        _ => bytes.first_chunk().map_or(0, |&all| u128::from_le_bytes(all)),
    }
}

impl<G: Guest> Ops for Interpreter<G> {
    type Guest = G;
    type Int = u64;
    type Bool = bool;
    type Vector = u128;

    #[inline(always)]
    fn relative(&mut self, offset: i64) -> u64 {
        self.registers().pc.wrapping_add_signed(offset)
    }

    #[inline(always)]
    fn mode(&self) -> Mode {
        self.hardware.cpu.registers().mode
    }

    #[inline(always)]
    fn known(&self, value: u64) -> Option<u64> {
        Some(value)
    }

    #[inline(always)]
    fn get(&mut self, slot: Slot) -> u64 {
        self.registers()[slot]
    }

    #[inline(always)]
    fn set(&mut self, slot: Slot, value: impl Into<u64>) {
        self.registers()[slot] = value.into();
    }

    #[inline(always)]
    fn get_vector(&mut self, slot: VectorSlot) -> u128 {
        self.registers()[slot]
    }

    #[inline(always)]
    fn set_vector(&mut self, slot: VectorSlot, value: u128) {
        self.registers()[slot] = value;
    }

    #[inline(always)]
    fn binary(&mut self, op: Binary, width: Width, a: impl Into<u64>, b: impl Into<u64>) -> u64 {
        op.evaluate(width, a.into(), b.into())
    }

    #[inline(always)]
    fn unary(&mut self, op: Unary, a: u64) -> u64 {
        op.evaluate(a)
    }

    #[inline(always)]
    fn compare(&mut self, condition: Condition, width: Width, a: impl Into<u64>, b: impl Into<u64>) -> bool {
        condition.evaluate(width, a.into(), b.into())
    }

    #[inline(always)]
    fn not(&mut self, condition: bool) -> bool {
        !condition
    }

    #[inline(always)]
    fn select(&mut self, condition: bool, yes: impl Into<u64>, no: impl Into<u64>) -> u64 {
        if condition { yes.into() } else { no.into() }
    }

    #[inline(always)]
    fn load(&mut self, access: Access, address: u64) -> Step<u64> {
        let value = self.load_vector(access, address)? as u64;
        Ok(if access.signed { access.size.sign_extend(value) as u64 } else { value })
    }

    #[inline(always)]
    fn store(&mut self, access: Access, address: u64, value: impl Into<u64>) -> Step {
        self.store_vector(access, address, value.into().into())
    }

    #[inline(always)]
    fn load_vector(&mut self, access: Access, address: u64) -> Step<u128> {
        let Some(bytes) = self.readable(access, address) else { return self.read_slowly(access, address) };
        let (value, host) = (little_endian(bytes), bytes.as_ptr());
        Ok(if self.is_observed {
            self.note_hit(AccessKind::Read, access.size, address, host, value)
        } else {
            value
        })
    }

    #[inline(always)]
    fn store_vector(&mut self, access: Access, address: u64, value: u128) -> Step {
        let Some(bytes) = self.writable(access, address) else {
            return self.write_slowly(access, address, value);
        };
        copy(bytes, &value.to_le_bytes(), access.size);
        let host = bytes.as_ptr();
        if self.is_observed {
            self.note_hit(AccessKind::Write, access.size, address, host, value);
        }
        Ok(())
    }

    fn touch(&mut self, kind: AccessKind, access: Access, address: u64) -> Step {
        self.touch_slowly(kind, access, address)
    }

    #[inline(always)]
    fn vector_constant(&mut self, value: u128) -> u128 {
        value
    }

    #[inline(always)]
    fn vector_from(&mut self, value: u64) -> u128 {
        value.into()
    }

    #[inline(always)]
    fn lane(&mut self, vector: u128, size: Size, index: u32) -> u64 {
        size.lane(vector, index)
    }

    #[inline]
    fn vector(&mut self, op: VectorOp, size: Size, a: u128, b: u128) -> u128 {
        op.evaluate(size, a, b)
    }

    #[inline]
    fn compute(&mut self, function: &'static Function, operands: [u128; 3], immediate: u32) -> u128 {
        (function.run)(operands, immediate)
    }

    #[inline(always)]
    fn float(&mut self, op: FloatOp, [a, b, c]: [u128; 3]) -> u128 {
        let (result, flags) = op.evaluate_natively(&[a, b, c]);
        self.registers().float_flags |= u64::from(flags.0);
        result
    }

    #[inline]
    fn float_flags(&mut self) -> u64 {
        self.registers().float_flags
    }

    #[inline]
    fn set_float_flags(&mut self, flags: impl Into<u64>) {
        self.registers().float_flags = flags.into();
    }

    #[inline(always)]
    fn branch(&mut self, branch: Branch, taken: bool, target: impl Into<u64>) {
        self.stop_at = 0;
        let (next, target) = (self.relative(4), target.into());
        if self.is_observed {
            self.jump = Some(Jump { branch, taken, target: self.mode().at(target).0 });
        }
        let destination = if taken { target } else { branch.fall_through(next) };
        self.branch = match branch.delay {
            Delay::Never if !taken => None,
            _ if branch.runs_slot(taken) => Some((next, Some(destination))),
            _ => Some((destination, None)),
        };
        if taken {
            self.hardware.ticks += self.timing.taken_branch;
            if let Some(targets) = &mut self.targets
                && branch.kind != BranchKind::Return
            {
                targets.note(self.hardware.cpu.registers().pc, destination);
            }
        }
    }

    #[inline(always)]
    fn rarely(&mut self, condition: bool) -> bool {
        condition
    }

    #[inline]
    fn raise(&mut self, exception: G::Exception) -> Stop {
        self.exception = Some(exception);
        Stop
    }

    #[inline]
    fn system(
        &mut self,
        action: impl FnOnce(&mut G, &mut World<'_>) -> Result<u64, G::Exception>,
    ) -> Step<u64> {
        self.demand_attention();
        self.hardware.with_world(action).map_err(|exception| self.raise(exception))
    }
}
