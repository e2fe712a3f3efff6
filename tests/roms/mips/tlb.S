/* The TLB: misses, permissions, address spaces, replacement and large pages. */
#include "rom.h"

#define EVEN UNMAPPED
#define ODD  (UNMAPPED + 0x1000)
#define FAR  0xc000012345678abc

.macro reads address, value
        dli     $a0, \address
        ld      $v0, 0($a0)
        expect  $v0, \value
.endm

        poke    RAM, 1
        poke    RAM + 0x1000, 2
        poke    RAM + 0x2000, 3

/* A miss describes its address in four registers. */
        set_cp0 0x2a, EntryHi
        set_cp0 -1, Context
        set_cp0 -1, XContext
        dli     $a0, FAR
        misses  TLBL, lw $v0, 0($a0)
        expect  r_badvaddr, FAR
        expect_cp0 0xc00001234567802a, EntryHi
        expect_cp0 0xffffffffffa2b3c0, Context
        expect_cp0 0xfffffffe91a2b3c0, XContext
        li      $a0, EVEN
        misses  TLBS, sb $v0, 3($a0)
        expect  r_badvaddr, EVEN + 3
        try
        jr      $a0
        nop
        catch   TLBL, EVEN, XREFILL

/* Partial accesses report their own address and direction. */
        misses  TLBL, ldl $v0, 5($a0)
        expect  r_badvaddr, EVEN + 5
        misses  TLBL, lwr $v0, 6($a0)
        expect  r_badvaddr, EVEN + 6
        misses  TLBS, swl $v0, 1($a0)
        expect  r_badvaddr, EVEN + 1
        misses  TLBS, sdr $v0, 7($a0)
        expect  r_badvaddr, EVEN + 7

/* The faulting segment's bit of Status chooses the vector. */
        set_cp0 KX | SX, Status
        try
1:      lw      $v0, 0($a0)
        catch   TLBL, 1b, REFILL
        dli     $a1, 0xffffffffe0000000
        misses  TLBL, lw $v0, 0($a1)
        set_cp0 UX, Status
        try
1:      lw      $v0, 0($a1)
        catch   TLBL, 1b, REFILL
        set_cp0 KERNEL, Status

/* Invalid and clean pages take the general vector. */
        map     1, EVEN | 1, PAGE(RAM, V), PAGE(RAM + 0x1000, D)
        reads   EVEN, 1
        raises  MOD, sd $zero, 0($a0)
        raises  MOD, swr $zero, 2($a0)
        expect  r_badvaddr, EVEN + 2
        reads   EVEN, 1
        raises  TLBL, ld $v0, 0x1000($a0)
        raises  TLBS, sd $v0, 0x1000($a0)
        raises  TLBS, sdl $v0, 0x1000($a0)
        expect_cp0 EVEN | 1, EntryHi

/* Rewriting an entry takes effect at once, for addresses and for permissions. */
        map     1, EVEN | 1, PAGE(RAM + 0x2000, V | D), PAGE(RAM + 0x1000, V)
        reads   ODD, 2
        reads   EVEN, 3
        sd      $v0, 0($a0)
        map     1, EVEN | 1, PAGE(RAM + 0x2000, V), 0
        raises  MOD, sd $v0, 0($a0)
        raises  TLBL, ld $v0, 0x1000($a0)

/* Address spaces keep apart, and an entry can be replaced while its space is not current. */
        map     2, EVEN | 2, PAGE(RAM, V | G), 0
        reads   EVEN, 1
        set_cp0 1, EntryHi
        reads   EVEN, 3
        set_cp0 3, EntryHi
        misses  TLBL, ld $v0, 0($a0)
        map     1, EVEN | 3, PAGE(RAM + 0x1000, V), 0
        reads   EVEN, 2
        set_cp0 1, EntryHi
        misses  TLBL, ld $v0, 0($a0)

/* A global entry serves every space, and leaves them all together. */
        map     3, EVEN + 0x2000, PAGE(RAM, V | G), G
        li      $a0, EVEN + 0x2000
        li      $a1, 40
1:      dmtc0   $a1, EntryHi
        ehb
        daddiu  $a1, -1
        bnez    $a1, 1b
        ld      $v0, 0($a0)
        expect  $v0, 1
        map     3, EVEN + 0x4000, 0, 0
        set_cp0 2, EntryHi
        misses  TLBL, ld $v0, 0($a0)

/* Probing and reading. G reads back as set only if both halves had it. */
        set_cp0 EVEN | 2, EntryHi
        tlbp
        expect_cp0 2, Index
        set_cp0 EVEN | 9, EntryHi
        tlbp
        mfc0    $v0, Index
        slti    $v0, 0
        expect  $v0, 1
        set_cp0 2, Index
        tlbr
        expect_cp0 EVEN | 2, EntryHi
        expect_cp0 PAGE(RAM, V), EntryLo0
        expect_cp0 0, EntryLo1
        reads   EVEN, 1
        set_cp0 0, Index
        tlbr
        expect_cp0 0x1fe000, PageMask
        expect_cp0 PAGE(0x100000, G | V | D), EntryLo1

/* Each size of page: the first and last doubleword of both halves, before and after it is unmapped. */
        .irp    size, 0x4000, 0x10000, 0x40000, 0x100000, 0x400000, 0x1000000
        poke    RAM, \size
        poke    RAM + \size - 8, \size + 1
        poke    2 * RAM + \size - 8, \size + 2
        map     4, 0x40000000, PAGE(RAM, V), PAGE(2 * RAM, V), (2 * \size - 1) & ~0x1fff
        reads   0x40000000, \size
        reads   0x40000000 + \size - 8, \size + 1
        reads   0x40000000 + 2 * \size - 8, \size + 2
        misses  TLBL, ld $v0, 8($a0)
        set_cp0 0x40000000 + 2 * \size - 0x2000, EntryHi
        tlbp
        expect_cp0 4, Index
        map     4, 0x50000000, 0, 0
        misses  TLBL, ld $v0, 0($a0)
        .endr

/* With a refill handler, a walk over more pages than the TLB holds sees each page's own number.
   Wired entries survive it. */
        poke    RAM, 1
        map     1, 0x50002000, PAGE(RAM, V), 0
        set_cp0 2, Wired
        dla     r_refill, refill
        li      $a0, 0x20000000 + 2 * RAM
        li      $a1, 200
1:      sd      $a1, 0($a0)
        daddiu  $a1, -1
        bnez    $a1, 1b
        daddiu  $a0, 0x1000
        dli     $a2, KSEG0 - 0x20000000
2:      daddiu  $a0, -0x1000
        daddiu  $a1, 1
        ld      $v0, 0($a0)
        same    $v0, $a1
        daddu   $v0, $a0, $a2
        ld      $v0, 0($v0)
        same    $v0, $a1
        bne     $a1, 200, 2b
        nop
        next_check
        move    r_refill, $zero
        reads   0x50002000, 1

        end_of_checks

/* Maps each address to the one 512 MiB below, and checks that Random is in range. */
refill: dmfc0   $k0, EntryHi
        dext    $k0, $k0, 13, 16
        dsll    $k0, 7
        ori     $k0, PAGE(0, V | D)
        dmtc0   $k0, EntryLo0
        daddiu  $k0, 0x40
        dmtc0   $k0, EntryLo1
        mfc0    $k0, Random
        mfc0    $k1, Config1
        ext     $k1, $k1, 25, 6
        tltiu   $k0, 2
        tltu    $k1, $k0
        tlbwr
        eret
