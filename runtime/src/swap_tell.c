/* Tells the game of a swap, and takes back what its hooks refuse. */
#include "swap.h"

void abi_swap_exchange(ab_store *store, abi_record *record, abi_retired *other) {
    const abi_retired incoming = *other;
    store->table.size += abi_payload_weight(&incoming.payload) - abi_payload_weight(&record->payload);
    other->row = record->row;
    other->payload = record->payload;
    record->row = incoming.row;
    record->payload = incoming.payload;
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

void abi_swap_refuse(ab_store *store, const abi_swap_listener *listener, ab_id id, ab_result result, const char *error) {
    if (!listener || !listener->refused) return;
    abi_unlock(&store->lock);
    listener->refused(listener->user, id, result, error);
    abi_lock(&store->lock);
}

/* Puts back the version before one that its hook refused. That one is retired in
 * its place, since other threads may have seen it. The listener does not get the hook's
 * own result, which it could take for the runtime's want of memory. */
static void take_back(ab_store *store, abi_record *record, const abi_swap_listener *listener) {
    abi_swap_exchange(store, record, record->replaced);
    record->taken_back = 1;
    abi_swap_refuse(store, listener, record->row.entry.id, AB_ERROR_UNSUPPORTED, abi_last_error(&store->host));
    if (!record->hooked && abi_restore_temporary(store, record) == AB_OK) abi_run_load_hook(store, record);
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
        ab_result result = AB_OK;
        abi_enter_hook(store);
        if (replaced) {
            result = hooks->reload(hooks->user, &asset, &old);
        } else {
            hooks->reference_reloaded(hooks->user, &asset);
        }
        abi_leave_hook(store);
        if (result != AB_OK) return ABI_ROW_FAIL(&record->row, result, "was refused by its reload hook");
        record->data = asset.data;
    }
    return AB_OK;
}

ab_result abi_swap_tell(ab_store *store, abi_list *list, const abi_swap_listener *listener) {
    ab_result first = AB_OK;
    list_stirred(store, list);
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
