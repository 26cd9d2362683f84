/* Turns an entry into bytes that are aligned, decompressed and checked. All of this is
 * called without the store's lock. */
#ifndef ABUILD_PAYLOAD_H
#define ABUILD_PAYLOAD_H

#include "decompress.h"

typedef struct abi_payload {
    const uint8_t *bytes;
    size_t size;
    void *owned;       /* the copy that bytes points at, if it is not in the window */
    abi_block *block;  /* where that lies, if it is not the allocator's */
    abi_window window; /* open while bytes is in it */
    uint32_t magic;    /* of its built-in or registered type, or 0 */
    uint32_t dropped;  /* the bytes of its temporary section that were given back */
} abi_payload;

/* type is NULL for an entry of plain bytes. On failure the payload is zeros. */
ab_result abi_payload_read(abi_decoders *decoders, const abi_row *row, const ab_asset_type *type, abi_payload *payload);
void abi_payload_free(abi_host *host, abi_payload *payload);

/* Checks the whole of a row's stored bytes against its checksum, if it has one. */
ab_result abi_verify(const abi_row *row, const abi_window *stored);

static inline const void *abi_root_of(const abi_payload *payload) {
    return payload->magic ? payload->bytes + sizeof(ab_asset_header) : NULL;
}

static inline uint64_t abi_payload_weight(const abi_payload *payload) { return payload->size - payload->dropped; }

static inline int abi_is_mapped(const abi_payload *payload) { return !payload->owned && payload->window.backing == ABI_MAPPED; }

/* Names a field that disagrees with the size of an array, or returns NULL. The
 * asset must have passed its schema's validator. */
const char *abi_size_fault(uint32_t magic, const void *root);

#endif
