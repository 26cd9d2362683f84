/* Requires that a pak with its patches reads as each release in turn, and again on the
 * way back. The arguments are a key's file, how many releases a history has, and for
 * each history its first pak, then a patch and the pak that it leads to for each other.
 * Every second history is read with the key. */
#include "heap.h"
#include "whole_file.h"

enum { NAMES = 24, MAX_RELEASES = 16, MAX_GUIDS = NAMES * MAX_RELEASES };

/* Every GUID that the history has had, since a stale one must not be found. */
typedef struct history {
    ab_settings settings;
    ab_guid guids[MAX_GUIDS];
    size_t guid_count;
} history;

static void same_entry(const ab_entry *a, const ab_entry *b) {
    EXPECT(a->id == b->id && a->size == b->size && a->reference_count == b->reference_count);
    EXPECT(memcmp(&a->guid, &b->guid, sizeof a->guid) == 0 && strcmp(a->type, b->type) == 0);
    EXPECT(a->name ? b->name && strcmp(a->name, b->name) == 0 : !b->name);
}

static void same_find(const char *what, ab_result a, ab_result b, const ab_entry found[2]) {
    if (a != b) fprintf(stderr, "%s: %s, and in the chain %s\n", what, ab_result_name(a), ab_result_name(b));
    EXPECT(a == b && (a == AB_OK || a == AB_ERROR_NOT_FOUND));
    if (a == AB_OK) same_entry(&found[0], &found[1]);
}

static void same_bytes(ab_store *const stores[2], const ab_entry *entry) {
    uint8_t *bytes = malloc(2 * (size_t)entry->size + 1);
    EXPECT(bytes);
    for (size_t s = 0; s < 2; s++) {
        OK(stores[s], ab_read_range(stores[s], entry->id, (ab_range){0, entry->size}, bytes + s * entry->size));
    }
    EXPECT(memcmp(bytes, bytes + entry->size, (size_t)entry->size) == 0);
    free(bytes);
}

static void same_load(ab_store *const stores[2], ab_id id) {
    ab_handle handles[2];
    size_t sizes[2];
    ab_result result = ab_load(stores[0], id, &handles[0]);
    EXPECT(result == ab_load(stores[1], id, &handles[1]));
    EXPECT(result == AB_OK || result == AB_ERROR_NOT_FOUND || result == AB_ERROR_MISSING_BASE);
    if (result != AB_OK) {
        /* The chain names the missing asset wherever the whole pak does. */
        const char *a = strstr(ab_store_error(stores[0]), "needs dir"), *b = strstr(ab_store_error(stores[1]), "needs dir");
        EXPECT(!a || (b && strncmp(a, b, strcspn(a, ".")) == 0));
        return;
    }
    const void *a = ab_bytes(stores[0], handles[0], &sizes[0]), *b = ab_bytes(stores[1], handles[1], &sizes[1]);
    EXPECT(sizes[0] == sizes[1] && memcmp(a, b, sizes[0]) == 0);
    for (uint32_t slot = 0; slot < ab_entry_of(stores[0], handles[0])->reference_count; slot++) {
        ab_id ids[2];
        ab_reference_mode modes[2];
        for (int s = 0; s < 2; s++) OK(stores[s], ab_reference_id(stores[s], handles[s], slot, &ids[s], &modes[s]));
        EXPECT(ids[0] == ids[1] && modes[0] == modes[1]);
    }
    for (int s = 0; s < 2; s++) OK(stores[s], ab_release(stores[s], handles[s]));
    EXPECT(ab_collect(stores[0]) == ab_collect(stores[1]));
}

static void same_list(ab_store *const stores[2], const char *type) {
    ab_entry lists[2][NAMES];
    size_t counts[2];
    for (int s = 0; s < 2; s++) OK(stores[s], ab_list(stores[s], type, lists[s], NAMES, &counts[s]));
    EXPECT(counts[0] == counts[1] && counts[0] <= NAMES);
    for (size_t i = 0; i < counts[0]; i++) {
        size_t k = 0;
        while (k < counts[1] && lists[1][k].id != lists[0][i].id) k++;
        EXPECT(k < counts[1]);
        same_entry(&lists[0][i], &lists[1][k]);
    }
}

static void remember(history *h, ab_guid guid) {
    for (size_t i = 0; i < h->guid_count; i++) {
        if (memcmp(&h->guids[i], &guid, sizeof guid) == 0) return;
    }
    h->guids[h->guid_count++] = guid;
}

/* Returns how many assets it compared. */
static int reads_as(history *h, ab_store *chain, const char *path) {
    ab_store *stores[2] = {NULL, chain};
    ab_entry found[2];
    int compared = 0;
    EXPECT(ab_store_create(&h->settings, &stores[0]) == AB_OK);
    OK(stores[0], ab_mount(stores[0], path, 0));
    for (int i = 0; i < NAMES; i++) {
        char name[64];
        snprintf(name, sizeof name, "dir%d/asset%d.bin", i % 3, i);
        same_find(name + 5, ab_find_name(stores[0], name + 5, &found[0]), ab_find_name(chain, name + 5, &found[1]), found);
        same_load(stores, ab_id_of(name));
        ab_result result = ab_find(stores[0], ab_id_of(name), &found[0]);
        same_find(name, result, ab_find(chain, ab_id_of(name), &found[1]), found);
        if (result != AB_OK) continue;
        same_bytes(stores, &found[0]);
        remember(h, found[0].guid);
        compared++;
    }
    for (size_t i = 0; i < h->guid_count; i++) {
        ab_result result = ab_find_guid(stores[0], h->guids[i], &found[0]);
        same_find("a GUID", result, ab_find_guid(chain, h->guids[i], &found[1]), found);
    }
    same_list(stores, NULL);
    same_list(stores, "raw");
    ab_store_destroy(stores[0]);
    return compared;
}

static int follow(const ab_settings *settings, char **paths, size_t releases) {
    history h = {.settings = *settings};
    ab_mount_id mounts[MAX_RELEASES];
    ab_store *chain;
    int compared = 0;
    EXPECT(ab_store_create(settings, &chain) == AB_OK);
    for (size_t i = 0; i < releases; i++) {
        const ab_mount_options options = {.map_on_demand = i % 3 == 1, .verify_all = i % 2 == 1};
        OK(chain, ab_mount_path(chain, paths[i ? 2 * i - 1 : 0], &options, &mounts[i]));
        compared += reads_as(&h, chain, paths[2 * i]);
    }
    for (size_t i = releases - 1; i > 0; i--) {
        OK(chain, ab_unmount(chain, mounts[i]));
        if (i % 3 == 1) compared += reads_as(&h, chain, paths[2 * (i - 1)]);
    }
    ab_store_destroy(chain);
    return compared;
}

int main(int argc, char **argv) {
    EXPECT(argc > 3);
    whole_file key = read_whole_file(argv[1]);
    int releases = (int)strtol(argv[2], NULL, 10), compared = 0;
    EXPECT(releases > 0 && releases <= MAX_RELEASES);
    for (int at = 3, n = 0; at < argc; at += 2 * releases - 1, n++) {
        heap h = {0};
        ab_settings settings = heap_settings(&h);
        settings.verify_checksums = 1;
        settings.public_keys = n % 2 ? (const ab_public_key *)key.bytes : NULL;
        settings.public_key_count = (uint32_t)n % 2;
        fprintf(stderr, "history %d\n", n);
        compared += follow(&settings, argv + at, (size_t)releases);
        EXPECT(heap_live(&h) == 0);
    }
    EXPECT(compared > argc);
    free(key.bytes);
    return 0;
}
