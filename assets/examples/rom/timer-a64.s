// An interrupt handler on bare metal: orrery run --board virt --bios timer-a64.s

        .equ    GICD, 0x08000000        // the interrupt controller's distributor
        .equ    GICC, 0x08010000        // and its interface to this core
        .equ    UART, 0x09000000
        .equ    TICKS, 0x40100000       // a word of RAM, with the stack below it
        .equ    TIMER, 27               // the virtual timer's interrupt
        .equ    PERIOD, 100000

        .text
        ldr     x19, =TICKS
        mov     sp, x19
        str     wzr, [x19]
        adr     x0, vectors
        msr     vbar_el1, x0

        mov     x0, #GICD
        mov     w1, #1 << TIMER
        str     w1, [x0, #0x100]        // let this interrupt through
        mov     w1, #1
        str     w1, [x0]                // turn on the distributor
        mov     x0, #GICC
        str     w1, [x0]                // and the interface
        mov     w2, #0xff
        str     w2, [x0, #4]            // for any priority

        ldr     x0, =PERIOD
        msr     cntv_tval_el0, x0
        msr     cntv_ctl_el0, x1

sleep:  wfi                             // wakes even while interrupts are masked
        msr     daifclr, #2             // so the handler runs here, and never during the test below
        isb
        msr     daifset, #2
        ldr     w0, [x19]
        cmp     w0, #3
        b.lt    sleep

        ldr     w0, =0x84000008         // ask the firmware to power off
        hvc     #0

handler:
        stp     x0, x1, [sp, #-32]!     // the interrupted code must find its registers as they were
        str     x2, [sp, #16]
        mov     x0, #GICC
        ldr     w2, [x0, #0xc]          // acknowledge the interrupt
        ldr     x0, =PERIOD
        msr     cntv_tval_el0, x0       // which also takes back the timer's request

        ldr     x1, =TICKS
        ldr     w0, [x1]
        add     w0, w0, #1
        str     w0, [x1]
        mov     x1, #UART
        add     w0, w0, #'0'
        strb    w0, [x1]
        mov     w0, #'\n'
        strb    w0, [x1]

        mov     x0, #GICC
        str     w2, [x0, #0x10]         // the end of the interrupt
        ldr     x2, [sp, #16]
        ldp     x0, x1, [sp], #32
        eret

        .balign 0x800
vectors:
        .skip   0x280                   // an IRQ from the same level comes here
        b       handler
