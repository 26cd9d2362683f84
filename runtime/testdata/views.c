/* Opens each asset of the file argv[1] with ab_view_open, and writes the outcomes to
 * argv[2]. A record is two u32s and some bytes: on the way in a type's index and a size,
 * and on the way out a result and the size of the asset or of the error. */
#include "heap.h"

/* The test generates this, with the types. */
const ab_asset_type *type_at(uint32_t index);

int main(int argc, char **argv) {
    uint32_t head[2];
    EXPECT(argc == 3);
    FILE *in = fopen(argv[1], "rb"), *out = fopen(argv[2], "wb");
    EXPECT(in && out);
    for (size_t n = 0; fread(head, sizeof head, 1, in) == 1; n++) {
        const ab_asset_type *type = type_at(head[0]);
        size_t size = head[1], shift = n % 5 == 4;
        char *held = malloc(size + shift), *bytes = held + shift;
        EXPECT(held && fread(bytes, 1, size, in) == size);
        heap h = {.fail_at = 1};
        ab_settings settings = heap_settings(&h);
        ab_view view;
        ab_result result;
        /* Each allocation fails in turn. */
        while ((result = ab_view_open(&settings, type, bytes, size, &view)) == AB_ERROR_MEMORY) {
            EXPECT(h.calls == h.fail_at && h.live_bytes == 0 && !view.root && strstr(view.error, "cannot allocate"));
            h = (heap){.fail_at = h.fail_at + 1};
        }
        EXPECT(h.calls < h.fail_at && (result == AB_OK) == (view.root != NULL));
        if (result == AB_OK) EXPECT((view.bytes == bytes) == (!shift && memcmp(bytes + 4, &type->version, 4) == 0));
        head[0] = (uint32_t)result;
        head[1] = (uint32_t)(result == AB_OK ? view.size : strlen(view.error));
        fwrite(head, sizeof head, 1, out);
        fwrite(result == AB_OK ? view.bytes : view.error, 1, head[1], out);
        ab_view_close(&view);
        EXPECT(h.live_bytes == 0);
        free(held);
    }
    return fclose(in) || fclose(out);
}
