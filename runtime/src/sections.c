/* Instances of the dynamic section, and dropping the temporary one. */
#include <string.h>

#include "lifetime.h"
#include "pages.h"

/* Its copy of the section follows it. */
typedef struct abi_instance {
    ab_instance shown;
    struct abi_instance *next, **link;
    abi_record *record; /* pinned */
    const void *root;   /* the game may write over what it is shown */
    size_t size;        /* with the copy */
} abi_instance;

enum { COPY_AT = (sizeof(abi_instance) + AB_BULK_ALIGNMENT - 1) / AB_BULK_ALIGNMENT * AB_BULK_ALIGNMENT };

static ab_result find_typed(ab_store *store, const char *caller, ab_handle handle, abi_record **record) {
    *record = abi_table_loaded(&store->table, handle);
    if (!*record || !abi_is_live(*record)) return ABI_FAIL(&store->host, AB_ERROR_ARGUMENT, "%s: the handle is stale", caller);
    if ((*record)->payload.magic) return AB_OK;
    return ABI_ROW_FAIL(&(*record)->row, AB_ERROR_ARGUMENT, "has no sections: its type is neither built in nor registered");
}

static size_t section_size(const abi_payload *payload, ab_section section) {
    return ((const ab_asset_header *)payload->bytes)->sections[section].size;
}

static ab_result add_instance(ab_store *store, ab_handle asset, ab_instance **instance) {
    abi_record *record;
    ABI_TRY(find_typed(store, "ab_instance_create", asset, &record));
    const void *root = abi_root_of(&record->payload);
    size_t size = section_size(&record->payload, AB_SECTION_DYNAMIC);
    abi_instance *added = abi_allocate(&store->host, (uint64_t)COPY_AT + size);
    if (!added) return AB_ERROR_MEMORY;
    *added = (abi_instance){{asset, root, (char *)added + COPY_AT, size}, store->instances, &store->instances, record, root, COPY_AT + size};
    if (added->next) added->next->link = &added->next;
    store->instances = added;
    record->pins++;
    *instance = &added->shown;
    return AB_OK;
}

ab_result ab_instance_create(ab_store *store, ab_handle asset, ab_instance **instance) {
    if (instance) *instance = NULL;
    ABI_NEED(store, instance);
    abi_lock(&store->lock);
    ab_result result = add_instance(store, asset, instance);
    abi_unlock(&store->lock);
    if (*instance) memcpy((*instance)->dynamic, ab_section_of((*instance)->root, AB_SECTION_DYNAMIC), (*instance)->size);
    return result;
}

void ab_instance_destroy(ab_store *store, ab_instance *instance) {
    abi_instance *own = (abi_instance *)instance;
    if (!store || !own) return;
    abi_lock(&store->lock);
    *own->link = own->next;
    if (own->next) own->next->link = own->link;
    abi_unpin(store, own->record);
    abi_unlock(&store->lock);
    abi_free(&store->host, own, own->size);
}

int abi_instance_uses(const ab_store *store, const abi_payload *payload) {
    const abi_instance *instance = store->instances;
    while (instance && instance->root != abi_root_of(payload)) instance = instance->next;
    return instance != NULL;
}

void abi_free_instances(ab_store *store) {
    while (store->instances) {
        abi_instance *first = store->instances;
        store->instances = first->next;
        abi_free(&store->host, first, first->size);
    }
}

static const uint8_t *temporary(const abi_payload *payload) { return ab_section_of(abi_root_of(payload), AB_SECTION_TEMPORARY); }

static void set_dropped(ab_store *store, abi_payload *payload, size_t dropped) {
    store->table.size -= abi_payload_weight(payload);
    payload->dropped = (uint32_t)dropped;
    store->table.size += abi_payload_weight(payload);
    store->clock++;
}

/* Memory that the game lent, or that a reload sent, has no other copy and stays. */
ab_result ab_drop_temporary(ab_store *store, ab_handle asset) {
    abi_record *record;
    if (!store) return AB_ERROR_ARGUMENT;
    abi_lock(&store->lock);
    ab_result result = find_typed(store, __func__, asset, &record);
    if (result == AB_OK && (record->payload.owned || record->payload.window.backing != ABI_BORROWED)) {
        abi_payload *payload = &record->payload;
        size_t size = section_size(payload, AB_SECTION_TEMPORARY);
        if (payload->block) abi_expect_holes(payload->block);
        set_dropped(store, payload, abi_drop_pages(temporary(payload), size, abi_is_mapped(payload)));
    }
    abi_unlock(&store->lock);
    return result;
}

/* A loose file may have been edited, and another section would not fit the structs. */
static ab_result copy_back(ab_store *store, abi_record *record, const abi_payload *again) {
    abi_payload *payload = &record->payload;
    if (again->size != payload->size || memcmp(again->bytes, payload->bytes, (size_t)(temporary(payload) - payload->bytes)) != 0) {
        return ABI_ROW_FAIL(&record->row, AB_ERROR_IO, "has changed since it was loaded: call ab_refresh");
    }
    memcpy((void *)(uintptr_t)temporary(payload), temporary(again), section_size(payload, AB_SECTION_TEMPORARY));
    set_dropped(store, payload, 0);
    return AB_OK;
}

/* A swap may come while the entry is read again, and leaves nothing to restore. */
static ab_result read_again(ab_store *store, abi_record *record) {
    const ab_asset_type *type = abi_type_named(store->types, record->row.entry.type);
    abi_row row = record->row;
    abi_payload again;
    abi_row_retain(&row);
    record->pins++;
    abi_unlock(&store->lock);
    ab_result result = abi_payload_read(&store->decoders, &row, type, &again);
    abi_lock(&store->lock);
    int same = record->row.mount == row.mount && record->row.number == row.number;
    if (result == AB_OK && same && record->payload.dropped) result = copy_back(store, record, &again);
    abi_unpin(store, record);
    abi_unlock(&store->lock);
    abi_payload_free(&store->host, &again);
    abi_copies_tidy(&store->decoders.copies);
    abi_row_release(&row);
    abi_lock(&store->lock);
    return result;
}

ab_result abi_restore_temporary(ab_store *store, abi_record *record) {
    if (abi_is_mapped(&record->payload)) set_dropped(store, &record->payload, 0);
    return record->payload.dropped ? read_again(store, record) : AB_OK;
}

ab_result ab_restore_temporary(ab_store *store, ab_handle asset) {
    abi_record *record;
    if (!store) return AB_ERROR_ARGUMENT;
    abi_lock(&store->lock);
    ab_result result = find_typed(store, __func__, asset, &record);
    if (result == AB_OK) result = abi_restore_temporary(store, record);
    abi_unlock(&store->lock);
    return result;
}
