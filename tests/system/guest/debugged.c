/* A program to debug. The sessions in ../gdb know its line numbers. */
#include <stdio.h>
#include <stdlib.h>

volatile int counter, limit = 3;
long long wide = 0x1122334455667788;

static int twice(int n) {
    return 2 * n;
}

__attribute__((noinline)) int factorial(int n) {
    if (n <= 1)
        return 1;
    int smaller = factorial(n - 1);
    counter += twice(n);
    return n * smaller;
}

__attribute__((noinline)) double scale(double x, float y) {
    return x * y;
}

static int compare(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

__attribute__((noinline)) int middle(int count) {
    int numbers[count];
    for (int i = 0; i < count; i++)
        numbers[i] = i * 7 % count;
    qsort(numbers, count, sizeof *numbers, compare);
    return numbers[count / 2];
}

int main(int argc, char **argv) {
    int product = factorial(limit + 1);
    double scaled = scale(product, 0.5f);
    printf("%d %g %d\n", product, scaled, middle(limit + 2));
    fflush(stdout);
    if (argc > 1)
        *(volatile int *)8 = 1;
    return counter;
}
