#include <stdarg.h>
#include <stdio.h>

#include "mounted.h"

uint32_t abi_mount_count(const abi_mount *mount) {
    return mount->kind == ABI_PAK ? (uint32_t)mount->as.pak.reader.count[ABI_ROWS] : mount->as.loose.count;
}

ab_result abi_mount_row(abi_mount *mount, uint32_t number, abi_row *row) {
    if (mount->kind == ABI_PAK) {
        ABI_TRY(abi_pak_row(&mount->as.pak.reader, number, row));
    } else {
        abi_loose_row(&mount->as.loose, number, row);
    }
    row->mount = mount;
    return AB_OK;
}

ab_result abi_mount_name(abi_mount *mount, uint32_t number, const char **name) {
    if (mount->kind == ABI_PAK) return abi_pak_name(&mount->as.pak.reader, number, name);
    *name = mount->as.loose.entries[number].entry.name;
    return AB_OK;
}

ab_result abi_row_measure(abi_row *row) {
    return row->mount->kind == ABI_LOOSE ? abi_loose_measure(&row->mount->as.loose, row) : AB_OK;
}

void abi_row_retain(const abi_row *row) {
    if (!row->mount) return;
    abi_lock(&row->mount->mounts->lock);
    row->mount->holds++;
    abi_unlock(&row->mount->mounts->lock);
}

void abi_row_release(abi_row *row) {
    abi_mount_release(row->mount);
    *row = (abi_row){0};
}

ab_result abi_window_open(const abi_row *row, uint64_t offset, uint64_t size, abi_window *window) {
    *window = (abi_window){0};
    if (offset > row->stored_size || size > row->stored_size - offset) {
        return ABI_ROW_FAIL(row, AB_ERROR_DAMAGED, "is damaged: a range of it runs past its end");
    }
    if (size > PTRDIFF_MAX) return ABI_ROW_FAIL(row, AB_ERROR_MEMORY, "is too large for this game to hold: read it in ranges");
    const abi_mount *mount = row->mount;
    if (size == 0) {
        /* Any address will do that is aligned and lasts. */
        *window = (abi_window){.bytes = (const uint8_t *)mount, .backing = ABI_BORROWED};
        return AB_OK;
    }
    if (mount->kind == ABI_PAK) return abi_region_window(row, offset, size, window);
    if (mount->kind == ABI_LOOSE) return abi_loose_read(&mount->as.loose, row, offset, (size_t)size, window);
    *window = (abi_window){.bytes = mount->as.single.bytes + offset, .size = (size_t)size, .backing = ABI_BORROWED};
    return AB_OK;
}

void abi_window_close(abi_host *host, abi_window *window) {
    if (window->own && window->backing == ABI_MAPPED) abi_file_unmap(window->own, window->own_size);
    if (window->backing == ABI_COPIED) abi_free(host, window->own, window->own_size);
    *window = (abi_window){0};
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
    abi_report(row->host, "%s: %s %s", row->origin, abi_name_or_id(row->entry.name, row->entry.id, id), what);
}
