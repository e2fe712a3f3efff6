# The seven-segment display counts to 42

        .eqv    RIGHT   0xffff0010
        .eqv    LEFT    0xffff0011

        .data
# Bits 0 to 6 light the segments: clockwise from the top, and then the middle.
shapes: .byte   0x3f, 0x06, 0x5b, 0x4f, 0x66, 0x6d, 0x7d, 0x07, 0x7f, 0x6f

        .text
main:   li      $s0, 0
        li      $s1, 10
count:  div     $s0, $s1
        mflo    $t0
        lbu     $t0, shapes($t0)
        sb      $t0, LEFT
        mfhi    $t0
        lbu     $t0, shapes($t0)
        sb      $t0, RIGHT

        li      $a0, 100
        li      $v0, 32                 # sleep for a tenth of a second
        syscall
        addi    $s0, $s0, 1
        ble     $s0, 42, count
        li      $v0, 10                 # exit
        syscall
