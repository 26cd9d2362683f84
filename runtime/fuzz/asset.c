/* Fuzzes the validators of the built-in types. An input is one cooked asset. */
#include "use.h"

#define TYPE_OF(name, NAME) ab_type_of_##name,
static const ab_asset_type *(*const types[])(void) = {AB_BUILTIN_TYPES(TYPE_OF)};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < sizeof(ab_asset_header)) return 0;
    ab_asset_header *asset = memcpy(malloc(size), data, size);
    /* Any change of length would stop at this field. */
    asset->payload_size = (uint32_t)(size - offsetof(ab_asset_header, sections));
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        ab_view view;
        digest d = {0, 0};
        if (asset->magic != types[i]()->magic) continue;
        if (ab_view_open(NULL, types[i](), asset, size, &view) == AB_OK) {
            use_asset(&d, view.root);
        } else {
            EXPECT(view.error[0] != 0 && !view.root);
        }
        ab_view_close(&view);
    }
    free(asset);
    return 0;
}
