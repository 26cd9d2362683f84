#include "loose.h"

#include <stdio.h>
#include <string.h>

#include "pak.h"

enum { MAX_INDEX = 1 << 30 };

typedef char full_path[1024];

static ab_result open_file(const abi_loose *loose, const char *path, const char *advice, full_path name, abi_file *file) {
    (void)snprintf(name, sizeof(full_path), "%s/%s", loose->name, path);
    return abi_file_open_inside(loose->host, name, &loose->folder, path, advice, file);
}

static ab_result read_index(abi_loose *loose, const char *name, const abi_file *file) {
    if (file->size > MAX_INDEX) return ABI_FAIL(loose->host, AB_ERROR_UNSUPPORTED, "%s is larger than the limit of 1 GiB", name);
    loose->text_size = (size_t)file->size + 1;
    loose->text = abi_allocate(loose->host, loose->text_size);
    if (!loose->text) return AB_ERROR_MEMORY;
    loose->text[loose->text_size - 1] = 0;
    return abi_file_read(loose->host, name, file, 0, (uint8_t *)loose->text, loose->text_size - 1);
}

ab_result abi_loose_open(abi_loose *loose, abi_host *host, const char *name, abi_file folder) {
    full_path index_name;
    abi_file index;
    *loose = (abi_loose){.host = host, .name = name, .folder = folder};
    ABI_TRY(open_file(loose, "abuild.index", "; mount a pak, or a folder that abuild pak extract wrote", index_name, &index));
    ab_result result = read_index(loose, index_name, &index);
    abi_file_close(&index);
    return result == AB_OK ? abi_loose_parse(loose) : result;
}

void abi_loose_close(abi_loose *loose) {
    abi_file_close(&loose->folder);
    abi_free(loose->host, loose->text, loose->text_size);
    abi_free(loose->host, loose->tables, loose->tables_size);
}

uint32_t *abi_loose_slot(const abi_loose *loose, ab_id id, const ab_guid *guid) {
    uint32_t count = UINT32_C(1) << loose->slot_bits, *slots = loose->slots + (guid ? count : 0);
    for (uint32_t i = abi_first_slot(id, guid, loose->slot_bits);; i = (i + 1) & (count - 1)) {
        if (slots[i] == 0) return &slots[i];
        const ab_entry *entry = &loose->entries[slots[i] - 1].entry;
        if (guid ? memcmp(&entry->guid, guid, sizeof *guid) == 0 : entry->id == id) return &slots[i];
    }
}

ab_result abi_loose_locate(const abi_loose *loose, ab_id id, const ab_guid *guid, uint32_t *number) {
    uint32_t slot = *abi_loose_slot(loose, id, guid);
    *number = slot - 1;
    return slot ? AB_OK : AB_ERROR_NOT_FOUND;
}

void abi_loose_row(const abi_loose *loose, uint32_t number, abi_row *row) {
    const abi_loose_entry *entry = &loose->entries[number];
    *row = (abi_row){.entry = entry->entry, .host = loose->host, .origin = loose->name, .number = number};
    row->reference_ids = (const uint8_t *)(loose->reference_ids + entry->first_reference);
    row->reference_modes = loose->reference_modes + entry->first_reference;
}

static ab_result open_entry(const abi_loose *loose, const abi_row *row, full_path name, abi_file *file) {
    return open_file(loose, loose->entries[row->number].path, "; put it back, or remove its line from abuild.index", name, file);
}

ab_result abi_loose_measure(const abi_loose *loose, abi_row *row) {
    full_path name;
    abi_file file;
    ABI_TRY(open_entry(loose, row, name, &file));
    row->entry.size = row->stored_size = file.size;
    abi_file_close(&file);
    return AB_OK;
}

ab_result abi_loose_read(const abi_loose *loose, const abi_row *row, uint64_t offset, size_t size, abi_window *window) {
    full_path name;
    abi_file file;
    ab_result result = AB_ERROR_MEMORY;
    ABI_TRY(open_entry(loose, row, name, &file));
    uint8_t *copy = abi_allocate(loose->host, size);
    if (copy && file.size != row->stored_size) {
        result = ABI_FAIL(loose->host, AB_ERROR_IO, "%s changed while it was read: try again", name);
    } else if (copy) {
        result = abi_file_read(loose->host, name, &file, offset, copy, size);
    }
    abi_file_close(&file);
    if (result == AB_OK) {
        *window = (abi_window){copy, size, ABI_COPIED, copy, size};
    } else {
        abi_free(loose->host, copy, size);
    }
    return result;
}
