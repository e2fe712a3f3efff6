@ Recursion in Thumb, with an IT block

        .syntax unified
        .thumb

        .section .rodata
line:   .asciz  "%2d! = %u\n"

        .text
        .global main
        .thumb_func                     @ its address is odd, so a call to it switches to Thumb
main:   push    {r4, lr}
        movs    r4, #1
next:   mov     r0, r4
        bl      factorial
        mov     r2, r0
        mov     r1, r4
        ldr     r0, =line
        bl      printf
        adds    r4, #1
        cmp     r4, #12
        ble     next

        movs    r0, #0
        pop     {r4, pc}

        .thumb_func
factorial:
        cmp     r0, #1
        itt     ls                      @ the next two run only if r0 is at most 1
        movls   r0, #1
        bxls    lr
        push    {r4, lr}
        mov     r4, r0
        subs    r0, #1
        bl      factorial
        muls    r0, r4
        pop     {r4, pc}
