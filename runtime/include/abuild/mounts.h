/* Where a store's assets come from, and how they are looked up. Include abuild.h,
 * not this. docs/mounts.md is the manual. */
#ifndef ABUILD_MOUNTS_H
#define ABUILD_MOUNTS_H

#ifndef ABUILD_H
#error "include abuild.h"
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Names a mount within its store. It is never 0, and never used again. */
typedef uint64_t ab_mount_id;

/* Zero is the default for every field. The strings are copied. A patch takes the
 * priority and the extensions of the pak that it applies to. */
typedef struct ab_mount_options {
    /* Where mounts share an ID the higher wins, and among equals the later. */
    int priority;
    /* Map each entry while it is in use, and not the whole pak at once. A 32-bit
     * game does so anyway for a pak of more than 256 MiB. */
    int map_on_demand;
    /* Check every byte now, and not on first use: against the signature if the store
     * has keys, and else the index and each entry against their checksums. */
    int verify_all;
    /* Shows only the assets with one of these extensions, such as "png,wav", in
     * either case. A part has its file's. */
    const char *extensions;
    /* What messages and ab_find_mount call it. The default is its path. Give a base
     * that has no path its file's name, so that it is not reported missing. */
    const char *name;
    /* Called once, on any thread, when a mount that succeeded has been unmounted and its
     * last asset freed, or its store is destroyed. It must not call into the store. */
    void (*on_close)(void *user);
    void *user;
} ab_mount_options;

/* Mounts the pak, patch or loose folder at a UTF-8 path. A patch must come after
 * the pak that it applies to. Assets that are already loaded stay as they are. */
ab_result ab_mount(ab_store *store, const char *path, int priority);

/* The same, with options. Here and below, options and mount may be NULL. */
ab_result ab_mount_path(ab_store *store, const char *path, const ab_mount_options *options, ab_mount_id *mount);

/* Mounts a pak or a patch in memory, at any address. The bytes are not copied, and
 * must stay as they are until on_close is called. */
ab_result ab_mount_memory(ab_store *store, const void *bytes, size_t size, const ab_mount_options *options,
                          ab_mount_id *mount);

/* Mounts a pak or a patch that lies at any offset of an open file, as in an APK. A
 * size of 0 means the rest of the file. The descriptor, which on Windows is the C
 * library's, stays the caller's and may be closed at once. */
ab_result ab_mount_descriptor(ab_store *store, int descriptor, uint64_t offset, uint64_t size,
                              const ab_mount_options *options, ab_mount_id *mount);

/* The mount with a name, or else AB_ERROR_NOT_FOUND. Of several, the one that wins. */
ab_result ab_find_mount(ab_store *store, const char *name, ab_mount_id *mount);

/* Hides a mount from later look-ups. Assets that were loaded from it stay valid, and
 * its file is closed once the last is freed. A patch must go before its pak. */
ab_result ab_unmount(ab_store *store, ab_mount_id mount);

/* These look an asset up without loading it. The entry's strings last until its
 * mount is unmounted. It is the entry that a load would give, so where a mount
 * overrides the asset with a GUID, the entry may have another GUID. */
ab_result ab_find(ab_store *store, ab_id id, ab_entry *entry);
ab_result ab_find_guid(ab_store *store, ab_guid guid, ab_entry *entry);

/* Finds "levels/sky.png" by that name, or else by "sky.png", or else by "sky". A
 * short name that fits two assets is AB_ERROR_AMBIGUOUS, whose message names both. */
ab_result ab_find_name(ab_store *store, const char *name, ab_entry *entry);

/* Lists the assets that ab_find would find, of a type such as "texture" or of any if
 * type is NULL: mount by mount, each in order of name. count receives how many there
 * are, and entries the first capacity of them. With a capacity of 0 it may be NULL. */
ab_result ab_list(ab_store *store, const char *type, ab_entry *entries, size_t capacity, size_t *count);

#ifdef __cplusplus
}
#endif

#endif
