/* Fuzzes what watch sends, as far as the swap, with no thread and no socket. */
#include "../src/reload.h"
#include "../src/xxh3.h"
#include "heap.h"

typedef struct stream {
    const uint8_t *at;
    size_t left;
    abi_receiver receiver;
    ab_handle held[8];
    size_t held_count, touched;
} stream;

/* Makes a payload's checksum right unless it starts with 0, or no changed byte would
 * get past it. */
static void mend_checksum(const abi_batch *batch) {
    const abi_row *row = batch && batch->last ? &batch->last->row : NULL;
    if (!row || !row->mount || row->checksum[0] == 0) return;
    abi_u128 sum = abi_xxh3(abi_overlay_bytes(row), (size_t)row->stored_size);
    for (int i = 0; i < 16; i++) ((uint8_t *)row->checksum)[i] = (uint8_t)((i < 8 ? sum.high : sum.low) >> (56 - i % 8 * 8));
}

static const char *read_stream(void *user, void *bytes, size_t size) {
    stream *s = user;
    if (size > s->left) return "the end";
    memcpy(bytes, s->at, size);
    s->at += size;
    s->left -= size;
    mend_checksum(s->receiver.batch);
    return NULL;
}

/* Holding what arrives makes its next version a swap. */
static void on_change(void *user, const ab_change *change) {
    stream *s = user;
    ab_store *store = s->receiver.reload->store;
    size_t size = 0;
    const uint8_t *bytes = ab_bytes(store, change->handle, &size);
    s->touched += strlen(change->name) + strlen(change->type) + (bytes && size ? bytes[size - 1] : 0u);
    EXPECT((change->kind == AB_CHANGE_REJECTED) == (change->reason[0] != 0));
    if (change->kind == AB_CHANGE_ADDED && s->held_count < 8 && ab_load(store, change->id, &s->held[s->held_count]) == AB_OK) {
        s->held_count++;
    }
}

static void on_errors(void *user, const char *text) {
    (void)user;
    EXPECT(!text[0] || text[strlen(text) - 1] == '\n');
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    heap h = {0};
    ab_settings settings = heap_settings(&h);
    stream s = {.at = data, .left = size, .receiver = {.read = read_stream, .user = &s}};
    const ab_reload_options options = {.on_change = on_change, .on_errors = on_errors, .user = &s, .batch_limit = 1 << 14};
    ab_store *store;
    settings.skip_validation = 1;
    EXPECT(ab_store_create(&settings, &store) == AB_OK);
    OK(store, abi_reload_create(store, &options, &s.receiver.reload));
    abi_ticker_add(store, &s.receiver.reload->ticker);
    while (!abi_receive(&s.receiver)) {
        ab_frame_done(store, ab_update(store));
        for (size_t i = 0; i < s.held_count; i++) EXPECT(ab_bytes(store, s.held[i], NULL));
    }
    abi_receiver_close(&s.receiver);
    abi_ticker_remove(store, &s.receiver.reload->ticker);
    abi_reload_free(s.receiver.reload);
    ab_store_destroy(store);
    EXPECT(heap_live(&h) == 0);
    return 0;
}
