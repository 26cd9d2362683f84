/* How records come to be loaded, and are freed. All of this is called with the store's
 * lock, and all but abi_unpin and abi_asset_of may drop it for a time. */
#ifndef ABUILD_LIFETIME_H
#define ABUILD_LIFETIME_H

#include "store.h"

/* Pins the record of an ID, and brings it to ABI_LOADED. It runs no hook. A load in
 * the background gives a flag that ends it early, and has its pages read in. */
ab_result abi_fetch(ab_store *store, ab_id id, const int *abandoned, abi_record **record);

/* Runs the load hooks that a fetched record and its references still need. On failure
 * the caller unpins it and calls abi_sweep with ABI_READY. */
ab_result abi_run_load_hooks(ab_store *store, abi_record *record);

/* Both of those. On failure nothing new stays loaded. */
ab_result abi_load(ab_store *store, ab_id id, abi_record **record);

void abi_unpin(ab_store *store, abi_record *record);

/* Frees the records below a state that nothing needs. With ABI_LOADED it runs no hook. */
void abi_sweep(ab_store *store, abi_state below);

size_t abi_trim(ab_store *store, uint64_t budget);
void abi_free_all_records(ab_store *store);

ab_asset abi_asset_of(const abi_record *record);

/* These need the turn, and do nothing where there is no such hook. */
ab_result abi_run_load_hook(ab_store *store, abi_record *record);
void abi_run_unload_hook(ab_store *store, abi_record *record, const ab_asset *asset);

/* Around a call of a hook, these drop the lock and take it again. */
void abi_enter_hook(ab_store *store);
void abi_leave_hook(ab_store *store);

/* What a swap replaced. It keeps its eager references loaded. */
typedef struct abi_retired {
    struct abi_retired *next;
    abi_row row;
    abi_payload payload;
    uint64_t frame; /* the last that may have used it */
    int busy;       /* its swap is still telling the game */
} abi_retired;

/* Frees what no frame after this one and no instance uses. */
void abi_free_retired(ab_store *store, uint64_t frame);

/* Does nothing to a record that has dropped nothing. */
ab_result abi_restore_temporary(ab_store *store, abi_record *record);

int abi_instance_uses(const ab_store *store, const abi_payload *payload);
void abi_free_instances(ab_store *store);

#endif
