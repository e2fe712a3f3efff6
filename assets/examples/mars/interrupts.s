# An interrupt handler for the keyboard
#
# Type a line. The handler shows each letter as a capital, while the program only waits.

        .eqv    KEYBOARD_CONTROL 0xffff0000
        .eqv    KEYBOARD_DATA    0xffff0004
        .eqv    DISPLAY_DATA     0xffff000c

        .data
last:   .word   0                       # the latest key

        .text
main:   li      $t0, 2                  # bit 1 turns the keyboard's interrupt on
        sw      $t0, KEYBOARD_CONTROL
idle:   li      $a0, 1
        li      $v0, 32                 # sleep for a millisecond
        syscall
        lw      $t0, last
        bne     $t0, '\n', idle
        li      $v0, 10                 # exit
        syscall

# A handler may use $k0 and $k1. Pseudo-instructions use $at, so that must be saved.
        .ktext  0x80000180
        move    $k1, $at
        mfc0    $k0, $13                # Cause
        andi    $k0, $k0, 0x100         # is it the keyboard?
        beqz    $k0, resume

        lw      $k0, KEYBOARD_DATA
        sw      $k0, last
        blt     $k0, 'a', show
        bgt     $k0, 'z', show
        addi    $k0, $k0, -32
show:   sw      $k0, DISPLAY_DATA

resume: move    $at, $k1
        eret                            # back to the instruction that had not yet run
