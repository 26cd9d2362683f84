/* Fuzzes the pak reader. An input is a byte of flags, and then up to three paks or
 * patches, each of which starts at its magic. With -DSIGNED a public key comes first.
 *
 * A sanitizer cannot see a read past the end of a mapping, so each pak is a heap
 * block of its exact size. */
#include "explore.h"

enum { VERIFY = 1, MISALIGN = 2, FILTER = 4, UNMOUNT = 8, AS_IT_IS = 16, MOST_PAKS = 3 };

static size_t next_pak(const uint8_t *data, size_t size) {
    for (size_t at = 8; at + 8 <= size; at++) {
        const uint8_t *found = memchr(data + at, 0x1a, size - at);
        if (!found) break;
        at = (size_t)(found - data);
        if (at >= 15 && memcmp(found - 7, "ABPAK\r\n", 7) == 0) return at - 7;
    }
    return size;
}

/* Makes a pak fit its size, and a patch the one before it. */
static void mend(uint8_t *pak, uint64_t size, uint8_t chain[16]) {
    if (size < 192) return;
    int patch = pak[16] & 2 || pak[19] & 2;
    memcpy(pak + 64, &size, 8);
    if (patch) memcpy(pak + 104, chain, 16);
    mend_checksums(pak, (size_t)size);
    memcpy(chain, pak + (patch ? 120 : 176), 16);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const ab_public_key *key = NULL;
#ifdef SIGNED
    if (size < sizeof *key) return 0;
    key = (const ab_public_key *)data;
    data += sizeof *key, size -= sizeof *key;
#endif
    if (size == 0) return 0;
    const int flags = *data;
    data++, size--;

    const ab_mount_options options = {.extensions = flags & FILTER ? "PNG,gltf" : NULL};
    uint8_t *blocks[MOST_PAKS] = {0}, chain[16] = {0};
    ab_mount_id mount = 0;
    explorer e;
    explorer_open(&e, flags & VERIFY, key);
    for (size_t i = 0; i < MOST_PAKS && size > 0; i++) {
        size_t length = next_pak(data, size), shift = flags & MISALIGN ? 3 : 0;
        blocks[i] = malloc(shift + length);
        uint8_t *pak = memcpy(blocks[i] + shift, data, length);
        if (!(flags & AS_IT_IS)) mend(pak, length, chain);
        explorer_try(&e, ab_mount_memory(e.store, pak, length, &options, &mount));
        data += length, size -= length;
    }
    if (flags & UNMOUNT && mount) {
        ab_handle handle;
        (void)ab_load(e.store, ab_id_of("ping"), &handle);
        OK(e.store, ab_unmount(e.store, mount));
        /* It outlives its mount. It must then go, since ranges are read from the mount
         * that wins now, and would not match it. */
        const void *bytes = ab_bytes(e.store, handle, &size);
        touch(&e.read, bytes, size);
        if (bytes) OK(e.store, ab_release(e.store, handle));
        ab_collect(e.store);
    }
    explore_and_close(&e);
    for (size_t i = 0; i < MOST_PAKS; i++) free(blocks[i]);
    return 0;
}
