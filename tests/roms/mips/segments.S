/* The address map, and what each privilege mode may do. */
#include "rom.h"

#define XUSEG 0x0000010000000000
#define XSSEG 0x4000000000000000
#define XKSEG 0xc000000000000000
#define SSEG  0xffffffffc0000000
#define KSEG3 0xffffffffe0000000
#define MARK  0x1122334455667788

.macro reads address
        dli     $a0, \address
        ld      $v0, 0($a0)
        expect  $v0, MARK
.endm

.macro refused status, address
        dli     $a0, \address
        enter   \status
        raises  ADEL, lw $v0, 0($a0)
        expect_same r_badvaddr, $a0
.endm

.macro forbidden code, status, instruction:vararg
        try
        enter   \status
1:      \instruction
        catch   \code, 1b
.endm

        poke    RAM, MARK
        map     1, UNMAPPED, PAGE(RAM, G | V | D), G
        map     2, XUSEG, PAGE(RAM, G | V | D), G
        map     3, XSSEG, PAGE(RAM, G | V | D), G
        map     4, XKSEG, PAGE(RAM, G | V | D), G
        map     5, SSEG, PAGE(RAM, G | V | D), G
        map     6, KSEG3, PAGE(RAM, G | V | D), G

/* The kernel reaches them all. */
        .irp    address, UNMAPPED, XUSEG, XSSEG, XKSEG, SSEG, KSEG3, (KSEG0+RAM), (KSEG1+RAM), (XKPHYS+RAM)
        reads   \address
        .endr
        reads   0x9000000000000000 + RAM

/* Past the end of each 64-bit segment. */
        refused KERNEL, 1 << 42
        refused KERNEL, XSSEG + (1 << 42)
        refused KERNEL, XKPHYS + (1 << 36)
        refused KERNEL, XKSEG + (1 << 42) - (1 << 31)

/* Each needs its bit of Status, even just after it was used. */
        refused KX | SX, XUSEG
        refused KX | UX, XSSEG
        refused SX | UX, XKSEG
        refused SX | UX, XKPHYS + RAM

        enter   KERNEL | SUPERVISOR
        .irp    address, UNMAPPED, XUSEG, XSSEG, SSEG
        reads   \address
        .endr
        leave
        expect_bits r_status, USER | SUPERVISOR, SUPERVISOR
        .irp    address, XKSEG, KSEG3, (KSEG0+RAM), (XKPHYS+RAM)
        refused KERNEL | SUPERVISOR, \address
        .endr

        enter   KERNEL | USER
        reads   UNMAPPED
        reads   XUSEG
        leave
        .irp    address, XSSEG, SSEG, XKSEG, KSEG3, (KSEG0+RAM), (KSEG1+RAM), (XKPHYS+RAM)
        refused KERNEL | USER, \address
        .endr
        forbidden ADES, KERNEL | USER, sb $zero, 0($a0)

/* Dropping privilege by writing Status makes the very next fetch fail. */
        li      $a0, KERNEL | USER
        try
        mtc0    $a0, Status
1:      ehb
        catch   ADEL, 1b

/* Under ERL the user segment is unmapped. */
        map     7, RAM, PAGE(RAM + 0x1000, G | V | D), G
        poke    RAM + 0x1000, 5
        li      $a1, RAM
        ld      $v0, 0($a1)
        expect  $v0, 5
        set_cp0 KERNEL | ERL, Status
        reads   RAM
        dla     $a0, 1f
        dmtc0   $a0, ErrorEPC
        ehb
        eret
1:      ld      $v0, 0($a1)
        expect  $v0, 5

/* CP0 needs kernel mode or CU0. */
        forbidden CPU, KERNEL | USER, mfc0 $v0, Status
        expect_bits r_cause, CE, 0
        forbidden CPU, KERNEL | SUPERVISOR, mfc0 $v0, Status
        forbidden CPU, KERNEL | USER, mtc0 $zero, EPC
        forbidden CPU, KERNEL | USER, dmfc0 $v0, EPC
        forbidden CPU, KERNEL | USER, dmtc0 $zero, EPC
        forbidden CPU, KERNEL | USER, cache 0, 0($zero)
        forbidden CPU, KERNEL | USER, rdpgpr $v0, $a0
        .irp    instruction, di, ei, tlbr, tlbwi, tlbwr, tlbp, eret, deret, wait
        forbidden CPU, KERNEL | USER, \instruction
        .endr
        enter   KERNEL | USER | CU0
        expect_cp0 KERNEL | USER | CU0, Status
        leave

/* User mode needs UX or PX for doublewords. */
        li      $a0, UNMAPPED
        forbidden RI, KX | USER, daddu $v0, $a0, $a0
        forbidden RI, KX | USER, dsll $v0, $a0, 1
        forbidden RI, KX | USER, dmult $a0, $a0
        forbidden RI, KX | USER, dext $v0, $a0, 1, 2
        forbidden RI, KX | USER, ld $v0, 0($a0)
        forbidden RI, KX | USER, lwu $v0, 0($a0)
        forbidden RI, KX | USER, sdl $v0, 0($a0)
        forbidden RI, KX | USER | CU1, dmfc1 $v0, $f0
        enter   KX | USER | PX
        reads   UNMAPPED
        leave

/* Without UX, a user's address wraps at 32 bits. */
        map     8, 0x7fffe000, G, PAGE(RAM, G | V | D)
        li      $a0, -0x80000000
        enter   KX | USER | PX
        ld      $v0, -0x1000($a0)
        leave
        expect  $v0, MARK

        end_of_checks
