// Loops and memory in LEGv8: the sum of the first ten squares

        SUBI    SP, SP, #80             // room for ten doublewords

        ADDI    X9, XZR, #0             // i
fill:   ADDI    X10, X9, #1
        MUL     X10, X10, X10
        LSL     X11, X9, #3             // each takes 8 bytes
        ADD     X11, SP, X11
        STUR    X10, [X11, #0]
        ADDI    X9, X9, #1
        CMPI    X9, #10
        B.LT    fill

        ADDI    X19, XZR, #0            // the sum, from the last one down
sum:    LDUR    X10, [X11, #0]
        ADD     X19, X19, X10
        SUBI    X11, X11, #8
        SUBI    X9, X9, #1
        CBNZ    X9, sum

        ADDI    SP, SP, #80
        PRNT    X19
        HALT
