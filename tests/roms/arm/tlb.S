// Address spaces, and what each kind of invalidation reaches.
#include "rom.h"
#include "paging.h"

#define ASID(number) ((number) << 48)
#define PAGE_NUMBER (WINDOW >> 12)

.macro invalidate operation, operand:vararg
        ldr     x19, =\operand
        tlbi    \operation, x19
        dsb     sy
        isb
.endm

.macro use asid
        set_system ttbr0_el1, level1 + ASID(\asid)
.endm

// Has ASIDs 1 and 2 cache frame A, then points the table at frame B. ASID 1 is left in use.
.macro go_stale attributes
        map     frame_a + PAGE + \attributes
        ldr     x0, =WINDOW
        use     2
        ldr     x1, [x0]
        use     1
        ldr     x1, [x0]
        describe level3, 0, frame_b + PAGE + \attributes
.endm

// The architecture lets a TLB drop entries at any time. Orrery's never does, and QEMU's does.
.macro expect_kept address
#ifndef QEMU
        expect_at \address, A
#endif
.endm

        start_paging

// Two spaces with their own tables need no invalidation between them.
        map     frame_a + PAGE + PRIVATE
        .rept   2
        use     1
        expect_at WINDOW, A
        set_system ttbr0_el1, other1 + ASID(2)
        expect_at WINDOW, B
        .endr

        .irp    operation, vae1, vae1is, vale1, vale1is
        go_stale PRIVATE
        expect_kept WINDOW
        invalidate \operation, ASID(2) + PAGE_NUMBER
        expect_kept WINDOW
        use     2
        expect_at WINDOW, B
// A global entry goes whatever the ASID, and from every space.
        go_stale 0
        invalidate \operation, ASID(9) + PAGE_NUMBER
        expect_at WINDOW, B
        use     2
        expect_at WINDOW, B
        .endr

        .irp    operation, vaae1, vaae1is, vaale1, vaale1is
        go_stale PRIVATE
        invalidate \operation, PAGE_NUMBER + 1
        expect_kept WINDOW
        invalidate \operation, PAGE_NUMBER
        expect_at WINDOW, B
        use     2
        expect_at WINDOW, B
        .endr

        .irp    operation, aside1, aside1is
        go_stale PRIVATE
        invalidate \operation, ASID(2)
        expect_kept WINDOW
        use     2
        expect_at WINDOW, B
        go_stale 0
        invalidate \operation, ASID(1)
        expect_kept WINDOW
        .endr

        go_stale PRIVATE
        tlbi    vmalle1is
        dsb     sy
        isb
        expect_at WINDOW, B

// An entry outlives the use of many other spaces.
        go_stale PRIVATE
        ldr     x2, =level1 + ASID(3)
        mov     x3, #100
1:      msr     ttbr0_el1, x2
        isb
        ldr     x1, [x0]
        mov     x4, #ASID(1)
        add     x2, x2, x4
        subs    x3, x3, #1
        b.ne    1b
        use     1
        expect_kept WINDOW

// One address reaches every piece of a block.
        describe level2, 1, RAM + BLOCK + PRIVATE
        ldr     x0, =frame_a - RAM + WINDOW + 0x200000
        ldr     x1, [x0]
        describe level2, 1, 0
        invalidate vae1, ASID(1) + PAGE_NUMBER + 0x3ff
        faults  DATA(TRANSLATION + 2), ldr x1, [x0]

// It reaches the upper half, and tagged addresses.
        set_system tcr_el1, TCR | TCR_TBI0
        map     frame_a + PAGE
        expect_at (0xffffff8000000000 + WINDOW), A
        expect_at (0x12 << 56 | WINDOW), A
        describe level3, 0, frame_b + PAGE
        invalidate vaae1, 0xffff8000000 + PAGE_NUMBER
        expect_at (0xffffff8000000000 + WINDOW), B
        invalidate vaae1, PAGE_NUMBER
        expect_at (0x12 << 56 | WINDOW), B

// TCR can take the ASID from TTBR1, and widen it to 16 bits.
        set_system tcr_el1, TCR | TCR_A1 | TCR_AS
        set_system ttbr1_el1, level1 + ASID(0x101)
        map     frame_a + PAGE + PRIVATE
        expect_at WINDOW, A
        describe level3, 0, frame_b + PAGE + PRIVATE
        set_system ttbr1_el1, level1 + ASID(0x201)
        expect_at WINDOW, B
        set_system ttbr1_el1, level1 + ASID(0x101)
        expect_kept WINDOW
        invalidate aside1, ASID(0x101)
        expect_at WINDOW, B

// More pages than the TLB holds: every descriptor of level 2 leads to the same table.
        ldr     x0, =level2
        ldr     x1, =level3
        add     x2, x1, #TABLE
        ldr     x3, =frame_a + PAGE
        mov     x4, #512
1:      str     x2, [x0], #8
        str     x3, [x1], #8
        subs    x4, x4, #1
        b.ne    1b
        flush
        ldr     x0, =WINDOW
        mov     x2, #0
        ldr     x4, =140000
1:      ldr     x1, [x0]
        add     x2, x2, x1
        add     x0, x0, #0x1000
        subs    x4, x4, #1
        b.ne    1b
        expect  x2, 140000 * A
        faults  UNDEFINED, udf #0
        expect_at WINDOW, A
        pass

        .data
        .balign 4096
other1: .quad   0, RAM + BLOCK, other2 + TABLE
        .balign 4096
other2: .quad   other3 + TABLE
        .balign 4096
other3: .quad   frame_b + PAGE + PRIVATE
        .balign 4096
