/* What makes a compiler use its sections, jump tables, offset table and constant pools. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int calls;
long long table[100];
double scale = 1.5;
const char *const names[] = {"zero", "one", "two\t\"2\""};

__attribute__((noinline)) static int choose(int n) {
    switch (n % 7) {
    case 0: return puts(names[n % 3]);
    case 1: return 7 * calls;
    case 2: return calls++;
    case 3: return calls -= 100000;
    case 4: return calls / n;
    case 5: return (unsigned)calls % n;
    default: return -1;
    }
}

static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

int (*volatile functions[])(int) = {choose, fibonacci};

int main(void) {
    for (int i = 0; i < 100; i++) table[i] = functions[i & 1](i % 23) * 0x123456789abLL;
    unsigned long long sum = 0;
    for (int i = 0; i < 100; i++) sum = (sum << 5 | sum >> 59) ^ table[i];
    char *copy = strcpy(malloc(16), names[calls & 1]);
    fprintf(stdout, "%llx %.3f %g %s\n", sum, scale * calls / 3.3, (float)scale * 0.1f, copy);
    return 0;
}
