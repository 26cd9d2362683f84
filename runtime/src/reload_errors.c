/* The text that the game is shown: the build's errors, then the assets that it rejected. */
#include "reload.h"

#ifdef AB_WITH_HOT_RELOAD
#include <string.h>

#include "xxh3.h"

static size_t utf8_size(const uint8_t *at) {
    if (at[0] < 0x80) return 1;
    if (at[0] < 0xc2 || at[0] > 0xf4) return 0;
    size_t size = at[0] < 0xe0 ? 2 : at[0] < 0xf0 ? 3 : 4;
    /* The second byte rules out overlong forms, surrogates and what lies past U+10FFFF. */
    int least = at[0] == 0xe0 ? 0xa0 : at[0] == 0xf0 ? 0x90 : 0x80;
    int most = at[0] == 0xed ? 0x9f : at[0] == 0xf4 ? 0x8f : 0xbf;
    if (at[1] < least || at[1] > most) return 0;
    for (size_t i = 2; i < size; i++) {
        if ((at[i] & 0xc0) != 0x80) return 0;
    }
    return size;
}

void abi_mend_utf8(char *text) {
    while (*text) {
        size_t size = utf8_size((const uint8_t *)text);
        if (size == 0) *text = '?';
        text += size ? size : 1;
    }
}

static void list(abi_rejections *all, const abi_arrival *arrival) {
    size_t i = 0;
    while (i < all->count && all->listed[i].id != arrival->id) i++;
    if (i == sizeof all->listed / sizeof *all->listed) {
        all->more = 1;
        return;
    }
    if (i == all->count) all->count++;
    all->listed[i].id = arrival->id;
    all->listed[i].may_pass_later = arrival->may_pass_later;
    all->listed[i].inherited = 0;
    memcpy(all->listed[i].line, arrival->rejection, sizeof(abi_line));
}

/* Watch believes that the game has all that it sent. So once something is mended or added,
 * the assets that were rejected for want of it must be asked for again. */
int abi_rejections_update(abi_reload *reload, const abi_batch *batch) {
    abi_rejections *all = &reload->rejections;
    int mended = 0, added = 0, waiting = 0;
    size_t kept = 0;
    if (batch->opens_connection) all->more = 0;
    for (size_t i = 0; i < all->count; i++) {
        const abi_arrival *arrival = abi_batch_find(batch, all->listed[i].id);
        all->listed[i].inherited |= batch->opens_connection;
        if (arrival ? !arrival->rejection[0] : all->listed[i].inherited && batch->caught_up) {
            mended |= arrival != NULL;
            continue;
        }
        waiting |= !arrival && all->listed[i].may_pass_later && !all->listed[i].inherited;
        memmove(&all->listed[kept++], &all->listed[i], sizeof *all->listed);
    }
    all->count = kept;
    waiting |= all->more;
    for (const abi_arrival *arrival = batch->first; arrival; arrival = arrival->next) {
        if (arrival->rejection[0]) list(all, arrival);
        added |= !arrival->rejection[0] && !arrival->removal && !arrival->old.mount;
    }
    reload->errors_changed = 1;
    return waiting && (mended || added);
}

static size_t append(char *out, size_t at, const char *text) {
    size_t size = strlen(text);
    if (out) memcpy(out + at, text, size + 1);
    return at + size;
}

/* Returns the text's length, and writes it unless out is NULL. */
static size_t compose(const abi_reload *reload, char *out) {
    const abi_rejections *all = &reload->rejections;
    size_t size = append(out, 0, reload->build_errors.bytes ? reload->build_errors.bytes : "");
    for (size_t i = 0; i < all->count; i++) size = append(out, append(out, size, all->listed[i].line), "\n");
    return all->more ? append(out, size, "more assets were rejected too\n") : size;
}

void abi_show_errors(abi_reload *reload) {
    abi_host *host = &reload->store->host;
    char none[1] = "";
    size_t size = reload->options.on_errors ? compose(reload, NULL) : 0;
    char *text = size ? abi_allocate(host, size + 1) : none;
    if (!text) return; /* until the next frame */
    if (size) compose(reload, text);
    abi_mend_utf8(text);
    uint64_t hash = size ? abi_xxh3_64((const uint8_t *)text, size) | 1 : 0;
    reload->errors_changed = 0;
    if (hash != reload->shown_errors && reload->options.on_errors) reload->options.on_errors(reload->options.user, text);
    reload->shown_errors = hash;
    if (size) abi_free(host, text, size + 1);
}
#endif
