/* What only a 32-bit Arm program meets: instructions in two pages, signals in IT blocks, and the
 * kernel's helpers. Each part runs often enough to be compiled. */
#include "../../hosted/check.h"
#include <sys/auxv.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { PAGE = 4096, ROUNDS = 300, RWX = PROT_READ | PROT_WRITE | PROT_EXEC };

static char *pages;
static volatile uintptr_t fault_pc, fault_address, fault_cpsr;

static void allow(int number, siginfo_t *info, void *context) {
    mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
    fault_pc = machine->arm_pc, fault_cpsr = machine->arm_cpsr, fault_address = (uintptr_t)info->si_addr;
    mprotect(pages, 2 * PAGE, RWX);
}

/* nop; movw r0, #value; bx lr, with the end of the page in the middle of the movw. */
static int (*emit(int value))(void) {
    uint16_t *code = (uint16_t *)(pages + PAGE) - 2;
    code[0] = 0xbf00, code[1] = 0xf240, code[2] = value, code[3] = 0x4770;
    __builtin___clear_cache((char *)code, (char *)(code + 4));
    return (int (*)(void))((uintptr_t)code | 1);
}

static void straddling(void) {
    for (int value = 1; value < 4; value++) {
        int (*function)(void) = emit(value);
        for (int round = 0; round < ROUNDS; round++)
            CHECK(function() == value);

        /* Only the second half changes. */
        *(volatile uint16_t *)(pages + PAGE) = 10 * value;
        __builtin___clear_cache(pages + PAGE, pages + PAGE + 2);
        CHECK(function() == 10 * value);

        mprotect(pages + PAGE, PAGE, PROT_NONE);
        CHECK(function() == 10 * value);
        CHECK(fault_address == (uintptr_t)pages + PAGE);

        mprotect(pages, PAGE, PROT_NONE);
        CHECK(((int (*)(void))((uintptr_t)function + 2))() == 10 * value);
        CHECK(fault_pc == (uintptr_t)pages + PAGE - 2 && fault_address == fault_pc);
    }
}

static void faulting_in_a_block(void) {
    for (int round = 0; round < ROUNDS; round++) {
        int sum = 0, refuses = round % 100 == 99;
        if (refuses)
            mprotect(pages, PAGE, PROT_NONE);
        __asm__ volatile("cmp %0, #0; ittet eq; addeq %0, #1; streq %0, [%1]; addne %0, #2; addeq %0, #4"
                         : "+&l"(sum) : "l"(pages) : "cc", "memory");
        CHECK(sum == 5 && *(int *)pages == 1);
        if (refuses)
            printf("%x\n", fault_cpsr & 0xf600fc3f);
    }
}

static void helpers(void) {
    int (*exchange)(int, int, volatile int *) = (void *)0xffff0fc0;
    int (*exchange_64)(const int64_t *, const int64_t *, volatile int64_t *) = (void *)0xffff0f60;
    volatile int word = 0;
    volatile int64_t wide = 0;
    CHECK(*(int *)0xffff0ffc >= 5);
    for (int round = 0; round < ROUNDS; round++) {
        int64_t old = wide, new = old + 0x100000001;
        CHECK(exchange(round, round + 1, &word) == 0 && exchange(round, 0, &word) != 0 && word == round + 1);
        CHECK(exchange_64(&old, &new, &wide) == 0 && exchange_64(&old, &old, &wide) != 0 && wide == new);
        CHECK(((void *(*)(void))0xffff0fe0)() == __builtin_thread_pointer());
        ((void (*)(void))0xffff0fa0)();
    }
}

int main(void) {
    pages = mmap(NULL, 2 * PAGE, RWX, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    handle(SIGSEGV, allow, 0);
    CHECK((getauxval(AT_HWCAP) & HWCAP_ARM_NEON) && (getauxval(AT_HWCAP2) & 0x1f) == 0x1f);
    RUN(straddling);
    RUN(faulting_in_a_block);
    RUN(helpers);
}
