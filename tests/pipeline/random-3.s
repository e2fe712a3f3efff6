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
        sd r2, w(r20)
        daddui r1, r0, 3
        movn r3, r2, r0
        slt r2, r2, r1
        bne r2, r2, L1
        movn r2, r2, r0
        ld r3, a(r0)
L1:     dmul r2, r3, r3
        xor r3, r2, r2
        daddi r21, r0, 3
loop:   sd r3, w(r0)
        l.d f0, x(r20)
        daddui r1, r0, 3
        lui r2, 1
        ddiv r2, r1, r22
        ld r2, a(r0)
        daddui r1, r3, 3
        dsll r1, r1, 1
        dsll r1, r2, 1
        daddi r21, r21, -1
        dmul r2, r2, r3
        bnez r21, loop
        ddiv r2, r2, r22
        beq r3, r3, L2
        dmul r1, r3, r2
        ld r1, a(r0)
L2:     sd r3, w(r0)
        l.d f4, x(r20)
        sd r3, w(r0)
        halt
sub:    sd r2, w(r0)
        jr r31
        dmul r1, r1, r1
        nop
