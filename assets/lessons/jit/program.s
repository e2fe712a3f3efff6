// What a JIT does: a loop of four instructions, run two million times

        .text
        .global _start
_start: ldr     x1, =2000000
        ldr     x2, =6364136223846793005
        mov     x3, #1
loop:   mul     x3, x3, x2
        add     x3, x3, #1
        subs    x1, x1, #1
        b.ne    loop
done:   mov     x0, #0
        mov     x8, #93                 // exit
        svc     #0
