/* Code generated from atlas.schema. DO NOT EDIT. */
#ifndef ABUILD_ATLAS_SCHEMA_H
#define ABUILD_ATLAS_SCHEMA_H

#include "versions.h"
#include "texture.h"

typedef struct ab_atlas_page ab_atlas_page;
typedef struct ab_atlas_sprite ab_atlas_sprite;
typedef struct ab_atlas_key ab_atlas_key;
typedef struct ab_atlas ab_atlas;

/* One texture of an atlas. */
struct ab_atlas_page {
    /* The slot of its texture. */
    ab_slot texture;
    /* of level 0
     * From 1 to 32768. */
    uint32_t width;
    /* of level 0
     * From 1 to 32768. */
    uint32_t height;
};
AB_ASSERT_SIZE(ab_atlas_page, 12);
AB_ASSERT_ALIGNMENT(ab_atlas_page, 4);
AB_ASSERT_OFFSET(ab_atlas_page, texture, texture, 0);
AB_ASSERT_OFFSET(ab_atlas_page, width, width, 4);
AB_ASSERT_OFFSET(ab_atlas_page, height, height, 8);

/* Where one image lies, in texels from the top left. Identical images share a
 * rectangle, and one that is wholly transparent has a width and height of 0. */
struct ab_atlas_sprite {
    /* its path from the atlas's package, such as "icons/axe.png" */
    ab_pointer name;
    /* an index into the atlas's pages */
    uint32_t page;
    uint32_t x;
    uint32_t y;
    uint32_t width;
    uint32_t height;
    /* How much was trimmed from the source's left and top. */
    uint32_t offset_x;
    uint32_t offset_y;
    /* The source's size, before trimming. */
    uint32_t source_width;
    uint32_t source_height;
};
AB_ASSERT_SIZE(ab_atlas_sprite, 44);
AB_ASSERT_ALIGNMENT(ab_atlas_sprite, 4);
AB_ASSERT_OFFSET(ab_atlas_sprite, name, name, 0);
AB_ASSERT_OFFSET(ab_atlas_sprite, page, page, 8);
AB_ASSERT_OFFSET(ab_atlas_sprite, x, x, 12);
AB_ASSERT_OFFSET(ab_atlas_sprite, y, y, 16);
AB_ASSERT_OFFSET(ab_atlas_sprite, width, width, 20);
AB_ASSERT_OFFSET(ab_atlas_sprite, height, height, 24);
AB_ASSERT_OFFSET(ab_atlas_sprite, offset_x, offset_x, 28);
AB_ASSERT_OFFSET(ab_atlas_sprite, offset_y, offset_y, 32);
AB_ASSERT_OFFSET(ab_atlas_sprite, source_width, source_width, 36);
AB_ASSERT_OFFSET(ab_atlas_sprite, source_height, source_height, 40);

/* A name that finds a sprite: the bytes of the sprite's name from start up to end. */
struct ab_atlas_key {
    /* an index into the atlas's sprites */
    uint32_t sprite;
    uint16_t start;
    uint16_t end;
};
AB_ASSERT_SIZE(ab_atlas_key, 8);
AB_ASSERT_ALIGNMENT(ab_atlas_key, 4);
AB_ASSERT_OFFSET(ab_atlas_key, sprite, sprite, 0);
AB_ASSERT_OFFSET(ab_atlas_key, start, start, 4);
AB_ASSERT_OFFSET(ab_atlas_key, end, end, 6);

/* Many images on a few textures. */
struct ab_atlas {
    ab_pointer pages;
    /* sorted by the bytes of their names */
    ab_pointer sprites;
    /* sorted by their bytes, with no two alike */
    ab_pointer keys;
};
#define AB_ATLAS_MAGIC 0x4c544141u
#define AB_ATLAS_VERSION 1u
AB_ASSERT_SIZE(ab_atlas, 24);
AB_ASSERT_ALIGNMENT(ab_atlas, 4);
AB_ASSERT_OFFSET(ab_atlas, pages, pages, 0);
AB_ASSERT_OFFSET(ab_atlas, sprites, sprites, 8);
AB_ASSERT_OFFSET(ab_atlas, keys, keys, 16);

static inline const char *ab_atlas_sprite_name(const ab_atlas_sprite *v) {
    return (const char *)ab_text(ab_pointer_data(&v->name));
}

static inline const ab_atlas_page *ab_atlas_pages(const ab_atlas *v) {
    return (const ab_atlas_page *)ab_pointer_data(&v->pages);
}

static inline const ab_atlas_sprite *ab_atlas_sprites(const ab_atlas *v) {
    return (const ab_atlas_sprite *)ab_pointer_data(&v->sprites);
}

static inline const ab_atlas_key *ab_atlas_keys(const ab_atlas *v) {
    return (const ab_atlas_key *)ab_pointer_data(&v->keys);
}

static inline int ab_validate_atlas_page(ab_validator *c, const ab_atlas_page *v);
static inline int ab_validate_atlas_sprite(ab_validator *c, const ab_atlas_sprite *v);
static inline int ab_validate_atlas(ab_validator *c, const ab_atlas *v);

static inline int ab_validate_atlas_page(ab_validator *c, const ab_atlas_page *v) {
    (void)c, (void)v;
    if (!ab_uint_within(v->width, 1u, 32768u)) return ab_invalid(c, "AtlasPage.width");
    if (!ab_uint_within(v->height, 1u, 32768u)) return ab_invalid(c, "AtlasPage.height");
    return 1;
}

static inline int ab_validate_atlas_sprite(ab_validator *c, const ab_atlas_sprite *v) {
    (void)c, (void)v;
    if (!ab_enter_pointer(c, &v->name, AB_SHAPE_STRING, 1, 1)) return ab_invalid(c, "AtlasSprite.name");
    ab_leave(c);
    return 1;
}

static inline int ab_validate_atlas(ab_validator *c, const ab_atlas *v) {
    (void)c, (void)v;
    if (!ab_enter_pointer(c, &v->pages, AB_SHAPE_ARRAY, 12, 4)) return ab_invalid(c, "Atlas.pages");
    {
        const ab_atlas_page *p1 = (const ab_atlas_page *)c->target;
        for (size_t i2 = 0; i2 < v->pages.count; i2++) {
            if (!ab_validate_atlas_page(c, &p1[i2])) return ab_invalid(c, "Atlas.pages");
        }
    }
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->sprites, AB_SHAPE_ARRAY, 44, 4)) return ab_invalid(c, "Atlas.sprites");
    {
        const ab_atlas_sprite *p1 = (const ab_atlas_sprite *)c->target;
        for (size_t i2 = 0; i2 < v->sprites.count; i2++) {
            if (!ab_validate_atlas_sprite(c, &p1[i2])) return ab_invalid(c, "Atlas.sprites");
        }
    }
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->keys, AB_SHAPE_ARRAY, 8, 4)) return ab_invalid(c, "Atlas.keys");
    ab_leave(c);
    return 1;
}

static inline int ab_validate_root_of_atlas(ab_validator *c, const void *root) {
    return ab_validate_atlas(c, (const ab_atlas *)root);
}

static inline const ab_asset_type *ab_type_of_atlas(void) {
    static const ab_asset_type type = {
        "atlas", AB_ATLAS_MAGIC, AB_ATLAS_VERSION, 24,
        ab_validate_root_of_atlas, 0, NULL, NULL, NULL, NULL};
    return &type;
}

#endif
