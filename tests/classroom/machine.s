# Where SPIM's machine is not a real MIPS core.
        .data
        .align  3
        .word   0
pair:   .word   0, 0x40040000
        .text
        .globl  main
main:   move    $s7, $ra
        move    $a0, $s7                # a call returns to the next instruction
        jal     show

        li      $t0, 0x12345678
        mul     $t1, $t0, $t0           # this sets HI and LO
        div     $t0, $zero              # and this leaves them
        mfhi    $a0
        jal     show
        mflo    $a0
        jal     show

        li.s    $f1, -2.75              # an odd register holds a single
        cvt.w.s $f3, $f1                # toward zero
        mfc1    $a0, $f3
        jal     show
        la      $t0, pair
        ldc1    $f4, 0($t0)             # a double on a word's boundary
        mfc1    $a0, $f5
        jal     show

        la      $t0, patch              # code can be changed
        lw      $t1, 0($t0)
        addiu   $t1, $t1, 1
        sw      $t1, 0($t0)
patch:  addiu   $a0, $zero, 41
        jal     show
        jr      $s7

show:   li      $v0, 1
        syscall
        li      $a0, 10
        li      $v0, 11
        syscall
        jr      $ra
