; A disc of colour, drawn on the terminal's pixels

        .data
CONTROL: .word32 0x10000
DATA:    .word32 0x10008

        .text
        lwu     r1, CONTROL(r0)
        lwu     r2, DATA(r0)
        daddi   r3, r0, 5               ; the command that draws a pixel
        daddi   r4, r0, 49              ; y
row:    daddi   r5, r0, 49              ; x
pixel:  daddi   r6, r4, -25
        daddi   r7, r5, -25
        dmul    r6, r6, r6
        dmul    r7, r7, r7
        dadd    r6, r6, r7
        slti    r6, r6, 530             ; is it inside the circle?
        beqz    r6, skip

        dsll    r6, r5, 2
        sb      r6, 0(r2)               ; red
        dsll    r6, r4, 2
        sb      r6, 1(r2)               ; green
        daddi   r6, r0, 200
        sb      r6, 2(r2)               ; blue
        sb      r4, 4(r2)
        sb      r5, 5(r2)
        sd      r3, 0(r1)

skip:   daddi   r5, r5, -1
        bnez    r5, pixel
        daddi   r4, r4, -1
        bnez    r4, row
        halt
