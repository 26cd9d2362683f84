/* Code generated from mesh.schema. DO NOT EDIT. */
#ifndef ABUILD_MESH_SCHEMA_H
#define ABUILD_MESH_SCHEMA_H

#include "versions.h"
#include "material.h"
#include "skeleton.h"

typedef struct ab_bounds ab_bounds;
typedef struct ab_vertex_attribute ab_vertex_attribute;
typedef struct ab_morph_delta ab_morph_delta;
typedef struct ab_morph_target ab_morph_target;
typedef struct ab_mesh_lod ab_mesh_lod;
typedef struct ab_submesh ab_submesh;
typedef struct ab_mesh ab_mesh;

/* A box and a sphere that each hold every vertex at rest. All zeros where there is none. */
struct ab_bounds {
    float low[3];
    float high[3];
    float center[3];
    float radius;
};
AB_ASSERT_SIZE(ab_bounds, 40);
AB_ASSERT_ALIGNMENT(ab_bounds, 4);
AB_ASSERT_OFFSET(ab_bounds, low, low, 0);
AB_ASSERT_OFFSET(ab_bounds, high, high, 12);
AB_ASSERT_OFFSET(ab_bounds, center, center, 24);
AB_ASSERT_OFFSET(ab_bounds, radius, radius, 36);

/* What a vertex attribute means. */
typedef uint8_t ab_vertex_semantic;
#define AB_VERTEX_SEMANTIC_POSITION 1u
#define AB_VERTEX_SEMANTIC_NORMAL 2u
/* the bitangent is cross(normal, xyz) * w */
#define AB_VERTEX_SEMANTIC_TANGENT 3u
/* (0, 0) is the texture's top left corner */
#define AB_VERTEX_SEMANTIC_UV 4u
/* linear RGBA */
#define AB_VERTEX_SEMANTIC_COLOR 5u
/* four indices into the skeleton's joints */
#define AB_VERTEX_SEMANTIC_JOINTS 6u
/* the joints' shares, heaviest first; they sum to exactly one */
#define AB_VERTEX_SEMANTIC_WEIGHTS 7u
/* its name tells */
#define AB_VERTEX_SEMANTIC_CUSTOM 8u

/* How each component of a vertex attribute is stored, in the asset's byte order. */
typedef uint8_t ab_vertex_component;
#define AB_VERTEX_COMPONENT_FLOAT32 1u
#define AB_VERTEX_COMPONENT_UNORM8 2u
#define AB_VERTEX_COMPONENT_SNORM8 3u
#define AB_VERTEX_COMPONENT_UINT8 4u
#define AB_VERTEX_COMPONENT_UNORM16 5u
#define AB_VERTEX_COMPONENT_SNORM16 6u
#define AB_VERTEX_COMPONENT_UINT16 7u

/* One attribute of a submesh. Its value is what is stored, times scale, plus bias. */
struct ab_vertex_attribute {
    ab_vertex_semantic semantic;
    /* tells several of one semantic apart, from 0 with no gaps */
    uint8_t set;
    ab_vertex_component component;
    /* From 1 to 4. */
    uint8_t components;
    /* bytes from the start of the mesh's vertices to the first value */
    uint32_t offset;
    /* bytes from one vertex to the next */
    uint32_t stride;
    float scale[4];
    float bias[4];
    /* a custom attribute's, such as "_WIND"; else empty */
    ab_pointer name;
};
AB_ASSERT_SIZE(ab_vertex_attribute, 52);
AB_ASSERT_ALIGNMENT(ab_vertex_attribute, 4);
AB_ASSERT_OFFSET(ab_vertex_attribute, semantic, semantic, 0);
AB_ASSERT_OFFSET(ab_vertex_attribute, set, set, 1);
AB_ASSERT_OFFSET(ab_vertex_attribute, component, component, 2);
AB_ASSERT_OFFSET(ab_vertex_attribute, components, components, 3);
AB_ASSERT_OFFSET(ab_vertex_attribute, offset, offset, 4);
AB_ASSERT_OFFSET(ab_vertex_attribute, stride, stride, 8);
AB_ASSERT_OFFSET(ab_vertex_attribute, scale, scale, 12);
AB_ASSERT_OFFSET(ab_vertex_attribute, bias, bias, 28);
AB_ASSERT_OFFSET(ab_vertex_attribute, name, name, 44);

/* What one morph target adds to one attribute, at weight 1. */
struct ab_morph_delta {
    /* an index into the mesh's targets */
    uint32_t target;
    ab_vertex_attribute attribute;
};
AB_ASSERT_SIZE(ab_morph_delta, 56);
AB_ASSERT_ALIGNMENT(ab_morph_delta, 4);
AB_ASSERT_OFFSET(ab_morph_delta, target, target, 0);
AB_ASSERT_OFFSET(ab_morph_delta, attribute, attribute, 4);

/* A shape that a mesh can blend towards. */
struct ab_morph_target {
    /* may be empty */
    ab_pointer name;
    /* where no node and no clip gives one */
    float weight;
};
AB_ASSERT_SIZE(ab_morph_target, 12);
AB_ASSERT_ALIGNMENT(ab_morph_target, 4);
AB_ASSERT_OFFSET(ab_morph_target, name, name, 0);
AB_ASSERT_OFFSET(ab_morph_target, weight, weight, 8);

/* What indices list. The value is the number of indices in each. The front of a
 * triangle is counter-clockwise. */
typedef uint8_t ab_topology;
#define AB_TOPOLOGY_POINTS 1u
#define AB_TOPOLOGY_LINES 2u
#define AB_TOPOLOGY_TRIANGLES 3u

/* The value is the size of an index in bytes. No index has all its bits set. */
typedef uint8_t ab_index_format;
#define AB_INDEX_FORMAT_UINT16 2u
#define AB_INDEX_FORMAT_UINT32 4u

/* One level of detail: a range of a submesh's indices, over the same vertices. */
struct ab_mesh_lod {
    /* counted from the submesh's index_offset */
    uint32_t first_index;
    uint32_t index_count;
    /* how far it strays from level 0, in the mesh's units */
    float deviation;
};
AB_ASSERT_SIZE(ab_mesh_lod, 12);
AB_ASSERT_ALIGNMENT(ab_mesh_lod, 4);
AB_ASSERT_OFFSET(ab_mesh_lod, first_index, first_index, 0);
AB_ASSERT_OFFSET(ab_mesh_lod, index_count, index_count, 4);
AB_ASSERT_OFFSET(ab_mesh_lod, deviation, deviation, 8);

/* One draw. */
struct ab_submesh {
    /* none means glTF's default material
     * The slot of its material. */
    ab_slot material;
    ab_topology topology;
    ab_index_format index_format;
    uint8_t pad6_[2];
    uint32_t vertex_count;
    /* bytes from the start of the mesh's indices; a multiple of 16 */
    uint32_t index_offset;
    ab_bounds bounds;
    /* by semantic and then set */
    ab_pointer attributes;
    /* finest first; at least one */
    ab_pointer lods;
    /* by target; one that is all zeros is left out */
    ab_pointer morphs;
    /* its primitive's, as JSON; or empty */
    ab_pointer extras;
};
AB_ASSERT_SIZE(ab_submesh, 88);
AB_ASSERT_ALIGNMENT(ab_submesh, 4);
AB_ASSERT_OFFSET(ab_submesh, material, material, 0);
AB_ASSERT_OFFSET(ab_submesh, topology, topology, 4);
AB_ASSERT_OFFSET(ab_submesh, index_format, index_format, 5);
AB_ASSERT_OFFSET(ab_submesh, vertex_count, vertex_count, 8);
AB_ASSERT_OFFSET(ab_submesh, index_offset, index_offset, 12);
AB_ASSERT_OFFSET(ab_submesh, bounds, bounds, 16);
AB_ASSERT_OFFSET(ab_submesh, attributes, attributes, 56);
AB_ASSERT_OFFSET(ab_submesh, lods, lods, 64);
AB_ASSERT_OFFSET(ab_submesh, morphs, morphs, 72);
AB_ASSERT_OFFSET(ab_submesh, extras, extras, 80);

/* A mesh: one vertex buffer, one index buffer, and the draws that use them.
 * Space is right-handed, with +Y up, in metres. */
struct ab_mesh {
    ab_bounds bounds;
    /* A skinned mesh's, and none for a static one. A prefab's node may bind the
     * mesh to another.
     * The slot of its skeleton. */
    ab_slot skeleton;
    /* the farthest that quantization moved a position */
    float quantization_error;
    ab_pointer submeshes;
    ab_pointer targets;
    /* the source's, as JSON; or empty */
    ab_pointer extras;
    ab_span vertices;
    ab_span indices;
};
#define AB_MESH_MAGIC 0x48534d41u
#define AB_MESH_VERSION 1u
AB_ASSERT_SIZE(ab_mesh, 88);
AB_ASSERT_ALIGNMENT(ab_mesh, 4);
AB_ASSERT_OFFSET(ab_mesh, bounds, bounds, 0);
AB_ASSERT_OFFSET(ab_mesh, skeleton, skeleton, 40);
AB_ASSERT_OFFSET(ab_mesh, quantization_error, quantization_error, 44);
AB_ASSERT_OFFSET(ab_mesh, submeshes, submeshes, 48);
AB_ASSERT_OFFSET(ab_mesh, targets, targets, 56);
AB_ASSERT_OFFSET(ab_mesh, extras, extras, 64);
AB_ASSERT_OFFSET(ab_mesh, vertices, vertices, 72);
AB_ASSERT_OFFSET(ab_mesh, indices, indices, 80);

static inline const char *ab_vertex_attribute_name(const ab_vertex_attribute *v) {
    return (const char *)ab_text(ab_pointer_data(&v->name));
}

static inline const char *ab_morph_target_name(const ab_morph_target *v) {
    return (const char *)ab_text(ab_pointer_data(&v->name));
}

static inline const ab_vertex_attribute *ab_submesh_attributes(const ab_submesh *v) {
    return (const ab_vertex_attribute *)ab_pointer_data(&v->attributes);
}

static inline const ab_mesh_lod *ab_submesh_lods(const ab_submesh *v) {
    return (const ab_mesh_lod *)ab_pointer_data(&v->lods);
}

static inline const ab_morph_delta *ab_submesh_morphs(const ab_submesh *v) {
    return (const ab_morph_delta *)ab_pointer_data(&v->morphs);
}

static inline const char *ab_submesh_extras(const ab_submesh *v) {
    return (const char *)ab_text(ab_pointer_data(&v->extras));
}

static inline const ab_submesh *ab_mesh_submeshes(const ab_mesh *v) {
    return (const ab_submesh *)ab_pointer_data(&v->submeshes);
}

static inline const ab_morph_target *ab_mesh_targets(const ab_mesh *v) {
    return (const ab_morph_target *)ab_pointer_data(&v->targets);
}

static inline const char *ab_mesh_extras(const ab_mesh *v) {
    return (const char *)ab_text(ab_pointer_data(&v->extras));
}

static inline const uint8_t *ab_mesh_vertices(const ab_mesh *v, const void *temporary) {
    return (const uint8_t *)ab_span_data(&v->vertices, temporary);
}

static inline const uint8_t *ab_mesh_indices(const ab_mesh *v, const void *temporary) {
    return (const uint8_t *)ab_span_data(&v->indices, temporary);
}

static inline int ab_validate_vertex_semantic(ab_validator *c, const ab_vertex_semantic *v);
static inline int ab_validate_vertex_component(ab_validator *c, const ab_vertex_component *v);
static inline int ab_validate_vertex_attribute(ab_validator *c, const ab_vertex_attribute *v);
static inline int ab_validate_morph_delta(ab_validator *c, const ab_morph_delta *v);
static inline int ab_validate_morph_target(ab_validator *c, const ab_morph_target *v);
static inline int ab_validate_topology(ab_validator *c, const ab_topology *v);
static inline int ab_validate_index_format(ab_validator *c, const ab_index_format *v);
static inline int ab_validate_submesh(ab_validator *c, const ab_submesh *v);
static inline int ab_validate_mesh(ab_validator *c, const ab_mesh *v);

static inline int ab_validate_vertex_semantic(ab_validator *c, const ab_vertex_semantic *v) {
    (void)c;
    switch (*v) {
    case AB_VERTEX_SEMANTIC_POSITION:
    case AB_VERTEX_SEMANTIC_NORMAL:
    case AB_VERTEX_SEMANTIC_TANGENT:
    case AB_VERTEX_SEMANTIC_UV:
    case AB_VERTEX_SEMANTIC_COLOR:
    case AB_VERTEX_SEMANTIC_JOINTS:
    case AB_VERTEX_SEMANTIC_WEIGHTS:
    case AB_VERTEX_SEMANTIC_CUSTOM:
        return 1;
    default:
        return 0;
    }
}

static inline int ab_validate_vertex_component(ab_validator *c, const ab_vertex_component *v) {
    (void)c;
    switch (*v) {
    case AB_VERTEX_COMPONENT_FLOAT32:
    case AB_VERTEX_COMPONENT_UNORM8:
    case AB_VERTEX_COMPONENT_SNORM8:
    case AB_VERTEX_COMPONENT_UINT8:
    case AB_VERTEX_COMPONENT_UNORM16:
    case AB_VERTEX_COMPONENT_SNORM16:
    case AB_VERTEX_COMPONENT_UINT16:
        return 1;
    default:
        return 0;
    }
}

static inline int ab_validate_vertex_attribute(ab_validator *c, const ab_vertex_attribute *v) {
    (void)c, (void)v;
    if (!ab_validate_vertex_semantic(c, &v->semantic)) return ab_invalid(c, "VertexAttribute.semantic");
    if (!ab_validate_vertex_component(c, &v->component)) return ab_invalid(c, "VertexAttribute.component");
    if (!ab_uint_within(v->components, 1u, 4u)) return ab_invalid(c, "VertexAttribute.components");
    if (!ab_enter_pointer(c, &v->name, AB_SHAPE_STRING, 1, 1)) return ab_invalid(c, "VertexAttribute.name");
    ab_leave(c);
    return 1;
}

static inline int ab_validate_morph_delta(ab_validator *c, const ab_morph_delta *v) {
    (void)c, (void)v;
    if (!ab_validate_vertex_attribute(c, &v->attribute)) return ab_invalid(c, "MorphDelta.attribute");
    return 1;
}

static inline int ab_validate_morph_target(ab_validator *c, const ab_morph_target *v) {
    (void)c, (void)v;
    if (!ab_enter_pointer(c, &v->name, AB_SHAPE_STRING, 1, 1)) return ab_invalid(c, "MorphTarget.name");
    ab_leave(c);
    return 1;
}

static inline int ab_validate_topology(ab_validator *c, const ab_topology *v) {
    (void)c;
    switch (*v) {
    case AB_TOPOLOGY_POINTS:
    case AB_TOPOLOGY_LINES:
    case AB_TOPOLOGY_TRIANGLES:
        return 1;
    default:
        return 0;
    }
}

static inline int ab_validate_index_format(ab_validator *c, const ab_index_format *v) {
    (void)c;
    switch (*v) {
    case AB_INDEX_FORMAT_UINT16:
    case AB_INDEX_FORMAT_UINT32:
        return 1;
    default:
        return 0;
    }
}

static inline int ab_validate_submesh(ab_validator *c, const ab_submesh *v) {
    (void)c, (void)v;
    if (!ab_validate_topology(c, &v->topology)) return ab_invalid(c, "Submesh.topology");
    if (!ab_validate_index_format(c, &v->index_format)) return ab_invalid(c, "Submesh.index_format");
    if (!ab_enter_pointer(c, &v->attributes, AB_SHAPE_ARRAY, 52, 4)) return ab_invalid(c, "Submesh.attributes");
    {
        const ab_vertex_attribute *p1 = (const ab_vertex_attribute *)c->target;
        for (size_t i2 = 0; i2 < v->attributes.count; i2++) {
            if (!ab_validate_vertex_attribute(c, &p1[i2])) return ab_invalid(c, "Submesh.attributes");
        }
    }
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->lods, AB_SHAPE_ARRAY, 12, 4)) return ab_invalid(c, "Submesh.lods");
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->morphs, AB_SHAPE_ARRAY, 56, 4)) return ab_invalid(c, "Submesh.morphs");
    {
        const ab_morph_delta *p1 = (const ab_morph_delta *)c->target;
        for (size_t i2 = 0; i2 < v->morphs.count; i2++) {
            if (!ab_validate_morph_delta(c, &p1[i2])) return ab_invalid(c, "Submesh.morphs");
        }
    }
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->extras, AB_SHAPE_STRING, 1, 1)) return ab_invalid(c, "Submesh.extras");
    ab_leave(c);
    return 1;
}

static inline int ab_validate_mesh(ab_validator *c, const ab_mesh *v) {
    (void)c, (void)v;
    if (!ab_enter_pointer(c, &v->submeshes, AB_SHAPE_ARRAY, 88, 4)) return ab_invalid(c, "Mesh.submeshes");
    {
        const ab_submesh *p1 = (const ab_submesh *)c->target;
        for (size_t i2 = 0; i2 < v->submeshes.count; i2++) {
            if (!ab_validate_submesh(c, &p1[i2])) return ab_invalid(c, "Mesh.submeshes");
        }
    }
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->targets, AB_SHAPE_ARRAY, 12, 4)) return ab_invalid(c, "Mesh.targets");
    {
        const ab_morph_target *p1 = (const ab_morph_target *)c->target;
        for (size_t i2 = 0; i2 < v->targets.count; i2++) {
            if (!ab_validate_morph_target(c, &p1[i2])) return ab_invalid(c, "Mesh.targets");
        }
    }
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->extras, AB_SHAPE_STRING, 1, 1)) return ab_invalid(c, "Mesh.extras");
    ab_leave(c);
    if (!ab_enter_span(c, &v->vertices, AB_SECTION_TEMPORARY, AB_SHAPE_ARRAY, 1, 16)) return ab_invalid(c, "Mesh.vertices");
    ab_leave(c);
    if (!ab_enter_span(c, &v->indices, AB_SECTION_TEMPORARY, AB_SHAPE_ARRAY, 1, 16)) return ab_invalid(c, "Mesh.indices");
    ab_leave(c);
    return 1;
}

static inline int ab_validate_root_of_mesh(ab_validator *c, const void *root) {
    return ab_validate_mesh(c, (const ab_mesh *)root);
}

static inline const ab_asset_type *ab_type_of_mesh(void) {
    static const ab_asset_type type = {
        "mesh", AB_MESH_MAGIC, AB_MESH_VERSION, 88,
        ab_validate_root_of_mesh, 0, NULL, NULL, NULL, NULL};
    return &type;
}

#endif
