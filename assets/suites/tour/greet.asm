# Asks for a name and a count, and greets that often.
        .data
ask1:   .asciiz "Name? "
ask2:   .asciiz "Times? "
hello:  .asciiz "Hello, "
name:   .space 16

        .text
main:   la   $a0, ask1
        li   $v0, 4
        syscall
        la   $a0, name
        li   $a1, 16
        li   $v0, 8
        syscall
        la   $a0, ask2
        li   $v0, 4
        syscall
        li   $v0, 5
        syscall
        move $s0, $v0
        li   $a0, 1             # the exit status, unless there is a greeting
        blez $s0, exit
greet:  la   $a0, hello
        li   $v0, 4
        syscall
        la   $a0, name
        syscall
        addi $s0, $s0, -1
        bgtz $s0, greet
        li   $a0, 0
exit:   li   $v0, 17
        syscall
