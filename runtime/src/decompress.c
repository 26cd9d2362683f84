#include "bytes.h"
#include "payload.h"

#ifdef AB_WITH_ZSTD
#include <zstd.h>
#endif
#ifdef AB_WITH_LZ4
#include <lz4.h>
#endif

enum {
    TABLE_MAGIC = 0x184d2a50,
    TABLE_HEADER = 16,
    MIN_CHUNK = 4 << 10,
    MAX_CHUNK = 4 << 20,
    MAX_GROWTH = 64,
    LZ4_BLOCK_AT = 11, /* after the frame's header and the block's length */
    LZ4_OVERHEAD = 15
};

static uint32_t chunk_size(const abi_row *row) { return abi_le32(row->stored + 8); }
static uint32_t chunk_count(const abi_row *row) { return abi_le32(row->stored + 12); }

/* Where chunk i starts, which is where chunk i-1 ends. */
static uint64_t chunk_start(const abi_row *row, uint32_t i) {
    return i ? abi_le64(row->stored + TABLE_HEADER + 8 * (size_t)(i - 1)) : TABLE_HEADER + 8 * (uint64_t)chunk_count(row);
}

static int table_is_sound(const abi_row *row) {
    if (row->stored_size < TABLE_HEADER || abi_le32(row->stored) != TABLE_MAGIC) return 0;
    uint32_t size = chunk_size(row), count = chunk_count(row);
    if (size < MIN_CHUNK || size > MAX_CHUNK || (size & (size - 1)) != 0) return 0;
    if (count != row->entry.size / size + (row->entry.size % size != 0)) return 0;
    if (chunk_start(row, 0) > row->stored_size || abi_le32(row->stored + 4) != chunk_start(row, 0) - 8) return 0;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t start = chunk_start(row, i), end = chunk_start(row, i + 1);
        if (end <= start || end - start > size + MAX_GROWTH) return 0;
    }
    return chunk_start(row, count) == row->stored_size;
}

ab_result abi_check_chunks(const abi_row *row) {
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
    if (!table_is_sound(row)) return ABI_ROW_FAIL(row, AB_ERROR_DAMAGED, "is damaged: its table of chunks is wrong");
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

/* Whether chunk i gave exactly out_size bytes. */
static int read_chunk(abi_decoder *decoder, const abi_row *row, uint32_t i, uint8_t *out, size_t out_size) {
    const uint8_t *in = row->stored + chunk_start(row, i);
    size_t in_size = (size_t)(chunk_start(row, i + 1) - chunk_start(row, i));
#ifdef AB_WITH_ZSTD
    if (row->compression == ABI_ZSTD) return ZSTD_decompressDCtx(decoder->zstd, out, out_size, in, in_size) == out_size;
#endif
#ifdef AB_WITH_LZ4
    if (row->compression == ABI_LZ4) return lz4_chunk(in, in_size, out, out_size);
#endif
    (void)decoder, (void)in, (void)in_size, (void)out, (void)out_size;
    return 0;
}

ab_result abi_decompress(abi_decoder *decoder, const abi_row *row, uint8_t *out) {
#ifdef AB_WITH_ZSTD
    if (row->compression == ABI_ZSTD && !decoder->zstd && (decoder->zstd = ZSTD_createDCtx()) == NULL) {
        return ABI_ROW_FAIL(row, AB_ERROR_MEMORY, "cannot be decompressed: zstd is out of memory");
    }
#endif
    size_t left = (size_t)row->entry.size;
    for (uint32_t i = 0; left > 0; i++) {
        size_t size = left < chunk_size(row) ? left : chunk_size(row);
        if (!read_chunk(decoder, row, i, out, size)) {
            return ABI_ROW_FAIL(row, AB_ERROR_DAMAGED, "is damaged: chunk %lu does not decompress", (unsigned long)i);
        }
        out += size;
        left -= size;
    }
    return AB_OK;
}

void abi_decoder_free(abi_decoder *decoder) {
#ifdef AB_WITH_ZSTD
    ZSTD_freeDCtx(decoder->zstd);
#endif
    decoder->zstd = NULL;
}
