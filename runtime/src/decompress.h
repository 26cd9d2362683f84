/* Reads compressed entries, a chunk at a time and from any thread. */
#ifndef ABUILD_DECOMPRESS_H
#define ABUILD_DECOMPRESS_H

#include "copies.h"
#include "row.h"

/* What decompression keeps between entries. */
typedef struct abi_decoders {
    abi_mutex lock;           /* a leaf, for idle */
    struct abi_decoder *idle; /* the contexts of zstd that no thread is using */
    abi_copies copies;
} abi_decoders;

void abi_free_idle_decoders(abi_decoders *decoders, abi_host *host);

/* The size of a table of chunks, from its first ABI_TABLE_HEADER bytes. */
enum { ABI_TABLE_HEADER = 16 };
uint64_t abi_table_size(const uint8_t *table);

/* Checks that a compressed entry can be read, before its size or its table is trusted.
 * table must have the whole table, or else the whole entry. */
ab_result abi_check_chunks(const abi_row *row, const uint8_t *table);

uint32_t abi_chunk_size(const uint8_t *table);

/* Where chunk i starts in the entry, which is where chunk i-1 ends. */
uint64_t abi_chunk_start(const uint8_t *table, uint32_t i);

/* Decompresses the chunks from first up to end. stored is where the first starts. */
ab_result abi_decompress_chunks(abi_decoders *decoders, const abi_row *row, const uint8_t *table, uint32_t first,
                                uint32_t end, const uint8_t *stored, uint8_t *out);

ab_result abi_decompress(abi_decoders *decoders, const abi_row *row, const uint8_t *stored, uint8_t *out);

#endif
