// First steps in LEGv8: f = (g + h) - (i + j)

        ADDI    X20, XZR, #40           // g
        ADDI    X21, XZR, #12           // h
        ADDI    X22, XZR, #7            // i
        ADDI    X23, XZR, #3            // j

        ADD     X9, X20, X21
        ADD     X10, X22, X23
        SUB     X19, X9, X10

        PRNT    X19
        HALT
