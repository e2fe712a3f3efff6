/* Files in the current directory, which must be writable: run it with `--dir`. */
#include "check.h"
#include <dirent.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/uio.h>

static int make(const char *name, const char *text) {
    int fd = open(name, O_RDWR | O_CREAT | O_EXCL, 0666);
    CHECK(fd >= 0 && write(fd, text, strlen(text)) == (ssize_t)strlen(text));
    return fd;
}

static int holds(int fd, off_t offset, const char *text) {
    char buffer[64];
    return pread(fd, buffer, strlen(text), offset) == (ssize_t)strlen(text) && !memcmp(buffer, text, strlen(text));
}

static void positions(void) {
    int fd = make("a", "hello"), copy = dup(fd), appending = open("a", O_WRONLY | O_APPEND);
    CHECK(lseek(fd, 1, SEEK_SET) == 1 && write(copy, "EL", 2) == 2 && lseek(fd, 0, SEEK_CUR) == 3);
    struct iovec parts[] = {{", ", 2}, {"", 0}, {"world", 5}};
    CHECK(writev(appending, parts, 3) == 7 && holds(fd, 0, "hELlo, world"));
    CHECK(pwritev(fd, parts, 1, 2) == 2 && holds(fd, 0, "hE, o"));
    FAILS(read(appending, parts, 1), EBADF);
    CHECK((fcntl(appending, F_GETFL) & (O_ACCMODE | O_APPEND)) == (O_WRONLY | O_APPEND));

#if defined _ABIN32 && _MIPS_SIM == _ABIN32
    off_t far = 1 << 30; /* QEMU 7.2 drops the upper half of an n32 offset. */
#else
    off_t far = 5LL << 30;
#endif
    CHECK(pwrite(fd, "far", 3, far) == 3 && lseek(fd, 0, SEEK_END) == far + 3 && holds(fd, far, "far"));
    CHECK(ftruncate(fd, far + 1) == 0 && lseek(fd, 0, SEEK_END) == far + 1 && truncate("a", 5) == 0);

    struct flock lock = {.l_type = F_WRLCK};
    CHECK(fcntl(fd, F_SETLK, &lock) == 0 && fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type == F_UNLCK);
    off_t from = 3;
    CHECK(lseek(fd, 0, SEEK_SET) == 0 && sendfile(fd, open("a", O_RDONLY), &from, 9) == 2 && from == 5);
    CHECK(holds(fd, 0, " o, o") && close(copy) == 0);
    FAILS(close(copy), EBADF);
}

static void status(void) {
    struct stat by_name, by_descriptor;
    struct timespec times[] = {{1000, 1}, {2000000000, 999}};
    int fd = make("b", "12345");
    CHECK(link("b", "hard") == 0 && symlink("b", "soft") == 0 && chmod("soft", 0640) == 0 && futimens(fd, times) == 0);
    CHECK(stat("soft", &by_name) == 0 && fstat(fd, &by_descriptor) == 0 && by_name.st_ino == by_descriptor.st_ino);
    printf("%o %d %d %lld\n", by_name.st_mode, (int)by_name.st_nlink, (int)by_name.st_size, (long long)by_name.st_mtime);
    CHECK(lstat("soft", &by_name) == 0 && S_ISLNK(by_name.st_mode) && access("b", R_OK | W_OK) == 0);
    char target[8];
    CHECK(readlink("soft", target, sizeof target) == 1 && target[0] == 'b' && symlink("loop", "loop") == 0);
    FAILS(access("b", X_OK), EACCES);
    FAILS(open("soft", O_RDONLY | O_NOFOLLOW), ELOOP);
    FAILS(open("loop", O_RDONLY), ELOOP);
    FAILS(open("b", O_WRONLY | O_CREAT | O_EXCL, 0), EEXIST);
    FAILS(open("b", O_RDONLY | O_DIRECTORY), ENOTDIR);
    FAILS(open("b/c", O_RDONLY), ENOTDIR);
    FAILS(open("missing", O_RDONLY), ENOENT);
}

static void directories(void) {
    CHECK(mkdir("inner", 0777) == 0 && rename("hard", "inner/moved") == 0);
    int inner = open("inner", O_RDONLY | O_DIRECTORY);
    CHECK(holds(openat(inner, "../inner/./moved", O_RDONLY), 0, "12345"));
    FAILS(rmdir("inner"), ENOTEMPTY);
    FAILS(open("inner", O_WRONLY), EISDIR);
    CHECK(fchdir(inner) == 0 && strcmp(strrchr(getcwd(NULL, 0), '/'), "/inner") == 0);
    CHECK(access(realpath("moved", NULL), F_OK) == 0 && chdir("..") == 0);
    CHECK(unlinkat(inner, "moved", 0) == 0);

    struct dirent **entries;
    for (int count = scandir(".", &entries, NULL, alphasort), i = 0; i < count; i++)
        printf("%s %d\n", entries[i]->d_name, entries[i]->d_type);
}

static void mappings(void) {
    int fd = make("c", "mapped file");
    char *own = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
    char *first = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    volatile char *second = mmap(NULL, 4096, PROT_READ, MAP_SHARED, fd, 0);
    own[0] = 'X', first[1] = 'A';
    CHECK(second[0] == 'm' && second[1] == 'A' && second[11] == 0 && holds(fd, 0, "mApped"));
    CHECK(pwrite(fd, "PP", 2, 2) == 2 && second[2] == 'P');
    CHECK(pwrite(fd, "next", 4, 4096) == 4);
    first = mremap(first, 4096, 8192, MREMAP_MAYMOVE);
    CHECK(first != MAP_FAILED && first[4096] == 'n' && close(fd) == 0);
    first[4] = 'E';
    CHECK(munmap(first, 8192) == 0 && munmap((char *)second, 4096) == 0);
    CHECK(holds(fd = open("c", O_RDONLY), 0, "mAPPEd"));
    FAILS(mmap(NULL, 4096, PROT_WRITE, MAP_SHARED, fd, 0), EACCES);
}

int main(void) {
    char folder[] = "files-XXXXXX";
    CHECK(mkdtemp(folder) != NULL && chdir(folder) == 0);
    RUN(positions);
    RUN(status);
    RUN(directories);
    RUN(mappings);
    for (const char **name = (const char *[]){"a", "b", "c", "soft", "loop", "inner", NULL}; *name; name++)
        CHECK(remove(*name) == 0);
    CHECK(chdir("..") == 0 && rmdir(folder) == 0);
}
