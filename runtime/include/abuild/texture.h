/* Code generated from texture.schema. DO NOT EDIT. */
#ifndef ABUILD_TEXTURE_SCHEMA_H
#define ABUILD_TEXTURE_SCHEMA_H

#include "versions.h"

typedef struct ab_texture_mip ab_texture_mip;
typedef struct ab_texture ab_texture;

/* How texels are stored. Formats of one or two channels and of floats are never sRGB. */
typedef uint32_t ab_texture_format;
#define AB_TEXTURE_FORMAT_RGBA8 1u
#define AB_TEXTURE_FORMAT_R8 2u
#define AB_TEXTURE_FORMAT_RG8 3u
#define AB_TEXTURE_FORMAT_RGBA16F 4u
#define AB_TEXTURE_FORMAT_BC1 5u
#define AB_TEXTURE_FORMAT_BC3 6u
#define AB_TEXTURE_FORMAT_BC4 7u
#define AB_TEXTURE_FORMAT_BC5 8u
#define AB_TEXTURE_FORMAT_BC6H 9u
#define AB_TEXTURE_FORMAT_BC7 10u
#define AB_TEXTURE_FORMAT_ETC2 11u
#define AB_TEXTURE_FORMAT_ETC2A 12u
#define AB_TEXTURE_FORMAT_EAC_R 13u
#define AB_TEXTURE_FORMAT_EAC_RG 14u
#define AB_TEXTURE_FORMAT_ASTC4X4 15u
#define AB_TEXTURE_FORMAT_ASTC6X6 16u
#define AB_TEXTURE_FORMAT_ASTC8X8 17u

/* What the texels mean. */
typedef uint8_t ab_texture_usage;
#define AB_TEXTURE_USAGE_COLOR 0u
#define AB_TEXTURE_USAGE_NORMAL 1u
#define AB_TEXTURE_USAGE_DATA 2u
#define AB_TEXTURE_USAGE_UI 3u
#define AB_TEXTURE_USAGE_HDR 4u

/* What the cooker took to lie beyond the edges, and so how best to sample. */
typedef uint8_t ab_texture_wrap;
#define AB_TEXTURE_WRAP_REPEAT 0u
#define AB_TEXTURE_WRAP_CLAMP 1u
#define AB_TEXTURE_WRAP_MIRROR 2u

/* Facts about the texels. */
typedef uint32_t ab_texture_flags;
/* red, green and blue are sRGB-encoded */
#define AB_TEXTURE_FLAGS_SRGB 1u
/* some texel's alpha is below one */
#define AB_TEXTURE_FLAGS_ALPHA 2u
/* color has been multiplied by alpha, in linear light */
#define AB_TEXTURE_FLAGS_PREMULTIPLIED 4u

/* One level of detail. */
struct ab_texture_mip {
    /* From 1 to 32768. */
    uint32_t width;
    /* From 1 to 32768. */
    uint32_t height;
    /* An image for each face of each layer. An image is whole blocks in tightly
     * packed rows, the top row first. The half floats of rgba16f are in the
     * platform's byte order. */
    ab_span texels;
};
AB_ASSERT_SIZE(ab_texture_mip, 16);
AB_ASSERT_ALIGNMENT(ab_texture_mip, 4);
AB_ASSERT_OFFSET(ab_texture_mip, width, width, 0);
AB_ASSERT_OFFSET(ab_texture_mip, height, height, 4);
AB_ASSERT_OFFSET(ab_texture_mip, texels, texels, 8);

/* An image with its mips, ready for the GPU. */
struct ab_texture {
    ab_texture_format format;
    /* the VkFormat that says both format and sRGB */
    uint32_t vk_format;
    ab_texture_flags flags;
    /* of level 0
     * From 1 to 32768. */
    uint32_t width;
    /* of level 0
     * From 1 to 32768. */
    uint32_t height;
    /* The top left part of level 0 that holds the picture. The rest is padding.
     * From 1 to 32768. */
    uint32_t content_width;
    /* From 1 to 32768. */
    uint32_t content_height;
    /* The source's size, before any resizing or padding. */
    uint32_t source_width;
    uint32_t source_height;
    /* above 1 for an array
     * From 1 to 65536. */
    uint32_t layers;
    /* 6 for a cube map (+X, -X, +Y, -Y, +Z, -Z), else 1
     * From 1 to 6. */
    uint8_t faces;
    ab_texture_usage usage;
    ab_texture_wrap wrap;
    /* in texels; 1 for an uncompressed format
     * From 1 to 12. */
    uint8_t block_width;
    /* in texels; 1 for an uncompressed format
     * From 1 to 12. */
    uint8_t block_height;
    /* From 1 to 16. */
    uint8_t block_bytes;
    uint8_t pad46_[2];
    /* Level 0 comes first here, and its texels last in the file. */
    ab_pointer mips;
};
#define AB_TEXTURE_MAGIC 0x58455441u
#define AB_TEXTURE_VERSION 1u
AB_ASSERT_SIZE(ab_texture, 56);
AB_ASSERT_ALIGNMENT(ab_texture, 4);
AB_ASSERT_OFFSET(ab_texture, format, format, 0);
AB_ASSERT_OFFSET(ab_texture, vk_format, vk_format, 4);
AB_ASSERT_OFFSET(ab_texture, flags, flags, 8);
AB_ASSERT_OFFSET(ab_texture, width, width, 12);
AB_ASSERT_OFFSET(ab_texture, height, height, 16);
AB_ASSERT_OFFSET(ab_texture, content_width, content_width, 20);
AB_ASSERT_OFFSET(ab_texture, content_height, content_height, 24);
AB_ASSERT_OFFSET(ab_texture, source_width, source_width, 28);
AB_ASSERT_OFFSET(ab_texture, source_height, source_height, 32);
AB_ASSERT_OFFSET(ab_texture, layers, layers, 36);
AB_ASSERT_OFFSET(ab_texture, faces, faces, 40);
AB_ASSERT_OFFSET(ab_texture, usage, usage, 41);
AB_ASSERT_OFFSET(ab_texture, wrap, wrap, 42);
AB_ASSERT_OFFSET(ab_texture, block_width, block_width, 43);
AB_ASSERT_OFFSET(ab_texture, block_height, block_height, 44);
AB_ASSERT_OFFSET(ab_texture, block_bytes, block_bytes, 45);
AB_ASSERT_OFFSET(ab_texture, mips, mips, 48);

static inline const uint8_t *ab_texture_mip_texels(const ab_texture_mip *v, const void *temporary) {
    return (const uint8_t *)ab_span_data(&v->texels, temporary);
}

static inline const ab_texture_mip *ab_texture_mips(const ab_texture *v) {
    return (const ab_texture_mip *)ab_pointer_data(&v->mips);
}

static inline int ab_validate_texture_format(ab_validator *c, const ab_texture_format *v);
static inline int ab_validate_texture_usage(ab_validator *c, const ab_texture_usage *v);
static inline int ab_validate_texture_wrap(ab_validator *c, const ab_texture_wrap *v);
static inline int ab_validate_texture_flags(ab_validator *c, const ab_texture_flags *v);
static inline int ab_validate_texture_mip(ab_validator *c, const ab_texture_mip *v);
static inline int ab_validate_texture(ab_validator *c, const ab_texture *v);

static inline int ab_validate_texture_format(ab_validator *c, const ab_texture_format *v) {
    (void)c;
    switch (*v) {
    case AB_TEXTURE_FORMAT_RGBA8:
    case AB_TEXTURE_FORMAT_R8:
    case AB_TEXTURE_FORMAT_RG8:
    case AB_TEXTURE_FORMAT_RGBA16F:
    case AB_TEXTURE_FORMAT_BC1:
    case AB_TEXTURE_FORMAT_BC3:
    case AB_TEXTURE_FORMAT_BC4:
    case AB_TEXTURE_FORMAT_BC5:
    case AB_TEXTURE_FORMAT_BC6H:
    case AB_TEXTURE_FORMAT_BC7:
    case AB_TEXTURE_FORMAT_ETC2:
    case AB_TEXTURE_FORMAT_ETC2A:
    case AB_TEXTURE_FORMAT_EAC_R:
    case AB_TEXTURE_FORMAT_EAC_RG:
    case AB_TEXTURE_FORMAT_ASTC4X4:
    case AB_TEXTURE_FORMAT_ASTC6X6:
    case AB_TEXTURE_FORMAT_ASTC8X8:
        return 1;
    default:
        return 0;
    }
}

static inline int ab_validate_texture_usage(ab_validator *c, const ab_texture_usage *v) {
    (void)c;
    switch (*v) {
    case AB_TEXTURE_USAGE_COLOR:
    case AB_TEXTURE_USAGE_NORMAL:
    case AB_TEXTURE_USAGE_DATA:
    case AB_TEXTURE_USAGE_UI:
    case AB_TEXTURE_USAGE_HDR:
        return 1;
    default:
        return 0;
    }
}

static inline int ab_validate_texture_wrap(ab_validator *c, const ab_texture_wrap *v) {
    (void)c;
    switch (*v) {
    case AB_TEXTURE_WRAP_REPEAT:
    case AB_TEXTURE_WRAP_CLAMP:
    case AB_TEXTURE_WRAP_MIRROR:
        return 1;
    default:
        return 0;
    }
}

static inline int ab_validate_texture_flags(ab_validator *c, const ab_texture_flags *v) {
    (void)c;
    return (*v & ~(uint64_t)0x7u) == 0;
}

static inline int ab_validate_texture_mip(ab_validator *c, const ab_texture_mip *v) {
    (void)c, (void)v;
    if (!ab_uint_within(v->width, 1u, 32768u)) return ab_invalid(c, "TextureMip.width");
    if (!ab_uint_within(v->height, 1u, 32768u)) return ab_invalid(c, "TextureMip.height");
    if (!ab_enter_span(c, &v->texels, AB_SECTION_TEMPORARY, AB_SHAPE_ARRAY, 1, 16)) return ab_invalid(c, "TextureMip.texels");
    ab_leave(c);
    return 1;
}

static inline int ab_validate_texture(ab_validator *c, const ab_texture *v) {
    (void)c, (void)v;
    if (!ab_validate_texture_format(c, &v->format)) return ab_invalid(c, "Texture.format");
    if (!ab_validate_texture_flags(c, &v->flags)) return ab_invalid(c, "Texture.flags");
    if (!ab_uint_within(v->width, 1u, 32768u)) return ab_invalid(c, "Texture.width");
    if (!ab_uint_within(v->height, 1u, 32768u)) return ab_invalid(c, "Texture.height");
    if (!ab_uint_within(v->content_width, 1u, 32768u)) return ab_invalid(c, "Texture.content_width");
    if (!ab_uint_within(v->content_height, 1u, 32768u)) return ab_invalid(c, "Texture.content_height");
    if (!ab_uint_within(v->layers, 1u, 65536u)) return ab_invalid(c, "Texture.layers");
    if (!ab_uint_within(v->faces, 1u, 6u)) return ab_invalid(c, "Texture.faces");
    if (!ab_validate_texture_usage(c, &v->usage)) return ab_invalid(c, "Texture.usage");
    if (!ab_validate_texture_wrap(c, &v->wrap)) return ab_invalid(c, "Texture.wrap");
    if (!ab_uint_within(v->block_width, 1u, 12u)) return ab_invalid(c, "Texture.block_width");
    if (!ab_uint_within(v->block_height, 1u, 12u)) return ab_invalid(c, "Texture.block_height");
    if (!ab_uint_within(v->block_bytes, 1u, 16u)) return ab_invalid(c, "Texture.block_bytes");
    if (!ab_enter_pointer(c, &v->mips, AB_SHAPE_ARRAY, 16, 4)) return ab_invalid(c, "Texture.mips");
    {
        const ab_texture_mip *p1 = (const ab_texture_mip *)c->target;
        for (size_t i2 = 0; i2 < v->mips.count; i2++) {
            if (!ab_validate_texture_mip(c, &p1[i2])) return ab_invalid(c, "Texture.mips");
        }
    }
    ab_leave(c);
    return 1;
}

static inline int ab_validate_root_of_texture(ab_validator *c, const void *root) {
    return ab_validate_texture(c, (const ab_texture *)root);
}

static inline const ab_asset_type *ab_type_of_texture(void) {
    static const ab_asset_type type = {
        "texture", AB_TEXTURE_MAGIC, AB_TEXTURE_VERSION, 56,
        ab_validate_root_of_texture, 0, NULL, NULL, NULL, NULL};
    return &type;
}

#endif
