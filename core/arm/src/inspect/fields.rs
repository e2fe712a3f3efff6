//! The fields of the registers, as far as this core has them.

use orrery_isa::bit_fields;
use orrery_isa::inspect::BitField;

use crate::SystemRegister as R;

pub(super) const PSTATE: &[BitField] =
    bit_fields![N 31, Z 30, C 29, V 28, SS 21, IL 20, D 9, A 8, I 7, F 6, EL 3:2, SP 0];

pub(super) const CPSR: &[BitField] =
    bit_fields![N 31, Z 30, C 29, V 28, Q 27, IT_low 26:25, GE 19:16, IT_high 15:10, T 5, M 4:0];
pub(super) const FPSCR: &[BitField] = bit_fields![
    N 31, Z 30, C 29, V 28, QC 27, AHP 26, DN 25, FZ 24, RMode 23:22, IDC 7, IXC 4, UFC 3, OFC 2, DZC 1, IOC 0,
];

pub(super) fn of(register: R) -> &'static [BitField] {
    match register.series().0 {
        R::NZCV => &PSTATE[..4],
        R::DAIF => &PSTATE[6..10],
        R::CURRENTEL => &PSTATE[10..11],
        R::SPSR_EL1 => PSTATE,
        R::FPCR => bit_fields![AHP 26, DN 25, FZ 24, RMode 23:22],
        R::FPSR => bit_fields![QC 27, IDC 7, IXC 4, UFC 3, OFC 2, DZC 1, IOC 0],
        R::MIDR_EL1 => {
            bit_fields![Implementer 31:24, Variant 23:20, Architecture 19:16, PartNum 15:4, Revision 3:0]
        }
        R::MPIDR_EL1 => bit_fields![U 30, MT 24, Aff2 23:16, Aff1 15:8, Aff0 7:0],
        R::SCTLR_EL1 => bit_fields![
            UCI 26, WXN 19, nTWE 18, nTWI 16, UCT 15, DZE 14, I 12, UMA 9, SA0 4, SA 3, C 2, A 1, M 0,
        ],
        R::CPACR_EL1 => bit_fields![FPEN 21:20],
        R::TTBR0_EL1 | R::TTBR1_EL1 => bit_fields![ASID 63:48, BADDR 47:0],
        R::TCR_EL1 => bit_fields![
            TBI1 38, TBI0 37, AS 36, IPS 34:32,
            TG1 31:30, SH1 29:28, ORGN1 27:26, IRGN1 25:24, EPD1 23, A1 22, T1SZ 21:16,
            TG0 15:14, SH0 13:12, ORGN0 11:10, IRGN0 9:8, EPD0 7, T0SZ 5:0,
        ],
        R::MAIR_EL1 => bit_fields![
            Attr7 63:56, Attr6 55:48, Attr5 47:40, Attr4 39:32, Attr3 31:24, Attr2 23:16, Attr1 15:8, Attr0 7:0,
        ],
        R::PAR_EL1 => bit_fields![ATTR 63:56, PA 47:12, NS 9, SH 8:7, F 0],
        R::ESR_EL1 => bit_fields![EC 31:26, IL 25, ISS 24:0],
        R::ISR_EL1 => &PSTATE[7..10],
        R::CNTKCTL_EL1 => {
            bit_fields![EL0PTEN 9, EL0VTEN 8, EVNTI 7:4, EVNTDIR 3, EVNTEN 2, EL0VCTEN 1, EL0PCTEN 0]
        }
        R::CNTP_CTL_EL0 | R::CNTV_CTL_EL0 => bit_fields![ISTATUS 2, IMASK 1, ENABLE 0],
        R::PMCR_EL0 => bit_fields![IMP 31:24, IDCODE 23:16, N 15:11, LC 6, DP 5, X 4, D 3, E 0],
        R::PMUSERENR_EL0 => bit_fields![ER 3, CR 2, SW 1, EN 0],
        R::PMEVTYPER0_EL0 => bit_fields![P 31, U 30, evtCount 9:0],
        R::MDSCR_EL1 => bit_fields![MDE 15, KDE 13, TDCC 12, SS 0],
        R::DBGBCR0_EL1 => bit_fields![BT 23:20, LBN 19:16, BAS 8:5, PMC 2:1, E 0],
        R::DBGWCR0_EL1 => bit_fields![MASK 28:24, WT 20, LBN 19:16, BAS 12:5, LSC 4:3, PAC 2:1, E 0],
        _ => &[],
    }
}
