/* damage PAK STEP damages every STEPth byte of a pak, and uses what still loads. */
#include "../fuzz/explore.h"

static explorer explored(const uint8_t *pak, size_t size, int forged) {
    uint8_t *copy = memcpy(malloc(size + !size), pak, size);
    explorer e;
    if (forged) mend_checksums(copy, size);
    explorer_open(&e, !forged, NULL);
    if (explorer_try(&e, ab_mount_memory(e.store, copy, size, NULL, NULL))) note(&e.read, 1);
    explore_and_close(&e);
    free(copy);
    return e;
}

int main(int argc, char **argv) {
    static uint8_t bytes[1 << 16];
    EXPECT(argc == 3);
    FILE *file = fopen(argv[1], "rb");
    const size_t size = fread(bytes, 1, sizeof bytes, file), step = strtoul(argv[2], NULL, 10);
    EXPECT(feof(file) && fclose(file) == 0);
    const explorer sound = explored(bytes, size, 0);
    EXPECT(!sound.refused && !explored(bytes, size, 1).refused);

    size_t tried = 0, refused = 0, deep = 0;
    for (size_t at = 0; at < size; at += step, tried++) {
        const uint8_t original = bytes[at];
        /* With checksums on, damage is refused or lies where nothing reads. */
        bytes[at] ^= (uint8_t)(1 << at % 8);
        explorer e = explored(bytes, size, 0);
        EXPECT(e.refused || (e.read.bytes == sound.read.bytes && e.read.values == sound.read.values));
        refused += (size_t)e.refused;

        const uint8_t values[] = {0, 0xff, (uint8_t)(original + 1), (uint8_t)(original + 16)};
        bytes[at] = values[tried / 8 % 4] != original ? values[tried / 8 % 4] : 0x80;
        deep += !explored(bytes, size, 1).refused;
        bytes[at] = original;

        /* Cut short, with a header that agrees. */
        const uint64_t shorter = at, whole = size;
        memcpy(bytes + 64, &shorter, 8);
        EXPECT(explored(bytes, at, 1).refused);
        memcpy(bytes + 64, &whole, 8);
    }
    EXPECT(refused > tried * 8 / 10 && deep > tried / 10);
    return 0;
}
