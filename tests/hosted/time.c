/* Clocks, sleeping and timers. */
#include "check.h"
#include <sys/time.h>
#include <time.h>

static volatile int ticks;
static volatile double noise = 1;

static long long milliseconds(clockid_t clock) {
    struct timespec now;
    CHECK(clock_gettime(clock, &now) == 0);
    return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

static void tick(int number, siginfo_t *info, void *context) {
    ticks++;
    noise = noise / 3 + 1;
}

static void sleeping(void) {
    long long start = milliseconds(CLOCK_MONOTONIC), busy = milliseconds(CLOCK_PROCESS_CPUTIME_ID);
    CHECK(usleep(200000) == 0 && milliseconds(CLOCK_MONOTONIC) - start >= 200);
    CHECK(milliseconds(CLOCK_PROCESS_CPUTIME_ID) - busy < 100);
    struct timeval now;
    CHECK(gettimeofday(&now, NULL) == 0 && now.tv_sec > 1700000000 && time(NULL) - now.tv_sec <= 1);
    CHECK(clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &(struct timespec){now.tv_sec - 1}, NULL) == 0);
    FAILS(nanosleep(&(struct timespec){0, 1000000000}, NULL), EINVAL);
}

static void interrupted_sleep(void) {
    struct timespec left;
    handle(SIGALRM, tick, SA_RESTART);
    CHECK(alarm(50) == 0 && alarm(0) == 50 && ualarm(100000, 0) == 0);
    FAILS(nanosleep(&(struct timespec){100}, &left), EINTR);
    CHECK(ticks == 1 && left.tv_sec > 90 && left.tv_sec < 100);
}

/* Handlers that arrive anywhere in a loop leave no mark on it. */
static void busy_loop(int which, int number) {
    handle(number, tick, 0);
    ticks = 0;
    CHECK(setitimer(which, &(struct itimerval){{0, 137}, {0, 137}}, NULL) == 0);
    double halves = 0;
    unsigned long long rounds = 0, sum = 0;
    while (ticks < 20)
        halves += 0.5, sum += ++rounds;
    CHECK(setitimer(which, &(struct itimerval){0}, NULL) == 0);
    CHECK(halves * 2 == rounds && sum == rounds * (rounds + 1) / 2);
}

static void interval_timers(void) {
    busy_loop(ITIMER_REAL, SIGALRM);
    busy_loop(ITIMER_PROF, SIGPROF);
}

static void posix_timers(void) {
    timer_t timer;
    sigset_t set;
    siginfo_t info;
    struct itimerspec setting = {.it_value = {0, 1000000}};
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    sigprocmask(SIG_BLOCK, &set, NULL);
    CHECK(timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_signo = SIGUSR1}, &timer) == 0);
    CHECK(timer_settime(timer, 0, &setting, NULL) == 0 && sigwaitinfo(&set, &info) == SIGUSR1);
    CHECK(timer_gettime(timer, &setting) == 0 && setting.it_value.tv_nsec == 0 && timer_delete(timer) == 0);
}

int main(void) {
    RUN(sleeping);
    RUN(interrupted_sleep);
    RUN(interval_timers);
    RUN(posix_timers);
}
