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
        daddi r21, r0, 3
loop:   movz r6, r7, r0
        beq r1, r1, L1
        l.d f2, x(r0)
        xor r2, r5, r7
L1:     add.d f1, f0, f0
        mul.d f0, f2, f2
        dsll r7, r5, 1
        daddui r4, r3, 3
        l.d f0, x(r0)
        dsll r3, r1, 1
        l.d f2, x(r0)
        mul.d f0, f2, f1
        daddi r21, r21, -1
        mflo r4
        bnez r21, loop
        mul.d f0, f2, f0
        halt
sub:    dmul r7, r6, r8
        jr r31
        cvt.d.l f0, f21
        nop
