/* The FPU's control registers, traps, NaNs and register modes. */
#include "rom.h"

#define INEXACT   1
#define UNDERFLOW 2
#define OVERFLOW  4
#define BY_ZERO   8
#define INVALID   16
#define FLAGS(x)   ((x) << 2)
#define ENABLES(x) ((x) << 7)
#define CAUSES(x)  ((x) << 12)
#define RAISED(x)  (CAUSES(x) | FLAGS(x))

#define ONE         0x3ff0000000000000
#define THREE       0x4008000000000000
#define HUGE        0x7fe0000000000000
#define TINY        0x0010000000000000
#define DEFAULT_NAN 0x7ff7ffffffffffff
#define QUIET       0x7ff0000000000001
#define SIGNALLING  0x7ff8000000000000

.macro set_fpr register, value
        dli     $t8, \value
        dmtc1   $t8, \register
.endm

.macro set_fcr value, register=$31
        li      $t8, \value
        ctc1    $t8, \register
.endm

.macro expect_fpr register, value
        dmfc1   $t9, \register
        expect  $t9, \value
.endm

.macro expect_fcr value, register=$31
        cfc1    $t9, \register
        dext    $t9, $t9, 0, 32
        expect  $t9, \value
.endm

        set_cp0 KERNEL | CU1 | FR, Status
        set_fpr $f0, 0
        set_fpr $f1, ONE
        set_fpr $f3, THREE
        set_fpr $f4, HUGE
        set_fpr $f5, TINY
        set_fpr $f6, QUIET
        set_fpr $f7, SIGNALLING

/* Cause describes the last calculation, whatever has become of its operands. Flags accumulate. */
        set_fcr 0
        div.d   $f2, $f1, $f3
        expect_fcr RAISED(INEXACT)
        mov.d   $f2, $f1
        div.d   $f2, $f2, $f0
        mov.d   $f2, $f1
        expect_fcr CAUSES(BY_ZERO) | FLAGS(BY_ZERO | INEXACT)
        add.d   $f2, $f1, $f1
        expect_fcr FLAGS(BY_ZERO | INEXACT)
        set_fcr 0
        madd.d  $f2, $f1, $f4, $f4
        set_cp0 KERNEL, Status
        set_cp0 KERNEL | CU1 | FR, Status
        expect_fcr RAISED(OVERFLOW | INEXACT)

/* The product of a multiply-add is rounded: fused, this would not be zero. */
        div.d   $f2, $f1, $f3
        msub.d  $f2, $f1, $f2, $f3
        expect_fpr $f2, 0

/* The rounding mode applies from the next instruction. */
        set_fcr 2
        div.d   $f2, $f1, $f3
        expect_fpr $f2, 0x3fd5555555555556
        set_fcr 1
        div.d   $f2, $f1, $f3
        expect_fpr $f2, 0x3fd5555555555555

/* A set top fraction bit means a signalling NaN. */
        set_fcr 0
        c.un.d  $f6, $f1
        expect_fcr 1 << 23
        c.eq.d  $f7, $f1
        expect_fcr RAISED(INVALID)
        set_fcr 0
        c.lt.d  $f6, $f1
        expect_fcr RAISED(INVALID)
        div.d   $f2, $f0, $f0
        expect_fpr $f2, DEFAULT_NAN
        add.d   $f2, $f7, $f1
        expect_fpr $f2, DEFAULT_NAN
        trunc.w.d $f2, $f4
        mfc1    $v0, $f2
        expect  $v0, 0x7fffffff

/* A trap sets Cause, and leaves Flags and the destination alone. */
.macro traps enabled, causes, instruction:vararg
        set_fcr ENABLES(\enabled)
        raises  FPE, \instruction
        expect_fcr ENABLES(\enabled) | CAUSES(\causes)
.endm
        set_fpr $f2, 77
        traps   BY_ZERO, BY_ZERO, div.d $f2, $f1, $f0
        traps   INVALID, INVALID, div.d $f2, $f0, $f0
        traps   INVALID, INVALID, c.un.d $f7, $f1
        traps   INVALID, INVALID, cvt.l.d $f2, $f4
        traps   INEXACT, INEXACT, sqrt.d $f2, $f3
        traps   OVERFLOW, OVERFLOW | INEXACT, mul.d $f2, $f4, $f4
        traps   UNDERFLOW, UNDERFLOW | INEXACT, div.d $f2, $f5, $f3
#ifndef QEMU /* It signals underflow only with inexact, even when the trap is enabled. */
        add.d   $f8, $f1, $f1
        traps   UNDERFLOW, UNDERFLOW, div.d $f2, $f5, $f8
#endif
        expect_fpr $f2, 77
        set_fcr ENABLES(BY_ZERO)
        try
1:      b       fail
        recip.d $f2, $f0
        catch   FPE, 1b, GENERAL, 1

/* Other exceptions pass while one trap is enabled. */
        div.d   $f2, $f1, $f3
        expect_fpr $f2, 0x3fd5555555555555
        expect_fcr ENABLES(BY_ZERO) | RAISED(INEXACT)

/* Writing an enabled cause traps. The sixth is always enabled. */
        li      $a0, ENABLES(INVALID) | CAUSES(INVALID)
        raises  FPE, ctc1 $a0, $31
        expect_fcr ENABLES(INVALID) | CAUSES(INVALID)
        li      $a0, CAUSES(32)
        raises  FPE, ctc1 $a0, $31

/* FCCR, FEXR and FENR are views of FCSR. */
        set_fcr 0
        set_fcr 0x85, $25
        set_fcr RAISED(OVERFLOW), $26
        set_fcr ENABLES(INEXACT) | 7, $28
        expect_fcr 0x85800003 | RAISED(OVERFLOW) | ENABLES(INEXACT)
        expect_fcr 0x85, $25
        expect_fcr RAISED(OVERFLOW), $26
        expect_fcr ENABLES(INEXACT) | 7, $28
        bc1f    $fcc2, fail
        nop
        bc1t    $fcc3, fail
        nop
        next_check

/* FS flushes a subnormal result. */
        set_fcr 1 << 24
        div.d   $f2, $f5, $f3
        expect_fpr $f2, 0

/* Without FR, a double is a pair of singles. */
        set_fcr 0
        set_cp0 KERNEL | CU1, Status
        li      $a0, 0x40080000
        mtc1    $a0, $f3
        mtc1    $zero, $f2
        add.d   $f4, $f2, $f2
        mfc1    $v0, $f5
        expect  $v0, 0x40180000
        mfhc1   $v0, $f4
        expect  $v0, 0x40180000
        dli     $a0, KSEG0 + RAM
        sdc1    $f4, 0($a0)
        lwc1    $f7, BY_ORDER(4, 0)($a0)
        neg.s   $f9, $f7
        mfhc1   $v0, $f8
        expect  $v0, 0xffffffffc0180000
        raises  RI, add.d $f4, $f2, $f3
        raises  RI, cvt.l.d $f4, $f2

        end_of_checks
