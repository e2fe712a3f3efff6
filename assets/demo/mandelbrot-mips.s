# A ROM for the malta board that draws the Mandelbrot set through its UART

        # Coordinates are fixed-point numbers.
        .equ    FRACTION, 12
        .equ    ONE, 1 << FRACTION
        .equ    ESCAPE, 2 * FRACTION + 2        # a squared length of 4 needs more bits than this
        .equ    COLUMNS, 72
        .equ    ROWS, 19
        .equ    LEFT, -21 * ONE / 10
        .equ    COLUMN_STEP, 28 * ONE / 10 / COLUMNS
        .equ    ROW_STEP, 22 * ONE / 10 / ROWS
        .equ    TOP, -(ROWS / 2) * ROW_STEP
        .equ    DEPTH, 14                       # a point gets 2 to this power of iterations
        .equ    PORTS, 0xb0000000
        .equ    UART, 0x3f8
        .equ    UHI_EXIT, 1

        .set    noreorder                       # an indented instruction is in a delay slot
        .text
        b       start
         nop
        .org    0x20                            # the board's revision shows through at 0x10

start:  li      $s0, PORTS
        la      $s1, palette
        li      $s2, 1 << DEPTH
        li      $s3, ROWS
        li      $s6, TOP                        # the point is ($s5, $s6)
row:    li      $s4, COLUMNS
        li      $s5, LEFT
point:  move    $a0, $s5                        # x
        move    $a1, $s6                        # y
        li      $v1, 1                          # the count of iterations

iterate:
        mul     $a2, $a0, $a0
        mul     $a3, $a1, $a1
        mul     $a1, $a0, $a1
        addu    $v0, $a2, $a3
        srl     $v0, $v0, ESCAPE
        bnez    $v0, plot
         subu   $a0, $a2, $a3
        sra     $a0, $a0, FRACTION
        sra     $a1, $a1, FRACTION - 1
        addu    $a0, $a0, $s5
        addiu   $v1, $v1, 1
        bne     $v1, $s2, iterate
         addu   $a1, $a1, $s6

plot:   clz     $v0, $v1
        addu    $v0, $s1, $v0
        lbu     $v0, 0($v0)
        sb      $v0, UART($s0)
        addiu   $s4, $s4, -1
        bnez    $s4, point
         addiu  $s5, $s5, COLUMN_STEP

        li      $v0, '\n'
        sb      $v0, UART($s0)
        addiu   $s3, $s3, -1
        bnez    $s3, row
         addiu  $s6, $s6, ROW_STEP

        li      $a0, 0
        li      $t9, UHI_EXIT
        sdbbp   1

# A point's character, by the leading zeros in its count of iterations.
palette:
        .ascii  "@@@@@@@@@@@@@@@@@@####%%*+=:.   "
