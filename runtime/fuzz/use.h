/* Reads assets as a game would, trusting all that validation promises. */
#ifndef USE_H
#define USE_H

#include "expect.h"

/* What has been read. values is the same on every machine, each with assets cooked
 * for it; bytes also has what depends on the byte order. */
typedef struct digest {
    uint64_t values, bytes;
} digest;

static inline void note(digest *d, uint64_t value) { d->values = (d->values ^ value) * UINT64_C(0x100000001b3) + 1; }

/* Notes count numbers of a size, in this machine's order. */
void note_numbers(digest *d, const void *numbers, size_t size, size_t count);

/* Reads bytes whose meaning is not known. */
void touch(digest *d, const void *bytes, size_t size);

/* Calls every accessor of an asset of a built-in type, and notes every number. The
 * tests generate this from the schemas. */
void walk_asset(digest *d, uint32_t magic, const void *root);

/* Walks an asset, follows its indices, and gives it to the helpers for its type. */
void use_asset(digest *d, const void *root);

/* The root of a loaded asset of any built-in type, or NULL. */
const void *builtin_root(const ab_store *store, ab_handle handle);

#endif
