/* Code generated from shader.schema. DO NOT EDIT. */
#ifndef ABUILD_SHADER_SCHEMA_H
#define ABUILD_SHADER_SCHEMA_H

#include "versions.h"

typedef struct ab_shader_array ab_shader_array;
typedef struct ab_shader_member ab_shader_member;
typedef struct ab_shader_resource ab_shader_resource;
typedef struct ab_shader_variable ab_shader_variable;
typedef struct ab_shader_slot ab_shader_slot;
typedef struct ab_shader_stage ab_shader_stage;
typedef struct ab_shader_variant ab_shader_variant;
typedef struct ab_shader ab_shader;

/* The language of the code that a platform's GPU is given. */
typedef uint8_t ab_shader_language;
#define AB_SHADER_LANGUAGE_SPIRV 0u
#define AB_SHADER_LANGUAGE_GLSL_ES 1u
#define AB_SHADER_LANGUAGE_METAL 2u

/* Stages of a pipeline. */
typedef uint8_t ab_shader_stage_mask;
#define AB_SHADER_STAGE_MASK_VERTEX 1u
#define AB_SHADER_STAGE_MASK_TESS_CONTROL 2u
#define AB_SHADER_STAGE_MASK_TESS_EVALUATION 4u
#define AB_SHADER_STAGE_MASK_GEOMETRY 8u
#define AB_SHADER_STAGE_MASK_FRAGMENT 16u
#define AB_SHADER_STAGE_MASK_COMPUTE 32u

/* The type of a number. A bool in a block is a u32. */
typedef uint8_t ab_shader_scalar;
/* a struct */
#define AB_SHADER_SCALAR_NONE 0u
#define AB_SHADER_SCALAR_F32 1u
#define AB_SHADER_SCALAR_I32 2u
#define AB_SHADER_SCALAR_U32 3u
#define AB_SHADER_SCALAR_F16 4u
#define AB_SHADER_SCALAR_F64 5u
#define AB_SHADER_SCALAR_I8 6u
#define AB_SHADER_SCALAR_U8 7u
#define AB_SHADER_SCALAR_I16 8u
#define AB_SHADER_SCALAR_U16 9u
#define AB_SHADER_SCALAR_I64 10u
/* also a buffer's address */
#define AB_SHADER_SCALAR_U64 11u

/* One dimension of an array in a block. */
struct ab_shader_array {
    /* 0 if the buffer's size decides */
    uint32_t count;
    uint32_t stride;
};
AB_ASSERT_SIZE(ab_shader_array, 8);
AB_ASSERT_ALIGNMENT(ab_shader_array, 4);
AB_ASSERT_OFFSET(ab_shader_array, count, count, 0);
AB_ASSERT_OFFSET(ab_shader_array, stride, stride, 4);

/* A member of a block, or of a struct in one. */
struct ab_shader_member {
    ab_pointer name;
    ab_shader_scalar scalar;
    /* the length of a vector or of a column, as GLSL counts: HLSL's float3x4 has 4 */
    uint8_t rows;
    /* 1 unless it is a matrix */
    uint8_t columns;
    /* matrix_stride is between rows, not columns */
    uint8_t row_major;
    /* from the start of the block or struct that holds it */
    uint32_t offset;
    /* of all its elements */
    uint32_t size;
    uint32_t matrix_stride;
    /* outermost first */
    ab_pointer arrays;
    /* of a struct */
    ab_pointer members;
};
AB_ASSERT_SIZE(ab_shader_member, 40);
AB_ASSERT_ALIGNMENT(ab_shader_member, 4);
AB_ASSERT_OFFSET(ab_shader_member, name, name, 0);
AB_ASSERT_OFFSET(ab_shader_member, scalar, scalar, 8);
AB_ASSERT_OFFSET(ab_shader_member, rows, rows, 9);
AB_ASSERT_OFFSET(ab_shader_member, columns, columns, 10);
AB_ASSERT_OFFSET(ab_shader_member, row_major, row_major, 11);
AB_ASSERT_OFFSET(ab_shader_member, offset, offset, 12);
AB_ASSERT_OFFSET(ab_shader_member, size, size, 16);
AB_ASSERT_OFFSET(ab_shader_member, matrix_stride, matrix_stride, 20);
AB_ASSERT_OFFSET(ab_shader_member, arrays, arrays, 24);
AB_ASSERT_OFFSET(ab_shader_member, members, members, 32);

/* What is bound. */
typedef uint8_t ab_shader_resource_kind;
#define AB_SHADER_RESOURCE_KIND_UNIFORM_BUFFER 0u
#define AB_SHADER_RESOURCE_KIND_STORAGE_BUFFER 1u
/* with no set or binding */
#define AB_SHADER_RESOURCE_KIND_PUSH_CONSTANTS 2u
/* a texture with its sampler, as sampler2D */
#define AB_SHADER_RESOURCE_KIND_SAMPLED_TEXTURE 3u
#define AB_SHADER_RESOURCE_KIND_TEXTURE 4u
#define AB_SHADER_RESOURCE_KIND_SAMPLER 5u
#define AB_SHADER_RESOURCE_KIND_STORAGE_IMAGE 6u
#define AB_SHADER_RESOURCE_KIND_INPUT_ATTACHMENT 7u
#define AB_SHADER_RESOURCE_KIND_ACCELERATION_STRUCTURE 8u

/* The shape of a texture or image. */
typedef uint8_t ab_shader_dimension;
#define AB_SHADER_DIMENSION_NONE 0u
#define AB_SHADER_DIMENSION_D1 1u
#define AB_SHADER_DIMENSION_D2 2u
#define AB_SHADER_DIMENSION_D3 3u
#define AB_SHADER_DIMENSION_CUBE 4u
#define AB_SHADER_DIMENSION_RECTANGLE 5u
#define AB_SHADER_DIMENSION_BUFFER 6u

/* More about a resource. */
typedef uint8_t ab_shader_resource_flags;
/* as sampler2DArray */
#define AB_SHADER_RESOURCE_FLAGS_LAYERED 1u
#define AB_SHADER_RESOURCE_FLAGS_SHADOW 2u
#define AB_SHADER_RESOURCE_FLAGS_MULTISAMPLED 4u
#define AB_SHADER_RESOURCE_FLAGS_READ_ONLY 8u
#define AB_SHADER_RESOURCE_FLAGS_WRITE_ONLY 16u

/* A block, texture, image or sampler. */
struct ab_shader_resource {
    /* A block goes by its type's name. Uniforms outside any block are in "Globals",
     * or in "VertexGlobals" for the vertex stage. */
    ab_pointer name;
    /* a block's variable, if it has one */
    ab_pointer instance;
    ab_shader_resource_kind kind;
    /* that declare it */
    ab_shader_stage_mask stages;
    ab_shader_dimension dimension;
    /* of a texel */
    ab_shader_scalar scalar;
    ab_shader_resource_flags flags;
    uint8_t pad21_[3];
    uint32_t set;
    uint32_t binding;
    /* 1 unless it is an array, and 0 for an array with no size */
    uint32_t count;
    /* of a block, to the end of its last member */
    uint32_t size;
    /* of a block */
    ab_pointer members;
};
AB_ASSERT_SIZE(ab_shader_resource, 48);
AB_ASSERT_ALIGNMENT(ab_shader_resource, 4);
AB_ASSERT_OFFSET(ab_shader_resource, name, name, 0);
AB_ASSERT_OFFSET(ab_shader_resource, instance, instance, 8);
AB_ASSERT_OFFSET(ab_shader_resource, kind, kind, 16);
AB_ASSERT_OFFSET(ab_shader_resource, stages, stages, 17);
AB_ASSERT_OFFSET(ab_shader_resource, dimension, dimension, 18);
AB_ASSERT_OFFSET(ab_shader_resource, scalar, scalar, 19);
AB_ASSERT_OFFSET(ab_shader_resource, flags, flags, 20);
AB_ASSERT_OFFSET(ab_shader_resource, set, set, 24);
AB_ASSERT_OFFSET(ab_shader_resource, binding, binding, 28);
AB_ASSERT_OFFSET(ab_shader_resource, count, count, 32);
AB_ASSERT_OFFSET(ab_shader_resource, size, size, 36);
AB_ASSERT_OFFSET(ab_shader_resource, members, members, 40);

/* An input or output of a stage. */
struct ab_shader_variable {
    ab_pointer name;
    /* HLSL's */
    ab_pointer semantic;
    uint32_t location;
    /* 1 unless it is an array */
    uint32_t count;
    ab_shader_scalar scalar;
    uint8_t rows;
    uint8_t columns;
    uint8_t pad27_[1];
};
AB_ASSERT_SIZE(ab_shader_variable, 28);
AB_ASSERT_ALIGNMENT(ab_shader_variable, 4);
AB_ASSERT_OFFSET(ab_shader_variable, name, name, 0);
AB_ASSERT_OFFSET(ab_shader_variable, semantic, semantic, 8);
AB_ASSERT_OFFSET(ab_shader_variable, location, location, 16);
AB_ASSERT_OFFSET(ab_shader_variable, count, count, 20);
AB_ASSERT_OFFSET(ab_shader_variable, scalar, scalar, 24);
AB_ASSERT_OFFSET(ab_shader_variable, rows, rows, 25);
AB_ASSERT_OFFSET(ab_shader_variable, columns, columns, 26);

/* What a stage's translated code calls a resource. One that it lacks has none. */
struct ab_shader_slot {
    ab_pointer name;
    /* index into resources */
    uint32_t resource;
    /* in GLSL ES, the resource that a separate texture is joined with; or -1 */
    int32_t sampler;
    /* Metal's buffer, texture or sampler index, or GLSL ES's binding; -1 if the game sets it by name */
    int32_t index;
    /* Metal's, for a sampled_texture; or -1 */
    int32_t sampler_index;
};
AB_ASSERT_SIZE(ab_shader_slot, 24);
AB_ASSERT_ALIGNMENT(ab_shader_slot, 4);
AB_ASSERT_OFFSET(ab_shader_slot, name, name, 0);
AB_ASSERT_OFFSET(ab_shader_slot, resource, resource, 8);
AB_ASSERT_OFFSET(ab_shader_slot, sampler, sampler, 12);
AB_ASSERT_OFFSET(ab_shader_slot, index, index, 16);
AB_ASSERT_OFFSET(ab_shader_slot, sampler_index, sampler_index, 20);

/* The code of one stage. */
struct ab_shader_stage {
    /* exactly one */
    ab_shader_stage_mask stage;
    uint8_t pad1_[3];
    /* the function to start at, in the shader's language */
    ab_pointer entry;
    /* none for SPIR-V */
    ab_pointer slots;
    /* empty if it was translated and not kept */
    ab_span spirv;
    /* the translated source, and a zero byte; empty for SPIR-V */
    ab_span text;
};
AB_ASSERT_SIZE(ab_shader_stage, 36);
AB_ASSERT_ALIGNMENT(ab_shader_stage, 4);
AB_ASSERT_OFFSET(ab_shader_stage, stage, stage, 0);
AB_ASSERT_OFFSET(ab_shader_stage, entry, entry, 4);
AB_ASSERT_OFFSET(ab_shader_stage, slots, slots, 12);
AB_ASSERT_OFFSET(ab_shader_stage, spirv, spirv, 20);
AB_ASSERT_OFFSET(ab_shader_stage, text, text, 28);

/* The same source, compiled with other defines. */
struct ab_shader_variant {
    ab_pointer name;
    /* lazy
     * The slot of its shader. */
    ab_slot shader;
};
AB_ASSERT_SIZE(ab_shader_variant, 12);
AB_ASSERT_ALIGNMENT(ab_shader_variant, 4);
AB_ASSERT_OFFSET(ab_shader_variant, name, name, 0);
AB_ASSERT_OFFSET(ab_shader_variant, shader, shader, 8);

/* One stage, or a vertex and a fragment stage, with all that a game binds to them. */
struct ab_shader {
    ab_shader_language language;
    uint8_t pad1_[3];
    /* of a compute stage */
    uint32_t workgroup_size[3];
    /* in the pipeline's order */
    ab_pointer stages;
    /* by set and binding, and then push constants */
    ab_pointer resources;
    /* of the first stage, by location */
    ab_pointer inputs;
    /* of the last stage, by location */
    ab_pointer outputs;
    /* by name */
    ab_pointer variants;
};
#define AB_SHADER_MAGIC 0x44485341u
#define AB_SHADER_VERSION 1u
AB_ASSERT_SIZE(ab_shader, 56);
AB_ASSERT_ALIGNMENT(ab_shader, 4);
AB_ASSERT_OFFSET(ab_shader, language, language, 0);
AB_ASSERT_OFFSET(ab_shader, workgroup_size, workgroup_size, 4);
AB_ASSERT_OFFSET(ab_shader, stages, stages, 16);
AB_ASSERT_OFFSET(ab_shader, resources, resources, 24);
AB_ASSERT_OFFSET(ab_shader, inputs, inputs, 32);
AB_ASSERT_OFFSET(ab_shader, outputs, outputs, 40);
AB_ASSERT_OFFSET(ab_shader, variants, variants, 48);

static inline const char *ab_shader_member_name(const ab_shader_member *v) {
    return (const char *)ab_text(ab_pointer_data(&v->name));
}

static inline const ab_shader_array *ab_shader_member_arrays(const ab_shader_member *v) {
    return (const ab_shader_array *)ab_pointer_data(&v->arrays);
}

static inline const ab_shader_member *ab_shader_member_members(const ab_shader_member *v) {
    return (const ab_shader_member *)ab_pointer_data(&v->members);
}

static inline const char *ab_shader_resource_name(const ab_shader_resource *v) {
    return (const char *)ab_text(ab_pointer_data(&v->name));
}

static inline const char *ab_shader_resource_instance(const ab_shader_resource *v) {
    return (const char *)ab_text(ab_pointer_data(&v->instance));
}

static inline const ab_shader_member *ab_shader_resource_members(const ab_shader_resource *v) {
    return (const ab_shader_member *)ab_pointer_data(&v->members);
}

static inline const char *ab_shader_variable_name(const ab_shader_variable *v) {
    return (const char *)ab_text(ab_pointer_data(&v->name));
}

static inline const char *ab_shader_variable_semantic(const ab_shader_variable *v) {
    return (const char *)ab_text(ab_pointer_data(&v->semantic));
}

static inline const char *ab_shader_slot_name(const ab_shader_slot *v) {
    return (const char *)ab_text(ab_pointer_data(&v->name));
}

static inline const char *ab_shader_stage_entry(const ab_shader_stage *v) {
    return (const char *)ab_text(ab_pointer_data(&v->entry));
}

static inline const ab_shader_slot *ab_shader_stage_slots(const ab_shader_stage *v) {
    return (const ab_shader_slot *)ab_pointer_data(&v->slots);
}

static inline const uint32_t *ab_shader_stage_spirv(const ab_shader_stage *v, const void *temporary) {
    return (const uint32_t *)ab_span_data(&v->spirv, temporary);
}

static inline const uint8_t *ab_shader_stage_text(const ab_shader_stage *v, const void *temporary) {
    return (const uint8_t *)ab_span_data(&v->text, temporary);
}

static inline const char *ab_shader_variant_name(const ab_shader_variant *v) {
    return (const char *)ab_text(ab_pointer_data(&v->name));
}

static inline const ab_shader_stage *ab_shader_stages(const ab_shader *v) {
    return (const ab_shader_stage *)ab_pointer_data(&v->stages);
}

static inline const ab_shader_resource *ab_shader_resources(const ab_shader *v) {
    return (const ab_shader_resource *)ab_pointer_data(&v->resources);
}

static inline const ab_shader_variable *ab_shader_inputs(const ab_shader *v) {
    return (const ab_shader_variable *)ab_pointer_data(&v->inputs);
}

static inline const ab_shader_variable *ab_shader_outputs(const ab_shader *v) {
    return (const ab_shader_variable *)ab_pointer_data(&v->outputs);
}

static inline const ab_shader_variant *ab_shader_variants(const ab_shader *v) {
    return (const ab_shader_variant *)ab_pointer_data(&v->variants);
}

static inline int ab_validate_shader_language(ab_validator *c, const ab_shader_language *v);
static inline int ab_validate_shader_stage_mask(ab_validator *c, const ab_shader_stage_mask *v);
static inline int ab_validate_shader_scalar(ab_validator *c, const ab_shader_scalar *v);
static inline int ab_validate_shader_member(ab_validator *c, const ab_shader_member *v);
static inline int ab_validate_shader_resource_kind(ab_validator *c, const ab_shader_resource_kind *v);
static inline int ab_validate_shader_dimension(ab_validator *c, const ab_shader_dimension *v);
static inline int ab_validate_shader_resource_flags(ab_validator *c, const ab_shader_resource_flags *v);
static inline int ab_validate_shader_resource(ab_validator *c, const ab_shader_resource *v);
static inline int ab_validate_shader_variable(ab_validator *c, const ab_shader_variable *v);
static inline int ab_validate_shader_slot(ab_validator *c, const ab_shader_slot *v);
static inline int ab_validate_shader_stage(ab_validator *c, const ab_shader_stage *v);
static inline int ab_validate_shader_variant(ab_validator *c, const ab_shader_variant *v);
static inline int ab_validate_shader(ab_validator *c, const ab_shader *v);

static inline int ab_validate_shader_language(ab_validator *c, const ab_shader_language *v) {
    (void)c;
    switch (*v) {
    case AB_SHADER_LANGUAGE_SPIRV:
    case AB_SHADER_LANGUAGE_GLSL_ES:
    case AB_SHADER_LANGUAGE_METAL:
        return 1;
    default:
        return 0;
    }
}

static inline int ab_validate_shader_stage_mask(ab_validator *c, const ab_shader_stage_mask *v) {
    (void)c;
    return (*v & ~(uint64_t)0x3fu) == 0;
}

static inline int ab_validate_shader_scalar(ab_validator *c, const ab_shader_scalar *v) {
    (void)c;
    switch (*v) {
    case AB_SHADER_SCALAR_NONE:
    case AB_SHADER_SCALAR_F32:
    case AB_SHADER_SCALAR_I32:
    case AB_SHADER_SCALAR_U32:
    case AB_SHADER_SCALAR_F16:
    case AB_SHADER_SCALAR_F64:
    case AB_SHADER_SCALAR_I8:
    case AB_SHADER_SCALAR_U8:
    case AB_SHADER_SCALAR_I16:
    case AB_SHADER_SCALAR_U16:
    case AB_SHADER_SCALAR_I64:
    case AB_SHADER_SCALAR_U64:
        return 1;
    default:
        return 0;
    }
}

static inline int ab_validate_shader_member(ab_validator *c, const ab_shader_member *v) {
    (void)c, (void)v;
    if (!ab_enter_pointer(c, &v->name, AB_SHAPE_STRING, 1, 1)) return ab_invalid(c, "ShaderMember.name");
    ab_leave(c);
    if (!ab_validate_shader_scalar(c, &v->scalar)) return ab_invalid(c, "ShaderMember.scalar");
    if (v->row_major > 1) return ab_invalid(c, "ShaderMember.row_major");
    if (!ab_enter_pointer(c, &v->arrays, AB_SHAPE_ARRAY, 8, 4)) return ab_invalid(c, "ShaderMember.arrays");
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->members, AB_SHAPE_ARRAY, 40, 4)) return ab_invalid(c, "ShaderMember.members");
    {
        const ab_shader_member *p1 = (const ab_shader_member *)c->target;
        for (size_t i2 = 0; i2 < v->members.count; i2++) {
            if (!ab_validate_shader_member(c, &p1[i2])) return ab_invalid(c, "ShaderMember.members");
        }
    }
    ab_leave(c);
    return 1;
}

static inline int ab_validate_shader_resource_kind(ab_validator *c, const ab_shader_resource_kind *v) {
    (void)c;
    switch (*v) {
    case AB_SHADER_RESOURCE_KIND_UNIFORM_BUFFER:
    case AB_SHADER_RESOURCE_KIND_STORAGE_BUFFER:
    case AB_SHADER_RESOURCE_KIND_PUSH_CONSTANTS:
    case AB_SHADER_RESOURCE_KIND_SAMPLED_TEXTURE:
    case AB_SHADER_RESOURCE_KIND_TEXTURE:
    case AB_SHADER_RESOURCE_KIND_SAMPLER:
    case AB_SHADER_RESOURCE_KIND_STORAGE_IMAGE:
    case AB_SHADER_RESOURCE_KIND_INPUT_ATTACHMENT:
    case AB_SHADER_RESOURCE_KIND_ACCELERATION_STRUCTURE:
        return 1;
    default:
        return 0;
    }
}

static inline int ab_validate_shader_dimension(ab_validator *c, const ab_shader_dimension *v) {
    (void)c;
    switch (*v) {
    case AB_SHADER_DIMENSION_NONE:
    case AB_SHADER_DIMENSION_D1:
    case AB_SHADER_DIMENSION_D2:
    case AB_SHADER_DIMENSION_D3:
    case AB_SHADER_DIMENSION_CUBE:
    case AB_SHADER_DIMENSION_RECTANGLE:
    case AB_SHADER_DIMENSION_BUFFER:
        return 1;
    default:
        return 0;
    }
}

static inline int ab_validate_shader_resource_flags(ab_validator *c, const ab_shader_resource_flags *v) {
    (void)c;
    return (*v & ~(uint64_t)0x1fu) == 0;
}

static inline int ab_validate_shader_resource(ab_validator *c, const ab_shader_resource *v) {
    (void)c, (void)v;
    if (!ab_enter_pointer(c, &v->name, AB_SHAPE_STRING, 1, 1)) return ab_invalid(c, "ShaderResource.name");
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->instance, AB_SHAPE_STRING, 1, 1)) return ab_invalid(c, "ShaderResource.instance");
    ab_leave(c);
    if (!ab_validate_shader_resource_kind(c, &v->kind)) return ab_invalid(c, "ShaderResource.kind");
    if (!ab_validate_shader_stage_mask(c, &v->stages)) return ab_invalid(c, "ShaderResource.stages");
    if (!ab_validate_shader_dimension(c, &v->dimension)) return ab_invalid(c, "ShaderResource.dimension");
    if (!ab_validate_shader_scalar(c, &v->scalar)) return ab_invalid(c, "ShaderResource.scalar");
    if (!ab_validate_shader_resource_flags(c, &v->flags)) return ab_invalid(c, "ShaderResource.flags");
    if (!ab_enter_pointer(c, &v->members, AB_SHAPE_ARRAY, 40, 4)) return ab_invalid(c, "ShaderResource.members");
    {
        const ab_shader_member *p1 = (const ab_shader_member *)c->target;
        for (size_t i2 = 0; i2 < v->members.count; i2++) {
            if (!ab_validate_shader_member(c, &p1[i2])) return ab_invalid(c, "ShaderResource.members");
        }
    }
    ab_leave(c);
    return 1;
}

static inline int ab_validate_shader_variable(ab_validator *c, const ab_shader_variable *v) {
    (void)c, (void)v;
    if (!ab_enter_pointer(c, &v->name, AB_SHAPE_STRING, 1, 1)) return ab_invalid(c, "ShaderVariable.name");
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->semantic, AB_SHAPE_STRING, 1, 1)) return ab_invalid(c, "ShaderVariable.semantic");
    ab_leave(c);
    if (!ab_validate_shader_scalar(c, &v->scalar)) return ab_invalid(c, "ShaderVariable.scalar");
    return 1;
}

static inline int ab_validate_shader_slot(ab_validator *c, const ab_shader_slot *v) {
    (void)c, (void)v;
    if (!ab_enter_pointer(c, &v->name, AB_SHAPE_STRING, 1, 1)) return ab_invalid(c, "ShaderSlot.name");
    ab_leave(c);
    return 1;
}

static inline int ab_validate_shader_stage(ab_validator *c, const ab_shader_stage *v) {
    (void)c, (void)v;
    if (!ab_validate_shader_stage_mask(c, &v->stage)) return ab_invalid(c, "ShaderStage.stage");
    if (!ab_enter_pointer(c, &v->entry, AB_SHAPE_STRING, 1, 1)) return ab_invalid(c, "ShaderStage.entry");
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->slots, AB_SHAPE_ARRAY, 24, 4)) return ab_invalid(c, "ShaderStage.slots");
    {
        const ab_shader_slot *p1 = (const ab_shader_slot *)c->target;
        for (size_t i2 = 0; i2 < v->slots.count; i2++) {
            if (!ab_validate_shader_slot(c, &p1[i2])) return ab_invalid(c, "ShaderStage.slots");
        }
    }
    ab_leave(c);
    if (!ab_enter_span(c, &v->spirv, AB_SECTION_TEMPORARY, AB_SHAPE_ARRAY, 4, 16)) return ab_invalid(c, "ShaderStage.spirv");
    ab_leave(c);
    if (!ab_enter_span(c, &v->text, AB_SECTION_TEMPORARY, AB_SHAPE_ARRAY, 1, 16)) return ab_invalid(c, "ShaderStage.text");
    ab_leave(c);
    return 1;
}

static inline int ab_validate_shader_variant(ab_validator *c, const ab_shader_variant *v) {
    (void)c, (void)v;
    if (!ab_enter_pointer(c, &v->name, AB_SHAPE_STRING, 1, 1)) return ab_invalid(c, "ShaderVariant.name");
    ab_leave(c);
    return 1;
}

static inline int ab_validate_shader(ab_validator *c, const ab_shader *v) {
    (void)c, (void)v;
    if (!ab_validate_shader_language(c, &v->language)) return ab_invalid(c, "Shader.language");
    if (!ab_enter_pointer(c, &v->stages, AB_SHAPE_ARRAY, 36, 4)) return ab_invalid(c, "Shader.stages");
    {
        const ab_shader_stage *p1 = (const ab_shader_stage *)c->target;
        for (size_t i2 = 0; i2 < v->stages.count; i2++) {
            if (!ab_validate_shader_stage(c, &p1[i2])) return ab_invalid(c, "Shader.stages");
        }
    }
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->resources, AB_SHAPE_ARRAY, 48, 4)) return ab_invalid(c, "Shader.resources");
    {
        const ab_shader_resource *p1 = (const ab_shader_resource *)c->target;
        for (size_t i2 = 0; i2 < v->resources.count; i2++) {
            if (!ab_validate_shader_resource(c, &p1[i2])) return ab_invalid(c, "Shader.resources");
        }
    }
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->inputs, AB_SHAPE_ARRAY, 28, 4)) return ab_invalid(c, "Shader.inputs");
    {
        const ab_shader_variable *p1 = (const ab_shader_variable *)c->target;
        for (size_t i2 = 0; i2 < v->inputs.count; i2++) {
            if (!ab_validate_shader_variable(c, &p1[i2])) return ab_invalid(c, "Shader.inputs");
        }
    }
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->outputs, AB_SHAPE_ARRAY, 28, 4)) return ab_invalid(c, "Shader.outputs");
    {
        const ab_shader_variable *p1 = (const ab_shader_variable *)c->target;
        for (size_t i2 = 0; i2 < v->outputs.count; i2++) {
            if (!ab_validate_shader_variable(c, &p1[i2])) return ab_invalid(c, "Shader.outputs");
        }
    }
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->variants, AB_SHAPE_ARRAY, 12, 4)) return ab_invalid(c, "Shader.variants");
    {
        const ab_shader_variant *p1 = (const ab_shader_variant *)c->target;
        for (size_t i2 = 0; i2 < v->variants.count; i2++) {
            if (!ab_validate_shader_variant(c, &p1[i2])) return ab_invalid(c, "Shader.variants");
        }
    }
    ab_leave(c);
    return 1;
}

static inline int ab_validate_root_of_shader(ab_validator *c, const void *root) {
    return ab_validate_shader(c, (const ab_shader *)root);
}

static inline const ab_asset_type *ab_type_of_shader(void) {
    static const ab_asset_type type = {
        "shader", AB_SHADER_MAGIC, AB_SHADER_VERSION, 56,
        ab_validate_root_of_shader, 0, NULL, NULL, NULL, NULL};
    return &type;
}

#endif
