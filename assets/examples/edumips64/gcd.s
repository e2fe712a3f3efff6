; Recursion: the greatest common divisor

        .data
text:   .asciiz "gcd(%d, %d) = %d\n"
format: .space  8                       ; the arguments of printf
first:  .word64 1071
second: .word64 462
result: .space  8
        .space  256
stack:  .space  8

        .code
        daddi   r29, r0, stack
        ld      r4, first(r0)
        ld      r5, second(r0)
        jal     gcd
        sd      r2, result(r0)
        daddi   r5, r0, text
        sd      r5, format(r0)
        daddi   r14, r0, format
        syscall 5                       ; printf
        syscall 0                       ; exit

; Returns in r2 the greatest common divisor of r4 and r5.
gcd:    dadd    r2, r4, r0
        beqz    r5, return
        daddi   r29, r29, -8
        sd      r31, 0(r29)
        ddiv    r4, r5
        dadd    r4, r5, r0
        mfhi    r5
        jal     gcd
        ld      r31, 0(r29)
        daddi   r29, r29, 8
return: jr      r31
