// Opens the console, writes to it through each trap of each instruction set, and exits with 7.
        .syntax unified
        .arch   armv8-a

.macro call operation, block, trap:vararg
        mov     r0, #\operation
        ldr     r1, =\block
        \trap
.endm

        .arm
        .globl  _start
_start: call    0x01, console, svc 0x123456
        ldr     r1, =line
        str     r0, [r1]
        call    0x05, line, hlt 0xf000
        blx     thumb

        .thumb
        .thumb_func
thumb:  call    0x05, line, svc 0xab
        call    0x05, line, hlt 0x3c
        call    0x20, status, svc 0xab

        .data
        .balign 4
console: .word  name, 4, 3
line:   .word   0, text, 6
status: .word   0x20026, 7
name:   .asciz  ":tt"
text:   .ascii  "hello\n"
