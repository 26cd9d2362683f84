/* echo WORD prints the word, what machine this is, and then each line of its input.
 * Some words make it misbehave. */
#include "heap.h"
#include "racing.h"

static int unguarded;

static void race(void *counter) {
    unguarded++;
    counter_add(counter, 1);
}

static void create(heap *h, void *leak) {
    ab_settings settings = heap_settings(h);
    ab_store *store;
    RETRY(h, ab_store_create(&settings, &store));
    if (!leak) ab_store_destroy(store);
}

int main(int argc, char **argv) {
    const uint16_t one = 1;
    const char *word = argv[argc - 1];
    char line[80];
    int counter = 0;
    test_thread thread;
    thread_start(&thread, race, &counter);
    while (!counter_get(&counter)) sleep_ms(1);
    if (strcmp(word, "race") == 0) race(&counter);
    thread_join(&thread);
    if (strcmp(word, "overflow") == 0) memset(line, 0, sizeof line + (size_t)argc);
    heap_starve(create, strcmp(word, "leak") == 0 ? line : NULL);
    printf("%s %s %d\n", word, *(const uint8_t *)&one ? "little" : "big", (int)sizeof(void *));
    while (fflush(stdout) == 0 && fgets(line, sizeof line, stdin)) fputs(line, stdout);
    return unguarded == 0;
}
