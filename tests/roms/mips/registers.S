/* CP0's registers, rdhwr, and the instructions that have nothing to do. */
#include "rom.h"

/* What reads back after writing all ones. */
.macro keeps bits, register:vararg
        set_cp0 -1, \register
        expect_cp0 \bits, \register
        set_cp0 0, \register
.endm

        set_cp0 0, Index
        keeps   0x3fffffff, EntryLo0
        keeps   0x3fffffff, EntryLo1
        keeps   0xc00003ffffffe0ff, EntryHi
        keeps   -1, EPC
        keeps   -1, ErrorEPC
        keeps   -1, Compare
        expect_cp0 0xffffffffe0000000, IntCtl
        dmfc0   $a0, BadVAddr
        set_cp0 -1, BadVAddr
        dmfc0   $v0, BadVAddr
        expect_same $v0, $a0
        mfc0    $v0, Config
        expect_bits $v0, 0xfffffff8, BY_ORDER(0x80004480, 0x8000c480)
        mfc0    $v0, EBase
        expect_address $v0, vectors

#ifndef QEMU /* These are the values of its 5KEf, but it runs the ROMs as another core. */
        keeps   0x00018900, PRId
        mfc0    $v0, Config1
        expect_bits $v0, 0x81ffffff, 0x8061309b
        set_cp0 KERNEL | CU1, Status
        cfc1    $v0, $0
        expect  $v0, 0x00738900
#endif

/* mfc0 extends the low word of a 64-bit register. */
        set_cp0 0x1234567887654320, EPC
        mfc0    $v0, EPC
        expect  $v0, 0xffffffff87654320

/* There is one set of registers. */
        li      $a0, 5
        rdpgpr  $v0, $a0
        expect  $v0, 5
        wrpgpr  $v1, $a0
        expect  $v1, 5

/* HWREna admits user mode to each hardware register. */
        set_cp0 0, HWREna
        rdhwr   $v0, $1
        expect  $v0, 32
        .irp    number, 0, 1, 2, 3, 29
        enter   KERNEL | USER
        raises  RI, rdhwr $v0, $\number
        .endr
        set_cp0 15, HWREna
        mfc0    $a0, Count
        enter   KERNEL | USER
        rdhwr   $v0, $0
        expect  $v0, 0
        rdhwr   $v0, $3
        expect  $v0, 2
        rdhwr   $v0, $2
        leave
        mfc0    $a1, Count
        subu    $v0, $a0
        subu    $a1, $a0
        sltu    $v0, $a1, $v0
        expect  $v0, 0
        raises  RI, rdhwr $v0, $7

#ifndef QEMU /* Its Release 2 cores have no UserLocal. */
        expect_cp0 1 << 13, Config3
        set_cp0 0x123456789abc, UserLocal
        set_cp0 1 << 29, HWREna
        enter   KERNEL | USER
        rdhwr   $v0, $29
        leave
        expect  $v0, 0x123456789abc
#endif

/* No hint, barrier or prefetch raises anything, whatever its address. */
        set_cp0 KERNEL | CU1 | FR, Status
        li      $a0, UNMAPPED + 1
        dli     $a1, KSEG0 + RAM + 1
        .set    n, 0
        .rept   32
        pref    n, 0($a0)
        prefx   n, $a1($a0)
        sync    n
        cache   n, 0($a1)
        .set    n, n + 1
        .endr
        ssnop
        ehb
        pause
        synci   0($a1)
        cache   0, 0($a0)
        next_check

#ifndef QEMU /* It does not translate the address of a cache operation. */
        misses  TLBL, cache 0x15, 0($a0)
        misses  TLBL, synci 0($a0)
        expect  r_badvaddr, UNMAPPED + 1
#endif

        end_of_checks
