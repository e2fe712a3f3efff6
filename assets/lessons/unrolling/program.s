; Loop unrolling: x[i] += s for 64 doubles, one at a time and four at a time

        .data
s:      .double 0.5
        .space  24
x:      .space  512             ; at address 32

        .code
main:   l.d     f2, s(r0)
        daddi   r1, r0, 512
        daddi   r2, r0, 512

rolled: daddi   r1, r1, -8
        l.d     f0, x(r1)
        add.d   f4, f0, f2
        s.d     f4, x(r1)
        bnez    r1, rolled

unrolled:
        l.d     f0, 24(r2)
        l.d     f6, 16(r2)
        l.d     f10, 8(r2)
        l.d     f14, 0(r2)
        add.d   f4, f0, f2
        add.d   f8, f6, f2
        add.d   f12, f10, f2
        add.d   f16, f14, f2
        daddi   r2, r2, -32
        s.d     f4, 56(r2)
        s.d     f8, 48(r2)
        s.d     f12, 40(r2)
        s.d     f16, 32(r2)
        bnez    r2, unrolled

done:   halt
