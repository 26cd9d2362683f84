/* The mounted paks, and look-up across them. */
#include <stdio.h>
#include <string.h>

#include "bytes.h"
#include "store.h"

static size_t mount_size(const char *path) { return sizeof(abi_mount) + strlen(path) + 1; }

static void unmount(ab_store *store, abi_mount *mount) {
    abi_pak_close(&mount->pak);
    abi_unmap(mount->mapping);
    abi_free(&store->host, mount, mount_size(mount->path));
}

ab_result ab_mount(ab_store *store, const char *path, int priority) {
    ABI_NEED(store, path);
    abi_mount *mount = abi_allocate(&store->host, mount_size(path));
    if (!mount) return AB_ERROR_MEMORY;
    memset(mount, 0, sizeof *mount);
    memcpy(mount->path, path, strlen(path) + 1);
    mount->priority = priority;
    ab_result result = abi_map(&store->host, path, &mount->mapping);
    if (result == AB_OK) {
        result = abi_pak_open(&mount->pak, &store->host, mount->path, mount->mapping.bytes, mount->mapping.size);
    }
    if (result != AB_OK) {
        unmount(store, mount);
        return result;
    }
    abi_mount **link = &store->mounts;
    while (*link && (*link)->priority > priority) link = &(*link)->next;
    mount->next = *link;
    *link = mount;
    abi_inform(&store->host, "mounted %s: %llu entries", path, (unsigned long long)mount->pak.count[ABI_ROWS]);
    return AB_OK;
}

void abi_unmount_all(ab_store *store) {
    while (store->mounts) {
        abi_mount *mount = store->mounts;
        store->mounts = mount->next;
        unmount(store, mount);
    }
}

/* Damage in one pak ends the search: going on could find an outdated asset. */
static ab_result search(ab_store *store, ab_id id, const ab_guid *guid, abi_row *row) {
    ab_result result = AB_ERROR_NOT_FOUND;
    for (abi_mount *m = store->mounts; m && result == AB_ERROR_NOT_FOUND; m = m->next) {
        result = abi_pak_find(&m->pak, id, guid, row);
    }
    return result;
}

static int is_mounted(const ab_store *store, const char *file) {
    for (const abi_mount *m = store->mounts; m; m = m->next) {
        if (strcmp(abi_file_name(m->path), abi_file_name(file)) == 0) return 1;
    }
    return 0;
}

/* Appends to text the bases of a pak that no mount is named for. */
static ab_result list_missing_bases(ab_store *store, abi_pak *pak, char *text, size_t size) {
    for (uint32_t i = 0; i < pak->base_count; i++) {
        const char *base;
        size_t used = strlen(text);
        ABI_TRY(abi_pak_base(pak, i, &base));
        if (is_mounted(store, base)) continue;
        (void)snprintf(text + used, size - used, "; mount %s, a base of %s", base, abi_file_name(pak->path));
    }
    return AB_OK;
}

ab_result abi_resolve(ab_store *store, ab_id id, const abi_row *owner, abi_row *row) {
    ab_result result = search(store, id, NULL, row);
    if (result != AB_ERROR_NOT_FOUND) return result;
    char bases[512] = "";
    const char *name = NULL;
    abi_id_text id_text, owner_text;
    for (abi_mount *m = store->mounts; m; m = m->next) {
        if (owner && owner->pak != &m->pak) continue;
        ABI_TRY(list_missing_bases(store, &m->pak, bases, sizeof bases));
        if (!name) ABI_TRY(abi_pak_outside_name(&m->pak, id, &name));
    }
    name = abi_name_or_id(name, id, id_text);
    if (!owner) return ABI_FAIL(&store->host, result, "no mounted pak has the asset %s%s", name, bases);
    return ABI_FAIL(&store->host, bases[0] ? AB_ERROR_MISSING_BASE : result, "%s: %s needs %s, which no mounted pak has%s",
                    owner->pak->path, abi_name_or_id(owner->entry.name, owner->entry.id, owner_text), name, bases);
}

ab_result ab_find(ab_store *store, ab_id id, ab_entry *entry) {
    abi_row row;
    ABI_NEED(store, entry);
    ABI_TRY(abi_resolve(store, id, NULL, &row));
    *entry = row.entry;
    return AB_OK;
}

ab_result ab_find_guid(ab_store *store, ab_guid guid, ab_entry *entry) {
    abi_row row;
    ABI_NEED(store, entry);
    ab_result result = search(store, 0, &guid, &row);
    if (result == AB_ERROR_NOT_FOUND) {
        abi_report(&store->host, "no mounted pak has the GUID %016llx%016llx", (unsigned long long)abi_be64(guid.bytes),
                   (unsigned long long)abi_be64(guid.bytes + 8));
    }
    if (result == AB_OK) *entry = row.entry;
    return result;
}
