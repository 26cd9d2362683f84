/* Reads a pak's header and index where they lie, as docs/pak-format.md gives
 * them. It knows nothing of where the bytes came from or what entries hold. */
#ifndef ABUILD_PAK_H
#define ABUILD_PAK_H

#include "row.h"
#include "signature.h"

/* The parts of the index, in their order. */
typedef enum abi_column {
    ABI_LABEL_STARTS,
    ABI_LABEL_TEXT,
    ABI_ROWS,
    ABI_OFFSETS,
    ABI_ID_SLOTS,
    ABI_GUID_SLOTS,
    ABI_REFERENCE_STARTS,
    ABI_REFERENCE_IDS,
    ABI_REFERENCE_MODES,
    ABI_OUTSIDE_IDS,
    ABI_NAME_STARTS,
    ABI_NAME_TEXT,
    ABI_DIGESTS,
    ABI_DELETED_IDS,
    ABI_COLUMNS
} abi_column;

/* Once it is open, any thread may read it. */
typedef struct abi_pak {
    abi_host *host;
    const char *path;     /* for messages */
    const uint8_t *bytes; /* the first head_size */
    uint64_t size;        /* without a signature block */
    uint64_t index_end, head_size;
    uint32_t flags, base_count, type_count, slot_bits;
    uint64_t start[ABI_COLUMNS], count[ABI_COLUMNS];
    abi_signature signature;
    const uint8_t *digests; /* a patch's old and new */
    uint8_t *checked;       /* a bit for each page of the index */
} abi_pak;

/* Checks the header of a file of file_size bytes, which gives size and head_size. host and
 * path must outlive the pak. */
ab_result abi_pak_read_header(abi_pak *pak, abi_host *host, const char *path, const uint8_t *header, uint64_t file_size);

/* Then takes the file's first head_size bytes and those after size, which must outlive the
 * pak too, and checks the signature if the host has keys. It reads no more of a large pak
 * than of a small one. A pak of zeros, or one that failed to open, may be closed. */
ab_result abi_pak_open(abi_pak *pak, const uint8_t *head, const uint8_t *block, size_t block_size);
void abi_pak_close(abi_pak *pak);

int abi_pak_is_stripped(const abi_pak *pak);
int abi_pak_is_patch(const abi_pak *pak);

/* Whether a patch goes on the chain that has top as its last file. */
int abi_pak_applies_to(const abi_pak *patch, const abi_pak *top);
ab_result abi_pak_deletes(abi_pak *patch, ab_id id, int *deleted);

/* Looks up guid if it is given, and else id. AB_ERROR_NOT_FOUND is not reported,
 * since another pak may have the asset. */
ab_result abi_pak_locate(abi_pak *pak, ab_id id, const ab_guid *guid, uint32_t *number);

/* Fills in all of a row but its mount. */
ab_result abi_pak_row(abi_pak *pak, uint32_t number, abi_row *row);

/* An entry's name, or NULL if they are stripped. */
ab_result abi_pak_name(abi_pak *pak, uint64_t number, const char **name);

ab_result abi_pak_platform(abi_pak *pak, const char **name);

/* The file name of one of the pak's bases. */
ab_result abi_pak_base(abi_pak *pak, uint32_t base, const char **name);

/* The name of an asset that the pak refers to and does not hold, or NULL. */
ab_result abi_pak_outside_name(abi_pak *pak, ab_id id, const char **name);

/* Checks every page of the index. */
ab_result abi_pak_check_index(abi_pak *pak);

/* Where probing for guid, or else id, starts in a table of 2^bits slots. */
uint32_t abi_first_slot(ab_id id, const ab_guid *guid, uint32_t bits);

/* Reports what a function of signature.h found, if anything. */
ab_result abi_pak_signed(const abi_pak *pak, const char *fault);

#endif
