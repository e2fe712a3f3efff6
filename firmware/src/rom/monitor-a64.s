// The boot ROM of the virt board: a monitor that shows and changes memory and registers, and runs code.

        .equ    GICD, 0x08000000
        .equ    GICC, 0x08010000
        .equ    UART, 0x09000000
        .equ    UART_FLAGS, 0x18
        .equ    UART_MASK, 0x38
        .equ    PSCI_SYSTEM_OFF, 0x84000008

        // The monitor's RAM ends where the user's begins. It starts with the program's registers.
        .equ    WORK, 0x400ff000
        .equ    USER, 0x40100000
        .equ    SAVED_SP, 31 * 8
        .equ    SAVED_PC, 32 * 8
        .equ    SAVED_STATE, 33 * 8
        .equ    IS_RUNNING, 34 * 8
        .equ    NUMBERS, 35 * 8
        .equ    LINE_SIZE, 120
        .equ    LINE, NUMBERS + LINE_SIZE * 4

work    .req    x28
count   .req    x27                     // of the numbers after the command
first   .req    x26
second  .req    x25

        .macro  say text
        adr     x0, \text
        bl      print
        .endm

        .macro  put character
        mov     w0, #\character
        bl      print_character
        .endm

        .text
reset:  ldr     work, =WORK
        mov     x1, #0
1:      str     xzr, [work, x1]
        add     x1, x1, #8
        cmp     x1, #NUMBERS
        b.lo    1b
        str     x0, [work]              // the device tree
        mov     x0, #0x3c5              // EL1, with interrupts masked
        str     x0, [work, #SAVED_STATE]
        ldr     x0, =USER
        str     x0, [work, #SAVED_PC]
        add     x0, x0, #0x100000
        str     x0, [work, #SAVED_SP]
        adr     x0, vectors
        msr     vbar_el1, x0
        mov     x0, #3 << 20            // programs may use floating point
        msr     cpacr_el1, x0

        ldr     x0, =UART               // a key will wake the core from wfi
        mov     w1, #0x50
        str     w1, [x0, #UART_MASK]
        ldr     x0, =GICD
        mov     w1, #1 << (33 - 32)
        str     w1, [x0, #0x104]
        mov     w1, #1
        str     w1, [x0]
        ldr     x0, =GICC
        str     w1, [x0]
        mov     w1, #0xff
        str     w1, [x0, #4]
        say     banner

prompt: say     arrow
        bl      read_line
        add     x19, work, #LINE
1:      ldrb    w20, [x19], #1
        cbz     w20, prompt
        cmp     w20, #' '
        b.eq    1b
        bl      read_numbers
        ldp     first, second, [work, #NUMBERS]
        orr     w20, w20, #0x20         // lower case
        cmp     w20, #'m'
        b.eq    show_memory
        cmp     w20, #'w'
        b.eq    write_memory
        cmp     w20, #'r'
        b.eq    registers
        cmp     w20, #'g'
        b.eq    go
        cmp     w20, #'q'
        b.eq    quit
help:   say     commands
        b       prompt

show_memory:
        cbz     count, help
        cmp     count, #2
        mov     x0, #16
        csel    second, second, x0, hs
1:      cbz     second, prompt
        ldr     wzr, [first]            // any fault comes before the line starts
        mov     x0, first
        bl      print_doubleword
        put     ':'
        mov     x19, #4
2:      put     ' '
        ldr     w0, [first], #4
        bl      print_word
        sub     x19, x19, #1
        subs    second, second, #1
        ccmp    x19, #0, #4, ne
        b.ne    2b
        say     newline
        b       1b

write_memory:
        subs    count, count, #1
        b.le    help
        add     x19, work, #NUMBERS
1:      ldr     x0, [x19, #8]!
        str     w0, [first]
        dc      cvau, first
        add     first, first, #4
        subs    count, count, #1
        b.ne    1b
        b       prompt

registers:
        cbz     count, show_registers
        cmp     count, #2
        b.ne    help
        cmp     first, #0x31            // the register's number is in decimal
        and     x0, first, #15
        ccmp    x0, #9, #2, ls
        b.hi    help
        lsr     first, first, #4
        mov     x1, #10
        madd    x0, first, x1, x0
        str     second, [work, x0, lsl #3]
        b       prompt

show_registers:
        mov     x19, #0
        adr     x20, names
1:      mov     x0, x20
        bl      print
        mov     x20, x0
        ldr     x0, [work, x19, lsl #3]
        bl      print_doubleword
        add     x19, x19, #1
        cmp     x19, #SAVED_PC / 8
        b.ls    1b
        say     newline
        b       prompt

go:     cbz     count, 1f
        adr     x0, return
        str     x0, [work, #30 * 8]
        str     first, [work, #SAVED_PC]
1:      dsb     ish
        ic      iallu
        dsb     ish
        str     work, [work, #IS_RUNNING]
        ldp     x0, x1, [work, #SAVED_PC]
        msr     elr_el1, x0
        msr     spsr_el1, x1
        ldr     x0, [work, #SAVED_SP]
        mov     sp, x0
        mov     x0, work
        .irp    n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,0
        ldr     x\n, [x0, #\n * 8]
        .endr
        eret

return: brk     #0
        b       return

quit:   ldr     w0, =PSCI_SYSTEM_OFF
        hvc     #0

// Every exception comes here, with x0 in tpidr_el1. The monitor's own leave the program as it is.
trap:   ldr     x0, =WORK + IS_RUNNING
        ldr     x0, [x0]
        cbz     x0, 1f
        .irp    n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30
        str     x\n, [x0, #\n * 8]
        .endr
        mov     work, x0
        str     xzr, [work, #IS_RUNNING]
        mrs     x0, tpidr_el1
        str     x0, [work]
        mov     x0, sp
        str     x0, [work, #SAVED_SP]
        mrs     x19, elr_el1
        mrs     x20, esr_el1
        lsr     x0, x20, #26
        cmp     x0, #0x3c               // go on after a brk, not at it
        add     x0, x19, #4
        csel    x0, x0, x19, eq
        mrs     x1, spsr_el1
        stp     x0, x1, [work, #SAVED_PC]
        adr     x0, return
        cmp     x0, x19
        b.eq    2f
        say     stopped
        mov     x0, x19
        bl      print_doubleword
        say     syndrome
        mov     x0, x20
        bl      print_word
        say     newline
        b       prompt
1:      say     bad_address
        b       prompt
2:      say     returned
        ldr     x0, [work]
        bl      print_doubleword
        say     newline
        b       prompt

// Reads a line into LINE, with echo and rubbing out.
read_line:
        mov     x24, lr
        add     x19, work, #LINE
        mov     x20, #0
1:      ldr     x1, =UART
        ldr     w0, [x1, #UART_FLAGS]
        tbz     w0, #4, 2f              // is there anything to receive?
        wfi
        b       1b
2:      ldrb    w0, [x1]
        cmp     w0, #'\r'
        ccmp    w0, #'\n', #4, ne
        b.eq    4f
        cmp     w0, #0x7f
        ccmp    w0, #'\b', #4, ne
        b.eq    3f
        cmp     x20, #LINE_SIZE
        b.hs    1b
        cmp     w0, #' '
        b.lo    1b
        strb    w0, [x19, x20]
        add     x20, x20, #1
        bl      print_character
        b       1b
3:      cbz     x20, 1b
        sub     x20, x20, #1
        say     rub_out
        b       1b
4:      strb    wzr, [x19, x20]
        say     newline
        ret     x24

// Reads the hexadecimal numbers at x19 into NUMBERS.
read_numbers:
        mov     count, #0
        add     x3, work, #NUMBERS
1:      ldrb    w0, [x19], #1
        cmp     w0, #' '
        b.eq    1b
        cbz     w0, 4f
        mov     x1, #0
2:      orr     w0, w0, #0x20
        cmp     w0, #'x'                // pass over 0x
        ccmp    x1, #0, #0, eq
        b.eq    3f
        sub     w2, w0, #'0'
        cmp     w2, #10
        b.lo    5f
        sub     w2, w0, #'a'
        cmp     w2, #6
        b.hs    help
        add     w2, w2, #10
5:      add     x1, x2, x1, lsl #4
3:      ldrb    w0, [x19], #1
        cmp     w0, #' '
        b.hi    2b
        str     x1, [x3, count, lsl #3]
        add     count, count, #1
        cbnz    w0, 1b
4:      ret

// The routines that print use only x0 to x3.
print_word:
        mov     x2, #32
        b       1f
print_doubleword:
        mov     x2, #64
1:      ldr     x1, =UART
2:      sub     x2, x2, #4
        lsr     x3, x0, x2
        and     x3, x3, #15
        cmp     x3, #10
        b.lo    3f
        add     x3, x3, #'a' - '0' - 10
3:      add     x3, x3, #'0'
        strb    w3, [x1]
        cbnz    x2, 2b
        ret

print_character:
        ldr     x1, =UART
        strb    w0, [x1]
        ret

// Prints the string at x0, and leaves x0 just after it.
print:  ldr     x1, =UART
1:      ldrb    w2, [x0], #1
        cbz     w2, 2f
        strb    w2, [x1]
        b       1b
2:      ret

        .ltorg

banner: .asciz  "Orrery monitor for ARMv8. RAM from 40100000 is yours. Type h for help.\r\n"
commands:
        .ascii  "m ADDRESS [COUNT]  show words of memory\r\n"
        .ascii  "w ADDRESS WORD...  write words to memory\r\n"
        .ascii  "r [NUMBER VALUE]   show the registers, or set one (31 is sp)\r\n"
        .ascii  "g [ADDRESS]        call the code at an address, or go on\r\n"
        .ascii  "q                  power off\r\n"
        .asciz  "All but a register's number are hexadecimal.\r\n"
arrow:  .asciz  "> "
rub_out:
        .asciz  "\b \b"
stopped:
        .asciz  "stopped at "
syndrome:
        .asciz  ", ESR "
returned:
        .asciz  "returned "
bad_address:
        .ascii  "no word is there"
newline:
        .asciz  "\r\n"
names:  .asciz  "x0  ", "  x1  ", "  x2  ", "\r\nx3  ", "  x4  ", "  x5  ", "\r\nx6  ", "  x7  ", "  x8  "
        .asciz  "\r\nx9  ", "  x10 ", "  x11 ", "\r\nx12 ", "  x13 ", "  x14 ", "\r\nx15 ", "  x16 ", "  x17 "
        .asciz  "\r\nx18 ", "  x19 ", "  x20 ", "\r\nx21 ", "  x22 ", "  x23 ", "\r\nx24 ", "  x25 ", "  x26 "
        .asciz  "\r\nx27 ", "  x28 ", "  x29 ", "\r\nx30 ", "  sp  ", "  pc  "

        .balign 0x800
vectors:
        .rept   16
        .balign 0x80
        msr     tpidr_el1, x0
        b       trap
        .endr
