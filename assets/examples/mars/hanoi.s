# Recursion: the towers of Hanoi

        .data
arrow:  .asciiz " -> "

        .text
main:   li      $a0, 3
        li      $a1, 'A'
        li      $a2, 'C'
        li      $a3, 'B'
        jal     hanoi
        li      $v0, 10                 # exit
        syscall

# Moves $a0 discs from peg $a1 to peg $a2, by way of peg $a3.
hanoi:  beqz    $a0, return
        addi    $sp, $sp, -20
        sw      $ra, 16($sp)
        sw      $a0, 12($sp)
        sw      $a1, 8($sp)
        sw      $a2, 4($sp)
        sw      $a3, 0($sp)

        addi    $a0, $a0, -1            # all but the largest go to the spare peg
        lw      $a2, 0($sp)
        lw      $a3, 4($sp)
        jal     hanoi

        lw      $a0, 8($sp)             # the largest goes home
        li      $v0, 11                 # print a character
        syscall
        la      $a0, arrow
        li      $v0, 4                  # print a string
        syscall
        lw      $a0, 4($sp)
        li      $v0, 11
        syscall
        li      $a0, '\n'
        syscall

        lw      $a0, 12($sp)            # the others follow it
        addi    $a0, $a0, -1
        lw      $a1, 0($sp)
        lw      $a2, 4($sp)
        lw      $a3, 8($sp)
        jal     hanoi

        lw      $ra, 16($sp)
        addi    $sp, $sp, 20
return: jr      $ra
