/* Reads the messages that watch sends. None is trusted: each length is held to a limit
 * before anything is allocated for it. */
#include "reload.h"

#ifdef AB_WITH_HOT_RELOAD
#include <stdio.h>

#include "bytes.h"

enum {
    MOST_IN_MESSAGE = 16 << 20,
    MOST_IN_DATA = 1 << 20,
    MOST_IN_TEXT = 65535,
    MOST_ERRORS = 100,
    MOST_BESIDE_PAYLOADS = 1 << 30, /* a batch's names, references and records */
    REFERENCE_SIZE = 9,
    CAUGHT_UP = 1
};

#define CHECK(call)                  \
    do {                             \
        const char *fault_ = (call); \
        if (fault_) return fault_;   \
    } while (0)

static const char malformed[] = "it sent a malformed message", stranger[] = "what answers is not abuild watch";

/* A read past the end gives zeros and sets overrun, which is checked before any is used. */
typedef struct fields {
    const uint8_t *at;
    size_t left;
    int overrun;
} fields;

typedef struct text {
    const char *at;
    size_t size;
} text;

static const uint8_t *take(fields *f, uint64_t size) {
    static const uint8_t zeros[16] = {0};
    const uint8_t *at = f->at;
    if (size > f->left) f->overrun = 1;
    if (f->overrun) return zeros;
    f->at += size;
    f->left -= (size_t)size;
    return at;
}

static uint32_t take_u32(fields *f) { return abi_le32(take(f, 4)); }
static uint64_t take_u64(fields *f) { return abi_le64(take(f, 8)); }

static text take_text(fields *f) {
    uint32_t size = take_u32(f);
    const uint8_t *at = take(f, size);
    if (f->overrun || size > MOST_IN_TEXT || memchr(at, 0, size)) f->overrun = 1;
    return f->overrun ? (text){"", 0} : (text){(const char *)at, size};
}

static abi_host *host_of(const abi_receiver *r) { return &r->reload->store->host; }

static const char *read_header(abi_receiver *r, uint32_t *kind, uint32_t *length) {
    uint8_t header[8];
    CHECK(r->read(r->user, header, sizeof header));
    *kind = abi_le32(header);
    *length = abi_le32(header + 4);
    return *length <= MOST_IN_MESSAGE ? NULL : r->welcomed ? malformed : stranger;
}

static const char *skip(abi_receiver *r, size_t size) {
    uint8_t scrap[4096];
    for (size_t step; size > 0; size -= step) {
        step = size < sizeof scrap ? size : sizeof scrap;
        CHECK(r->read(r->user, scrap, step));
    }
    return NULL;
}

static void drop_batch(abi_receiver *r) {
    abi_batch_free(host_of(r), r->batch);
    r->batch = NULL;
}

static const char *need_batch(abi_receiver *r) {
    if (!r->batch) r->batch = abi_batch_create(host_of(r));
    if (!r->batch) return abi_out_of_memory;
    return r->batch->other_bytes > MOST_BESIDE_PAYLOADS ? "it sent a batch of too many assets" : NULL;
}

/* Passes the bytes over if payload is NULL. A CANCEL leaves no batch. */
static const char *read_payload(abi_receiver *r, uint8_t *payload, uint64_t size) {
    for (uint64_t done = 0; done < size;) {
        uint32_t kind, length;
        CHECK(read_header(r, &kind, &length));
        if (kind == ABI_WIRE_DATA) {
            if (length > MOST_IN_DATA || length > size - done) return malformed;
            CHECK(payload ? r->read(r->user, payload + done, length) : skip(r, length));
            done += length;
            continue;
        }
        if (kind != ABI_WIRE_CANCEL && kind >= ABI_WIRE_WELCOME && kind <= ABI_WIRE_ERRORS) return malformed;
        CHECK(skip(r, length));
        if (kind == ABI_WIRE_CANCEL) {
            drop_batch(r);
            break;
        }
    }
    return NULL;
}

/* A row has its references as a pak does: the IDs in this machine's order, then the modes. */
static ab_result make_row(abi_receiver *r, abi_row model, const uint8_t *references, abi_row *row) {
    size_t count = model.entry.reference_count, size = REFERENCE_SIZE * count + 1;
    uint8_t *table = abi_allocate(host_of(r), size);
    if (!table) return AB_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        ab_id id = abi_le64(references + REFERENCE_SIZE * i);
        memcpy(table + 8 * i, &id, 8);
        table[8 * count + i] = references[REFERENCE_SIZE * i + 8];
    }
    model.reference_ids = table;
    model.reference_modes = table + 8 * count;
    r->batch->payload_bytes += model.stored_size;
    r->batch->other_bytes += size;
    ab_result result = abi_overlay_make(r->reload->store->mounts, &model, NULL, row);
    abi_free(host_of(r), table, size);
    return result;
}

static const char *on_asset(abi_receiver *r, fields *f) {
    abi_row model = {.compression = ABI_NONE};
    model.entry.id = take_u64(f);
    memcpy(model.entry.guid.bytes, take(f, 16), 16);
    model.checksum = take(f, 16);
    model.entry.size = model.stored_size = take_u64(f);
    text name = take_text(f);
    text type = take_text(f);
    model.entry.reference_count = take_u32(f);
    const uint8_t *references = take(f, (uint64_t)REFERENCE_SIZE * model.entry.reference_count);
    if (f->overrun) return malformed;
    for (size_t i = 0; i < model.entry.reference_count; i++) {
        if (references[REFERENCE_SIZE * i + 8] > AB_REFERENCE_EXTERNAL) return malformed;
    }
    CHECK(need_batch(r));
    abi_arrival *arrival = abi_batch_add(host_of(r), r->batch, model.entry.id, name.at, name.size, type.at, type.size);
    if (!arrival) return abi_out_of_memory;
    model.entry.name = name.size ? arrival->name : NULL;
    model.entry.type = arrival->type;
    uint64_t limit = r->reload->options.batch_limit;
    if (model.stored_size > limit - r->batch->payload_bytes) {
        abi_arrival_reject(arrival, "has %llu bytes, which take its batch past %llu: raise batch_limit, or mount the new pak",
                           (unsigned long long)model.stored_size, (unsigned long long)limit);
        return read_payload(r, NULL, model.stored_size);
    }
    if (make_row(r, model, references, &arrival->row) != AB_OK) return abi_out_of_memory;
    CHECK(read_payload(r, abi_overlay_bytes(&arrival->row), model.stored_size));
    return !r->batch || abi_arrival_check(r->reload->store, arrival) == AB_OK ? NULL : abi_out_of_memory;
}

static const char *on_remove(abi_receiver *r, fields *f) {
    if (f->left % 8 != 0) return malformed;
    while (f->left > 0) {
        CHECK(need_batch(r));
        abi_arrival *arrival = abi_batch_add(host_of(r), r->batch, take_u64(f), "", 0, "", 0);
        if (!arrival) return abi_out_of_memory;
        arrival->removal = 1;
    }
    return NULL;
}

static const char *on_commit(abi_receiver *r, fields *f) {
    uint32_t flags = take_u32(f);
    if (f->overrun) return malformed;
    CHECK(need_batch(r));
    CHECK(abi_batch_seal(host_of(r), r->batch));
    r->batch->opens_connection = !r->committed;
    r->batch->caught_up = (flags & CAUGHT_UP) != 0;
    r->committed = 1;
    r->caught_up |= r->batch->caught_up;
    abi_post_batch(r->reload, r->batch);
    r->batch = NULL;
    return NULL;
}

/* Returns the size of the messages as lines, and writes them unless out is NULL. */
static size_t join_errors(fields *f, char *out) {
    size_t size = 0;
    uint32_t count = take_u32(f);
    if (count > MOST_ERRORS) f->overrun = 1;
    for (uint32_t i = 0; i < count && !f->overrun; i++) {
        (void)take_text(f); /* the file and the line, which the message has too */
        (void)take_u32(f);
        text message = take_text(f);
        if (message.size > 0 && message.at[message.size - 1] == '\n') message.size--;
        if (out) {
            memcpy(out + size, message.at, message.size);
            out[size + message.size] = '\n';
        }
        size += message.size + 1;
    }
    return size;
}

static const char *on_errors(abi_receiver *r, fields *f) {
    fields again = *f;
    abi_text errors = {NULL, 0};
    size_t size = join_errors(f, NULL);
    if (f->overrun) return malformed;
    if (size > 0) {
        errors = (abi_text){abi_allocate(host_of(r), size + 1), size + 1};
        if (!errors.bytes) return abi_out_of_memory;
        errors.bytes[join_errors(&again, errors.bytes)] = 0;
    }
    abi_post_errors(r->reload, errors);
    return NULL;
}

static const char *on_welcome(abi_receiver *r, fields *f) {
    uint32_t version = take_u32(f);
    if (f->overrun || r->welcomed) return malformed;
    r->welcomed = version == ABI_PROTOCOL_VERSION;
    r->refused = !r->welcomed;
    return r->welcomed ? NULL : "it speaks another version of the protocol: use the runtime that came with it";
}

static const char *on_refused(abi_receiver *r, fields *f) {
    (void)take_u32(f);
    text why = take_text(f);
    if (f->overrun) return malformed;
    (void)snprintf(r->fault, sizeof r->fault, "%.*s", (int)why.size, why.at);
    r->refused = 1;
    return r->fault;
}

static const char *handle(abi_receiver *r, uint32_t kind, fields *f) {
    switch (kind) {
    case ABI_WIRE_WELCOME: return on_welcome(r, f);
    case ABI_WIRE_REFUSED: return on_refused(r, f);
    case ABI_WIRE_ASSET: return on_asset(r, f);
    case ABI_WIRE_REMOVE: return on_remove(r, f);
    case ABI_WIRE_COMMIT: return on_commit(r, f);
    case ABI_WIRE_ERRORS: return on_errors(r, f);
    case ABI_WIRE_CANCEL: drop_batch(r); return NULL;
    default: return malformed; /* DATA, with no asset to belong to */
    }
}

const char *abi_receive(abi_receiver *r) {
    uint32_t kind, length;
    CHECK(read_header(r, &kind, &length));
    /* That includes our own HELLO, where a socket has connected to itself. */
    if (!r->welcomed && kind != ABI_WIRE_WELCOME && kind != ABI_WIRE_REFUSED && kind <= ABI_WIRE_ERRORS) return stranger;
    if (kind < ABI_WIRE_WELCOME || kind > ABI_WIRE_ERRORS) return skip(r, length);
    size_t size = length ? length : 1;
    uint8_t *body = abi_allocate(host_of(r), size);
    if (!body) return abi_out_of_memory;
    fields f = {body, length, 0};
    const char *fault = r->read(r->user, body, length);
    if (!fault) fault = handle(r, kind, &f);
    abi_free(host_of(r), body, size);
    return fault;
}

void abi_receiver_close(abi_receiver *r) { drop_batch(r); }
#endif
