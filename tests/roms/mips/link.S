/* Load linked and store conditional. */
#include "rom.h"

        poke    RAM, -2
        poke    RAM + 8, 0
        map     1, UNMAPPED, PAGE(RAM, V | D), PAGE(RAM, V)
        li      $a0, UNMAPPED

/* They translate as other accesses do, and the link outlasts other instructions. */
        lld     $v0, 0($a0)
        expect  $v0, -2
        mfc0    $v1, Count
        li      $v0, 7
        scd     $v0, 0($a0)
        expect  $v0, 1
        ld      $v0, KSEG0 + RAM
        expect  $v0, 7

        li      $v0, -5
        sw      $v0, 8($a0)
        ll      $v0, 8($a0)
        expect  $v0, -5
        li      $v0, 6
        sc      $v0, 8($a0)
        expect  $v0, 1
        lw      $v0, 8($a0)
        expect  $v0, 6

/* The link is used up, and eret breaks it. */
        li      $v0, 8
        sc      $v0, 8($a0)
        expect  $v0, 0
        ll      $v0, 8($a0)
        raises  SYS, syscall
        li      $v0, 8
        sc      $v0, 8($a0)
        expect  $v0, 0
        lw      $v0, 8($a0)
        expect  $v0, 6

/* Faults leave the register alone. */
        li      $v0, 77
        misses  TLBL, ll $v0, 0x2004($a0)
        expect  r_badvaddr, UNMAPPED + 0x2004
        raises  ADEL, ll $v0, 2($a0)
        raises  ADEL, lld $v0, 4($a0)
        ll      $v1, 0x1000($a0)
        raises  MOD, sc $v0, 0x1000($a0)
#ifndef QEMU /* Without a link, its sc fails before it translates. */
        misses  TLBS, sc $v0, 0x2000($a0)
        raises  ADES, scd $v0, 4($a0)
#endif
        expect  $v0, 77

/* The usual loop, from user mode. */
        enter   KERNEL | USER
        li      $a1, 50
1:      ll      $v0, 8($a0)
        addiu   $v0, 2
        sc      $v0, 8($a0)
        beqz    $v0, 1b
        subu    $a1, $v0
        bnez    $a1, 1b
        nop
        leave
        lw      $v0, 8($a0)
        expect  $v0, 106

        end_of_checks
