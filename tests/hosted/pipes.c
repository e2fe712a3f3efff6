/* Pipes, devices, and waiting for them. */
#include "check.h"
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/select.h>
#include <sys/time.h>

static int ends[2];

static void readiness(void) {
    CHECK(pipe(ends) == 0 && dup2(ends[0], 70) == 70);
    struct pollfd polled[] = {{ends[0], POLLIN}, {ends[1], POLLOUT}, {99, POLLIN}};
    CHECK(poll(polled, 1, 5) == 0 && write(ends[1], "abc", 3) == 3 && poll(polled, 3, -1) == 3);
    CHECK(polled[0].revents == POLLIN && polled[1].revents == POLLOUT && polled[2].revents == POLLNVAL);

    fd_set set;
    FD_ZERO(&set);
    FD_SET(70, &set);
    int waiting;
    char text[8];
    CHECK(select(71, &set, NULL, NULL, NULL) == 1 && FD_ISSET(70, &set));
    CHECK(ioctl(70, FIONREAD, &waiting) == 0 && waiting == 3 && read(70, text, sizeof text) == 3);
    CHECK(select(71, &set, NULL, NULL, &(struct timeval){0, 1000}) == 0 && !FD_ISSET(70, &set));
    FAILS(lseek(70, 0, SEEK_SET), ESPIPE);
    CHECK(!isatty(70));
}

static void feed(int number, siginfo_t *info, void *context) {
    CHECK(write(ends[1], "x", 1) == 1);
}

static void interruption(void) {
    struct itimerval soon = {.it_value = {0, 100000}};
    char byte;
    handle(SIGALRM, feed, SA_RESTART);
    CHECK(setitimer(ITIMER_REAL, &soon, NULL) == 0 && read(ends[0], &byte, 1) == 1 && byte == 'x');
    handle(SIGALRM, feed, 0);
    CHECK(setitimer(ITIMER_REAL, &soon, NULL) == 0);
    FAILS(read(ends[0], &byte, 1), EINTR);
}

static void closing(void) {
    char byte;
    CHECK(pipe2(ends, O_NONBLOCK | O_CLOEXEC) == 0 && fcntl(ends[0], F_GETFD) == FD_CLOEXEC);
    FAILS(read(ends[0], &byte, 1), EAGAIN);
    CHECK(close(ends[1]) == 0 && read(ends[0], &byte, 1) == 0);
    CHECK(pipe(ends) == 0 && close(ends[0]) == 0 && signal(SIGPIPE, SIG_IGN) != SIG_ERR);
    FAILS(write(ends[1], "x", 1), EPIPE);
}

static void devices(void) {
    int word = 1;
    CHECK(read(open("/dev/null", O_RDONLY), &word, 4) == 0);
    CHECK(read(open("/dev/zero", O_RDONLY), &word, 4) == 4 && word == 0);
    FAILS(write(open("/dev/full", O_WRONLY), &word, 4), ENOSPC);
}

int main(void) {
    RUN(readiness);
    RUN(interruption);
    RUN(closing);
    RUN(devices);
}
