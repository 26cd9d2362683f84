#ifndef ABUILD_STORE_H
#define ABUILD_STORE_H

#include "table.h"

typedef struct abi_mount {
    struct abi_mount *next; /* the one that this wins over */
    int priority;
    abi_mapping mapping;
    abi_pak pak;
    char path[];
} abi_mount;

typedef struct abi_registered {
    struct abi_registered *next;
    ab_asset_type type;
} abi_registered;

/* Between calls, all that a loaded asset references eagerly is loaded too. */
struct ab_store {
    abi_host host;
    abi_mount *mounts;
    abi_registered *types;
    abi_table table;
    abi_decoder decoder;
};

void abi_unmount_all(ab_store *store);
void abi_forget_types(ab_store *store);

/* The registered or built-in type that a pak calls name, or once did; or NULL. */
const ab_asset_type *abi_type_named(const abi_registered *types, const char *name);

/* Finds an ID in the mount that wins, or reports why not. owner is the entry that
 * refers to it, if any. */
ab_result abi_resolve(ab_store *store, ab_id id, const abi_row *owner, abi_row *row);

/* Refuses a NULL argument of a public function. */
#define ABI_NEED(store, argument)                                                                           \
    do {                                                                                                    \
        if (!(store)) return AB_ERROR_ARGUMENT;                                                             \
        if (!(argument)) return ABI_FAIL(&(store)->host, AB_ERROR_ARGUMENT, "%s: %s is NULL", __func__, #argument); \
    } while (0)

#endif
