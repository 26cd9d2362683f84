/* The life of a request: served on any thread, and then settled and ended on the game's. */
#include <stdio.h>

#include "lifetime.h"

static void fail(abi_request *request, ab_result result, const char *error) {
    request->result = result;
    request->handle = (ab_handle){0, 0};
    (void)snprintf(request->error, sizeof request->error, "%.*s", (int)sizeof request->error - 1, error);
}

static void list_callback(abi_queue *queue, abi_request *request) {
    request->users++;
    request->next = NULL;
    *(queue->last_callback ? &queue->last_callback->next : &queue->first_callback) = request;
    queue->last_callback = request;
}

void abi_serve(ab_store *store, abi_request *request) {
    abi_record *record = NULL;
    abi_error caught;
    ab_result result;
    abi_dequeue(&store->queue, request);
    request->stage = ABI_RUNNING;
    request->users++;
    abi_catch(&store->host, &caught);
    if (request->is_range) {
        abi_unlock(&store->lock);
        result = ab_read_range(store, request->id, request->range, request->buffer);
        abi_lock(&store->lock);
    } else if ((result = abi_fetch(store, request->id, &request->ended, &record)) != AB_OK) {
        record = NULL;
    }
    abi_uncatch(&store->host, &caught);
    request->stage = ABI_SERVED;
    if (request->ended) {
        if (record) abi_unpin(store, record);
    } else {
        request->record = record;
        if (record) request->handle = record->handle;
        if (result != AB_OK) fail(request, result, caught.text);
        if (request->options.on_done) list_callback(&store->queue, request);
    }
    abi_signal_change(store);
    abi_leave(store, request);
}

/* Runs the load hooks, during which the request may be ended or settled by others. */
static void settle(ab_store *store, abi_request *request) {
    abi_record *record = request->record;
    if (request->stage != ABI_SERVED || !record) return;
    record->pins++;
    ab_result result = abi_run_load_hooks(store, record);
    abi_unpin(store, record);
    if (result != AB_OK && request->stage == ABI_SERVED && !request->ended) {
        fail(request, result, abi_last_error(&store->host));
        abi_unpin(store, record);
        request->record = NULL;
    }
    request->stage = ABI_SETTLED;
    if (result != AB_OK) abi_sweep(store, ABI_READY);
}

static void hand_over(ab_store *store, abi_request *request) {
    if (request->record) request->record->holds++;
    abi_end_request(store, request);
}

static void call_back(ab_store *store, const abi_request *request) {
    ab_completion completion = {request->name, request->id, request->result, request->handle, request->error};
    abi_unlock(&store->lock);
    request->options.on_done(request->options.user, &completion);
    abi_lock(&store->lock);
}

/* Those that finish meanwhile wait for the next frame, so that this one ends. */
void abi_run_callbacks(ab_store *store) {
    abi_request *request = store->queue.first_callback;
    store->queue.first_callback = store->queue.last_callback = NULL;
    while (request) {
        abi_request *next = request->next;
        settle(store, request);
        if (!request->ended) {
            hand_over(store, request);
            call_back(store, request);
        }
        abi_leave(store, request);
        request = next;
    }
}

static void cancel(ab_store *store, abi_request *request) {
    fail(request, AB_ERROR_CANCELLED, "the request was cancelled");
    abi_end_request(store, request);
    while (request->is_range && request->stage == ABI_RUNNING) abi_sleep(store);
}

void abi_cancel_all(ab_store *store) {
    for (uint32_t i = 0; i < store->queue.count; i++) {
        abi_request *request = store->queue.all[i];
        if (request->ended) continue;
        request->users++;
        cancel(store, request);
        if (request->options.on_done) call_back(store, request);
        abi_leave(store, request);
    }
}

ab_result ab_cancel(ab_store *store, ab_request request) {
    if (!store) return AB_ERROR_ARGUMENT;
    abi_lock(&store->lock);
    abi_request *found = abi_request_named(&store->queue, request);
    if (found) {
        found->users++;
        cancel(store, found);
        abi_leave(store, found);
    }
    abi_unlock(&store->lock);
    return found ? AB_OK : AB_ERROR_NOT_FOUND;
}

ab_result ab_prioritize(ab_store *store, ab_request request, int priority) {
    if (!store) return AB_ERROR_ARGUMENT;
    abi_lock(&store->lock);
    abi_request *found = abi_request_named(&store->queue, request);
    if (found && found->stage == ABI_QUEUED) {
        found->options.priority = priority;
        abi_reorder(&store->queue, found);
    }
    abi_unlock(&store->lock);
    return found ? AB_OK : AB_ERROR_NOT_FOUND;
}

static ab_result take_result(ab_store *store, abi_request *request, int wait, ab_handle *handle) {
    if (wait && request->stage == ABI_QUEUED) abi_serve(store, request);
    while (wait && request->stage == ABI_RUNNING && !request->ended) abi_sleep(store);
    if (request->stage < ABI_SERVED && !request->ended) return AB_ERROR_PENDING;
    settle(store, request);
    if (!request->options.on_done) {
        if (request->ended && request->result == AB_OK) {
            return ABI_FAIL(&store->host, AB_ERROR_ARGUMENT, "another call has taken the result of the request");
        }
        if (!request->ended) hand_over(store, request);
    }
    if (request->result != AB_OK) abi_rethrow(&store->host, request->error);
    if (handle) *handle = request->handle;
    return request->result;
}

static ab_result poll_or_wait(ab_store *store, const char *caller, ab_request name, int wait, ab_handle *handle) {
    ab_result result;
    if (handle) *handle = (ab_handle){0, 0};
    if (!store) return AB_ERROR_ARGUMENT;
    abi_lock(&store->lock);
    abi_request *request = abi_request_named(&store->queue, name);
    if (!request) {
        result = ABI_FAIL(&store->host, AB_ERROR_ARGUMENT, "%s: the request has ended", caller);
    } else if (!handle && !request->is_range && !request->options.on_done) {
        result = ABI_FAIL(&store->host, AB_ERROR_ARGUMENT, "%s: handle is NULL", caller);
    } else {
        request->users++;
        result = take_result(store, request, wait, handle);
        abi_leave(store, request);
    }
    abi_unlock(&store->lock);
    return result;
}

ab_result ab_poll(ab_store *store, ab_request request, ab_handle *handle) {
    return poll_or_wait(store, __func__, request, 0, handle);
}

ab_result ab_wait(ab_store *store, ab_request request, ab_handle *handle) {
    return poll_or_wait(store, __func__, request, 1, handle);
}

static ab_result start(ab_store *store, abi_request *model, const ab_request_options *options, ab_request *request) {
    if (options) model->options = *options;
    if (!request && !model->options.on_done) {
        return ABI_FAIL(&store->host, AB_ERROR_ARGUMENT, "request is NULL, and there is no callback to take the result");
    }
    abi_lock(&store->lock);
    ab_result result = abi_enqueue(store, model, request);
    abi_unlock(&store->lock);
    return result;
}

ab_result ab_load_async(ab_store *store, ab_id id, const ab_request_options *options, ab_request *request) {
    abi_request model = {.id = id};
    if (request) *request = (ab_request){0, 0};
    return store ? start(store, &model, options, request) : AB_ERROR_ARGUMENT;
}

ab_result ab_read_range_async(ab_store *store, ab_id id, ab_range range, void *buffer,
                              const ab_request_options *options, ab_request *request) {
    abi_request model = {.id = id, .range = range, .buffer = buffer, .is_range = 1};
    if (request) *request = (ab_request){0, 0};
    if (range.size) ABI_NEED(store, buffer);
    return store ? start(store, &model, options, request) : AB_ERROR_ARGUMENT;
}
