# The TLB: summing a matrix whose 32 rows are a page each, by rows and by columns

        .data
matrix: .space  131072                  # 32 rows of 1,024 words

        .text
main:   la      $s0, matrix
        li      $t0, 131072
        addu    $s1, $s0, $t0           # its end
        move    $t0, $s0

rows:   lw      $t1, 0($t0)
        addiu   $t0, $t0, 4
        addu    $s2, $s2, $t1
        bne     $t0, $s1, rows

        addiu   $s3, $s0, 4096          # the end of the first row
column: move    $t0, $s0
down:   lw      $t1, 0($t0)
        addiu   $t0, $t0, 4096
        addu    $s2, $s2, $t1
        bne     $t0, $s1, down
across: addiu   $s0, $s0, 4
        addiu   $s1, $s1, 4
        bne     $s0, $s3, column

done:   li      $v0, 10
        syscall
