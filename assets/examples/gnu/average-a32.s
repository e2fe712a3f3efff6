@ Input and floating point in 32-bit Arm, with scanf and printf

        .syntax unified
        .fpu    vfp

        .section .rodata
ask:    .asciz  "Give some numbers, and then 0: "
number: .asciz  "%d"
answer: .asciz  "The average of those %d is %.2f\n"

sum     .req    r4
count   .req    r5

        .text
        .global main
main:   push    {sum, count, r6, lr}    @ the caller wants r4 to r11 back
        sub     sp, sp, #8              @ and the stack must stay a multiple of 8
        ldr     r0, =ask
        bl      printf

        mov     sum, #0
        mov     count, #0
next:   ldr     r0, =number
        mov     r1, sp
        bl      scanf
        cmp     r0, #1                  @ did it read a number?
        bne     done
        ldr     r0, [sp]
        cmp     r0, #0
        addne   sum, sum, r0            @ any instruction may have a condition
        addne   count, count, #1
        bne     next

done:   vmov    s0, s1, sum, count
        vcvt.f64.s32 d1, s0
        vcvt.f64.s32 d2, s1
        vdiv.f64 d0, d1, d2
        ldr     r0, =answer
        mov     r1, count
        vmov    r2, r3, d0              @ printf takes a double in two registers
        bl      printf

        mov     r0, #0
        add     sp, sp, #8
        pop     {sum, count, r6, pc}
