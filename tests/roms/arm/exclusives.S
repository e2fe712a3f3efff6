// The exclusive monitor.
#include "rom.h"
#include "paging.h"

        start_paging
        map     frame_a + PAGE
        ldr     x0, =WINDOW
        mov     x3, #5

// A store needs a load before it, and uses it up.
        clrex
        stxr    w2, x3, [x0]
        expect  x2, 1
        ldxr    x1, [x0]
        expect  x1, A
        stxr    w2, x3, [x0]
        expect  x2, 0
        stxr    w2, xzr, [x0]
        expect  x2, 1
        expect_at frame_a, 5

        ldaxr   x1, [x0]
        clrex
        stlxr   w2, xzr, [x0]
        expect  x2, 1

        ldxr    x1, [x0]
        add     x4, x0, #0x100
        stxr    w2, x3, [x4]
        expect  x2, 1

        ldxr    x1, [x0]
        enter   0x3c5
        stxr    w2, xzr, [x0]
        expect  x2, 1
        expect_at frame_a, 5

        mov     x3, #-1
        ldxrb   w1, [x0]
        stxrb   w2, w3, [x0]
        expect_at frame_a, 0xff
        ldaxrh  w1, [x0]
        stlxrh  w2, w3, [x0]
        expect_at frame_a, 0xffff
        mov     x4, #7
        ldxp    w1, w2, [x0]
        stxp    w2, w3, w4, [x0]
        expect_at frame_a, 0x7ffffffff
        ldaxp   x1, x2, [x0]
        stlxp   w2, x4, x1, [x0]
        expect  x2, 0
        ldxp    x1, x2, [x0]
        expect  x1, 7
        expect  x2, 0x7ffffffff

// An exclusive load translates as any load does, and the store as any store.
        map     frame_b + PAGE + READ_ONLY
        ldxr    x1, [x0]
        expect  x1, B
        faults  DATA(PERMISSION + 3 + WRITE), stxr w4, x3, [x0]
        expect  x4, 7
        el0_faults EL0_DATA(PERMISSION + 3), ldxr x1, [x0]
        map     0
        faults  DATA(TRANSLATION + 3), ldxr x1, [x0]

// A loop hot enough to be compiled.
        map     frame_b + PAGE
        ldr     x4, =20000
1:      ldaxr   x1, [x0]
        add     x1, x1, #1
        stlxr   w2, x1, [x0]
        cbnz    w2, 1b
        subs    x4, x4, #1
        b.ne    1b
        expect_at frame_b, B + 20000
        pass
