; Recursion: the factorial of 20

        .data
CONTROL: .word32 0x10000
DATA:    .word32 0x10008

        .text
        daddi   $sp, $zero, 0x400       ; the top of memory
        daddi   $a0, $zero, 20
        jal     factorial
        lwu     $t0, DATA($zero)
        sd      $v0, 0($t0)
        lwu     $t0, CONTROL($zero)
        daddi   $t1, $zero, 1           ; print DATA as an unsigned number
        sd      $t1, 0($t0)
        halt

; Returns in $v0 the factorial of $a0.
factorial:
        daddi   $v0, $zero, 1
        beqz    $a0, return
        daddi   $sp, $sp, -16
        sd      $ra, 8($sp)
        sd      $a0, 0($sp)
        daddi   $a0, $a0, -1
        jal     factorial
        ld      $a0, 0($sp)
        ld      $ra, 8($sp)
        daddi   $sp, $sp, 16
        dmul    $v0, $v0, $a0
return: jr      $ra
