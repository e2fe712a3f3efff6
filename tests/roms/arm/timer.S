// The generic timer, interrupts through the GIC, and waiting for them.
#include "rom.h"
#include "gic.h"

#define ENABLE 1
#define MASK   2
#define STATUS 4

        start_gic
        expect_system cntfrq_el0, 62500000

.macro test_timer timer, count, interrupt
// The two views of the deadline agree, and the short one is signed.
        set_system \timer\()_tval_el0, 0x10000000
        mrs     x0, \timer\()_cval_el0
        mrs     x1, \count
        sub     x0, x0, x1
        expect_between x0, 0x0c000000, 0x10000000
        set_system \timer\()_ctl_el0, ENABLE
        expect_system \timer\()_ctl_el0, ENABLE
        set_system \timer\()_ctl_el0, ENABLE | MASK
        set_system \timer\()_cval_el0, 0
        expect_system \timer\()_ctl_el0, ENABLE | MASK | STATUS
        mrs     x0, \timer\()_tval_el0
        expect_between x0, 0x80000000, 0xffffffff
        expect_interrupt NO_INTERRUPT

// A masked interrupt ends wfi, no earlier than it is due, and is taken once unmasked.
        set_system \timer\()_tval_el0, 10000
        set_system \timer\()_ctl_el0, ENABLE
1:      wfi
        mrs     x0, isr_el1
        cbz     x0, 1b
        expect  x0, 0x80
        mrs     x0, \count
        mrs     x1, \timer\()_cval_el0
        sub     x0, x0, x1
        expect_between x0, 0, 62500000
        try
        msr     daifclr, #2
1:      isb
        catch   (FROM_EL1H + IRQ)
        expect_between elr, 1b, (1b + 4)
        expect_interrupt \interrupt
        set_system \timer\()_ctl_el0, 0
        expect_interrupt NO_INTERRUPT
.endm

        test_timer cntv, cntvct_el0, VIRTUAL_TIMER_INTERRUPT
        test_timer cntp, cntpct_el0, PHYSICAL_TIMER_INTERRUPT

// An interrupt finds a hot loop's registers and flags in order, and leaves ESR alone.
        set_system esr_el1, 0x1234
        mov     x0, #0
        mov     x1, #0
        set_system cntv_tval_el0, 20000
        set_system cntv_ctl_el0, ENABLE
        try
        enter   0x60000340
1:      add     x0, x0, #1
        add     x1, x1, #1
        cmp     x0, x1
        b       1b
        catch   (FROM_EL0 + IRQ)
        adr     x2, 1b + 4
        cmp     elr, x2
        cinc    x1, x1, eq
        sub     x0, x0, x1
        expect  x0, 0
        expect  spsr, 0x60000340
        expect  esr, 0x1234

// It is still pending, so it comes as soon as msr or eret unmasks it.
        try
        set_system daif, 0x340
        catch   (FROM_EL1H + IRQ)
        try
        enter   0x344
1:      b       1b
        catch   (FROM_EL1T + IRQ)
        expect  elr, 1b

// The GIC can send it as an FIQ instead.
        poke    GICC, 1 | 1 << 3
        expect_system isr_el1, 0x40
        try
        msr     daifclr, #3
        isb
        catch   (FROM_EL1H + FIQ)
        set_system cntv_ctl_el0, 0

// wfe goes on after sev, and at each edge of the event stream.
        next_check
        sev
        wfe
        sevl
        wfe
        set_system cntkctl_el1, 1 << 2 | 9 << 4
        wfe
        mrs     x0, cntvct_el0
        wfe
        mrs     x1, cntvct_el0
#ifndef QEMU // It never sleeps in wfe.
        sub     x1, x1, x0
        expect_between x1, 1023, 1025
        and     x0, x0, #0x3ff
        expect_between x0, 0x200, 0x202
#endif

// CNTKCTL decides what EL0 may see.
        set_system cntkctl_el1, 0
        el0_faults TRAP(3, 3, 14, 0, 0, 1, 1), mrs x1, cntfrq_el0
        el0_faults TRAP(3, 3, 14, 0, 2, 1, 1), mrs x1, cntvct_el0
        el0_faults TRAP(3, 3, 14, 3, 1, 31, 0), msr cntv_ctl_el0, xzr
        set_system cntkctl_el1, 1 << 1 | 1 << 8
        el0_runs mrs x1, cntfrq_el0
        el0_runs mrs x1, cntvct_el0
        el0_runs msr cntv_ctl_el0, xzr
        el0_faults TRAP(3, 3, 14, 0, 1, 1, 1), mrs x1, cntpct_el0
        el0_faults TRAP(3, 3, 14, 2, 0, 1, 1), mrs x1, cntp_tval_el0
        pass
