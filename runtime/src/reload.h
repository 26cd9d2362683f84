/* Hot reload's two halves. A thread of its own speaks docs/hot-reload-protocol.md, checks
 * what arrives and posts it; ab_update takes the post and swaps it in. */
#ifndef ABUILD_RELOAD_INTERNAL_H
#define ABUILD_RELOAD_INTERNAL_H

#include "socket.h"
#include "store.h"

enum {
    ABI_PROTOCOL_VERSION = 1,
    ABI_WIRE_HELLO = 1,
    ABI_WIRE_HAVE,
    ABI_WIRE_READY,
    ABI_WIRE_WELCOME = 16,
    ABI_WIRE_REFUSED,
    ABI_WIRE_ASSET,
    ABI_WIRE_DATA,
    ABI_WIRE_REMOVE,
    ABI_WIRE_COMMIT,
    ABI_WIRE_CANCEL,
    ABI_WIRE_ERRORS
};

/* One line for a person. */
typedef char abi_line[400];

typedef struct abi_text {
    char *bytes; /* ends with a zero; NULL if it is empty */
    size_t size; /* of the allocation */
} abi_text;

/* A new version of an asset, or its removal. */
typedef struct abi_arrival {
    struct abi_arrival *next;
    ab_id id;
    abi_row row; /* zeros for a removal, and for an asset that was rejected as it came */
    abi_row old; /* what the ID found before the batch, or zeros */
    int removal, announced;
    int may_pass_later; /* it was rejected for want of something else */
    abi_line rejection; /* empty unless it was rejected */
    size_t size;        /* of this allocation */
    const char *type;   /* after the name */
    char name[];
} abi_arrival;

typedef struct abi_batch {
    struct abi_batch *next;
    abi_arrival *first, *last;
    size_t count;
    uint64_t payload_bytes, other_bytes;
    int opens_connection, caught_up;
    /* One allocation, made by abi_batch_seal so that ab_update need not. */
    ab_id *ids;
    abi_overlay_edit *edits;
    abi_arrival **slots;
    size_t slot_count;
} abi_batch;

/* The first few rejected assets, which the game is shown until they are mended. */
typedef struct abi_rejections {
    struct {
        ab_id id;
        int may_pass_later;
        int inherited; /* from an earlier connection, and void unless this one repeats it */
        abi_line line;
    } listed[20];
    size_t count;
    int more;
} abi_rejections;

/* What the thread has for the next ab_update. The newest errors and state replace others. */
typedef struct abi_post {
    abi_batch *first, *last;
    uint64_t bytes;
    int has_errors, has_state;
    abi_text errors;
    ab_reload_state state;
    abi_line detail;
} abi_post;

typedef struct abi_reload {
    abi_ticker ticker;
    ab_store *store;
    ab_reload_options options; /* its strings follow this struct */
    size_t size;
    abi_thread thread;

    abi_mutex lock; /* a leaf, over these four */
    abi_post post;
    int delivering; /* batches have left the post, and are not yet in the overlay */
    int stopping, resynchronise;

    /* These belong to whoever has the store's turn. */
    int ticking, ended, errors_changed;
    abi_text build_errors;
    abi_rejections rejections;
    uint64_t shown_errors; /* a hash, 0 for none */
    abi_line shown_detail;
    ab_reload_state shown_state; /* written under the store's lock too */
} abi_reload;

/* reload.c. A reload that is only created has no thread, and no part in ab_update. */
ab_result abi_reload_create(ab_store *store, const ab_reload_options *options, abi_reload **reload);
void abi_reload_free(abi_reload *reload);
void abi_post_batch(abi_reload *reload, abi_batch *batch);
void abi_post_errors(abi_reload *reload, abi_text errors);
void abi_post_state(abi_reload *reload, ab_reload_state state, const char *detail);

/* reload_session.c: the thread. */
void abi_reload_run(void *reload);

/* reload_greet.c and reload_receive.c: the messages to watch, and from it. Their functions
 * return NULL, or else why the connection must end. */
typedef struct abi_greeting {
    ab_store *store;
    abi_socket *link;
    struct abi_greeted *first, *last; /* the mounts, as HELLO numbered them */
    uint32_t count;
} abi_greeting;

const char *abi_send_hello(abi_greeting *greeting, const char *token);
const char *abi_send_inventory(const abi_greeting *greeting);
void abi_greeting_close(abi_greeting *greeting);

typedef struct abi_receiver {
    abi_reload *reload;
    const char *(*read)(void *user, void *bytes, size_t size);
    void *user;
    abi_batch *batch; /* the one under way, if any */
    int welcomed, refused, committed, caught_up;
    abi_line fault;
} abi_receiver;

const char *abi_receive(abi_receiver *receiver); /* one message, with an asset's payload */
void abi_receiver_close(abi_receiver *receiver);

/* reload_batch.c */
extern const char abi_out_of_memory[];
abi_batch *abi_batch_create(abi_host *host);
void abi_batch_free(abi_host *host, abi_batch *batch);
abi_arrival *abi_batch_add(abi_host *host, abi_batch *batch, ab_id id, const char *name, size_t name_size,
                           const char *type, size_t type_size);
/* Returns NULL, or why it cannot be. */
const char *abi_batch_seal(abi_host *host, abi_batch *batch);
abi_arrival *abi_batch_find(const abi_batch *batch, ab_id id);
/* Rejects an arrival whose bytes fail a check. It fails only for want of memory. */
ab_result abi_arrival_check(ab_store *store, abi_arrival *arrival);
/* The words follow the asset's name. */
void abi_arrival_reject(abi_arrival *arrival, const char *format, ...) ABI_PRINTF(2);

/* reload_apply.c and reload_errors.c, with the turn. The first two return whether to ask
 * watch again for all that differs. */
int abi_batch_apply(abi_reload *reload, abi_batch *batch);
int abi_rejections_update(abi_reload *reload, const abi_batch *batch);
void abi_show_errors(abi_reload *reload);

/* Writes '?' over each byte that is no part of well-formed UTF-8. */
void abi_mend_utf8(char *text);

#endif
