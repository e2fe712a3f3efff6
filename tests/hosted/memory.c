/* Anonymous memory, and code that a program writes for itself. */
#include "check.h"
#include <sys/mman.h>

enum { PAGE = 4096, RW = PROT_READ | PROT_WRITE, ANONYMOUS = MAP_PRIVATE | MAP_ANONYMOUS };

static char *map(size_t pages, int protection) {
    char *start = mmap(NULL, pages * PAGE, protection, ANONYMOUS, -1, 0);
    CHECK(start != MAP_FAILED);
    return start;
}

static void program_break(void) {
    char *start = sbrk(8 * PAGE);
    start[7 * PAGE] = 1;
    CHECK(sbrk(-8 * PAGE) == start + 8 * PAGE && sbrk(8 * PAGE) == start && start[7 * PAGE] == 0);
}

static void replacing(void) {
    char *start = memset(map(3, RW), 7, 3 * PAGE);
    CHECK(mmap(start + PAGE, PAGE, RW, ANONYMOUS | MAP_FIXED, -1, 0) == start + PAGE);
    CHECK(start[PAGE - 1] == 7 && start[PAGE] == 0 && start[2 * PAGE] == 7);
    CHECK(madvise(start, PAGE, MADV_DONTNEED) == 0 && start[0] == 0);
    CHECK(munmap(start, 3 * PAGE) == 0);
    FAILS(munmap(start + 1, PAGE), EINVAL);
    FAILS(mmap(NULL, 0, RW, ANONYMOUS, -1, 0), EINVAL);
    FAILS(write(1, start, 1), EFAULT);
}

static void reserving(void) {
    size_t pages = sizeof(long) == 8 ? 1 << 22 : 1 << 17;
    char *start = map(pages, PROT_NONE), *middle = start + pages / 2 * PAGE;
    CHECK(mprotect(middle, PAGE, RW) == 0);
    *middle = 5;
    CHECK(mprotect(middle, PAGE, PROT_NONE) == 0 && mprotect(middle, PAGE, PROT_READ) == 0 && *middle == 5);
    CHECK(munmap(start, pages * PAGE) == 0);
}

static void remapping(void) {
    char *start = memset(map(3, RW), 9, 3 * PAGE);
    CHECK(mprotect(start + 2 * PAGE, PAGE, PROT_READ) == 0);
    FAILS(mremap(start, 2 * PAGE, 100 * PAGE, 0), ENOMEM);
    char *moved = mremap(start, 2 * PAGE, 100 * PAGE, MREMAP_MAYMOVE);
    CHECK(moved != MAP_FAILED && moved[2 * PAGE - 1] == 9 && moved[2 * PAGE] == 0 && start[2 * PAGE] == 9);
    CHECK(mremap(moved, 100 * PAGE, PAGE, 0) == moved && moved[0] == 9);
}

/* In all, more than there is. */
static void reusing(void) {
    for (int round = 0; round < 80; round++) {
        char *start = map(4096, RW);
        CHECK(start[round * PAGE] == 0 && start[0] == 0);
        start[0] = start[(round + 1) * PAGE] = 1;
        CHECK(munmap(start, 4096 * PAGE) == 0);
    }
}

static void emit_return(uint32_t *code, int value) {
#ifdef __mips__
    code[0] = 0x03e00008, code[1] = 0x24020000 | value; /* jr ra; li v0, value */
#elif defined __arm__
    code[0] = 0xe3000000 | value >> 12 << 16 | (value & 0xfff), code[1] = 0xe12fff1e; /* movw r0, value; bx lr */
#else
    code[0] = 0x52800000 | value << 5, code[1] = 0xd65f03c0; /* mov w0, value; ret */
#endif
    __builtin___clear_cache((char *)code, (char *)(code + 2));
}

static void generated_code(void) {
    uint32_t *open = (uint32_t *)map(1, RW | PROT_EXEC), *guarded = (uint32_t *)map(1, RW);
    for (int value = 0; value < 20; value++) {
        emit_return(open, value);
        CHECK(mprotect(guarded, PAGE, RW) == 0);
        emit_return(guarded, 100 + value);
        CHECK(mprotect(guarded, PAGE, PROT_READ | PROT_EXEC) == 0);
        for (int call = 0; call < 100; call++)
            CHECK(((int (*)(void))open)() == value && ((int (*)(void))guarded)() == 100 + value);
    }
}

int main(void) {
    RUN(program_break);
    RUN(replacing);
    RUN(reserving);
    RUN(remapping);
    RUN(reusing);
    RUN(generated_code);
}
