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

/* Makes a row in memory that no look-up finds yet. It copies stored, and from model
 * the entry, references, compression, stored_size and checksum, which may be NULL. */
ab_result abi_overlay_make(abi_mounts *mounts, const abi_row *model, const void *stored, abi_row *row);

/* Puts such a row above every mount, in place of any other of its ID. The caller
 * keeps its own hold. */
ab_result abi_overlay_put(abi_mounts *mounts, const abi_row *row);

/* Hides an ID in every mount, until a row is put there. */
ab_result abi_overlay_hide(abi_mounts *mounts, ab_id id);

/* Lets the mounts show again. */
void abi_overlay_clear(abi_mounts *mounts);

#endif
