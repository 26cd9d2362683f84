#include "expect.h"

/* Hooks that count, and fail the allocation numbered fail_at. */
typedef struct hooks {
    size_t live, total, fail_at, errors;
} hooks;

static void *allocate(void *user, size_t size, size_t alignment) {
    hooks *h = user;
    EXPECT(alignment <= 16 && size > 0);
    if (++h->total == h->fail_at) return NULL;
    h->live += size;
    void *memory = malloc(size);
    return memory ? memset(memory, 0xa5, size) : NULL;
}

static void deallocate(void *user, void *memory, size_t size) {
    ((hooks *)user)->live -= size;
    free(memory);
}
