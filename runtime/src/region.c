/* A mounted pak's bytes, whether all are in view or ranges are mapped on demand. */
#include "mounted.h"
#include "xxh3.h"

/* The range must be inside the region. */
static ab_result view(const abi_mount *mount, uint64_t offset, uint64_t size, abi_window *window) {
    const abi_region *region = &mount->as.pak.region;
    abi_host *host = mount->mounts->host;
    *window = (abi_window){0};
    if (region->whole.bytes) {
        *window = (abi_window){.bytes = region->whole.bytes + offset, .size = (size_t)size, .backing = region->whole.backing};
    } else if (size > PTRDIFF_MAX) {
        return ABI_FAIL(host, AB_ERROR_MEMORY, "cannot map %s: %llu bytes at once are too many for this game", mount->name,
                        (unsigned long long)size);
    } else if (size > 0) {
        return abi_file_map(host, mount->name, &region->file, region->offset + offset, (size_t)size, window);
    }
    return AB_OK;
}

static ab_result read_header(abi_mount *mount) {
    uint64_t size = mount->as.pak.region.size;
    abi_window header;
    ABI_TRY(view(mount, 0, size < ABI_PAK_HEADER_SIZE ? size : ABI_PAK_HEADER_SIZE, &header));
    ab_result result = abi_pak_read_header(&mount->as.pak.reader, mount->mounts->host, mount->name, header.bytes, size);
    abi_window_close(mount->mounts->host, &header);
    return result;
}

static ab_result verify_checksums(abi_mount *mount) {
    ABI_TRY(abi_pak_check_index(&mount->as.pak.reader));
    for (uint32_t i = 0; i < abi_mount_count(mount); i++) {
        abi_row row;
        abi_window window;
        ABI_TRY(abi_mount_row(mount, i, &row));
        ABI_TRY(abi_window_open(&row, 0, row.stored_size, &window));
        int sound = abi_has_checksum(window.bytes, window.size, row.checksum);
        abi_window_close(row.host, &window);
        if (!sound) return ABI_ROW_FAIL(&row, AB_ERROR_DAMAGED, "is damaged: it fails its checksum");
    }
    return AB_OK;
}

typedef struct sweep {
    const abi_mount *mount;
    abi_window window;
    ab_result result;
} sweep;

static const uint8_t *sweep_on(void *user, uint64_t offset, size_t size) {
    sweep *s = user;
    abi_window_close(s->mount->mounts->host, &s->window);
    s->result = view(s->mount, offset, size, &s->window);
    return s->window.bytes;
}

static ab_result verify_signature(const abi_mount *mount) {
    const abi_pak *pak = &mount->as.pak.reader;
    sweep s = {.mount = mount};
    const char *fault = abi_signature_check_all(&pak->signature, pak->start[ABI_ROWS], pak->start[ABI_OFFSETS], sweep_on, &s);
    abi_window_close(pak->host, &s.window);
    return s.result != AB_OK ? s.result : abi_pak_signed(pak, fault);
}

ab_result abi_region_open_pak(abi_mount *mount, const ab_mount_options *options) {
    abi_pak *pak = &mount->as.pak.reader;
    abi_window *index = &mount->as.pak.index, *signature = &mount->as.pak.signature;
    ABI_TRY(read_header(mount));
    ABI_TRY(view(mount, 0, pak->head_size, index));
    ABI_TRY(view(mount, pak->size, mount->as.pak.region.size - pak->size, signature));
    ABI_TRY(abi_pak_open(pak, index->bytes, signature->bytes, signature->size));
    if (!options || !options->verify_all) return AB_OK;
    return pak->host->settings.public_key_count ? verify_signature(mount) : verify_checksums(mount);
}

void abi_region_close(abi_mount *mount) {
    abi_host *host = mount->mounts->host;
    abi_pak_close(&mount->as.pak.reader);
    abi_window_close(host, &mount->as.pak.index);
    abi_window_close(host, &mount->as.pak.signature);
    abi_window_close(host, &mount->as.pak.region.whole);
    abi_file_close(&mount->as.pak.region.file);
}

ab_result abi_region_window(const abi_row *row, uint64_t offset, uint64_t size, abi_window *window) {
    if (row->host->settings.public_key_count == 0) return view(row->mount, row->offset + offset, size, window);

    /* A signature covers whole pieces. */
    const abi_pak *pak = &row->mount->as.pak.reader;
    uint64_t from = offset / ABI_PIECE_SIZE * ABI_PIECE_SIZE;
    uint64_t to = (offset + size + ABI_PIECE_SIZE - 1) / ABI_PIECE_SIZE * ABI_PIECE_SIZE;
    if (to > row->stored_size) to = row->stored_size;
    ABI_TRY(view(row->mount, row->offset + from, to - from, window));
    const char *fault = abi_signature_check_pieces(&pak->signature, row->number, row->offset, from, window->bytes, window->size);
    if (fault) {
        abi_id_text id;
        abi_window_close(row->host, window);
        return ABI_FAIL(row->host, AB_ERROR_SIGNATURE, "%s %s (%s)", pak->path, fault,
                        abi_name_or_id(row->entry.name, row->entry.id, id));
    }
    window->bytes += offset - from;
    window->size = (size_t)size;
    return AB_OK;
}
