/* Loading. Threads that want the same asset share its record: one reads it, and the
 * others go on to other work and then wait. A pin on the root keeps all that a load has
 * found from the collector, but a swap may cut a record off, so lists hold handles. */
#include <string.h>

#include "lifetime.h"
#include "pages.h"

static void set_payload(ab_store *store, abi_record *record, const abi_payload *payload) {
    record->payload = *payload;
    record->state = ABI_READ;
    store->table.size += abi_payload_weight(payload);
}

static const ab_hooks *hooks_of(const ab_store *store, const char *type) {
    for (const abi_hooks *h = store->hooks; h; h = h->next) {
        if (strcmp(h->type, type) == 0) return &h->hooks;
    }
    return NULL;
}

/* Finds or adds the record of an ID. In the foreground, an entry that needs no other
 * and no decompression is read at once, so that it takes the lock only twice. */
static ab_result find_or_add(ab_store *store, ab_id id, const abi_row *owner, int foreground, abi_record **record) {
    while ((*record = abi_table_find(&store->table, id)) == NULL) {
        const abi_registered *types = store->types;
        uint64_t swaps = store->swaps;
        abi_payload payload = {0};
        abi_row row;
        abi_unlock(&store->lock);
        ab_result result = abi_resolve(store->mounts, id, owner, &row);
        if (result == AB_OK && foreground && row.compression == ABI_NONE && row.entry.reference_count == 0) {
            result = abi_payload_read(&store->decoders, &row, abi_type_named(types, row.entry.type), &payload);
        }
        abi_lock(&store->lock);
        if (result == AB_OK && swaps == store->swaps && types == store->types && !abi_table_find(&store->table, id)) {
            if ((*record = abi_table_add(&store->table, &store->host, &row)) != NULL) {
                (*record)->hooks = hooks_of(store, row.entry.type);
                if (!payload.bytes) return AB_OK;
                set_payload(store, *record, &payload);
                if (!owner) (*record)->state = (*record)->hooks ? ABI_LOADED : ABI_READY;
                return AB_OK;
            }
            result = AB_ERROR_MEMORY;
        }
        abi_unlock(&store->lock);
        abi_payload_free(&store->host, &payload);
        abi_row_release(&row);
        abi_lock(&store->lock);
        if (result != AB_OK) return result;
    }
    return AB_OK;
}

/* Adds the references of a row that have no record, and lists them. */
static ab_result add_references(ab_store *store, const abi_row *owner, int foreground, abi_list *list) {
    for (uint32_t slot = 0; slot < owner->entry.reference_count; slot++) {
        ab_id id;
        abi_record *added;
        if (!abi_is_eager(owner, slot, &id) || abi_table_find(&store->table, id)) continue;
        ABI_TRY(abi_list_reserve(list, &store->table, &store->host, (uint64_t)list->count + 1));
        ABI_TRY(find_or_add(store, id, owner, foreground, &added));
        abi_list_items(list)[list->count++] = added->handle;
    }
    return AB_OK;
}

static ab_result find_all(ab_store *store, abi_list *list, const int *abandoned) {
    ab_result result = AB_OK;
    for (uint32_t i = 0; i < list->count && result == AB_OK && !(abandoned && *abandoned); i++) {
        const abi_record *record = abi_table_get(&store->table, abi_list_items(list)[i]);
        if (!record || record->state >= ABI_LOADED || record->row.entry.reference_count == 0) continue;
        abi_row owner = record->row;
        abi_row_retain(&owner);
        result = add_references(store, &owner, !abandoned, list);
        abi_unlock(&store->lock);
        abi_row_release(&owner);
        abi_lock(&store->lock);
    }
    return result;
}

/* A failure puts the record back, so that each load that wants it gets its own error. */
static ab_result read_one(ab_store *store, abi_record *record, int page_in) {
    const ab_asset_type *type = abi_type_named(store->types, record->row.entry.type);
    abi_payload payload;
    record->state = ABI_READING;
    record->pins++;
    abi_unlock(&store->lock);
    ab_result result = abi_payload_read(&store->decoders, &record->row, type, &payload);
    if (result == AB_OK && page_in && abi_is_mapped(&payload)) abi_page_in(payload.bytes, payload.size);
    abi_lock(&store->lock);
    record->pins--;
    record->state = ABI_FOUND;
    if (result == AB_OK) set_payload(store, record, &payload);
    abi_signal_change(store);
    return result;
}

static ab_result read_all(ab_store *store, abi_list *list, const int *abandoned) {
    for (int waiting = 0; waiting < 2; waiting++) {
        for (uint32_t i = 0; i < list->count && !(abandoned && *abandoned);) {
            abi_record *record = abi_table_get(&store->table, abi_list_items(list)[i]);
            if (record && record->state == ABI_READING && waiting) {
                abi_sleep(store);
                continue;
            }
            if (record && record->state == ABI_FOUND) ABI_TRY(read_one(store, record, abandoned != NULL));
            i++;
        }
    }
    return AB_OK;
}

/* Finds everything before it reads anything, so that a missing reference costs little. */
static ab_result complete(ab_store *store, abi_record *root, const int *abandoned, abi_list *list) {
    for (;;) {
        abi_walk walk = abi_walk_start(&store->table, ABI_LOADED);
        abi_walk_from(&walk, root);
        int unread = 0;
        for (const abi_record *r = walk.first; r; r = r->walked) unread |= r->state != ABI_READ;
        if (!walk.missing && !unread) {
            for (abi_record *r = walk.first; r; r = r->walked) r->state = store->hooks ? ABI_LOADED : ABI_READY;
            return AB_OK;
        }
        if (abandoned && *abandoned) return AB_ERROR_CANCELLED;
        ABI_TRY(abi_list_of_walk(list, &walk, &store->host));
        ABI_TRY(walk.missing ? find_all(store, list, abandoned) : read_all(store, list, abandoned));
    }
}

ab_result abi_fetch(ab_store *store, ab_id id, const int *abandoned, abi_record **record) {
    ABI_TRY(find_or_add(store, id, NULL, !abandoned, record));
    (*record)->pins++;
    if ((*record)->state >= ABI_LOADED) return AB_OK;
    abi_list list = {0};
    ab_result result = complete(store, *record, abandoned, &list);
    abi_list_free(&list, &store->table);
    if (result != AB_OK) {
        abi_unpin(store, *record);
        abi_sweep(store, ABI_LOADED);
    }
    return result;
}

ab_result abi_load(ab_store *store, ab_id id, abi_record **record) {
    if (store->closing) return ABI_FAIL(&store->host, AB_ERROR_CANCELLED, "the store is being destroyed");
    ABI_TRY(abi_fetch(store, id, NULL, record));
    ab_result result = abi_run_load_hooks(store, *record);
    if (result != AB_OK) {
        abi_unpin(store, *record);
        abi_sweep(store, ABI_READY);
    }
    return result;
}

ab_result ab_load(ab_store *store, ab_id id, ab_handle *handle) {
    abi_record *record;
    if (handle) *handle = (ab_handle){0, 0};
    ABI_NEED(store, handle);
    abi_lock(&store->lock);
    ab_result result = abi_load(store, id, &record);
    if (result == AB_OK) {
        record->holds++;
        abi_unpin(store, record);
        *handle = record->handle;
    }
    abi_unlock(&store->lock);
    return result;
}
