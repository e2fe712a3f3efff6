// Prints the bytes that GNU's directives and expressions make, and what relocation operators reach.
        .equ    early, late * 2
        .set    count, 0

        .macro  tally by=1, name
        .set    count, count + \by
        .ifnb   \name
\name\()_label: .byte count
        .endif
        .endm

        .macro  countdown from
        .if     \from > 0
        .byte   \from
        countdown (\from - 1)
        .elseif \from == 0
        .byte   0xee
        .exitm
        .else
        .error  "too far"
        .endif
        .byte   0xff
        .endm

        .data
        .balign 16
first:  .byte   1 + 2 * 3, 1 | 2 + 4, 1 << 2 + 1, -7 / 2, -7 % 2, ~5 & 0xf, !0, 3 < 4, 1 && 2, 010, 0b101, 'a', '\n'
        .byte   early, last - first, 2f - 1f
1:      .hword  0x1234, -2
        .word   0xdeadbeef; .xword -1 >> 4
2:      .2byte  1; .4byte 2; .8byte 3
        .ascii  "a;b//c", "\t\101\x42\\\""   /* A comment
        over two lines. */
        .string "é"
        .float  1.5, -0.1
        .double 0r1e-3
        .p2align 3, 0xaa
        .skip   3, 7
        .fill   2, 3, 0x010203
        tally
        tally   5, one
        TALLY   name=two
        tally   , three
        countdown 2
        .rept   2
        .irpc   digit, 12
        .byte   \digit
        .endr
        .endr
        .pushsection .rodata
format: .asciz  "%02x "
        .global answer
answer: .quad   42
        .popsection
        .ifdef  first
        .byte   1
        .endif
        .ifndef nowhere
        .ifc    a, b
        .byte   2
        .else
        .byte   3
        .endif
        .endif
        .org    . + 2, 9
last:
        late = 21

        .macro  show
        ldr     x0, =format
        bl      printf
        .endm

cursor  .req    x19
        .text
        .global main
main:   stp     cursor, lr, [sp, -16]!
        ldr     cursor, =first
1:      ldrb    w1, [cursor], 1
        show
        adrp    x0, last
        add     x0, x0, :lo12:last
        cmp     cursor, x0
        b.lo    1b
        adrp    x0, :got:answer
        ldr     x0, [x0, :got_lo12:answer]
        ldrb    w1, [x0]
        show
        movz    x0, :abs_g2:answer
        movk    x0, :abs_g1_nc:answer
        movk    x0, :abs_g0_nc:answer
        ldrb    w1, [x0]
        show
        b       1f
        .ltorg
1:      ldr     w1, =0x12345678
        show
        ldp     cursor, lr, [sp], 16
        mov     w0, 0
        ret
