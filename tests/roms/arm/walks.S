// Table walks with 4 KiB granules: sizes, faults at each level, tags, and `at`.
#include "rom.h"
#include "paging.h"

#define UPPER 0xffffff8000000000
#define PAR_ADDRESS 0xfffffffff000

.macro expect_at_fault operation, status
        at      \operation, x0
        isb
        mrs     x1, par_el1
        and     x1, x1, #0x7f
        expect  x1, (\status) << 1 | 1
.endm

// With the MMU off, an address must fit the physical space.
        mov     x0, #1 << 40
        faults  DATA(ADDRESS_SIZE), ldr x1, [x0]

        start_paging
        map     frame_a + PAGE
        expect_at WINDOW, A
        expect_at (UPPER + WINDOW), A
        describe level2, 1, RAM + BLOCK
        expect_at (frame_b - RAM + WINDOW + 0x200000), B
        describe level1, 3, RAM + BLOCK
        expect_at (frame_b - RAM + 0xc0000000), B

// The fault address keeps its low bits, and a faulting instruction changes no register.
        ldr     x0, =WINDOW + 0x1003
        mov     x1, #7
        faults  DATA(TRANSLATION + 3), ldrb w1, [x0, #4]!
        expect  far, WINDOW + 0x1007
        expect  x0, WINDOW + 0x1003
        ldr     x0, =WINDOW + 0xff8
        faults  DATA(TRANSLATION + 3), ldp x1, x0, [x0]
        expect  far, WINDOW + 0x1000
        expect  x0, WINDOW + 0xff8
        expect  x1, 7
        faults  DATA(TRANSLATION + 3 + WRITE), stur x1, [x0, #4]
        expect  far, WINDOW + 0x1000
        expect_at (WINDOW + 0xff8), 0
        ldr     x0, =WINDOW + 0x400000
        faults  DATA(TRANSLATION + 2 + WRITE), str x1, [x0]
        jump_faults FETCH(TRANSLATION + 2)
        mov     x0, #1 << 32
        el0_faults EL0_DATA(TRANSLATION + 1), ldr x1, [x0]
        mov     x0, #1 << 39
        faults  DATA(TRANSLATION), ldr x1, [x0]
        ldr     x0, =UPPER - 8
        faults  DATA(TRANSLATION), ldr x1, [x0]

        ldr     x0, =WINDOW
        map     frame_a + UNACCESSED
        faults  DATA(ACCESS_FLAG + 3), ldr x1, [x0]
        map     frame_a + BLOCK
        faults  DATA(TRANSLATION + 3), ldr x1, [x0]
        map     frame_a + PAGE + (1 << 40)
        faults  DATA(ADDRESS_SIZE + 3), ldr x1, [x0]
        describe level2, 0, 0x0b000000 + TABLE
        flush
        faults  DATA(0x14 + 3), ldr x1, [x0]
        describe level2, 0, level3 + TABLE

// A fault is not cached, so a new page needs no invalidation.
        map     0
        faults  DATA(TRANSLATION + 3), ldr x1, [x0]
        describe level3, 0, frame_b + PAGE + INNER
        isb
        expect_at WINDOW, B

        add     x0, x0, #0x123
        at      s1e1w, x0
        isb
        mrs     x1, par_el1
        and     x2, x1, #PAR_ADDRESS
        expect  x2, frame_b
        ldr     x2, =0xff00000000000181
        and     x2, x1, x2
        expect  x2, 0xff00000000000180
        expect_at_fault s1e0r, (PERMISSION + 3)
        map     frame_b + PAGE + EL0 + READ_ONLY
        expect_at_fault s1e0w, (PERMISSION + 3)
        expect_at_fault s1e1w, (PERMISSION + 3)
        at      s1e0r, x0
        isb
        mrs     x1, par_el1
        and     x1, x1, #PAR_ADDRESS
        expect  x1, frame_b
        mov     x0, #1 << 33
        expect_at_fault s1e1r, (TRANSLATION + 1)

// Each half ignores the top byte when told to.
        ldr     x0, =0x5a << 56 | WINDOW
        faults  DATA(TRANSLATION), ldr x1, [x0]
        set_system tcr_el1, TCR | TCR_TBI0
        expect_at (0x5a << 56 | WINDOW), B
        faults  DATA(TRANSLATION + 3), ldr x1, [x0, #0x1000]
        expect  far, 0x5a << 56 | WINDOW + 0x1000
        ldr     x2, =0x5affff8000000000 + WINDOW
        faults  DATA(TRANSLATION), ldr x1, [x2]
        ldr     x1, =1f + (0x77 << 56)
        ldr     w3, [x1]
        br      x1
1:      adr     x1, 1b
        expect  x1, 1b
        set_system tcr_el1, TCR | TCR_TBI1
        flush
        ldr     x1, [x2]
        expect  x1, B
        faults  DATA(TRANSLATION), ldr x1, [x0]
        ldr     x0, =1b + (0x77 << 56)
        jump_faults FETCH(TRANSLATION)

        set_system tcr_el1, TCR | TCR_EPD1
        flush
        ldr     x0, =UPPER + WINDOW
        faults  DATA(TRANSLATION), ldr x1, [x0]

// A 48-bit half starts at level 0, and a 30-bit one at level 2.
        set_system ttbr1_el1, level0
        set_system tcr_el1, TCR - (9 << 16)
        flush
        expect_at (0xffff008000000000 + WINDOW), B
        set_system ttbr1_el1, level2
        set_system tcr_el1, TCR + (9 << 16)
        flush
        expect_at 0xffffffffc0000000, B
        pass

        .data
        .balign 4096
level0: .quad   0, level1 + TABLE
        .balign 4096
