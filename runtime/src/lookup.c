/* Which mount's entry an ID or a GUID means. Damage in one mount ends a search, since
 * going on could find an outdated asset. */
#include <stdio.h>
#include <string.h>

#include "bytes.h"
#include "mounted.h"
#include "store.h"

/* One mount's own entry, with guid if that is given and else with id. */
static ab_result find_in_mount(abi_mount *mount, ab_id id, const ab_guid *guid, abi_row *row) {
    uint32_t number;
    ABI_TRY(mount->kind == ABI_PAK ? abi_pak_locate(&mount->as.pak.reader, id, guid, &number)
                                   : abi_loose_locate(&mount->as.loose, id, guid, &number));
    return abi_mount_row(mount, number, row);
}

static int passes_filter(const abi_row *row) {
    const char *extensions = row->mount->extensions;
    return !extensions || (row->entry.name && abi_has_extension(row->entry.name, extensions));
}

/* A deletion hides only within its chain, as if the newer pak were mounted there. */
static ab_result find_in_chain(abi_mount *top, ab_id id, abi_row *row) {
    for (abi_mount *m = top; m; m = m->patched) {
        int deleted = 0;
        ab_result result = find_in_mount(m, id, NULL, row);
        if (result == AB_OK && !passes_filter(row)) break;
        if (result != AB_ERROR_NOT_FOUND) return result;
        if (m->patched) ABI_TRY(abi_pak_deletes(&m->as.pak.reader, id, &deleted));
        if (deleted) break;
    }
    return AB_ERROR_NOT_FOUND;
}

static ab_result find_guid_in_chain(abi_mount *top, const ab_guid *guid, abi_row *row) {
    for (abi_mount *m = top; m; m = m->patched) {
        ab_result result = find_in_mount(m, 0, guid, row);
        if (result == AB_OK) result = find_in_chain(top, row->entry.id, row);
        if (result == AB_OK && row->mount != m) continue;
        if (result != AB_ERROR_NOT_FOUND) return result;
    }
    return AB_ERROR_NOT_FOUND;
}

static ab_result find_in_chains(abi_mounts *mounts, ab_id id, const ab_guid *guid, abi_row *row) {
    ab_result result = AB_ERROR_NOT_FOUND;
    abi_mount *top = NULL;
    while (result == AB_ERROR_NOT_FOUND && (top = abi_next_chain(mounts, top)) != NULL) {
        result = guid ? find_guid_in_chain(top, guid, row) : find_in_chain(top, id, row);
    }
    if (result != AB_OK) *row = (abi_row){0};
    if (row->mount == top) return result; /* the walk's hold is now the row's */
    abi_row_retain(row);
    abi_mount_release(top);
    return result;
}

ab_result abi_locate(abi_mounts *mounts, ab_id id, abi_row *row) {
    if (abi_overlay_find(mounts, id, row)) return row->mount ? AB_OK : AB_ERROR_NOT_FOUND;
    return find_in_chains(mounts, id, NULL, row);
}

ab_result abi_search(abi_mounts *mounts, ab_id id, abi_row *row) {
    ABI_TRY(abi_locate(mounts, id, row));
    ab_result result = abi_row_measure(row);
    if (result != AB_OK) abi_row_release(row);
    return result;
}

/* A pak whose names are stripped has for a base the ID of its file's name. */
static int is_called(const abi_mount *m, const char *file) {
    abi_id_text id;
    const char *name = abi_file_name(m->name);
    return strcmp(name, abi_file_name(file)) == 0 || strcmp(abi_name_or_id(NULL, ab_id_of(name), id), file) == 0;
}

static int is_mounted(abi_mounts *mounts, const char *file) {
    int found = 0;
    abi_lock(&mounts->lock);
    for (const abi_mount *top = mounts->first; top; top = top->next) {
        for (const abi_mount *m = top; m; m = m->patched) found |= is_called(m, file);
    }
    abi_unlock(&mounts->lock);
    return found;
}

typedef struct absence {
    ab_id id;
    char name[256];
    char bases[512];
} absence;

/* Notes what a chain calls the missing asset, and its bases that no mount is named for. */
static ab_result explain(abi_mount *top, absence *a) {
    if (top->kind != ABI_PAK) return AB_OK;
    for (uint32_t i = 0; i < top->as.pak.reader.base_count; i++) {
        const char *base;
        size_t used = strlen(a->bases);
        ABI_TRY(abi_pak_base(&top->as.pak.reader, i, &base));
        if (is_mounted(top->mounts, base)) continue;
        (void)snprintf(a->bases + used, sizeof a->bases - used, "; mount %s, a base of %s", base, abi_file_name(top->name));
    }
    for (abi_mount *m = top; m && !a->name[0]; m = m->patched) {
        const char *name;
        ABI_TRY(abi_pak_outside_name(&m->as.pak.reader, a->id, &name));
        if (name) (void)snprintf(a->name, sizeof a->name, "%s", name);
    }
    return AB_OK;
}

ab_result abi_resolve(abi_mounts *mounts, ab_id id, const abi_row *owner, abi_row *row) {
    ab_result result = abi_search(mounts, id, row);
    if (result != AB_ERROR_NOT_FOUND) return result;
    absence a = {id, "", ""};
    abi_id_text id_text, owner_text;
    abi_mount *top = NULL;
    for (result = AB_OK; result == AB_OK && (top = abi_next_chain(mounts, top)) != NULL;) {
        if (!owner || owner->mount->kind == ABI_SINGLE || owner->mount->order == top->order) result = explain(top, &a);
    }
    abi_mount_release(top);
    ABI_TRY(result);
    const char *name = abi_name_or_id(a.name[0] ? a.name : NULL, id, id_text);
    if (!owner) return ABI_FAIL(mounts->host, AB_ERROR_NOT_FOUND, "no mounted pak has the asset %s%s", name, a.bases);
    return ABI_FAIL(mounts->host, a.bases[0] ? AB_ERROR_MISSING_BASE : AB_ERROR_NOT_FOUND,
                    "%s: %s needs %s, which no mounted pak has%s", owner->origin,
                    abi_name_or_id(owner->entry.name, owner->entry.id, owner_text), name, a.bases);
}

ab_result ab_find(ab_store *store, ab_id id, ab_entry *entry) {
    abi_row row;
    ABI_NEED(store, entry);
    ABI_TRY(abi_resolve(store->mounts, id, NULL, &row));
    *entry = row.entry;
    abi_row_release(&row);
    return AB_OK;
}

static ab_result take_by_guid(void *user, const abi_row *row) {
    ab_entry *entry = user;
    if (memcmp(&entry->guid, &row->entry.guid, sizeof entry->guid) == 0) *entry = row->entry;
    return AB_OK;
}

static int is_overlaid(abi_mounts *mounts, ab_id id) {
    abi_row row;
    int overlaid = abi_overlay_find(mounts, id, &row);
    abi_row_release(&row);
    return overlaid;
}

/* A mount above may have the same ID under a GUID of its own, and a load gives that one. */
static ab_result find_guid_in_mounts(abi_mounts *mounts, const ab_guid *guid, abi_row *row) {
    ABI_TRY(find_in_chains(mounts, 0, guid, row));
    ab_id id = row->entry.id;
    abi_row_release(row);
    return is_overlaid(mounts, id) ? AB_ERROR_NOT_FOUND : abi_search(mounts, id, row);
}

ab_result ab_find_guid(ab_store *store, ab_guid guid, ab_entry *entry) {
    ab_entry found = {.guid = guid};
    abi_row row = {0};
    ABI_NEED(store, entry);
    ab_result result = abi_overlay_each(store->mounts, take_by_guid, &found);
    if (!found.type) {
        result = find_guid_in_mounts(store->mounts, &guid, &row);
        found = row.entry;
        abi_row_release(&row);
    }
    if (result == AB_ERROR_NOT_FOUND) {
        abi_report(&store->host, "no mounted pak has the GUID %016llx%016llx", (unsigned long long)abi_be64(guid.bytes),
                   (unsigned long long)abi_be64(guid.bytes + 8));
    }
    if (result == AB_OK) *entry = found;
    return result;
}
