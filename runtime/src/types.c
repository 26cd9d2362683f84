/* A game's own types. */
#include "asset.h"
#include "bytes.h"
#include "store.h"

static int was_named(const ab_asset_type *type, const char *name) {
    for (uint32_t i = 0; i < type->migration_count; i++) {
        if (strcmp(type->migrations[i].name, name) == 0) return 1;
    }
    return 0;
}

const ab_asset_type *abi_type_named(const abi_registered *types, const char *name) {
    const ab_asset_type *found = abi_builtin_type(name, 0);
    for (; types; types = types->next) {
        if (strcmp(types->type.name, name) == 0) return &types->type;
        if (!found && was_named(&types->type, name)) found = &types->type;
    }
    return found;
}

static ab_result add_type(ab_store *store, const ab_asset_type *type) {
    const ab_asset_type *other = abi_type_named(store->types, type->name);
    if (other && strcmp(other->name, type->name) == 0) {
        return ABI_FAIL(&store->host, AB_ERROR_ARGUMENT, "ab_register_type: the store knows %s already", type->name);
    }
    other = abi_builtin_type(NULL, type->magic);
    for (const abi_registered *r = store->types; r; r = r->next) {
        if (r->type.magic == type->magic) other = &r->type;
    }
    if (other) {
        return ABI_FAIL(&store->host, AB_ERROR_ARGUMENT, "ab_register_type: %s has the magic of %s", type->name, other->name);
    }
    for (uint32_t i = 0; i < store->table.count; i++) {
        const abi_record *record = abi_record_at(&store->table, i);
        if (!abi_is_live(record) || record->payload.magic) continue;
        if (strcmp(record->row.entry.type, type->name) == 0 || was_named(type, record->row.entry.type)) {
            return ABI_ROW_FAIL(&record->row, AB_ERROR_ARGUMENT, "is loaded as plain bytes: register %s before loading any",
                                type->name);
        }
    }
    abi_registered *added = abi_allocate(&store->host, sizeof *added);
    if (!added) return AB_ERROR_MEMORY;
    *added = (abi_registered){store->types, *type};
    store->types = added;
    return AB_OK;
}

ab_result ab_register_type(ab_store *store, const ab_asset_type *type) {
    ABI_NEED(store, type);
    ABI_NEED(store, type->name);
    if (!type->migrations) ABI_NEED(store, type->validate);
    abi_lock(&store->lock);
    ab_result result = add_type(store, type);
    abi_unlock(&store->lock);
    return result;
}

const ab_asset_type *abi_store_type(ab_store *store, const char *name) {
    abi_lock(&store->lock);
    const abi_registered *types = store->types;
    abi_unlock(&store->lock);
    return abi_type_named(types, name);
}
