/* A store's life, and what a game reads through a handle. */
#include "store.h"

#include "bytes.h"

ab_result ab_store_create(const ab_settings *settings, ab_store **store) {
    abi_host host = {.shared = NULL};
    if (settings) host.settings = *settings;
    if (!store) return ABI_FAIL(&host, AB_ERROR_ARGUMENT, "ab_store_create: store is NULL");
    *store = NULL;
    if (!host.settings.allocate != !host.settings.deallocate) {
        return ABI_FAIL(&host, AB_ERROR_ARGUMENT, "ab_store_create: give both allocate and deallocate, or neither");
    }
    *store = abi_allocate(&host, sizeof **store);
    if (!*store) return AB_ERROR_MEMORY;
    **store = (ab_store){.host = host};
    return AB_OK;
}

void ab_store_destroy(ab_store *store) {
    if (!store) return;
    abi_host host = store->host;
    abi_table_free(&store->table, &host);
    abi_unmount_all(store);
    abi_forget_types(store);
    abi_decoder_free(&store->decoder);
    abi_free(&host, store, sizeof *store);
}

const char *ab_store_error(const ab_store *store) { return store ? store->host.error : "there is no store"; }

static const abi_record *get(const ab_store *store, ab_handle handle) {
    return store ? abi_table_get(&store->table, handle) : NULL;
}

const void *ab_bytes(const ab_store *store, ab_handle handle, size_t *size) {
    const abi_record *record = get(store, handle);
    if (size) *size = record ? record->payload.size : 0;
    return record ? record->payload.bytes : NULL;
}

const ab_entry *ab_entry_of(const ab_store *store, ab_handle handle) {
    const abi_record *record = get(store, handle);
    return record ? &record->row.entry : NULL;
}

const void *ab_get(const ab_store *store, ab_handle handle, uint32_t magic) {
    const abi_record *record = get(store, handle);
    return record && magic && record->payload.magic == magic ? record->payload.bytes + sizeof(ab_asset_header) : NULL;
}

#define GETTER(name, NAME)                                                    \
    const ab_##name *ab_get_##name(const ab_store *store, ab_handle handle) { \
        return ab_get(store, handle, AB_##NAME##_MAGIC);                      \
    }
AB_BUILTIN_TYPES(GETTER)

ab_result ab_reference_id(const ab_store *store, ab_handle owner, ab_slot slot, ab_id *id, ab_reference_mode *mode) {
    const abi_record *record = get(store, owner);
    if (!record || !id) return AB_ERROR_ARGUMENT;
    if (slot >= record->row.entry.reference_count) return AB_ERROR_NOT_FOUND;
    *id = abi_u64(record->row.reference_ids + 8 * (size_t)slot);
    if (mode) *mode = (ab_reference_mode)record->row.reference_modes[slot];
    return AB_OK;
}

ab_handle ab_reference(const ab_store *store, ab_handle owner, ab_slot slot) {
    ab_id id;
    if (ab_reference_id(store, owner, slot, &id, NULL) != AB_OK) return (ab_handle){0, 0};
    return abi_table_handle(&store->table, abi_table_find(&store->table, id));
}
