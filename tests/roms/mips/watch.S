/* The watch registers. */
#include "rom.h"

#define STORES  1
#define LOADS   2
#define FETCHES 4
#define ANY_ASID 0x40000000
#define WORD (KSEG0 + RAM + 0x100)

        set_cp0 WORD, WatchLo
        expect_cp0 WORD, WatchLo
        set_cp0 0, WatchLo
        set_cp0 ANY_ASID | 0xff0ff8, WatchHi
        mfc0    $v0, WatchHi
        expect_bits $v0, 0x7fffffff, ANY_ASID | 0xff0ff8

#ifndef QEMU /* It has the registers, but never raises the exception. */
/* A store is stopped before it happens, also on a page that was just written. */
        dli     $a0, WORD
        sd      $zero, 0($a0)
        set_cp0 ANY_ASID, WatchHi
        set_cp0 WORD | STORES, WatchLo
        sd      $a0, 8($a0)
        sd      $a0, -8($a0)
        raises  WATCH, sb $a0, 7($a0)
        expect_cp0 ANY_ASID | STORES, WatchHi
        raises  WATCH, swl $a0, 1($a0)
        ld      $v0, 0($a0)
        expect  $v0, 0
        set_cp0 ANY_ASID | STORES, WatchHi
        expect_cp0 ANY_ASID, WatchHi

/* A partial store is not a load. */
        set_cp0 WORD | LOADS, WatchLo
        sd      $zero, 0($a0)
        sdr     $zero, 3($a0)
        ld      $v0, 8($a0)
        raises  WATCH, lw $v0, 4($a0)
        expect_cp0 ANY_ASID | LOADS, WatchHi

/* The mask widens the range, and the ASID narrows it. */
        set_cp0 5 << 16 | 0x18 | LOADS, WatchHi
        set_cp0 4, EntryHi
        ld      $v0, 0($a0)
        set_cp0 5, EntryHi
        ld      $v0, 0x20($a0)
        raises  WATCH, ld $v0, 0x18($a0)

/* In a handler the access goes ahead, and the exception waits. */
        set_cp0 KERNEL | EXL, Status
        ld      $v0, 8($a0)
        expect_same $v0, $a0
        mfc0    $v0, Cause
        expect_bits $v0, WP, WP
        li      $a1, KERNEL
        try
        mtc0    $a1, Status
1:      catch   WATCH, 1b
        expect_bits r_cause, WP, WP

/* A fetch, in the middle of straight code. */
        set_cp0 ANY_ASID | 7, WatchHi
        dla     $a1, 1f + FETCHES
        dmtc0   $a1, WatchLo
        try
        .balign 8
        nop
        li      $v0, 1
1:      li      $v0, 2
        catch   WATCH, 1b
        expect  $v0, 1
        expect_cp0 ANY_ASID | FETCHES, WatchHi
        set_cp0 0, WatchLo
        set_cp0 7, WatchHi
#endif

        end_of_checks
