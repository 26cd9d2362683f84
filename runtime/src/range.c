/* Reads part of an entry, without loading it. */
#include <string.h>

#include "store.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

static abi_stored_key key_of(ab_store *store, const abi_row *row) {
    abi_stored_key key = {row->mount, abi_mounts_changes(store->mounts), row->offset, row->entry.size, {0}};
    if (row->checksum) memcpy(key.checksum, row->checksum, sizeof key.checksum);
    return key;
}

static int same_key(const abi_stored_key *a, const abi_stored_key *b) {
    return a->mount == b->mount && a->mount_changes == b->mount_changes && a->offset == b->offset && a->size == b->size &&
           memcmp(a->checksum, b->checksum, sizeof a->checksum) == 0;
}

/* The checksum is of the whole entry, so its first range reads all of it. */
static ab_result verify_once(ab_store *store, const abi_row *row) {
    abi_chunks *chunks = &store->chunks;
    abi_stored_key key = key_of(store, row);
    abi_window stored;
    int known = 0;
    abi_lock(&store->lock);
    for (size_t i = 0; i < COUNT(chunks->verified); i++) known |= same_key(&key, &chunks->verified[i]);
    abi_unlock(&store->lock);
    if (known) return AB_OK;
    ABI_TRY(abi_window_open(row, 0, row->stored_size, &stored));
    ab_result result = abi_verify(row, &stored);
    abi_window_close(row->host, &stored);
    ABI_TRY(result);
    abi_lock(&store->lock);
    chunks->verified[chunks->verifications++ % COUNT(chunks->verified)] = key;
    abi_unlock(&store->lock);
    return AB_OK;
}

static ab_result open_table(const abi_row *row, abi_window *table) {
    uint64_t size = row->stored_size;
    if (size >= ABI_TABLE_HEADER) {
        ABI_TRY(abi_window_open(row, 0, ABI_TABLE_HEADER, table));
        if (abi_table_size(table->bytes) < size) size = abi_table_size(table->bytes);
        abi_window_close(row->host, table);
    }
    ABI_TRY(abi_window_open(row, 0, size, table));
    return abi_check_chunks(row, table->bytes);
}

static ab_result read_chunks(ab_store *store, const abi_row *row, const uint8_t *table, uint32_t first, uint32_t end,
                             uint8_t *out) {
    abi_window stored;
    uint64_t start = abi_chunk_start(table, first);
    ABI_TRY(abi_window_open(row, start, abi_chunk_start(table, end) - start, &stored));
    ab_result result = abi_decompress_chunks(&store->decoders, row, table, first, end, stored.bytes, out);
    abi_window_close(row->host, &stored);
    return result;
}

/* Takes the place that has a chunk, or else empties the one used longest ago. */
static abi_chunk *take_chunk(ab_store *store, const abi_stored_key *key, uint32_t number) {
    abi_chunk *taken = NULL;
    abi_lock(&store->lock);
    for (int found = 0; !taken;) {
        for (size_t i = 0; i < COUNT(store->chunks.recent) && !found; i++) {
            abi_chunk *chunk = &store->chunks.recent[i];
            if (chunk->busy) continue;
            found = chunk->number == number && same_key(&chunk->key, key);
            if (found || !taken || chunk->used < taken->used) taken = chunk;
        }
        if (!taken) abi_sleep(store);
        if (taken && !found) taken->key.mount = NULL;
    }
    taken->busy = 1;
    taken->used = ++store->chunks.clock;
    abi_unlock(&store->lock);
    return taken;
}

static ab_result fill_chunk(ab_store *store, const abi_row *row, const uint8_t *table, uint32_t number, size_t size,
                            abi_chunk *chunk) {
    if (chunk->size < size) {
        abi_free(row->host, chunk->bytes, chunk->size);
        chunk->bytes = abi_allocate(row->host, size);
        chunk->size = chunk->bytes ? size : 0;
        if (!chunk->bytes) return AB_ERROR_MEMORY;
    }
    return read_chunks(store, row, table, number, number + 1, chunk->bytes);
}

static ab_result read_part(ab_store *store, const abi_row *row, const uint8_t *table, uint32_t number, size_t whole,
                           ab_range part, uint8_t *out) {
    abi_stored_key key = key_of(store, row);
    abi_chunk *chunk = take_chunk(store, &key, number);
    ab_result result = chunk->key.mount && chunk->size >= whole ? AB_OK : fill_chunk(store, row, table, number, whole, chunk);
    if (result == AB_OK) memcpy(out, chunk->bytes + part.offset, (size_t)part.size);
    abi_lock(&store->lock);
    chunk->key = result == AB_OK ? key : (abi_stored_key){0};
    chunk->number = number;
    chunk->busy = 0;
    abi_signal_change(store);
    abi_unlock(&store->lock);
    return result;
}

void abi_free_chunks(abi_chunks *chunks, abi_host *host) {
    for (size_t i = 0; chunks->clock && i < COUNT(chunks->recent); i++) {
        abi_chunk *chunk = &chunks->recent[i];
        if (chunk->busy) continue;
        abi_free(host, chunk->bytes, chunk->size);
        *chunk = (abi_chunk){0};
    }
}

/* Whole chunks go straight to the caller, and only those at the two ends are kept. */
static ab_result read_compressed(ab_store *store, const abi_row *row, const uint8_t *table, ab_range range, uint8_t *out) {
    const uint32_t chunk_size = abi_chunk_size(table);
    while (range.size > 0) {
        uint32_t number = (uint32_t)(range.offset / chunk_size);
        uint64_t left = row->entry.size - (uint64_t)number * chunk_size;
        size_t whole = left < chunk_size ? (size_t)left : chunk_size;
        ab_range part = {range.offset % chunk_size, whole - range.offset % chunk_size};
        if (part.size > range.size) part.size = range.size;
        ABI_TRY(part.size == whole ? read_chunks(store, row, table, number, number + 1, out)
                                   : read_part(store, row, table, number, whole, part, out));
        out += part.size;
        range = (ab_range){range.offset + part.size, range.size - part.size};
    }
    return AB_OK;
}

ab_result abi_read_range(ab_store *store, const abi_row *row, ab_range range, uint8_t *out) {
    abi_window window = {0};
    ab_result result;
    if (range.offset > row->entry.size || range.size > row->entry.size - range.offset || range.size > SIZE_MAX / 2) {
        return ABI_ROW_FAIL(row, AB_ERROR_ARGUMENT, "has %llu bytes, and so no range of %llu from %llu",
                            (unsigned long long)row->entry.size, (unsigned long long)range.size, (unsigned long long)range.offset);
    }
    if (range.size == 0) return AB_OK;
    if (store->host.settings.verify_checksums && row->checksum) ABI_TRY(verify_once(store, row));
    if (row->compression == ABI_NONE) {
        result = abi_window_open(row, range.offset, range.size, &window);
        if (result == AB_OK) memcpy(out, window.bytes, window.size);
    } else if ((result = open_table(row, &window)) == AB_OK) {
        result = read_compressed(store, row, window.bytes, range, out);
    }
    abi_window_close(row->host, &window);
    return result;
}

ab_result ab_read_range(ab_store *store, ab_id id, ab_range range, void *buffer) {
    abi_row row;
    if (!store) return AB_ERROR_ARGUMENT;
    if (range.size) ABI_NEED(store, buffer);
    ABI_TRY(abi_resolve(store->mounts, id, NULL, &row));
    ab_result result = abi_read_range(store, &row, range, buffer);
    abi_row_release(&row);
    return result;
}
