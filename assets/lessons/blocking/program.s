// Cache blocking: transposing a 128 by 128 matrix of words, whole and in 8 by 8 tiles

        .equ    N, 128

        .bss
        .balign 64
from:   .space  4 * N * N
to:     .space  4 * N * N

        .text
        .global _start
_start: adr     x0, from
        adr     x1, to
        mov     x2, #N
        bl      transpose
tiled:  mov     x2, #8
        bl      transpose
        mov     x0, #0
        mov     x8, #93                 // exit
        svc     #0

// to[j][i] = from[i][j], in square tiles of side x2.
        .type   transpose, %function
transpose:
        mov     x3, #0                  // the tile's first row
1:      mov     x4, #0                  // and its first column
2:      mov     x5, x3                  // i
        add     x9, x3, x2
        add     x10, x4, x2
3:      mov     x6, x4                  // j
4:      add     x11, x6, x5, lsl #7
        ldr     w7, [x0, x11, lsl #2]
        add     x11, x5, x6, lsl #7
        str     w7, [x1, x11, lsl #2]
        add     x6, x6, #1
        cmp     x6, x10
        b.lo    4b
        add     x5, x5, #1
        cmp     x5, x9
        b.lo    3b
        mov     x4, x10
        cmp     x4, #N
        b.lo    2b
        mov     x3, x9
        cmp     x3, #N
        b.lo    1b
        ret
        .size   transpose, . - transpose
