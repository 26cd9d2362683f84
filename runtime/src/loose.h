/* A folder of plain files and the abuild.index that lists them, as
 * docs/pak-format.md gives it. The index is read once; a file, at each load. */
#ifndef ABUILD_LOOSE_H
#define ABUILD_LOOSE_H

#include "file.h"

typedef struct abi_loose_entry {
    ab_entry entry;
    const char *path;
    uint32_t first_reference;
} abi_loose_entry;

typedef struct abi_loose {
    abi_host *host;
    const char *name; /* for messages */
    const char *platform;
    abi_file folder;
    char *text; /* the index, cut into strings */
    size_t text_size;
    void *tables; /* all that follows lies in this */
    size_t tables_size;
    uint64_t *reference_ids;
    abi_loose_entry *entries;
    uint32_t *slots; /* those of IDs and then those of GUIDs, as in a pak */
    uint8_t *reference_modes;
    uint32_t count, reference_count, slot_bits;
} abi_loose;

/* Takes the folder. Close it even if this fails. */
ab_result abi_loose_open(abi_loose *loose, abi_host *host, const char *name, abi_file folder);
void abi_loose_close(abi_loose *loose);

/* Looks up guid if it is given, and else id. AB_ERROR_NOT_FOUND is not reported. */
ab_result abi_loose_locate(const abi_loose *loose, ab_id id, const ab_guid *guid, uint32_t *number);

/* Fills in a row, but for its sizes, which abi_loose_measure gives. */
void abi_loose_row(const abi_loose *loose, uint32_t number, abi_row *row);
ab_result abi_loose_measure(const abi_loose *loose, abi_row *row);

/* A file is copied and not mapped, since an editor may write into it at any time. */
ab_result abi_loose_read(const abi_loose *loose, const abi_row *row, uint64_t offset, size_t size, abi_window *window);

/* For abi_loose_open: fills the tables from the text, which ends with a zero. */
ab_result abi_loose_parse(abi_loose *loose);

/* For abi_loose_parse: the slot that has the ID or GUID, or the empty one where it belongs. */
uint32_t *abi_loose_slot(const abi_loose *loose, ab_id id, const ab_guid *guid);

#endif
