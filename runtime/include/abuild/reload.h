/* Hot reload: takes each asset that `abuild watch` cooks into the running game.
 *
 * It is compiled in only with AB_WITH_HOT_RELOAD. Without that the library has no socket
 * code, and ab_reload_connect gives AB_ERROR_UNSUPPORTED. Include "abuild.h" for this
 * header. docs/hot-reload.md is the manual. */
#ifndef ABUILD_RELOAD_H
#define ABUILD_RELOAD_H

#ifndef ABUILD_H
#error "include abuild.h"
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum ab_reload_state {
    AB_RELOAD_OFF,      /* before ab_reload_connect, and after ab_reload_disconnect */
    AB_RELOAD_WAITING,  /* nobody answers, or the connection was lost: it keeps trying */
    AB_RELOAD_REFUSED,  /* a wrong token, platform or version of the protocol: it keeps trying */
    AB_RELOAD_CONNECTED /* and caught up with the last build */
} ab_reload_state;

typedef enum ab_change_kind {
    AB_CHANGE_ADDED,     /* no mount had the asset */
    AB_CHANGE_REPLACED,  /* it has new bytes or references */
    AB_CHANGE_DEPENDENT, /* it is loaded, and references a replaced asset at any depth */
    AB_CHANGE_REMOVED,   /* later loads do not find it; if it is loaded, it stays as it was */
    AB_CHANGE_REJECTED   /* the new asset failed a check, and the old one stays */
} ab_change_kind;

/* The strings last until the callback returns. */
typedef struct ab_change {
    ab_change_kind kind;
    ab_id id;
    ab_handle handle;   /* the one that it has had all along, or stale if it is not loaded */
    const char *name;   /* empty if it is not known */
    const char *type;
    const char *reason; /* why it was rejected, or else empty */
} ab_change;

/* Zero is the default for every field. The callbacks run inside ab_update, and may call
 * any function on the store but ab_refresh and ab_store_destroy. */
typedef struct ab_reload_options {
    /* The file in which watch leaves its address and token. It is read at every attempt,
     * so it need not exist yet. The default is "abuild-out/reload.txt". */
    const char *file;
    /* Each overrides the file's. With both, no file is read. */
    const char *address; /* "HOST:PORT" or "[IPV6]:PORT" */
    const char *token;
    /* Hears of each asset of a batch, once the whole batch is in place. */
    void (*on_change)(void *user, const ab_change *change);
    /* Hears the errors of the last build and of rejected assets, as lines of UTF-8,
     * whenever they change. The text is empty once all are mended. */
    void (*on_errors)(void *user, const char *text);
    /* detail is a line for a person, such as why the connection was refused. */
    void (*on_state)(void *user, ab_reload_state state, const char *detail);
    void *user;
    /* The most bytes that one batch may hold. The default is 1 GiB. */
    uint64_t batch_limit;
} ab_reload_options;

/* Starts a thread that connects, and connects again whenever it must, and returns at
 * once. Watch sends what differs from the mounts. options may be NULL, and is copied with
 * its strings. A store has one connection, so a second call is AB_ERROR_ARGUMENT. One with
 * public keys gives AB_ERROR_SIGNATURE, since what watch sends is not signed. */
ab_result ab_reload_connect(ab_store *store, const ab_reload_options *options);

/* Ends the connection, if there is one. What was reloaded stays. ab_store_destroy does
 * this too. */
void ab_reload_disconnect(ab_store *store);

/* The state as of the last ab_update. */
ab_reload_state ab_reload_state_of(ab_store *store);

#ifdef __cplusplus
}
#endif

#endif
