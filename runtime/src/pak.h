/* Reads a pak's header and index where they lie, as docs/pak-format.md gives
 * them. It knows nothing of where the bytes came from or what entries hold. */
#ifndef ABUILD_PAK_H
#define ABUILD_PAK_H

#include "host.h"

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
    ABI_COLUMNS
} abi_column;

typedef struct abi_pak {
    abi_host *host;
    const char *path; /* for messages */
    const uint8_t *bytes;
    size_t size;
    uint32_t base_count, type_count, slot_bits;
    uint64_t start[ABI_COLUMNS], count[ABI_COLUMNS];
    uint64_t index_end;
    uint8_t *checked; /* a bit for each page of the index */
} abi_pak;

typedef enum abi_compression { ABI_NONE, ABI_LZ4, ABI_ZSTD } abi_compression;

/* An entry whose every pointer has been checked against the pak. */
typedef struct abi_row {
    ab_entry entry;
    abi_pak *pak;
    const uint8_t *stored, *checksum;
    const uint8_t *reference_ids, *reference_modes;
    size_t stored_size;
    abi_compression compression;
} abi_row;

/* Checks the header alone. host, path and bytes must outlive the pak. */
ab_result abi_pak_open(abi_pak *pak, abi_host *host, const char *path, const uint8_t *bytes, size_t size);
void abi_pak_close(abi_pak *pak);

/* Looks up guid if it is given, and else id. AB_ERROR_NOT_FOUND is not reported,
 * since another pak may have the asset. */
ab_result abi_pak_find(abi_pak *pak, ab_id id, const ab_guid *guid, abi_row *row);

/* The file name of one of the pak's bases. */
ab_result abi_pak_base(abi_pak *pak, uint32_t base, const char **name);

/* The name of an asset that the pak refers to and does not hold, or NULL. */
ab_result abi_pak_outside_name(abi_pak *pak, ab_id id, const char **name);

/* What a message calls an asset: its name, or else its ID written into text. */
typedef char abi_id_text[17];
const char *abi_name_or_id(const char *name, ab_id id, abi_id_text text);

/* Reports a fault of an entry, after the names of its pak and itself. */
void abi_row_report(const abi_row *row, const char *format, ...) ABI_PRINTF(2);
#define ABI_ROW_FAIL(row, result, ...) (abi_row_report(row, __VA_ARGS__), result)

#endif
