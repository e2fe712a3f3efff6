# A signal handler in MIPS64: a timer interrupts a busy loop

        .equ    SIGALRM, 14

        .macro  call number
        li      $v0, \number
        syscall
        .endm

        .data
action: .word   0, handler, 0, 0, 0, 0  # flags, the handler and a mask
delay:  .word   0, 0, 0, 2000           # no repeat, and 2,000 microseconds from now
ticks:  .word   0
text:   .ascii  "tick "
digit:  .ascii  "0\n"

        .text
        .globl  __start
__start:
        li      $a0, SIGALRM
        la      $a1, action
        li      $a2, 0
        li      $a3, 16
        call    6013                    # rt_sigaction

again:  lw      $s0, ticks
        li      $a0, 0
        la      $a1, delay
        li      $a2, 0
        call    6036                    # setitimer
spin:   lw      $v0, ticks              # nothing in this loop changes the word
        beq     $v0, $s0, spin
        blt     $v0, 3, again

        li      $a0, 0
        call    6058                    # exit

# Linux saves every register before it comes here, and puts them back afterwards.
handler:
        lw      $v0, ticks
        addiu   $v0, $v0, 1
        sw      $v0, ticks
        addiu   $v0, $v0, '0'
        sb      $v0, digit
        li      $a0, 1
        la      $a1, text
        li      $a2, 7
        call    6001                    # write
        jr      $ra
