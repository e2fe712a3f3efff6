/* Signals that a program sends itself. */
#include "check.h"
#include <time.h>

static volatile int count;
static volatile siginfo_t last;
static sigset_t mask_in_handler;
static stack_t stack_in_handler;
static volatile uintptr_t frame;

static void note(int number, siginfo_t *info, void *context) {
    count++;
    last = *info;
    frame = (uintptr_t)__builtin_frame_address(0);
    sigprocmask(SIG_BLOCK, NULL, &mask_in_handler);
    sigaltstack(NULL, &stack_in_handler);
}

static void plain(int number) {
    count += number == SIGUSR2;
}

static sigset_t only(int number) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    return set;
}

static void sending(void) {
    handle(SIGUSR1, note, 0);
    CHECK(kill(getpid(), SIGUSR1) == 0 && count == 1 && sigismember(&mask_in_handler, SIGUSR1));
    CHECK(last.si_signo == SIGUSR1 && last.si_code == SI_USER && last.si_pid == getpid());
    handle(SIGUSR1, note, SA_NODEFER | SA_RESETHAND);
    CHECK(raise(SIGUSR1) == 0 && last.si_code == SI_TKILL && !sigismember(&mask_in_handler, SIGUSR1));
    CHECK(signal(SIGUSR1, SIG_IGN) == SIG_DFL && raise(SIGUSR1) == 0 && raise(SIGCHLD) == 0 && count == 2);
    CHECK(signal(SIGUSR2, plain) == SIG_DFL && raise(SIGUSR2) == 0 && count == 3);
    FAILS(signal(SIGKILL, plain), EINVAL);
}

static void masking(void) {
    sigset_t set = only(SIGUSR2), none, now;
    sigemptyset(&none);
    count = 0;
    CHECK(sigprocmask(SIG_BLOCK, &set, NULL) == 0 && raise(SIGUSR2) == 0 && raise(SIGUSR2) == 0 && count == 0);
    CHECK(sigpending(&now) == 0 && sigismember(&now, SIGUSR2));
    FAILS(sigsuspend(&none), EINTR);
    CHECK(count == 1 && sigprocmask(SIG_BLOCK, NULL, &now) == 0 && sigismember(&now, SIGUSR2));
    CHECK(raise(SIGUSR2) == 0 && sigwaitinfo(&set, NULL) == SIGUSR2 && count == 1);
    FAILS(sigtimedwait(&set, NULL, &(struct timespec){0, 1000}), EAGAIN);
}

static void queueing(void) {
    sigset_t set = only(SIGRTMIN + 2);
    count = 0;
    handle(SIGRTMIN + 2, note, 0);
    sigprocmask(SIG_BLOCK, &set, NULL);
    for (int i = 0; i < 3; i++)
        CHECK(sigqueue(getpid(), SIGRTMIN + 2, (union sigval){0}) == 0);
    CHECK(sigprocmask(SIG_UNBLOCK, &set, NULL) == 0 && count == 3 && last.si_code == SI_QUEUE);
}

static void alternate_stack(void) {
    static char room[65536];
    stack_t stack = {.ss_sp = room, .ss_size = sizeof room}, old;
    CHECK(sigaltstack(&stack, &old) == 0 && old.ss_flags == SS_DISABLE);
    handle(SIGUSR1, note, SA_ONSTACK);
    CHECK(raise(SIGUSR1) == 0 && frame - (uintptr_t)room < sizeof room && stack_in_handler.ss_flags == SS_ONSTACK);
    CHECK(sigaltstack(NULL, &old) == 0 && old.ss_flags == 0 && old.ss_sp == room && old.ss_size == sizeof room);
}

int main(void) {
    RUN(sending);
    RUN(masking);
    RUN(queueing);
    RUN(alternate_stack);
}
