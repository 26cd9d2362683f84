/* Hot reload's public calls, and the post between its thread and ab_update. */
#include "reload.h"

#ifndef AB_WITH_HOT_RELOAD

ab_result ab_reload_connect(ab_store *store, const ab_reload_options *options) {
    (void)options;
    if (!store) return AB_ERROR_ARGUMENT;
    return ABI_FAIL(&store->host, AB_ERROR_UNSUPPORTED, "hot reload is not compiled in: define AB_WITH_HOT_RELOAD");
}

void ab_reload_disconnect(ab_store *store) { (void)store; }

ab_reload_state ab_reload_state_of(ab_store *store) {
    (void)store;
    return AB_RELOAD_OFF;
}

#else
#include <stdio.h>
#include <string.h>

void abi_post_batch(abi_reload *reload, abi_batch *batch) {
    abi_post *post = &reload->post;
    abi_lock(&reload->lock);
    *(post->last ? &post->last->next : &post->first) = batch;
    post->last = batch;
    post->bytes += batch->payload_bytes + batch->other_bytes;
    abi_unlock(&reload->lock);
}

void abi_post_errors(abi_reload *reload, abi_text errors) {
    abi_lock(&reload->lock);
    abi_text unread = reload->post.errors;
    reload->post.errors = errors;
    reload->post.has_errors = 1;
    abi_unlock(&reload->lock);
    abi_free(&reload->store->host, unread.bytes, unread.size);
}

void abi_post_state(abi_reload *reload, ab_reload_state state, const char *detail) {
    abi_lock(&reload->lock);
    reload->post.has_state = 1;
    reload->post.state = state;
    (void)snprintf(reload->post.detail, sizeof reload->post.detail, "%s", detail);
    abi_unlock(&reload->lock);
}

static void show_state(abi_reload *reload, ab_reload_state state, char *detail) {
    ab_store *store = reload->store;
    abi_mend_utf8(detail);
    if (state == reload->shown_state && strcmp(detail, reload->shown_detail) == 0) return;
    memcpy(reload->shown_detail, detail, sizeof reload->shown_detail);
    abi_lock(&store->lock);
    reload->shown_state = state;
    abi_unlock(&store->lock);
    abi_inform(&store->host, "hot reload: %s", detail);
    if (reload->options.on_state) reload->options.on_state(reload->options.user, state, detail);
}

static void tick(ab_store *store, abi_ticker *ticker) {
    abi_reload *reload = (abi_reload *)ticker;
    int resynchronise = 0;
    abi_lock(&reload->lock);
    abi_post post = reload->post;
    memset(&reload->post, 0, sizeof reload->post);
    reload->delivering = post.first != NULL;
    abi_unlock(&reload->lock);

    reload->ticking = 1;
    while (post.first) {
        abi_batch *batch = post.first;
        post.first = batch->next;
        if (!reload->ended) resynchronise |= abi_batch_apply(reload, batch);
        abi_batch_free(&store->host, batch);
    }
    if (post.last) {
        abi_lock(&reload->lock);
        reload->delivering = 0;
        reload->resynchronise |= resynchronise;
        abi_unlock(&reload->lock);
    }
    if (post.has_errors) {
        abi_free(&store->host, reload->build_errors.bytes, reload->build_errors.size);
        reload->build_errors = post.errors;
        reload->errors_changed = 1;
    }
    if (reload->errors_changed && !reload->ended) abi_show_errors(reload);
    if (post.has_state && !reload->ended) show_state(reload, post.state, post.detail);
    reload->ticking = 0;
    if (reload->ended) abi_reload_free(reload);
}

static void close_with_store(ab_store *store, abi_ticker *ticker) {
    (void)ticker;
    ab_reload_disconnect(store);
}

ab_result abi_reload_create(ab_store *store, const ab_reload_options *options, abi_reload **made) {
    ab_reload_options copy = *options;
    const char **strings[] = {&copy.file, &copy.address, &copy.token};
    size_t size = sizeof(abi_reload);
    for (int i = 0; i < 3; i++) size += *strings[i] ? strlen(*strings[i]) + 1 : 0;
    abi_reload *reload = abi_allocate(&store->host, size);
    if (!reload) return AB_ERROR_MEMORY;
    memset(reload, 0, sizeof *reload);
    if (!abi_mutex_create(&reload->lock)) {
        abi_free(&store->host, reload, size);
        return ABI_FAIL(&store->host, AB_ERROR_MEMORY, "ab_reload_connect: cannot create a lock");
    }
    char *next = (char *)(reload + 1);
    for (int i = 0; i < 3; i++) {
        if (!*strings[i]) continue;
        size_t length = strlen(*strings[i]) + 1;
        *strings[i] = memcpy(next, *strings[i], length);
        next += length;
    }
    if (copy.batch_limit == 0) copy.batch_limit = (uint64_t)1 << 30;
    if (copy.batch_limit > PTRDIFF_MAX) copy.batch_limit = PTRDIFF_MAX;
    reload->ticker.tick = tick;
    reload->ticker.close = close_with_store;
    reload->store = store;
    reload->options = copy;
    reload->size = size;
    reload->shown_state = AB_RELOAD_WAITING;
    *made = reload;
    return AB_OK;
}

void abi_reload_free(abi_reload *reload) {
    abi_host *host = &reload->store->host;
    while (reload->post.first) {
        abi_batch *batch = reload->post.first;
        reload->post.first = batch->next;
        abi_batch_free(host, batch);
    }
    abi_free(host, reload->post.errors.bytes, reload->post.errors.size);
    abi_free(host, reload->build_errors.bytes, reload->build_errors.size);
    abi_mutex_destroy(&reload->lock);
    abi_free(host, reload, reload->size);
}

/* The turn keeps connecting, disconnecting and ab_update apart. The thread never needs it. */
static abi_reload *take_turn(ab_store *store) {
    abi_lock(&store->lock);
    abi_take_turn(store);
    abi_reload *reload = store->reload;
    abi_unlock(&store->lock);
    return reload;
}

static void end_turn(ab_store *store, abi_reload *reload) {
    abi_lock(&store->lock);
    store->reload = reload;
    abi_end_turn(store);
    abi_unlock(&store->lock);
}

static ab_result start(ab_store *store, const ab_reload_options *options, abi_reload **started) {
    abi_reload *reload;
    if (store->closing) return ABI_FAIL(&store->host, AB_ERROR_CANCELLED, "the store is being destroyed");
    if (*started) return ABI_FAIL(&store->host, AB_ERROR_ARGUMENT, "ab_reload_connect: call ab_reload_disconnect first");
    ABI_TRY(abi_reload_create(store, options, &reload));
    if (!abi_thread_start(&reload->thread, abi_reload_run, reload)) {
        abi_reload_free(reload);
        return ABI_FAIL(&store->host, AB_ERROR_MEMORY, "ab_reload_connect: cannot start a thread");
    }
    abi_ticker_add(store, &reload->ticker);
    *started = reload;
    return AB_OK;
}

ab_result ab_reload_connect(ab_store *store, const ab_reload_options *options) {
    ab_reload_options given = {0};
    abi_endpoint endpoint;
    if (!store) return AB_ERROR_ARGUMENT;
    if (options) given = *options;
    if (!given.file && !(given.address && given.token)) given.file = "abuild-out/reload.txt";
    if (given.address && !abi_endpoint_parse(given.address, &endpoint)) {
        return ABI_FAIL(&store->host, AB_ERROR_ARGUMENT, "ab_reload_connect: \"%s\" is not HOST:PORT or [IPV6]:PORT",
                        given.address);
    }
    if (store->host.settings.public_key_count) {
        return ABI_FAIL(&store->host, AB_ERROR_SIGNATURE,
                        "ab_reload_connect: reloaded assets are not signed: create the store without public keys");
    }
    abi_reload *reload = take_turn(store);
    ab_result result = start(store, &given, &reload);
    end_turn(store, reload);
    return result;
}

void ab_reload_disconnect(ab_store *store) {
    if (!store) return;
    abi_reload *reload = take_turn(store);
    int ticking = reload && reload->ticking;
    if (reload) {
        abi_lock(&reload->lock);
        reload->stopping = 1;
        abi_unlock(&reload->lock);
        abi_thread_join(&reload->thread);
        abi_ticker_remove(store, &reload->ticker);
        reload->ended = 1;
    }
    end_turn(store, NULL);
    /* From inside a callback, it is left for tick to free. */
    if (reload && !ticking) abi_reload_free(reload);
}

ab_reload_state ab_reload_state_of(ab_store *store) {
    if (!store) return AB_RELOAD_OFF;
    abi_lock(&store->lock);
    ab_reload_state state = store->reload ? store->reload->shown_state : AB_RELOAD_OFF;
    abi_unlock(&store->lock);
    return state;
}
#endif
