/* The ways in which one pak's assets can be mounted. */
#ifndef _WIN32
#define _POSIX_C_SOURCE 200809L
#include <unistd.h>
#define O_BINARY 0
#else
#include <io.h>
#endif
#include <fcntl.h>

#include "heap.h"

enum { APK_OFFSET = 70004, MOST = 32 };

typedef struct ways {
    const char *pak, *apk, *folder;
    ab_store *plain;
    uint8_t *bytes;
    size_t size;
} ways;

static void expect_same_asset(ab_store *store, ab_store *plain, const ab_entry *want) {
    ab_entry got;
    ab_handle a, b;
    size_t size, plain_size;
    OK(store, ab_find_guid(store, want->guid, &got));
    EXPECT(got.id == want->id && got.size == want->size && got.reference_count == want->reference_count);
    EXPECT(strcmp(got.name, want->name) == 0 && strcmp(got.type, want->type) == 0);
    OK(store, ab_load(store, want->id, &a));
    OK(plain, ab_load(plain, want->id, &b));
    const void *bytes = ab_bytes(store, a, &size), *plain_bytes = ab_bytes(plain, b, &plain_size);
    EXPECT(bytes && (uintptr_t)bytes % 16 == 0 && size == plain_size && memcmp(bytes, plain_bytes, size) == 0);
    for (ab_slot slot = 0; slot < want->reference_count; slot++) {
        ab_id ids[2];
        ab_reference_mode modes[2];
        OK(store, ab_reference_id(store, a, slot, &ids[0], &modes[0]));
        OK(plain, ab_reference_id(plain, b, slot, &ids[1], &modes[1]));
        EXPECT(ids[0] == ids[1] && modes[0] == modes[1]);
    }
    OK(store, ab_release(store, a));
}

/* Leaves the store empty. */
static void expect_same(ab_store *store, const ways *w, ab_mount_id mount) {
    ab_entry want[MOST], got[MOST];
    size_t count, got_count;
    char range[6];
    OK(w->plain, ab_list(w->plain, NULL, want, MOST, &count));
    OK(store, ab_list(store, NULL, got, MOST, &got_count));
    EXPECT(count == 12 && got_count == count);
    OK(store, ab_read_range(store, ab_id_of("50% off/\xc3\xa9.txt"), (ab_range){6 * 43690 + 1, sizeof range}, range));
    EXPECT(memcmp(range, "arge l", sizeof range) == 0);
    for (size_t i = 0; i < count; i++) {
        EXPECT(got[i].id == want[i].id && got[i].size == want[i].size);
        expect_same_asset(store, w->plain, &want[i]);
    }
    OK(store, ab_unmount(store, mount));
    EXPECT(ab_collect(store) == count);
}

static void every_way(const ways *w) {
    heap h = {0};
    ab_settings settings = heap_settings(&h);
    ab_store *store;
    ab_mount_id mount;
    settings.verify_checksums = 1;
    OK(NULL, ab_store_create(&settings, &store));
    for (int on_demand = 0; on_demand < 2; on_demand++) {
        ab_mount_options options = {.map_on_demand = on_demand, .verify_all = on_demand};
        OK(store, ab_mount_path(store, w->pak, &options, &mount));
        expect_same(store, w, mount);
        int apk = open(w->apk, O_RDONLY | O_BINARY);
        OK(store, ab_mount_descriptor(store, apk, APK_OFFSET, w->size, &options, &mount));
        EXPECT(close(apk) == 0);
        expect_same(store, w, mount);
    }
    OK(store, ab_mount_memory(store, w->bytes, w->size, NULL, &mount));
    expect_same(store, w, mount);
    OK(store, ab_mount_path(store, w->folder, NULL, &mount));
    expect_same(store, w, mount);
    ab_store_destroy(store);
    EXPECT(heap_live(&h) == 0);
}

static void refusals(const ways *w) {
    ab_store *store;
    ab_mount_id mount = 1;
    int apk = open(w->apk, O_RDONLY | O_BINARY), pak = open(w->pak, O_RDONLY | O_BINARY);
    OK(NULL, ab_store_create(NULL, &store));
    EXPECT(ab_mount_descriptor(store, -1, 0, 0, NULL, &mount) == AB_ERROR_IO && mount == 0);
    EXPECT(ab_mount_descriptor(store, apk, UINT64_MAX, 2, NULL, NULL) == AB_ERROR_ARGUMENT);
    EXPECT(ab_mount_descriptor(store, apk, APK_OFFSET, UINT64_MAX, NULL, NULL) == AB_ERROR_ARGUMENT);
    EXPECT(ab_mount_descriptor(store, apk, APK_OFFSET, w->size - 1, NULL, NULL) == AB_ERROR_DAMAGED);
    EXPECT(ab_mount_descriptor(store, apk, APK_OFFSET, 0, NULL, NULL) == AB_ERROR_DAMAGED);
    EXPECT(ab_mount_descriptor(store, pak, w->size, 0, &(ab_mount_options){.name = "main.obb"}, NULL) == AB_ERROR_DAMAGED);
    EXPECT(strcmp(ab_store_error(store), "main.obb is not a pak") == 0);
    OK(store, ab_mount_descriptor(store, pak, 0, 0, NULL, NULL));
    EXPECT(close(apk) == 0 && close(pak) == 0);

    EXPECT(ab_mount_memory(store, w->bytes, 0, NULL, NULL) == AB_ERROR_DAMAGED);
    w->bytes[w->size - 1] ^= 1;
    EXPECT(ab_mount_memory(store, w->bytes, w->size, &(ab_mount_options){.verify_all = 1}, NULL) == AB_ERROR_DAMAGED);
    w->bytes[w->size - 1] ^= 1;
    ab_store_destroy(store);
}

static void alike(char **paths) {
    ways w = {.pak = paths[0], .apk = paths[1], .folder = paths[2]};
    uint8_t *block = malloc(1 << 20);
    FILE *file = fopen(w.pak, "rb");
    EXPECT(block && file);
    w.bytes = block + 1;
    w.size = fread(w.bytes, 1, (1 << 20) - 1, file);
    EXPECT(feof(file) && fclose(file) == 0);
    OK(NULL, ab_store_create(NULL, &w.plain));
    OK(w.plain, ab_mount(w.plain, w.pak, 0));
    every_way(&w);
    refusals(&w);
    ab_store_destroy(w.plain);
    free(block);
}

static void huge(const char *path, int on_demand) {
    ab_store *store;
    OK(NULL, ab_store_create(NULL, &store));
    OK(store, ab_mount_path(store, path, &(ab_mount_options){.map_on_demand = on_demand}, NULL));
    for (char want[] = "end0"; want[3] < '5'; want[3]++) {
        ab_entry entry;
        ab_handle asset;
        char end[4];
        OK(store, ab_find_name(store, want + 3, &entry));
        OK(store, ab_read_range(store, entry.id, (ab_range){entry.size - 4, 4}, end));
        EXPECT(memcmp(end, want, 4) == 0);
        if (entry.size > PTRDIFF_MAX) {
            EXPECT(ab_load(store, entry.id, &asset) == AB_ERROR_MEMORY && strstr(ab_store_error(store), "read it in ranges"));
        } else if (entry.size == 4) {
            OK(store, ab_load(store, entry.id, &asset));
            EXPECT(memcmp(ab_bytes(store, asset, NULL), want, 4) == 0);
        }
    }
    ab_store_destroy(store);
}

/* Prints what each folder has as "a", or why it has nothing. */
static void load(char **folders) {
    for (; *folders; folders++) {
        ab_store *store;
        ab_handle asset = {0, 0};
        size_t size;
        OK(NULL, ab_store_create(NULL, &store));
        ab_result result = ab_mount(store, *folders, 0);
        if (result == AB_OK) result = ab_load(store, ab_id_of("a"), &asset);
        const char *text = ab_bytes(store, asset, &size);
        if (!text) size = strlen(text = ab_store_error(store));
        printf("%s %.*s\n", ab_result_name(result), (int)size, text);
        ab_store_destroy(store);
    }
}

int main(int argc, char **argv) {
    EXPECT(argc > 2);
    if (strcmp(argv[1], "alike") == 0) {
        alike(argv + 2);
    } else if (strcmp(argv[1], "huge") == 0) {
        huge(argv[2], 0);
        huge(argv[2], 1);
    } else {
        load(argv + 2);
    }
    return 0;
}
