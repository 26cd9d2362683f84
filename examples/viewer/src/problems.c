#include "problems.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char kept[8192];

void problem(const char *format, ...) {
    char text[sizeof kept / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    size_t used = strlen(kept), size = strlen(text);
    while (size > 0 && text[size - 1] == '\n') text[--size] = 0;
    if (strstr(kept, text) || used + size + 2 > sizeof kept) return;
    snprintf(kept + used, sizeof kept - used, "%s\n", text);
    fprintf(stderr, "%s\n", text);
}

void problems_clear(void) { kept[0] = 0; }

const char *problems_text(void) { return kept; }

const char *name_of(ab_store *store, ab_handle asset) {
    const ab_entry *entry = ab_entry_of(store, asset);
    return entry && entry->name ? entry->name : "an asset with no name";
}

void *resized(void *array, size_t count, size_t element_size) {
    void *moved = count < SIZE_MAX / element_size ? realloc(array, count * element_size + 1) : NULL;
    if (!moved) {
        fputs("out of memory\n", stderr);
        exit(1);
    }
    return moved;
}
