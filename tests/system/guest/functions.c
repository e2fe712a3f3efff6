/* Functions for `orrery call`. */
#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

double scale(int times, double x) { return times * x; }

int compare(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

/* A static program holds only the parts of the library that it mentions. */
void *const linked[] = {strlen, strchr, printf, sprintf, div, csqrt, frexpl, qsort};

int main(void) { return 1; }
