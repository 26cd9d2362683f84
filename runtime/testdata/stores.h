/* What the programs that stores_test.go runs share. Each takes the name of a compression,
 * the old pak and the new. */
#ifndef STORES_H
#define STORES_H

#include "heap.h"

/* A store whose jobs run only when the test says so. */
typedef struct game {
    heap heap;
    ab_store *store;
    void (*run)(void *job);
    void *job;
    int jobs;
    char story[512]; /* what the hooks and callbacks saw */
} game;

static inline void keep_job(void *user, void (*run)(void *job), void *job) {
    game *g = user;
    g->run = run;
    g->job = job;
    g->jobs++;
}

static inline void run_jobs(game *g, int count) {
    for (; count > 0 && g->jobs > 0; count--, g->jobs--) g->run(g->job);
}

static inline ab_store *open_with(game *g, ab_settings settings, const char *pak) {
    *g = (game){0};
    settings.allocate = heap_allocate;
    settings.deallocate = heap_deallocate;
    settings.user = g;
    EXPECT(ab_store_create(&settings, &g->store) == AB_OK);
    OK(g->store, ab_mount(g->store, pak, 0));
    return g->store;
}

static inline ab_store *open_game(game *g, const char *pak) { return open_with(g, (ab_settings){.submit = keep_job}, pak); }

static inline void close_game(game *g) {
    run_jobs(g, g->jobs);
    ab_store_destroy(g->store);
    EXPECT(heap_live(&g->heap) == 0);
}

static inline void tell(game *g, const char *what, const void *text, size_t size) {
    size_t used = strlen(g->story);
    snprintf(g->story + used, sizeof g->story - used, "%s%.*s ", what, (int)size, (const char *)text);
}

/* Expects what was told since the last time. */
#define TOLD(g, want)                                                          \
    do {                                                                       \
        if (strcmp((g)->story, want) != 0) fprintf(stderr, "%s\n", (g)->story); \
        EXPECT(strcmp((g)->story, want) == 0);                                 \
        (g)->story[0] = 0;                                                     \
    } while (0)

static inline ab_handle load(ab_store *store, const char *name) {
    ab_handle handle;
    OK(store, ab_load(store, ab_id_of(name), &handle));
    return handle;
}

static inline int holds(ab_store *store, ab_handle handle, const char *text) {
    size_t size;
    const void *bytes = ab_bytes(store, handle, &size);
    return bytes && size == strlen(text) && memcmp(bytes, text, size) == 0;
}

static inline int says(const ab_store *store, const char *words) {
    if (!strstr(ab_store_error(store), words)) fprintf(stderr, "%s\n", ab_store_error(store));
    return strstr(ab_store_error(store), words) != NULL;
}

/* A studio's type with a u32 in its root, 8 dynamic bytes and a large temporary section. */
static inline int accept_counter(ab_validator *validator, const void *root) { return validator && root; }

static inline const ab_asset_type *counter_type(void) {
    static const ab_asset_type type = {"counter", 0x52544e43, 1, 4, accept_counter, 0, NULL, NULL, NULL, NULL};
    return &type;
}

/* Byte i of "noise", and of a counter's temporary section. */
static inline uint8_t pattern(uint64_t i) { return (uint8_t)(1 + (i + i / 1000) % 251); }

static inline int is_pattern(const void *bytes, uint64_t offset, size_t size) {
    for (size_t i = 0; i < size; i++) {
        if (((const uint8_t *)bytes)[i] != pattern(offset + i)) return 0;
    }
    return 1;
}

enum { NOISE_SIZE = 600000, TEMPORARY_SIZE = 200000, CHUNK = 256 << 10 };

#endif
