/* The runtime's side of each comparison, with default settings, and a plain mmap. */
#define _POSIX_C_SOURCE 200809L

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "abuild.h"
#include "measure.h"

static void need(int condition, const char *message) {
    if (condition) return;
    (void)fprintf(stderr, "%s\n", message);
    exit(1);
}

static void ok(ab_store *store, ab_result result) {
    if (result != AB_OK) need(0, ab_store_error(store));
}

static ab_store *mounted(const ab_settings *settings, const char *path) {
    ab_store *store;
    ok(NULL, ab_store_create(settings, &store));
    ok(store, ab_mount(store, path, 0));
    return store;
}

/* Loads and holds every asset. A game knows its IDs, so they are listed before the clock
 * starts, from a copy of the pak that leaves the page cache of this one alone. */
static int load(const ab_settings *settings, const char *path, const char *copy, int touches) {
    size_t count;
    ab_store *store = mounted(NULL, copy);
    ok(store, ab_list(store, NULL, NULL, 0, &count));
    ab_entry *entries = calloc(count, sizeof *entries);
    ok(store, ab_list(store, NULL, entries, count, &count));
    ab_store_destroy(store);

    tally t = {0, 0};
    double start = now();
    store = mounted(settings, path);
    for (size_t i = 0; i < count; i++) {
        ab_handle asset;
        size_t size;
        ok(store, ab_load(store, entries[i].id, &asset));
        const void *bytes = ab_bytes(store, asset, &size);
        if (touches) {
            touch(&t, bytes, size);
        } else {
            t.bytes += size;
        }
    }
    double seconds = now() - start;
    ab_store_destroy(store);
    free(entries);
    return report(seconds, t);
}

/* A game's own heap, whose pages it already has, as zstd -b and lz4 -b have their buffers. */
typedef struct arena {
    uint8_t *next, *end;
} arena;

static void *arena_allocate(void *user, size_t size, size_t alignment) {
    arena *a = user;
    uint8_t *memory = a->next + (alignment - (uintptr_t)a->next % alignment) % alignment;
    need(size <= (size_t)(a->end - memory), "the arena is too small");
    a->next = memory + size;
    return memory;
}

static void arena_keep(void *user, void *memory, size_t size) { (void)user, (void)memory, (void)size; }

static int load_into_arena(const char *path, const char *copy, size_t size) {
    uint8_t *memory = malloc(size);
    need(memory != NULL, "out of memory");
    arena a = {memset(memory, 1, size), memory + size};
    int status = load(&(ab_settings){.allocate = arena_allocate, .deallocate = arena_keep, .user = &a}, path, copy, 0);
    free(memory);
    return status;
}

static int map(const char *path) {
    tally t = {0, 0};
    struct stat status;
    double start = now();
    int file = open(path, O_RDONLY);
    need(file >= 0 && fstat(file, &status) == 0, "cannot open the pak");
    const void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    need(bytes != MAP_FAILED, "cannot map the pak");
    touch(&t, bytes, (size_t)status.st_size);
    return report(now() - start, t);
}

static int ascending(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

/* The median time of a mount into a new store. */
static int mount(const char *path) {
    enum { ROUNDS = 1001 };
    double seconds[ROUNDS];
    for (int i = 0; i < ROUNDS; i++) {
        ab_store *store;
        ok(NULL, ab_store_create(NULL, &store));
        double start = now();
        ok(store, ab_mount(store, path, 0));
        seconds[i] = now() - start;
        ab_store_destroy(store);
    }
    qsort(seconds, ROUNDS, sizeof *seconds, ascending);
    return report(seconds[ROUNDS / 2], (tally){0, 0});
}

int main(int argc, char **argv) {
    if (argc == 4 && strcmp(argv[1], "load") == 0) return load(NULL, argv[2], argv[3], 1);
    if (argc == 4 && strcmp(argv[1], "unpack") == 0) return load(NULL, argv[2], argv[3], 0);
    if (argc == 5 && strcmp(argv[1], "unpack") == 0) return load_into_arena(argv[2], argv[3], strtoul(argv[4], NULL, 10));
    if (argc == 3 && strcmp(argv[1], "map") == 0) return map(argv[2]);
    if (argc == 3 && strcmp(argv[1], "mount") == 0) return mount(argv[2]);
    need(0, "usage: paks load PAK COPY | unpack PAK COPY [ARENA_SIZE] | map PAK | mount PAK");
    return 1;
}
