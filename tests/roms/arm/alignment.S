// Alignment faults: from SCTLR, from Device memory, and of the stack pointer.
#include "rom.h"
#include "paging.h"

#ifndef QEMU // It lets unaligned accesses through to Device memory.
// With the MMU off, all data is in Device memory.
        ldr     x0, =frame_a + 1
        faults  DATA(ALIGNMENT), ldrh w1, [x0]
        expect  far, frame_a + 1
        faults  DATA(ALIGNMENT + WRITE), str x1, [x0]
        faults  DATA(ALIGNMENT), ldr q0, [x0]
        faults  DATA(ALIGNMENT + WRITE), dc zva, x0
        expect  far, frame_a + 1
        ld1     {v0.16b}, [x0]

        start_paging
        map     frame_a + PAGE + DEVICE
        ldr     x0, =WINDOW + 4
        ldr     w1, [x0]
        str     w1, [x0]
        ldp     w1, w2, [x0]
        ld1     {v0.4s}, [x0]
        faults  DATA(ALIGNMENT), ldr x1, [x0]
        faults  DATA(ALIGNMENT + WRITE), stp x1, x2, [x0]
        faults  DATA(ALIGNMENT), ld1 {v0.2d}, [x0]
        faults  DATA(ALIGNMENT + WRITE), dc zva, x0
#endif

// Normal memory allows it, even across two pages that lie apart.
        start_paging
        describe level3, 1, frame_a + PAGE
        map     frame_b + PAGE
        ldr     x0, =WINDOW + 0xffd
        ldr     x1, [x0]
        expect  x1, A << 24
        ldr     x1, =0x8877665544332211
        str     x1, [x0]
        expect_at (frame_b + 0xff8), 0x332211 << 40
        expect_at frame_a, 0x8877665544

// Exclusive and ordered accesses never may be unaligned.
        ldr     x0, =WINDOW + 4
        faults  DATA(ALIGNMENT), ldxr x1, [x0]
        faults  DATA(ALIGNMENT), ldxp w1, w2, [x0]
        faults  DATA(ALIGNMENT), ldar x1, [x0]
        faults  DATA(ALIGNMENT + WRITE), stlr x1, [x0]
        expect  far, WINDOW + 4
#ifndef QEMU // It does not check a store that fails.
        faults  DATA(ALIGNMENT + WRITE), stxr w2, x1, [x0]
#endif
        add     x3, x0, #4
        faults  DATA(ALIGNMENT), ldxp x1, x2, [x3]

        set_bits sctlr_el1, SCTLR_A
        ldr     w1, [x0]
        ldp     w1, w2, [x0]
        ld1     {v0.4s}, [x0]
        faults  DATA(ALIGNMENT), ldr x1, [x0]
        faults  DATA(ALIGNMENT + WRITE), stur h0, [x0, #1]
        faults  DATA(ALIGNMENT), ldp x1, x2, [x0]
        faults  DATA(ALIGNMENT), ld1 {v0.2d}, [x0]
        clear_bits sctlr_el1, (SCTLR_A | SCTLR_SA | SCTLR_SA0)

        map     frame_a + PAGE + EL0
        set_system sp_el0, WINDOW + 8
        sub     sp, sp, #8
        ldr     x1, [sp]
        el0_runs ldr x1, [sp]
#ifndef QEMU // It does not check the stack pointer.
        set_bits sctlr_el1, SCTLR_SA0
        ldr     x1, [sp]
        el0_faults ESR(0x26, 0), ldr x1, [sp, #8]
        set_bits sctlr_el1, SCTLR_SA
        faults  ESR(0x26, 0), stp x0, x1, [sp, #-8]!
        faults  ESR(0x26, 0), ld1 {v0.16b}, [sp]
        prfm    pldl1keep, [sp]
        expect  sp, stack_top - 8
#endif
        pass
