// Recursion in LEGv8: the tenth Fibonacci number

        ADDI    X0, XZR, #10
        BL      fibonacci
        PRNT    X0
        HALT

// Replaces X0 with that Fibonacci number.
fibonacci:
        SUBIS   XZR, X0, #2
        B.LT    return                  // the first two are 0 and 1
        SUBI    SP, SP, #16
        STUR    LR, [SP, #8]
        STUR    X0, [SP, #0]

        SUBI    X0, X0, #1
        BL      fibonacci
        LDUR    X9, [SP, #0]
        STUR    X0, [SP, #0]            // the first result must outlast the second call
        SUBI    X0, X9, #2
        BL      fibonacci
        LDUR    X9, [SP, #0]
        ADD     X0, X0, X9

        LDUR    LR, [SP, #8]
        ADDI    SP, SP, #16
return: BR      LR
