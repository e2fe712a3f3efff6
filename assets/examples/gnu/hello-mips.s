# Hello in MIPS64, with Linux's system calls

        .data
text:   .ascii  "Hello, world!\n"
        .equ    length, . - text

        .text
        .globl  __start
__start:
        li      $a0, 1                  # standard output
        la      $a1, text
        li      $a2, length
        li      $v0, 6001               # write
        syscall

        li      $a0, 0
        li      $v0, 6058               # exit
        syscall
