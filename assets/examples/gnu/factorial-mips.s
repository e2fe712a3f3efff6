# Recursion in MIPS64: factorials

        .section .rodata
format: .asciz  "%2lld! = %lld\n"

        .text
        .globl  main
main:   addiu   $sp, $sp, -16
        sd      $ra, 8($sp)
        sd      $s0, 0($sp)

        li      $s0, 0
1:      move    $a0, $s0
        jal     factorial
        la      $a0, format
        move    $a1, $s0
        move    $a2, $v0
        jal     printf
        addiu   $s0, $s0, 5
        ble     $s0, 20, 1b

        li      $v0, 0
        ld      $s0, 0($sp)
        ld      $ra, 8($sp)
        addiu   $sp, $sp, 16
        jr      $ra

# Returns the factorial of $a0 in $v0.
        .set    noreorder               # from here on we fill the delay slots, which are indented
factorial:
        beqz    $a0, 1f
         li     $v0, 1
        addiu   $sp, $sp, -16           # each call has a frame of its own
        sd      $ra, 8($sp)
        sd      $a0, 0($sp)
        jal     factorial
         addiu  $a0, $a0, -1
        ld      $a0, 0($sp)
        dmultu  $v0, $a0
        mflo    $v0
        ld      $ra, 8($sp)
        addiu   $sp, $sp, 16
1:      jr      $ra
         nop
