# Calls main(argc, argv, envp), then exits. It fills the nine words before the program's own text.
        .text   0x00400000
        .globl  __start
__start:
        lw      $a0, 0($sp)
        addiu   $a1, $sp, 4
        sll     $v0, $a0, 2
        addu    $a2, $a1, $v0
        addiu   $a2, $a2, 4
        jal     main
        nop
        li      $v0, 10
        syscall
