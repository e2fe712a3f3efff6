//! Every system register: its name, its encoding, and where its value lives.

use std::fmt;

use orrery_isa::{Bits, FromField, Mode, Slot};

use super::debug::{BREAKPOINTS, WATCHPOINTS};
use super::pmu::EVENT_COUNTERS;
use super::{FPEN, sctlr};
use crate::{mode, slots as slot};
use Home::*;

/// An encoding: op0, op1, CRn, CRm and op2, as they lie in an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SystemRegister(pub(crate) u16);

/// A mask is of the bits that can be written.
#[derive(Clone, Copy)]
pub(crate) enum Home {
    Constant(u64),
    /// A constant that may be written.
    Ignored(u64),
    Mode(fn(Mode) -> u64),
    ReadOnly(Slot),
    /// Writing it has no other effect, so generated code does that itself.
    Plain(Slot, u64),
    Control(Slot, u64),
    /// Put together from other state of the core.
    Core,
    Timer,
    Pmu,
    Debug,
}

/// In `numbered`, a row stands for `count` registers whose encodings are `step` apart.
macro_rules! system_registers {
    (
        $($name:ident $encoding:tt $home:expr;)*
        @numbered $($first:ident $base:tt $spelling:literal, $count:expr, $step:literal, $unit:ident;)*
    ) => {
        impl SystemRegister {
            $(pub const $name: Self = Self::new $encoding;)*
            $(pub const $first: Self = Self::new $base;)*

            /// Every register that has a name.
            pub(crate) fn all() -> impl Iterator<Item = Self> {
                [$(Self::$name),*].into_iter()$(.chain((0..$count as u16).map(|n| Self(Self::$first.0 + n * $step))))*
            }

            /// For one of a numbered series, the first of the series and the number. Any other
            /// register is its own first.
            pub(crate) fn series(self) -> (Self, usize) {
                $(let offset = usize::from(self.0.wrapping_sub(Self::$first.0));
                if offset.is_multiple_of($step) && offset / $step < $count {
                    return (Self::$first, offset / $step);
                })*
                (self, 0)
            }

            #[inline]
            pub(crate) fn home(self) -> Option<Home> {
                match self {
                    $(Self::$name => Some($home),)*
                    _ => match self.series().0 {
                        $(Self::$first => Some($unit),)*
                        _ => matches!(self.fields(), [3, 0, 0, 1..=7, _]).then_some(Constant(0)),
                    },
                }
            }

            /// The register of this core that has this name, in lower case.
            pub(super) fn listed(name: &str) -> Option<Self> {
                let numbered = |first: Self, count: usize, step: u16| (0..count as u16).map(move |n| Self(first.0 + n * step));
                let plain = [$((stringify!($name), Self::$name)),*];
                let found = plain.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
                found.map(|&(_, register)| register)
                    $(.or_else(|| numbered(Self::$first, $count, $step).find(|one| one.to_string() == name)))*
            }

            fn name(self) -> Option<String> {
                match self.series() {
                    $((Self::$name, _) => Some(stringify!($name).to_lowercase()),)*
                    $((Self::$first, number) => Some(format!($spelling, number)),)*
                    _ => None,
                }
            }
        }
    };
}

const ALL: u64 = u64::MAX;
const WORD: u64 = u32::MAX as u64;

// Identification registers that are not listed read as zero.
system_registers! {
    MIDR_EL1         (3, 0, 0, 0, 0) Constant(0x410f_d034);
    MPIDR_EL1        (3, 0, 0, 0, 5) ReadOnly(slot::MPIDR_EL1);
    REVIDR_EL1       (3, 0, 0, 0, 6) Constant(0x100);
    ID_PFR0_EL1      (3, 0, 0, 1, 0) Constant(0x131);
    ID_PFR1_EL1      (3, 0, 0, 1, 1) Constant(0x1_0000);
    ID_DFR0_EL1      (3, 0, 0, 1, 2) Constant(0x0301_0006);
    ID_MMFR0_EL1     (3, 0, 0, 1, 4) Constant(0x1020_1105);
    ID_MMFR1_EL1     (3, 0, 0, 1, 5) Constant(0x4000_0000);
    ID_MMFR2_EL1     (3, 0, 0, 1, 6) Constant(0x0126_0000);
    ID_MMFR3_EL1     (3, 0, 0, 1, 7) Constant(0x0210_2211);
    ID_ISAR0_EL1     (3, 0, 0, 2, 0) Constant(0x0210_1110);
    ID_ISAR1_EL1     (3, 0, 0, 2, 1) Constant(0x1311_2111);
    ID_ISAR2_EL1     (3, 0, 0, 2, 2) Constant(0x2123_2042);
    ID_ISAR3_EL1     (3, 0, 0, 2, 3) Constant(0x0111_2131);
    ID_ISAR4_EL1     (3, 0, 0, 2, 4) Constant(0x0001_1142);
    ID_ISAR5_EL1     (3, 0, 0, 2, 5) Constant(0x0001_1121);
    MVFR0_EL1        (3, 0, 0, 3, 0) Constant(0x1011_0222);
    MVFR1_EL1        (3, 0, 0, 3, 1) Constant(0x1211_1111);
    MVFR2_EL1        (3, 0, 0, 3, 2) Constant(0x43);
    ID_AA64PFR0_EL1  (3, 0, 0, 4, 0) Constant(0x12);
    ID_AA64PFR1_EL1  (3, 0, 0, 4, 1) Constant(0);
    ID_AA64DFR0_EL1  (3, 0, 0, 5, 0) Constant(0x1030_5106);
    ID_AA64DFR1_EL1  (3, 0, 0, 5, 1) Constant(0);
    ID_AA64ISAR0_EL1 (3, 0, 0, 6, 0) Constant(0x1_1120);
    ID_AA64ISAR1_EL1 (3, 0, 0, 6, 1) Constant(0);
    ID_AA64MMFR0_EL1 (3, 0, 0, 7, 0) Constant(0x1022);
    ID_AA64MMFR1_EL1 (3, 0, 0, 7, 1) Constant(0);
    CCSIDR_EL1       (3, 1, 0, 0, 0) Core;
    CLIDR_EL1        (3, 1, 0, 0, 1) Constant(0x0a20_0023);
    AIDR_EL1         (3, 1, 0, 0, 7) Constant(0);
    CSSELR_EL1       (3, 2, 0, 0, 0) Plain(slot::CSSELR_EL1, 0xf);
    CTR_EL0          (3, 3, 0, 0, 1) Constant(0x8444_8004);
    DCZID_EL0        (3, 3, 0, 0, 7) Mode(|now| if now.has(mode::MAY_ZERO_BLOCKS) { 4 } else { 0x14 });

    SCTLR_EL1      (3, 0, 1, 0, 0) Control(slot::SCTLR_EL1, sctlr::WRITABLE);
    ACTLR_EL1      (3, 0, 1, 0, 1) Ignored(0);
    CPACR_EL1      (3, 0, 1, 0, 2) Control(slot::CPACR_EL1, FPEN);
    TTBR0_EL1      (3, 0, 2, 0, 0) Control(slot::TTBR0_EL1, ALL);
    TTBR1_EL1      (3, 0, 2, 0, 1) Control(slot::TTBR1_EL1, ALL);
    TCR_EL1        (3, 0, 2, 0, 2) Control(slot::TCR_EL1, 0x77_ffff_ffbf);
    PAR_EL1        (3, 0, 7, 4, 0) Plain(slot::PAR_EL1, ALL);
    MAIR_EL1       (3, 0, 10, 2, 0) Control(slot::MAIR_EL1, ALL);
    AMAIR_EL1      (3, 0, 10, 3, 0) Ignored(0);
    CONTEXTIDR_EL1 (3, 0, 13, 0, 1) Control(slot::CONTEXTIDR_EL1, WORD);
    TPIDR_EL1      (3, 0, 13, 0, 4) Plain(slot::TPIDR_EL1, ALL);
    TPIDR_EL0      (3, 3, 13, 0, 2) Plain(slot::TPIDR_EL0, ALL);
    TPIDRRO_EL0    (3, 3, 13, 0, 3) Plain(slot::TPIDRRO_EL0, ALL);

    SPSR_EL1  (3, 0, 4, 0, 0) Plain(slot::SPSR_EL1, WORD);
    ELR_EL1   (3, 0, 4, 0, 1) Plain(slot::ELR_EL1, ALL);
    SP_EL0    (3, 0, 4, 1, 0) Plain(slot::SP_EL0, ALL);
    SPSEL     (3, 0, 4, 2, 0) Core;
    CURRENTEL (3, 0, 4, 2, 2) Mode(|now| if mode::at_el0(now) { 0 } else { 4 });
    NZCV      (3, 3, 4, 2, 0) Core;
    DAIF      (3, 3, 4, 2, 1) Control(slot::DAIF, crate::pstate::DAIF_MASK);
    FPCR      (3, 3, 4, 4, 0) Control(slot::FPCR, mode::FPCR_MASK);
    FPSR      (3, 3, 4, 4, 1) Core;
    AFSR0_EL1 (3, 0, 5, 1, 0) Ignored(0);
    AFSR1_EL1 (3, 0, 5, 1, 1) Ignored(0);
    ESR_EL1   (3, 0, 5, 2, 0) Plain(slot::ESR_EL1, WORD);
    FAR_EL1   (3, 0, 6, 0, 0) Plain(slot::FAR_EL1, ALL);
    VBAR_EL1  (3, 0, 12, 0, 0) Plain(slot::VBAR_EL1, !0x7ff);
    RVBAR_EL1 (3, 0, 12, 0, 1) Constant(0);
    ISR_EL1   (3, 0, 12, 1, 0) ReadOnly(slot::INTERRUPTS);

    L2CTLR_EL1    (3, 1, 11, 0, 2) Ignored(0);
    L2ECTLR_EL1   (3, 1, 11, 0, 3) Ignored(0);
    L2ACTLR_EL1   (3, 1, 15, 0, 0) Ignored(0);
    CPUACTLR_EL1  (3, 1, 15, 2, 0) Ignored(0);
    CPUECTLR_EL1  (3, 1, 15, 2, 1) Ignored(0);
    CPUMERRSR_EL1 (3, 1, 15, 2, 2) Ignored(0);
    L2MERRSR_EL1  (3, 1, 15, 2, 3) Ignored(0);
    CBAR_EL1      (3, 1, 15, 3, 0) Constant(0);

    CNTKCTL_EL1   (3, 0, 14, 1, 0) Timer;
    CNTFRQ_EL0    (3, 3, 14, 0, 0) Timer;
    CNTPCT_EL0    (3, 3, 14, 0, 1) Timer;
    CNTVCT_EL0    (3, 3, 14, 0, 2) Timer;
    CNTP_TVAL_EL0 (3, 3, 14, 2, 0) Timer;
    CNTP_CTL_EL0  (3, 3, 14, 2, 1) Timer;
    CNTP_CVAL_EL0 (3, 3, 14, 2, 2) Timer;
    CNTV_TVAL_EL0 (3, 3, 14, 3, 0) Timer;
    CNTV_CTL_EL0  (3, 3, 14, 3, 1) Timer;
    CNTV_CVAL_EL0 (3, 3, 14, 3, 2) Timer;

    PMINTENSET_EL1 (3, 0, 9, 14, 1) Pmu;
    PMINTENCLR_EL1 (3, 0, 9, 14, 2) Pmu;
    PMCR_EL0       (3, 3, 9, 12, 0) Pmu;
    PMCNTENSET_EL0 (3, 3, 9, 12, 1) Pmu;
    PMCNTENCLR_EL0 (3, 3, 9, 12, 2) Pmu;
    PMOVSCLR_EL0   (3, 3, 9, 12, 3) Pmu;
    PMSWINC_EL0    (3, 3, 9, 12, 4) Pmu;
    PMSELR_EL0     (3, 3, 9, 12, 5) Pmu;
    PMCEID0_EL0    (3, 3, 9, 12, 6) Pmu;
    PMCEID1_EL0    (3, 3, 9, 12, 7) Pmu;
    PMCCNTR_EL0    (3, 3, 9, 13, 0) Pmu;
    PMXEVTYPER_EL0 (3, 3, 9, 13, 1) Pmu;
    PMXEVCNTR_EL0  (3, 3, 9, 13, 2) Pmu;
    PMUSERENR_EL0  (3, 3, 9, 14, 0) Pmu;
    PMOVSSET_EL0   (3, 3, 9, 14, 3) Pmu;
    PMCCFILTR_EL0  (3, 3, 14, 15, 7) Pmu;

    OSDTRRX_EL1       (2, 0, 0, 0, 2) Ignored(0);
    MDCCINT_EL1       (2, 0, 0, 2, 0) Ignored(0);
    MDSCR_EL1         (2, 0, 0, 2, 2) Debug;
    OSDTRTX_EL1       (2, 0, 0, 3, 2) Ignored(0);
    OSECCR_EL1        (2, 0, 0, 6, 2) Ignored(0);
    MDRAR_EL1         (2, 0, 1, 0, 0) Constant(0);
    OSLAR_EL1         (2, 0, 1, 0, 4) Debug;
    OSLSR_EL1         (2, 0, 1, 1, 4) Debug;
    OSDLR_EL1         (2, 0, 1, 3, 4) Debug;
    DBGPRCR_EL1       (2, 0, 1, 4, 4) Ignored(0);
    DBGCLAIMSET_EL1   (2, 0, 7, 8, 6) Debug;
    DBGCLAIMCLR_EL1   (2, 0, 7, 9, 6) Debug;
    DBGAUTHSTATUS_EL1 (2, 0, 7, 14, 6) Constant(0xa);
    MDCCSR_EL0        (2, 3, 0, 1, 0) Debug;
    DBGDTR_EL0        (2, 3, 0, 4, 0) Debug;
    DBGDTRRX_EL0      (2, 3, 0, 5, 0) Debug;

    @numbered
    DBGBVR0_EL1    (2, 0, 0, 0, 4) "dbgbvr{}_el1", BREAKPOINTS, 8, Debug;
    DBGBCR0_EL1    (2, 0, 0, 0, 5) "dbgbcr{}_el1", BREAKPOINTS, 8, Debug;
    DBGWVR0_EL1    (2, 0, 0, 0, 6) "dbgwvr{}_el1", WATCHPOINTS, 8, Debug;
    DBGWCR0_EL1    (2, 0, 0, 0, 7) "dbgwcr{}_el1", WATCHPOINTS, 8, Debug;
    PMEVCNTR0_EL0  (3, 3, 14, 8, 0) "pmevcntr{}_el0", EVENT_COUNTERS, 1, Pmu;
    PMEVTYPER0_EL0 (3, 3, 14, 12, 0) "pmevtyper{}_el0", EVENT_COUNTERS, 1, Pmu;
}

impl SystemRegister {
    pub const fn new(op0: u16, op1: u16, crn: u16, crm: u16, op2: u16) -> Self {
        Self(op0 << 14 | op1 << 11 | crn << 7 | crm << 3 | op2)
    }

    /// Op0, op1, CRn, CRm and op2.
    #[inline]
    pub const fn fields(self) -> [u16; 5] {
        [self.0 >> 14, self.0 >> 11 & 7, self.0 >> 7 & 15, self.0 >> 3 & 15, self.0 & 7]
    }

    #[inline]
    pub(crate) fn is_for_el0(self) -> bool {
        self.fields()[1] == 3
    }
}

/// An instruction leaves out the top bit of op0, which is set.
impl FromField for SystemRegister {
    #[inline(always)]
    fn from_field(bits: Bits) -> Self {
        Self(1 << 15 | bits.value as u16)
    }
}

impl fmt::Display for SystemRegister {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [op0, op1, crn, crm, op2] = self.fields();
        f.pad(&self.name().unwrap_or_else(|| format!("s{op0}_{op1}_c{crn}_c{crm}_{op2}")))
    }
}
