/* Code generated from material.schema. DO NOT EDIT. */
#ifndef ABUILD_MATERIAL_SCHEMA_H
#define ABUILD_MATERIAL_SCHEMA_H

#include "versions.h"
#include "shader.h"
#include "texture.h"

typedef struct ab_sampler ab_sampler;
typedef struct ab_material_texture ab_material_texture;
typedef struct ab_material_param ab_material_param;
typedef struct ab_material_extension ab_material_extension;
typedef struct ab_material_block ab_material_block;
typedef struct ab_material ab_material;

/* How alpha is used. */
typedef uint8_t ab_alpha_mode;
#define AB_ALPHA_MODE_OPAQUE 0u
/* a texel below alpha_cutoff is discarded */
#define AB_ALPHA_MODE_MASK 1u
#define AB_ALPHA_MODE_BLEND 2u

/* What a material switches on. */
typedef uint8_t ab_material_flags;
#define AB_MATERIAL_FLAGS_DOUBLE_SIDED 1u
#define AB_MATERIAL_FLAGS_UNLIT 2u

/* How texels are filtered. */
typedef uint8_t ab_sampler_filter;
#define AB_SAMPLER_FILTER_LINEAR 0u
#define AB_SAMPLER_FILTER_NEAREST 1u

/* How mips are filtered. */
typedef uint8_t ab_sampler_mip_filter;
#define AB_SAMPLER_MIP_FILTER_LINEAR 0u
#define AB_SAMPLER_MIP_FILTER_NEAREST 1u
/* only level 0 is read */
#define AB_SAMPLER_MIP_FILTER_NONE 2u

/* What lies outside a texture. */
typedef uint8_t ab_sampler_wrap;
#define AB_SAMPLER_WRAP_REPEAT 0u
#define AB_SAMPLER_WRAP_CLAMP 1u
#define AB_SAMPLER_WRAP_MIRROR 2u

/* How a texture is read. All zeros is trilinear and repeating. */
struct ab_sampler {
    ab_sampler_filter mag_filter;
    ab_sampler_filter min_filter;
    ab_sampler_mip_filter mip_filter;
    ab_sampler_wrap wrap_u;
    ab_sampler_wrap wrap_v;
};
AB_ASSERT_SIZE(ab_sampler, 5);
AB_ASSERT_ALIGNMENT(ab_sampler, 1);
AB_ASSERT_OFFSET(ab_sampler, mag_filter, mag_filter, 0);
AB_ASSERT_OFFSET(ab_sampler, min_filter, min_filter, 1);
AB_ASSERT_OFFSET(ab_sampler, mip_filter, mip_filter, 2);
AB_ASSERT_OFFSET(ab_sampler, wrap_u, wrap_u, 3);
AB_ASSERT_OFFSET(ab_sampler, wrap_v, wrap_v, 4);

/* What a texture is for, where it is one of glTF's core five. */
typedef uint8_t ab_texture_role;
/* its name tells */
#define AB_TEXTURE_ROLE_OTHER 0u
#define AB_TEXTURE_ROLE_BASE_COLOR 1u
/* roughness in green, metalness in blue */
#define AB_TEXTURE_ROLE_METALLIC_ROUGHNESS 2u
#define AB_TEXTURE_ROLE_NORMAL 3u
/* in red */
#define AB_TEXTURE_ROLE_OCCLUSION 4u
#define AB_TEXTURE_ROLE_EMISSIVE 5u

/* One use of a texture. UVs are scaled, then rotated, then offset, as in
 * KHR_texture_transform. */
struct ab_material_texture {
    /* glTF's, less "Texture": "baseColor", "sheenColor"; or the shader's */
    ab_pointer name;
    /* The slot of its texture. */
    ab_slot texture;
    ab_texture_role role;
    uint8_t uv_set;
    ab_sampler sampler;
    uint8_t pad19_[1];
    float uv_offset[2];
    float uv_scale[2];
    /* radians */
    float uv_rotation;
    /* a normal map's scale, or occlusion's strength */
    float strength;
    /* where the material's shader binds it, if there is one */
    uint32_t set;
    uint32_t binding;
    /* in an array of textures */
    uint32_t element;
};
AB_ASSERT_SIZE(ab_material_texture, 56);
AB_ASSERT_ALIGNMENT(ab_material_texture, 4);
AB_ASSERT_OFFSET(ab_material_texture, name, name, 0);
AB_ASSERT_OFFSET(ab_material_texture, texture, texture, 8);
AB_ASSERT_OFFSET(ab_material_texture, role, role, 12);
AB_ASSERT_OFFSET(ab_material_texture, uv_set, uv_set, 13);
AB_ASSERT_OFFSET(ab_material_texture, sampler, sampler, 14);
AB_ASSERT_OFFSET(ab_material_texture, uv_offset, uv_offset, 20);
AB_ASSERT_OFFSET(ab_material_texture, uv_scale, uv_scale, 28);
AB_ASSERT_OFFSET(ab_material_texture, uv_rotation, uv_rotation, 36);
AB_ASSERT_OFFSET(ab_material_texture, strength, strength, 40);
AB_ASSERT_OFFSET(ab_material_texture, set, set, 44);
AB_ASSERT_OFFSET(ab_material_texture, binding, binding, 48);
AB_ASSERT_OFFSET(ab_material_texture, element, element, 52);

/* A property of an extension. */
struct ab_material_param {
    /* within nested objects, a path: "layer/thickness" */
    ab_pointer name;
    /* a boolean is 0 or 1 */
    ab_pointer values;
    /* the value, unless it is a number or a list of two numbers or more */
    ab_pointer json;
};
AB_ASSERT_SIZE(ab_material_param, 24);
AB_ASSERT_ALIGNMENT(ab_material_param, 4);
AB_ASSERT_OFFSET(ab_material_param, name, name, 0);
AB_ASSERT_OFFSET(ab_material_param, values, values, 8);
AB_ASSERT_OFFSET(ab_material_param, json, json, 16);

/* A glTF material extension. What the source left out has that extension's default. */
struct ab_material_extension {
    /* such as "KHR_materials_sheen" */
    ab_pointer name;
    /* by name */
    ab_pointer params;
    /* by name */
    ab_pointer textures;
};
AB_ASSERT_SIZE(ab_material_extension, 24);
AB_ASSERT_ALIGNMENT(ab_material_extension, 4);
AB_ASSERT_OFFSET(ab_material_extension, name, name, 0);
AB_ASSERT_OFFSET(ab_material_extension, params, params, 8);
AB_ASSERT_OFFSET(ab_material_extension, textures, textures, 16);

/* The contents of one of a shader's blocks, ready to upload. */
struct ab_material_block {
    /* as in the shader's resources */
    ab_pointer name;
    /* it then has no set or binding */
    uint8_t push_constants;
    uint8_t pad9_[3];
    uint32_t set;
    uint32_t binding;
    /* zeros fill it to a multiple of 16, or of 4 for push constants */
    ab_pointer data;
};
AB_ASSERT_SIZE(ab_material_block, 28);
AB_ASSERT_ALIGNMENT(ab_material_block, 4);
AB_ASSERT_OFFSET(ab_material_block, name, name, 0);
AB_ASSERT_OFFSET(ab_material_block, push_constants, push_constants, 8);
AB_ASSERT_OFFSET(ab_material_block, set, set, 12);
AB_ASSERT_OFFSET(ab_material_block, binding, binding, 16);
AB_ASSERT_OFFSET(ab_material_block, data, data, 20);

/* A shader with its blocks and textures; or, with no shader, a metallic-roughness
 * material as glTF defines it. Colours are linear. */
struct ab_material {
    float base_color[4];
    float emissive[3];
    float emissive_strength;
    float metallic;
    float roughness;
    float alpha_cutoff;
    ab_alpha_mode alpha_mode;
    ab_material_flags flags;
    uint8_t pad46_[2];
    /* by role */
    ab_pointer textures;
    /* by name */
    ab_pointer extensions;
    /* the source's, as JSON; or empty */
    ab_pointer extras;
    /* none for a model's own material
     * The slot of its shader. */
    ab_slot shader;
    /* in the shader's order */
    ab_pointer blocks;
};
#define AB_MATERIAL_MAGIC 0x54414d41u
#define AB_MATERIAL_VERSION 1u
AB_ASSERT_SIZE(ab_material, 84);
AB_ASSERT_ALIGNMENT(ab_material, 4);
AB_ASSERT_OFFSET(ab_material, base_color, base_color, 0);
AB_ASSERT_OFFSET(ab_material, emissive, emissive, 16);
AB_ASSERT_OFFSET(ab_material, emissive_strength, emissive_strength, 28);
AB_ASSERT_OFFSET(ab_material, metallic, metallic, 32);
AB_ASSERT_OFFSET(ab_material, roughness, roughness, 36);
AB_ASSERT_OFFSET(ab_material, alpha_cutoff, alpha_cutoff, 40);
AB_ASSERT_OFFSET(ab_material, alpha_mode, alpha_mode, 44);
AB_ASSERT_OFFSET(ab_material, flags, flags, 45);
AB_ASSERT_OFFSET(ab_material, textures, textures, 48);
AB_ASSERT_OFFSET(ab_material, extensions, extensions, 56);
AB_ASSERT_OFFSET(ab_material, extras, extras, 64);
AB_ASSERT_OFFSET(ab_material, shader, shader, 72);
AB_ASSERT_OFFSET(ab_material, blocks, blocks, 76);

static inline const char *ab_material_texture_name(const ab_material_texture *v) {
    return (const char *)ab_text(ab_pointer_data(&v->name));
}

static inline const char *ab_material_param_name(const ab_material_param *v) {
    return (const char *)ab_text(ab_pointer_data(&v->name));
}

static inline const float *ab_material_param_values(const ab_material_param *v) {
    return (const float *)ab_pointer_data(&v->values);
}

static inline const char *ab_material_param_json(const ab_material_param *v) {
    return (const char *)ab_text(ab_pointer_data(&v->json));
}

static inline const char *ab_material_extension_name(const ab_material_extension *v) {
    return (const char *)ab_text(ab_pointer_data(&v->name));
}

static inline const ab_material_param *ab_material_extension_params(const ab_material_extension *v) {
    return (const ab_material_param *)ab_pointer_data(&v->params);
}

static inline const ab_material_texture *ab_material_extension_textures(const ab_material_extension *v) {
    return (const ab_material_texture *)ab_pointer_data(&v->textures);
}

static inline const char *ab_material_block_name(const ab_material_block *v) {
    return (const char *)ab_text(ab_pointer_data(&v->name));
}

static inline const uint8_t *ab_material_block_data(const ab_material_block *v) {
    return (const uint8_t *)ab_pointer_data(&v->data);
}

static inline const ab_material_texture *ab_material_textures(const ab_material *v) {
    return (const ab_material_texture *)ab_pointer_data(&v->textures);
}

static inline const ab_material_extension *ab_material_extensions(const ab_material *v) {
    return (const ab_material_extension *)ab_pointer_data(&v->extensions);
}

static inline const char *ab_material_extras(const ab_material *v) {
    return (const char *)ab_text(ab_pointer_data(&v->extras));
}

static inline const ab_material_block *ab_material_blocks(const ab_material *v) {
    return (const ab_material_block *)ab_pointer_data(&v->blocks);
}

static inline int ab_validate_alpha_mode(ab_validator *c, const ab_alpha_mode *v);
static inline int ab_validate_material_flags(ab_validator *c, const ab_material_flags *v);
static inline int ab_validate_sampler_filter(ab_validator *c, const ab_sampler_filter *v);
static inline int ab_validate_sampler_mip_filter(ab_validator *c, const ab_sampler_mip_filter *v);
static inline int ab_validate_sampler_wrap(ab_validator *c, const ab_sampler_wrap *v);
static inline int ab_validate_sampler(ab_validator *c, const ab_sampler *v);
static inline int ab_validate_texture_role(ab_validator *c, const ab_texture_role *v);
static inline int ab_validate_material_texture(ab_validator *c, const ab_material_texture *v);
static inline int ab_validate_material_param(ab_validator *c, const ab_material_param *v);
static inline int ab_validate_material_extension(ab_validator *c, const ab_material_extension *v);
static inline int ab_validate_material_block(ab_validator *c, const ab_material_block *v);
static inline int ab_validate_material(ab_validator *c, const ab_material *v);

static inline int ab_validate_alpha_mode(ab_validator *c, const ab_alpha_mode *v) {
    (void)c;
    switch (*v) {
    case AB_ALPHA_MODE_OPAQUE:
    case AB_ALPHA_MODE_MASK:
    case AB_ALPHA_MODE_BLEND:
        return 1;
    default:
        return 0;
    }
}

static inline int ab_validate_material_flags(ab_validator *c, const ab_material_flags *v) {
    (void)c;
    return (*v & ~(uint64_t)0x3u) == 0;
}

static inline int ab_validate_sampler_filter(ab_validator *c, const ab_sampler_filter *v) {
    (void)c;
    switch (*v) {
    case AB_SAMPLER_FILTER_LINEAR:
    case AB_SAMPLER_FILTER_NEAREST:
        return 1;
    default:
        return 0;
    }
}

static inline int ab_validate_sampler_mip_filter(ab_validator *c, const ab_sampler_mip_filter *v) {
    (void)c;
    switch (*v) {
    case AB_SAMPLER_MIP_FILTER_LINEAR:
    case AB_SAMPLER_MIP_FILTER_NEAREST:
    case AB_SAMPLER_MIP_FILTER_NONE:
        return 1;
    default:
        return 0;
    }
}

static inline int ab_validate_sampler_wrap(ab_validator *c, const ab_sampler_wrap *v) {
    (void)c;
    switch (*v) {
    case AB_SAMPLER_WRAP_REPEAT:
    case AB_SAMPLER_WRAP_CLAMP:
    case AB_SAMPLER_WRAP_MIRROR:
        return 1;
    default:
        return 0;
    }
}

static inline int ab_validate_sampler(ab_validator *c, const ab_sampler *v) {
    (void)c, (void)v;
    if (!ab_validate_sampler_filter(c, &v->mag_filter)) return ab_invalid(c, "Sampler.mag_filter");
    if (!ab_validate_sampler_filter(c, &v->min_filter)) return ab_invalid(c, "Sampler.min_filter");
    if (!ab_validate_sampler_mip_filter(c, &v->mip_filter)) return ab_invalid(c, "Sampler.mip_filter");
    if (!ab_validate_sampler_wrap(c, &v->wrap_u)) return ab_invalid(c, "Sampler.wrap_u");
    if (!ab_validate_sampler_wrap(c, &v->wrap_v)) return ab_invalid(c, "Sampler.wrap_v");
    return 1;
}

static inline int ab_validate_texture_role(ab_validator *c, const ab_texture_role *v) {
    (void)c;
    switch (*v) {
    case AB_TEXTURE_ROLE_OTHER:
    case AB_TEXTURE_ROLE_BASE_COLOR:
    case AB_TEXTURE_ROLE_METALLIC_ROUGHNESS:
    case AB_TEXTURE_ROLE_NORMAL:
    case AB_TEXTURE_ROLE_OCCLUSION:
    case AB_TEXTURE_ROLE_EMISSIVE:
        return 1;
    default:
        return 0;
    }
}

static inline int ab_validate_material_texture(ab_validator *c, const ab_material_texture *v) {
    (void)c, (void)v;
    if (!ab_enter_pointer(c, &v->name, AB_SHAPE_STRING, 1, 1)) return ab_invalid(c, "MaterialTexture.name");
    ab_leave(c);
    if (!ab_validate_texture_role(c, &v->role)) return ab_invalid(c, "MaterialTexture.role");
    if (!ab_validate_sampler(c, &v->sampler)) return ab_invalid(c, "MaterialTexture.sampler");
    return 1;
}

static inline int ab_validate_material_param(ab_validator *c, const ab_material_param *v) {
    (void)c, (void)v;
    if (!ab_enter_pointer(c, &v->name, AB_SHAPE_STRING, 1, 1)) return ab_invalid(c, "MaterialParam.name");
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->values, AB_SHAPE_ARRAY, 4, 4)) return ab_invalid(c, "MaterialParam.values");
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->json, AB_SHAPE_STRING, 1, 1)) return ab_invalid(c, "MaterialParam.json");
    ab_leave(c);
    return 1;
}

static inline int ab_validate_material_extension(ab_validator *c, const ab_material_extension *v) {
    (void)c, (void)v;
    if (!ab_enter_pointer(c, &v->name, AB_SHAPE_STRING, 1, 1)) return ab_invalid(c, "MaterialExtension.name");
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->params, AB_SHAPE_ARRAY, 24, 4)) return ab_invalid(c, "MaterialExtension.params");
    {
        const ab_material_param *p1 = (const ab_material_param *)c->target;
        for (size_t i2 = 0; i2 < v->params.count; i2++) {
            if (!ab_validate_material_param(c, &p1[i2])) return ab_invalid(c, "MaterialExtension.params");
        }
    }
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->textures, AB_SHAPE_ARRAY, 56, 4)) return ab_invalid(c, "MaterialExtension.textures");
    {
        const ab_material_texture *p1 = (const ab_material_texture *)c->target;
        for (size_t i2 = 0; i2 < v->textures.count; i2++) {
            if (!ab_validate_material_texture(c, &p1[i2])) return ab_invalid(c, "MaterialExtension.textures");
        }
    }
    ab_leave(c);
    return 1;
}

static inline int ab_validate_material_block(ab_validator *c, const ab_material_block *v) {
    (void)c, (void)v;
    if (!ab_enter_pointer(c, &v->name, AB_SHAPE_STRING, 1, 1)) return ab_invalid(c, "MaterialBlock.name");
    ab_leave(c);
    if (v->push_constants > 1) return ab_invalid(c, "MaterialBlock.push_constants");
    if (!ab_enter_pointer(c, &v->data, AB_SHAPE_ARRAY, 1, 16)) return ab_invalid(c, "MaterialBlock.data");
    ab_leave(c);
    return 1;
}

static inline int ab_validate_material(ab_validator *c, const ab_material *v) {
    (void)c, (void)v;
    if (!ab_validate_alpha_mode(c, &v->alpha_mode)) return ab_invalid(c, "Material.alpha_mode");
    if (!ab_validate_material_flags(c, &v->flags)) return ab_invalid(c, "Material.flags");
    if (!ab_enter_pointer(c, &v->textures, AB_SHAPE_ARRAY, 56, 4)) return ab_invalid(c, "Material.textures");
    {
        const ab_material_texture *p1 = (const ab_material_texture *)c->target;
        for (size_t i2 = 0; i2 < v->textures.count; i2++) {
            if (!ab_validate_material_texture(c, &p1[i2])) return ab_invalid(c, "Material.textures");
        }
    }
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->extensions, AB_SHAPE_ARRAY, 24, 4)) return ab_invalid(c, "Material.extensions");
    {
        const ab_material_extension *p1 = (const ab_material_extension *)c->target;
        for (size_t i2 = 0; i2 < v->extensions.count; i2++) {
            if (!ab_validate_material_extension(c, &p1[i2])) return ab_invalid(c, "Material.extensions");
        }
    }
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->extras, AB_SHAPE_STRING, 1, 1)) return ab_invalid(c, "Material.extras");
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->blocks, AB_SHAPE_ARRAY, 28, 4)) return ab_invalid(c, "Material.blocks");
    {
        const ab_material_block *p1 = (const ab_material_block *)c->target;
        for (size_t i2 = 0; i2 < v->blocks.count; i2++) {
            if (!ab_validate_material_block(c, &p1[i2])) return ab_invalid(c, "Material.blocks");
        }
    }
    ab_leave(c);
    return 1;
}

static inline int ab_validate_root_of_material(ab_validator *c, const void *root) {
    return ab_validate_material(c, (const ab_material *)root);
}

static inline const ab_asset_type *ab_type_of_material(void) {
    static const ab_asset_type type = {
        "material", AB_MATERIAL_MAGIC, AB_MATERIAL_VERSION, 84,
        ab_validate_root_of_material, 0, NULL, NULL, NULL, NULL};
    return &type;
}

#endif
