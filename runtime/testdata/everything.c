/* everything PAK... loads and uses each asset of some paks, in order of name. For each
 * it prints its name and why it is refused, or else its type, its size, a digest of its
 * values and its references. */
#include <inttypes.h>

#include "../fuzz/use.h"
#include "heap.h"

static void show(ab_store *store, const ab_entry *entry) {
    const char *name = entry->name ? entry->name : "-";
    ab_handle handle;
    ab_result result = ab_load(store, entry->id, &handle);
    if (result != AB_OK) {
        printf("%s\t%s: %s\n", name, ab_result_name(result), ab_store_error(store));
        return;
    }
    digest d = {0, 0};
    size_t size;
    const void *bytes = ab_bytes(store, handle, &size), *root = builtin_root(store, handle);
    EXPECT((uintptr_t)bytes % 16 == 0);
    if (root) use_asset(&d, root);
    printf("%s\t%s\t%lu\t%016" PRIx64, name, entry->type, (unsigned long)size, d.values);
    ab_reference_mode mode;
    ab_id id;
    for (ab_slot slot = 0; ab_reference_id(store, handle, slot, &id, &mode) == AB_OK; slot++) {
        EXPECT(mode != AB_REFERENCE_EAGER || ab_entry_of(store, ab_reference(store, handle, slot))->id == id);
        printf("\t%016" PRIx64, id);
    }
    printf("\n");
    OK(store, ab_release(store, handle));
}

int main(int argc, char **argv) {
    heap h = {0};
    ab_settings settings = heap_settings(&h);
    ab_store *store;
    size_t count;
    settings.verify_checksums = 1;
    EXPECT(ab_store_create(&settings, &store) == AB_OK);
    for (int i = 1; i < argc; i++) {
        ab_result result = ab_mount(store, argv[i], 0);
        if (result != AB_OK) printf("%s: %s\n", ab_result_name(result), ab_store_error(store));
    }
    OK(store, ab_list(store, NULL, NULL, 0, &count));
    ab_entry *entries = malloc(count * sizeof *entries + 1);
    OK(store, ab_list(store, NULL, entries, count, &count));
    for (size_t i = 0; i < count; i++) show(store, &entries[i]);
    free(entries);
    ab_store_destroy(store);
    EXPECT(heap_live(&h) == 0);
    return 0;
}
