// Exception entry and return: vectors, syndromes, PSTATE and the stack pointers.
#include "rom.h"

        expect_system currentel, 4
        expect_system spsel, 1
        expect_system daif, 0x3c0

// Entry saves PSTATE and masks everything. A call returns to the next instruction.
        set_system nzcv, 0xa0000000
        msr     daifclr, #5
        try
1:      svc     #0x1234
        catch   FROM_EL1H
        expect  esr, SVC(0x1234)
        expect  elr, 1b + 4
        expect  spsr, 0xa0000285
        expect_system daif, 0x3c0
#ifndef QEMU // It clears the flags on entry.
        expect_system nzcv, 0xa0000000
#endif

// Flags that a comparison left are saved too.
        mov     x0, #1 << 63
        cmp     x0, #1
        faults  ESR(0x3c, 7), brk #7
        expect  spsr, 0x300003c5

        faults  UNDEFINED, udf #1
        faults  UNDEFINED, .inst 0xffffffff
        faults  UNDEFINED, smc #1
        faults  UNDEFINED, hlt #1
        faults  UNDEFINED, dcps1
        faults  UNDEFINED, drps
        faults  UNDEFINED, .inst 0xb8200000     // ldadd, from ARMv8.1
        el0_faults UNDEFINED, hvc #0
        el0_faults UNDEFINED, smc #0
        el0_faults UNDEFINED, eret
        el0_faults UNDEFINED, msr spsel, #1
        el0_faults ESR(0x3c, 0xffff), brk #0xffff

// Firmware answers hvc: this is PSCI_VERSION.
        mov     w0, #0x84000000
        hvc     #0
        lsr     x0, x0, #16
        expect  x0, 1

// No hint or prefetch faults, allocated or not.
        next_check
        mov     x0, #-1
        .set    number, 4
        .rept   124
        hint    #number
        .set    number, number + 1
        .endr
        nop
        yield
        .set    number, 0
        .rept   32
        prfm    #number, [x0]
        prfum   #number, [x0, #-1]
        prfm    #number, [x0, x0, lsl #3]
        prfm    #number, _start
        .set    number, number + 1
        .endr
        dmb     ish
        dsb     #0
        isb     #3

// Each level has its own stack pointer, and EL1 may use either.
        set_system sp_el0, 0x1230
        msr     spsel, #0
        mov     x0, sp
        add     sp, sp, #0x10
        try
        mrs     x1, sp_el0
        catch   FROM_EL1T
        expect  esr, UNDEFINED
        and     x1, spsr, #15
        expect  x1, 4
        expect  x0, 0x1230
        expect  sp, stack_top
        expect_system sp_el0, 0x1240
        el0_runs sub sp, sp, #0x40
        expect_system sp_el0, 0x1200
        expect  sp, stack_top
        msr     spsel, xzr
        expect  sp, 0x1200
        msr     spsel, #1

// A return restores the flags and masks.
        enter   0x50000145
        expect_system nzcv, 0x50000000
        expect_system daif, 0x140
        msr     daifset, #15

// A return to a mode that does not exist stays put, and the next instruction faults.
        .irp    mode, 0x9, 0xd, 0x1, 0x6
        try
        enter   (0x800003c0 + \mode)
1:      nop
        catch   FROM_EL1H
        compare esr, ESR(0x0e, 0)
        compare elr, 1b
        compare spsr, 0x801003c5
        .endr
        try
        enter   0x1003c0
        nop
        catch   FROM_EL0
        expect  esr, ESR(0x0e, 0)

        adr     x0, main + 2
        jump_faults ESR(0x22, 0)

// Nothing is at this address.
        mov     x0, #0x0b000000
        faults  DATA(EXTERNAL), ldr w1, [x0, #4]
        expect  far, 0x0b000004
        faults  DATA(EXTERNAL + WRITE), str w1, [x0]
        jump_faults FETCH(EXTERNAL)

// CPACR turns the FPU off for EL0, or for both levels.
#define FP_DISABLED ESR(0x07, 0x1e00000)
        el0_runs fadd d0, d0, d0
        set_system cpacr_el1, 1 << 20
        fadd    d0, d0, d0
        el0_faults FP_DISABLED, fadd d0, d0, d0
        set_system cpacr_el1, 0
        faults  FP_DISABLED, add v0.4s, v0.4s, v0.4s
        faults  FP_DISABLED, ldr q0, [sp]
        faults  FP_DISABLED, mrs x0, fpcr
        faults  FP_DISABLED, msr fpsr, x0

        clear_bits sctlr_el1, (SCTLR_NTWI | SCTLR_NTWE)
        el0_faults ESR(0x01, 0x1e00000), wfi
        el0_runs wfe                            // The return sent an event.
#ifndef QEMU // It never sleeps in wfe, so never traps it.
        try
        enter   0x3c0
        wfe
        wfe
        catch   FROM_EL0
        expect  esr, ESR(0x01, 0x1e00001)
#endif
        pass
