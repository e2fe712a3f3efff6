// What every ROM shares: start-up, vectors, checks and the report. A ROM is the code after the
// #include, and ends with `pass`. X19 to X28 belong to this file.

#define ESR(class, details) ((class) << 26 | 1 << 25 | (details))
#define UNDEFINED           ESR(0, 0)
#define SVC(number)         ESR(0x15, number)
#define TRAP(op0, op1, crn, crm, op2, rt, read) \
        ESR(0x18, op0 << 20 | op2 << 17 | op1 << 14 | crn << 10 | rt << 5 | crm << 1 | read)
#define EL0_FETCH(status)   ESR(0x20, status)
#define FETCH(status)       ESR(0x21, status)
#define EL0_DATA(status)    ESR(0x24, status)
#define DATA(status)        ESR(0x25, status)

// Fault statuses. Add the level of the walk to the first four.
#define ADDRESS_SIZE 0x00
#define TRANSLATION  0x04
#define ACCESS_FLAG  0x08
#define PERMISSION   0x0c
#define EXTERNAL     0x10
#define ALIGNMENT    0x21
#define WRITE        0x40
#define MAINTENANCE  0x140

// Offsets in the vector table.
#define FROM_EL1T 0x000
#define FROM_EL1H 0x200
#define FROM_EL0  0x400
#define IRQ       0x080
#define FIQ       0x100

#define SCTLR_M    (1 << 0)
#define SCTLR_A    (1 << 1)
#define SCTLR_SA   (1 << 3)
#define SCTLR_SA0  (1 << 4)
#define SCTLR_UMA  (1 << 9)
#define SCTLR_DZE  (1 << 14)
#define SCTLR_UCT  (1 << 15)
#define SCTLR_NTWI (1 << 16)
#define SCTLR_NTWE (1 << 18)
#define SCTLR_WXN  (1 << 19)
#define SCTLR_UCI  (1 << 26)

// What the last exception left.
esr     .req x20
elr     .req x21
far     .req x22
spsr    .req x23
vector  .req x24
// The check in progress.
actual  .req x25
wanted  .req x26
check   .req x27
// Where to go on, at EL1h, after an exception. Zero when none is expected.
resume  .req x28

        .set checks, 0

.macro name_check number
check_\number:
.endm

.macro next_check
        .set checks, checks + 1
        .if checks > 120
        .error "the exit status has no room for more checks"
        .endif
        .altmacro
        name_check %checks
        .noaltmacro
        mov     check, #checks
.endm

// Leaves the flags alone.
.macro compare register, value:vararg
        mov     actual, \register
        ldr     wanted, =\value
        eor     x19, actual, wanted
        cbnz    x19, fail
.endm

.macro expect register, value:vararg
        next_check
        compare \register, \value
.endm

.macro expect_between register, low, high
        next_check
        mov     actual, \register
        ldr     wanted, =\low
        cmp     actual, wanted
        b.lo    fail
        ldr     wanted, =\high
        cmp     actual, wanted
        b.hi    fail
.endm

.macro expect_system name, value:vararg
        mrs     x19, \name
        expect  x19, \value
.endm

.macro set_system name, value:vararg
        ldr     x19, =\value
        msr     \name, x19
        isb
.endm

.macro set_bits name, bits
        mrs     x19, \name
        ldr     wanted, =\bits
        orr     x19, x19, wanted
        msr     \name, x19
        isb
.endm

.macro clear_bits name, bits
        mrs     x19, \name
        ldr     wanted, =\bits
        bic     x19, x19, wanted
        msr     \name, x19
        isb
.endm

// The code between `try` and `catch` must take an exception through the given vector.
.macro try
        next_check
        adr     resume, 99f
        mov     vector, #-1
.endm

.macro catch offset
99:     mov     resume, #0
        compare vector, \offset
.endm

// Goes on with the next instruction in the given PSTATE.
.macro enter pstate
        set_system spsr_el1, \pstate
        adr     x19, . + 12
        msr     elr_el1, x19
        eret
.endm

.macro faults syndrome, instruction:vararg
        try
98:     \instruction
        catch   FROM_EL1H
        compare esr, \syndrome
        compare elr, 98b
.endm

.macro el0_faults syndrome, instruction:vararg
        try
        enter   0x3c0
98:     \instruction
        svc     #0
        catch   FROM_EL0
        compare esr, \syndrome
        compare elr, 98b
.endm

.macro el0_runs instruction:vararg
        try
        enter   0x3c0
        \instruction
        svc     #0
        catch   FROM_EL0
        compare esr, SVC(0)
.endm

// A jump to X0 must fault there.
.macro jump_faults syndrome
        try
        blr     x0
        catch   FROM_EL1H
        compare esr, \syndrome
        sub     x19, elr, x0
        compare x19, 0
        sub     x19, far, x0
        compare x19, 0
.endm

.macro pass
        mov     check, #0
        b       exit
        .ltorg
.endm

        .text
        .globl  _start
_start: msr     daifset, #15
        ldr     x0, =stack_top
        mov     sp, x0
        set_system vbar_el1, vectors
        set_system cpacr_el1, 3 << 20
        mov     resume, #0
        mov     check, #0
        b       main

        .balign 0x800
vectors:
        .rept   16
        .balign 0x80
        mov     vector, #(. - vectors)
        mrs     esr, esr_el1
        mrs     elr, elr_el1
        mrs     far, far_el1
        mrs     spsr, spsr_el1
        cbz     resume, unexpected
        mov     x19, resume
        mov     resume, #0
        br      x19
        .endr

// Reports the syndrome and address of an exception after the last check.
unexpected:
        mov     actual, esr
        mov     wanted, elr
        mov     check, #121
fail:   ldr     x1, =message
        add     x2, x1, #4
        mov     x3, actual
        bl      hexadecimal
        add     x2, x1, #29
        mov     x3, wanted
        bl      hexadecimal
        mov     w0, #0x04               // SYS_WRITE0
        hlt     #0xf000
exit:   ldr     x1, =status
        str     check, [x1, #8]
        mov     w0, #0x18               // SYS_EXIT
        hlt     #0xf000

// Writes X3 as 16 digits at X2.
hexadecimal:
        mov     x4, #16
1:      ror     x3, x3, #60
        and     w5, w3, #15
        cmp     w5, #10
        mov     w6, #'0'
        mov     w7, #'a' - 10
        csel    w6, w6, w7, lo
        add     w5, w5, w6
        strb    w5, [x2], #1
        subs    x4, x4, #1
        b.ne    1b
        ret
        .ltorg

        .data
        .balign 16
status: .quad   0x20026, 0
message: .asciz "got 0123456789abcdef, wanted 0123456789abcdef\n"
        .balign 16
        .space  256
stack_top:

        .text
main:
