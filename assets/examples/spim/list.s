# A linked list on the heap

PRINT_INT = 1
SBRK = 9
PRINT_CHAR = 11

VALUE = 0                               # the fields of a node
NEXT = 4

        .text
        .globl  main
main:   li      $t0, 0                  # the list, empty so far
        li      $t1, 8
push:   li      $a0, 8
        li      $v0, SBRK
        syscall
        mul     $t2, $t1, $t1
        sw      $t2, VALUE($v0)
        sw      $t0, NEXT($v0)
        move    $t0, $v0
        addi    $t1, $t1, -1
        bnez    $t1, push

print:  lw      $a0, VALUE($t0)
        li      $v0, PRINT_INT
        syscall
        li      $a0, 10                 # a new line
        li      $v0, PRINT_CHAR
        syscall
        lw      $t0, NEXT($t0)
        bnez    $t0, print
        jr      $ra
