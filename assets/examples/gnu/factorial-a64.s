// Recursion in A64: factorials

        .section .rodata
format: .asciz  "%2ld! = %ld\n"

        .text
        .global main
main:   stp     fp, lr, [sp, #-32]!
        mov     fp, sp
        str     x19, [sp, #16]

        mov     x19, #0
1:      mov     x0, x19
        bl      factorial
        mov     x2, x0
        mov     x1, x19
        ldr     x0, =format
        bl      printf
        add     x19, x19, #5
        cmp     x19, #20
        b.le    1b

        mov     w0, #0
        ldr     x19, [sp, #16]
        ldp     fp, lr, [sp], #32
        ret

// Returns the factorial of x0.
factorial:
        cbnz    x0, 1f
        mov     x0, #1
        ret
1:      stp     fp, lr, [sp, #-32]!     // each call has a frame of its own
        mov     fp, sp
        str     x0, [sp, #16]
        sub     x0, x0, #1
        bl      factorial
        ldr     x1, [sp, #16]
        mul     x0, x0, x1
        ldp     fp, lr, [sp], #32
        ret
