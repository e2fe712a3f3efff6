// Page tables with 4 KiB granules. The devices and the ROM stay where they are; EL0 may execute
// the ROM but not read it. `level2` covers the gigabyte at WINDOW, and `level3` its first 2 MiB.

#define WINDOW 0x80000000
#define RAM    0x40000000

#define TABLE      3
#define UNACCESSED (3 | 1 << 2)
#define PAGE       (UNACCESSED | 1 << 10)
#define BLOCK      (PAGE - 2)
#define DEVICE     (-(1 << 2))
#define EL0        (1 << 6)
#define READ_ONLY  (1 << 7)
#define INNER      (3 << 8)
#define PRIVATE    (1 << 11)
#define PXN        (1 << 53)
#define UXN        (1 << 54)

#define TCR_EPD1 (1 << 23)
#define TCR_A1   (1 << 22)
#define TCR_AS   (1 << 36)
#define TCR_TBI0 (1 << 37)
#define TCR_TBI1 (1 << 38)
// 39-bit addresses in both halves, and 40-bit physical addresses.
#define TCR (25 | 25 << 16 | 2 << 30 | 2 << 32)

// The first words of `frame_a` and `frame_b`.
#define A 0xaaaa
#define B 0xbbbb

.macro flush
        dsb     sy
        tlbi    vmalle1
        dsb     sy
        isb
.endm

// Changes a descriptor, and leaves the TLB alone.
.macro describe table, index, descriptor:vararg
        ldr     x19, =\table + 8 * \index
        ldr     wanted, =\descriptor
        str     wanted, [x19]
        dsb     sy
.endm

// Changes the descriptor of the page at WINDOW.
.macro map descriptor:vararg
        describe level3, 0, \descriptor
        flush
.endm

.macro expect_at address, value:vararg
        ldr     x19, =\address
        ldr     x19, [x19]
        expect  x19, \value
.endm

.macro start_paging
        set_system mair_el1, 0xff00
        set_system tcr_el1, TCR
        set_system ttbr0_el1, level1
        set_system ttbr1_el1, level1
        flush
        set_bits sctlr_el1, SCTLR_M
.endm

        .data
        .balign 4096
level1: .quad   BLOCK + DEVICE + PXN + UXN, RAM + BLOCK, level2 + TABLE
        .balign 4096
level2: .quad   level3 + TABLE
        .balign 4096
level3: .space  4096
frame_a: .quad  A
        .balign 4096
frame_b: .quad  B
        .balign 4096
        .text
