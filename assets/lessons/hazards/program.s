# Data hazards: a = b + e and c = b + f, in two orders

        .data
b:      .word   1
e:      .word   2
f:      .word   3
a:      .word   0
c:      .word   0

        .text
main:   lui     $s0, 0x1001             # the address of b
        li      $v0, 10
        nop

naive:  lw      $t1, 0($s0)             # b
        lw      $t2, 4($s0)             # e
        add     $t3, $t1, $t2
        sw      $t3, 12($s0)            # a
        lw      $t4, 8($s0)             # f
        add     $t5, $t1, $t4
        sw      $t5, 16($s0)            # c

scheduled:
        lw      $t1, 0($s0)
        lw      $t2, 4($s0)
        lw      $t4, 8($s0)
        add     $t3, $t1, $t2
        sw      $t3, 12($s0)
        add     $t5, $t1, $t4
        sw      $t5, 16($s0)

done:   syscall
