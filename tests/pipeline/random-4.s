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
        ddiv r3, r7, r22
        ddiv r2, r5, r22
        daddi r21, r0, 3
loop:   c.lt.d f4, f4
        mul.d f0, f4, f2
        bnez r20, L1
        daddui r8, r8, 3
        div.d f1, f4, f20
L1:     mul.d f2, f2, f1
        daddu r8, r4, r1
        sub.d f2, f5, f1
        s.d f1, y(r0)
        s.d f4, y(r0)
        add.d f5, f2, f2
        sd r8, w(r0)
        sub.d f5, f3, f5
        l.d f3, x(r0)
        daddi r21, r21, -1
        bnez r21, loop
        mul.d f3, f4, f2
        daddui r4, r2, 3
        mul.d f4, f2, f4
        halt
sub:    mtc1 r6, f5
        jr r31
        dmul r6, r4, r2
        nop
