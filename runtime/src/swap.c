/* Replaces the bytes and references of loaded assets, which keep their handles. All
 * that can fail, but for a load hook, is done first, so the swap itself is one step under
 * the lock. */
#include <string.h>

#include "lifetime.h"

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

static void exchange(ab_store *store, abi_record *record, abi_retired *other) {
    const abi_retired incoming = *other;
    store->table.size += abi_payload_weight(&incoming.payload) - abi_payload_weight(&record->payload);
    other->row = record->row;
    other->payload = record->payload;
    record->row = incoming.row;
    record->payload = incoming.payload;
}

static void put_in(ab_store *store, change *c) {
    exchange(store, c->record, c->other);
    c->other->frame = store->frame;
    c->other->busy = 1;
    c->other->next = store->retired;
    store->retired = c->record->replaced = c->other;
    c->other = NULL;
}

static int references_stirred(const abi_table *table, const abi_row *row) {
    for (uint32_t slot = 0; slot < row->entry.reference_count; slot++) {
        ab_id id;
        abi_is_eager(row, slot, &id);
        const abi_record *reference = abi_table_find(table, id);
        if (reference && reference->stirred && id != row->entry.id) return 1;
    }
    return 0;
}

/* Lists and pins what was swapped and its dependents, references first. In that order
 * one pass finds all but those behind a cycle or a lazy reference. */
static void list_stirred(ab_store *store, abi_list *list) {
    abi_table *table = &store->table;
    abi_walk walk = abi_walk_start(table, ABI_DOOMED);
    for (uint32_t i = 0; i < table->count; i++) {
        abi_record *record = abi_record_at(table, i);
        if (abi_is_live(record) && record->state >= ABI_LOADED) abi_walk_from(&walk, record);
    }
    for (int more = 1; more;) {
        more = 0;
        for (abi_record *r = walk.first; r; r = r->walked) {
            if (!r->stirred && references_stirred(table, &r->row)) more = r->stirred = 1;
        }
    }
    for (abi_record *r = walk.first; r; r = r->walked) {
        if (!r->stirred) continue;
        r->stirred = 0;
        r->pins++;
        abi_list_items(list)[list->count++] = r->handle;
    }
}

static void refuse(ab_store *store, const abi_swap_listener *listener, ab_id id, ab_result result, const char *error) {
    if (!listener || !listener->refused) return;
    abi_unlock(&store->lock);
    listener->refused(listener->user, id, result, error);
    abi_lock(&store->lock);
}

/* Puts back the version before one that its load hook refused. That one is retired in
 * its place, since other threads may have seen it. The listener does not get the hook's
 * own result, which it could take for the runtime's want of memory. */
static void take_back(ab_store *store, abi_record *record, const abi_swap_listener *listener) {
    exchange(store, record, record->replaced);
    record->taken_back = 1;
    refuse(store, listener, record->row.entry.id, AB_ERROR_UNSUPPORTED, abi_last_error(&store->host));
    if (abi_restore_temporary(store, record) == AB_OK) abi_run_load_hook(store, record);
}

static ab_result run_reload_hook(ab_store *store, abi_record *record) {
    const ab_hooks *hooks = record->hooks;
    const abi_retired *replaced = record->replaced;
    ab_asset asset = abi_asset_of(record), old = asset;
    if (replaced) {
        old.entry = &replaced->row.entry;
        old.bytes = replaced->payload.bytes;
        old.size = replaced->payload.size;
        old.root = abi_root_of(&replaced->payload);
    }
    if (replaced && !hooks->reload) {
        if (record->hooked) abi_run_unload_hook(store, record, &old);
        return abi_run_load_hook(store, record);
    }
    if (record->hooked && (replaced || hooks->reference_reloaded)) {
        abi_enter_hook(store);
        if (replaced) {
            hooks->reload(hooks->user, &asset, &old);
        } else {
            hooks->reference_reloaded(hooks->user, &asset);
        }
        abi_leave_hook(store);
        record->data = asset.data;
    }
    return AB_OK;
}

static ab_result tell(ab_store *store, abi_list *list, const abi_swap_listener *listener) {
    ab_result first = AB_OK;
    for (uint32_t i = 0; i < list->count; i++) {
        abi_record *record = abi_table_get(&store->table, abi_list_items(list)[i]);
        if (!record->hooked && !(record->hooks && record->state == ABI_READY)) continue;
        ab_result result = run_reload_hook(store, record);
        if (result != AB_OK) take_back(store, record, listener);
        if (first == AB_OK) first = result;
    }
    for (int dependent = 0; dependent < 2 && listener && listener->changed; dependent++) {
        for (uint32_t i = 0; i < list->count; i++) {
            ab_handle handle = abi_list_items(list)[i];
            const abi_record *record = abi_table_get(&store->table, handle);
            if (record->taken_back || (record->replaced == NULL) != dependent) continue;
            abi_unlock(&store->lock);
            listener->changed(listener->user, record->row.entry.id, handle, dependent);
            abi_lock(&store->lock);
        }
    }
    for (uint32_t i = 0; i < list->count; i++) {
        abi_record *record = abi_table_get(&store->table, abi_list_items(list)[i]);
        if (record->replaced) record->replaced->busy = 0;
        record->replaced = NULL;
        record->taken_back = 0;
        record->pins--;
    }
    return first;
}

static ab_result commit(ab_store *store, change *changes, const abi_swap_listener *listener) {
    abi_list stirred = {0};
    ab_result result = abi_list_reserve(&stirred, &store->table, &store->host, store->table.count), told = AB_OK;
    if (result == AB_OK) {
        for (change *c = changes; c; c = c->next) put_in(store, c);
        list_stirred(store, &stirred);
        told = tell(store, &stirred, listener);
        abi_list_free(&stirred, &store->table);
    }
    while (changes) {
        change *c = changes;
        changes = c->next;
        c->record->stirred = 0;
        if (result != AB_OK) refuse(store, listener, c->record->row.entry.id, result, abi_last_error(&store->host));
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
        if (result != AB_OK) refuse(store, listener, ids[i], result, abi_last_error(&store->host));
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
