/* A store's life. */
#include <string.h>

#include "lifetime.h"

/* The locks and conditions, in the order in which they are made. */
enum { NOTHING, ERRORS, LOCK, DECODERS, COPIES, CHANGED, WORK };

static int make_locks(ab_store *store) {
    if (abi_host_share(&store->host, &store->errors) != AB_OK) return NOTHING;
    if (!abi_mutex_create(&store->lock)) return ERRORS;
    if (!abi_mutex_create(&store->decoders.lock)) return LOCK;
    if (!abi_mutex_create(&store->decoders.copies.lock)) return DECODERS;
    if (!abi_condition_create(&store->changed)) return COPIES;
    return abi_condition_create(&store->queue.work) ? WORK : CHANGED;
}

/* The keys lie after the store. */
static uint64_t store_size(const ab_settings *settings) {
    return sizeof(ab_store) + (uint64_t)settings->public_key_count * sizeof(ab_public_key);
}

static void free_store(ab_store *store, int made) {
    abi_host host = {.settings = store->host.settings};
    if (made >= WORK) abi_condition_destroy(&store->queue.work);
    if (made >= CHANGED) abi_condition_destroy(&store->changed);
    if (made >= COPIES) abi_mutex_destroy(&store->decoders.copies.lock);
    if (made >= DECODERS) abi_mutex_destroy(&store->decoders.lock);
    if (made >= LOCK) abi_mutex_destroy(&store->lock);
    if (made >= ERRORS) abi_host_unshare(&store->host);
    abi_free(&host, store, (size_t)store_size(&host.settings));
}

ab_result ab_store_create(const ab_settings *settings, ab_store **store) {
    abi_host host = {.shared = NULL};
    if (settings) host.settings = *settings;
    if (!store) return ABI_FAIL(&host, AB_ERROR_ARGUMENT, "ab_store_create: store is NULL");
    *store = NULL;
    if (!host.settings.allocate != !host.settings.deallocate) {
        return ABI_FAIL(&host, AB_ERROR_ARGUMENT, "ab_store_create: give both allocate and deallocate, or neither");
    }
    if (!host.settings.public_keys != !host.settings.public_key_count) {
        return ABI_FAIL(&host, AB_ERROR_ARGUMENT, "ab_store_create: give both public_keys and public_key_count, or neither");
    }
    ab_store *made = abi_allocate(&host, store_size(&host.settings));
    if (!made) return AB_ERROR_MEMORY;
    memset(made, 0, sizeof *made);
    made->host = host;
    if (host.settings.public_keys) {
        size_t size = host.settings.public_key_count * sizeof(ab_public_key);
        made->host.settings.public_keys = memcpy(made + 1, host.settings.public_keys, size);
    }
    int locks = make_locks(made);
    ab_result result = locks == WORK ? abi_mounts_create(&made->host, &made->mounts)
                                     : ABI_FAIL(&host, AB_ERROR_MEMORY, "cannot make a lock");
    if (result == AB_OK) {
        *store = made;
    } else {
        free_store(made, locks);
    }
    return result;
}

static void close_tickers(ab_store *store) {
    while (store->tickers) {
        abi_ticker *ticker = store->tickers;
        store->tickers = ticker->next;
        abi_unlock(&store->lock);
        if (ticker->close) ticker->close(store, ticker);
        abi_lock(&store->lock);
    }
}

static void forget_types(ab_store *store) {
    while (store->types) {
        abi_registered *first = store->types;
        store->types = first->next;
        abi_free(&store->host, first, sizeof *first);
    }
    while (store->hooks) {
        abi_hooks *first = store->hooks;
        store->hooks = first->next;
        abi_free(&store->host, first, sizeof *first + strlen(first->type) + 1);
    }
}

/* The game's callbacks and unload hooks run first, while all that they may use works. */
void ab_store_destroy(ab_store *store) {
    if (!store) return;
    abi_lock(&store->lock);
    abi_take_turn(store);
    close_tickers(store);
    store->closing = 1;
    abi_cancel_all(store);
    abi_queue_close(store);
    abi_free_all_records(store);
    abi_free_instances(store);
    abi_free_retired(store, UINT64_MAX);
    abi_unlock(&store->lock);
    abi_table_free(&store->table, &store->host);
    abi_free_chunks(&store->chunks, &store->host);
    abi_free_idle_decoders(&store->decoders, &store->host);
    abi_copies_close(&store->decoders.copies);
    forget_types(store);
    abi_mounts_destroy(store->mounts);
    free_store(store, WORK);
}

const char *ab_store_error(const ab_store *store) { return store ? abi_last_error(&store->host) : "there is no store"; }
