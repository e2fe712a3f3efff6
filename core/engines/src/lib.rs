//! The interpreter and the JIT, compiled for each core.
//!
//! They are generic, and most of the cost of a build. A crate of their own means that a change
//! above them, or a test there, does not compile them again.

use orrery_isa::Guest;
use orrery_isa::timing::CoreTiming;
use orrery_machine::{AnyMachine, Firmware, Hardware, Machine, MachineError, Options};

pub trait Engines: Guest {
    fn machine(
        hardware: Hardware<Self>,
        firmware: Box<dyn Firmware<Self>>,
        timing: &CoreTiming,
        options: &Options,
    ) -> Result<Box<dyn AnyMachine>, MachineError>;
}

macro_rules! compile_for {
    ($($core:ty),*) => {$(
        impl Engines for $core {
            #[inline(never)]
            fn machine(
                hardware: Hardware<Self>,
                firmware: Box<dyn Firmware<Self>>,
                timing: &CoreTiming,
                options: &Options,
            ) -> Result<Box<dyn AnyMachine>, MachineError> {
                Ok(Box::new(Machine::new(hardware, firmware, timing, options)?))
            }
        }
    )*};
}

compile_for!(orrery_arm::Arm, orrery_mips::Mips);
