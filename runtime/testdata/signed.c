/* Signed paks, through the public API. The arguments are a file of two keys, of which
 * the second is the signer's, a scenario, and its own. */
#include "heap.h"
#include "whole_file.h"

static whole_file keys;

static ab_store *trusting(heap *h) {
    ab_settings settings = heap_settings(h);
    ab_store *store = NULL;
    settings.public_keys = (const ab_public_key *)keys.bytes;
    settings.public_key_count = 2;
    RETRY(h, ab_store_create(&settings, &store));
    return store;
}

static void print_result(ab_store *store, ab_result result) {
    printf("%s %s\n", ab_result_name(result), result == AB_OK ? "" : ab_store_error(store));
}

/* Prints the result of each step. A step is "new" for another store, "keyless"
 * for one with no keys, "mount PATH", "all PATH" for verify_all, "load NAME", or
 * "range OFFSET NAME" for ten bytes. */
static void follow(char **steps) {
    heap h = {0};
    ab_store *store = NULL;
    for (; *steps; steps++) {
        char *argument = strchr(*steps, ' ');
        const ab_mount_options all = {.verify_all = 1};
        ab_handle handle;
        uint8_t ten[10];
        if (!argument) {
            ab_store_destroy(store);
            if (**steps == 'n') store = trusting(&h);
            if (**steps == 'k') EXPECT(ab_store_create(NULL, &store) == AB_OK);
            print_result(store, AB_OK);
        } else if (**steps == 'l') {
            print_result(store, ab_load(store, ab_id_of(argument + 1), &handle));
        } else if (**steps == 'r') {
            ab_range range = {strtoul(argument, &argument, 10), sizeof ten};
            print_result(store, ab_read_range(store, ab_id_of(argument + 1), range, ten));
        } else {
            print_result(store, ab_mount_path(store, argument + 1, **steps == 'a' ? &all : NULL, NULL));
        }
    }
    ab_store_destroy(store);
    EXPECT(heap_live(&h) == 0);
}

/* Each entry holds its own name. What loads must be right, and this returns how many do. */
static size_t load_all(ab_store *store, char **names) {
    size_t loaded = 0, size;
    for (; *names; names++) {
        ab_handle handle;
        if (ab_load(store, ab_id_of(*names), &handle) != AB_OK) continue;
        const void *bytes = ab_bytes(store, handle, &size);
        EXPECT(size == strlen(*names) && memcmp(bytes, *names, size) == 0);
        OK(store, ab_release(store, handle));
        loaded++;
    }
    ab_collect(store);
    return loaded;
}

static void flip(const char *path, size_t step, char **names) {
    heap h = {0};
    ab_store *store = trusting(&h);
    whole_file file = read_whole_file(path);
    const ab_mount_options all = {.verify_all = 1};
    ab_mount_id mount;
    OK(store, ab_mount_memory(store, file.bytes, file.size, &all, &mount));
    EXPECT(!names[load_all(store, names)]);
    OK(store, ab_unmount(store, mount));
    for (size_t i = 0; i < file.size; i += step) {
        file.bytes[i] ^= (uint8_t)(1 << i % 8);
        EXPECT(ab_mount_memory(store, file.bytes, file.size, &all, NULL) != AB_OK);
        if (i % 5 == 0 && ab_mount_memory(store, file.bytes, file.size, NULL, &mount) == AB_OK) {
            load_all(store, names);
            OK(store, ab_unmount(store, mount));
        }
        file.bytes[i] ^= (uint8_t)(1 << i % 8);
        EXPECT(i == 0 || ab_mount_memory(store, file.bytes, i, NULL, NULL) != AB_OK);
    }
    ab_store_destroy(store);
    free(file.bytes);
}

static void starved(heap *h, void *user) {
    char **arguments = user;
    ab_store *store = trusting(h);
    const ab_mount_options options = {.verify_all = 1, .map_on_demand = 1};
    ab_handle handle;
    RETRY(h, ab_mount_path(store, arguments[0], &options, NULL));
    RETRY(h, ab_mount_path(store, arguments[1], &options, NULL));
    RETRY(h, ab_load(store, ab_id_of(arguments[2]), &handle));
    ab_store_destroy(store);
}

int main(int argc, char **argv) {
    EXPECT(argc > 3);
    keys = read_whole_file(argv[1]);
    if (strcmp(argv[2], "follow") == 0) {
        follow(argv + 3);
    } else if (strcmp(argv[2], "flip") == 0) {
        flip(argv[3], strtoul(argv[4], NULL, 10), argv + 5);
    } else {
        heap_starve(starved, argv + 3);
    }
    free(keys.bytes);
    return 0;
}
