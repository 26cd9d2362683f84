#include "subject.h"

#include <stdlib.h>
#include <string.h>

#include "problems.h"

/* In order of interest. */
static const char *const shown_types[] = {"level", "prefab", "mesh", "atlas", "texture", "audio"};
enum { SHOWN_TYPES = sizeof shown_types / sizeof *shown_types };

static bool failed(ab_store *store, ab_result result) {
    if (result != AB_OK) problem("%s", ab_store_error(store));
    return result != AB_OK;
}

/* The caller frees the list. */
static ab_entry *list(ab_store *store, const char *type, size_t *count) {
    size_t capacity = 0;
    ab_list(store, type, NULL, 0, &capacity);
    ab_entry *entries = resized(NULL, capacity, sizeof *entries);
    if (failed(store, ab_list(store, type, entries, capacity, count)) || *count > capacity) *count = 0;
    return entries;
}

/* The first of the most interesting type, and a whole file rather than a part of one. */
static bool choose(ab_store *store, ab_entry *chosen) {
    for (int type = 0; type < SHOWN_TYPES; type++) {
        size_t count = 0, i = 0;
        ab_entry *entries = list(store, shown_types[type], &count);
        while (i < count && entries[i].name && strchr(entries[i].name, '#')) i++;
        if (count > 0) *chosen = entries[i % count];
        free(entries);
        if (count > 0) return true;
    }
    problem("these paks have no level, model, mesh, atlas, texture or sound");
    return false;
}

static bool find(ab_store *store, const char *name, ab_entry *entry) {
    if (failed(store, ab_find_name(store, name, entry))) return false;
    for (int type = 0; type < SHOWN_TYPES; type++) {
        if (!strcmp(entry->type, shown_types[type])) return true;
    }
    problem("%s is of type %s: --show takes a level, model, mesh, atlas, texture or sound", name, entry->type);
    return false;
}

static ab_handle load_scene(ab_store *store, ab_id subject) {
    size_t count = 0;
    ab_entry *entries = list(store, "scene", &count);
    ab_handle found = {0};
    for (size_t i = 0; i < count && !viewer_get_scene(store, found); i++) {
        ab_handle handle;
        ab_id level;
        if (failed(store, ab_load(store, entries[i].id, &handle))) continue;
        const viewer_scene *scene = viewer_get_scene(store, handle);
        if (scene && ab_reference_id(store, handle, scene->level, &level, NULL) == AB_OK && level == subject)
            found = handle;
        else ab_release(store, handle);
    }
    free(entries);
    return found;
}

bool subject_open(ab_store *store, const struct options *options, ab_handle *subject, ab_handle *scene) {
    ab_entry entry;
    for (int i = 0; i < options->pak_count; i++) {
        if (failed(store, ab_mount(store, options->paks[i], 0))) return false;
    }
    if (!(options->show ? find(store, options->show, &entry) : choose(store, &entry))) return false;
    if (failed(store, ab_load(store, entry.id, subject))) return false;
    if (!strcmp(entry.type, "level") || !strcmp(entry.type, "prefab")) *scene = load_scene(store, entry.id);
    return true;
}
