// A signal handler in A64: a timer interrupts a busy loop

        .equ    SIGALRM, 14

        .macro  call number
        mov     x8, #\number
        svc     #0
        .endm

        .data
action: .quad   handler, 0, 0, 0        // then flags, a restorer and a mask
delay:  .quad   0, 0, 0, 2000           // no repeat, and 2,000 microseconds from now
ticks:  .word   0
text:   .ascii  "tick "
digit:  .ascii  "0\n"

        .text
        .global _start
_start: mov     x0, #SIGALRM
        ldr     x1, =action
        mov     x2, #0
        mov     x3, #8
        call    134                     // rt_sigaction

        ldr     x19, =ticks
again:  ldr     w20, [x19]
        mov     x0, #0
        ldr     x1, =delay
        mov     x2, #0
        call    103                     // setitimer
spin:   ldr     w0, [x19]               // nothing in this loop changes the word
        cmp     w0, w20
        b.eq    spin
        cmp     w0, #3
        b.lt    again

        mov     x0, #0
        call    93                      // exit

// Linux saves every register before it comes here, and puts them back afterwards.
handler:
        ldr     x1, =ticks
        ldr     w0, [x1]
        add     w0, w0, #1
        str     w0, [x1]
        add     w0, w0, #'0'
        ldr     x1, =digit
        strb    w0, [x1]
        mov     x0, #1
        ldr     x1, =text
        mov     x2, #7
        call    64                      // write
        ret
