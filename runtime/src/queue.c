/* Where requests are kept, the order in which they start, and who runs them. */
#include "lifetime.h"

enum { DEFAULT_THREADS = 2, FIRST_CAPACITY = 64 };

static int is_before(const abi_request *a, const abi_request *b) {
    return a->options.priority != b->options.priority ? a->options.priority > b->options.priority : a->sequence < b->sequence;
}

static void place(abi_queue *queue, abi_request *request, uint32_t at) {
    queue->heap[at] = request;
    request->place = at;
}

void abi_reorder(abi_queue *queue, abi_request *request) {
    abi_request **heap = queue->heap;
    uint32_t at = request->place;
    for (; at > 0 && is_before(request, heap[(at - 1) / 2]); at = (at - 1) / 2) place(queue, heap[(at - 1) / 2], at);
    for (uint32_t child; (child = 2 * at + 1) < queue->queued; at = child) {
        if (child + 1 < queue->queued && is_before(heap[child + 1], heap[child])) child++;
        if (!is_before(heap[child], request)) break;
        place(queue, heap[child], at);
    }
    place(queue, request, at);
}

void abi_dequeue(abi_queue *queue, abi_request *request) {
    abi_request *last = queue->heap[--queue->queued];
    if (last == request) return;
    last->place = request->place;
    abi_reorder(queue, last);
}

static uint64_t arrays_size(uint32_t capacity) { return 2 * (uint64_t)capacity * sizeof(void *); }

static ab_result grow(abi_queue *queue, abi_host *host) {
    if (queue->capacity > UINT32_MAX / 4) return ABI_FAIL(host, AB_ERROR_MEMORY, "too many requests are under way");
    uint32_t capacity = queue->capacity ? 2 * queue->capacity : FIRST_CAPACITY;
    abi_request **all = abi_allocate(host, arrays_size(capacity));
    if (!all) return AB_ERROR_MEMORY;
    for (uint32_t i = 0; i < queue->count; i++) all[i] = queue->all[i];
    for (uint32_t i = 0; i < queue->queued; i++) all[capacity + i] = queue->heap[i];
    abi_free(host, queue->all, (size_t)arrays_size(queue->capacity));
    queue->all = all;
    queue->heap = all + capacity;
    queue->capacity = capacity;
    return AB_OK;
}

static ab_result add_free_request(abi_queue *queue, abi_host *host) {
    if (queue->count == queue->capacity) ABI_TRY(grow(queue, host));
    abi_request *request = abi_allocate(host, sizeof *request);
    if (!request) return AB_ERROR_MEMORY;
    request->name = (ab_request){queue->count, 1};
    request->ended = 1;
    request->next = NULL;
    queue->free = queue->all[queue->count++] = request;
    return AB_OK;
}

abi_request *abi_request_named(const abi_queue *queue, ab_request name) {
    abi_request *request = name.index < queue->count ? queue->all[name.index] : NULL;
    return request && !request->ended && request->name.generation == name.generation ? request : NULL;
}

void abi_end_request(ab_store *store, abi_request *request) {
    if (request->stage == ABI_QUEUED) {
        abi_dequeue(&store->queue, request);
        request->stage = ABI_SETTLED;
    }
    if (request->record) abi_unpin(store, request->record);
    request->record = NULL;
    request->ended = 1;
    abi_signal_change(store);
}

/* As with handles, one that has used up its generations is left out. */
void abi_leave(ab_store *store, abi_request *request) {
    if (--request->users > 0 || !request->ended || ++request->name.generation == 0) return;
    request->next = store->queue.free;
    store->queue.free = request;
}

/* A job is not tied to a request: it takes whichever is the most urgent by then. */
static void run_job(void *job) {
    ab_store *store = job;
    abi_lock(&store->lock);
    if (store->queue.queued) abi_serve(store, store->queue.heap[0]);
    store->queue.jobs--;
    abi_signal_change(store);
    abi_unlock(&store->lock);
}

static void run_worker(void *argument) {
    ab_store *store = argument;
    abi_queue *queue = &store->queue;
    abi_lock(&store->lock);
    while (!store->closing) {
        if (queue->queued) {
            queue->idle--;
            abi_serve(store, queue->heap[0]);
            queue->idle++;
        } else {
            abi_await(&queue->work, &store->lock);
        }
    }
    abi_unlock(&store->lock);
}

/* Threads start as they are needed, so a game that only blocks has none. */
static ab_result find_worker(ab_store *store) {
    abi_queue *queue = &store->queue;
    uint32_t most = store->host.settings.thread_count ? store->host.settings.thread_count : DEFAULT_THREADS;
    if (queue->idle > queue->queued || queue->worker_count >= most) return AB_OK;
    abi_worker *worker = abi_allocate(&store->host, sizeof *worker);
    if (!worker) return AB_ERROR_MEMORY;
    if (!abi_thread_start(&worker->thread, run_worker, store)) {
        abi_free(&store->host, worker, sizeof *worker);
        return queue->workers ? AB_OK : ABI_FAIL(&store->host, AB_ERROR_MEMORY, "cannot start a thread: give the store a submit hook");
    }
    worker->next = queue->workers;
    queue->workers = worker;
    queue->worker_count++;
    queue->idle++;
    return AB_OK;
}

ab_result abi_enqueue(ab_store *store, const abi_request *model, ab_request *name) {
    const ab_settings *settings = &store->host.settings;
    abi_queue *queue = &store->queue;
    if (store->closing) return ABI_FAIL(&store->host, AB_ERROR_CANCELLED, "the store is being destroyed");
    if (!queue->free) ABI_TRY(add_free_request(queue, &store->host));
    if (!settings->submit) ABI_TRY(find_worker(store));
    abi_request *request = queue->free;
    ab_request own_name = request->name;
    queue->free = request->next;
    *request = *model;
    request->name = own_name;
    request->sequence = queue->sequence++;
    request->place = queue->queued++;
    abi_reorder(queue, request);
    if (name) *name = own_name;
    if (!settings->submit) {
        abi_wake_one(&queue->work);
        return AB_OK;
    }
    queue->jobs++;
    abi_unlock(&store->lock);
    settings->submit(settings->user, run_job, store);
    abi_lock(&store->lock);
    return AB_OK;
}

void abi_queue_close(ab_store *store) {
    abi_queue *queue = &store->queue;
    while (queue->jobs) abi_sleep(store);
    abi_wake_all(&queue->work);
    while (queue->workers) {
        abi_worker *worker = queue->workers;
        queue->workers = worker->next;
        abi_unlock(&store->lock);
        abi_thread_join(&worker->thread);
        abi_lock(&store->lock);
        abi_free(&store->host, worker, sizeof *worker);
    }
    for (uint32_t i = 0; i < queue->count; i++) abi_free(&store->host, queue->all[i], sizeof(abi_request));
    abi_free(&store->host, queue->all, (size_t)arrays_size(queue->capacity));
    queue->count = 0;
}
