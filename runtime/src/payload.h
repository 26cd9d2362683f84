/* Turns an entry into bytes that are aligned, decompressed and checked. */
#ifndef ABUILD_PAYLOAD_H
#define ABUILD_PAYLOAD_H

#include "pak.h"

/* What decompression keeps between entries. It starts as zeros. */
typedef struct abi_decoder {
    void *zstd;
} abi_decoder;

typedef struct abi_payload {
    const uint8_t *bytes;
    size_t size;
    void *owned;    /* the copy that bytes points at, if it is not in place */
    uint32_t magic; /* of its built-in or registered type, or 0 */
} abi_payload;

/* type is NULL for an entry of plain bytes. */
ab_result abi_payload_read(abi_decoder *decoder, const abi_row *row, const ab_asset_type *type, abi_payload *payload);
void abi_payload_free(abi_host *host, abi_payload *payload);

/* Names a field that disagrees with the size of an array, or returns NULL. The
 * asset must have passed its schema's validator. */
const char *abi_size_fault(uint32_t magic, const void *root);

/* Checks that a compressed entry can be read, before its size is trusted. */
ab_result abi_check_chunks(const abi_row *row);
ab_result abi_decompress(abi_decoder *decoder, const abi_row *row, uint8_t *out);
void abi_decoder_free(abi_decoder *decoder);

#endif
