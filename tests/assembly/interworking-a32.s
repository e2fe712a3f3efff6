@ Calls and jumps between A32 and T32, literal pools, tables of branches, and older spellings.
        .syntax unified
        .arch   armv7-a
        .fpu    neon

        .macro  show value
        mov     r1, \value
        ldr     r0, =format\@
        bl      printf
        .pushsection .rodata
format\@: .asciz "\@: %x\n"
        .popsection
        .endm

        .text
        .global main
        .type   main, %function
main:   stmfd   sp!, {r4-r6, lr}
        mov     r0, #5
        bl      double
        show    r0
        movs    r0, #0
        addne   r0, #100
        bleq    count
        show    r0
        ldr     r4, =double
        mov     r0, #-3
        blx     r4
        show    r0
        movw    r4, #:lower16:choose
        movt    r4, #:upper16:choose
        mov     r5, #0
1:      mov     r0, r5
        blx     r4
        show    r0
        add     r5, #1
        cmp     r5, #3
        blo     1b
        adr     r4, numbers
        vld1.32 {q0}, [r4]
        vpadd.i32 d0, d0, d1
        vmov    r0, d0[1]
        show    r0
        ldr     r0, numbers + 4
        and     r0, r0, #-2
        show    r0
        mov     r0, #0
        ldmfd   sp!, {r4-r6, pc}
numbers: .word  1, 0x23, 0x456, 0x7890

        .type   increment, %function
increment:
        add     r0, #1
        bx      lr

        .thumb
        .thumb_func
double: lsls    r0, #1
        b       increment

        .thumb_func
count:  ldr     r1, =0x12345678
        cbz     r0, 2f
        udf     #0
2:      adds    r0, #1
        .rept   150
        nop
        .endr
        lsrs    r1, #1
        bne     2b
        bx      lr
        .ltorg

        .type   choose, %function
choose: tbb     [pc, r0]
3:      .byte   (4f - 3b) / 2, (5f - 3b) / 2, (6f - 3b) / 2
        .p2align 1
4:      ldr     r0, =0xff00ff00
        bx      lr
5:      movs    r0, #later
        bx      lr
6:      cmp     r0, #2
        ite     eq
        moveq   r0, #0x1234
        movne   r0, #0
        bx      lr
        .equ    later, 0x300
