/* The messages that the game sends: who it is, and what it has. */
#include "reload.h"

#ifdef AB_WITH_HOT_RELOAD
#include "bytes.h"
#include "file.h"
#include "xxh3.h"

enum { HEADER_SIZE = 8, RECORD_SIZE = 36, RECORDS_AT_ONCE = 512, MOST_MOUNTS = 4096 };
#define FROM_WATCH UINT32_MAX

struct abi_greeted {
    struct abi_greeted *next;
    size_t size;
    const char *platform; /* after the name */
    char name[];
};

static uint8_t *put_number(uint8_t *at, uint64_t number, int size) {
    for (int i = 0; i < size; i++) *at++ = (uint8_t)(number >> 8 * i);
    return at;
}

static uint8_t *put_bytes(uint8_t *at, const void *bytes, size_t size) { return (uint8_t *)memcpy(at, bytes, size) + size; }

static uint8_t *put_text(uint8_t *at, const char *text) {
    return put_bytes(put_number(at, strlen(text), 4), text, strlen(text));
}

/* message starts with room for the header. */
static const char *send_message(abi_socket *link, uint32_t kind, uint8_t *message, size_t size) {
    put_number(put_number(message, kind, 4), size - HEADER_SIZE, 4);
    return abi_socket_send(link, message, size);
}

static ab_result note_mount(void *user, const char *name, const char *platform) {
    abi_greeting *g = user;
    size_t name_size = strlen(name) + 1, platform_size = strlen(platform) + 1;
    size_t size = sizeof(struct abi_greeted) + name_size + platform_size;
    if (g->count == MOST_MOUNTS) return AB_ERROR_UNSUPPORTED;
    struct abi_greeted *mount = abi_allocate(&g->store->host, size);
    if (!mount) return AB_ERROR_MEMORY;
    mount->next = NULL;
    mount->size = size;
    memcpy(mount->name, name, name_size);
    mount->platform = memcpy(mount->name + name_size, platform, platform_size);
    *(g->last ? &g->last->next : &g->first) = mount;
    g->last = mount;
    g->count++;
    return AB_OK;
}

const char *abi_send_hello(abi_greeting *g, const char *token) {
    const char *platform = "";
    ab_result result = abi_each_mount(g->store->mounts, note_mount, g);
    if (result != AB_OK) return result == AB_ERROR_MEMORY ? abi_out_of_memory : "the game has more than 4096 mounts";
    size_t size = HEADER_SIZE + 8 + 4 + 4 + strlen(token) + 1 + 4 + 4;
    for (const struct abi_greeted *mount = g->first; mount; mount = mount->next) {
        if (!platform[0]) platform = mount->platform;
        size += 4 + strlen(abi_file_name(mount->name));
    }
    size += strlen(platform);
    uint8_t *message = abi_allocate(&g->store->host, size);
    if (!message) return abi_out_of_memory;
    uint8_t *at = put_number(put_bytes(message + HEADER_SIZE, "ABRELOAD", 8), ABI_PROTOCOL_VERSION, 4);
    at = put_number(put_text(at, token), (uint64_t)abi_big_endian(), 1);
    at = put_number(put_text(at, platform), g->count, 4);
    for (const struct abi_greeted *mount = g->first; mount; mount = mount->next) at = put_text(at, abi_file_name(mount->name));
    const char *fault = send_message(g->link, ABI_WIRE_HELLO, message, size);
    abi_free(&g->store->host, message, size);
    return fault;
}

static uint64_t fnv(uint64_t hash, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) hash = (hash ^ ((const uint8_t *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

static uint64_t shape_of(const abi_row *row) {
    uint64_t hash = fnv(ab_id_of(""), row->entry.guid.bytes, sizeof row->entry.guid.bytes);
    hash = fnv(hash, row->entry.type, strlen(row->entry.type) + 1);
    for (size_t slot = 0; slot < row->entry.reference_count; slot++) {
        uint8_t reference[9];
        *put_number(reference, abi_u64(row->reference_ids + 8 * slot), 8) = row->reference_modes[slot];
        hash = fnv(hash, reference, sizeof reference);
    }
    return hash;
}

/* A loose file that cannot be read gets zeros, which ask for the asset. */
static void sum_loose_file(ab_store *store, ab_id id, uint8_t *checksum) {
    abi_row row;
    abi_window window;
    abi_u128 sum = {0, 0};
    if (abi_search(store->mounts, id, &row) == AB_OK && abi_window_open(&row, 0, row.stored_size, &window) == AB_OK) {
        sum = abi_xxh3(window.bytes, window.size);
        abi_window_close(&store->host, &window);
    }
    abi_row_release(&row);
    put_number(put_number(checksum, abi_swap64(sum.high), 8), abi_swap64(sum.low), 8);
}

typedef struct inventory {
    const abi_greeting *greeting;
    const char *fault;
    const struct abi_greeted *mount; /* of the last row: they come mount by mount */
    uint32_t mount_number;
    size_t size;
    uint8_t message[HEADER_SIZE + RECORD_SIZE * RECORDS_AT_ONCE];
} inventory;

static ab_result flush(inventory *v) {
    if (v->size > HEADER_SIZE) v->fault = send_message(v->greeting->link, ABI_WIRE_HAVE, v->message, v->size);
    v->size = HEADER_SIZE;
    return v->fault ? AB_ERROR_IO : AB_OK;
}

static int find_mount(inventory *v, const char *name) {
    if (v->mount && strcmp(v->mount->name, name) == 0) return 1;
    v->mount_number = 0;
    for (v->mount = v->greeting->first; v->mount && strcmp(v->mount->name, name) != 0; v->mount = v->mount->next) {
        v->mount_number++;
    }
    return v->mount != NULL;
}

static ab_result note_row(void *user, const abi_row *row) {
    inventory *v = user;
    const abi_greeting *g = v->greeting;
    int sent = abi_row_in_overlay(row);
    /* Loose files take long enough that a flush is too late to ask. */
    if ((!sent && !find_mount(v, row->origin)) || (!row->checksum && g->link->cancelled(g->link->user))) {
        v->fault = "the mounts have changed";
        return AB_ERROR_IO;
    }
    uint8_t *at = put_number(v->message + v->size, row->entry.id, 8);
    if (row->checksum) {
        memcpy(at, row->checksum, 16);
    } else {
        sum_loose_file(g->store, row->entry.id, at);
    }
    put_number(put_number(at + 16, shape_of(row), 8), sent ? FROM_WATCH : v->mount_number, 4);
    v->size += RECORD_SIZE;
    return v->size == sizeof v->message ? flush(v) : AB_OK;
}

const char *abi_send_inventory(const abi_greeting *g) {
    inventory v = {.greeting = g, .size = HEADER_SIZE};
    ab_result result = abi_each_row(g->store->mounts, note_row, &v);
    if (result == AB_OK) result = flush(&v);
    if (result == AB_OK) return send_message(g->link, ABI_WIRE_READY, v.message, HEADER_SIZE);
    return v.fault ? v.fault : result == AB_ERROR_MEMORY ? abi_out_of_memory : "the index of a mounted pak is damaged";
}

void abi_greeting_close(abi_greeting *g) {
    while (g->first) {
        struct abi_greeted *mount = g->first;
        g->first = mount->next;
        abi_free(&g->store->host, mount, mount->size);
    }
}
#endif
