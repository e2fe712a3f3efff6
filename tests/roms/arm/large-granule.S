// Table walks with 64 KiB granules, in the upper half and then in the lower.
#include "rom.h"
#include "paging.h"

#define UPPER 0xfffffc0000000000
// 42-bit addresses take two levels.
#define UPPER_64K (22 << 16 | 3 << 30 | 2 << 32)

        start_paging
        set_system ttbr1_el1, large2
        set_system tcr_el1, 25 | UPPER_64K
        flush
        expect_at UPPER, A
        expect_at (UPPER + 0xfff8), B
        expect_at (frame_b - RAM + UPPER + RAM), B
        ldr     x0, =UPPER + 0x10000
        faults  DATA(TRANSLATION + 3), ldr x1, [x0]
        ldr     x0, =UPPER + 0x20000000
        faults  DATA(TRANSLATION + 2), ldr x1, [x0]

// Invalidating any address in a page reaches all of it.
        describe large3, 0, 0
        ldr     x0, =(UPPER + 0x5000) >> 12 & 0xfffffffffff
        tlbi    vaae1, x0
        dsb     sy
        isb
        ldr     x0, =UPPER + 0xfff8
        faults  DATA(TRANSLATION + 3), ldr x1, [x0]
        describe large3, 0, large_frame + PAGE + READ_ONLY
        faults  DATA(PERMISSION + 3 + WRITE), str x1, [x0]

// 48 bits take three levels, and the first has no blocks.
        set_system ttbr1_el1, large1
        set_system tcr_el1, 25 | UPPER_64K - (6 << 16)
        flush
        expect_at 0xffff040000000000, A
#ifndef QEMU // It allows a block there.
        ldr     x0, =0xffff000000000000 + RAM
        faults  DATA(TRANSLATION + 1), ldr x1, [x0]
#endif

        clear_bits sctlr_el1, SCTLR_M
        set_system ttbr0_el1, large2
        set_system tcr_el1, 22 | 1 << 14 | UPPER_64K
        flush
        set_bits sctlr_el1, SCTLR_M
        expect_at 0xfff8, B
        pass

        .data
        .balign 0x10000
large1: .quad   BLOCK, large2 + TABLE
        .balign 0x10000
large2: .quad   large3 + TABLE, 0, RAM + BLOCK
        .balign 0x10000
large3: .quad   large_frame + PAGE
        .balign 0x10000
large_frame:
        .quad   A
        .space  0xfff0
        .quad   B
