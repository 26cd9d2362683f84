#include "table.h"

#include <string.h>

enum { FIRST_CAPACITY = 64, BYTES_FOR_EACH = sizeof(abi_record) + sizeof(uint32_t) };

static uint32_t *bucket(const abi_table *table, ab_id id) {
    return &table->buckets[(id * UINT64_C(0x9e3779b97f4a7c15) >> 32) & (table->capacity - 1)];
}

static void push(abi_table *table, uint32_t *list, uint32_t index) {
    table->records[index].next = *list;
    *list = index;
}

static ab_result grow(abi_table *table, abi_host *host) {
    abi_table old = *table;
    if (old.capacity > UINT32_MAX / 2) return ABI_FAIL(host, AB_ERROR_MEMORY, "too many assets are loaded");
    uint32_t capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    abi_record *records = abi_allocate(host, (uint64_t)capacity * BYTES_FOR_EACH);
    if (!records) return AB_ERROR_MEMORY;
    *table = (abi_table){records, (uint32_t *)(records + capacity), capacity, ABI_NOWHERE};
    memset(table->buckets, 0xff, capacity * sizeof *table->buckets);
    for (uint32_t i = capacity; i-- > 0;) {
        records[i] = i < old.capacity ? old.records[i] : (abi_record){.generation = 1};
        if (records[i].payload.bytes) {
            push(table, bucket(table, records[i].row.entry.id), i);
        } else if (records[i].generation != 0) {
            push(table, &table->free, i);
        }
    }
    abi_free(host, old.records, (size_t)old.capacity * BYTES_FOR_EACH);
    return AB_OK;
}

ab_result abi_table_add(abi_table *table, abi_host *host, const abi_row *row, abi_payload payload, uint32_t *index) {
    if (table->capacity == 0 || table->free == ABI_NOWHERE) ABI_TRY(grow(table, host));
    abi_record *record = &table->records[*index = table->free];
    table->free = record->next;
    *record = (abi_record){.row = *row, .payload = payload, .generation = record->generation, .walk = ABI_NOWHERE};
    push(table, bucket(table, row->entry.id), *index);
    return AB_OK;
}

void abi_table_remove(abi_table *table, abi_host *host, uint32_t index) {
    abi_record *record = &table->records[index];
    uint32_t *link = bucket(table, record->row.entry.id);
    while (*link != index) link = &table->records[*link].next;
    *link = record->next;
    abi_payload_free(host, &record->payload);
    /* A record that has used up its generations is retired, since an old handle
     * would otherwise come to mean another asset. */
    if (++record->generation != 0) push(table, &table->free, index);
}

void abi_table_free(abi_table *table, abi_host *host) {
    for (uint32_t i = 0; i < table->capacity; i++) abi_payload_free(host, &table->records[i].payload);
    abi_free(host, table->records, (size_t)table->capacity * BYTES_FOR_EACH);
}

uint32_t abi_table_find(const abi_table *table, ab_id id) {
    uint32_t i = table->capacity ? *bucket(table, id) : ABI_NOWHERE;
    while (i != ABI_NOWHERE && table->records[i].row.entry.id != id) i = table->records[i].next;
    return i;
}

ab_handle abi_table_handle(const abi_table *table, uint32_t index) {
    if (index == ABI_NOWHERE) return (ab_handle){0, 0};
    return (ab_handle){index, table->records[index].generation};
}

abi_record *abi_table_get(const abi_table *table, ab_handle handle) {
    if (handle.index >= table->capacity) return NULL;
    abi_record *record = &table->records[handle.index];
    return record->payload.bytes && record->generation == handle.generation ? record : NULL;
}
