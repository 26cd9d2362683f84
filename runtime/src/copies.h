/* Memory for decompressed assets, where the game gives no allocator.
 *
 * Faulting in malloc's small pages takes longer than LZ4 takes to fill them. So on 64-bit
 * Linux copies are laid one after another in large blocks of huge pages. A freed copy's
 * place is not used again while its block has others, but its pages go back to the system.
 * Any thread may call all of this, under any lock. */
#ifndef ABUILD_COPIES_H
#define ABUILD_COPIES_H

#include "host.h"

typedef struct abi_block abi_block;

/* It starts as zeros, but for the lock. */
typedef struct abi_copies {
    abi_mutex lock; /* a leaf */
    abi_block *current;
    abi_block *untidy;
} abi_copies;

/* Returns 16-byte aligned memory; or NULL, unreported, where the allocator is to be used. */
void *abi_copy_allocate(abi_copies *copies, uint64_t size, abi_block **block);
void abi_copy_free(abi_block *block, const void *copy, size_t size);

/* Stops the system from filling in the pages that are about to be dropped from a block. */
void abi_expect_holes(abi_block *block);

/* Gives back the pages of the freed copies, which is cheaper for many at once. */
void abi_copies_tidy(abi_copies *copies);

/* Every copy must have been freed. */
void abi_copies_close(abi_copies *copies);

#endif
