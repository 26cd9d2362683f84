/* The insides of mounts, for the files that implement mount.h and row.h. */
#ifndef ABUILD_MOUNTED_H
#define ABUILD_MOUNTED_H

#include "loose.h"
#include "mount.h"
#include "pak.h"
#include "thread.h"

typedef enum abi_mount_kind {
    ABI_PAK,
    ABI_LOOSE,
    ABI_SINGLE /* one row of the overlay */
} abi_mount_kind;

/* A pak's bytes: all in view, or else in a file that is mapped a range at a time. */
typedef struct abi_region {
    abi_window whole;
    abi_file file;
    uint64_t offset, size;
} abi_region;

typedef struct abi_overlaid abi_overlaid;

/* A patch stands in the list in place of the mount that it applies to, and with that
 * one's priority and order, so a chain of patches wins and loses as a whole. */
struct abi_mount {
    /* The lock guards these four. The rest never changes once others can see it. */
    abi_mount *next; /* the chain that this one wins over */
    size_t holds;    /* by the list, a patch, the overlay and rows */
    int listed;
    uint32_t *short_names; /* made on first use */

    abi_mounts *mounts;
    size_t size; /* of this allocation, which ends with the strings */
    abi_mount_kind kind;
    ab_mount_id id, order;
    int priority;
    const char *name, *extensions;
    void (*on_close)(void *user);
    void *user;
    abi_mount *patched;
    union {
        struct {
            abi_region region;
            abi_window index, signature;
            abi_pak reader;
        } pak;
        abi_loose loose;
        struct {
            abi_row row;
            abi_overlaid *place;
            uint8_t *bytes;
        } single;
    } as;
};

/* An ID's place in the overlay under one name and type. It lasts as long as the store,
 * and so do the strings that ab_find gave of it. */
struct abi_overlaid {
    abi_overlaid *older, *in_bucket;
    ab_id id;
    const char *name, *type;
    size_t size;
    /* Under the lock. Of an ID's places, at most one has either. */
    abi_mount *single;
    int hides;
};

struct abi_mounts {
    abi_host *host;
    abi_mutex lock;
    abi_mount *first;
    uint64_t changes;
    abi_overlaid *newest, **buckets;
};

/* A mount of zeros with one hold, followed by extra bytes. */
abi_mount *abi_mount_create(abi_mounts *mounts, abi_mount_kind kind, uint64_t extra);
void abi_mount_release(abi_mount *mount);

/* Walks the chains from the one that wins, holding each in turn and the lock only between
 * them. Start with NULL, and release the last if it is not NULL. */
abi_mount *abi_next_chain(abi_mounts *mounts, abi_mount *previous);

/* Checks and opens the pak in a mount's region. Close it even if this fails. */
ab_result abi_region_open_pak(abi_mount *mount, const ab_mount_options *options);
void abi_region_close(abi_mount *mount);

/* abi_window_open for a pak's row. */
ab_result abi_region_window(const abi_row *row, uint64_t offset, uint64_t size, abi_window *window);

/* One pak's or folder's entries, whatever hides them. The row borrows the caller's hold. */
uint32_t abi_mount_count(const abi_mount *mount);
ab_result abi_mount_row(abi_mount *mount, uint32_t number, abi_row *row);
ab_result abi_mount_name(abi_mount *mount, uint32_t number, const char **name);

/* abi_search, without measuring a loose file. */
ab_result abi_locate(abi_mounts *mounts, ab_id id, abi_row *row);

/* Gives a row its sizes if it is a loose file's. */
ab_result abi_row_measure(abi_row *row);

/* Whether the overlay decides an ID. The row is then held, or zeros if the ID is hidden. */
int abi_overlay_find(abi_mounts *mounts, ab_id id, abi_row *row);
ab_result abi_overlay_each(abi_mounts *mounts, abi_visit visit, void *user);
void abi_overlay_free(abi_mounts *mounts);

/* Whether a name has one of the extensions in a list such as "png,wav". */
int abi_has_extension(const char *name, const char *extensions);
void abi_short_names_free(abi_mount *mount);

#endif
