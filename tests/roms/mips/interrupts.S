/* Software interrupts, masking, Count and Compare, and wait. */
#include "rom.h"

/* Compare, this many ticks from now. */
.macro arm ticks
        mfc0    $a3, Count
        addiu   $a3, \ticks
        mtc0    $a3, Compare
        ehb
.endm

.macro disarm
        arm     -1
.endm

/* Each of IM, IE, EXL and ERL holds an interrupt back. */
        disarm
        set_cp0 IP(0), Cause
        set_cp0 KERNEL | IP(1) | IE, Status
        set_cp0 KERNEL | IP(0), Status
        set_cp0 KERNEL | IP(0) | IE | EXL, Status
        set_cp0 KERNEL | IP(0) | IE | ERL, Status
        set_cp0 KERNEL | IP(0), Status
        next_check

/* It is taken as soon as the last of them gives way. */
        try
        ei      $v0
1:      catch   INT, 1b
        expect  $v0, KERNEL | IP(0)
        expect_bits r_cause, IP(0) | IP(1), IP(0)

        set_cp0 KERNEL | IE, Status
        li      $a0, KERNEL | IP(0) | IE
        try
        mtc0    $a0, Status
1:      catch   INT, 1b

        set_cp0 KERNEL | IP(0) | IE | EXL, Status
        try
        mtc0    $a0, Status
1:      catch   INT, 1b

        set_cp0 KERNEL | IP(0) | IE | EXL, Status
        dla     $a0, 1f
        dmtc0   $a0, EPC
        try
        eret
        nop
1:      catch   INT, 1b

        set_cp0 IV, Cause
        set_cp0 KERNEL | IP(1) | IE, Status
        li      $a0, IV | IP(1)
        try
        mtc0    $a0, Cause
1:      catch   INT, 1b, INTERRUPT
        set_cp0 0, Cause

        set_cp0 KERNEL | IE, Status
        di      $v0
        expect  $v0, KERNEL | IE
        expect_cp0 KERNEL, Status

/* The timer's request stays up until Compare is written, and software cannot write it in Cause. */
        arm     2000
1:      mfc0    $v0, Cause
        andi    $v1, $v0, IP(7)
        beqz    $v1, 1b
        nop
        expect_bits $v0, TI, TI
        mfc0    $v0, Count
        subu    $v0, $a3
        slti    $v0, 0
        expect  $v0, 0
        set_cp0 0, Cause
        mfc0    $v0, Cause
        expect_bits $v0, TI | IP(7), TI | IP(7)
        disarm
        mfc0    $v0, Cause
        expect_bits $v0, TI | IP(7), 0

/* DC stops Count, which can be written meanwhile. */
        set_cp0 DC, Cause
        set_cp0 -20000, Count
        set_cp0 5, Compare
        li      $a0, 100
1:      bnez    $a0, 1b
        addiu   $a0, -1
        expect_cp0 -20000, Count

/* wait sleeps while Count wraps round to Compare. The interrupt comes after it. */
        set_cp0 KERNEL | IP(7) | IE, Status
        set_cp0 0, Cause
        try
        wait
1:      catch   INT, 1b
        mfc0    $v0, Count
        addiu   $v0, -5
        sltiu   $v0, 200
        expect  $v0, 1

#ifndef QEMU /* It sleeps on, which Release 2 also allows. */
/* A request ends a wait even while interrupts are off. */
        arm     1000
        wait
        mfc0    $v0, Cause
        expect_bits $v0, TI, TI
#endif

/* Wherever in a loop the interrupt falls, going back to EPC loses nothing and repeats nothing:
   the two counts differ by one exactly when the branch is next. */
        addiu   $a0, r_rounds, 100
        mfc0    $a3, Count
        addu    $a3, $a0
        mtc0    $a3, Compare
        set_cp0 KERNEL | IP(7), Status
        move    $a0, $zero
        move    $a1, $zero
        try
        ei
1:      daddiu  $a0, 1
2:      b       1b
        daddiu  $a1, 1
99:     expect_bits r_cause, 0x7c | IP(7), IP(7)
        dsubu   $a0, $a1
        dsll    $a0, 2
        dla     $a1, 1b
        daddu   $a0, $a1
        expect_same r_epc, $a0

        end_of_checks
