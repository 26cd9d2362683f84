#include "pak.h"

#include <stdarg.h>
#include <stdio.h>

#include "bytes.h"
#include "xxh3.h"

enum {
    VERSION = 1,
    HEADER_SIZE = 192,
    HEADER_CHECKSUM_AT = 176,
    FLAG_STRIPPED = 1,
    INDEX_PAGE = 4096,
    MAX_ALIGNMENT = 1 << 20,
    MAX_ENTRIES = 1 << 30
};

static const uint8_t element_size[ABI_COLUMNS] = {4, 1, 64, 8, 4, 4, 4, 8, 1, 8, 4, 1};

#define DAMAGED(pak, what) ABI_FAIL((pak)->host, AB_ERROR_DAMAGED, "%s is damaged: %s", (pak)->path, what)

static uint64_t page_count(const abi_pak *pak) { return (pak->index_end + INDEX_PAGE - 1) / INDEX_PAGE; }

static size_t checked_size(const abi_pak *pak) { return (size_t)(page_count(pak) / 8 + 1); }

static ab_result check_identity(const abi_pak *pak) {
    const uint8_t *h = pak->bytes;
    if (pak->size < 8 || memcmp(h, "ABPAK\r\n\x1a", 8) != 0) {
        return ABI_FAIL(pak->host, AB_ERROR_DAMAGED, "%s is not a pak", pak->path);
    }
    if (pak->size < HEADER_SIZE) return DAMAGED(pak, "it ends inside its header");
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
    if (abi_u32(h + 16) & ~(uint32_t)FLAG_STRIPPED) {
        return ABI_FAIL(pak->host, AB_ERROR_UNSUPPORTED, "%s has flags (%#lx) that this runtime does not know",
                        pak->path, (unsigned long)abi_u32(h + 16));
    }
    return AB_OK;
}

static int is_alignment(uint32_t n) { return n <= MAX_ALIGNMENT && (n & (n - 1)) == 0; }

static ab_result place_columns(abi_pak *pak) {
    const uint8_t *h = pak->bytes;
    uint64_t entries = abi_u32(h + 28), outside = abi_u32(h + 36);
    int stripped = (abi_u32(h + 16) & FLAG_STRIPPED) != 0;
    pak->base_count = abi_u32(h + 40);
    pak->type_count = abi_u32(h + 44);
    pak->slot_bits = abi_u32(h + 56);
    if (abi_u32(h + 20) == 0 || !is_alignment(abi_u32(h + 20)) || !is_alignment(abi_u32(h + 24)) ||
        entries > MAX_ENTRIES || pak->slot_bits < 1 || pak->slot_bits > 31) {
        return DAMAGED(pak, "a field of its header is out of range");
    }
    if (abi_u64(h + 64) != pak->size) {
        return ABI_FAIL(pak->host, AB_ERROR_DAMAGED, "%s is damaged: it has %llu bytes, and its header gives %llu",
                        pak->path, (unsigned long long)pak->size, (unsigned long long)abi_u64(h + 64));
    }
    pak->count[ABI_LABEL_STARTS] = (uint64_t)pak->base_count + pak->type_count + 2;
    pak->count[ABI_LABEL_TEXT] = abi_u32(h + 48);
    pak->count[ABI_ROWS] = pak->count[ABI_OFFSETS] = entries;
    pak->count[ABI_ID_SLOTS] = pak->count[ABI_GUID_SLOTS] = UINT64_C(1) << pak->slot_bits;
    pak->count[ABI_REFERENCE_STARTS] = entries + 1;
    pak->count[ABI_REFERENCE_IDS] = pak->count[ABI_REFERENCE_MODES] = abi_u32(h + 32);
    pak->count[ABI_OUTSIDE_IDS] = outside;
    pak->count[ABI_NAME_STARTS] = stripped ? 0 : entries + outside + 1;
    pak->count[ABI_NAME_TEXT] = abi_u32(h + 52);
    pak->index_end = HEADER_SIZE;
    for (int c = 0; c < ABI_COLUMNS; c++) {
        pak->start[c] = pak->index_end;
        pak->index_end += (pak->count[c] * element_size[c] + 7) / 8 * 8;
    }
    if (pak->index_end + 8 * page_count(pak) > pak->size) return DAMAGED(pak, "its index runs past its end");
    return AB_OK;
}

ab_result abi_pak_open(abi_pak *pak, abi_host *host, const char *path, const uint8_t *bytes, size_t size) {
    *pak = (abi_pak){.host = host, .path = path, .bytes = bytes, .size = size};
    ABI_TRY(check_identity(pak));
    ABI_TRY(place_columns(pak));
    pak->checked = abi_allocate(host, checked_size(pak));
    if (!pak->checked) return AB_ERROR_MEMORY;
    memset(pak->checked, 0, checked_size(pak));
    return AB_OK;
}

void abi_pak_close(abi_pak *pak) { abi_free(pak->host, pak->checked, checked_size(pak)); }

static ab_result check_page(abi_pak *pak, uint64_t page) {
    uint8_t bit = (uint8_t)(1 << page % 8);
    if (pak->checked[page / 8] & bit) return AB_OK;
    uint64_t from = page ? page * INDEX_PAGE : HEADER_SIZE, to = (page + 1) * INDEX_PAGE;
    if (to > pak->index_end) to = pak->index_end;
    if (abi_xxh3(pak->bytes + from, (size_t)(to - from)).low != abi_u64(pak->bytes + pak->index_end + 8 * page)) {
        return DAMAGED(pak, "a page of its index fails its checksum");
    }
    pak->checked[page / 8] |= bit;
    return AB_OK;
}

/* Every read of the index goes through here, so none is out of bounds or
 * unchecked. */
static ab_result elements(abi_pak *pak, abi_column column, uint64_t first, uint64_t count, const uint8_t **bytes) {
    if (first + count > pak->count[column]) return DAMAGED(pak, "a value in its index is out of range");
    uint64_t from = pak->start[column] + first * element_size[column], to = from + count * element_size[column];
    for (uint64_t page = from / INDEX_PAGE; page * INDEX_PAGE < to; page++) ABI_TRY(check_page(pak, page));
    *bytes = pak->bytes + from;
    return AB_OK;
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

static ab_result name_at(abi_pak *pak, uint64_t i, const char **name) {
    *name = NULL;
    return pak->count[ABI_NAME_STARTS] ? text(pak, ABI_NAME_STARTS, ABI_NAME_TEXT, i, name) : AB_OK;
}

ab_result abi_pak_base(abi_pak *pak, uint32_t base, const char **name) {
    return text(pak, ABI_LABEL_STARTS, ABI_LABEL_TEXT, UINT64_C(1) + base, name);
}

ab_result abi_pak_outside_name(abi_pak *pak, ab_id id, const char **name) {
    *name = NULL;
    for (uint64_t low = 0, high = pak->count[ABI_OUTSIDE_IDS]; low < high;) {
        uint64_t middle = (low + high) / 2;
        const uint8_t *at;
        ABI_TRY(elements(pak, ABI_OUTSIDE_IDS, middle, 1, &at));
        if (abi_u64(at) == id) return name_at(pak, pak->count[ABI_ROWS] + middle, name);
        if (abi_u64(at) < id) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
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

static ab_result read_row(abi_pak *pak, uint32_t i, const uint8_t *fields, abi_row *row) {
    const uint8_t *at;
    uint64_t stored_size = abi_u64(fields + 48), type = abi_u32(fields + 56);
    *row = (abi_row){.entry = {.id = abi_u64(fields), .size = abi_u64(fields + 40)}, .pak = pak, .checksum = fields + 24};
    memcpy(row->entry.guid.bytes, fields + 8, sizeof row->entry.guid.bytes);
    ABI_TRY(name_at(pak, i, &row->entry.name));
    ABI_TRY(text(pak, ABI_LABEL_STARTS, ABI_LABEL_TEXT, type + 1 + pak->base_count, &row->entry.type));
    if (fields[60] > ABI_ZSTD || fields[61] != 0) {
        return ABI_ROW_FAIL(row, AB_ERROR_UNSUPPORTED, "has a compression or a flag that this runtime does not know");
    }
    row->compression = (abi_compression)fields[60];
    ABI_TRY(elements(pak, ABI_OFFSETS, i, 1, &at));
    if (abi_u64(at) > pak->size || stored_size > pak->size - abi_u64(at) ||
        (row->compression == ABI_NONE && stored_size != row->entry.size)) {
        return ABI_ROW_FAIL(row, AB_ERROR_DAMAGED, "is damaged: its offset or size is out of range");
    }
    row->stored = pak->bytes + abi_u64(at);
    row->stored_size = (size_t)stored_size;
    return read_references(pak, i, row);
}

ab_result abi_pak_find(abi_pak *pak, ab_id id, const ab_guid *guid, abi_row *row) {
    const uint64_t k = UINT64_C(0x9e3779b97f4a7c15);
    abi_column table = guid ? ABI_GUID_SLOTS : ABI_ID_SLOTS;
    uint64_t key = guid ? abi_be64(guid->bytes) * k + abi_be64(guid->bytes + 8) : id;
    uint64_t first = key * k >> (64 - pak->slot_bits), slots = pak->count[table];
    for (uint64_t step = 0; step < slots; step++) {
        const uint8_t *slot, *fields;
        ABI_TRY(elements(pak, table, (first + step) & (slots - 1), 1, &slot));
        if (abi_u32(slot) == 0) break;
        ABI_TRY(elements(pak, ABI_ROWS, abi_u32(slot) - 1, 1, &fields));
        if (guid ? memcmp(fields + 8, guid->bytes, sizeof guid->bytes) == 0 : abi_u64(fields) == id) {
            return read_row(pak, abi_u32(slot) - 1, fields, row);
        }
    }
    return AB_ERROR_NOT_FOUND;
}

const char *abi_name_or_id(const char *name, ab_id id, abi_id_text text) {
    if (name) return name;
    (void)snprintf(text, sizeof(abi_id_text), "%016llx", (unsigned long long)id);
    return text;
}

void abi_row_report(const abi_row *row, const char *format, ...) {
    char what[256];
    abi_id_text id;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    abi_report(row->pak->host, "%s: %s %s", row->pak->path, abi_name_or_id(row->entry.name, row->entry.id, id), what);
}
