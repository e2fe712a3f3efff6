# Prints what each of GNU's MIPS macros computes. Each starts with the same $4, $5 and $6.
        .macro  try statement:vararg
        ld      $5, 0($s0)
        ld      $6, 8($s0)
        li      $4, 99
        \statement
        move    $5, $4
        la      $4, format
        jal     printf
        .endm

        .macro  taken branch, last
        \branch $5, \last, 1f
        li      $4, 0
1:
        .endm

        .macro  both first, second
        \first
        \second
        .endm

        .text
        .globl  main
        .ent    main
main:   addiu   $sp, -16
        sd      $ra, 8($sp)
        sd      $s0, 0($sp)
        la      $s0, pairs
next:
        .irp    last, $6, 0, 1, -2, 7, -32768, 32768, 0x12345
        .irp    name, addu, subu, daddu, dsubu, and, or, xor, nor, slt, sltu, seq, sne, sge, sgeu, sgt, sgtu, sle, sleu, mul, dmul
        try     \name $4, $5, \last
        .endr
        .irp    name, beq, bne, blt, bltu, ble, bleu, bgt, bgtu, bge, bgeu, bltl, bgeul
        try     taken \name, \last
        .endr
        .endr
        .irp    name, div, divu, rem, remu, ddiv, ddivu, drem, dremu, rol, ror, drol, dror, sll, dsra
        try     \name $4, $5, $6
        try     \name $4, $5, 7
        .endr
        .irp    name, abs, dabs, negu, not, move
        try     \name $4, $5
        .endr
        try     mulo $4, $6, 3
        try     mulou $4, $0, $5
        .irp    name, usw, ush, usd
        try     both "\name $5, scratch+1", "ld $4, scratch"
        .endr
        .irp    name, ulw, ulh, ulhu, uld, lb, lbu
        try     \name $4, 1($s0)
        try     \name $4, scratch+1
        .endr
        addu    $s0, 16
        la      $2, end
        bltu    $s0, $2, next

        .irp    number, 0x8000, 0x10000, -70000, 0x80000001, 0xffffffff
        try     li $4, \number
        try     dli $4, \number
        .endr
        .irp    number, 0x100000000, 0x123456789abcdef0, 0xff0000000000, -0x10000ffff, 1<<63
        try     dli $4, \number
        .endr
        try     both "li.s $f0, 1.1", "mfc1 $4, $f0"
        try     both "li.d $f0, -1.1e10", "dmfc1 $4, $f0"
        try     both "l.d $f0, pairs+16", "dmfc1 $4, $f0"
        try     both "li $4, 8", "lw $4, pairs($4)"

        ld      $ra, 8($sp)
        ld      $s0, 0($sp)
        addiu   $sp, 16
        li      $v0, 0
        j       $ra
        .end    main

        .data
format: .asciz  "%llx\n"
pairs:  .dword  7, 7,  -1, 3,  0x12345, -2,  -32768, 5,  0, 1
end:
scratch: .space 16
