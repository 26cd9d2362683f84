/* Checks a pak against the signature block that follows it, as docs/pak-format.md
 * gives it. Nothing here allocates, locks or remembers, so any thread may call it,
 * and a caller that wants a page checked only once keeps a bit for it.
 *
 * Each function returns NULL, or what is wrong, worded to follow the pak's path:
 * "is not signed". */
#ifndef ABUILD_SIGNATURE_H
#define ABUILD_SIGNATURE_H

#include "sha256.h"

enum { ABI_PAK_HEADER_SIZE = 192, ABI_INDEX_PAGE = 4096, ABI_ROW_SIZE = 64 };
enum { ABI_DIGEST_SIZE = 32, ABI_KEY_SIZE = 32, ABI_PIECE_SIZE = 256 * 1024 };

typedef struct abi_signature {
    const uint8_t *head;
    const uint8_t *block; /* NULL if the pak is not signed */
    uint64_t checksums_end, file_size, entry_count, leaf_count;
    abi_sha256_function *sha256;
    uint8_t digest[ABI_DIGEST_SIZE]; /* the pak's, once abi_signature_verify has passed */
} abi_signature;

/* Checks the shape of what follows file_size, with keys or without; a failure is damage.
 * head is the pak up to the end of its page checksums, with a header that has been
 * checked. block_size is 0 for a file that ends at file_size. Both must stay. */
const char *abi_signature_find(abi_signature *signature, const uint8_t *head, uint64_t checksums_end,
                               const uint8_t *block, uint64_t block_size);

/* Checks that one of the keys, which lie one after another, signed the header and the
 * top of the tree. Its cost is the same for every pak. The rest need it to have passed. */
const char *abi_signature_verify(abi_signature *signature, const uint8_t *keys, size_t key_count);

/* Checks a page of the index, numbered as for its checksum. */
const char *abi_signature_check_page(const abi_signature *signature, uint64_t page);

/* Checks size bytes, which lie at from within the stored bytes of a row whose offset is
 * given. from is a multiple of ABI_PIECE_SIZE, and so is size unless they end the entry.
 * The offset and the stored size come from pages that have been checked. */
const char *abi_signature_check_pieces(const abi_signature *signature, uint32_t row, uint64_t offset, uint64_t from,
                                       const uint8_t *bytes, size_t size);

/* Gives from 1 to ABI_PIECE_SIZE bytes below file_size, until its next call, or NULL. */
typedef const uint8_t *abi_signature_reader(void *user, uint64_t offset, size_t size);

/* Checks every byte of the file, with the padding and the block. rows_at and offsets_at
 * are where those sections of the index start. */
const char *abi_signature_check_all(const abi_signature *signature, uint64_t rows_at, uint64_t offsets_at,
                                    abi_signature_reader *reader, void *user);

#endif
