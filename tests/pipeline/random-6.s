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
        add.d f5, f3, f4
        daddi r21, r0, 3
loop:   ld r2, a(r0)
        c.lt.d 0, f5, f1
        l.d f5, x(r0)
        l.d f3, x(r0)
        dmfc1 r15, f2
        and r20, r20, r3
        s.d f3, y(r0)
        ddiv r3, r2, r22
        add.d f2, f4, f5
        daddi r21, r21, -1
        bnez r21, loop
        mul.d f3, f4, f4
        l.d f3, x(r0)
        mov.d f1, f5
        sub.d f2, f1, f0
        l.d f4, x(r0)
        halt
sub:    c.lt.d 0, f0, f0
        jr r31
        dmultu r2, r2
        nop
