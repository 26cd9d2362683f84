/* A batch of arrivals, and the checks that each must pass before it can be found. */
#include "reload.h"

#ifdef AB_WITH_HOT_RELOAD
#include <stdarg.h>

#include "asset.h"
#include "bytes.h"
#include "xxh3.h"

const char abi_out_of_memory[] = "the game is out of memory";

abi_batch *abi_batch_create(abi_host *host) {
    abi_batch *batch = abi_allocate(host, sizeof *batch);
    if (batch) *batch = (abi_batch){.other_bytes = sizeof *batch};
    return batch;
}

static size_t sealed_size(const abi_batch *batch) {
    return batch->count * (sizeof(ab_id) + sizeof(abi_overlay_edit)) + batch->slot_count * sizeof(abi_arrival *);
}

void abi_batch_free(abi_host *host, abi_batch *batch) {
    if (!batch) return;
    while (batch->first) {
        abi_arrival *arrival = batch->first;
        batch->first = arrival->next;
        abi_row_release(&arrival->row);
        abi_row_release(&arrival->old);
        abi_free(host, arrival, arrival->size);
    }
    abi_free(host, batch->ids, sealed_size(batch));
    abi_free(host, batch, sizeof *batch);
}

abi_arrival *abi_batch_add(abi_host *host, abi_batch *batch, ab_id id, const char *name, size_t name_size,
                           const char *type, size_t type_size) {
    size_t size = sizeof(abi_arrival) + name_size + type_size + 2;
    abi_arrival *arrival = abi_allocate(host, size);
    if (!arrival) return NULL;
    memset(arrival, 0, size);
    arrival->id = id;
    arrival->size = size;
    memcpy(arrival->name, name, name_size);
    arrival->type = memcpy(arrival->name + name_size + 1, type, type_size);
    abi_mend_utf8(arrival->name);
    abi_mend_utf8(arrival->name + name_size + 1);
    *(batch->last ? &batch->last->next : &batch->first) = arrival;
    batch->last = arrival;
    batch->count++;
    batch->other_bytes += size;
    return arrival;
}

static abi_arrival **slot_of(const abi_batch *batch, ab_id id) {
    size_t slot = (size_t)((id * UINT64_C(0x9e3779b97f4a7c15) >> 32) % batch->slot_count);
    while (batch->slots[slot] && batch->slots[slot]->id != id) slot = (slot + 1) % batch->slot_count;
    return &batch->slots[slot];
}

const char *abi_batch_seal(abi_host *host, abi_batch *batch) {
    batch->slot_count = 2 * batch->count + 1;
    batch->ids = abi_allocate(host, sealed_size(batch));
    if (!batch->ids) return abi_out_of_memory;
    memset(batch->ids, 0, sealed_size(batch));
    batch->edits = (abi_overlay_edit *)(batch->ids + batch->count);
    batch->slots = (abi_arrival **)(batch->edits + batch->count);
    for (abi_arrival *arrival = batch->first; arrival; arrival = arrival->next) {
        abi_arrival **slot = slot_of(batch, arrival->id);
        if (*slot) return "it sent an asset twice in one batch";
        *slot = arrival;
    }
    return NULL;
}

abi_arrival *abi_batch_find(const abi_batch *batch, ab_id id) { return *slot_of(batch, id); }

void abi_arrival_reject(abi_arrival *arrival, const char *format, ...) {
    abi_id_text id;
    abi_reason words;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);
    (void)snprintf(arrival->rejection, sizeof arrival->rejection, "%.140s %s",
                   abi_name_or_id(arrival->name[0] ? arrival->name : NULL, arrival->id, id), words);
}

/* Whatever the store's settings say. The overlay keeps the bytes as they were sent, since
 * that is what watch compares, so a copy that migrating made is dropped. */
static ab_result validate(ab_store *store, abi_arrival *arrival, const uint8_t *bytes, size_t size) {
    const ab_asset_type *type = abi_store_type(store, arrival->type);
    abi_host strict = {.settings = store->host.settings};
    abi_payload payload = {.bytes = bytes, .size = size};
    abi_reason reason;
    /* As in a pak, a studio's rule may give its own bytes a known type's name. */
    if (!type || !abi_has_magic(type, &payload)) return AB_OK;
    strict.settings.skip_validation = 0;
    ab_result result = abi_asset_open(&strict, type, &payload, reason);
    abi_payload_free(&strict, &payload);
    if (result == AB_ERROR_MEMORY) return result;
    if (result != AB_OK) abi_arrival_reject(arrival, "%s", reason[0] ? reason : strict.error);
    return AB_OK;
}

ab_result abi_arrival_check(ab_store *store, abi_arrival *arrival) {
    const uint8_t *payload = abi_overlay_bytes(&arrival->row);
    size_t size = (size_t)arrival->row.stored_size;
    if (arrival->name[0] && ab_id_of(arrival->name) != arrival->id) {
        abi_arrival_reject(arrival, "came with an ID that is not its name's");
    } else if (!abi_has_checksum(payload, size, arrival->row.checksum)) {
        abi_arrival_reject(arrival, "is damaged: it fails its checksum");
    } else {
        ABI_TRY(validate(store, arrival, payload, size));
    }
    if (arrival->rejection[0]) abi_row_release(&arrival->row);
    return AB_OK;
}
#endif
