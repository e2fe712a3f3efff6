//! What the assembler accepts and the disassembler never prints.

pub(super) mod a32 {
    orrery_isa::aliases! {}
}

pub(super) mod t32 {
    orrery_isa::aliases! {}
}
