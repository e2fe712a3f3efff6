# Recursion: the factorial of 10

PRINT_INT = 1
PRINT_CHAR = 11

        .text
        .globl  main
main:   addiu   $sp, $sp, -8
        sw      $ra, 4($sp)
        li      $a0, 10
        jal     factorial
        move    $a0, $v0
        li      $v0, PRINT_INT
        syscall
        li      $a0, 10                 # a new line
        li      $v0, PRINT_CHAR
        syscall
        lw      $ra, 4($sp)
        addiu   $sp, $sp, 8
        jr      $ra

# Returns in $v0 the factorial of $a0.
factorial:
        li      $v0, 1
        blez    $a0, return
        addiu   $sp, $sp, -8
        sw      $ra, 4($sp)
        sw      $a0, 0($sp)
        addiu   $a0, $a0, -1
        jal     factorial
        lw      $a0, 0($sp)
        mul     $v0, $v0, $a0
        lw      $ra, 4($sp)
        addiu   $sp, $sp, 8
return: jr      $ra
