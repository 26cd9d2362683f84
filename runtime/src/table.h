/* The loaded assets, by handle and by ID. */
#ifndef ABUILD_TABLE_H
#define ABUILD_TABLE_H

#include "payload.h"

#define ABI_NOWHERE UINT32_MAX

typedef struct abi_record {
    abi_row row;
    abi_payload payload; /* its bytes are NULL while the record is free */
    uint64_t holds;
    uint32_t generation; /* never 0 in a live record */
    uint32_t next;       /* in its bucket, or in the free list */
    uint32_t walk;       /* the next in a walk's list, so that no walk allocates */
    int reached;         /* by the collector */
} abi_record;

/* It starts as zeros. Adding may move the records, so keep indices across it. */
typedef struct abi_table {
    abi_record *records;
    uint32_t *buckets; /* as many as records, in the same allocation */
    uint32_t capacity, free;
} abi_table;

/* Takes over payload, unless it fails. */
ab_result abi_table_add(abi_table *table, abi_host *host, const abi_row *row, abi_payload payload, uint32_t *index);
void abi_table_remove(abi_table *table, abi_host *host, uint32_t index);
void abi_table_free(abi_table *table, abi_host *host);

/* Returns an index, or ABI_NOWHERE. */
uint32_t abi_table_find(const abi_table *table, ab_id id);

/* Returns a stale handle for ABI_NOWHERE. */
ab_handle abi_table_handle(const abi_table *table, uint32_t index);

/* Returns NULL for a stale handle. */
abi_record *abi_table_get(const abi_table *table, ab_handle handle);

#endif
