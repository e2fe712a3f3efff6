// The GICv2 of the virt board.

#define GICD 0x08000000
#define GICC 0x08010000

#define PMU_INTERRUPT            23
#define VIRTUAL_TIMER_INTERRUPT  27
#define PHYSICAL_TIMER_INTERRUPT 30
#define NO_INTERRUPT             1023

.macro poke address, value:vararg
        ldr     x19, =\address
        ldr     w26, =\value
        str     w26, [x19]
.endm

.macro start_gic
        poke    (GICD + 0x100), 1 << PMU_INTERRUPT | 1 << VIRTUAL_TIMER_INTERRUPT | 1 << PHYSICAL_TIMER_INTERRUPT
        poke    GICD, 1
        poke    (GICC + 4), 0xff
        poke    GICC, 1
.endm

// Acknowledges an interrupt and ends it.
.macro expect_interrupt number
        ldr     x19, =GICC
        ldr     w25, [x19, #0x0c]
        str     w25, [x19, #0x10]
        expect  actual, \number
.endm
