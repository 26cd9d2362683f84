/* Replaces the bytes and references of loaded assets, which keep their handles. All
 * that can fail, but for a hook, is done first, so the swap itself is one step under
 * the lock. */
#include <string.h>

#include "swap.h"

typedef struct change {
    struct change *next;
    abi_record *record;  /* pinned */
    abi_retired *other;  /* the new row and payload, and after the swap the old */
    abi_list references; /* the new eager ones, pinned */
} change;

static void free_version(ab_store *store, abi_retired *version) {
    abi_payload_free(&store->host, &version->payload);
    abi_row_release(&version->row);
    abi_free(&store->host, version, sizeof *version);
}

void abi_free_retired(ab_store *store, uint64_t frame) {
    abi_retired *done = NULL;
    for (abi_retired **link = &store->retired; *link;) {
        abi_retired *old = *link;
        if (old->frame > frame || old->busy || abi_instance_uses(store, &old->payload)) {
            link = &old->next;
            continue;
        }
        *link = old->next;
        old->next = done;
        done = old;
    }
    if (!done) return;
    store->clock++;
    abi_unlock(&store->lock);
    while (done) {
        abi_retired *old = done;
        done = old->next;
        free_version(store, old);
    }
    abi_copies_tidy(&store->decoders.copies);
    abi_lock(&store->lock);
}

static void free_change(ab_store *store, change *c) {
    for (uint32_t i = 0; i < c->references.count; i++) {
        abi_table_get(&store->table, abi_list_items(&c->references)[i])->pins--;
    }
    abi_list_free(&c->references, &store->table);
    c->record->pins--;
    store->clock++;
    abi_unlock(&store->lock);
    if (c->other) free_version(store, c->other);
    abi_free(&store->host, c, sizeof *c);
    abi_lock(&store->lock);
}

/* Runs without the lock. The turn keeps the record's row and magic as they are. */
static ab_result read_version(ab_store *store, const abi_record *record, abi_retired *version) {
    const abi_row *row = &version->row;
    ABI_TRY(abi_resolve(store->mounts, record->row.entry.id, NULL, &version->row));
    const ab_asset_type *type = abi_store_type(store, row->entry.type);
    ABI_TRY(abi_payload_read(&store->decoders, row, type, &version->payload));
    /* A game that has the asset counts on its getter and its hooks. */
    if (strcmp(row->entry.type, record->row.entry.type) != 0 && (record->hooks || !record->payload.magic ||
                                                                  version->payload.magic != record->payload.magic)) {
        return ABI_ROW_FAIL(row, AB_ERROR_UNSUPPORTED, "has changed its type from %s to %s: free it and load it again",
                            record->row.entry.type, row->entry.type);
    }
    if (record->payload.magic && !version->payload.magic) {
        return ABI_ROW_FAIL(row, AB_ERROR_DAMAGED, "is damaged: it is no cooked %s", row->entry.type);
    }
    return AB_OK;
}

/* For a better message than abi_load's, which does not know who needs the asset. */
static ab_result check_reference(ab_store *store, const abi_row *owner, ab_id id) {
    abi_row row;
    if (abi_table_find(&store->table, id)) return AB_OK;
    abi_unlock(&store->lock);
    ab_result result = abi_resolve(store->mounts, id, owner, &row);
    abi_row_release(&row);
    abi_lock(&store->lock);
    return result;
}

static ab_result prepare(ab_store *store, change *c) {
    c->other = abi_allocate(&store->host, sizeof *c->other);
    if (!c->other) return AB_ERROR_MEMORY;
    memset(c->other, 0, sizeof *c->other);
    abi_unlock(&store->lock);
    ab_result result = read_version(store, c->record, c->other);
    abi_lock(&store->lock);
    ABI_TRY(result);
    const abi_row *row = &c->other->row;
    ABI_TRY(abi_list_reserve(&c->references, &store->table, &store->host, row->entry.reference_count));
    for (uint32_t slot = 0; slot < row->entry.reference_count; slot++) {
        ab_id id;
        abi_record *reference;
        if (!abi_is_eager(row, slot, &id)) continue;
        ABI_TRY(check_reference(store, row, id));
        ABI_TRY(abi_load(store, id, &reference));
        abi_list_items(&c->references)[c->references.count++] = reference->handle;
    }
    return AB_OK;
}

/* A load that is under way is seen to its end first. If that fails, nothing is left to swap. */
static ab_result add_change(ab_store *store, ab_id id, change **changes) {
    abi_record *record = abi_table_find(&store->table, id);
    if (!record || !record->outdated) return AB_OK;
    record->outdated = 0;
    ab_result result = abi_fetch(store, id, NULL, &record);
    if (result != AB_OK) return result == AB_ERROR_MEMORY ? result : AB_OK;
    change *c = abi_allocate(&store->host, sizeof *c);
    if (!c) {
        abi_unpin(store, record);
        return AB_ERROR_MEMORY;
    }
    *c = (change){.next = *changes, .record = record};
    result = prepare(store, c);
    if (result != AB_OK) {
        free_change(store, c);
        return result;
    }
    record->stirred = 1;
    *changes = c;
    return AB_OK;
}

static void put_in(ab_store *store, change *c) {
    abi_swap_exchange(store, c->record, c->other);
    c->other->frame = store->frame;
    c->other->busy = 1;
    c->other->next = store->retired;
    store->retired = c->record->replaced = c->other;
    c->other = NULL;
}

static ab_result commit(ab_store *store, change *changes, const abi_swap_listener *listener) {
    abi_list stirred = {0};
    ab_result result = abi_list_reserve(&stirred, &store->table, &store->host, store->table.count), told = AB_OK;
    if (result == AB_OK) {
        for (change *c = changes; c; c = c->next) put_in(store, c);
        told = abi_swap_tell(store, &stirred, listener);
        abi_list_free(&stirred, &store->table);
    }
    while (changes) {
        change *c = changes;
        changes = c->next;
        c->record->stirred = 0;
        if (result != AB_OK) abi_swap_refuse(store, listener, c->record->row.entry.id, result, abi_last_error(&store->host));
        free_change(store, c);
    }
    return result != AB_OK ? result : told;
}

static ab_result swap(ab_store *store, const ab_id *ids, size_t count, const abi_swap_listener *listener) {
    change *changes = NULL;
    ab_result first = AB_OK;
    store->swaps++;
    /* What is loaded from here on, as a new reference, is already up to date. */
    for (size_t i = 0; i < count; i++) {
        abi_record *record = abi_table_find(&store->table, ids[i]);
        if (record) record->outdated = 1;
    }
    for (size_t i = 0; i < count; i++) {
        ab_result result = add_change(store, ids[i], &changes);
        if (result != AB_OK) abi_swap_refuse(store, listener, ids[i], result, abi_last_error(&store->host));
        if (first == AB_OK) first = result;
    }
    ab_result result = changes ? commit(store, changes, listener) : AB_OK;
    return first != AB_OK ? first : result;
}

/* A swap counts as a hook, so that none starts inside another. */
ab_result abi_swap(ab_store *store, const ab_id *ids, size_t count, const abi_swap_listener *listener) {
    abi_lock(&store->lock);
    abi_take_turn(store);
    ab_result result = store->hook_depth++ == 0 && !store->closing
                           ? swap(store, ids, count, listener)
                           : ABI_FAIL(&store->host, AB_ERROR_ARGUMENT, "an asset cannot be reloaded from a hook or a reload's callback");
    store->hook_depth--;
    abi_end_turn(store);
    abi_unlock(&store->lock);
    return result;
}

ab_result ab_refresh(ab_store *store, ab_handle handle) {
    if (!store) return AB_ERROR_ARGUMENT;
    abi_lock(&store->lock);
    const abi_record *record = abi_table_loaded(&store->table, handle);
    ab_id id = record ? record->row.entry.id : 0;
    abi_unlock(&store->lock);
    if (!record) return ABI_FAIL(&store->host, AB_ERROR_ARGUMENT, "ab_refresh: the handle is stale");
    return abi_swap(store, &id, 1, NULL);
}
