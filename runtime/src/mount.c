/* The list of mounts: what comes into it, in what order, and when it goes. */
#include <string.h>

#include "mounted.h"
#include "store.h"

/* More would crowd a 32-bit game's address space. */
#define MOST_TO_MAP_WHOLE (sizeof(void *) < 8 ? UINT64_C(256) << 20 : (uint64_t)PTRDIFF_MAX)

ab_result abi_mounts_create(abi_host *host, abi_mounts **mounts) {
    *mounts = abi_allocate(host, sizeof **mounts);
    if (!*mounts) return AB_ERROR_MEMORY;
    memset(*mounts, 0, sizeof **mounts);
    (*mounts)->host = host;
    if (abi_mutex_create(&(*mounts)->lock)) return AB_OK;
    abi_free(host, *mounts, sizeof **mounts);
    *mounts = NULL;
    return ABI_FAIL(host, AB_ERROR_MEMORY, "cannot make a lock");
}

void abi_mounts_destroy(abi_mounts *mounts) {
    if (!mounts) return;
    abi_overlay_free(mounts);
    for (abi_mount *next, *mount = mounts->first; mount; mount = next) {
        next = mount->next;
        abi_mount_release(mount);
    }
    abi_mutex_destroy(&mounts->lock);
    abi_free(mounts->host, mounts, sizeof *mounts);
}

uint64_t abi_mounts_changes(abi_mounts *mounts) {
    abi_lock(&mounts->lock);
    uint64_t changes = mounts->changes;
    abi_unlock(&mounts->lock);
    return changes;
}

abi_mount *abi_mount_create(abi_mounts *mounts, abi_mount_kind kind, uint64_t extra) {
    abi_mount *mount = abi_allocate(mounts->host, sizeof *mount + extra);
    if (!mount) return NULL;
    memset(mount, 0, sizeof *mount);
    mount->holds = 1;
    mount->mounts = mounts;
    mount->size = (size_t)(sizeof *mount + extra);
    mount->kind = kind;
    return mount;
}

void abi_mount_release(abi_mount *mount) {
    while (mount) {
        abi_mounts *mounts = mount->mounts;
        abi_lock(&mounts->lock);
        size_t holds = --mount->holds;
        abi_unlock(&mounts->lock);
        if (holds > 0) return;
        abi_mount *patched = mount->patched;
        abi_short_names_free(mount);
        if (mount->kind == ABI_PAK) abi_region_close(mount);
        if (mount->kind == ABI_LOOSE) abi_loose_close(&mount->as.loose);
        if (mount->id && mount->on_close) mount->on_close(mount->user);
        abi_free(mounts->host, mount, mount->size);
        mount = patched;
    }
}

static int wins_over(const abi_mount *a, const abi_mount *b) {
    return a->priority != b->priority ? a->priority > b->priority : a->order > b->order;
}

abi_mount *abi_next_chain(abi_mounts *mounts, abi_mount *previous) {
    abi_lock(&mounts->lock);
    abi_mount *next = mounts->first;
    if (previous && previous->listed) {
        next = previous->next;
        previous->holds--;
        previous = NULL;
    }
    while (previous && next && !wins_over(previous, next)) next = next->next;
    if (next) next->holds++;
    abi_unlock(&mounts->lock);
    abi_mount_release(previous);
    return next;
}

static void replace(abi_mount **link, abi_mount *mount) {
    (*link)->listed = 0;
    mount->listed = 1;
    mount->next = (*link)->next;
    *link = mount;
}

static void link_alone(abi_mounts *mounts, abi_mount *mount) {
    abi_mount **link = &mounts->first;
    mount->order = mount->id;
    while (*link && wins_over(*link, mount)) link = &(*link)->next;
    mount->listed = 1;
    mount->next = *link;
    *link = mount;
}

/* The list's hold on the patched mount becomes the patch's. */
static ab_result link_patch(abi_mounts *mounts, abi_mount *patch) {
    for (abi_mount **link = &mounts->first; *link; link = &(*link)->next) {
        if ((*link)->kind != ABI_PAK || !abi_pak_applies_to(&patch->as.pak.reader, &(*link)->as.pak.reader)) continue;
        if ((*link)->extensions && abi_pak_is_stripped(&patch->as.pak.reader)) return AB_ERROR_UNSUPPORTED;
        patch->patched = *link;
        patch->priority = (*link)->priority;
        patch->order = (*link)->order;
        patch->extensions = (*link)->extensions;
        replace(link, patch);
        return AB_OK;
    }
    return AB_ERROR_MISSING_BASE;
}

static int lacks_names(abi_mount *mount) {
    if (mount->kind == ABI_PAK) return abi_pak_is_stripped(&mount->as.pak.reader);
    for (uint32_t i = 0; i < mount->as.loose.count; i++) {
        if (!mount->as.loose.entries[i].entry.name) return 1;
    }
    return 0;
}

static ab_result cannot_filter(const abi_mount *mount) {
    return ABI_FAIL(mount->mounts->host, AB_ERROR_UNSUPPORTED, "%s has no names to filter by extension: build it with its names",
                    mount->name);
}

static ab_result add(abi_mount *mount, ab_mount_id *id) {
    abi_mounts *mounts = mount->mounts;
    int is_patch = mount->kind == ABI_PAK && abi_pak_is_patch(&mount->as.pak.reader);
    if (!is_patch && mount->extensions && lacks_names(mount)) return cannot_filter(mount);
    ab_result result = AB_OK;
    abi_lock(&mounts->lock);
    mount->id = mounts->changes + 1;
    if (is_patch) {
        result = link_patch(mounts, mount);
    } else {
        link_alone(mounts, mount);
    }
    if (result == AB_OK) {
        mount->holds++;
        mounts->changes++;
    } else {
        mount->id = 0;
    }
    abi_unlock(&mounts->lock);
    if (result == AB_ERROR_UNSUPPORTED) return cannot_filter(mount);
    if (result != AB_OK) {
        return ABI_FAIL(mounts->host, result,
                        "%s is a patch of a pak that is not mounted, or is already patched: mount the pak that it was made "
                        "from, and then its patches in order",
                        mount->name);
    }
    if (id) *id = mount->id;
    abi_inform(mounts->host, "mounted %s: %lu entries", mount->name, (unsigned long)abi_mount_count(mount));
    return AB_OK;
}

static abi_mount *begin(abi_mounts *mounts, const char *name, const ab_mount_options *options) {
    const char *extensions = options && options->extensions ? options->extensions : "";
    if (options && options->name) name = options->name;
    size_t name_size = strlen(name) + 1, extensions_size = strlen(extensions) + 1;
    abi_mount *mount = abi_mount_create(mounts, ABI_PAK, name_size + extensions_size);
    if (!mount) return NULL;
    char *strings = (char *)(mount + 1);
    mount->name = memcpy(strings, name, name_size);
    if (*extensions) mount->extensions = memcpy(strings + name_size, extensions, extensions_size);
    if (options) {
        mount->priority = options->priority;
        mount->on_close = options->on_close;
        mount->user = options->user;
    }
    return mount;
}

static ab_result finish(abi_mount *mount, ab_result result, ab_mount_id *id) {
    if (result == AB_OK) result = add(mount, id);
    abi_mount_release(mount);
    return result;
}

static ab_result open_in_file(abi_mount *mount, uint64_t offset, uint64_t size, const ab_mount_options *options) {
    abi_host *host = mount->mounts->host;
    abi_region *region = &mount->as.pak.region;
    if (offset > region->file.size || size > region->file.size - offset) {
        return ABI_FAIL(host, AB_ERROR_ARGUMENT, "%s: %llu bytes from offset %llu do not fit in a file of %llu", mount->name,
                        (unsigned long long)size, (unsigned long long)offset, (unsigned long long)region->file.size);
    }
    region->offset = offset;
    region->size = size ? size : region->file.size - offset;
    if (region->size > 0 && region->size <= MOST_TO_MAP_WHOLE && !(options && options->map_on_demand)) {
        ABI_TRY(abi_file_map(host, mount->name, &region->file, offset, (size_t)region->size, &region->whole));
        abi_file_close(&region->file);
    }
    return abi_region_open_pak(mount, options);
}

static ab_result open_path(abi_mount *mount, const char *path, const ab_mount_options *options) {
    abi_host *host = mount->mounts->host;
    abi_file file;
    ABI_TRY(abi_file_open(host, path, &file));
    if (file.kind == ABI_REGULAR) {
        mount->as.pak.region.file = file;
        return open_in_file(mount, 0, 0, options);
    }
    mount->kind = ABI_LOOSE;
    ABI_TRY(abi_loose_open(&mount->as.loose, host, mount->name, file));
    if (host->settings.public_key_count == 0) return AB_OK;
    return ABI_FAIL(host, AB_ERROR_SIGNATURE, "%s is a folder, which cannot be signed: mount a signed pak", mount->name);
}

ab_result ab_mount(ab_store *store, const char *path, int priority) {
    ABI_NEED(store, path);
    return ab_mount_path(store, path, &(ab_mount_options){.priority = priority}, NULL);
}

ab_result ab_mount_path(ab_store *store, const char *path, const ab_mount_options *options, ab_mount_id *mount) {
    if (mount) *mount = 0;
    ABI_NEED(store, path);
    abi_mount *made = begin(store->mounts, path, options);
    if (!made) return AB_ERROR_MEMORY;
    return finish(made, open_path(made, path, options), mount);
}

ab_result ab_mount_memory(ab_store *store, const void *bytes, size_t size, const ab_mount_options *options,
                          ab_mount_id *mount) {
    if (mount) *mount = 0;
    ABI_NEED(store, bytes);
    abi_mount *made = begin(store->mounts, "the pak in memory", options);
    if (!made) return AB_ERROR_MEMORY;
    made->as.pak.region.whole = (abi_window){.bytes = bytes, .size = size, .backing = ABI_BORROWED};
    made->as.pak.region.size = size;
    return finish(made, abi_region_open_pak(made, options), mount);
}

ab_result ab_mount_descriptor(ab_store *store, int descriptor, uint64_t offset, uint64_t size,
                              const ab_mount_options *options, ab_mount_id *mount) {
    if (mount) *mount = 0;
    if (!store) return AB_ERROR_ARGUMENT;
    abi_mount *made = begin(store->mounts, "the pak behind a descriptor", options);
    if (!made) return AB_ERROR_MEMORY;
    ab_result result = abi_file_duplicate(&store->host, made->name, descriptor, &made->as.pak.region.file);
    if (result == AB_OK) result = open_in_file(made, offset, size, options);
    return finish(made, result, mount);
}

ab_result ab_find_mount(ab_store *store, const char *name, ab_mount_id *mount) {
    if (mount) *mount = 0;
    ABI_NEED(store, name);
    ABI_NEED(store, mount);
    abi_lock(&store->mounts->lock);
    for (const abi_mount *top = store->mounts->first; top; top = top->next) {
        for (const abi_mount *m = top; m && !*mount; m = m->patched) {
            if (strcmp(m->name, name) == 0) *mount = m->id;
        }
    }
    abi_unlock(&store->mounts->lock);
    return *mount ? AB_OK : ABI_FAIL(&store->host, AB_ERROR_NOT_FOUND, "no mount is called %s", name);
}

static const abi_mount *in_chain(const abi_mount *mount, ab_mount_id id) {
    while (mount && mount->id != id) mount = mount->patched;
    return mount;
}

ab_result ab_unmount(ab_store *store, ab_mount_id mount) {
    if (!store) return AB_ERROR_ARGUMENT;
    abi_mounts *mounts = store->mounts;
    abi_lock(&mounts->lock);
    abi_mount **link = &mounts->first;
    while (*link && !in_chain(*link, mount)) link = &(*link)->next;
    abi_mount *top = *link;
    if (top && top->id != mount) {
        top->holds++;
    } else if (top && top->patched) {
        top->patched->holds++;
        replace(link, top->patched);
    } else if (top) {
        top->listed = 0;
        *link = top->next;
    }
    mounts->changes += top && top->id == mount;
    abi_unlock(&mounts->lock);
    if (!top) return ABI_FAIL(&store->host, AB_ERROR_ARGUMENT, "ab_unmount: there is no such mount");
    ab_result result = AB_OK;
    if (top->id == mount) {
        abi_inform(&store->host, "unmounted %s", top->name);
    } else {
        result = ABI_FAIL(&store->host, AB_ERROR_ARGUMENT, "%s is patched: unmount %s first", in_chain(top, mount)->name, top->name);
    }
    abi_mount_release(top);
    return result;
}
