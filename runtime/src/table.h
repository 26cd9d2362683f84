/* The assets that are loaded or loading, by handle and by ID, and walks along their
 * eager references. The store's lock guards all of it. */
#ifndef ABUILD_TABLE_H
#define ABUILD_TABLE_H

#include "payload.h"

/* In order of progress. A record's eager references are loaded once it is. */
typedef enum abi_state {
    ABI_FREE,
    ABI_FOUND,   /* it has a row */
    ABI_READING, /* one thread is making its payload */
    ABI_READ,
    ABI_LOADED, /* so is all that it references eagerly, and its handle works */
    ABI_READY,  /* and all their load hooks have run */
    ABI_DOOMED  /* no load finds it, but its handle works for the unload hooks */
} abi_state;

/* A record never moves. */
typedef struct abi_record {
    abi_row row;
    abi_payload payload;
    const ab_hooks *hooks; /* of its type, or NULL */
    void *data;            /* the hooks' */
    uint64_t holds;        /* the game's */
    uint64_t used;         /* the store's clock when it was last let go */
    uint32_t pins;         /* the runtime's own holds */
    ab_handle handle;      /* its generation is never 0 in a live record */
    abi_state state;
    uint8_t hooking, hooked;
    uint8_t given;                /* a load has returned it */
    uint8_t outdated, stirred;    /* for the swap that is under way */
    uint8_t taken_back;           /* its load hook refused that swap */
    struct abi_retired *replaced; /* by that swap */
    struct abi_record *next;      /* in its bucket, or in the free list */

    /* A walk keeps its state here, so it needs no stack and no allocation. */
    uint32_t slot;
    uint64_t seen;
    struct abi_record *parent, *walked, *sorted;
} abi_record;

enum { ABI_PAGE_RECORDS = 64 };

/* It starts as zeros. */
typedef struct abi_table {
    abi_record **pages;
    abi_record **buckets; /* in the same allocation */
    abi_record *free;
    uint32_t count;    /* of records, free ones included */
    uint32_t capacity; /* of buckets, and of the records that pages has room for */
    uint64_t size;     /* of all payloads, less what was dropped */
    uint64_t walks;
    struct abi_room *spare; /* for lists */
} abi_table;

static inline abi_record *abi_record_at(const abi_table *table, uint32_t index) {
    return &table->pages[index / ABI_PAGE_RECORDS][index % ABI_PAGE_RECORDS];
}

static inline int abi_is_live(const abi_record *record) { return record->state != ABI_FREE && record->state != ABI_DOOMED; }

/* Takes over row, unless it fails and returns NULL. */
abi_record *abi_table_add(abi_table *table, abi_host *host, const abi_row *row);

/* Makes a record's handle stale. Its row and payload are then the caller's to free,
 * after which the record is recycled. */
void abi_table_remove(abi_table *table, abi_record *record);
void abi_table_recycle(abi_table *table, abi_record *record);
void abi_table_free(abi_table *table, abi_host *host);

/* These return NULL where there is none. */
abi_record *abi_table_find(const abi_table *table, ab_id id);
abi_record *abi_table_find_doomed(const abi_table *table, ab_id id);
abi_record *abi_table_get(const abi_table *table, ab_handle handle); /* in any state */
abi_record *abi_table_loaded(const abi_table *table, ab_handle handle);

/* Gives the ID in a slot, and returns whether the reference is eager. */
int abi_is_eager(const abi_row *row, uint32_t slot, ab_id *id);

/* Lists records through walked, each after its references. It is good until the lock
 * is dropped. */
typedef struct abi_walk {
    abi_table *table;
    uint64_t stamp;  /* what seen is in each record that it has reached */
    abi_state below; /* it passes over the records that have come so far */
    abi_record *first, *last;
    uint32_t count;
    int missing; /* whether a reference has no record */
} abi_walk;

abi_walk abi_walk_start(abi_table *table, abi_state below);
void abi_walk_from(abi_walk *walk, abi_record *record);

/* Empties the list, but still passes over what it held. */
void abi_walk_forget(abi_walk *walk);

/* Handles, which unlike a walk outlast the lock. It starts as zeros, and its memory
 * goes back to the table for the next. */
typedef struct abi_list {
    uint32_t count;
    struct abi_room *room;
    ab_handle few[16];
} abi_list;

ab_handle *abi_list_items(abi_list *list);
ab_result abi_list_reserve(abi_list *list, abi_table *table, abi_host *host, uint64_t count);
ab_result abi_list_of_walk(abi_list *list, const abi_walk *walk, abi_host *host);
void abi_list_free(abi_list *list, abi_table *table);
void abi_free_spare_rooms(abi_table *table, abi_host *host);

#endif
