/* What the two halves of a swap share. All of it needs the store's lock and the turn. */
#ifndef ABUILD_SWAP_H
#define ABUILD_SWAP_H

#include "lifetime.h"

/* Trades a record's row and payload for another version's. */
void abi_swap_exchange(ab_store *store, abi_record *record, abi_retired *other);

void abi_swap_refuse(ab_store *store, const abi_swap_listener *listener, ab_id id, ab_result result, const char *error);

/* Runs the hooks of the stirred records and their dependents, and returns the first
 * refusal. list is empty, with room for every record. */
ab_result abi_swap_tell(ab_store *store, abi_list *list, const abi_swap_listener *listener);

#endif
