/* A little of everything that a program asks of a core and a kernel. Its output depends only on the ABI. */
#include <fenv.h>
#include <inttypes.h>
#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static __thread uint64_t seed = 1;
static uint64_t next(void) { return seed = seed * 6364136223846793005u + 1442695040888963407u; }

static void integers(void) {
    uint64_t hash = 0;
    uint32_t total = 0;
    for (int i = 0; i < 5000; i++) {
        uint64_t a = next(), b = next() >> i % 60 | 1;
        hash = hash * 31 + a / b + (int64_t)a % (int64_t)b + __builtin_clzll(b) + __builtin_bswap64(a);
        __atomic_fetch_add(&total, (int32_t)a >> i % 32, __ATOMIC_SEQ_CST);
    }
    printf("long %zu, pointer %zu, integers %" PRIx64 "\n", sizeof(long), sizeof(void *), hash + total);
}

static void floats(void) {
    double sum = 0;
    for (int i = 1; i < 2000; i++) sum += sin(i) * log(i) / sqrt(i) + expf(1.f / i);
    volatile double one = 1, three = 3;
    fesetround(FE_UPWARD);
    volatile double third = one / three;
    fesetround(FE_TONEAREST);
    printf("floats %a %a %a %.25Lg\n", sum, third, one / three, (long double)one / three);
}

static sigjmp_buf escape;
static char *volatile fault;

static void on_fault(int number, siginfo_t *info, void *context) {
    fault = info->si_addr;
    siglongjmp(escape, 1);
}

static void faults(void) {
    char *page = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
    if (!sigsetjmp(escape, 1)) ((volatile char *)page)[40] = 1;
    printf("fault at offset %td\n", fault - page);
}

static void processes(void) {
    static char text[32] = "parent";
    char heard[32] = "";
    int ends[2], status;
    if (pipe(ends)) exit(1);
    if (fork() == 0) _exit(write(ends[1], strcpy(text, "child"), 5));
    if (read(ends[0], heard, sizeof heard - 1) < 0 || wait(&status) < 0) exit(1);
    printf("%s heard %s, which gave %d\n", text, heard, WEXITSTATUS(status));
}

static int order(const void *left, const void *right) {
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

/* The last 50 million instructions or so are in user mode, where the engine agreement tests stop. */
static void sort(void) {
    enum { COUNT = 4096 };
    static uint32_t keys[COUNT];
    uint32_t hash = 0;
    for (int round = 0; round < 40; round++) {
        for (int i = 0; i < COUNT; i++) keys[i] = next() >> 32;
        qsort(keys, COUNT, sizeof *keys, order);
        hash = hash * 31 + keys[round];
    }
    printf("sort %" PRIx32 "\n", hash);
}

int main(void) {
    integers();
    floats();
    faults();
    processes();
    sort();
}
