// Hello in A64, with Linux's system calls

        .data
text:   .ascii  "Hello, world!\n"
        .equ    length, . - text

        .text
        .global _start
_start: mov     x0, #1                  // standard output
        ldr     x1, =text
        mov     x2, #length
        mov     x8, #64                 // write
        svc     #0

        mov     x0, #0
        mov     x8, #93                 // exit
        svc     #0
