// The performance counters.
#include "rom.h"
#include "gic.h"

#define PMCR_E  (1 << 0)
#define PMCR_P  (1 << 1)
#define PMCR_C  (1 << 2)
#define PMCR_D  (1 << 3)
#define PMCR_LC (1 << 6)
#define CYCLE_COUNTER (1 << 31)
#define NOT_AT_EL1    (1 << 31)
#define INSTRUCTIONS  0x08
#define CYCLES        0x11

// Runs 2 * turns + 1 instructions.
.macro spin turns
        mov     x9, #\turns
1:      subs    x9, x9, #1
        b.ne    1b
.endm

        start_gic
        mrs     x0, pmcr_el0
        lsr     x0, x0, #11
        expect  x0, 0x41033000 >> 11

// Nothing counts until both enables are set.
        set_system pmcr_el0, PMCR_E | PMCR_P | PMCR_C
        spin    100
        expect_system pmccntr_el0, 0
        set_system pmcntenset_el0, -1
        expect_system pmcntenclr_el0, CYCLE_COUNTER | 0x3f
        spin    10000
        set_system pmcr_el0, 0
        mrs     x0, pmccntr_el0
        expect_between x0, 5000, (1 << 32)
        spin    100
        mrs     x1, pmccntr_el0
        sub     x0, x0, x1
        expect  x0, 0

// Software increments, an overflow, and the selected counter's registers.
        set_system pmcr_el0, PMCR_E | PMCR_LC
        set_system pmselr_el0, 2
        set_system pmxevtyper_el0, 0
        set_system pmxevcntr_el0, 0xfffffffe
        set_system pmswinc_el0, 1 << 2
        expect_system pmevcntr2_el0, 0xffffffff
        expect_system pmovsset_el0, 0
        set_system pmswinc_el0, 1 << 2
        expect_system pmxevcntr_el0, 0
        expect_system pmovsclr_el0, 1 << 2
        expect_interrupt NO_INTERRUPT
        set_system pmintenset_el1, 1 << 2
        expect_interrupt PMU_INTERRUPT
        set_system pmovsclr_el0, -1
        expect_interrupt NO_INTERRUPT
        set_system pmintenclr_el1, -1

// The cycle counter overflows at 32 bits without LC, and interrupts by itself.
        set_system pmcr_el0, PMCR_E
        set_system pmintenset_el1, CYCLE_COUNTER
        set_system pmccntr_el0, 0xffff0000
        try
        msr     daifclr, #2
1:      b       1b
        catch   (FROM_EL1H + IRQ)
        mrs     x0, pmccntr_el0
        expect_system pmovsset_el0, CYCLE_COUNTER
        set_system pmovsclr_el0, -1
        set_system pmintenclr_el1, -1

#ifndef QEMU // It counts neither instructions nor exact cycles.
        expect_between x0, 0x100000000, 0x100000100
        set_system pmevtyper0_el0, INSTRUCTIONS
        mrs     x0, pmevcntr0_el0
        spin    10000
        mrs     x1, pmevcntr0_el0
        sub     x0, x1, x0
        expect  x0, 20002

// At EL0 only: the loop, and the call that ends it.
        set_system pmevtyper0_el0, INSTRUCTIONS | NOT_AT_EL1
        set_system pmevcntr0_el0, 0
        el0_runs spin 10000
        expect_system pmevcntr0_el0, 20002

// The interrupt comes at the end of the cycle in which the counter overflows.
        set_system pmevcntr0_el0, -30001
        set_system pmintenset_el1, 1
        mov     x0, #0
        try
        enter   0x340
1:      add     x0, x0, #1
        b       1b
        catch   (FROM_EL0 + IRQ)
        expect  x0, 15001
        mrs     x0, pmevcntr0_el0
        expect_between x0, 0, 1

// Divided, the cycle counter runs at a 64th of the clock.
        set_system pmevtyper1_el0, CYCLES
        set_system pmcr_el0, PMCR_E | PMCR_P | PMCR_C | PMCR_D
        spin    10000
        set_system pmcr_el0, 0
        mrs     x0, pmccntr_el0
        mrs     x1, pmevcntr1_el0
        sub     x0, x0, x1, lsr #6
        expect_between x0, 0, 1
#endif

        set_system pmuserenr_el0, 0
        el0_faults TRAP(3, 3, 9, 13, 0, 1, 1), mrs x1, pmccntr_el0
        el0_runs mrs x1, pmuserenr_el0
        el0_faults UNDEFINED, msr pmuserenr_el0, x1
        set_system pmuserenr_el0, 1 << 2
        el0_runs mrs x1, pmccntr_el0
        el0_faults TRAP(3, 3, 9, 13, 0, 1, 0), msr pmccntr_el0, x1
        el0_faults TRAP(3, 3, 14, 8, 3, 1, 1), mrs x1, pmevcntr3_el0
        set_system pmuserenr_el0, 1
        el0_runs msr pmcr_el0, xzr
        el0_faults UNDEFINED, mrs x1, pmintenset_el1
        pass
