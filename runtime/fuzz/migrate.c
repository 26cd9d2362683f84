/* Fuzzes the migrator. An input is a byte that picks a type, and an asset of any of
 * its versions. */
#include "heap.h"

/* The test generates these. */
extern const uint32_t type_count;
const ab_asset_type *type_at(uint32_t index);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size <= sizeof(ab_asset_header)) return 0;
    const ab_asset_type *type = type_at(data[0] % type_count);
    ab_asset_header *asset = memcpy(malloc(size - 1), data + 1, size - 1);
    asset->magic = type->magic;
    asset->payload_size = (uint32_t)(size - 1 - offsetof(ab_asset_header, sections));

    heap h = {.largest = 1 << 20};
    const ab_settings settings = heap_settings(&h);
    ab_view view, again;
    if (ab_view_open(&settings, type, asset, size - 1, &view) == AB_OK) {
        /* What comes out is sound, and of the current version. */
        EXPECT(ab_view_open(&settings, type, view.bytes, view.size, &again) == AB_OK && again.bytes == view.bytes);
        ab_view_close(&again);
        ab_view_close(&view);
    } else {
        EXPECT(view.error[0] != 0 && !view.root);
    }
    EXPECT(heap_live(&h) == 0);
    free(asset);
    return 0;
}
