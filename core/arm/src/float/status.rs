//! FPSR, which is also most of AArch32's FPSCR.

use crate::ops::ArmOps;
use crate::pstate::{FPSR_FLAGS, FPSR_NZCV, FPSR_QC};
use crate::slots::{FPSR_CONDITIONS, SATURATED};

pub(crate) fn read_fpsr<E: ArmOps>(e: &mut E) -> E::Int {
    let (flags, saturated) = (e.float_flags(), e.get(SATURATED));
    let saturated = e.ne(saturated, 0);
    let qc = e.select(saturated, FPSR_QC, 0);
    let (status, conditions) = (e.or(flags, qc), e.get(FPSR_CONDITIONS));
    e.or(status, conditions)
}

pub(crate) fn write_fpsr<E: ArmOps>(e: &mut E, value: E::Int) {
    let (flags, qc) = (e.and(value, FPSR_FLAGS), e.and(value, FPSR_QC));
    e.set_float_flags(flags);
    e.set(SATURATED, qc);
    let conditions = e.and(value, FPSR_NZCV);
    e.set(FPSR_CONDITIONS, conditions);
}
