# Welcome to Orrery
#
# This prints the first Fibonacci numbers, and draws a bar for each.
# Step through it, forwards or backwards. Then change it, and run it.
#
# Unit width in pixels: 8          Display width in pixels: 256
# Unit height in pixels: 8         Display height in pixels: 128
# Base address for display: 0x10040000

        .eqv    SCREEN  0x10040000

        .data
hello:  .asciiz "Welcome to Orrery. Here are the Fibonacci numbers:\n"

        .text
main:   la      $a0, hello
        li      $v0, 4                  # print a string
        syscall

        li      $s0, 1                  # this number
        li      $s1, 1                  # the next
        li      $s2, SCREEN             # where its bar starts
next:   move    $a0, $s0
        li      $v0, 1                  # print a number
        syscall
        li      $a0, '\n'
        li      $v0, 11                 # print a character
        syscall

        move    $a0, $s2
        move    $a1, $s0
        jal     bar

        add     $t0, $s0, $s1
        move    $s0, $s1
        move    $s1, $t0
        addi    $s2, $s2, 256           # two rows down
        ble     $s0, 32, next

        li      $v0, 10                 # exit
        syscall

# Draws a bar of $a1 units, from the address $a0.
bar:    li      $t0, 0xffb030           # red, green and blue
unit:   sw      $t0, ($a0)
        addi    $t0, $t0, -0x0a0000
        addi    $t0, $t0, 9
        addi    $a0, $a0, 4
        addi    $a1, $a1, -1
        bnez    $a1, unit
        jr      $ra
