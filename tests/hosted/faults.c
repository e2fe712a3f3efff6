/* Signals that instructions raise, and the contexts that their handlers see. */
#include "check.h"
#include <setjmp.h>
#include <sys/mman.h>
#include <ucontext.h>

static sigjmp_buf escape;
static volatile siginfo_t last;
static volatile char *page;

static void leave(int number, siginfo_t *info, void *context) {
    last = *info;
    siglongjmp(escape, 1);
}

#define RAISES(statement, number) CHECK(sigsetjmp(escape, 1) ? last.si_signo == (number) : ({ statement; 0; }))

static void accesses(void) {
    page = mmap(NULL, 8192, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    munmap((char *)page + 4096, 4096);
    RAISES(page[5] = 1, SIGSEGV);
    CHECK(last.si_addr == page + 5 && last.si_code == SEGV_ACCERR);
    RAISES((void)page[4099], SIGSEGV);
    CHECK(last.si_addr == page + 4099 && last.si_code == SEGV_MAPERR);
    RAISES(((void (*)(void))page)(), SIGSEGV);
    CHECK(last.si_addr == page);
}

static void unprotect(int number, siginfo_t *info, void *context) {
    mprotect((char *)page, 4096, PROT_READ | PROT_WRITE);
}

static void retrying(void) {
    handle(SIGSEGV, unprotect, 0);
#ifdef __mips__
    /* A fault in a delay slot must not lose the branch. */
    int skipped = 0;
    __asm__ volatile(".set push; .set noreorder; b 1f; sb %2, 0(%1); li %0, 1; 1: .set pop"
                     : "+&r"(skipped) : "r"(page), "r"(7) : "memory");
    CHECK(skipped == 0);
#else
    *page = 7;
#endif
    CHECK(*page == 7);
}

static int recurse(volatile char *outer) {
    volatile char room[1000] = {*outer};
    return page ? recurse(room) + room[0] : 0;
}

static void stack_overflow(void) {
    static char room[65536];
    sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, NULL);
    handle(SIGSEGV, leave, SA_ONSTACK);
    RAISES(exit(recurse(page) + 1), SIGSEGV);
}

static void step_over(int number, siginfo_t *info, void *context) {
    mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
#ifdef __arm__
    /* The record of the VFP registers has a magic number and a size, and then D0. */
    double d8;
    memcpy(&d8, (char *)((ucontext_t *)context)->uc_regspace + 8 + 8 * 8, 8);
    machine->arm_pc += 4;
    machine->arm_r4 += d8 == 1.25 ? 100 : 0;
#elif defined __mips__
    machine->pc += 4;
    machine->gregs[16] += machine->fpregs.fp_r.fp_dregs[20] == 1.25 ? 100 : 0;
#else
    double d8;
    memcpy(&d8, &((struct fpsimd_context *)machine->__reserved)->vregs[8], 8);
    machine->pc += 4;
    machine->regs[19] += d8 == 1.25 ? 100 : 0;
#endif
}

static void editing_the_context(void) {
    handle(SIGILL, step_over, 0);
#ifdef __mips__
    register long number __asm__("$16") = 1;
    register double real __asm__("$f20") = 1.25;
    __asm__ volatile("tlbwi" : "+r"(number), "+f"(real));
#elif defined __arm__
    register long number __asm__("r4") = 1;
    register double real __asm__("d8") = 1.25;
    __asm__ volatile(".inst 0xf7f0a001" : "+r"(number), "+w"(real)); /* undefined in A32 too */
#else
    register long number __asm__("x19") = 1;
    register double real __asm__("d8") = 1.25;
    __asm__ volatile("udf #0" : "+r"(number), "+w"(real));
#endif
    CHECK(number == 101 && real == 1.25);
}

static void traps(void) {
#ifdef __arm__
    RAISES(__asm__ volatile("bkpt 1"), SIGTRAP);
#ifdef __thumb__ /* What a debugger plants. */
    RAISES(__asm__ volatile("udf 1"), SIGTRAP);
#else
    RAISES(__asm__ volatile("udf 16"), SIGTRAP);
#endif
    RAISES(__asm__ volatile("ldrex r0, [%0]" : : "r"(page + 1) : "r0"), SIGBUS);
#elif defined __mips__
    RAISES(__builtin_trap(), SIGTRAP);
    RAISES(__asm__ volatile("add $2, %0, %0" : : "r"(1 << 30) : "$2"), SIGFPE);
    CHECK(last.si_code == FPE_INTOVF);
#else
    RAISES(__builtin_trap(), SIGTRAP);
    RAISES(__asm__ volatile("ldxr x0, [%0]" : : "r"(page + 1) : "x0"), SIGBUS);
#endif
}

int main(void) {
    for (int *number = (int[]){SIGSEGV, SIGTRAP, SIGFPE, SIGBUS, 0}; *number; number++)
        handle(*number, leave, 0);
    RUN(accesses);
    RUN(retrying);
    RUN(stack_overflow);
    RUN(editing_the_context);
    RUN(traps);
}
