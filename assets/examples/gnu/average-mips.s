# Input and floating point in MIPS64, with scanf and printf

        .section .rodata
ask:    .asciz  "Give some numbers, and then 0: "
number: .asciz  "%lld"
answer: .asciz  "The average of those %lld is %.2f\n"

        .text
        .globl  main
main:   addiu   $sp, $sp, -32
        sd      $ra, 24($sp)
        sd      $s0, 16($sp)            # the caller wants $s0 to $s7 back
        sd      $s1, 8($sp)
        la      $a0, ask
        jal     printf

        li      $s0, 0                  # the sum
        li      $s1, 0                  # the count
next:   la      $a0, number
        move    $a1, $sp
        jal     scanf
        bne     $v0, 1, done            # did it read a number?
        ld      $v0, 0($sp)
        beqz    $v0, done
        daddu   $s0, $s0, $v0
        daddiu  $s1, $s1, 1
        b       next

done:   dmtc1   $s0, $f0
        dmtc1   $s1, $f2
        cvt.d.l $f0, $f0
        cvt.d.l $f2, $f2
        div.d   $f0, $f0, $f2
        la      $a0, answer
        move    $a1, $s1
        dmfc1   $a2, $f0                # printf takes even a double in a general register
        jal     printf

        li      $v0, 0
        ld      $s1, 8($sp)
        ld      $s0, 16($sp)
        ld      $ra, 24($sp)
        addiu   $sp, $sp, 32
        jr      $ra
