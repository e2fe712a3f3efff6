/* Code that changes, by a store through any alias or by a new mapping. */
#include "rom.h"

#define CODE    (KSEG0 + RAM)
#define LI_V0   0x24020000 /* li $v0, 0 */
#define JR_RA   0x03e00008
#define J(to)   (0x08000000 | ((to) >> 2 & 0x3ffffff))

.macro write address, word
        dli     $a0, \address
        li      $a1, \word
        sw      $a1, 0($a0)
        synci   0($a0)
        sync
.endm

/* Calls often enough for the code to be translated before it changes again. */
.macro returns address, value
        dli     $a0, \address
        li      $a1, \value
        li      $a2, 40
1:      jalr.hb $a0
        addiu   $a2, -1
        same    $v0, $a1
        bnez    $a2, 1b
        nop
        next_check
.endm

        map     1, UNMAPPED, PAGE(RAM, V | D), PAGE(RAM + 0x1000, V | D)
        write   CODE, JR_RA
        write   CODE + 4, LI_V0 | 1
        returns CODE, 1
        write   CODE + 4, LI_V0 | 2
        returns CODE, 2
        returns UNMAPPED, 2
        write   KSEG1 + RAM + 4, LI_V0 | 3
        returns CODE, 3
        write   XKPHYS + RAM + 4, LI_V0 | 4
        returns UNMAPPED, 4
        write   UNMAPPED + 4, LI_V0 | 5
        returns CODE, 5

/* Every kind of store counts, also after data in the same page has been written. */
        write   CODE + 0x800, 0
        returns CODE, 5
        li      $a1, 6
        sb      $a1, BY_ORDER(4, 7)($a0)
        synci   4($a0)
        returns CODE, 6
        li      $a1, LI_V0 | 7
        usw     $a1, 4($a0)
        synci   4($a0)
        returns CODE, 7
1:      ll      $a1, 4($a0)
        addiu   $a1, 1
        sc      $a1, 4($a0)
        beqz    $a1, 1b
        synci   4($a0)
        returns CODE, 8
        set_cp0 KERNEL | CU1, Status
        li      $a1, LI_V0 | 9
        mtc1    $a1, $f0
        swc1    $f0, 4($a0)
        synci   4($a0)
        returns CODE, 9

/* A direct jump into another page follows that page's contents, and its mapping. */
        write   CODE + 0x10, J(UNMAPPED + 0x1000)
        write   CODE + 0x14, 0
        write   CODE + 0x1000, JR_RA
        write   CODE + 0x1004, LI_V0 | 10
        write   CODE + 0x2000, JR_RA
        write   CODE + 0x2004, LI_V0 | 12
        returns UNMAPPED + 0x10, 10
        write   CODE + 0x1004, LI_V0 | 11
        returns UNMAPPED + 0x10, 11
        map     1, UNMAPPED, PAGE(RAM, V), PAGE(RAM + 0x2000, V)
        returns UNMAPPED + 0x10, 12

/* So does an address that means different code in two spaces. */
        map     2, UNMAPPED | 1, PAGE(RAM, V), PAGE(RAM + 0x1000, V)
        returns UNMAPPED + 0x10, 11
        set_cp0 0, EntryHi
        returns UNMAPPED + 0x10, 12
        map     1, UNMAPPED, PAGE(RAM, V), 0
        try
        jalr.hb $a0
        nop
        catch   TLBL, UNMAPPED + 0x1000

/* One routine at two addresses knows where it is. */
        bal     where
        nop
        expect_address $v0, here
        dla     $a0, where - KSEG0
        jalr    $a0
        nop
        expect_address $v0, here - KSEG0

        jal     rewrite_self
        nop
        expect  $v1, 20 * 21 / 2

        end_of_checks

where:  move    $v1, $ra
        bal     here
        nop
here:   jr      $v1
        move    $v0, $ra

/* A loop that rewrites the instruction just ahead of it. It has a page to itself. */
        .balign 4096
rewrite_self:
        dla     $a0, 2f
        li      $a1, 20
        move    $v1, $zero
1:      sh      $a1, BY_ORDER(0, 2)($a0)
        synci   0($a0)
        sync
        jr.hb   $a0
        addiu   $a1, -1
2:      addiu   $v1, 0
        bnez    $a1, 1b
        nop
        jr      $ra
        nop
