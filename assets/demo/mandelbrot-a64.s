// A ROM for the virt board that draws the Mandelbrot set through its UART

        // Coordinates are fixed-point numbers.
        .equ    FRACTION, 12
        .equ    ONE, 1 << FRACTION
        .equ    ESCAPE, 2 * FRACTION + 2        // a squared length of 4 needs more bits than this
        .equ    COLUMNS, 72
        .equ    ROWS, 19
        .equ    LEFT, -21 * ONE / 10
        .equ    COLUMN_STEP, 28 * ONE / 10 / COLUMNS
        .equ    ROW_STEP, 22 * ONE / 10 / ROWS
        .equ    TOP, -(ROWS / 2) * ROW_STEP
        .equ    DEPTH, 14                       // a point gets 2 to this power of iterations
        .equ    UART, 0x09000000
        .equ    PSCI_SYSTEM_OFF, 0x84000008

uart    .req    x1
shades  .req    x2
rows    .req    w3
columns .req    w4
cx      .req    w5
cy      .req    w6
x       .req    w7
y       .req    w8
xx      .req    w9
yy      .req    w10
count   .req    w11

        .text
        mov     uart, #UART
        adr     shades, palette
        mov     rows, #ROWS
        mov     cy, #TOP
row:    mov     columns, #COLUMNS
        mov     cx, #LEFT
point:  mov     x, cx
        mov     y, cy
        mov     count, #1

iterate:
        mul     xx, x, x
        mul     yy, y, y
        mul     y, x, y
        add     w0, xx, yy
        lsr     w0, w0, #ESCAPE
        cbnz    w0, plot
        sub     x, xx, yy
        add     x, cx, x, asr #FRACTION
        add     y, cy, y, asr #FRACTION - 1
        add     count, count, #1
        tbz     count, #DEPTH, iterate

plot:   clz     w0, count
        ldrb    w0, [shades, x0]
        strb    w0, [uart]
        add     cx, cx, #COLUMN_STEP
        sub     columns, columns, #1
        cbnz    columns, point

        mov     w0, #'\n'
        strb    w0, [uart]
        add     cy, cy, #ROW_STEP
        sub     rows, rows, #1
        cbnz    rows, row

        ldr     w0, =PSCI_SYSTEM_OFF
        hvc     #0

// A point's character, by the leading zeros in its count of iterations.
palette:
        .ascii  "@@@@@@@@@@@@@@@@@@####%%*+=:.   "
