# Snake, a game on the bitmap display
#
# Steer with W, A, S and D. Eat the red squares, and touch nothing else.
#
# Unit width in pixels: 8          Display width in pixels: 256
# Unit height in pixels: 8         Display height in pixels: 256
# Base address for display: 0x10008000

        .eqv    SCREEN  0x10008000
        .eqv    ROW     128             # bytes: 32 units, a word each
        .eqv    WALL    0x505868
        .eqv    SNAKE   0x50d070
        .eqv    FOOD    0xf05040
        .eqv    KEYBOARD 0xffff0000

        .data
turns:  .space  4096                    # for each square, the step that the head took from it
keys:   .asciiz "wasd"
steps:  .word   -128, -4, 128, 4
score:  .asciiz "Score: "

# Squares are offsets from SCREEN. $s0 is the head, $s1 the tail, $s2 the step and $s3 the score.
        .text
main:   jal     walls
        li      $s0, 2080
        move    $s1, $s0
        li      $s2, 4
        li      $s3, 0
        jal     feed

frame:  li      $a0, 120
        li      $v0, 32                 # sleep
        syscall
        move    $a0, $s2
        jal     steer
        move    $s2, $v0
        sw      $s2, turns($s0)
        add     $s0, $s0, $s2
        lw      $t0, SCREEN($s0)
        beq     $t0, FOOD, eat
        bnez    $t0, over

        sw      $zero, SCREEN($s1)      # the tail follows
        lw      $t0, turns($s1)
        add     $s1, $s1, $t0
        j       draw
eat:    addi    $s3, $s3, 1
        jal     feed
draw:   li      $t0, SNAKE
        sw      $t0, SCREEN($s0)
        j       frame

over:   la      $a0, score
        li      $v0, 4                  # print a string
        syscall
        move    $a0, $s3
        li      $v0, 1                  # print a number
        syscall
        li      $a0, '\n'
        li      $v0, 11                 # print a character
        syscall
        li      $v0, 10                 # exit
        syscall

# Returns the step for the key that has been pressed, or else $a0.
steer:  move    $v0, $a0
        li      $t0, KEYBOARD
        lw      $t1, ($t0)
        andi    $t1, $t1, 1
        beqz    $t1, steered
        lw      $t0, 4($t0)
        li      $t1, 0
match:  lbu     $t2, keys($t1)
        beqz    $t2, steered
        addi    $t1, $t1, 1
        bne     $t2, $t0, match
        addi    $t1, $t1, -1
        sll     $t1, $t1, 2
        lw      $v0, steps($t1)
steered:
        jr      $ra

# Puts food on an empty square.
feed:   li      $a0, 0
        li      $a1, 1024
        li      $v0, 42                 # a random number below $a1
        syscall
        sll     $a0, $a0, 2
        lw      $t0, SCREEN($a0)
        bnez    $t0, feed
        li      $t0, FOOD
        sw      $t0, SCREEN($a0)
        jr      $ra

walls:  li      $t0, WALL
        li      $t1, SCREEN             # along the top and the bottom
        li      $t2, SCREEN             # down the sides
        addi    $t3, $t1, ROW
brick:  sw      $t0, ($t1)
        sw      $t0, 3968($t1)
        sw      $t0, ($t2)
        sw      $t0, 124($t2)
        addi    $t1, $t1, 4
        addi    $t2, $t2, ROW
        bne     $t1, $t3, brick
        jr      $ra
