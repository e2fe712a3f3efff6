; Hello, world

        .data
hello:   .asciiz "Hello, world!\n"
CONTROL: .word32 0x10000
DATA:    .word32 0x10008

        .text
        lwu     r1, CONTROL(r0)
        lwu     r2, DATA(r0)
        daddi   r3, r0, hello
        sd      r3, 0(r2)
        daddi   r3, r0, 4               ; print the string that DATA points to
        sd      r3, 0(r1)
        halt
