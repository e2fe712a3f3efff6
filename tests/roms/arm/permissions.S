// Access permissions at both levels, unprivileged accesses, and cache maintenance.
#include "rom.h"
#include "paging.h"

#define DENIED (PERMISSION + 3)

.macro el0_jump syndrome
        try
        enter   0x3c0
        br      x0
        catch   FROM_EL0
        compare esr, \syndrome
.endm

        start_paging
        set_bits sctlr_el1, (SCTLR_UCI | SCTLR_DZE)
        ldr     x0, =WINDOW

// What EL1 has just done must not open the page to EL0.
        map     frame_a + PAGE
        ldr     x1, [x0]
        str     x1, [x0]
        el0_faults EL0_DATA(DENIED), ldr x1, [x0]
        el0_faults EL0_DATA(DENIED + WRITE), str x1, [x0]
        faults  DATA(DENIED), ldtr x1, [x0]
        faults  DATA(DENIED), ldtrsh w1, [x0]
        faults  DATA(DENIED + WRITE), sttrb w1, [x0]

        map     frame_a + PAGE + EL0
        el0_runs str x1, [x0]
        mov     x1, #-2
        sttr    w1, [x0, #8]
        ldtrsw  x2, [x0, #8]
        expect  x2, -2
        ldtrb   w2, [x0, #8]
        expect  x2, 0xfe

        map     frame_a + PAGE + EL0 + READ_ONLY
        el0_runs ldr x1, [x0]
        el0_faults EL0_DATA(DENIED + WRITE), str x1, [x0]
        faults  DATA(DENIED + WRITE), str x1, [x0]
        faults  DATA(DENIED + WRITE), stp q0, q1, [x0]

// A table restricts all that lies below it.
        describe level2, 0, level3 + TABLE + (1 << 62)
        map     frame_a + PAGE + EL0
        faults  DATA(DENIED + WRITE), str x1, [x0]
        describe level2, 0, level3 + TABLE + (1 << 61)
        flush
        el0_faults EL0_DATA(DENIED), ldr x1, [x0]
        describe level2, 0, level3 + TABLE + (1 << 59)
        map     call + PAGE
        jump_faults FETCH(DENIED)
        el0_jump SVC(1)
        describe level2, 0, level3 + TABLE + (1 << 60)
        flush
        el0_jump EL0_FETCH(DENIED)
        describe level2, 0, level3 + TABLE

        map     call + PAGE + PXN
        ldr     w1, [x0]
        jump_faults FETCH(DENIED)
        el0_jump SVC(1)
        map     call + PAGE + UXN
        el0_jump EL0_FETCH(DENIED)
        try
        br      x0
        catch   FROM_EL1H
        expect  esr, SVC(1)
// EL1 never executes what EL0 can write.
        map     call + PAGE + EL0
        jump_faults FETCH(DENIED)
        el0_jump SVC(1)

// WXN. The ROM itself must be read-only meanwhile.
        describe level1, 3, RAM + BLOCK
        describe level1, 1, RAM + BLOCK + READ_ONLY
        flush
        set_bits sctlr_el1, SCTLR_WXN
        flush
        el0_jump EL0_FETCH(DENIED)
        clear_bits sctlr_el1, SCTLR_WXN
        describe (level1 + 0x80000000), 1, RAM + BLOCK
        flush

// dc zva clears the aligned 64 bytes around its address.
        map     frame_b + PAGE + EL0
        movi    v0.16b, #0xff
        .irp    offset, 0x20, 0x40, 0x60, 0x80
        stp     q0, q0, [x0, #\offset]
        .endr
        add     x1, x0, #0x57
        el0_runs dc zva, x1
        expect_at (WINDOW + 0x38), -1
        expect_at (WINDOW + 0x40), 0
        expect_at (WINDOW + 0x78), 0
        expect_at (WINDOW + 0x80), -1
        map     frame_b + PAGE + READ_ONLY
        faults  DATA(DENIED + WRITE), dc zva, x1
        expect  far, WINDOW + 0x57

        next_check
        dc      cvac, x0
        dc      cvau, x0
        dc      civac, x0
        ic      ivau, x0
        ic      iallu
        ic      ialluis
        dc      csw, xzr
        dc      cisw, xzr
        dc      isw, xzr
        ldr     x2, =frame_a
        dc      ivac, x2
#ifndef QEMU // It does not translate these addresses.
        faults  DATA(DENIED + MAINTENANCE), dc ivac, x1
        el0_faults EL0_DATA(DENIED + MAINTENANCE), dc cvau, x1
        map     0
        faults  DATA(TRANSLATION + 3 + MAINTENANCE), dc civac, x1
        faults  DATA(TRANSLATION + 3 + MAINTENANCE), ic ivau, x1
        expect  far, WINDOW + 0x57
#endif
        pass

        .balign 4096
call:   svc     #1
