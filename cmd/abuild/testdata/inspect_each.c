/* inspect_each PAK NAME... runs the runtime's example on each name, in one process,
 * and ends what each prints with a form feed. */
#define main inspect
#include "../../../runtime/examples/inspect.c" /* NOLINT(bugprone-suspicious-include) */
#undef main

int main(int argc, char **argv) {
    for (int i = 2; i < argc; i++) {
        if (inspect(3, (char *[]){argv[0], argv[i], argv[1], NULL}) != 0) return 1;
        putchar('\f');
    }
    return 0;
}
