/* The game's functions for the assets of a type. */
#include <string.h>

#include "lifetime.h"

static ab_result add_hooks(ab_store *store, const char *type, const ab_hooks *hooks) {
    for (const abi_hooks *h = store->hooks; h; h = h->next) {
        if (strcmp(h->type, type) != 0) continue;
        return ABI_FAIL(&store->host, AB_ERROR_ARGUMENT, "ab_register_hooks: %s has hooks already", type);
    }
    for (uint32_t i = 0; i < store->table.count; i++) {
        const abi_record *record = abi_record_at(&store->table, i);
        if (!abi_is_live(record) || strcmp(record->row.entry.type, type) != 0) continue;
        return ABI_ROW_FAIL(&record->row, AB_ERROR_ARGUMENT, "is loaded: register the hooks of %s before loading any", type);
    }
    abi_hooks *added = abi_allocate(&store->host, sizeof *added + strlen(type) + 1);
    if (!added) return AB_ERROR_MEMORY;
    added->next = store->hooks;
    added->hooks = *hooks;
    memcpy(added->type, type, strlen(type) + 1);
    store->hooks = added;
    return AB_OK;
}

ab_result ab_register_hooks(ab_store *store, const char *type, const ab_hooks *hooks) {
    ABI_NEED(store, type);
    ABI_NEED(store, hooks);
    abi_lock(&store->lock);
    ab_result result = add_hooks(store, type, hooks);
    abi_unlock(&store->lock);
    return result;
}

ab_asset abi_asset_of(const abi_record *record) {
    return (ab_asset){.handle = record->handle,
                      .entry = &record->row.entry,
                      .bytes = record->payload.bytes,
                      .size = record->payload.size,
                      .root = abi_root_of(&record->payload),
                      .data = record->data};
}

void abi_enter_hook(ab_store *store) {
    store->hook_depth++;
    abi_unlock(&store->lock);
}

void abi_leave_hook(ab_store *store) {
    abi_lock(&store->lock);
    store->hook_depth--;
}

ab_result abi_run_load_hook(ab_store *store, abi_record *record) {
    /* The hooks of a known type count on a root, so plain bytes under its name stop here. */
    if (!record->payload.magic && abi_type_named(store->types, record->row.entry.type)) {
        return ABI_ROW_FAIL(&record->row, AB_ERROR_DAMAGED, "is no cooked %s, which its hooks need: cook it, or give it another type",
                            record->row.entry.type);
    }
    if (record->hooks->load) {
        ab_asset asset = abi_asset_of(record);
        record->hooking = 1;
        abi_enter_hook(store);
        ab_result result = record->hooks->load(record->hooks->user, &asset);
        abi_leave_hook(store);
        record->hooking = 0;
        if (result != AB_OK) return ABI_ROW_FAIL(&record->row, result, "was refused by its load hook");
        record->data = asset.data;
    }
    record->hooked = 1;
    return AB_OK;
}

void abi_run_unload_hook(ab_store *store, abi_record *record, const ab_asset *asset) {
    if (record->hooks->unload) {
        abi_enter_hook(store);
        record->hooks->unload(record->hooks->user, asset);
        abi_leave_hook(store);
    }
    record->hooked = 0;
    record->data = NULL;
}

static int needs_hook(const abi_record *record) { return record->hooks && !record->hooked; }

static abi_walk walk_unready(ab_store *store, abi_record *root) {
    abi_walk walk = abi_walk_start(&store->table, ABI_READY);
    abi_walk_from(&walk, root);
    return walk;
}

static int make_ready(ab_store *store, abi_record *root) {
    abi_walk walk = walk_unready(store, root);
    for (const abi_record *r = walk.first; r; r = r->walked) {
        if (needs_hook(r)) return 0;
    }
    for (abi_record *r = walk.first; r; r = r->walked) r->state = ABI_READY;
    return 1;
}

/* The turn keeps swaps away, so the pinned root keeps every record in the list. One
 * whose hook is running belongs to a load further up this thread's stack. */
static ab_result run_load_hooks(ab_store *store, abi_record *root) {
    abi_list list = {0};
    abi_walk walk = walk_unready(store, root);
    ab_result result = abi_list_of_walk(&list, &walk, &store->host);
    for (uint32_t i = 0; i < list.count && result == AB_OK; i++) {
        abi_record *record = abi_table_get(&store->table, abi_list_items(&list)[i]);
        if (needs_hook(record) && !record->hooking) result = abi_run_load_hook(store, record);
    }
    abi_list_free(&list, &store->table);
    if (result == AB_OK) make_ready(store, root);
    return result;
}

ab_result abi_run_load_hooks(ab_store *store, abi_record *record) {
    ab_result result = AB_OK;
    if (record->state != ABI_READY && !make_ready(store, record)) {
        abi_take_turn(store);
        result = run_load_hooks(store, record);
        abi_end_turn(store);
    }
    if (result == AB_OK) record->given = 1;
    return result;
}
