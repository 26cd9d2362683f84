/* Short names and extensions. */
#include <string.h>

#include "mounted.h"
#include "store.h"

/* Places in a name such as levels/forest.gltf#mesh/Birch. Those that it lacks are the next one. */
typedef struct pieces {
    const char *start, *file, *extension /* at its dot */, *part /* at its # */;
} pieces;

/* A # starts a part only after an extension, so that C#/a.png and take#2.wav are files. */
static pieces cut(const char *name) {
    pieces p = {name, name, NULL, name};
    for (; *p.part && !(*p.part == '#' && p.extension); p.part++) {
        if (*p.part == '/') p.file = p.part + 1, p.extension = NULL;
        if (*p.part == '.' && p.part > p.file) p.extension = p.part;
    }
    if (!p.extension) p.extension = p.part;
    return p;
}

static int lower(char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }

/* An extension may have dots of its own, as tar.gz has. */
static int ends_with(pieces p, const char *extension, size_t length) {
    if ((size_t)(p.part - p.file) <= length || *(p.part - length - 1) != '.') return 0;
    for (const char *c = p.part - length; c < p.part; c++) {
        if (lower(*c) != lower(*extension++)) return 0;
    }
    return 1;
}

int abi_has_extension(const char *name, const char *extensions) {
    pieces p = cut(name);
    for (;;) {
        extensions += strspn(extensions, ",; *.");
        size_t length = strcspn(extensions, ",; ");
        if (length == 0) return 0;
        if (ends_with(p, extensions, length)) return 1;
        extensions += length;
    }
}

static int spells(const char *from, const char *to, const char *text) {
    return strlen(text) == (size_t)(to - from) && memcmp(from, text, (size_t)(to - from)) == 0;
}

/* A part needs its file's extension, or it would make its file's bare name ambiguous. */
static int fits(const char *short_name, const char *name) {
    pieces p = cut(name);
    if (strcmp(p.file, short_name) == 0) return 1;
    return !*p.part && (spells(p.file, p.extension, short_name) || spells(p.start, p.extension, short_name));
}

/* A hash of what a name shares with all its short names. */
static ab_id key_of(const char *name) {
    pieces p = cut(name);
    ab_id key = ab_id_of(p.part);
    for (const char *c = p.file; c < p.part && *c != '.'; c++) key = key * 131 + (uint8_t)*c;
    return key;
}

static uint32_t bucket_bits(const abi_mount *mount) {
    uint32_t bits = 1;
    while (UINT64_C(1) << bits < abi_mount_count(mount)) bits++;
    return bits;
}

/* The table has each entry's successor and then each bucket's first, as numbers plus 1.
 * Chains, unlike probing, bear a hundred thousand files that are all called albedo. */
static uint64_t table_size(const abi_mount *mount) {
    return sizeof(uint32_t) * (abi_mount_count(mount) + (UINT64_C(1) << bucket_bits(mount)));
}

void abi_short_names_free(abi_mount *mount) {
    if (mount->short_names) abi_free(mount->mounts->host, mount->short_names, (size_t)table_size(mount));
}

static ab_result fill_table(abi_mount *mount, uint32_t *table) {
    uint32_t count = abi_mount_count(mount), bits = bucket_bits(mount);
    memset(table, 0, (size_t)table_size(mount));
    for (uint32_t i = count; i-- > 0;) {
        const char *name;
        ABI_TRY(abi_mount_name(mount, i, &name));
        if (!name) continue;
        uint32_t *first = &table[count + abi_first_slot(key_of(name), NULL, bits)];
        table[i] = *first;
        *first = i + 1;
    }
    return AB_OK;
}

static ab_result table_of(abi_mount *mount, const uint32_t **table) {
    abi_mounts *mounts = mount->mounts;
    abi_lock(&mounts->lock);
    *table = mount->short_names;
    abi_unlock(&mounts->lock);
    if (*table) return AB_OK;
    uint32_t *made = abi_allocate(mounts->host, table_size(mount));
    if (!made) return AB_ERROR_MEMORY;
    ab_result result = fill_table(mount, made);
    abi_lock(&mounts->lock);
    if (result == AB_OK && !mount->short_names) mount->short_names = made, made = NULL;
    *table = mount->short_names;
    abi_unlock(&mounts->lock);
    abi_free(mounts->host, made, (size_t)table_size(mount));
    return result;
}

typedef struct query {
    abi_mounts *mounts;
    const char *short_name;
    abi_row found;
    int met_stripped;
} query;

static ab_result consider(query *q, const char *name) {
    abi_row row;
    abi_id_text id;
    if (!name || !fits(q->short_name, name) || (q->found.mount && q->found.entry.id == ab_id_of(name))) return AB_OK;
    ab_result result = abi_locate(q->mounts, ab_id_of(name), &row);
    if (result != AB_OK) return result == AB_ERROR_NOT_FOUND ? AB_OK : result;
    if (!q->found.mount) {
        q->found = row;
        return AB_OK;
    }
    abi_row_release(&row);
    return ABI_FAIL(q->mounts->host, AB_ERROR_AMBIGUOUS, "%s fits both %s and %s: give the full name", q->short_name,
                    abi_name_or_id(q->found.entry.name, q->found.entry.id, id), name);
}

static ab_result consider_row(void *user, const abi_row *row) { return consider(user, row->entry.name); }

static ab_result consider_mount(query *q, abi_mount *mount) {
    const uint32_t *table;
    ABI_TRY(table_of(mount, &table));
    uint32_t bucket = abi_first_slot(key_of(q->short_name), NULL, bucket_bits(mount));
    for (uint32_t link = table[abi_mount_count(mount) + bucket]; link; link = table[link - 1]) {
        const char *name;
        ABI_TRY(abi_mount_name(mount, link - 1, &name));
        ABI_TRY(consider(q, name));
    }
    return AB_OK;
}

/* A stripped patch replaces or deletes every entry under it, names and all. */
static ab_result consider_chain(query *q, abi_mount *top) {
    for (abi_mount *m = top; m; m = m->patched) {
        if (m->kind == ABI_PAK && abi_pak_is_stripped(&m->as.pak.reader)) {
            q->met_stripped = 1;
            break;
        }
        ABI_TRY(consider_mount(q, m));
    }
    return AB_OK;
}

static ab_result find_short(query *q) {
    ab_result result = abi_overlay_each(q->mounts, consider_row, q);
    abi_mount *top = NULL;
    while (result == AB_OK && (top = abi_next_chain(q->mounts, top)) != NULL) result = consider_chain(q, top);
    abi_mount_release(top);
    if (result != AB_OK || q->found.mount) return result;
    return ABI_FAIL(q->mounts->host, AB_ERROR_NOT_FOUND, "no mounted pak has an asset called %s%s", q->short_name,
                    q->met_stripped ? "; a pak whose names are stripped needs the full name" : "");
}

ab_result ab_find_name(ab_store *store, const char *name, ab_entry *entry) {
    ABI_NEED(store, name);
    ABI_NEED(store, entry);
    query q = {.mounts = store->mounts, .short_name = name};
    ab_result result = abi_locate(q.mounts, ab_id_of(name), &q.found);
    if (result == AB_ERROR_NOT_FOUND) result = find_short(&q);
    if (result == AB_OK) result = abi_row_measure(&q.found);
    if (result == AB_OK) *entry = q.found.entry;
    abi_row_release(&q.found);
    return result;
}
