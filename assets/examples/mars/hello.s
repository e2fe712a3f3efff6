# Hello, world

        .data
hello:  .asciiz "Hello, world!\n"

        .text
main:   la      $a0, hello
        li      $v0, 4                  # print a string
        syscall
        li      $v0, 10                 # exit
        syscall
