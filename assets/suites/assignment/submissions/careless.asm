# Multiplies with mul. Its sum clobbers $s0, and never stops when there are no items.
        .text
main:   li   $v0, 5
        syscall
        move $a0, $v0
        li   $v0, 5
        syscall
        move $a1, $v0
        jal  multiply
        move $a0, $v0
        li   $v0, 1
        syscall
        li   $a0, 10
        li   $v0, 11
        syscall
        li   $v0, 10
        syscall

multiply:
        mul  $v0, $a0, $a1
        jr   $ra

sum:    li   $s0, 0
more:   lw   $t0, ($a0)
        addu $s0, $s0, $t0
        addi $a0, $a0, 4
        addi $a1, $a1, -1
        bnez $a1, more
        move $v0, $s0
        jr   $ra
