// Code that changes, each time after it has run often enough to be compiled.
#include "rom.h"
#include "paging.h"

#define MOV_X0(value) (0xd2800000 | (value) << 5)
#define RET 0xd65f03c0
#define CALLS 5000

.macro synchronise address
        dc      cvau, \address
        dsb     ish
        ic      ivau, \address
        dsb     ish
        isb
.endm

.macro patch address, word
        ldr     x1, =\address
        ldr     w2, =\word
        str     w2, [x1]
        synchronise x1
.endm

// The same call site serves every check, so what it remembers of its target is tested too.
.macro expect_call address, result
        ldr     x1, =\address
        bl      call_often
        ldr     x0, =\result
        msub    x3, x0, x7, x3
        expect  x3, 0
.endm

        start_paging
        mov     x7, #CALLS
        expect_call one, 1
        patch   one, MOV_X0(3)
        expect_call one, 3

// Through a direct branch from another page.
        expect_call to_one, 3
        patch   one, MOV_X0(4)
        expect_call to_one, 4

// Written through one alias and run through another.
        map     one + PAGE
        expect_call WINDOW, 4
        patch   one, MOV_X0(5)
        expect_call WINDOW, 5
        patch   WINDOW, MOV_X0(6)
        expect_call one, 6

// The same code sees the address at which it runs.
        expect_call (WINDOW + 8), (WINDOW + 8)
        expect_call where, where

// The same address comes to hold other code, and then none.
        map     two + PAGE
        expect_call WINDOW, 2
        map     0
        ldr     x1, =WINDOW
        try
        bl      call_often
        catch   FROM_EL1H
        expect  esr, FETCH(TRANSLATION + 3)

// Code runs on into a page that changes.
        describe level3, 1, one + PAGE
        map     two + PAGE
        expect_call (WINDOW + 0xffc), 6
        describe level3, 1, two + PAGE
        flush
        expect_call (WINDOW + 0xffc), 2
        describe level3, 1, 0
        flush
        try
        bl      call_often
        catch   FROM_EL1H
        expect  elr, WINDOW + 0x1000

// Vector stores and dc zva change code too.
        expect_call two, 2
        ldr     d0, =RET << 32 | MOV_X0(7)
        str     d0, [x1]
        synchronise x1
        expect_call two, 7
        dc      zva, x1
        synchronise x1
        try
        bl      call_often
        catch   FROM_EL1H
        expect  esr, UNDEFINED

// A loop changes itself halfway, and keeps data beside its code.
        adr     x1, 2f
        adr     x5, 4f
        ldr     w2, =MOV_X0(10)
        mov     x3, #0
        mov     x4, #2 * CALLS
        mov     x6, #CALLS
1:      cmp     x4, x6
        b.ne    2f
        str     w2, [x1]
        synchronise x1
2:      mov     x0, #1
        add     x3, x3, x0
        str     w3, [x5]
        subs    x4, x4, #1
        b.ne    1b
        ldr     w3, 4f
        expect  x3, 11 * CALLS
        pass
4:      .word   0

// Sums in X3 what the function at X1 returns.
call_often:
        mov     x5, x30
        mov     x3, #0
        mov     x4, #CALLS
1:      blr     x1
        add     x3, x3, x0
        subs    x4, x4, #1
        b.ne    1b
        ret     x5

to_one: b       one

        .balign 4096
one:    mov     x0, #1
        ret
where:  adr     x0, where
        ret
        .balign 4096
two:    mov     x0, #2
        ret
        .org    two + 0xffc
        nop
