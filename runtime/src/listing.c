/* Walks over all that is mounted. */
#include <string.h>

#include "mounted.h"
#include "store.h"

static ab_result visit_mount(abi_mount *mount, abi_visit visit, void *user) {
    for (uint32_t i = 0; i < abi_mount_count(mount); i++) {
        abi_row row, winner;
        ABI_TRY(abi_mount_row(mount, i, &row));
        ab_result result = abi_locate(mount->mounts, row.entry.id, &winner);
        int wins = winner.mount == mount && winner.number == i;
        abi_row_release(&winner);
        if (result != AB_OK && result != AB_ERROR_NOT_FOUND) return result;
        if (wins) ABI_TRY(visit(user, &row));
    }
    return AB_OK;
}

ab_result abi_each_row(abi_mounts *mounts, abi_visit visit, void *user) {
    ab_result result = abi_overlay_each(mounts, visit, user);
    abi_mount *top = NULL;
    while (result == AB_OK && (top = abi_next_chain(mounts, top)) != NULL) {
        for (abi_mount *m = top; m && result == AB_OK; m = m->patched) result = visit_mount(m, visit, user);
    }
    abi_mount_release(top);
    return result;
}

ab_result abi_each_mount(abi_mounts *mounts, ab_result (*visit)(void *user, const char *name, const char *platform),
                         void *user) {
    ab_result result = AB_OK;
    abi_mount *top = NULL;
    while (result == AB_OK && (top = abi_next_chain(mounts, top)) != NULL) {
        for (abi_mount *m = top; m && result == AB_OK; m = m->patched) {
            const char *platform = m->kind == ABI_LOOSE ? m->as.loose.platform : "";
            if (m->kind == ABI_PAK) result = abi_pak_platform(&m->as.pak.reader, &platform);
            if (result == AB_OK) result = visit(user, m->name, platform);
        }
    }
    abi_mount_release(top);
    return result;
}

typedef struct listing {
    const char *type;
    ab_entry *entries;
    size_t capacity, count;
} listing;

static ab_result list_row(void *user, const abi_row *row) {
    listing *l = user;
    if (l->type && strcmp(l->type, row->entry.type) != 0) return AB_OK;
    if (l->count < l->capacity) {
        abi_row measured = *row;
        ABI_TRY(abi_row_measure(&measured));
        l->entries[l->count] = measured.entry;
    }
    l->count++;
    return AB_OK;
}

ab_result ab_list(ab_store *store, const char *type, ab_entry *entries, size_t capacity, size_t *count) {
    listing l = {type, entries, capacity, 0};
    if (count) *count = 0;
    ABI_NEED(store, count);
    if (capacity > 0) ABI_NEED(store, entries);
    ABI_TRY(abi_each_row(store->mounts, list_row, &l));
    *count = l.count;
    return AB_OK;
}
