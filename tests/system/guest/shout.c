/* Copies the file `input` to `output` in capitals, a little at a time. */
#include <ctype.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
    int input = open("input", O_RDONLY), output = open("output", O_WRONLY | O_CREAT | O_TRUNC, 0644);
    long total = 0, length;
    char piece[100];
    while ((length = read(input, piece, sizeof piece)) > 0) {
        for (int i = 0; i < length; i++) piece[i] = toupper(piece[i]);
        total += write(output, piece, length);
    }
    printf("%ld bytes\n", total);
    return 0;
}
