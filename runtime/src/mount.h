/* A store's mounts, look-up across them, and the overlay above them.
 *
 * They have a lock of their own, under which nothing else is called. So all of
 * this may be called from any thread, and should be outside the store's lock. */
#ifndef ABUILD_MOUNT_H
#define ABUILD_MOUNT_H

#include "row.h"

typedef struct abi_mounts abi_mounts;

/* host must outlive them. Release every row before destroying them. */
ab_result abi_mounts_create(abi_host *host, abi_mounts **mounts);
void abi_mounts_destroy(abi_mounts *mounts);

/* Finds an ID in the mount that wins. AB_ERROR_NOT_FOUND is not reported. On failure
 * the row is zeros. */
ab_result abi_search(abi_mounts *mounts, ab_id id, abi_row *row);

/* The same, but reports why not. owner is the entry that refers to it, if any. */
ab_result abi_resolve(abi_mounts *mounts, ab_id id, const abi_row *owner, abi_row *row);

/* Visits each row that abi_search would find, until visit fails. The row is lent for
 * the call. A loose file's size is left 0, since measuring it takes a system call. */
typedef ab_result (*abi_visit)(void *user, const abi_row *row);
ab_result abi_each_row(abi_mounts *mounts, abi_visit visit, void *user);

/* Visits each pak, patch and folder. Its name is the origin of its rows. */
ab_result abi_each_mount(abi_mounts *mounts, ab_result (*visit)(void *user, const char *name, const char *platform),
                         void *user);

/* Goes up at each mount and unmount, and not when the overlay changes. */
uint64_t abi_mounts_changes(abi_mounts *mounts);

/* Makes a row in memory that no look-up finds yet. From model it copies the entry,
 * references, compression, stored_size and checksum, which may be NULL. It copies stored
 * too; if that is NULL, fill abi_overlay_bytes, which are 16-byte aligned. */
ab_result abi_overlay_make(abi_mounts *mounts, const abi_row *model, const void *stored, abi_row *row);
uint8_t *abi_overlay_bytes(const abi_row *row);

int abi_row_in_overlay(const abi_row *row);

/* Puts a row of abi_overlay_make's above every mount; or without one, hides the ID; or
 * without either, lets the mounts show again. The caller keeps its own hold. */
typedef struct abi_overlay_edit {
    ab_id id;
    const abi_row *row;
    int hide;
} abi_overlay_edit;

/* Makes all the edits at once, or none. Only hiding an ID that the overlay has never met
 * can fail. */
ab_result abi_overlay_apply(abi_mounts *mounts, const abi_overlay_edit *edits, size_t count);

#endif
