@ Hello in 32-bit Arm, with Linux's system calls

        .data
text:   .ascii  "Hello, world!\n"
        .equ    length, . - text

        .text
        .global _start
_start: mov     r0, #1                  @ standard output
        ldr     r1, =text
        mov     r2, #length
        mov     r7, #4                  @ write
        svc     #0

        mov     r0, #0
        mov     r7, #1                  @ exit
        svc     #0
