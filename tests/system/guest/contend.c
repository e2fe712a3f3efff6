// Four threads fight over the same memory in several ways. Each total is known whatever the order.
#define _GNU_SOURCE
#include <linux/futex.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { THREADS = 4, PAGE = 4096 };

static long scale;
static pthread_barrier_t barrier;
static atomic_long counter;
static long plain;

static void futex(atomic_int *word, int operation, int value) {
    syscall(SYS_futex, word, operation | FUTEX_PRIVATE_FLAG, value, 0, 0, 0);
}

static void add(long me) {
    for (long round = 0; round < 100000 * scale; round++) atomic_fetch_add(&counter, 1);
}

static void swap(long me) {
    for (long round = 0; round < 100000 * scale; round++) {
        long seen = atomic_load(&counter);
        while (!atomic_compare_exchange_weak(&counter, &seen, seen + me)) {}
    }
}

static void mutex(long me) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    for (long round = 0; round < 20000 * scale; round++) {
        pthread_mutex_lock(&lock);
        plain++;
        pthread_mutex_unlock(&lock);
    }
}

// A baton goes round, so that each step is a sleep and a wake-up.
static void relay(long me) {
    static atomic_int batons[THREADS] = {1};
    for (long round = 0; round < 100 * scale; round++) {
        while (!atomic_exchange(&batons[me], 0)) futex(&batons[me], FUTEX_WAIT, 0);
        plain += me;
        atomic_store(&batons[(me + 1) % THREADS], 1);
        futex(&batons[(me + 1) % THREADS], FUTEX_WAKE, 1);
    }
}

// One thread replaces a page that all have just read. A stale TLB would show the old one.
static void remap(long me) {
    static _Alignas(PAGE) volatile long page[PAGE / sizeof(long)];
    for (long round = 1; round <= 30 * scale; round++) {
        if (round % THREADS == me) {
            mmap((void *)page, PAGE, PROT_READ | PROT_WRITE, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            page[0] = round;
        }
        pthread_barrier_wait(&barrier);
        atomic_fetch_add(&counter, page[0] == round);
        pthread_barrier_wait(&barrier);
    }
}

static const struct { const char *name; void (*run)(long); } PARTS[] = {
    {"add", add}, {"swap", swap}, {"mutex", mutex}, {"relay", relay}, {"remap", remap},
};

static void *work(void *me) {
    for (size_t part = 0; part < sizeof PARTS / sizeof *PARTS; part++) {
        if (!me) printf("@@ start %s -\n", PARTS[part].name);
        pthread_barrier_wait(&barrier);
        PARTS[part].run((long)me);
        pthread_barrier_wait(&barrier);
        if (!me) printf("@@ end %s %ld\n", PARTS[part].name, atomic_exchange(&counter, 0) + plain), plain = 0;
    }
    return 0;
}

int main(int count, char **arguments) {
    pthread_t threads[THREADS];
    scale = count > 1 ? atol(arguments[1]) : 1;
    pthread_barrier_init(&barrier, 0, THREADS);
    for (long me = 1; me < THREADS; me++) pthread_create(&threads[me], 0, work, (void *)me);
    work(0);
    for (long me = 1; me < THREADS; me++) pthread_join(threads[me], 0);
}
