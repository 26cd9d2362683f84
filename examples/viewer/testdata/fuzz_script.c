/* libFuzzer's entry to the script's parser, and to all that reads a script. */
#include <stdlib.h>

#include "../src/problems.h"
#include "../src/script.h"

void problem(const char *format, ...) { (void)format; }

void *resized(void *array, size_t count, size_t element_size) { return realloc(array, count * element_size); }

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static const ab_prefab_node nameless;
    struct script script = {0};
    ab_transform transform = {0};
    ab_store *store;
    double elapsed = 0;
    if (ab_store_create(NULL, &store) != AB_OK) return 0;
    script_read(&script, store, "script", bytes, size);
    for (size_t i = 1; i < script.count; i++) {
        if (script.commands[i - 1].time > script.commands[i].time) abort();
    }
    script_move(&script, &nameless, 1.5, &transform);
    if (script_clip(&script, "Fox", 1.5, &elapsed) && !(elapsed >= 0)) abort();
    script_free(&script, store);
    ab_store_destroy(store);
    return 0;
}
