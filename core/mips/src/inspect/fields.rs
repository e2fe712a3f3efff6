//! The fields of the registers, as far as this core has them.

use orrery_isa::bit_fields;
use orrery_isa::inspect::BitField;

use crate::Cp0::{self, *};

pub(super) const FCSR: &[BitField] =
    bit_fields![FCC7_1 31:25, FS 24, FCC0 23, Cause 17:12, Enables 11:7, Flags 6:2, RM 1:0];
pub(super) const FIR: &[BitField] =
    bit_fields![F64 22, L 21, W 20, D 17, S 16, ProcessorID 15:8, Revision 7:0];

pub(super) fn of(register: Cp0) -> &'static [BitField] {
    match register {
        Index => bit_fields![P 31, Index 5:0],
        EntryLo0 | EntryLo1 => bit_fields![PFN 29:6, C 5:3, D 2, V 1, G 0],
        Context => bit_fields![PTEBase 63:23, BadVPN2 22:4],
        XContext => bit_fields![PTEBase 63:35, R 34:33, BadVPN2 32:4],
        PageMask => bit_fields![Mask 28:13],
        HwrEna => bit_fields![ULR 29, CCRes 3, CC 2, SYNCI_Step 1, CPUNum 0],
        EntryHi => bit_fields![R 63:62, VPN2 41:13, ASID 7:0],
        Status => bit_fields![
            CU1 29, CU0 28, FR 26, PX 23, BEV 22, IM 15:8, KX 7, SX 6, UX 5, KSU 4:3, ERL 2, EXL 1, IE 0,
        ],
        IntCtl => bit_fields![IPTI 31:29],
        Cause => bit_fields![BD 31, TI 30, CE 29:28, DC 27, IV 23, WP 22, IP 15:8, ExcCode 6:2],
        PrId => bit_fields![Company 23:16, Processor 15:8, Revision 7:0],
        EBase => bit_fields![ExceptionBase 29:12, CPUNum 9:0],
        Config => bit_fields![M 31, BE 15, AT 14:13, AR 12:10, MT 9:7, K0 2:0],
        Config1 => bit_fields![
            M 31, MMUSize 30:25, IS 24:22, IL 21:19, IA 18:16, DS 15:13, DL 12:10, DA 9:7, PC 4, WR 3, EP 1, FP 0,
        ],
        Config3 => bit_fields![ULRI 13],
        WatchLo => bit_fields![VAddr 63:3, I 2, R 1, W 0],
        WatchHi => bit_fields![G 30, ASID 23:16, Mask 11:3, I 2, R 1, W 0],
        Debug => bit_fields![DBD 31, DM 30, DExcCode 14:10, DBp 1],
        _ => &[],
    }
}
