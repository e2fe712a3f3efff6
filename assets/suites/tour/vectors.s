// Two functions for AArch64. A suite can call them with no main.
        .text
scale:  scvtf   d2, w0
        fmul    d0, d0, d2
        fmul    d1, d1, d2
        ret

reverse:
        add     x1, x0, x1, lsl #2
1:      sub     x1, x1, #4
        cmp     x0, x1
        b.hs    2f
        ldr     w2, [x0]
        ldr     w3, [x1]
        str     w3, [x0], #4
        str     w2, [x1]
        b       1b
2:      ret
