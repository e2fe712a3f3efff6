# The boot ROM of the malta board: a monitor that shows and changes memory and registers, and runs code.

        .equ    PORTS, 0xb0000000       # where they are at reset, uncached
        .equ    PIC, 0x20
        .equ    PIC_LEVELS, 0x4d0
        .equ    UART, 0x3f8
        .equ    UART_IRQ, 4
        .equ    STATUS, 0x24400400      # the FPU, 64-bit floats, these vectors, and IP2 to wake from wait
        .equ    EXL, 2
        .equ    UHI_EXIT, 1

        # The monitor's RAM ends where the user's begins. It starts with the program's registers.
        .equ    WORK, 0x800ff000
        .equ    USER, 0x80100000
        .equ    SAVED_PC, 32 * 8
        .equ    IS_RUNNING, 33 * 8
        .equ    NUMBERS, 34 * 8
        .equ    LINE_SIZE, 120
        .equ    LINE, NUMBERS + LINE_SIZE * 4

        # $k0 is WORK and $k1 is PORTS. After a command come $s7 numbers, the first two in $s5 and $s6.

        .macro  say text
        la      $a0, \text
        bal     print
        .endm

        .macro  out value, port
        li      $v0, \value
        sb      $v0, \port($k1)
        .endm

        .text
        b       reset                   # the board's revision shows through at 0x10

        .irp    vector, 0x200, 0x280, 0x300, 0x380
        .org    \vector
        b       trap
        .endr

reset:  li      $v0, STATUS
        mtc0    $v0, $12
        li      $k0, WORK
        li      $k1, PORTS
        addiu   $v0, $k0, NUMBERS
1:      addiu   $v0, $v0, -8
        sd      $zero, 0($v0)
        bne     $v0, $k0, 1b
        li      $v0, USER
        sd      $v0, SAVED_PC($k0)
        li      $v0, USER + 0x100000
        sd      $v0, 29 * 8($k0)

        out     0x11, PIC               # a key will wake the core from wait
        out     0, PIC + 1
        out     4, PIC + 1
        out     1, PIC + 1
        out     0xff - (1 << UART_IRQ), PIC + 1
        out     (1 << UART_IRQ), PIC_LEVELS
        out     1, UART + 1
        out     8, UART + 4
        say     banner

prompt: say     arrow
        bal     read_line
        addiu   $s0, $k0, LINE
1:      lbu     $s1, 0($s0)
        addiu   $s0, $s0, 1
        beqz    $s1, prompt
        beq     $s1, ' ', 1b
        bal     read_numbers
        ld      $s5, NUMBERS($k0)
        ld      $s6, NUMBERS + 8($k0)
        dsrl    $v0, $s5, 32            # an address of 32 bits is sign-extended
        bnez    $v0, 2f
        sll     $s5, $s5, 0
2:      ori     $s1, $s1, 0x20          # lower case
        beq     $s1, 'm', show_memory
        beq     $s1, 'w', write_memory
        beq     $s1, 'r', registers
        beq     $s1, 'g', go
        beq     $s1, 'q', quit
help:   say     commands
        b       prompt

show_memory:
        beqz    $s7, help
        bge     $s7, 2, 1f
        li      $s6, 16
1:      beqz    $s6, prompt
        lw      $zero, 0($s5)           # any fault comes before the line starts
        move    $a0, $s5
        bal     print_doubleword
        out     ':', UART
        li      $s0, 4
2:      out     ' ', UART
        lw      $a0, 0($s5)
        bal     print_word
        daddiu  $s5, $s5, 4
        daddiu  $s6, $s6, -1
        addiu   $s0, $s0, -1
        movz    $s0, $zero, $s6
        bnez    $s0, 2b
        say     newline
        b       1b

write_memory:
        blt     $s7, 2, help
        addiu   $s0, $k0, NUMBERS
1:      addiu   $s0, $s0, 8
        ld      $v0, 0($s0)
        sw      $v0, 0($s5)
        synci   0($s5)
        daddiu  $s5, $s5, 4
        addiu   $s7, $s7, -1
        bne     $s7, 1, 1b
        b       prompt

registers:
        beqz    $s7, show_registers
        bne     $s7, 2, help
        beqz    $s5, help
        bgtu    $s5, 0x31, help         # the register's number is in decimal
        andi    $v0, $s5, 15
        bgtu    $v0, 9, help
        srl     $s5, $s5, 4
        li      $v1, 10
        mul     $s5, $s5, $v1
        addu    $v0, $v0, $s5
        sll     $v0, $v0, 3
        addu    $v0, $v0, $k0
        sd      $s6, 0($v0)
        b       prompt

show_registers:
        move    $s0, $k0
        la      $s1, names
        addiu   $s2, $k0, SAVED_PC
1:      move    $a0, $s1
        bal     print
        move    $s1, $a0
        ld      $a0, 0($s0)
        bal     print_doubleword
        addiu   $s0, $s0, 8
        ble     $s0, $s2, 1b
        say     newline
        b       prompt

go:     beqz    $s7, 1f
        la      $v0, return
        sd      $v0, 31 * 8($k0)
        sd      $s5, SAVED_PC($k0)
1:      sd      $k0, IS_RUNNING($k0)
        li      $v0, STATUS | EXL
        mtc0    $v0, $12
        ld      $v0, SAVED_PC($k0)
        dmtc0   $v0, $14
        sync
        .set    noat
        .irp    n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,28,29,30,31
        ld      $\n, \n * 8($k0)
        .endr
        .set    at
        eret

return: break
        b       return

quit:   li      $a0, 0
        li      $t9, UHI_EXIT
        sdbbp   1

# Every exception comes here. The monitor's own leave the program as it is.
trap:   li      $k0, WORK
        ld      $k1, IS_RUNNING($k0)
        beqz    $k1, 1f
        .set    noat
        .irp    n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,28,29,30,31
        sd      $\n, \n * 8($k0)
        .endr
        .set    at
1:      dmfc0   $s0, $14
        mfc0    $s1, $13
        li      $v0, STATUS
        mtc0    $v0, $12
        move    $v0, $k1
        li      $k1, PORTS
        beqz    $v0, 3f
        sd      $zero, IS_RUNNING($k0)
        li      $v0, 0x8000007c         # the exception's code, and whether it was in a delay slot
        and     $s1, $s1, $v0
        move    $v0, $s0
        bne     $s1, 9 << 2, 2f         # go on after a break, not at it
        daddiu  $v0, $v0, 4
2:      sd      $v0, SAVED_PC($k0)
        la      $v0, return
        beq     $v0, $s0, 4f
        say     stopped
        move    $a0, $s0
        bal     print_doubleword
        say     cause
        move    $a0, $s1
        bal     print_word
        say     newline
        b       prompt
3:      say     bad_address
        b       prompt
4:      say     returned
        ld      $a0, 2 * 8($k0)
        bal     print_doubleword
        say     newline
        b       prompt

# Reads a line into LINE, with echo and rubbing out.
read_line:
        move    $s4, $ra
        addiu   $s0, $k0, LINE
        move    $s1, $s0
        addiu   $s2, $s0, LINE_SIZE
1:      lbu     $v0, UART + 5($k1)
        andi    $v0, $v0, 1             # is there anything to receive?
        bnez    $v0, 2f
        wait
        b       1b
2:      lbu     $v0, UART($k1)
        beq     $v0, '\r', 4f
        beq     $v0, '\n', 4f
        beq     $v0, 0x7f, 3f
        beq     $v0, '\b', 3f
        beq     $s1, $s2, 1b
        blt     $v0, ' ', 1b
        sb      $v0, 0($s1)
        addiu   $s1, $s1, 1
        sb      $v0, UART($k1)
        b       1b
3:      beq     $s1, $s0, 1b
        addiu   $s1, $s1, -1
        say     rub_out
        b       1b
4:      sb      $zero, 0($s1)
        say     newline
        jr      $s4

# Reads the hexadecimal numbers at $s0 into NUMBERS.
read_numbers:
        li      $s7, 0
        addiu   $a3, $k0, NUMBERS
1:      lbu     $a0, 0($s0)
        addiu   $s0, $s0, 1
        beq     $a0, ' ', 1b
        beqz    $a0, 6f
        li      $a1, 0
2:      ori     $a0, $a0, 0x20
        bnez    $a1, 3f
        beq     $a0, 'x', 5f            # pass over 0x
3:      addiu   $a2, $a0, -'0'
        bltu    $a2, 10, 4f
        addiu   $a2, $a0, -'a'
        bgeu    $a2, 6, help
        addiu   $a2, $a2, 10
4:      dsll    $a1, $a1, 4
        or      $a1, $a1, $a2
5:      lbu     $a0, 0($s0)
        addiu   $s0, $s0, 1
        bgt     $a0, ' ', 2b
        sd      $a1, 0($a3)
        addiu   $a3, $a3, 8
        addiu   $s7, $s7, 1
        bnez    $a0, 1b
6:      jr      $ra

# The routines that print use only $a0 to $a2.
print_word:
        li      $a1, 32
        b       1f
print_doubleword:
        li      $a1, 64
1:      addiu   $a1, $a1, -4
        dsrlv   $a2, $a0, $a1
        andi    $a2, $a2, 15
        blt     $a2, 10, 2f
        addiu   $a2, $a2, 'a' - '0' - 10
2:      addiu   $a2, $a2, '0'
        sb      $a2, UART($k1)
        bnez    $a1, 1b
        jr      $ra

# Prints the string at $a0, and leaves $a0 just after it.
print:  lbu     $a1, 0($a0)
        addiu   $a0, $a0, 1
        beqz    $a1, 1f
        sb      $a1, UART($k1)
        b       print
1:      jr      $ra

banner: .asciz  "Orrery monitor for MIPS64. RAM from 80100000 is yours. Type h for help.\r\n"
commands:
        .ascii  "m ADDRESS [COUNT]  show words of memory\r\n"
        .ascii  "w ADDRESS WORD...  write words to memory\r\n"
        .ascii  "r [NUMBER VALUE]   show the registers, or set one ($26 and $27 are the monitor's)\r\n"
        .ascii  "g [ADDRESS]        call the code at an address, or go on\r\n"
        .ascii  "q                  power off\r\n"
        .asciz  "All but a register's number are hexadecimal.\r\n"
arrow:  .asciz  "> "
rub_out:
        .asciz  "\b \b"
stopped:
        .asciz  "stopped at "
cause:  .asciz  ", Cause "
returned:
        .asciz  "returned "
bad_address:
        .ascii  "no word is there"
newline:
        .asciz  "\r\n"
names:  .asciz  "$0  ", "  $1  ", "  $2  ", "\r\n$3  ", "  $4  ", "  $5  ", "\r\n$6  ", "  $7  ", "  $8  "
        .asciz  "\r\n$9  ", "  $10 ", "  $11 ", "\r\n$12 ", "  $13 ", "  $14 ", "\r\n$15 ", "  $16 ", "  $17 "
        .asciz  "\r\n$18 ", "  $19 ", "  $20 ", "\r\n$21 ", "  $22 ", "  $23 ", "\r\n$24 ", "  $25 ", "  $26 "
        .asciz  "\r\n$27 ", "  $28 ", "  $29 ", "\r\n$30 ", "  $31 ", "  pc  "
