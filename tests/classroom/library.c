// Uses the C library that assembled programs get. It declares what it calls, so that no header's macro
// stands in for a function.
typedef __SIZE_TYPE__ size_t;
typedef struct FILE FILE;
extern FILE *stdin, *stdout;
int printf(const char *, ...), fprintf(FILE *, const char *, ...), snprintf(char *, size_t, const char *, ...);
int scanf(const char *, ...), fscanf(FILE *, const char *, ...), sscanf(const char *, const char *, ...);
int puts(const char *), fputs(const char *, FILE *), putchar(int), getchar(void), ungetc(int, FILE *);
int feof(FILE *), fclose(FILE *), fseek(FILE *, long, int), fflush(FILE *);
int atoi(const char *), abs(int), rand(void), toupper(int), isdigit(int), isspace(int);
int strcmp(const char *, const char *), strncmp(const char *, const char *, size_t);
int memcmp(const void *, const void *, size_t);
long strtol(const char *, char **, int), ftell(FILE *);
size_t strlen(const char *), fread(void *, size_t, size_t, FILE *), fwrite(const void *, size_t, size_t, FILE *);
char *fgets(char *, int, FILE *), *strcpy(char *, const char *), *strcat(char *, const char *);
char *strncpy(char *, const char *, size_t), *strchr(const char *, int), *strrchr(const char *, int);
char *strstr(const char *, const char *), *strtok(char *, const char *), *strdup(const char *);
void *malloc(size_t), *calloc(size_t, size_t), *realloc(void *, size_t), free(void *);
void *memset(void *, int, size_t), *memmove(void *, const void *, size_t), srand(unsigned), exit(int);
double atof(const char *), sqrt(double), pow(double, double), floor(double);
FILE *fopen(const char *, const char *);

static char text[64];

static void formats(void) {
    printf("%d %5d|%-5d|%05d %u %x %#o %c %s %.2s %%\n", -1, 42, 42, -42, -1, 255, 8, 'x', "text", "text");
    printf("%ld %lld %hhd %zu %*d %p\n", -5L, -1LL << 40, 200, sizeof text, 4, 7, (void *)0);
    printf("%f %.0f %10.3e %g %g %+.1f %d %g %g %g %g\n", 0.1, 2.5, 12345.678, 1e-5, 1e5, 0.05, 7, 1.5, 2.5, 3.5, 1e100);
    printf(" is %d long\n", snprintf(text, 6, "%s%d", "abc", 12345));
    puts(text);
}

static void input(void) {
    int number, count;
    double real;
    count = scanf("%d %lf", &number, &real);
    printf("%d: %d %g\n", count, number, real);
    getchar();
    putchar(ungetc(toupper(getchar()), stdin));
    while (fgets(text, 6, stdin))
        printf("[%s]", text);
    count = scanf("%d", &number);
    printf("%d %d\n", count, !!feof(stdin));
    count = sscanf("0x1f,word rest", "%i,%s %lf", &number, text, &real);
    printf("%d %d %s\n", count, number, text);
}

static void files(void) {
    int number;
    FILE *file = fopen("made.txt", "w");
    fprintf(file, "%d ", 123);
    fwrite("abcdef", 2, 3, file);
    fclose(file);
    file = fopen("made.txt", "r");
    fscanf(file, "%d", &number);
    printf("%d at %ld, %d\n", number, ftell(file), !fopen("missing.txt", "r"));
    fseek(file, 3, 1);
    printf("%zu\n", fread(memset(text, 0, sizeof text), 2, 9, file));
    fputs(text, stdout);
}

static void strings(void) {
    char *end;
    strcat(strcpy(text, "one, two"), ",three");
    printf("%zu %s %s %s\n", strlen(text), strchr(text, 't'), strrchr(text, 't'), strstr(text, "wo"));
    printf("%d %d %d\n", strcmp("a", "ab") < 0, strncmp("abc", "abd", 2), memcmp("b", "a", 1) > 0);
    for (char *word = strtok(strdup(text), ", "); word; word = strtok(0, ", "))
        puts(word);
    puts(memmove(text + 1, text, 5));
    puts(strncpy(text, "ab", 4));
    printf("%d %d %d %d", atoi(" -12x"), abs(-3), !!isdigit('7'), !!isspace('x'));
    printf(" %ld", strtol("0x7fz", &end, 0));
    printf(" %s %g %g %g\n", end, sqrt(atof("2")), pow(2, 0.5), floor(-1.5));
}

static void memory(void) {
    free(memset(malloc(40), 1, 40));
    int *numbers = calloc(10, sizeof(int));
    numbers[0] = rand();
    numbers = realloc(numbers, 100000);
    srand(7);
    printf("%d %d %d\n", numbers[0], numbers[9], rand());
}

int main(int count, char **arguments) {
    printf("%d %s\n", count, arguments[1]);
    formats();
    input();
    files();
    strings();
    memory();
    fflush(stdout);
    exit(0);
}
