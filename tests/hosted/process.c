/* How a process starts, and what it can learn about itself. */
#include "check.h"
#include <link.h>
#include <sys/auxv.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <sys/wait.h>

extern const ElfW(Ehdr) __ehdr_start;
static __thread long local = 42;

static void auxiliary_vector(void) {
    CHECK(getauxval(AT_PAGESZ) == 4096 && getauxval(AT_CLKTCK) == 100);
    CHECK(getauxval(AT_PHDR) == (uintptr_t)&__ehdr_start + __ehdr_start.e_phoff);
    CHECK(getauxval(AT_PHNUM) == __ehdr_start.e_phnum && getauxval(AT_PHENT) == sizeof(ElfW(Phdr)));
    CHECK(getauxval(AT_UID) == getuid() && getauxval(AT_RANDOM) != 0);
}

static void identity(void) {
    struct utsname names;
    CHECK(uname(&names) == 0);
    printf("%s\n", names.sysname);
    CHECK(getpid() == gettid() && syscall(SYS_getpid) == getpid());
    FAILS(wait(NULL), ECHILD);
    CHECK(++*(volatile long *)&local == 43);
}

static void limits(void) {
    struct rlimit limit = {100, 200};
    CHECK(setrlimit(RLIMIT_NOFILE, &limit) == 0);
    limit.rlim_cur = limit.rlim_max = 0;
    CHECK(getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur == 100 && limit.rlim_max == 200);
    struct sysinfo system;
    CHECK(sysinfo(&system) == 0 && system.mem_unit != 0 && system.procs != 0);
}

static void randomness(void) {
    char a[32], b[32];
    CHECK(getrandom(a, sizeof a, 0) == sizeof a);
    CHECK(read(open("/dev/urandom", O_RDONLY), b, sizeof b) == sizeof b && memcmp(a, b, sizeof a) != 0);
}

int main(int argc, char **argv) {
    CHECK(argc >= 1 && argv[argc] == NULL && strcmp(argv[0], (char *)getauxval(AT_EXECFN)) == 0);
    RUN(auxiliary_vector);
    RUN(identity);
    RUN(limits);
    RUN(randomness);
}
