# An interrupt handler on bare metal: orrery run --board malta --bios timer-mips.s

        .equ    UART, 0xb00003f8
        .equ    TICKS, 0xa0100000       # a word of RAM
        .equ    STATUS, 0x00408001      # vectors in ROM, IP7 (the timer) let through, interrupts on
        .equ    PERIOD, 100000

        .macro  set_timer now, period
        mfc0    \now, $9                # Count
        li      \period, PERIOD
        addu    \now, \now, \period
        mtc0    \now, $11               # writing Compare also takes back the timer's request
        .endm

        .text
        b       start

        .org    0x380                   # every interrupt comes here, and may use only $k0 and $k1
handler:
        set_timer $k0, $k1
        li      $k1, TICKS
        lw      $k0, 0($k1)
        addiu   $k0, $k0, 1
        sw      $k0, 0($k1)
        li      $k1, UART
        addiu   $k0, $k0, '0'
        sb      $k0, 0($k1)
        li      $k0, '\n'
        sb      $k0, 0($k1)
        eret

start:  li      $s0, TICKS
        sw      $zero, 0($s0)
        set_timer $v0, $v1
        li      $v0, STATUS
        mtc0    $v0, $12

sleep:  wait
        lw      $v0, 0($s0)
        blt     $v0, 3, sleep

        di
        li      $a0, 0                  # ask the host to exit with this status
        li      $t9, 1
        sdbbp   1
