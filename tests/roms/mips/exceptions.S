/* Each synchronous exception that needs no TLB, and entering and leaving handlers. */
#include "rom.h"

        raises  SYS, syscall
        expect_bits r_status, EXL | ERL, EXL
        raises  SYS, syscall 0x12345
        raises  BP, break
        raises  BP, break 7, 1

/* Reserved words, and coprocessors that are off or absent. */
        raises  RI, .word 0xec000000
        raises  RI, .word 0x00000028
        raises  RI, .word 0x42000030
        raises  CPU, mfc1 $a0, $f0
        expect_bits r_cause, CE, 1 << 28
        raises  CPU, ldc1 $f0, 1($zero)
        raises  CPU, movf $a0, $a1, $fcc0
        raises  CPU, madd.d $f0, $f2, $f4, $f6
        raises  CPU, lwc2 $0, 0($zero)
        expect_bits r_cause, CE, 2 << 28
#ifndef QEMU /* It takes this opcode for a Loongson extension, and so as reserved. */
        raises  CPU, mfc2 $a0, $0
#endif

/* Overflow leaves the destination alone. */
        li      $a0, 0x7fffffff
        li      $a1, 1
        li      $a2, -0x80000000
        li      $v0, 77
        raises  OV, add $v0, $a0, $a1
        raises  OV, addi $v0, $a0, 1
        raises  OV, addi $v0, $a2, -1
        raises  OV, sub $v0, $a2, $a1
        raises  OV, sub $v0, $zero, $a2
        expect  $v0, 77
        add     $v0, $a0, $a2
        expect  $v0, -1
        dadd    $v0, $a0, $a1
        expect  $v0, 0x80000000
        dli     $a0, 0x7fffffffffffffff
        dli     $a2, 0x8000000000000000
        raises  OV, dadd $v0, $a0, $a1
        raises  OV, daddi $v0, $a0, 1
        raises  OV, dsub $v0, $a2, $a1
        expect  $v0, 0x80000000
#ifndef QEMU /* It drops arithmetic whose destination is $zero. */
        raises  OV, dadd $zero, $a0, $a1
#endif

/* Traps: each fires on one side of its condition and not the other. */
        li      $a0, -1
        raises  TR, teq $a0, $a0, 7
        raises  TR, tne $a0, $a1
        raises  TR, tge $a1, $a0
        raises  TR, tgeu $a0, $a1
        raises  TR, tlt $a0, $a1
        raises  TR, tltu $a1, $a0
        raises  TR, teqi $a0, -1
        raises  TR, tnei $a0, 1
        raises  TR, tgei $a1, 1
        raises  TR, tgeiu $a0, -1
        raises  TR, tlti $a0, 0
        raises  TR, tltiu $a1, -1
        teq     $a0, $a1
        tne     $a0, $a0
        tge     $a0, $a1
        tgeu    $a1, $a0
        tlt     $a1, $a0
        tltu    $a0, $a1
        teqi    $a0, 1
        tnei    $a0, -1
        tgei    $a0, 0
        tgeiu   $a1, -1
        tlti    $a1, 1
        tltiu   $a0, -1
        next_check

/* Misalignment faults in unmapped segments too, and BadVAddr keeps its low bits. */
        dli     $a0, KSEG0 + RAM
        poke    RAM, 0
        li      $v0, 77
        raises  ADEL, lh $v0, 1($a0)
        expect  r_badvaddr, KSEG0 + RAM + 1
        raises  ADEL, lw $v0, 2($a0)
        raises  ADEL, lwu $v0, 3($a0)
        raises  ADEL, ld $v0, 4($a0)
        raises  ADEL, lw $zero, 1($a0)
        raises  ADES, sh $v0, 1($a0)
        raises  ADES, sw $v0, 2($a0)
        raises  ADES, sd $v0, 4($a0)
        expect  r_badvaddr, KSEG0 + RAM + 4
        expect  $v0, 77
        ld      $v0, 0($a0)
        expect  $v0, 0
        dli     $a0, KSEG1 + RAM
        raises  ADEL, lw $v0, 1($a0)

        dla     $a0, 1f + 2
        try
        jr      $a0
        nop
1:      catch   ADEL, 1b + 2
#ifndef QEMU /* It leaves BadVAddr alone on a misaligned fetch. */
        expect_same r_badvaddr, $a0
#endif

/* Nothing answers at this physical address. */
        dli     $a0, XKPHYS + 0x800000000
        raises  DBE, lw $v0, 0($a0)
        try
        jr      $a0
        nop
        catch   IBE, XKPHYS + 0x800000000

/* An exception inside a handler keeps EPC, and a TLB miss there takes the general vector. */
        set_cp0 0x1234, EPC
        set_cp0 KERNEL | EXL, Status
        try
        syscall
        catch   SYS, 0x1234
        set_cp0 0x5678, EPC
        set_cp0 KERNEL | EXL, Status
        li      $a0, UNMAPPED
        try
        lw      $v0, 0($a0)
        catch   TLBL, 0x5678

/* ERL comes off before EXL, and eret has no delay slot. */
        dla     $a0, 1f
        dmtc0   $a0, ErrorEPC
        dla     $a0, 2f
        dmtc0   $a0, EPC
        set_cp0 KERNEL | ERL | EXL, Status
        eret
        b       fail
        nop
1:      expect_cp0 KERNEL | EXL, Status
        eret
        b       fail
        nop
2:      expect_cp0 KERNEL, Status

        end_of_checks
