// Four cores: PSCI, the global monitor, events, broadcast invalidation, the GIC and the clock.
#include "../arm/rom.h"
#include "../arm/gic.h"
#include "../arm/paging.h"

#define CPU_OFF       0x84000002
#define CPU_ON        0xc4000003
#define AFFINITY_INFO 0xc4000004
#define SGIR          (GICD + 0xf00)
#define ROUNDS        30000

.macro psci function, first, second=0, third=0
        ldr     x0, =\function
        ldr     x1, =\first
        ldr     x2, =\second
        ldr     x3, =\third
        hvc     #0
.endm

// Each other core has a mailbox, in a granule of its own: a job's address, and then its result.
.macro start core, job
        ldr     x19, =mailboxes + 64 * \core
        ldr     x18, =\job
        stlr    x18, [x19]
.endm

// Leaves the result in X0.
.macro finish core
        ldr     x19, =mailboxes + 64 * \core
97:     ldar    x18, [x19]
        cbnz    x18, 97b
        ldr     x0, [x19, #8]
.endm

.macro on core, job
        start   \core, \job
        finish  \core
.endm

.macro together job
        .irp    core, 1, 2, 3
        start   \core, \job
        .endr
        bl      \job
        .irp    core, 1, 2, 3
        finish  \core
        .endr
.endm

        start_paging
        map     frame_a + PAGE
        start_gic

// Starting and stopping.
        psci    AFFINITY_INFO, 1
        expect  x0, 1
        psci    CPU_ON, 4, secondary
        expect  x0, -2
        .irp    core, 1, 2, 3
        psci    CPU_ON, \core, secondary, mailboxes + 64 * \core
        expect  x0, 0
        on      \core, identify
        expect  x0, 0x80000000 + \core
        .endr
        psci    CPU_ON, 1, secondary
        expect  x0, -4
        psci    AFFINITY_INFO, 1
        expect  x0, 0
        start   3, turn_off
1:      psci    AFFINITY_INFO, 3
        cbz     x0, 1b
        start   3, identify
        psci    CPU_ON, 3, secondary, mailboxes + 64 * 3
        finish  3
        expect  x0, 0x80000003

// Only a store by another core to the same granule ends a reservation.
        ldr     x10, =shared
        ldxr    x11, [x10]
        on      1, store_elsewhere
        stxr    w12, x11, [x10]
        expect  x12, 0
        ldxr    x11, [x10]
        on      1, increment
        stxr    w12, xzr, [x10]
        expect  x12, 1
        expect_at shared, 1
#ifndef QEMU // It compares values.
        ldxr    x11, [x10]
        on      1, store_the_same
        stxr    w12, xzr, [x10]
        expect  x12, 1
#endif

// A core sleeps in `wfe` until its reservation ends, or until `sev`.
        start   1, await_change
        bl      pause
        bl      increment
        finish  1
#ifndef QEMU // It never sleeps there.
        expect  x0, 1
        start   1, await_event
        bl      pause
        ldr     x0, =mailboxes + 64
        ldr     x0, [x0]
        expect  x0, await_event
        sev
        finish  1
#endif

// Each core has a TLB of its own.
        on      1, read_window
        expect  x0, A
        describe level3, 0, frame_b + PAGE
        flush
        expect_at WINDOW, B
#ifndef QEMU // It may drop an entry at any time.
        on      1, read_window
        expect  x0, A
#endif
        ldr     x0, =WINDOW >> 12
        tlbi    vae1is, x0
        dsb     ish
        on      1, read_window
        expect  x0, B
        describe level3, 0, frame_a + PAGE
        tlbi    vmalle1is
        dsb     ish
        on      1, read_window
        expect  x0, A

// Code that is hot on one core, and changed by another.
        on      2, call_patched
        expect  x0, ROUNDS
        adr     x1, patched
        ldr     w2, replacement
        str     w2, [x1]
        dc      cvau, x1
        dsb     ish
        ic      ivau, x1
        dsb     ish
        on      2, call_patched
        expect  x0, 2 * ROUNDS

// A software interrupt names its sender. A shared one goes to its target, and a timer's to its own core.
        ldr     x0, =GICD
        ldr     w0, [x0, #4]
        ubfx    x0, x0, #5, #3
        expect  x0, 3
        start   2, await_interrupt
        on      3, interrupt_core_2
        finish  2
        expect  x0, 3 << 10 | 5
        on      3, interrupt_the_others
        expect_interrupt 3 << 10 | 6
        .irp    core, 1, 2
        on      \core, await_interrupt
        expect  x0, 3 << 10 | 6
        .endr
        poke    (GICD + 0x800 + 40), 1 << 1
        poke    (GICD + 0x104), 1 << 8
        poke    (GICD + 0x204), 1 << 8
        expect_interrupt NO_INTERRUPT
        on      1, await_interrupt
        expect  x0, 40
        on      2, await_timer
        expect  x0, VIRTUAL_TIMER_INTERRUPT
        expect_interrupt NO_INTERRUPT

// All four at once.
        together add_exclusively
        expect_at shared, 2 + 4 * ROUNDS
        together add_under_lock
        expect_at guarded, 4 * ROUNDS / 100
        together pass_the_time
        expect_at went_back, 0

#ifndef QEMU // Its clock is the host's.
// Four take no longer than one.
        mrs     x10, cntvct_el0
        together work
        mrs     x11, cntvct_el0
        bl      work
        mrs     x12, cntvct_el0
        sub     x12, x12, x11
        sub     x11, x11, x10
        mov     x0, #100
        mul     x11, x11, x0
        udiv    x0, x11, x12
        expect_between x0, 95, 110
#endif
        pass

secondary:
        mov     x17, x0
        start_paging
        start_gic
1:      ldr     x1, [x17]
        cbz     x1, 1b
        dmb     sy
        isb
        blr     x1
        str     x0, [x17, #8]
        stlr    xzr, [x17]
        b       1b

identify:
        mrs     x0, mpidr_el1
        ret

turn_off:
        psci    CPU_OFF, 0

increment:
        ldr     x1, =shared
        ldr     x0, [x1]
        add     x0, x0, #1
        str     x0, [x1]
        ret

store_the_same:
        ldr     x1, =shared
        ldr     x0, [x1]
        str     x0, [x1]
        ret

store_elsewhere:
        ldr     x1, =guarded
        str     xzr, [x1]
        ret

// Gives how often it woke.
await_change:
        ldr     x1, =shared
        mov     x0, #-1
        sevl
1:      wfe
        add     x0, x0, #1
        ldaxr   x2, [x1]
        cmp     x2, #1
        b.eq    1b
        clrex
        ret

await_event:
        sevl
        wfe
        wfe
        ret

read_window:
        ldr     x1, =WINDOW
        ldr     x0, [x1]
        ret

call_patched:
        mov     x0, #0
        mov     x1, #ROUNDS
patched: add    x0, x0, #1
        subs    x1, x1, #1
        b.ne    patched
        ret
replacement:
        add     x0, x0, #2

interrupt_core_2:
        poke    SGIR, 1 << 18 | 5
        ret

interrupt_the_others:
        poke    SGIR, 1 << 24 | 6
        ret

await_timer:
        set_system cntv_tval_el0, 1000
        set_system cntv_ctl_el0, 1
await_interrupt:
        wfi
        ldr     x1, =GICC
        ldr     w0, [x1, #0x0c]
        cmp     w0, #NO_INTERRUPT
        b.eq    await_interrupt
        set_system cntv_ctl_el0, 0
        str     w0, [x1, #0x10]
        ret

add_exclusively:
        ldr     x1, =shared
        mov     x2, #ROUNDS
1:      ldaxr   x0, [x1]
        add     x0, x0, #1
        stlxr   w3, x0, [x1]
        cbnz    w3, 1b
        subs    x2, x2, #1
        b.ne    1b
        ret

// A ticket lock whose waiters only spin.
add_under_lock:
        ldr     x1, =tickets
        ldr     x4, =guarded
        mov     x2, #ROUNDS / 100
1:      ldaxr   x0, [x1]
        add     x5, x0, #1
        stxr    w3, x5, [x1]
        cbnz    w3, 1b
        add     x6, x1, #64
2:      ldar    x3, [x6]
        cmp     x3, x0
        b.ne    2b
        ldr     x0, [x4]
        mov     x3, #1000
3:      subs    x3, x3, #1
        b.ne    3b
        add     x0, x0, #1
        str     x0, [x4]
        stlr    x5, [x6]
        subs    x2, x2, #1
        b.ne    1b
        ret

// No core may read an earlier count than one that another has shown it.
pass_the_time:
        ldr     x1, =shared
        ldr     x4, =went_back
        mov     x2, #ROUNDS
        stlr    xzr, [x1]
1:      ldar    x3, [x1]
        isb
        mrs     x0, cntvct_el0
        stlr    x0, [x1]
        cmp     x0, x3
        b.hs    2f
        str     x3, [x4]
2:      subs    x2, x2, #1
        b.ne    1b
        ret

work:   ldr     x0, =3000000
        b       1f
pause:  ldr     x0, =300000
1:      subs    x0, x0, #1
        b.ne    1b
        ret
        .ltorg

        .data
        .balign 4096
mailboxes: .space 4 * 64
shared: .space  64
guarded: .space 64
went_back: .space 64
tickets: .space 2 * 64
