; Generated at random, to crowd hazards together.
        .data
x:      .double 1.0
y:      .double 0.0
a:      .word 5
z:      .word 0
w:      .word 0
        .code
        l.d f20, x(r0)
        daddi r22, r0, 1
        mov.d f7, f4
        ddiv r5, r2, r22
        daddu r5, r2, r4
        ld r4, a(r0)
        j L1
        dmfc1 r15, f6
        cvt.d.l f3, f21
L1:     sub.d f3, f6, f4
        daddi r21, r0, 3
loop:   mul.d f9, f6, f10
        mov.d f8, f5
        mul.d f6, f3, f0
        daddi r21, r21, -1
        s.d f9, y(r20)
        bnez r21, loop
        sd r1, w(r0)
        mov.d f3, f7
        mov.d f4, f9
        add.d f9, f5, f5
        halt
sub:    sd r5, w(r0)
        jr r31
        daddui r3, r2, 3
        nop
