/* Prints the sprite that each name finds: atlas PAK NAME... */
#include "expect.h"

int main(int argc, char **argv) {
    ab_store *store;
    ab_handle handle;
    EXPECT(argc > 1 && ab_store_create(NULL, &store) == AB_OK);
    OK(store, ab_mount(store, argv[1], 0));
    OK(store, ab_load(store, ab_id_of("ui/icons"), &handle));
    const ab_atlas *atlas = ab_get_atlas(store, handle);
    EXPECT(atlas && !ab_atlas_find(NULL, "axe") && !ab_atlas_find(atlas, NULL));
    for (int i = 2; i < argc; i++) {
        const ab_atlas_sprite *sprite = ab_atlas_find(atlas, argv[i]);
        if (!sprite) {
            printf("none\n");
            continue;
        }
        const ab_atlas_page *page = &ab_atlas_pages(atlas)[sprite->page];
        const ab_texture *texture = ab_get_texture(store, ab_reference(store, handle, page->texture));
        EXPECT(texture && texture->width == page->width && sprite->x + sprite->width <= page->width);
        printf("%s\n", ab_atlas_sprite_name(sprite));
    }
    ab_store_destroy(store);
    return 0;
}
