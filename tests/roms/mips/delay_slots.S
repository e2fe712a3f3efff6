/* Exceptions in delay slots, and slots that are skipped or lie on another page. */
#include "rom.h"

#define CODE (UNMAPPED + 0x4000)

/* EPC names the branch, whether or not it is taken. */
        try
1:      b       fail
        syscall
        catch   SYS, 1b, GENERAL, 1
        try
1:      beqz    r_check, fail
        break
        catch   BP, 1b, GENERAL, 1
        try
1:      beql    $zero, $zero, fail
        .word   0xec000000
        catch   RI, 1b, GENERAL, 1
        raises  SYS, syscall

/* A call has already set its link register. */
        dla     $a1, fail
        li      $a0, UNMAPPED
        try
1:      jalr    $a1
        lw      $v0, 4($a0)
2:      catch   TLBL, 1b, XREFILL, 1
        expect  r_badvaddr, UNMAPPED + 4
        expect_address $ra, 2b
        try
1:      jal     fail
        sh      $v0, 1($a0)
        catch   ADES, 1b, GENERAL, 1
        expect  r_badvaddr, UNMAPPED + 1

/* An exception inside a handler leaves BD as it was. */
        set_cp0 0x1234, EPC
        set_cp0 KERNEL | EXL, Status
        try
        syscall
        catch   SYS, 0x1234, GENERAL, 1

/* A likely branch that is not taken skips its slot, but still links. */
        li      $a1, 1
        beql    $a1, $zero, fail
        syscall
        bnel    $a1, $a1, fail
        lw      $v0, 0($a0)
        blezl   $a1, fail
        break
        bltzall $a1, fail
        syscall
1:      expect_address $ra, 1b

/* The condition and the target are read before the slot runs. */
        bnez    $a1, 1f
        move    $a1, $zero
        b       fail
        nop
1:      dla     $a1, 2f
        jr      $a1
        move    $a1, $zero
        b       fail
        nop
2:      next_check

/* After a refill, the branch runs again and the slot completes once. */
        poke    RAM, 5
        dla     r_refill, refill
        move    $a2, $zero
        b       1f
        ld      $v0, 0($a0)
        b       fail
        nop
1:      expect  $v0, 5
        expect  $a2, 1
        move    r_refill, $zero

/* A slot on the next page faults alone, and follows that page's mapping. */
        dli     $a0, KSEG0 + RAM + 0x2000
        lw      $v0, return
        sw      $v0, 0xffc($a0)
        lw      $v0, first
        sw      $v0, 0x1000($a0)
        lw      $v0, second
        sw      $v0, 0x2000($a0)
        synci   0xffc($a0)
        synci   0x1000($a0)
        synci   0x2000($a0)
        sync
        li      $a0, CODE + 0xffc
        map     1, CODE, PAGE(RAM + 0x2000, V), PAGE(RAM + 0x3000, V)
        jalr.hb $a0
        nop
        expect  $v0, 1
        map     1, CODE, PAGE(RAM + 0x2000, V), PAGE(RAM + 0x4000, V)
        jalr.hb $a0
        nop
        expect  $v0, 2
        map     1, CODE, PAGE(RAM + 0x2000, V), 0
        try
        jalr.hb $a0
        nop
        catch   TLBL, CODE + 0xffc, GENERAL, 1
        expect  r_badvaddr, CODE + 0x1000

/* A bad target faults after the slot has run, and is not in a slot itself. */
        li      $a0, UNMAPPED + 0x8000
        try
        jr      $a0
        li      $v0, 9
        catch   TLBL, UNMAPPED + 0x8000, XREFILL
        expect  $v0, 9

        end_of_checks

refill: daddiu  $a2, 1
        li      $k0, PAGE(RAM, V)
        dmtc0   $k0, EntryLo0
        li      $k0, 2
        mtc0    $k0, Index
        ehb
        tlbwi
        eret

return: jr      $ra
first:  li      $v0, 1
second: li      $v0, 2
