// System registers: identification, what can be written, and what EL0 may reach.
#include "rom.h"

        expect_system midr_el1, 0x410fd034
        expect_system mpidr_el1, 0x80000000
        expect_system ctr_el0, 0x84448004
        expect_system dczid_el0, 4
        expect_system id_aa64isar0_el1, 0x11120
        expect_system id_aa64dfr0_el1, 0x10305106
        expect_system clidr_el1, 0x0a200023
        set_system csselr_el1, 1
        expect_system ccsidr_el1, 0x201fe00a
        expect_system isr_el1, 0

// Identification registers of later architectures read as zero. Other unknown ones are undefined.
        expect_system s3_0_c0_c6_2, 0
        expect_system s3_0_c0_c7_7, 0
        expect_system s3_0_c0_c4_4, 0
        faults  UNDEFINED, mrs x0, s3_0_c0_c8_0
        faults  UNDEFINED, mrs x0, s3_0_c4_c2_3         // PAN
        faults  UNDEFINED, .inst 0xd500419f             // msr pan, #1
        faults  UNDEFINED, mrs x0, hcr_el2
        faults  UNDEFINED, mrs x0, sp_el1
        faults  UNDEFINED, msr s3_0_c0_c0_0, x0         // MIDR
        faults  UNDEFINED, msr s3_3_c14_c0_2, x0        // CNTVCT
        faults  UNDEFINED, mrs x0, s2_0_c1_c0_4         // OSLAR
        faults  UNDEFINED, mrs x0, dbgbvr6_el1
        faults  UNDEFINED, sys #0, c9, c0, #0, x0

        .irp    name, tpidr_el0, tpidrro_el0, tpidr_el1, elr_el1, far_el1, sp_el0, mair_el1, ttbr0_el1, ttbr1_el1
        set_system \name, 0xfedcba9876543210
        expect_system \name, 0xfedcba9876543210
        .endr
        .irp    name, esr_el1, spsr_el1, contextidr_el1
        set_system \name, 0x600003c5
        expect_system \name, 0x600003c5
        .endr
        set_system nzcv, -1
        expect_system nzcv, 0xf0000000
        set_system fpcr, 0x07c0ff00
        expect_system fpcr, 0x07c00000
        set_system fpsr, 0x0800ffff
        expect_system fpsr, 0x0800009f
        set_system daif, 0xf07f
        expect_system daif, 0x040
        msr     daifset, #10
        expect_system daif, 0x2c0
        msr     daifclr, #9
        expect_system daif, 0x080

        el0_runs msr tpidr_el0, xzr
        expect_system tpidr_el0, 0
        el0_runs mrs x0, tpidrro_el0
        expect  x0, 0xfedcba9876543210
        el0_faults UNDEFINED, msr tpidrro_el0, x0
        el0_faults UNDEFINED, mrs x0, tpidr_el1
        el0_faults UNDEFINED, mrs x0, midr_el1
        el0_faults UNDEFINED, mrs x0, currentel
        el0_faults UNDEFINED, msr sctlr_el1, x0
        el0_faults UNDEFINED, msr cntfrq_el0, x0
        el0_faults UNDEFINED, tlbi vmalle1
        el0_faults UNDEFINED, at s1e0r, x0
        el0_faults UNDEFINED, ic iallu
        el0_faults UNDEFINED, dc ivac, x0
        el0_faults UNDEFINED, dc cisw, x0

// SCTLR decides the rest.
        ldr     x5, =stack_top
        clear_bits sctlr_el1, (SCTLR_UMA | SCTLR_UCT | SCTLR_UCI | SCTLR_DZE)
        el0_faults TRAP(3, 3, 4, 2, 1, 2, 1), mrs x2, daif
        el0_faults TRAP(3, 3, 4, 2, 1, 3, 0), msr daif, x3
#ifndef QEMU // It exchanges op1 and op2 in these syndromes.
        el0_faults TRAP(0, 3, 4, 2, 6, 31, 0), msr daifset, #2
        el0_faults TRAP(0, 3, 4, 1, 7, 31, 0), msr daifclr, #1
#endif
        el0_faults TRAP(3, 3, 0, 0, 1, 4, 1), mrs x4, ctr_el0
        el0_faults TRAP(1, 3, 7, 4, 1, 5, 0), dc zva, x5
        el0_faults TRAP(1, 3, 7, 5, 1, 5, 0), ic ivau, x5
        el0_faults TRAP(1, 3, 7, 10, 1, 5, 0), dc cvac, x5
        el0_faults TRAP(1, 3, 7, 11, 1, 5, 0), dc cvau, x5
        el0_faults TRAP(1, 3, 7, 14, 1, 5, 0), dc civac, x5
        el0_runs mrs x0, dczid_el0
        expect  x0, 0x14
        set_bits sctlr_el1, (SCTLR_UMA | SCTLR_UCT | SCTLR_UCI | SCTLR_DZE)
        el0_runs msr daifclr, #4
        and     x0, spsr, #0x3c0
        expect  x0, 0x2c0
        el0_runs mrs x0, ctr_el0
        el0_runs dc cvau, x5
        el0_runs mrs x0, dczid_el0
        expect  x0, 4
        pass
