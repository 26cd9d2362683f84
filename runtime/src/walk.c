/* Walks along eager references, and the lists that keep their order. */
#include "bytes.h"
#include "table.h"

int abi_is_eager(const abi_row *row, uint32_t slot, ab_id *id) {
    *id = abi_u64(row->reference_ids + 8 * (size_t)slot);
    return row->reference_modes[slot] == AB_REFERENCE_EAGER;
}

abi_walk abi_walk_start(abi_table *table, abi_state below) {
    return (abi_walk){.table = table, .stamp = ++table->walks, .below = below};
}

static int enter(const abi_walk *walk, abi_record *record, abi_record *parent) {
    if (!record || record->seen == walk->stamp || record->state >= walk->below) return 0;
    record->seen = walk->stamp;
    record->parent = parent;
    record->slot = 0;
    return 1;
}

void abi_walk_from(abi_walk *walk, abi_record *record) {
    if (!enter(walk, record, NULL)) return;
    while (record) {
        ab_id id;
        if (record->slot == record->row.entry.reference_count) {
            *(walk->last ? &walk->last->walked : &walk->first) = record;
            walk->last = record;
            walk->count++;
            record->walked = NULL;
            record = record->parent;
        } else if (abi_is_eager(&record->row, record->slot++, &id)) {
            abi_record *reference = abi_table_find(walk->table, id);
            walk->missing |= !reference;
            if (enter(walk, reference, record)) record = reference;
        }
    }
}

void abi_walk_forget(abi_walk *walk) {
    walk->first = walk->last = NULL;
    walk->count = 0;
}

typedef struct abi_room {
    struct abi_room *next;
    uint64_t capacity;
    ab_handle items[];
} abi_room;

static uint64_t room_size(uint64_t capacity) { return sizeof(abi_room) + capacity * sizeof(ab_handle); }

static void free_room(abi_host *host, abi_room *room) {
    if (room) abi_free(host, room, (size_t)room_size(room->capacity));
}

ab_handle *abi_list_items(abi_list *list) { return list->room ? list->room->items : list->few; }

ab_result abi_list_reserve(abi_list *list, abi_table *table, abi_host *host, uint64_t count) {
    if (count <= (list->room ? list->room->capacity : sizeof list->few / sizeof *list->few)) return AB_OK;
    abi_room *room = table->spare;
    if (room) table->spare = room->next;
    if (!room || room->capacity < count) {
        free_room(host, room);
        room = abi_allocate(host, room_size(4 * count));
        if (!room) return AB_ERROR_MEMORY;
        room->capacity = 4 * count;
    }
    memcpy(room->items, abi_list_items(list), list->count * sizeof(ab_handle));
    free_room(host, list->room);
    list->room = room;
    return AB_OK;
}

ab_result abi_list_of_walk(abi_list *list, const abi_walk *walk, abi_host *host) {
    list->count = 0;
    ABI_TRY(abi_list_reserve(list, walk->table, host, walk->count));
    for (const abi_record *r = walk->first; r; r = r->walked) abi_list_items(list)[list->count++] = r->handle;
    return AB_OK;
}

void abi_list_free(abi_list *list, abi_table *table) {
    if (!list->room) return;
    list->room->next = table->spare;
    table->spare = list->room;
    list->room = NULL;
}

void abi_free_spare_rooms(abi_table *table, abi_host *host) {
    while (table->spare) {
        abi_room *room = table->spare;
        table->spare = room->next;
        free_room(host, room);
    }
}
