/* What a game reads through a handle. */
#include "store.h"

/* The lock is no part of what a const store promises to leave alone. */
static abi_mutex *lock_of(const ab_store *store) { return &((ab_store *)(uintptr_t)store)->lock; }

/* Returns with the lock held, unless the handle is stale. */
static const abi_record *enter(const ab_store *store, ab_handle handle) {
    if (!store) return NULL;
    abi_lock(lock_of(store));
    const abi_record *record = abi_table_loaded(&store->table, handle);
    if (!record) abi_unlock(lock_of(store));
    return record;
}

const void *ab_bytes(const ab_store *store, ab_handle handle, size_t *size) {
    const abi_record *record = enter(store, handle);
    if (size) *size = record ? record->payload.size : 0;
    if (!record) return NULL;
    const void *bytes = record->payload.bytes;
    abi_unlock(lock_of(store));
    return bytes;
}

const ab_entry *ab_entry_of(const ab_store *store, ab_handle handle) {
    const abi_record *record = enter(store, handle);
    if (!record) return NULL;
    abi_unlock(lock_of(store));
    return &record->row.entry;
}

void *ab_data_of(const ab_store *store, ab_handle handle) {
    const abi_record *record = enter(store, handle);
    if (!record) return NULL;
    void *data = record->data;
    abi_unlock(lock_of(store));
    return data;
}

const void *ab_get(const ab_store *store, ab_handle handle, uint32_t magic) {
    const abi_record *record = enter(store, handle);
    if (!record) return NULL;
    const void *root = record->payload.magic == magic ? abi_root_of(&record->payload) : NULL;
    abi_unlock(lock_of(store));
    return root;
}

#define GETTER(name, NAME)                                                    \
    const ab_##name *ab_get_##name(const ab_store *store, ab_handle handle) { \
        return ab_get(store, handle, AB_##NAME##_MAGIC);                      \
    }
AB_BUILTIN_TYPES(GETTER)

ab_result ab_reference_id(const ab_store *store, ab_handle owner, ab_slot slot, ab_id *id, ab_reference_mode *mode) {
    const abi_record *record = id ? enter(store, owner) : NULL;
    if (!record) return AB_ERROR_ARGUMENT;
    int has = slot < record->row.entry.reference_count;
    if (has) abi_is_eager(&record->row, slot, id);
    if (has && mode) *mode = (ab_reference_mode)record->row.reference_modes[slot];
    abi_unlock(lock_of(store));
    return has ? AB_OK : AB_ERROR_NOT_FOUND;
}

/* A lazy reference shows only once its load hooks have run. */
static const abi_record *follow(const abi_table *table, const abi_record *owner, ab_slot slot) {
    ab_id id;
    int eager = abi_is_eager(&owner->row, slot, &id);
    const abi_record *target = owner->state == ABI_DOOMED ? abi_table_find_doomed(table, id) : NULL;
    if (!target) target = abi_table_find(table, id);
    return target && (eager || target->given || target->state >= ABI_READY) ? target : NULL;
}

ab_handle ab_reference(const ab_store *store, ab_handle owner, ab_slot slot) {
    const abi_record *record = enter(store, owner);
    if (!record) return (ab_handle){0, 0};
    const abi_record *target = slot < record->row.entry.reference_count ? follow(&store->table, record, slot) : NULL;
    ab_handle handle = target ? target->handle : (ab_handle){0, 0};
    abi_unlock(lock_of(store));
    return handle;
}

uint64_t ab_loaded_size(const ab_store *store) {
    if (!store) return 0;
    abi_lock(lock_of(store));
    uint64_t size = store->table.size;
    abi_unlock(lock_of(store));
    return size;
}
