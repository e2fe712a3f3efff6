// Input and floating point in A64, with scanf and printf

        .section .rodata
ask:    .asciz  "Give some numbers, and then 0: "
number: .asciz  "%ld"
answer: .asciz  "The average of those %ld is %.2f\n"

sum     .req    x19
count   .req    x20

        .text
        .global main
main:   stp     fp, lr, [sp, #-48]!
        mov     fp, sp
        stp     sum, count, [sp, #16]   // the caller wants x19 to x28 back
        ldr     x0, =ask
        bl      printf

        mov     sum, #0
        mov     count, #0
next:   ldr     x0, =number
        add     x1, sp, #32
        bl      scanf
        cmp     w0, #1                  // did it read a number?
        b.ne    done
        ldr     x0, [sp, #32]
        cbz     x0, done
        add     sum, sum, x0
        add     count, count, #1
        b       next

done:   scvtf   d0, sum
        scvtf   d1, count
        fdiv    d0, d0, d1
        ldr     x0, =answer
        mov     x1, count
        bl      printf                  // the double goes in d0

        mov     w0, #0
        ldp     sum, count, [sp, #16]
        ldp     fp, lr, [sp], #48
        ret
