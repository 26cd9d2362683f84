/* The turn, and the call of each frame. */
#include "lifetime.h"

void abi_sleep(ab_store *store) {
    store->sleepers++;
    abi_await(&store->changed, &store->lock);
    store->sleepers--;
}

void abi_signal_change(ab_store *store) {
    if (store->sleepers) abi_wake_all(&store->changed);
}

void abi_take_turn(ab_store *store) {
    while (store->turn_depth && !abi_is_this_thread(store->turn_holder)) abi_sleep(store);
    store->turn_holder = abi_this_thread();
    store->turn_depth++;
}

void abi_end_turn(ab_store *store) {
    if (--store->turn_depth == 0) abi_signal_change(store);
}

void abi_ticker_add(ab_store *store, abi_ticker *ticker) {
    abi_lock(&store->lock);
    ticker->next = store->tickers;
    store->tickers = ticker;
    abi_unlock(&store->lock);
}

void abi_ticker_remove(ab_store *store, abi_ticker *ticker) {
    abi_lock(&store->lock);
    abi_take_turn(store);
    abi_ticker **link = &store->tickers;
    while (*link && *link != ticker) link = &(*link)->next;
    if (*link) *link = ticker->next;
    if (store->next_ticker == ticker) store->next_ticker = ticker->next;
    abi_end_turn(store);
    abi_unlock(&store->lock);
}

static void tick(ab_store *store) {
    for (abi_ticker *ticker = store->tickers; ticker; ticker = store->next_ticker) {
        store->next_ticker = ticker->next;
        if (!ticker->tick) continue;
        abi_unlock(&store->lock);
        ticker->tick(store, ticker);
        abi_lock(&store->lock);
    }
}

/* A game that holds more than its budget does not pay for a walk in every frame. */
static void keep_budget(ab_store *store) {
    if (!store->host.settings.memory_budget || store->trimmed_at == store->clock) return;
    store->trimmed_at = store->clock;
    abi_trim(store, store->host.settings.memory_budget);
}

uint64_t ab_update(ab_store *store) {
    if (!store) return 0;
    abi_lock(&store->lock);
    abi_take_turn(store);
    if (store->turn_depth == 1) {
        store->frame++;
        tick(store);
        abi_run_callbacks(store);
        keep_budget(store);
    }
    uint64_t frame = store->frame;
    abi_end_turn(store);
    abi_unlock(&store->lock);
    return frame;
}

void ab_frame_done(ab_store *store, uint64_t frame) {
    if (!store) return;
    abi_lock(&store->lock);
    abi_free_retired(store, frame);
    abi_unlock(&store->lock);
}
