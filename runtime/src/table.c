#include "table.h"

#include <string.h>

static abi_record **bucket(const abi_table *table, ab_id id) {
    return &table->buckets[(id * UINT64_C(0x9e3779b97f4a7c15) >> 32) & (table->capacity - 1)];
}

static void push(abi_record **list, abi_record *record) {
    record->next = *list;
    *list = record;
}

static uint64_t index_size(uint32_t capacity) { return ((uint64_t)capacity / ABI_PAGE_RECORDS + capacity) * sizeof(void *); }

static ab_result grow_index(abi_table *table, abi_host *host) {
    abi_table old = *table;
    if (old.capacity > UINT32_MAX / 4) return ABI_FAIL(host, AB_ERROR_MEMORY, "too many assets are loaded");
    uint32_t capacity = old.capacity ? 4 * old.capacity : 4 * ABI_PAGE_RECORDS;
    abi_record **pages = abi_allocate(host, index_size(capacity));
    if (!pages) return AB_ERROR_MEMORY;
    table->pages = pages;
    table->buckets = pages + capacity / ABI_PAGE_RECORDS;
    table->capacity = capacity;
    for (uint32_t i = 0; i < capacity; i++) table->buckets[i] = NULL;
    for (uint32_t i = 0; i < old.count / ABI_PAGE_RECORDS; i++) pages[i] = old.pages[i];
    for (uint32_t i = 0; i < old.count; i++) {
        abi_record *record = abi_record_at(table, i);
        if (record->state != ABI_FREE) push(bucket(table, record->row.entry.id), record);
    }
    abi_free(host, old.pages, (size_t)index_size(old.capacity));
    return AB_OK;
}

static abi_record *add_page(abi_table *table, abi_host *host) {
    if (table->count == table->capacity && grow_index(table, host) != AB_OK) return NULL;
    abi_record *page = abi_allocate(host, ABI_PAGE_RECORDS * sizeof *page);
    if (!page) return NULL;
    for (uint32_t i = ABI_PAGE_RECORDS; i-- > 0;) {
        page[i].handle = (ab_handle){table->count + i, 1};
        page[i].state = ABI_FREE;
        push(&table->free, &page[i]);
    }
    table->pages[table->count / ABI_PAGE_RECORDS] = page;
    table->count += ABI_PAGE_RECORDS;
    return page;
}

abi_record *abi_table_add(abi_table *table, abi_host *host, const abi_row *row) {
    abi_record *record = table->free ? table->free : add_page(table, host);
    if (!record) return NULL;
    table->free = record->next;
    *record = (abi_record){.row = *row, .handle = record->handle, .state = ABI_FOUND};
    push(bucket(table, row->entry.id), record);
    return record;
}

void abi_table_remove(abi_table *table, abi_record *record) {
    abi_record **link = bucket(table, record->row.entry.id);
    while (*link != record) link = &(*link)->next;
    *link = record->next;
    table->size -= abi_payload_weight(&record->payload);
    record->state = ABI_FREE;
    record->handle.generation++;
}

/* A record that has used up its generations is left out, since an old handle would
 * otherwise come to mean another asset. */
void abi_table_recycle(abi_table *table, abi_record *record) {
    if (record->handle.generation != 0) push(&table->free, record);
}

void abi_table_free(abi_table *table, abi_host *host) {
    for (uint32_t i = 0; i < table->count / ABI_PAGE_RECORDS; i++) {
        abi_free(host, table->pages[i], ABI_PAGE_RECORDS * sizeof(abi_record));
    }
    abi_free(host, table->pages, (size_t)index_size(table->capacity));
    abi_free_spare_rooms(table, host);
}

static abi_record *find(const abi_table *table, ab_id id, int doomed) {
    abi_record *record = table->capacity ? *bucket(table, id) : NULL;
    while (record && (record->row.entry.id != id || (record->state == ABI_DOOMED) != doomed)) record = record->next;
    return record;
}

abi_record *abi_table_find(const abi_table *table, ab_id id) { return find(table, id, 0); }
abi_record *abi_table_find_doomed(const abi_table *table, ab_id id) { return find(table, id, 1); }

abi_record *abi_table_get(const abi_table *table, ab_handle handle) {
    if (handle.index >= table->count) return NULL;
    abi_record *record = abi_record_at(table, handle.index);
    return record->state != ABI_FREE && record->handle.generation == handle.generation ? record : NULL;
}

abi_record *abi_table_loaded(const abi_table *table, ab_handle handle) {
    abi_record *record = abi_table_get(table, handle);
    return record && record->state >= ABI_LOADED ? record : NULL;
}
