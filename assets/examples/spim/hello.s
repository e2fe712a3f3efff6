# Hello, world

PRINT_STRING = 4

        .data
hello:  .asciiz "Hello, world!\n"

        .text
        .globl  main
main:   la      $a0, hello
        li      $v0, PRINT_STRING
        syscall
        jr      $ra                     # SPIM calls main, and exits when it returns
