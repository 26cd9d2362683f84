#include "pak.h"

#include "bytes.h"
#include "xxh3.h"

enum {
    VERSION = 1,
    OLD_CHECKSUM_AT = 104,
    NEW_CHECKSUM_AT = 120,
    HEADER_CHECKSUM_AT = 176,
    CHECKSUM_SIZE = 16,
    FLAG_STRIPPED = 1,
    FLAG_PATCH = 2,
    MAX_ALIGNMENT = 1 << 20,
    MAX_ENTRIES = 1 << 30
};

static const uint8_t element_size[ABI_COLUMNS] = {4, 1, ABI_ROW_SIZE, 8, 4, 4, 4, 8, 1, 8, 4, 1, ABI_DIGEST_SIZE, 8};

#define DAMAGED(pak, what) ABI_FAIL((pak)->host, AB_ERROR_DAMAGED, "%s is damaged: %s", (pak)->path, what)

static uint64_t page_count(const abi_pak *pak) { return (pak->index_end + ABI_INDEX_PAGE - 1) / ABI_INDEX_PAGE; }

static size_t checked_size(const abi_pak *pak) { return (size_t)(page_count(pak) / 8 + 1); }

static ab_result check_identity(const abi_pak *pak, const uint8_t *h, uint64_t file_size) {
    if (file_size < 8 || memcmp(h, "ABPAK\r\n\x1a", 8) != 0) {
        return ABI_FAIL(pak->host, AB_ERROR_DAMAGED, "%s is not a pak", pak->path);
    }
    if (file_size < ABI_PAK_HEADER_SIZE) return DAMAGED(pak, "it ends inside its header");
    if (h[8] > 1) return DAMAGED(pak, "it gives no byte order");
    if (h[8] != abi_big_endian()) {
        return ABI_FAIL(pak->host, AB_ERROR_BYTE_ORDER, "%s is %s, and this machine is %s: build it for this platform",
                        pak->path, abi_order_name(h[8]), abi_order_name(!h[8]));
    }
    if (abi_u32(h + 12) != VERSION) {
        return ABI_FAIL(pak->host, AB_ERROR_VERSION, "%s is a pak of version %lu, and this runtime reads version %d",
                        pak->path, (unsigned long)abi_u32(h + 12), VERSION);
    }
    if (!abi_has_checksum(h, HEADER_CHECKSUM_AT, h + HEADER_CHECKSUM_AT)) {
        return DAMAGED(pak, "its header fails its checksum");
    }
    if (abi_u32(h + 16) & ~(uint32_t)(FLAG_STRIPPED | FLAG_PATCH)) {
        return ABI_FAIL(pak->host, AB_ERROR_UNSUPPORTED, "%s has flags (%#lx) that this runtime does not know",
                        pak->path, (unsigned long)abi_u32(h + 16));
    }
    return AB_OK;
}

int abi_pak_is_stripped(const abi_pak *pak) { return (pak->flags & FLAG_STRIPPED) != 0; }
int abi_pak_is_patch(const abi_pak *pak) { return (pak->flags & FLAG_PATCH) != 0; }

static int is_alignment(uint32_t n) { return n <= MAX_ALIGNMENT && (n & (n - 1)) == 0; }

static ab_result place_columns(abi_pak *pak, const uint8_t *h, uint64_t file_size) {
    uint64_t entries = abi_u32(h + 28), outside = abi_u32(h + 36);
    pak->flags = abi_u32(h + 16);
    pak->size = abi_u64(h + 64);
    pak->base_count = abi_u32(h + 40);
    pak->type_count = abi_u32(h + 44);
    pak->slot_bits = abi_u32(h + 56);
    if (abi_u32(h + 20) == 0 || !is_alignment(abi_u32(h + 20)) || !is_alignment(abi_u32(h + 24)) ||
        entries > MAX_ENTRIES || pak->slot_bits < 1 || pak->slot_bits > 31 ||
        (abi_u32(h + 88) != 0 && !abi_pak_is_patch(pak))) {
        return DAMAGED(pak, "a field of its header is out of range");
    }
    if (pak->size > file_size) {
        return ABI_FAIL(pak->host, AB_ERROR_DAMAGED, "%s is damaged: it has %llu bytes, and its header gives %llu",
                        pak->path, (unsigned long long)file_size, (unsigned long long)pak->size);
    }
    pak->count[ABI_LABEL_STARTS] = (uint64_t)pak->base_count + pak->type_count + 2;
    pak->count[ABI_LABEL_TEXT] = abi_u32(h + 48);
    pak->count[ABI_ROWS] = pak->count[ABI_OFFSETS] = entries;
    pak->count[ABI_ID_SLOTS] = pak->count[ABI_GUID_SLOTS] = UINT64_C(1) << pak->slot_bits;
    pak->count[ABI_REFERENCE_STARTS] = entries + 1;
    pak->count[ABI_REFERENCE_IDS] = pak->count[ABI_REFERENCE_MODES] = abi_u32(h + 32);
    pak->count[ABI_OUTSIDE_IDS] = outside;
    pak->count[ABI_NAME_STARTS] = abi_pak_is_stripped(pak) ? 0 : entries + outside + 1;
    pak->count[ABI_NAME_TEXT] = abi_u32(h + 52);
    pak->count[ABI_DIGESTS] = abi_pak_is_patch(pak) ? 2 : 0;
    pak->count[ABI_DELETED_IDS] = abi_u32(h + 88);
    pak->index_end = ABI_PAK_HEADER_SIZE;
    for (int c = 0; c < ABI_COLUMNS; c++) {
        pak->start[c] = pak->index_end;
        pak->index_end += (pak->count[c] * element_size[c] + 7) / 8 * 8;
    }
    pak->head_size = pak->index_end + 8 * page_count(pak);
    if (pak->head_size > pak->size) return DAMAGED(pak, "its index runs past its end");
    return AB_OK;
}

ab_result abi_pak_read_header(abi_pak *pak, abi_host *host, const char *path, const uint8_t *header, uint64_t file_size) {
    *pak = (abi_pak){.host = host, .path = path};
    ABI_TRY(check_identity(pak, header, file_size));
    return place_columns(pak, header, file_size);
}

ab_result abi_pak_signed(const abi_pak *pak, const char *fault) {
    return fault ? ABI_FAIL(pak->host, AB_ERROR_SIGNATURE, "%s %s", pak->path, fault) : AB_OK;
}

/* Threads share the bits with no lock. A bit guards bytes that never change, and one that
 * is lost to a neighbour's write only has its page checked again. */
#ifdef __GNUC__
#define READ_BITS(byte) __atomic_load_n(byte, __ATOMIC_RELAXED)
#define WRITE_BITS(byte, bits) __atomic_store_n(byte, bits, __ATOMIC_RELAXED)
#else
#define READ_BITS(byte) (*(volatile uint8_t *)(byte))
#define WRITE_BITS(byte, bits) (*(volatile uint8_t *)(byte) = (bits))
#endif

static int is_checked(const abi_pak *pak, uint64_t page) { return READ_BITS(&pak->checked[page / 8]) >> page % 8 & 1; }

static ab_result check_page(abi_pak *pak, uint64_t page) {
    uint64_t from = page ? page * ABI_INDEX_PAGE : ABI_PAK_HEADER_SIZE, to = (page + 1) * ABI_INDEX_PAGE;
    if (to > pak->index_end) to = pak->index_end;
    if (pak->host->settings.public_key_count) ABI_TRY(abi_pak_signed(pak, abi_signature_check_page(&pak->signature, page)));
    if (abi_xxh3(pak->bytes + from, (size_t)(to - from)).low != abi_u64(pak->bytes + pak->index_end + 8 * page)) {
        return DAMAGED(pak, "a page of its index fails its checksum");
    }
    uint8_t *bits = &pak->checked[page / 8];
    WRITE_BITS(bits, (uint8_t)(READ_BITS(bits) | 1 << page % 8));
    return AB_OK;
}

ab_result abi_pak_check_index(abi_pak *pak) {
    for (uint64_t page = 0; page < page_count(pak); page++) ABI_TRY(check_page(pak, page));
    return AB_OK;
}

/* Every read of the index goes through here, so none is out of bounds or
 * unchecked. */
static inline ab_result elements(abi_pak *pak, abi_column column, uint64_t first, uint64_t count, const uint8_t **bytes) {
    if (first + count > pak->count[column]) return DAMAGED(pak, "a value in its index is out of range");
    uint64_t from = pak->start[column] + first * element_size[column], to = from + count * element_size[column];
    for (uint64_t page = from / ABI_INDEX_PAGE; page * ABI_INDEX_PAGE < to; page++) {
        if (!is_checked(pak, page)) ABI_TRY(check_page(pak, page));
    }
    *bytes = pak->bytes + from;
    return AB_OK;
}

ab_result abi_pak_open(abi_pak *pak, const uint8_t *head, const uint8_t *block, size_t block_size) {
    const ab_settings *settings = &pak->host->settings;
    pak->bytes = head;
    const char *fault = abi_signature_find(&pak->signature, head, pak->head_size, block, block_size);
    if (fault) return ABI_FAIL(pak->host, AB_ERROR_DAMAGED, "%s %s", pak->path, fault);
    if (settings->public_key_count) {
        const uint8_t *keys = (const uint8_t *)settings->public_keys;
        ABI_TRY(abi_pak_signed(pak, abi_signature_verify(&pak->signature, keys, settings->public_key_count)));
    }
    pak->checked = abi_allocate(pak->host, checked_size(pak));
    if (!pak->checked) return AB_ERROR_MEMORY;
    memset(pak->checked, 0, checked_size(pak));
    return abi_pak_is_patch(pak) ? elements(pak, ABI_DIGESTS, 0, 2, &pak->digests) : AB_OK;
}

void abi_pak_close(abi_pak *pak) { abi_free(pak->host, pak->checked, checked_size(pak)); }

int abi_pak_applies_to(const abi_pak *patch, const abi_pak *top) {
    const uint8_t *checksum = top->bytes + (abi_pak_is_patch(top) ? NEW_CHECKSUM_AT : HEADER_CHECKSUM_AT);
    const uint8_t *digest = abi_pak_is_patch(top) ? top->digests + ABI_DIGEST_SIZE : top->signature.digest;
    return memcmp(patch->bytes + OLD_CHECKSUM_AT, checksum, CHECKSUM_SIZE) == 0 &&
           (patch->host->settings.public_key_count == 0 || memcmp(patch->digests, digest, ABI_DIGEST_SIZE) == 0);
}

/* Run i of a column, as a column of starts cuts it. */
static ab_result run(abi_pak *pak, abi_column starts, abi_column column, uint64_t i, const uint8_t **bytes,
                     uint32_t *count) {
    const uint8_t *pair;
    ABI_TRY(elements(pak, starts, i, 2, &pair));
    if (abi_u32(pair + 4) < abi_u32(pair)) return DAMAGED(pak, "a run in its index ends before it starts");
    *count = abi_u32(pair + 4) - abi_u32(pair);
    return elements(pak, column, abi_u32(pair), *count, bytes);
}

static ab_result text(abi_pak *pak, abi_column starts, abi_column column, uint64_t i, const char **string) {
    const uint8_t *bytes;
    uint32_t count;
    ABI_TRY(run(pak, starts, column, i, &bytes, &count));
    if (count == 0 || bytes[count - 1] != 0) return DAMAGED(pak, "a string in its index has no end");
    *string = (const char *)bytes;
    return AB_OK;
}

ab_result abi_pak_name(abi_pak *pak, uint64_t number, const char **name) {
    *name = NULL;
    return pak->count[ABI_NAME_STARTS] ? text(pak, ABI_NAME_STARTS, ABI_NAME_TEXT, number, name) : AB_OK;
}

ab_result abi_pak_platform(abi_pak *pak, const char **name) { return text(pak, ABI_LABEL_STARTS, ABI_LABEL_TEXT, 0, name); }

ab_result abi_pak_base(abi_pak *pak, uint32_t base, const char **name) {
    return text(pak, ABI_LABEL_STARTS, ABI_LABEL_TEXT, UINT64_C(1) + base, name);
}

/* Where an ascending column has an ID, or else its length. */
static ab_result bisect(abi_pak *pak, abi_column column, ab_id id, uint64_t *place) {
    *place = pak->count[column];
    for (uint64_t low = 0, high = *place; low < high;) {
        uint64_t middle = (low + high) / 2;
        const uint8_t *at;
        ABI_TRY(elements(pak, column, middle, 1, &at));
        if (abi_u64(at) == id) *place = middle;
        if (abi_u64(at) < id) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return AB_OK;
}

ab_result abi_pak_outside_name(abi_pak *pak, ab_id id, const char **name) {
    uint64_t place;
    *name = NULL;
    ABI_TRY(bisect(pak, ABI_OUTSIDE_IDS, id, &place));
    return place < pak->count[ABI_OUTSIDE_IDS] ? abi_pak_name(pak, pak->count[ABI_ROWS] + place, name) : AB_OK;
}

ab_result abi_pak_deletes(abi_pak *patch, ab_id id, int *deleted) {
    uint64_t place;
    ABI_TRY(bisect(patch, ABI_DELETED_IDS, id, &place));
    *deleted = place < patch->count[ABI_DELETED_IDS];
    return AB_OK;
}

static ab_result read_references(abi_pak *pak, uint32_t i, abi_row *row) {
    uint32_t *count = &row->entry.reference_count;
    ABI_TRY(run(pak, ABI_REFERENCE_STARTS, ABI_REFERENCE_IDS, i, &row->reference_ids, count));
    ABI_TRY(run(pak, ABI_REFERENCE_STARTS, ABI_REFERENCE_MODES, i, &row->reference_modes, count));
    for (uint32_t slot = 0; slot < *count; slot++) {
        if (row->reference_modes[slot] > AB_REFERENCE_EXTERNAL) {
            return ABI_ROW_FAIL(row, AB_ERROR_UNSUPPORTED, "has a kind of reference that this runtime does not know");
        }
    }
    return AB_OK;
}

ab_result abi_pak_row(abi_pak *pak, uint32_t number, abi_row *row) {
    const uint8_t *fields, *offset;
    ABI_TRY(elements(pak, ABI_ROWS, number, 1, &fields));
    ABI_TRY(elements(pak, ABI_OFFSETS, number, 1, &offset));
    *row = (abi_row){.entry = {.id = abi_u64(fields), .size = abi_u64(fields + 40)},
                     .host = pak->host,
                     .origin = pak->path,
                     .checksum = fields + 24,
                     .stored_size = abi_u64(fields + 48),
                     .number = number,
                     .offset = abi_u64(offset)};
    memcpy(row->entry.guid.bytes, fields + 8, sizeof row->entry.guid.bytes);
    ABI_TRY(abi_pak_name(pak, number, &row->entry.name));
    ABI_TRY(text(pak, ABI_LABEL_STARTS, ABI_LABEL_TEXT, UINT64_C(1) + pak->base_count + abi_u32(fields + 56), &row->entry.type));
    if (fields[60] > ABI_ZSTD || fields[61] != 0) {
        return ABI_ROW_FAIL(row, AB_ERROR_UNSUPPORTED, "has a compression or a flag that this runtime does not know");
    }
    row->compression = (abi_compression)fields[60];
    if (row->offset > pak->size || row->stored_size > pak->size - row->offset ||
        (row->compression == ABI_NONE && row->stored_size != row->entry.size)) {
        return ABI_ROW_FAIL(row, AB_ERROR_DAMAGED, "is damaged: its offset or size is out of range");
    }
    return read_references(pak, number, row);
}

uint32_t abi_first_slot(ab_id id, const ab_guid *guid, uint32_t bits) {
    const uint64_t k = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t key = guid ? abi_be64(guid->bytes) * k + abi_be64(guid->bytes + 8) : id;
    return (uint32_t)(key * k >> (64 - bits));
}

ab_result abi_pak_locate(abi_pak *pak, ab_id id, const ab_guid *guid, uint32_t *number) {
    abi_column table = guid ? ABI_GUID_SLOTS : ABI_ID_SLOTS;
    uint64_t first = abi_first_slot(id, guid, pak->slot_bits), slots = pak->count[table];
    for (uint64_t step = 0; step < slots; step++) {
        const uint8_t *slot, *fields;
        ABI_TRY(elements(pak, table, (first + step) & (slots - 1), 1, &slot));
        if (abi_u32(slot) == 0) break;
        *number = abi_u32(slot) - 1;
        ABI_TRY(elements(pak, ABI_ROWS, *number, 1, &fields));
        if (guid ? memcmp(fields + 8, guid->bytes, sizeof guid->bytes) == 0 : abi_u64(fields) == id) return AB_OK;
    }
    return AB_ERROR_NOT_FOUND;
}
