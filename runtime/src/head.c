/* An asset's structs without its bulk data, and where that data lies.
 *
 * The validators of textures, meshes and sounds check bulk data's place and never read
 * it, so they run on a head as they would on the whole. Others' heads are the whole. */
#include "asset.h"
#include "bytes.h"
#include "store.h"

typedef struct start {
    ab_asset_header header;
    ab_audio audio; /* if it is a sound */
} start;

static uint64_t larger(uint64_t a, uint64_t b) { return a > b ? a : b; }

static uint64_t end_of(const start *s, const ab_pointer *items, size_t item_size) {
    return (uint64_t)((const char *)items - (const char *)s) + items->offset + (uint64_t)items->count * item_size;
}

/* Nothing here is trusted yet. It need only cover what a validator may come to read. */
static uint64_t head_size(const start *s, const ab_asset_type *type, uint64_t size) {
    uint64_t head = size;
    if (type->magic == AB_TEXTURE_MAGIC || type->magic == AB_MESH_MAGIC) {
        head = s->header.sections[AB_SECTION_TEMPORARY].offset;
    } else if (type->magic == AB_AUDIO_MAGIC) {
        head = larger(end_of(s, &s->audio.loops, sizeof(ab_audio_loop)), end_of(s, &s->audio.seek_points, sizeof(ab_audio_seek_point)));
    }
    head = larger(head, sizeof s->header + type->root_size);
    return head < size ? head : size;
}

static ab_result check_head(const abi_row *row, const ab_asset_type *type, const uint8_t *head) {
    abi_reason reason;
    abi_payload whole = {.bytes = head, .size = (size_t)row->entry.size};
    const ab_asset_header *header = (const ab_asset_header *)head;
    if (!abi_has_magic(type, &whole)) return ABI_ROW_FAIL(row, AB_ERROR_DAMAGED, "is no cooked %s", type->name);
    for (uint32_t i = 0; i < type->migration_count; i++) {
        if (type->migrations[i].version != header->version) continue;
        return ABI_ROW_FAIL(row, AB_ERROR_VERSION, "is of an older version: load it whole, or cook it again");
    }
    ab_result result = abi_asset_open(row->host, type, &whole, reason);
    if (result != AB_OK && reason[0]) abi_row_report(row, "%s", reason);
    return result;
}

static ab_result read_head(ab_store *store, const abi_row *row, ab_view *view) {
    const ab_asset_type *type = abi_store_type(store, row->entry.type);
    const uint64_t size = row->entry.size;
    start s;
    if (!type) return ABI_ROW_FAIL(row, AB_ERROR_ARGUMENT, "has no head: its type is neither built in nor registered");
    if (size < sizeof s.header || size > SIZE_MAX) return ABI_ROW_FAIL(row, AB_ERROR_DAMAGED, "is no cooked %s", type->name);
    memset(&s, 0, sizeof s);
    ABI_TRY(abi_read_range(store, row, (ab_range){0, size < sizeof s ? size : sizeof s}, (uint8_t *)&s));
    uint64_t head = head_size(&s, type, size);
    view->copy = abi_allocate(row->host, head);
    if (!view->copy) return AB_ERROR_MEMORY;
    view->size = (size_t)head;
    /* The start is not read twice, since a loose file may change in between. */
    size_t have = head < sizeof s ? (size_t)head : sizeof s;
    memcpy(view->copy, &s, have);
    ABI_TRY(abi_read_range(store, row, (ab_range){have, head - have}, (uint8_t *)view->copy + have));
    return check_head(row, type, view->copy);
}

ab_result ab_read_head(ab_store *store, ab_id id, ab_view *view) {
    abi_row row;
    if (view) *view = (ab_view){0};
    ABI_NEED(store, view);
    view->settings = store->host.settings;
    ab_result result = abi_resolve(store->mounts, id, NULL, &row);
    if (result == AB_OK) result = read_head(store, &row, view);
    abi_row_release(&row);
    if (result != AB_OK) {
        ab_view_close(view);
        (void)snprintf(view->error, sizeof view->error, "%.*s", (int)sizeof view->error - 1, abi_last_error(&store->host));
        return result;
    }
    view->bytes = view->copy;
    view->root = (const ab_asset_header *)view->copy + 1;
    return AB_OK;
}

ab_range ab_mip_range(const ab_texture *texture, uint32_t level) {
    if (!texture || level >= texture->mips.count) return (ab_range){0, 0};
    const ab_asset_header *header = (const ab_asset_header *)((uintptr_t)texture - sizeof *header);
    ab_span texels = ab_texture_mips(texture)[level].texels;
    return (ab_range){(uint64_t)header->sections[AB_SECTION_TEMPORARY].offset + texels.offset, texels.count};
}

ab_range ab_audio_range(const ab_audio *audio) {
    if (!audio) return (ab_range){0, 0};
    if (audio->format == AB_AUDIO_FORMAT_PCM16) {
        return (ab_range){sizeof(ab_asset_header) + offsetof(ab_audio, samples) + (uint64_t)audio->samples.offset,
                          2 * (uint64_t)audio->samples.count};
    }
    return (ab_range){sizeof(ab_asset_header) + offsetof(ab_audio, encoded) + (uint64_t)audio->encoded.offset, audio->encoded.count};
}
