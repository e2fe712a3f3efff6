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
        s.d f2, y(r0)
        c.lt.d f1, f0
        l.d f2, x(r0)
        daddi r21, r0, 3
loop:   mul.d f2, f1, f1
        beq r1, r1, L1
        sub.d f1, f2, f0
        cvt.d.l f0, f21
L1:     add.d f0, f2, f0
        l.d f1, x(r0)
        l.d f2, x(r0)
        s.d f2, y(r0)
        xor r5, r1, r5
        add.d f0, f2, f0
        mov.d f0, f2
        mfc1 r15, f2
        mul.d f1, f0, f0
        sub.d f1, f0, f2
        daddi r21, r21, -1
        bnez r21, loop
        l.d f0, x(r0)
        l.d f0, x(r0)
        halt
sub:    daddu r3, r2, r1
        jr r31
        ddiv r3, r1, r22
        nop
