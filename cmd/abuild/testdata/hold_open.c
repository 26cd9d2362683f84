/* A game that keeps a file open with fopen, which on Windows lets nobody rename it, until
 * its input ends. */
#include <stdio.h>

int main(int argc, char **argv) {
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (!file || puts("open") < 0 || fflush(stdout) != 0) return 1;
    while (getchar() != EOF) continue;
    return fclose(file) != 0;
}
