/* Requests, and the threads or jobs that serve them. The store's lock guards all of it,
 * and every function here may drop it for a time. */
#ifndef ABUILD_QUEUE_H
#define ABUILD_QUEUE_H

#include "table.h"

typedef enum abi_stage {
    ABI_QUEUED,
    ABI_RUNNING,
    ABI_SERVED, /* all but the load hooks, which are for the game's thread */
    ABI_SETTLED
} abi_stage;

/* A request never moves. It is used again once it has ended and has no users. */
typedef struct abi_request {
    ab_request name;
    ab_request_options options;
    ab_id id;
    ab_range range;
    void *buffer;
    int is_range, ended;
    uint32_t users; /* threads that keep it across the lock, and the list of callbacks */
    abi_stage stage;
    uint32_t place; /* in the heap, while it is queued */
    uint64_t sequence;
    ab_result result;
    abi_record *record; /* pinned, until the request ends */
    ab_handle handle;
    struct abi_request *next; /* among the callbacks, or the free */
    char error[512];
} abi_request;

typedef struct abi_worker {
    struct abi_worker *next;
    abi_thread thread;
} abi_worker;

/* It starts as zeros, but for work. */
typedef struct abi_queue {
    abi_request **all;
    abi_request **heap; /* in the same allocation; the most urgent first */
    uint32_t count, capacity, queued;
    abi_request *free, *first_callback, *last_callback;
    uint64_t sequence;
    abi_condition work;
    abi_worker *workers;
    uint32_t worker_count, idle;
    uint64_t jobs; /* that the game has been given, and has not run */
} abi_queue;

/* Queues a copy of model. The request may have ended when this returns. */
ab_result abi_enqueue(ab_store *store, const abi_request *model, ab_request *name);

/* Returns NULL for a request that has ended. */
abi_request *abi_request_named(const abi_queue *queue, ab_request name);

void abi_dequeue(abi_queue *queue, abi_request *request);
void abi_reorder(abi_queue *queue, abi_request *request);

/* The caller must be one of the request's users, and abi_leave ends that. */
void abi_end_request(ab_store *store, abi_request *request);
void abi_leave(ab_store *store, abi_request *request);

/* Does the work of a queued request. */
void abi_serve(ab_store *store, abi_request *request);

/* These need the turn. */
void abi_run_callbacks(ab_store *store);
void abi_cancel_all(ab_store *store);

/* Waits for the jobs and threads of a store that is closing, and frees the requests. */
void abi_queue_close(ab_store *store);

#endif
