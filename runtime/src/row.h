/* An entry of any kind of mount, and the way to its bytes.
 *
 * All of this may be called from any thread. It may read files, log and call the
 * allocator, so call it outside the store's lock; abi_row_retain alone does none. */
#ifndef ABUILD_ROW_H
#define ABUILD_ROW_H

#include "host.h"

typedef struct abi_mount abi_mount;

typedef enum abi_compression { ABI_NONE, ABI_LZ4, ABI_ZSTD } abi_compression;

/* Every pointer has been checked, and lasts while the row holds its mount. */
typedef struct abi_row {
    ab_entry entry;
    abi_host *host;
    const char *origin;      /* the mount's name, for messages */
    const uint8_t *checksum; /* of the stored bytes; NULL for a loose file */
    const uint8_t *reference_ids, *reference_modes; /* IDs at any alignment */
    uint64_t stored_size;
    abi_compression compression;
    abi_mount *mount;
    uint32_t number; /* within the mount */
    uint64_t offset; /* of the stored bytes, within a pak */
} abi_row;

/* A row that a look-up gave holds its mount, which so outlives ab_unmount. Release
 * it once, and once more for each retain. Releasing zeroes the row, and releasing
 * zeros does nothing. */
void abi_row_retain(const abi_row *row);
void abi_row_release(abi_row *row);

typedef enum abi_backing {
    ABI_BORROWED, /* memory that must keep its contents: the game's, or the overlay's */
    ABI_MAPPED,   /* a file's pages, which the system may be told to drop or prefetch */
    ABI_COPIED    /* an allocation of this window's own, which may be written to */
} abi_backing;

/* Stored bytes, at any alignment unless they are copied. bytes is never NULL. */
typedef struct abi_window {
    const uint8_t *bytes;
    size_t size;
    abi_backing backing;
    void *own; /* what closing unmaps or frees, if anything */
    size_t own_size;
} abi_window;

/* Gives a range of a row's stored bytes, having checked the entry's signature if
 * the store has a key. For a pak that is mapped whole it allocates nothing. Close
 * the window before the row is released. Closing zeros does nothing. */
ab_result abi_window_open(const abi_row *row, uint64_t offset, uint64_t size, abi_window *window);
void abi_window_close(abi_host *host, abi_window *window);

/* What a message calls an asset: its name, or else its ID written into text. */
typedef char abi_id_text[17];
const char *abi_name_or_id(const char *name, ab_id id, abi_id_text text);

/* Reports a fault of an entry, after the names of its mount and itself. */
void abi_row_report(const abi_row *row, const char *format, ...) ABI_PRINTF(2);
#define ABI_ROW_FAIL(row, result, ...) (abi_row_report(row, __VA_ARGS__), result)

#endif
