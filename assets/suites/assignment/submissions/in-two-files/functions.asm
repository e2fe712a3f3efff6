        .text
        .globl multiply, sum
multiply:
        li   $v0, 0
next:   andi $t0, $a1, 1
        beqz $t0, shift
        addu $v0, $v0, $a0
shift:  sll  $a0, $a0, 1
        srl  $a1, $a1, 1
        bnez $a1, next
        jr   $ra

sum:    li   $v0, 0
more:   beqz $a1, done
        lw   $t0, ($a0)
        addu $v0, $v0, $t0
        addi $a0, $a0, 4
        addi $a1, $a1, -1
        b    more
done:   jr   $ra
