// Hardware breakpoints, watchpoints and software step.
#include "rom.h"
#include "paging.h"

#define MDSCR_SS  (1 << 0)
#define MDSCR_KDE (1 << 13)
#define MDSCR_MDE (1 << 15)
#define SPSR_SS   (1 << 21)

#define AT_EL1 (1 | 1 << 1)
#define AT_EL0 (1 | 2 << 1)
#define BYTES(mask) ((mask) << 5)
#define LOADS  (1 << 3)
#define STORES (1 << 4)

#define EL0_BREAKPOINT ESR(0x30, 0x22)
#define BREAKPOINT     ESR(0x31, 0x22)
#define EL0_STEP       ESR(0x32, 0x22 | 1 << 24)
#define STEP           ESR(0x33, 0x22 | 1 << 24)
#define EL0_WATCH(write) ESR(0x34, 0x22 | write)
#define WATCH(write)     ESR(0x35, 0x22 | write)

// Runs `count` at EL0, until an exception with this syndrome.
.macro el0_count syndrome
        mov     x1, #0
        try
        enter   0x3c0
        bl      count
        svc     #0
        catch   FROM_EL0
        compare esr, \syndrome
.endm

.macro el1_watched syndrome, instruction:vararg
        msr     daifclr, #8
        faults  \syndrome, \instruction
.endm

// Returns to where the last exception came from, to step one instruction.
.macro step_again offset
        try
        orr     x19, spsr, #SPSR_SS
        msr     spsr_el1, x19
        eret
        catch   \offset
.endm

        start_paging
        map     frame_a + PAGE + EL0

// The code is hot before the breakpoint is set. The OS lock holds it back at first.
        el0_count SVC(0)
        set_system dbgbvr0_el1, counted
        set_system dbgbcr0_el1, AT_EL0 | BYTES(15)
        set_system mdscr_el1, MDSCR_MDE
        expect_system oslsr_el1, 10
#ifndef QEMU // It ignores the OS lock.
        el0_count SVC(0)
#endif
        set_system oslar_el1, 0
        expect_system oslsr_el1, 8
        el0_count EL0_BREAKPOINT
        expect  elr, counted
        expect  x1, 1

// At EL1 it also takes KDE, and PSTATE.D clear.
        set_system dbgbcr0_el1, AT_EL1 | BYTES(15)
        el0_count SVC(0)
        msr     daifclr, #8
        bl      count
        msr     daifset, #8
        set_system mdscr_el1, MDSCR_MDE | MDSCR_KDE
        bl      count
        msr     daifclr, #8
        try
        bl      count
        catch   FROM_EL1H
        expect  esr, BREAKPOINT

// A breakpoint can be linked to a context.
        set_system dbgbvr5_el1, 42
        set_system dbgbcr5_el1, 3 << 20 | AT_EL0 | AT_EL1 | BYTES(15)
        set_system dbgbcr0_el1, 1 << 20 | 5 << 16 | AT_EL0 | BYTES(15)
        set_system contextidr_el1, 41
        el0_count SVC(0)
        set_system contextidr_el1, 42
        el0_count EL0_BREAKPOINT
        set_system dbgbcr0_el1, 0
        el0_count SVC(0)

// A watchpoint sees the chosen bytes and kinds of access, before they happen.
        ldr     x0, =WINDOW + 0x100
        mov     x2, #-1
        el0_runs str xzr, [x0]
        set_system dbgwvr1_el1, WINDOW + 0x100
        set_system dbgwcr1_el1, AT_EL0 | STORES | BYTES(0x0c)
        el0_runs strh w2, [x0]
        el0_runs str w2, [x0, #4]
        el0_runs ldr x1, [x0]
        el0_faults EL0_WATCH(WRITE), strb w2, [x0, #3]
        expect  far, WINDOW + 0x103
        el0_faults EL0_WATCH(WRITE), stur q0, [x0, #-13]
        expect_at (WINDOW + 0x100), 0xffffffff0000ffff
        msr     daifclr, #8
        str     x2, [x0]
        el1_watched WATCH(WRITE), sttr x2, [x0]

        set_system dbgwcr1_el1, AT_EL1 | LOADS | STORES | BYTES(0xff) | 8 << 24
        el1_watched WATCH(0), ldr x1, [x0, #0xf8]
        expect  far, WINDOW + 0x1f8
        el1_watched WATCH(WRITE), dc zva, x0
        msr     daifclr, #8
        ldr     x1, [x0, #0x100]
        dc      cvac, x0
        msr     daifset, #8
        set_system dbgwcr1_el1, 0

// Stepping at EL0: an instruction, a branch, an exclusive load, and a call.
        set_system mdscr_el1, MDSCR_SS
        mov     x1, #0
        try
        enter   (SPSR_SS | 0x3c0)
1:      add     x1, x1, #1
        b       2f
        udf     #0
2:      ldxr    x2, [x0]
        svc     #5
3:      udf     #0
        catch   FROM_EL0
        expect  esr, EL0_STEP
        expect  elr, 1b + 4
        expect  x1, 1
        step_again FROM_EL0
        expect  elr, 2b
        step_again FROM_EL0
        expect  esr, EL0_STEP | 1 << 6
        step_again FROM_EL0
        expect  esr, SVC(5)
        and     x1, spsr, #SPSR_SS
        expect  x1, 0
// Returning from the call completes its step.
        try
        eret
        catch   FROM_EL0
        expect  esr, EL0_STEP - (1 << 24)
        expect  elr, 3b
// An instruction that faults has not been stepped.
        step_again FROM_EL0
        expect  esr, UNDEFINED
        and     x1, spsr, #SPSR_SS
        expect  x1, SPSR_SS

        set_system mdscr_el1, MDSCR_SS | MDSCR_KDE
        try
        enter   (SPSR_SS | 0x1c5)
1:      nop
        udf     #0
        catch   FROM_EL1H
        expect  esr, STEP
        expect  elr, 1b + 4
        pass

count:  mov     x3, #5000
1:      add     x1, x1, #1
counted:
        subs    x3, x3, #1
        b.ne    1b
        ret
