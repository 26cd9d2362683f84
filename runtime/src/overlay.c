/* Entries in memory, above every mount. Each is a mount of its own, so that its bytes
 * go when the last row lets go of them. */
#include <string.h>

#include "mounted.h"

enum { BUCKET_BITS = 12, CHECKSUM_SIZE = 16 };

#define BUCKETS_SIZE (sizeof(abi_overlaid *) << BUCKET_BITS)

static abi_overlaid *bucket(const abi_mounts *mounts, ab_id id) {
    return mounts->buckets ? mounts->buckets[abi_first_slot(id, NULL, BUCKET_BITS)] : NULL;
}

/* With no type, any of the ID's places will do. */
static abi_overlaid *find_place(const abi_mounts *mounts, ab_id id, const char *name, const char *type) {
    abi_overlaid *p = bucket(mounts, id);
    while (p && !(p->id == id && (!type || (strcmp(p->name, name) == 0 && strcmp(p->type, type) == 0)))) p = p->in_bucket;
    return p;
}

static ab_result make_buckets(abi_mounts *mounts) {
    abi_overlaid **buckets = abi_allocate(mounts->host, BUCKETS_SIZE), **spare = buckets;
    if (!buckets) return AB_ERROR_MEMORY;
    memset((void *)buckets, 0, BUCKETS_SIZE);
    abi_lock(&mounts->lock);
    if (!mounts->buckets) mounts->buckets = buckets, spare = NULL;
    abi_unlock(&mounts->lock);
    abi_free(mounts->host, (void *)spare, BUCKETS_SIZE);
    return AB_OK;
}

/* Two threads may make the same place twice, which does no harm. */
static abi_overlaid *place_for(abi_mounts *mounts, ab_id id, const char *name, const char *type) {
    abi_lock(&mounts->lock);
    abi_overlaid *place = find_place(mounts, id, name, type);
    int has_buckets = mounts->buckets != NULL;
    abi_unlock(&mounts->lock);
    if (place || (!has_buckets && make_buckets(mounts) != AB_OK)) return place;

    if (!type) type = "";
    size_t name_size = strlen(name) + 1, type_size = strlen(type) + 1, size = sizeof *place + name_size + type_size;
    place = abi_allocate(mounts->host, size);
    if (!place) return NULL;
    char *strings = (char *)(place + 1);
    *place = (abi_overlaid){.id = id, .size = size};
    place->name = memcpy(strings, name, name_size);
    place->type = memcpy(strings + name_size, type, type_size);
    abi_lock(&mounts->lock);
    place->older = mounts->newest;
    place->in_bucket = bucket(mounts, id);
    mounts->newest = mounts->buckets[abi_first_slot(id, NULL, BUCKET_BITS)] = place;
    abi_unlock(&mounts->lock);
    return place;
}

static const uint8_t *append(uint8_t **end, const void *bytes, size_t size) {
    uint8_t *start = *end;
    if (bytes) memcpy(start, bytes, size);
    *end += size;
    return start;
}

ab_result abi_overlay_make(abi_mounts *mounts, const abi_row *model, const void *stored, abi_row *row) {
    const ab_entry *entry = &model->entry;
    const size_t padding = (AB_BULK_ALIGNMENT - sizeof(abi_mount) % AB_BULK_ALIGNMENT) % AB_BULK_ALIGNMENT;
    const uint64_t references = entry->reference_count;
    *row = (abi_row){0};
    if (model->stored_size > PTRDIFF_MAX) return ABI_FAIL(mounts->host, AB_ERROR_MEMORY, "a reloaded asset is too large");
    abi_overlaid *place = place_for(mounts, entry->id, entry->name ? entry->name : "", entry->type);
    if (!place) return AB_ERROR_MEMORY;
    abi_mount *mount = abi_mount_create(mounts, ABI_SINGLE, padding + model->stored_size + 9 * references + CHECKSUM_SIZE);
    if (!mount) return AB_ERROR_MEMORY;

    uint8_t *end = mount->as.single.bytes = (uint8_t *)(mount + 1) + padding;
    mount->name = "hot reload";
    mount->as.single.place = place;
    *row = (abi_row){.entry = *entry, .host = mounts->host, .origin = mount->name, .mount = mount};
    row->entry.name = *place->name ? place->name : NULL;
    row->entry.type = place->type;
    row->stored_size = model->stored_size;
    row->compression = model->compression;
    append(&end, stored, (size_t)model->stored_size);
    row->reference_ids = append(&end, model->reference_ids, 8 * (size_t)references);
    row->reference_modes = append(&end, model->reference_modes, (size_t)references);
    if (model->checksum) row->checksum = append(&end, model->checksum, CHECKSUM_SIZE);
    mount->as.single.row = *row;
    return AB_OK;
}

uint8_t *abi_overlay_bytes(const abi_row *row) { return row->mount->as.single.bytes; }

int abi_row_in_overlay(const abi_row *row) { return row->mount && row->mount->kind == ABI_SINGLE; }

/* Under the lock. A row that loses its last hold joins unheld, to be freed outside it. */
static void apply(abi_mounts *mounts, const abi_overlay_edit *edit, abi_mount **unheld) {
    if (edit->row) edit->row->mount->holds++;
    for (abi_overlaid *p = bucket(mounts, edit->id); p; p = p->in_bucket) {
        if (p->id != edit->id) continue;
        if (p->single && --p->single->holds == 0) {
            p->single->next = *unheld;
            *unheld = p->single;
        }
        p->single = NULL;
        p->hides = 0;
    }
    if (edit->row) {
        edit->row->mount->as.single.place->single = edit->row->mount;
    } else if (edit->hide) {
        find_place(mounts, edit->id, "", NULL)->hides = 1;
    }
}

ab_result abi_overlay_apply(abi_mounts *mounts, const abi_overlay_edit *edits, size_t count) {
    abi_mount *unheld = NULL;
    for (size_t i = 0; i < count; i++) {
        if (!edits[i].row && edits[i].hide && !place_for(mounts, edits[i].id, "", NULL)) return AB_ERROR_MEMORY;
    }
    abi_lock(&mounts->lock);
    for (size_t i = 0; i < count; i++) apply(mounts, &edits[i], &unheld);
    abi_unlock(&mounts->lock);
    for (abi_mount *next; unheld; unheld = next) {
        next = unheld->next;
        abi_free(mounts->host, unheld, unheld->size);
    }
    return AB_OK;
}

static abi_overlaid *newest(abi_mounts *mounts) {
    abi_lock(&mounts->lock);
    abi_overlaid *place = mounts->newest;
    abi_unlock(&mounts->lock);
    return place;
}

void abi_overlay_free(abi_mounts *mounts) {
    for (abi_overlaid *older, *p = mounts->newest; p; p = older) {
        older = p->older;
        abi_mount_release(p->single);
        abi_free(mounts->host, p, p->size);
    }
    abi_free(mounts->host, (void *)mounts->buckets, BUCKETS_SIZE);
}

static abi_row hold_row(const abi_overlaid *place) {
    if (!place || !place->single) return (abi_row){0};
    place->single->holds++;
    return place->single->as.single.row;
}

int abi_overlay_find(abi_mounts *mounts, ab_id id, abi_row *row) {
    abi_lock(&mounts->lock);
    const abi_overlaid *p = bucket(mounts, id);
    while (p && !(p->id == id && (p->single || p->hides))) p = p->in_bucket;
    *row = hold_row(p);
    abi_unlock(&mounts->lock);
    return p != NULL;
}

ab_result abi_overlay_each(abi_mounts *mounts, abi_visit visit, void *user) {
    ab_result result = AB_OK;
    for (const abi_overlaid *p = newest(mounts); p && result == AB_OK; p = p->older) {
        abi_lock(&mounts->lock);
        abi_row row = hold_row(p);
        abi_unlock(&mounts->lock);
        if (row.mount) result = visit(user, &row);
        abi_row_release(&row);
    }
    return result;
}
