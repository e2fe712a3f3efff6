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
        l.d f1, x(r0)
        daddi r21, r0, 3
loop:   mul.d f2, f0, f1
        cvt.d.l f1, f21
        mov.d f0, f20
        sub.d f0, f0, f2
        ld r5, a(r0)
        daddi r21, r21, -1
        bne r1, r1, L1
        s.d f2, y(r0)
        ddiv r5, r3, r22
L1:     sub.d f1, f0, f2
        bnez r21, loop
        cvt.d.l f2, f21
        jal sub
        c.lt.d 0, f2, f2
        halt
sub:    s.d f0, y(r0)
        jr r31
        mov.d f1, f2
        nop
