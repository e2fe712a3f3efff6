# Branches: a short inner loop, and a branch that goes each way in turn

        .text
main:   li      $s0, 100
outer:  li      $t0, 4
inner:  addi    $t0, $t0, -1
        bnez    $t0, inner              # taken, taken, taken, not taken
parity: andi    $t1, $s0, 1
        beqz    $t1, next               # taken, not taken, taken, not taken
        addi    $s1, $s1, 1
next:   addi    $s0, $s0, -1
        bnez    $s0, outer
done:   li      $v0, 10
        syscall
