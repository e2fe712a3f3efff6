# Reading input, with macros and floating point

        .macro  say (%text)
        .data
text:   .asciiz %text
        .text
        la      $a0, text
        li      $v0, 4                  # print a string
        syscall
        .end_macro

        .text
main:   li      $s0, 0                  # the sum
        li      $s1, 0                  # how many
ask:    say     ("A number, or 0 to end: ")
        li      $v0, 5                  # read a number
        syscall
        beqz    $v0, done
        add     $s0, $s0, $v0
        addi    $s1, $s1, 1
        j       ask

done:   say     ("The average is ")
        mtc1    $s0, $f0
        mtc1    $s1, $f2
        cvt.d.w $f0, $f0
        cvt.d.w $f2, $f2
        div.d   $f12, $f0, $f2
        li      $v0, 3                  # print a double
        syscall
        say     ("\n")
        li      $v0, 10                 # exit
        syscall
