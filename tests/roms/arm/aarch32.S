// AArch32 at EL0: the way in, and each way out with its vector, syndrome and saved state.
#include "rom.h"

#define FROM_AARCH32 0x600
#define A32          0x1d0
#define T32          0x1f0
#define IT(state)    (((state) & 3) << 25 | ((state) >> 2) << 10)
#define SHORT(class, details) ((class) << 26 | (details))
#define ALWAYS       (0x1e << 20)

// What lies between these runs in AArch32, and must take an exception.
.macro run32 pstate
        try
        enter   \pstate
.endm

.macro back
        .balign 4
        catch   FROM_AARCH32
.endm

        mrs     x0, id_aa64pfr0_el1
        and     x0, x0, #15
        expect  x0, 2
        expect_system id_isar5_el1, 0x11121
        expect_system mvfr1_el1, 0x12111111

// R13 and R14 are X13 and X14, and a call returns to the next instruction.
        mov     x1, #5
        run32   A32
        .word   0xe281d001              // add sp, r1, #1
        .word   0xe281e002              // add lr, r1, #2
        .word   0xe3510006              // cmp r1, #6
        .word   0xef123abc              // svc 0x123abc
1:      back
        expect  esr, ESR(0x11, 0x3abc)
        expect  elr, 1b
        expect  spsr, 0x80000000 | A32
        mov     w0, w13
        expect  x0, 6
        mov     w0, w14
        expect  x0, 7

// Q and GE come and go, and a logical instruction leaves C and V.
        run32   0x380a0000 | T32
        .hword  0x2000                  // movs r0, #0
        .hword  0xdf42                  // svc 0x42
1:      back
        expect  esr, SHORT(0x11, 0x42)
        expect  elr, 1b
        expect  spsr, 0x780a0000 | T32

// A branch changes the instruction set.
        run32   A32
        .word   0xfaffffff              // blx to the next word
1:      .hword  0xbe07                  // bkpt 7
        back
#ifndef QEMU // It says that the instruction is long.
        expect  esr, SHORT(0x38, 7)
#endif
        expect  elr, 1b
        expect  spsr, T32

// In an IT block a fault saves the state of its own instruction, and a call that of the next.
        mov     x1, #1
        run32   0x40000000 | T32
        .hword  0xbf06                  // itte eq
        .hword  0x2001                  // moveq r0, #1
1:      .hword  0xe851, 0x0f00          // ldrexeq r0, [r1]
        .hword  0x2002                  // movne r0, #2
        back
        expect  esr, EL0_DATA(ALIGNMENT)
        expect  elr, 1b
        expect  far, 1
        expect  spsr, 0x40000000 | IT(0x0c) | T32

        run32   0x40000000 | T32
        .hword  0xbf06                  // itte eq
        .hword  0xdf00                  // svceq 0
1:      back
        expect  elr, 1b
        expect  spsr, 0x40000000 | IT(0x0c) | T32

// A return goes on in the block.
        mov     x0, #0
        run32   0x40000000 | IT(0x0c) | T32
        .hword  0x3001                  // addeq r0, #1
        .hword  0x3002                  // addne r0, #2
        .hword  0xdf00                  // svc 0
        back
        expect  x0, 1
        expect  spsr, 0x40000000 | T32

        run32   T32
1:      .hword  0xde00                  // udf 0
        back
        lsr     x0, esr, #26
        expect  x0, 0
        expect  elr, 1b

        adr     x1, 1f + 2
        run32   A32
1:      .word   0xe12fff11              // bx r1
        back
        expect  esr, ESR(0x22, 0)
        expect  far, 1b + 2

// The thread pointers, and a counter that EL1 keeps to itself until it says otherwise.
        set_system tpidrro_el0, 0x1234
        set_system cntkctl_el1, 0
        run32   A32
        .word   0xee1d0f70              // mrc p15, 0, r0, c13, c0, 3
        .word   0xee0d0f50              // mcr p15, 0, r0, c13, c0, 2
1:      .word   0xec532f1e              // mrrc p15, 1, r2, r3, c14
        back
        expect  esr, ESR(0x04, ALWAYS | 1 << 16 | 3 << 10 | 2 << 5 | 14 << 1 | 1)
        expect  elr, 1b
        expect_system tpidr_el0, 0x1234

        run32   A32
        .word   0xee1e4f10              // mrc p15, 0, r4, c14, c0, 0
        back
        expect  esr, ESR(0x03, ALWAYS | 14 << 10 | 4 << 5 | 1)

        set_system cntkctl_el1, 2
        run32   A32
        .word   0xee1e4f10              // mrc p15, 0, r4, c14, c0, 0
        .word   0xef000000              // svc 0
        back
        mrs     x0, cntfrq_el0
        sub     x0, x0, x4
        expect  x0, 0

// D3 is the top of V1.
        mov     x0, #9
        mov     x1, #0
        run32   A32
        .word   0xec410b13              // vmov d3, r0, r1
        .word   0xef000000              // svc 0
        back
        mov     x0, v1.d[1]
        expect  x0, 9

        set_system cpacr_el1, 1 << 20
        run32   A32
        .word   0xec410b13              // vmov d3, r0, r1
        back
        lsr     x0, esr, #20
        expect  x0, ESR(0x07, ALWAYS) >> 20

// AArch32 has no other mode here.
        try
        enter   0x1d3
        nop
        catch   FROM_EL1H
        expect  esr, ESR(0x0e, 0)
        pass
