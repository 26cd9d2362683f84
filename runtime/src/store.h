/* What the parts of a store share.
 *
 * The lock guards every field but host, mounts and decoders, which have their own. It is never
 * held over the mounts, over an asset's bytes being read, or over a hook or callback.
 *
 * The turn is the right to run the game's hooks and callbacks. One thread has it at a
 * time, and may take it again. It is kept while the lock is dropped. */
#ifndef ABUILD_STORE_H
#define ABUILD_STORE_H

#include "mount.h"
#include "queue.h"
#include "range.h"

typedef struct abi_registered {
    struct abi_registered *next;
    ab_asset_type type;
} abi_registered;

typedef struct abi_hooks {
    struct abi_hooks *next;
    ab_hooks hooks;
    char type[];
} abi_hooks;

/* A part that works in each ab_update. Both functions run with the turn and without
 * the lock. The struct is its owner's, and must stay in place while it is added. */
typedef struct abi_ticker {
    struct abi_ticker *next;
    /* Runs before the frame's callbacks. It may add and remove tickers. May be NULL. */
    void (*tick)(ab_store *store, struct abi_ticker *ticker);
    /* Runs first in ab_store_destroy, which has removed the ticker. May be NULL. */
    void (*close)(ab_store *store, struct abi_ticker *ticker);
} abi_ticker;

struct ab_store {
    abi_host host;
    abi_mounts *mounts;
    abi_decoders decoders;
    struct abi_reload *reload;

    abi_mutex lock;
    abi_condition changed; /* of a record's state, a request's, or the turn */
    uint32_t sleepers;     /* on changed */
    abi_thread_id turn_holder;
    uint32_t turn_depth, hook_depth;

    abi_registered *types; /* these two only grow, at their heads */
    abi_hooks *hooks;
    abi_table table;
    abi_queue queue;
    abi_chunks chunks;
    abi_ticker *tickers, *next_ticker;
    struct abi_retired *retired;
    struct abi_instance *instances;
    uint64_t frame;
    uint64_t clock;      /* counts releases, for the order of eviction */
    uint64_t trimmed_at; /* the clock when ab_update last kept the budget */
    uint64_t swaps;      /* a row that was found before the last swap may be outdated */
    int closing;
    abi_errors errors;
};

/* Call these without the lock. Once remove returns, tick is not running on another
 * thread and will not run again. */
void abi_ticker_add(ab_store *store, abi_ticker *ticker);
void abi_ticker_remove(ab_store *store, abi_ticker *ticker);

/* The registered or built-in type that a pak calls name, or once did; or NULL. It
 * lasts as long as the store. Call this without the lock. */
const ab_asset_type *abi_store_type(ab_store *store, const char *name);

/* Hears what a swap did, with the turn and without the lock. Any may be NULL. */
typedef struct abi_swap_listener {
    /* The asset keeps its old bytes. The error has been logged. */
    void (*refused)(void *user, ab_id id, ab_result result, const char *error);
    /* After all hooks: each asset that was swapped, and then with dependent set each
     * that references one of those at any depth, references before their owners. */
    void (*changed)(void *user, ab_id id, ab_handle handle, int dependent);
    void *user;
} abi_swap_listener;

/* Gives each loaded asset among ids what its ID resolves to now, all under one hold
 * of the lock, having checked it and loaded its new eager references. Others are passed
 * over, and no load that is under way ends with an older entry. Returns the first
 * refusal. Call this without the lock, and not from a hook. listener may be NULL. */
ab_result abi_swap(ab_store *store, const ab_id *ids, size_t count, const abi_swap_listener *listener);

/* The rest is called with the lock, which those marked so drop for a time. */

void abi_sleep(ab_store *store); /* drops */
void abi_signal_change(ab_store *store);
void abi_take_turn(ab_store *store); /* drops */
void abi_end_turn(ab_store *store);

const ab_asset_type *abi_type_named(const abi_registered *types, const char *name);

/* Refuses a NULL argument of a public function. */
#define ABI_NEED(store, argument)                                                                           \
    do {                                                                                                    \
        if (!(store)) return AB_ERROR_ARGUMENT;                                                             \
        if (!(argument)) return ABI_FAIL(&(store)->host, AB_ERROR_ARGUMENT, "%s: %s is NULL", __func__, #argument); \
    } while (0)

#endif
