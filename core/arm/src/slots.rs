//! What each [`Slot`] holds. Slots 0 to 30 are X0 to X30, and vector slots 0 to 31 are V0 to V31.
//! AArch32's R0 to R14 are X0 to X14, whose upper halves are then zero.

use orrery_isa::Slot;

macro_rules! slots {
    ($($(#[$doc:meta])* $name:ident),* $(,)?) => {
        #[expect(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Index { X30 = 30, $($name),* }

        $($(#[$doc])* pub(crate) const $name: Slot = Slot(Index::$name as u8);)*

        const NAMES: &[&str] = &[$(stringify!($name)),*];
    };
}

pub(crate) const LINK: Slot = Slot(Index::X30 as u8);

slots! {
    /// The stack pointer in use.
    SP,
    /// How to work out NZCV from the next three: see [`crate::flags`].
    FLAGS_KIND,
    FLAGS_A,
    FLAGS_B,
    FLAGS_C,
    /// FPSR.QC, which is set when this is not zero.
    SATURATED,
    /// FPSR's N, Z, C and V, in place. Only AArch32 compares into them.
    FPSR_CONDITIONS,
    /// The address that the exclusive monitor has marked, or [`MONITOR_OPEN`].
    MONITOR,
    /// The event register, which `sev` sets and `wfe` takes.
    EVENT,
    DAIF,
    /// The interrupt pins, each at the position of the bit of [`DAIF`] that masks it.
    INTERRUPTS,
    FPCR,
    /// Stale while it is the stack pointer in use, as is the next.
    SP_EL0,
    SP_EL1,
    ELR_EL1,
    SPSR_EL1,
    ESR_EL1,
    FAR_EL1,
    PAR_EL1,
    VBAR_EL1,
    TPIDR_EL0,
    TPIDRRO_EL0,
    TPIDR_EL1,
    MPIDR_EL1,
    CSSELR_EL1,
    SCTLR_EL1,
    CPACR_EL1,
    TCR_EL1,
    TTBR0_EL1,
    TTBR1_EL1,
    MAIR_EL1,
    CONTEXTIDR_EL1,
    /// What AArch32 lays over the lazy flags: see [`crate::aarch32::flags`].
    LOGIC_RESULT,
    SHIFTER_CARRY,
    /// PSTATE.Q, which is set when this is not zero.
    OVERFLOWED,
    /// PSTATE.GE, as a byte of ones for each bit.
    GE_BYTES,
}

/// An address that no translation regime maps.
pub(crate) const MONITOR_OPEN: u64 = 1 << 55;

pub(crate) fn name(Slot(index): Slot) -> String {
    let named = index.checked_sub(SP.0).and_then(|index| NAMES.get(usize::from(index)));
    named.map_or_else(|| format!("x{index}"), |name| name.to_lowercase())
}
