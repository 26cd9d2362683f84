#include "decompress.h"

#include "bytes.h"

#ifdef AB_WITH_ZSTD
#define ZSTD_STATIC_LINKING_ONLY /* for a context in the game's memory */
#include <zstd.h>
#endif
#ifdef AB_WITH_LZ4
#include <lz4.h>
#endif

enum {
    TABLE_MAGIC = 0x184d2a50,
    MIN_CHUNK = 4 << 10,
    MAX_CHUNK = 4 << 20,
    MAX_GROWTH = 64,
    LZ4_BLOCK_AT = 11, /* after the frame's header and the block's length */
    LZ4_OVERHEAD = 15
};

static uint32_t chunk_count(const uint8_t *table) { return abi_le32(table + 12); }

uint32_t abi_chunk_size(const uint8_t *table) { return abi_le32(table + 8); }

uint64_t abi_table_size(const uint8_t *table) { return ABI_TABLE_HEADER + 8 * (uint64_t)chunk_count(table); }

uint64_t abi_chunk_start(const uint8_t *table, uint32_t i) {
    return i ? abi_le64(table + ABI_TABLE_HEADER + 8 * (size_t)(i - 1)) : abi_table_size(table);
}

static int table_is_sound(const abi_row *row, const uint8_t *table) {
    if (row->stored_size < ABI_TABLE_HEADER || abi_le32(table) != TABLE_MAGIC) return 0;
    uint32_t size = abi_chunk_size(table), count = chunk_count(table);
    if (size < MIN_CHUNK || size > MAX_CHUNK || (size & (size - 1)) != 0) return 0;
    if (count != row->entry.size / size + (row->entry.size % size != 0)) return 0;
    if (abi_table_size(table) > row->stored_size || abi_le32(table + 4) != abi_table_size(table) - 8) return 0;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t start = abi_chunk_start(table, i), end = abi_chunk_start(table, i + 1);
        if (end <= start || end - start > size + MAX_GROWTH) return 0;
    }
    return abi_chunk_start(table, count) == row->stored_size;
}

ab_result abi_check_chunks(const abi_row *row, const uint8_t *table) {
#ifndef AB_WITH_ZSTD
    if (row->compression == ABI_ZSTD) {
        return ABI_ROW_FAIL(row, AB_ERROR_UNSUPPORTED, "is compressed with zstd: build the runtime with AB_WITH_ZSTD");
    }
#endif
#ifndef AB_WITH_LZ4
    if (row->compression == ABI_LZ4) {
        return ABI_ROW_FAIL(row, AB_ERROR_UNSUPPORTED, "is compressed with LZ4: build the runtime with AB_WITH_LZ4");
    }
#endif
    if (!table_is_sound(row, table)) return ABI_ROW_FAIL(row, AB_ERROR_DAMAGED, "is damaged: its table of chunks is wrong");
    return AB_OK;
}

#ifdef AB_WITH_LZ4
static int lz4_chunk(const uint8_t *in, size_t in_size, uint8_t *out, size_t out_size) {
    const uint32_t stored_as_is = UINT32_C(1) << 31;
    if (in_size < LZ4_OVERHEAD) return 0;
    uint32_t word = abi_le32(in + LZ4_BLOCK_AT - 4), length = word & ~stored_as_is;
    if (length != in_size - LZ4_OVERHEAD) return 0;
    if (word & stored_as_is) {
        if (length == out_size) memcpy(out, in + LZ4_BLOCK_AT, out_size);
        return length == out_size;
    }
    return LZ4_decompress_safe((const char *)in + LZ4_BLOCK_AT, (char *)out, (int)length, (int)out_size) == (int)out_size;
}
#endif

/* Its context follows it, and so never allocates. */
typedef struct abi_decoder {
    struct abi_decoder *next;
    void *zstd;
    size_t size;
} abi_decoder;

static ab_result take_decoder(abi_decoders *decoders, abi_host *host, abi_decoder **decoder) {
    abi_lock(&decoders->lock);
    *decoder = decoders->idle;
    if (*decoder) decoders->idle = (*decoder)->next;
    abi_unlock(&decoders->lock);
#ifdef AB_WITH_ZSTD
    if (!*decoder) {
        size_t at = (sizeof **decoder + 7) / 8 * 8, size = ZSTD_estimateDCtxSize();
        *decoder = abi_allocate(host, at + size);
        if (!*decoder) return AB_ERROR_MEMORY;
        **decoder = (abi_decoder){NULL, ZSTD_initStaticDCtx((char *)*decoder + at, size), at + size};
    }
#endif
    (void)host;
    return AB_OK;
}

static void return_decoder(abi_decoders *decoders, abi_decoder *decoder) {
    abi_lock(&decoders->lock);
    decoder->next = decoders->idle;
    decoders->idle = decoder;
    abi_unlock(&decoders->lock);
}

void abi_free_idle_decoders(abi_decoders *decoders, abi_host *host) {
    while (decoders->idle) {
        abi_decoder *decoder = decoders->idle;
        decoders->idle = decoder->next;
        abi_free(host, decoder, decoder->size);
    }
}

/* Whether a chunk gave exactly out_size bytes. It is LZ4's if there is no decoder. */
static int read_chunk(const abi_decoder *decoder, const uint8_t *in, size_t in_size, uint8_t *out, size_t out_size) {
#ifdef AB_WITH_ZSTD
    if (decoder) return ZSTD_decompressDCtx(decoder->zstd, out, out_size, in, in_size) == out_size;
#endif
#ifdef AB_WITH_LZ4
    if (!decoder) return lz4_chunk(in, in_size, out, out_size);
#endif
    (void)decoder, (void)in, (void)in_size, (void)out, (void)out_size;
    return 0;
}

ab_result abi_decompress_chunks(abi_decoders *decoders, const abi_row *row, const uint8_t *table, uint32_t first,
                                uint32_t end, const uint8_t *stored, uint8_t *out) {
    abi_decoder *decoder = NULL;
    uint32_t i = first;
    if (row->compression == ABI_ZSTD) ABI_TRY(take_decoder(decoders, row->host, &decoder));
    for (; i < end; i++) {
        uint64_t left = row->entry.size - (uint64_t)i * abi_chunk_size(table);
        size_t size = left < abi_chunk_size(table) ? (size_t)left : abi_chunk_size(table);
        size_t stored_size = (size_t)(abi_chunk_start(table, i + 1) - abi_chunk_start(table, i));
        if (!read_chunk(decoder, stored, stored_size, out, size)) break;
        stored += stored_size;
        out += size;
    }
    if (decoder) return_decoder(decoders, decoder);
    return i == end ? AB_OK : ABI_ROW_FAIL(row, AB_ERROR_DAMAGED, "is damaged: chunk %lu does not decompress", (unsigned long)i);
}

ab_result abi_decompress(abi_decoders *decoders, const abi_row *row, const uint8_t *stored, uint8_t *out) {
    return abi_decompress_chunks(decoders, row, stored, 0, chunk_count(stored), stored + abi_table_size(stored), out);
}
