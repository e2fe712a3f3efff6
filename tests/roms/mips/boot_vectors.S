/* The vectors in the boot ROM: those of Status.BEV, and debug mode's. */
#include "rom.h"

#define DBP 0x00000002
#define DM  0x40000000
#define BOOT(offset) (0x1000 + (offset))

        raises  RI, deret

#ifndef QEMU /* Its own boot loader occupies the ROM. */
        set_cp0 KERNEL | BEV, Status
        try
1:      syscall
        catch   SYS, 1b, BOOT(GENERAL)
        li      $a0, UNMAPPED
        try
1:      lw      $v0, 0($a0)
        catch   TLBL, 1b, BOOT(XREFILL)
        set_cp0 KERNEL, Status

/* Debug mode has the kernel's rights, and changes neither Status nor EPC. */
        dla     $a2, 2f
        enter   KERNEL | USER
1:      sdbbp   5
        b       3f
        nop
2:      expect_cp0 KERNEL | USER, Status
        dmfc0   $v0, DEPC
        expect_address $v0, 1b - KSEG0
        mfc0    $v1, Debug
        expect_bits $v1, BD | DM | DBP, DM | DBP
        set_cp0 -3, DESAVE
        expect_cp0 -3, DESAVE
        daddiu  $v0, 4
        dmtc0   $v0, DEPC
        deret
3:      raises  CPU, mfc0 $v0, Debug

/* It holds interrupts back, and an exception in it enters it again. */
        set_cp0 KERNEL | IP(0) | IE, Status
        dla     $a2, 2f
1:      b       fail
        sdbbp
2:      dmfc0   $v0, DEPC
        expect_address $v0, 1b
        mfc0    $v1, Debug
        expect_bits $v1, BD, BD
        set_cp0 IP(0), Cause
        dla     $a2, 2f
        syscall
2:      mfc0    $v1, Debug
        expect_bits $v1, BD | DM | 0x7c00 | DBP, DM | SYS << 10
        dla     $v0, 1f
        dmtc0   $v0, DEPC
        try
        deret
1:      catch   INT, 1b
#endif

        end_of_checks

#ifndef QEMU
        .section .boot, "ax"
        .irp    offset, XREFILL, GENERAL
        .org    \offset
        dla     $k1, handler
        jr      $k1
        li      $k0, BOOT(\offset)
        .endr
        .org    0x280
        jr      $a2
        nop
#endif
