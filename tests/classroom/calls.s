# SPIM's system calls and number formats.
        .data
floats: .float  0.1, -2.5e10, 0.0, 3.4e38
doubles: .double 0.1, 1.0e21, -1.25e-7, 100.0
path:   .asciiz "made.txt"
line:   .space  16
        .text
        .globl  main
main:   move    $s7, $ra
        li      $s0, 0
number: l.s     $f12, floats($s0)
        li      $v0, 2
        jal     call
        sll     $t0, $s0, 1
        l.d     $f12, doubles($t0)
        li      $v0, 3
        jal     call
        addi    $s0, $s0, 4
        blt     $s0, 16, number

        li      $v0, 5
        jal     show_result
        li      $v0, 7
        syscall
        mov.d   $f12, $f0
        li      $v0, 3
        jal     call
        li      $v0, 12
        jal     show_result
        # A short buffer leaves the rest of its line for the next call.
        li      $s0, 3
part:   la      $a0, line
        li      $a1, 6
        li      $v0, 8
        syscall
        li      $v0, 4
        jal     call
        addi    $s0, $s0, -1
        bnez    $s0, part
        li      $v0, 5                  # at the end of input
        jal     show_result

        li      $a0, 5
        li      $v0, 9
        jal     show_result
        li      $a0, 0
        li      $v0, 9
        jal     show_result

        la      $a0, path
        li      $a1, 0x41
        li      $a2, 420
        li      $v0, 13
        syscall
        move    $s0, $v0
        move    $a0, $s0
        la      $a1, path
        li      $a2, 4
        li      $v0, 15
        jal     show_result
        move    $a0, $s0
        li      $v0, 16
        syscall
        la      $a0, path
        li      $a1, 0
        li      $v0, 13
        syscall
        move    $a0, $v0
        la      $a1, line
        li      $a2, 15
        li      $v0, 14
        jal     show_result
        la      $a0, line
        li      $v0, 4
        jal     call
        jr      $s7

show_result:
        syscall
        move    $a0, $v0
        li      $v0, 1
call:   syscall
        li      $a0, 10
        li      $v0, 11
        syscall
        jr      $ra
