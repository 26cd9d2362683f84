/* What reading one range saves for the next. A sound that is streamed reads a little of
 * a chunk at a time, and would otherwise decompress and check it again for each. */
#ifndef ABUILD_RANGE_H
#define ABUILD_RANGE_H

#include "row.h"

/* Names stored bytes without holding their mount, whose address may be used again
 * once the mounts have changed. */
typedef struct abi_stored_key {
    const abi_mount *mount;
    uint64_t mount_changes, offset, size;
    uint8_t checksum[16];
} abi_stored_key;

typedef struct abi_chunk {
    abi_stored_key key;
    uint32_t number;
    uint8_t *bytes;
    size_t size;
    uint64_t used;
    int busy; /* one thread has it, outside the lock */
} abi_chunk;

/* It starts as zeros, and the store's lock guards it. */
typedef struct abi_chunks {
    abi_chunk recent[16];
    abi_stored_key verified[32];
    uint64_t clock, verifications;
} abi_chunks;

/* Frees those that no thread is using. */
void abi_free_chunks(abi_chunks *chunks, abi_host *host);

/* Copies a range of a row's plain bytes. Call this without the lock. */
ab_result abi_read_range(ab_store *store, const abi_row *row, ab_range range, uint8_t *out);

#endif
