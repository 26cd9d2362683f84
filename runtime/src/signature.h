/* Checks a pak against the signature block that follows it, as docs/pak-format.md
 * gives it. Nothing here allocates, locks or remembers, so any thread may call it,
 * and a caller that wants a page checked only once keeps a bit for it.
 *
 * Each function returns NULL, or what is wrong, worded to follow the pak's path:
 * "is not signed". */
#ifndef ABUILD_SIGNATURE_H
#define ABUILD_SIGNATURE_H

#include <stddef.h>
#include <stdint.h>

enum { ABI_DIGEST_SIZE = 32, ABI_KEY_SIZE = 32 };

typedef struct abi_signature {
    const uint8_t *pak;
    const uint8_t *block; /* NULL if the pak is not signed */
    uint64_t file_size, checksums_end, entry_count, leaf_count;
    uint8_t digest[ABI_DIGEST_SIZE]; /* the pak's, once abi_signature_verify has passed */
} abi_signature;

/* Stands for the comparison of file_size with the file's size, with keys or without:
 * the file ends at file_size, or with a block of the right size. The header has passed
 * its checksum and is in this machine's byte order. checksums_end is where the page
 * checksums end. A failure is damage. */
const char *abi_signature_find(abi_signature *signature, const uint8_t *pak, size_t size, uint64_t checksums_end);

/* Checks that one of the keys, which lie one after another, signed the header and the
 * top of the tree. Its cost is the same for every pak. The rest need it to have passed. */
const char *abi_signature_verify(abi_signature *signature, const uint8_t *keys, size_t key_count);

/* Checks a page of the index, numbered as for its checksum. */
const char *abi_signature_check_page(const abi_signature *signature, uint64_t page);

/* Checks count of an entry's stored bytes, starting at from, by reading the pieces of
 * 256 KiB that they lie in. row is its number, and offset and stored_size come from
 * pages that have been checked. */
const char *abi_signature_check_entry(const abi_signature *signature, uint32_t row, uint64_t offset,
                                      uint64_t stored_size, uint64_t from, uint64_t count);

/* Checks every byte of the file, with the padding and the block. rows_at and offsets_at
 * are where those sections of the index start. */
const char *abi_signature_check_all(const abi_signature *signature, uint64_t rows_at, uint64_t offsets_at);

#endif
