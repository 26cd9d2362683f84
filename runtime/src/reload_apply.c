/* Puts a batch above the mounts, swaps what is loaded, and tells the game. */
#include "reload.h"

#ifdef AB_WITH_HOT_RELOAD
#include "bytes.h"

typedef struct delivery {
    abi_reload *reload;
    abi_batch *batch;
    int starved;
} delivery;

static int will_be_found(const delivery *d, ab_id id) {
    const abi_arrival *arrival = abi_batch_find(d->batch, id);
    abi_row row;
    if (arrival) return arrival->rejection[0] ? arrival->old.mount != NULL : !arrival->removal;
    int found = abi_search(d->reload->store->mounts, id, &row) == AB_OK;
    abi_row_release(&row);
    return found;
}

static int reject_if_unloadable(const delivery *d, abi_arrival *arrival) {
    const abi_row *row = &arrival->row;
    for (size_t slot = 0; slot < row->entry.reference_count; slot++) {
        ab_id id = abi_u64(row->reference_ids + 8 * slot);
        abi_id_text text;
        if (row->reference_modes[slot] != AB_REFERENCE_EAGER || will_be_found(d, id)) continue;
        const abi_arrival *needed = abi_batch_find(d->batch, id);
        abi_arrival_reject(arrival, "needs %.140s, which %s",
                           abi_name_or_id(needed && needed->name[0] ? needed->name : NULL, id, text),
                           needed && !needed->removal ? "was rejected" : "no mount has");
        arrival->may_pass_later = 1;
        return 1;
    }
    return 0;
}

/* An asset that could not be loaded must not replace one that can, loaded or not. */
static void reject_unloadable(const delivery *d) {
    for (int again = 1; again;) {
        again = 0;
        for (abi_arrival *arrival = d->batch->first; arrival; arrival = arrival->next) {
            if (!arrival->rejection[0] && reject_if_unloadable(d, arrival) && !arrival->old.mount) again = 1;
        }
    }
}

static void announce(const delivery *d, const ab_change *change) {
    const ab_reload_options *options = &d->reload->options;
    if (options->on_change && !d->reload->ended) options->on_change(options->user, change);
}

static void announce_arrival(const delivery *d, abi_arrival *arrival, ab_handle handle, int swapped) {
    const ab_entry *old = &arrival->old.entry;
    ab_change change = {AB_CHANGE_REPLACED, arrival->id, handle, arrival->name, arrival->type, arrival->rejection};
    arrival->announced = 1;
    if (arrival->removal) {
        if (!arrival->old.mount) return;
        change.kind = AB_CHANGE_REMOVED;
        change.name = old->name ? old->name : "";
        change.type = old->type;
    } else if (arrival->rejection[0]) {
        change.kind = AB_CHANGE_REJECTED;
        abi_mend_utf8(arrival->rejection);
        abi_report(&d->reload->store->host, "hot reload: %s", arrival->rejection);
    } else if (!arrival->old.mount && !swapped) {
        change.kind = AB_CHANGE_ADDED;
    }
    announce(d, &change);
}

static void on_swapped(void *user, ab_id id, ab_handle handle, int dependent) {
    const delivery *d = user;
    abi_arrival *arrival = abi_batch_find(d->batch, id);
    abi_row row;
    if (!dependent) {
        announce_arrival(d, arrival, handle, 1);
        return;
    }
    (void)abi_search(d->reload->store->mounts, id, &row);
    const ab_change change = {AB_CHANGE_DEPENDENT, id, handle, row.entry.name ? row.entry.name : "",
                              row.entry.type ? row.entry.type : "", ""};
    announce(d, &change);
    abi_row_release(&row);
}

/* Later loads must find what the loaded asset still is. One that has only changed its
 * type is sound, and is right for a game that frees it and loads it again. */
static void on_refused(void *user, ab_id id, ab_result result, const char *error) {
    delivery *d = user;
    abi_arrival *arrival = abi_batch_find(d->batch, id);
    const abi_row *old = &arrival->old;
    const abi_overlay_edit undo = {id, old->mount && abi_row_in_overlay(old) ? old : NULL, !old->mount};
    int retyped = result == AB_ERROR_UNSUPPORTED && old->mount && strcmp(old->entry.type, arrival->type) != 0;
    if (!retyped) (void)abi_overlay_apply(d->reload->store->mounts, &undo, 1);
    abi_arrival_reject(arrival, "cannot be swapped in: %s", error);
    arrival->may_pass_later = !retyped;
    d->starved |= result == AB_ERROR_MEMORY;
}

static ab_handle loaded(ab_store *store, ab_id id) {
    abi_lock(&store->lock);
    const abi_record *record = abi_table_find(&store->table, id);
    ab_handle handle = record && record->state >= ABI_LOADED ? record->handle : (ab_handle){0, 0};
    abi_unlock(&store->lock);
    return handle;
}

int abi_batch_apply(abi_reload *reload, abi_batch *batch) {
    ab_store *store = reload->store;
    delivery d = {reload, batch, 0};
    const abi_swap_listener listener = {on_refused, on_swapped, &d};
    size_t edits = 0, ids = 0;
    for (abi_arrival *arrival = batch->first; arrival; arrival = arrival->next) {
        (void)abi_search(store->mounts, arrival->id, &arrival->old);
    }
    reject_unloadable(&d);
    for (abi_arrival *arrival = batch->first; arrival; arrival = arrival->next) {
        if (arrival->rejection[0] || (arrival->removal && !arrival->old.mount)) continue;
        batch->edits[edits++] = (abi_overlay_edit){arrival->id, arrival->removal ? NULL : &arrival->row, arrival->removal};
        if (!arrival->removal) batch->ids[ids++] = arrival->id;
    }
    if (edits > 0 && abi_overlay_apply(store->mounts, batch->edits, edits) != AB_OK) return 1;
    if (ids > 0) (void)abi_swap(store, batch->ids, ids, &listener);
    for (abi_arrival *arrival = batch->first; arrival; arrival = arrival->next) {
        if (!arrival->announced) announce_arrival(&d, arrival, loaded(store, arrival->id), 0);
    }
    return abi_rejections_update(reload, batch) || d.starved;
}
#endif
