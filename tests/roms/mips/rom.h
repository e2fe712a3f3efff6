/* What every ROM shares: names, the checking macros, start-up and the exception handler. */

#define Index     $0
#define Random    $1
#define EntryLo0  $2
#define EntryLo1  $3
#define Context   $4
#define UserLocal $4, 2
#define PageMask  $5
#define Wired     $6
#define HWREna    $7
#define BadVAddr  $8
#define Count     $9
#define EntryHi   $10
#define Compare   $11
#define Status    $12
#define IntCtl    $12, 1
#define Cause     $13
#define EPC       $14
#define PRId      $15
#define EBase     $15, 1
#define Config    $16
#define Config1   $16, 1
#define Config3   $16, 3
#define WatchLo   $18
#define WatchHi   $19
#define XContext  $20
#define Debug     $23
#define DEPC      $24
#define ErrorEPC  $30
#define DESAVE    $31

/* Status */
#define IE         0x00000001
#define EXL        0x00000002
#define ERL        0x00000004
#define SUPERVISOR 0x00000008
#define USER       0x00000010
#define UX         0x00000020
#define SX         0x00000040
#define KX         0x00000080
#define IP(n)      (0x100 << (n))
#define BEV        0x00400000
#define PX         0x00800000
#define FR         0x04000000
#define CU0        0x10000000
#define CU1        0x20000000
#define KERNEL     (KX | SX | UX)

/* Cause */
#define WP 0x00400000
#define IV 0x00800000
#define DC 0x08000000
#define CE 0x30000000
#define TI 0x40000000
#define BD 0x80000000

/* Cause.ExcCode */
#define INT   0
#define MOD   1
#define TLBL  2
#define TLBS  3
#define ADEL  4
#define ADES  5
#define IBE   6
#define DBE   7
#define SYS   8
#define BP    9
#define RI    10
#define CPU   11
#define OV    12
#define TR    13
#define FPE   15
#define WATCH 23

/* Vector offsets */
#define REFILL    0x000
#define XREFILL   0x080
#define GENERAL   0x180
#define INTERRUPT 0x200

/* EntryLo, for a cached page */
#define G 1
#define V 2
#define D 4
#define PAGE(physical, flags) ((physical) >> 6 | 0x18 | (flags))

#define KSEG0  0xffffffff80000000
#define KSEG1  0xffffffffa0000000
#define XKPHYS 0x9800000000000000

/* Free physical memory, and a virtual address that nothing maps until a ROM does. */
#define RAM      0x01000000
#define UNMAPPED 0x10000000

#ifdef __MIPSEB__
#define BY_ORDER(little, big) big
#else
#define BY_ORDER(little, big) little
#endif

/* Enough for an emulator to find the checks hot, and compile them. */
#ifndef ROUNDS
#define ROUNDS 300
#endif

/* The last exception, as the handler found it. */
#define r_vector   $s0
#define r_cause    $s1
#define r_epc      $s2
#define r_badvaddr $s3
#define r_status   $s4

/* The macros also use $t8 and $t9. */
#define r_rounds $s5
#define r_check  $s6 /* The number of the check in progress */
#define r_resume $s7 /* Where the handler goes, or zero if no exception is expected */
#define r_refill $s8 /* A ROM's own 64-bit refill handler, or zero */

        .set    noreorder
        .set    checks, 1

.macro label_check number
check_\number:
.endm

.macro next_check
        .if checks > 254
        .error "an exit status cannot number so many checks"
        .endif
        .altmacro
        label_check %checks
        .noaltmacro
        .set    checks, checks + 1
        li      r_check, checks
.endm

.macro same register, other
        bne     \register, \other, fail
        nop
.endm

/* Checks: each of these takes one number. */

.macro expect_same register, other
        same    \register, \other
        next_check
.endm

.macro expect register, value
        dli     $t8, \value
        expect_same \register, $t8
.endm

.macro expect_address register, label
        dla     $t8, \label
        expect_same \register, $t8
.endm

.macro expect_bits register, mask, value
        dli     $t9, \mask
        and     $t9, \register
        expect  $t9, \value
.endm

.macro expect_cp0 value, register:vararg
        dmfc0   $t9, \register
        expect  $t9, \value
.endm

/* Between `try` and `catch` there must be this exception, at `epc` under any of its aliases.
   Afterwards the core is in kernel mode with interrupts off. */
.macro try
        dla     r_resume, 99f
.endm

.macro catch code, epc, vector=GENERAL, bd=0
        b       fail
        nop
99:     ext     $t9, r_cause, 2, 5
        li      $t8, \code
        same    $t9, $t8
        ext     $t9, r_cause, 31, 1
        li      $t8, \bd
        same    $t9, $t8
        li      $t8, \vector
        same    r_vector, $t8
        dla     $t8, \epc
        xor     $t8, r_epc
        ext     $t8, $t8, 0, 29
        expect_same $t8, $zero
.endm

.macro raises code, instruction:vararg
        try
98:     \instruction
        catch   \code, 98b
.endm

.macro misses code, instruction:vararg
        try
98:     \instruction
        catch   \code, 98b, XREFILL
.endm

/* Setting the scene. */

.macro set_cp0 value, register:vararg
        dli     $t8, \value
        dmtc0   $t8, \register
        ehb
.endm

.macro map index, hi, even, odd, mask=0
        set_cp0 \index, Index
        set_cp0 \hi, EntryHi
        set_cp0 \even, EntryLo0
        set_cp0 \odd, EntryLo1
        set_cp0 \mask, PageMask
        tlbwi
        ehb
.endm

.macro poke physical, value
        dli     $t9, KSEG0 + \physical
        dli     $t8, \value
        sd      $t8, 0($t9)
.endm

/* Goes on with this Status, at the ROM's alias in the user segment. */
.macro enter status
        set_cp0 (\status) | EXL, Status
        dla     $t8, 97f - KSEG0
        dmtc0   $t8, EPC
        ehb
        eret
97:
.endm

/* Returns from `enter`. */
.macro leave
        raises  SYS, syscall
        set_cp0 KERNEL, Status
.endm

.macro end_of_checks
        daddiu  r_rounds, -1
        bnez    r_rounds, round
        nop
        move    r_check, $zero
        b       fail
        nop
.endm

        .text
        .balign 4096
vectors:
        .org    vectors + REFILL
        b       handler
        li      $k0, REFILL
        .org    vectors + XREFILL
        beqz    r_refill, handler
        li      $k0, XREFILL
        jr      r_refill
        nop
        .org    vectors + GENERAL
        b       handler
        li      $k0, GENERAL
        .org    vectors + INTERRUPT
        b       handler
        li      $k0, INTERRUPT

handler:
        beqz    r_resume, fail
        move    r_vector, $k0
        mfc0    r_cause, Cause
        move    $k0, r_cause
        ins     $k0, $zero, 22, 1 /* WP */
        mtc0    $k0, Cause
        dmfc0   r_epc, EPC
        dmfc0   r_badvaddr, BadVAddr
        mfc0    r_status, Status
        move    $k0, r_status
        ins     $k0, $zero, 0, 5
        ori     $k0, EXL
        mtc0    $k0, Status
        dmtc0   r_resume, EPC
        move    r_resume, $zero
        ehb
        eret

fail:   move    $a0, r_check
        li      $t9, 1
        sdbbp   1

        .globl  __start
__start:
        li      r_rounds, ROUNDS
        dla     $t8, vectors
        mtc0    $t8, EBase

        /* Each round starts afresh. TLB entry 0 is wired, and holds the ROM's alias. */
round:  li      r_check, 1
        move    r_resume, $zero
        move    r_refill, $zero
        set_cp0 KERNEL, Status
        set_cp0 0, Cause
        map     0, 0, PAGE(0, G | V | D), PAGE(0x100000, G | V | D), 0x1fe000
        set_cp0 1, Wired
        set_cp0 0, EntryLo0
        set_cp0 0, EntryLo1
        set_cp0 0, PageMask
        jal     last_tlb_index
        nop
1:      dsll    $t8, $v0, 13
        daddu   $t8, KSEG0
        dmtc0   $t8, EntryHi
        mtc0    $v0, Index
        ehb
        daddiu  $v0, -1
        bnez    $v0, 1b
        tlbwi
        b       checks_start
        nop

last_tlb_index:
        mfc0    $v0, Config1
        jr      $ra
        ext     $v0, $v0, 25, 6

checks_start:
