/* Loading, holding and collecting. Both walks keep their lists in the records, so
 * a chain of references of any length needs no stack and no allocation. */
#include "bytes.h"
#include "store.h"

static int eager_reference(const abi_row *row, uint32_t slot, ab_id *id) {
    *id = abi_u64(row->reference_ids + 8 * (size_t)slot);
    return row->reference_modes[slot] == AB_REFERENCE_EAGER;
}

static ab_result load_one(ab_store *store, ab_id id, const abi_row *owner, uint32_t *index) {
    abi_row row;
    abi_payload payload;
    ABI_TRY(abi_resolve(store, id, owner, &row));
    ABI_TRY(abi_payload_read(&store->decoder, &row, abi_type_named(store->types, row.entry.type), &payload));
    ab_result result = abi_table_add(&store->table, &store->host, &row, payload, index);
    if (result != AB_OK) abi_payload_free(&store->host, &payload);
    return result;
}

/* Loads what first needs, and lists each new record after it. */
static ab_result load_references(ab_store *store, uint32_t first) {
    abi_table *table = &store->table;
    for (uint32_t i = first, last = first; i != ABI_NOWHERE; i = table->records[i].walk) {
        const abi_row owner = table->records[i].row;
        for (uint32_t slot = 0; slot < owner.entry.reference_count; slot++) {
            ab_id id;
            uint32_t added;
            if (!eager_reference(&owner, slot, &id) || abi_table_find(table, id) != ABI_NOWHERE) continue;
            ABI_TRY(load_one(store, id, &owner, &added));
            table->records[last].walk = added;
            last = added;
        }
    }
    return AB_OK;
}

static ab_result load_closure(ab_store *store, ab_id id, uint32_t *index) {
    ABI_TRY(load_one(store, id, NULL, index));
    ab_result result = load_references(store, *index);
    for (uint32_t i = *index; result != AB_OK && i != ABI_NOWHERE; i = store->table.records[i].walk) {
        abi_table_remove(&store->table, &store->host, i);
    }
    return result;
}

ab_result ab_load(ab_store *store, ab_id id, ab_handle *handle) {
    if (handle) *handle = (ab_handle){0, 0};
    ABI_NEED(store, handle);
    uint32_t index = abi_table_find(&store->table, id);
    if (index == ABI_NOWHERE) ABI_TRY(load_closure(store, id, &index));
    store->table.records[index].holds++;
    *handle = abi_table_handle(&store->table, index);
    return AB_OK;
}

ab_result ab_release(ab_store *store, ab_handle handle) {
    if (!store) return AB_ERROR_ARGUMENT;
    abi_record *record = abi_table_get(&store->table, handle);
    if (!record) return ABI_FAIL(&store->host, AB_ERROR_ARGUMENT, "ab_release: the handle is stale");
    if (record->holds == 0) return ABI_ROW_FAIL(&record->row, AB_ERROR_ARGUMENT, "was released more often than loaded");
    record->holds--;
    return AB_OK;
}

static void reach(abi_table *table, uint32_t index, uint32_t *pending) {
    if (index == ABI_NOWHERE || table->records[index].reached) return;
    table->records[index].reached = 1;
    table->records[index].walk = *pending;
    *pending = index;
}

size_t ab_collect(ab_store *store) {
    if (!store) return 0;
    abi_table *table = &store->table;
    uint32_t pending = ABI_NOWHERE;
    size_t freed = 0;
    for (uint32_t i = 0; i < table->capacity; i++) {
        if (table->records[i].holds > 0) reach(table, i, &pending);
    }
    while (pending != ABI_NOWHERE) {
        const abi_record *record = &table->records[pending];
        pending = record->walk;
        for (uint32_t slot = 0; slot < record->row.entry.reference_count; slot++) {
            ab_id id;
            if (eager_reference(&record->row, slot, &id)) reach(table, abi_table_find(table, id), &pending);
        }
    }
    for (uint32_t i = 0; i < table->capacity; i++) {
        if (table->records[i].payload.bytes && !table->records[i].reached) {
            abi_table_remove(table, &store->host, i);
            freed++;
        }
        table->records[i].reached = 0;
    }
    return freed;
}
