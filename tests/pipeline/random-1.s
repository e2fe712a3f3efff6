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
        s.d f1, y(r0)
        mtc1 r2, f1
        s.d f2, y(r0)
        add.d f0, f0, f2
        dmul r1, r3, r3
        daddi r21, r0, 3
loop:   sub.d f0, f2, f2
        movn r2, r1, r0
        s.d f1, y(r0)
        add.d f1, f1, f2
        mul.d f2, f1, f2
        dmul r3, r3, r2
        mul.d f2, f0, f1
        daddi r21, r21, -1
        bnez r21, loop
        mov.d f0, f2
        mtc1 r2, f1
        halt
sub:    mov.d f0, f2
        jr r31
        dsll r2, r3, 1
        nop
