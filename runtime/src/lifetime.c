/* Holding, collecting and evicting. None of it allocates. */
#include "lifetime.h"

void abi_unpin(ab_store *store, abi_record *record) {
    record->pins--;
    record->used = ++store->clock;
}

ab_result ab_retain(ab_store *store, ab_handle handle) {
    if (!store) return AB_ERROR_ARGUMENT;
    abi_lock(&store->lock);
    abi_record *record = abi_table_loaded(&store->table, handle);
    int live = record && abi_is_live(record);
    if (live) record->holds++;
    abi_unlock(&store->lock);
    return live ? AB_OK : ABI_FAIL(&store->host, AB_ERROR_ARGUMENT, "ab_retain: the handle is stale");
}

static ab_result release(ab_store *store, abi_record *record) {
    if (!record) return ABI_FAIL(&store->host, AB_ERROR_ARGUMENT, "ab_release: the handle is stale");
    if (record->holds == 0) return ABI_ROW_FAIL(&record->row, AB_ERROR_ARGUMENT, "was released more often than loaded");
    record->holds--;
    record->used = ++store->clock;
    return AB_OK;
}

ab_result ab_release(ab_store *store, ab_handle handle) {
    if (!store) return AB_ERROR_ARGUMENT;
    abi_lock(&store->lock);
    ab_result result = release(store, abi_table_loaded(&store->table, handle));
    abi_unlock(&store->lock);
    return result;
}

static void reach_references(abi_walk *walk, const abi_row *row) {
    for (uint32_t slot = 0; slot < row->entry.reference_count; slot++) {
        ab_id id;
        if (abi_is_eager(row, slot, &id)) abi_walk_from(walk, abi_table_find(walk->table, id));
    }
}

/* Reaches what is held or has come to a state, and all that those reference. An unload
 * hook may collect while other doomed records still need their references for theirs. */
static abi_walk reach_needed(ab_store *store, abi_state kept) {
    abi_table *table = &store->table;
    abi_walk walk = abi_walk_start(table, ABI_DOOMED);
    for (uint32_t i = 0; i < table->count; i++) {
        abi_record *record = abi_record_at(table, i);
        if (abi_is_live(record) && (record->holds || record->pins || record->state >= kept)) abi_walk_from(&walk, record);
        if (record->state == ABI_DOOMED) reach_references(&walk, &record->row);
    }
    for (const abi_retired *old = store->retired; old; old = old->next) reach_references(&walk, &old->row);
    return walk;
}

/* Dooms what a walk has not reached, and lists it with owners before their references.
 * No walk enters a doomed record, so the list outlasts the lock. */
static abi_record *doom_the_rest(abi_walk *walk) {
    abi_record *doomed = NULL;
    abi_walk_forget(walk);
    for (uint32_t i = 0; i < walk->table->count; i++) {
        abi_record *record = abi_record_at(walk->table, i);
        if (abi_is_live(record)) abi_walk_from(walk, record);
    }
    for (abi_record *record = walk->first; record; record = record->walked) {
        record->state = ABI_DOOMED;
        record->sorted = doomed;
        doomed = record;
    }
    return doomed;
}

static size_t free_the_rest(ab_store *store, abi_walk *walk) {
    abi_record *doomed = doom_the_rest(walk);
    if (!doomed) return 0;
    for (abi_record *record = doomed; record; record = record->sorted) {
        if (!record->hooked) continue;
        ab_asset asset = abi_asset_of(record);
        abi_run_unload_hook(store, record, &asset);
    }
    for (abi_record *record = doomed; record; record = record->sorted) abi_table_remove(&store->table, record);
    abi_unlock(&store->lock);
    for (abi_record *record = doomed; record; record = record->sorted) {
        abi_payload_free(&store->host, &record->payload);
        abi_row_release(&record->row);
    }
    abi_copies_tidy(&store->decoders.copies);
    abi_lock(&store->lock);
    for (abi_record *record = doomed; record; record = record->sorted) abi_table_recycle(&store->table, record);
    return walk->count;
}

/* Without hooks, freeing need not wait for a callback on another thread. */
static size_t sweep(ab_store *store, abi_state below) {
    int hooks = store->hooks && below > ABI_LOADED;
    if (hooks) abi_take_turn(store);
    abi_walk walk = reach_needed(store, below);
    size_t freed = free_the_rest(store, &walk);
    if (hooks) abi_end_turn(store);
    return freed;
}

void abi_sweep(ab_store *store, abi_state below) { sweep(store, below); }

size_t ab_collect(ab_store *store) {
    if (!store) return 0;
    abi_lock(&store->lock);
    size_t freed = sweep(store, ABI_DOOMED);
    abi_free_chunks(&store->chunks, &store->host);
    abi_unlock(&store->lock);
    return freed;
}

void abi_free_all_records(ab_store *store) {
    abi_walk nothing = abi_walk_start(&store->table, ABI_DOOMED);
    free_the_rest(store, &nothing);
}

static abi_record *merge(abi_record *a, abi_record *b) {
    abi_record *merged = NULL, **end = &merged;
    while (a && b) {
        abi_record **later = a->used >= b->used ? &a : &b;
        *end = *later;
        end = &(*later)->sorted;
        *later = *end;
    }
    *end = a ? a : b;
    return merged;
}

/* Lists what a walk has not reached through sorted, the most recently used first. */
static abi_record *sort_the_rest(const abi_walk *walk) {
    abi_record *runs[33] = {NULL}, *all = NULL; /* run i has 2^i records, or none */
    for (uint32_t i = 0; i < walk->table->count; i++) {
        abi_record *run = abi_record_at(walk->table, i), **place = runs;
        if (!abi_is_live(run) || run->seen == walk->stamp) continue;
        for (run->sorted = NULL; *place; *place++ = NULL) run = merge(*place, run);
        *place = run;
    }
    for (size_t i = 0; i < sizeof runs / sizeof(void *); i++) all = merge(runs[i], all);
    return all;
}

static uint64_t weight(const abi_walk *walk) {
    uint64_t sum = 0;
    for (const abi_record *r = walk->first; r; r = r->walked) sum += abi_payload_weight(&r->payload);
    return sum;
}

/* Keeps the most recently used, each with its references, for as long as they fit. */
size_t abi_trim(ab_store *store, uint64_t budget) {
    if (store->table.size <= budget) return 0;
    int hooks = store->hooks != NULL;
    if (hooks) abi_take_turn(store);
    abi_walk walk = reach_needed(store, ABI_DOOMED);
    uint64_t kept = weight(&walk);
    for (abi_record *record = sort_the_rest(&walk); record && kept <= budget; record = record->sorted) {
        abi_walk_forget(&walk);
        abi_walk_from(&walk, record);
        kept += weight(&walk);
        for (abi_record *r = walk.first; r && kept > budget; r = r->walked) r->seen = 0;
    }
    size_t freed = free_the_rest(store, &walk);
    if (hooks) abi_end_turn(store);
    return freed;
}

size_t ab_trim(ab_store *store, uint64_t budget) {
    if (!store) return 0;
    abi_lock(&store->lock);
    size_t freed = abi_trim(store, budget);
    abi_unlock(&store->lock);
    return freed;
}
