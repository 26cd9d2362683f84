/* Fuzzes the index of a loose folder, which is the one that it runs in. */
#include "explore.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    /* Some file systems flush a file that was truncated. */
    remove("abuild.index");
    FILE *index = fopen("abuild.index", "wb");
    EXPECT(index && fwrite(data, 1, size, index) == size && fclose(index) == 0);
    explorer e;
    explorer_open(&e, 1, NULL);
    explorer_try(&e, ab_mount(e.store, ".", 0));
    explore_and_close(&e);
    return 0;
}
