/* Code generated from prefab.schema. DO NOT EDIT. */
#ifndef ABUILD_PREFAB_SCHEMA_H
#define ABUILD_PREFAB_SCHEMA_H

#include "versions.h"
#include "clip.h"
#include "collider.h"
#include "mesh.h"
#include "schema.h"
#include "skeleton.h"

typedef struct ab_mesh_instance ab_mesh_instance;
typedef struct ab_link ab_link;
typedef struct ab_prefab_component ab_prefab_component;
typedef struct ab_prefab_node ab_prefab_node;
typedef struct ab_prefab_skin ab_prefab_skin;
typedef struct ab_prefab_clip ab_prefab_clip;
typedef struct ab_camera ab_camera;
typedef struct ab_light ab_light;
typedef struct ab_prefab ab_prefab;

/* What is known of a node. */
typedef uint32_t ab_node_flags;
/* its world matrix mirrors, so the front of a triangle is clockwise */
#define AB_NODE_FLAGS_MIRRORED 1u
/* its source asks that a level keep it out of the cells */
#define AB_NODE_FLAGS_ALWAYS_LOADED 2u

/* One copy of a node's mesh, within the node's space. */
struct ab_mesh_instance {
    float translation[3];
    float rotation[4];
    float scale[3];
};
AB_ASSERT_SIZE(ab_mesh_instance, 40);
AB_ASSERT_ALIGNMENT(ab_mesh_instance, 4);
AB_ASSERT_OFFSET(ab_mesh_instance, translation, translation, 0);
AB_ASSERT_OFFSET(ab_mesh_instance, rotation, rotation, 12);
AB_ASSERT_OFFSET(ab_mesh_instance, scale, scale, 28);

/* Another asset that a node or a prefab names, such as the level behind a door.
 * The pak entry says whether it is eager, lazy or external. */
struct ab_link {
    ab_pointer name;
    ab_slot target;
};
AB_ASSERT_SIZE(ab_link, 12);
AB_ASSERT_ALIGNMENT(ab_link, 4);
AB_ASSERT_OFFSET(ab_link, name, name, 0);
AB_ASSERT_OFFSET(ab_link, target, target, 8);

/* A value of one of a studio's asset types, which a node carries. */
struct ab_prefab_component {
    /* of its type */
    uint32_t magic;
    /* lazy, and only for tools
     * The slot of its schema. */
    ab_slot schema;
    /* A whole asset, with its header, version and sections. Its references are
     * slots of the prefab's. */
    ab_pointer data;
};
AB_ASSERT_SIZE(ab_prefab_component, 16);
AB_ASSERT_ALIGNMENT(ab_prefab_component, 4);
AB_ASSERT_OFFSET(ab_prefab_component, magic, magic, 0);
AB_ASSERT_OFFSET(ab_prefab_component, schema, schema, 4);
AB_ASSERT_OFFSET(ab_prefab_component, data, data, 8);

/* A node. It is scaled, then rotated, then moved, within its parent. */
struct AB_ALIGNED_8 ab_prefab_node {
    /* The FNV-1a of its name, made distinct within its source file. Clips name
     * their targets by it. */
    uint64_t id;
    /* may be empty, and may repeat */
    ab_pointer name;
    /* the index of an earlier node, or -1 */
    int32_t parent;
    ab_node_flags flags;
    /* or none
     * The slot of its mesh. */
    ab_slot mesh;
    /* or none
     * The slot of its collider. */
    ab_slot collider;
    /* one that is nested here, or none
     * The slot of its prefab. */
    ab_slot prefab;
    /* An index into the prefab's skins, or -1. A skinned mesh stands where its
     * joints put it, whatever this node's transform says. */
    int32_t skin;
    /* an index into the prefab's cameras, or -1 */
    int32_t camera;
    /* an index into the prefab's lights, or -1 */
    int32_t light;
    float translation[3];
    /* a unit quaternion: x, y, z, w */
    float rotation[4];
    float scale[3];
    /* from the node's space to the prefab's, column by column */
    float world[16];
    /* of its mesh's morph targets; none leaves the mesh's own */
    ab_pointer weights;
    /* if there are any, the mesh is drawn at these alone */
    ab_pointer instances;
    /* by name */
    ab_pointer links;
    /* at most one of a type, by their types' names */
    ab_pointer components;
    /* the source's, as JSON; or empty */
    ab_pointer extras;
};
AB_ASSERT_SIZE(ab_prefab_node, 192);
AB_ASSERT_ALIGNMENT(ab_prefab_node, 8);
AB_ASSERT_OFFSET(ab_prefab_node, id, id, 0);
AB_ASSERT_OFFSET(ab_prefab_node, name, name, 8);
AB_ASSERT_OFFSET(ab_prefab_node, parent, parent, 16);
AB_ASSERT_OFFSET(ab_prefab_node, flags, flags, 20);
AB_ASSERT_OFFSET(ab_prefab_node, mesh, mesh, 24);
AB_ASSERT_OFFSET(ab_prefab_node, collider, collider, 28);
AB_ASSERT_OFFSET(ab_prefab_node, prefab, prefab, 32);
AB_ASSERT_OFFSET(ab_prefab_node, skin, skin, 36);
AB_ASSERT_OFFSET(ab_prefab_node, camera, camera, 40);
AB_ASSERT_OFFSET(ab_prefab_node, light, light, 44);
AB_ASSERT_OFFSET(ab_prefab_node, translation, translation, 48);
AB_ASSERT_OFFSET(ab_prefab_node, rotation, rotation, 60);
AB_ASSERT_OFFSET(ab_prefab_node, scale, scale, 76);
AB_ASSERT_OFFSET(ab_prefab_node, world, world, 88);
AB_ASSERT_OFFSET(ab_prefab_node, weights, weights, 152);
AB_ASSERT_OFFSET(ab_prefab_node, instances, instances, 160);
AB_ASSERT_OFFSET(ab_prefab_node, links, links, 168);
AB_ASSERT_OFFSET(ab_prefab_node, components, components, 176);
AB_ASSERT_OFFSET(ab_prefab_node, extras, extras, 184);

/* A skeleton whose bones are nodes of the prefab. */
struct ab_prefab_skin {
    /* The slot of its skeleton. */
    ab_slot skeleton;
    /* the node of each of the skeleton's joints */
    ab_pointer nodes;
};
AB_ASSERT_SIZE(ab_prefab_skin, 12);
AB_ASSERT_ALIGNMENT(ab_prefab_skin, 4);
AB_ASSERT_OFFSET(ab_prefab_skin, skeleton, skeleton, 0);
AB_ASSERT_OFFSET(ab_prefab_skin, nodes, nodes, 4);

/* A clip that moves the prefab's nodes. */
struct ab_prefab_clip {
    /* its part's name, less "clip/" */
    ab_pointer name;
    /* The slot of its clip. */
    ab_slot clip;
};
AB_ASSERT_SIZE(ab_prefab_clip, 12);
AB_ASSERT_ALIGNMENT(ab_prefab_clip, 4);
AB_ASSERT_OFFSET(ab_prefab_clip, name, name, 0);
AB_ASSERT_OFFSET(ab_prefab_clip, clip, clip, 8);

/* How a camera projects. */
typedef uint8_t ab_projection;
#define AB_PROJECTION_PERSPECTIVE 1u
#define AB_PROJECTION_ORTHOGRAPHIC 2u

/* A camera, which looks down its node's -Z. */
struct ab_camera {
    ab_pointer name;
    ab_projection projection;
    uint8_t pad9_[3];
    /* radians; perspective only */
    float y_fov;
    /* 0 for the viewport's; perspective only */
    float aspect_ratio;
    /* half the width of the view; orthographic only */
    float x_mag;
    float y_mag;
    float z_near;
    /* 0 for infinity */
    float z_far;
    ab_pointer extras;
};
AB_ASSERT_SIZE(ab_camera, 44);
AB_ASSERT_ALIGNMENT(ab_camera, 4);
AB_ASSERT_OFFSET(ab_camera, name, name, 0);
AB_ASSERT_OFFSET(ab_camera, projection, projection, 8);
AB_ASSERT_OFFSET(ab_camera, y_fov, y_fov, 12);
AB_ASSERT_OFFSET(ab_camera, aspect_ratio, aspect_ratio, 16);
AB_ASSERT_OFFSET(ab_camera, x_mag, x_mag, 20);
AB_ASSERT_OFFSET(ab_camera, y_mag, y_mag, 24);
AB_ASSERT_OFFSET(ab_camera, z_near, z_near, 28);
AB_ASSERT_OFFSET(ab_camera, z_far, z_far, 32);
AB_ASSERT_OFFSET(ab_camera, extras, extras, 36);

/* The kinds of KHR_lights_punctual. */
typedef uint8_t ab_light_kind;
#define AB_LIGHT_KIND_DIRECTIONAL 1u
#define AB_LIGHT_KIND_POINT 2u
#define AB_LIGHT_KIND_SPOT 3u

/* A light, which shines down its node's -Z. */
struct ab_light {
    ab_pointer name;
    ab_light_kind kind;
    uint8_t pad9_[3];
    /* linear */
    float color[3];
    /* lux for a directional light, and candela for the others */
    float intensity;
    /* 0 for no limit */
    float range;
    /* radians from the axis; spot only */
    float inner_cone;
    float outer_cone;
    ab_pointer extras;
};
AB_ASSERT_SIZE(ab_light, 48);
AB_ASSERT_ALIGNMENT(ab_light, 4);
AB_ASSERT_OFFSET(ab_light, name, name, 0);
AB_ASSERT_OFFSET(ab_light, kind, kind, 8);
AB_ASSERT_OFFSET(ab_light, color, color, 12);
AB_ASSERT_OFFSET(ab_light, intensity, intensity, 24);
AB_ASSERT_OFFSET(ab_light, range, range, 28);
AB_ASSERT_OFFSET(ab_light, inner_cone, inner_cone, 32);
AB_ASSERT_OFFSET(ab_light, outer_cone, outer_cone, 36);
AB_ASSERT_OFFSET(ab_light, extras, extras, 40);

/* A tree of nodes. */
struct ab_prefab {
    /* of every mesh where it stands at rest */
    ab_bounds bounds;
    /* depth first, so that a branch is a range */
    ab_pointer nodes;
    ab_pointer skins;
    ab_pointer clips;
    ab_pointer cameras;
    ab_pointer lights;
    /* by name */
    ab_pointer links;
    /* its scene's, as JSON; or empty */
    ab_pointer extras;
};
#define AB_PREFAB_MAGIC 0x42465041u
#define AB_PREFAB_VERSION 1u
AB_ASSERT_SIZE(ab_prefab, 96);
AB_ASSERT_ALIGNMENT(ab_prefab, 4);
AB_ASSERT_OFFSET(ab_prefab, bounds, bounds, 0);
AB_ASSERT_OFFSET(ab_prefab, nodes, nodes, 40);
AB_ASSERT_OFFSET(ab_prefab, skins, skins, 48);
AB_ASSERT_OFFSET(ab_prefab, clips, clips, 56);
AB_ASSERT_OFFSET(ab_prefab, cameras, cameras, 64);
AB_ASSERT_OFFSET(ab_prefab, lights, lights, 72);
AB_ASSERT_OFFSET(ab_prefab, links, links, 80);
AB_ASSERT_OFFSET(ab_prefab, extras, extras, 88);

static inline const char *ab_link_name(const ab_link *v) {
    return (const char *)ab_text(ab_pointer_data(&v->name));
}

static inline const uint8_t *ab_prefab_component_data(const ab_prefab_component *v) {
    return (const uint8_t *)ab_pointer_data(&v->data);
}

static inline const char *ab_prefab_node_name(const ab_prefab_node *v) {
    return (const char *)ab_text(ab_pointer_data(&v->name));
}

static inline const float *ab_prefab_node_weights(const ab_prefab_node *v) {
    return (const float *)ab_pointer_data(&v->weights);
}

static inline const ab_mesh_instance *ab_prefab_node_instances(const ab_prefab_node *v) {
    return (const ab_mesh_instance *)ab_pointer_data(&v->instances);
}

static inline const ab_link *ab_prefab_node_links(const ab_prefab_node *v) {
    return (const ab_link *)ab_pointer_data(&v->links);
}

static inline const ab_prefab_component *ab_prefab_node_components(const ab_prefab_node *v) {
    return (const ab_prefab_component *)ab_pointer_data(&v->components);
}

static inline const char *ab_prefab_node_extras(const ab_prefab_node *v) {
    return (const char *)ab_text(ab_pointer_data(&v->extras));
}

static inline const uint32_t *ab_prefab_skin_nodes(const ab_prefab_skin *v) {
    return (const uint32_t *)ab_pointer_data(&v->nodes);
}

static inline const char *ab_prefab_clip_name(const ab_prefab_clip *v) {
    return (const char *)ab_text(ab_pointer_data(&v->name));
}

static inline const char *ab_camera_name(const ab_camera *v) {
    return (const char *)ab_text(ab_pointer_data(&v->name));
}

static inline const char *ab_camera_extras(const ab_camera *v) {
    return (const char *)ab_text(ab_pointer_data(&v->extras));
}

static inline const char *ab_light_name(const ab_light *v) {
    return (const char *)ab_text(ab_pointer_data(&v->name));
}

static inline const char *ab_light_extras(const ab_light *v) {
    return (const char *)ab_text(ab_pointer_data(&v->extras));
}

static inline const ab_prefab_node *ab_prefab_nodes(const ab_prefab *v) {
    return (const ab_prefab_node *)ab_pointer_data(&v->nodes);
}

static inline const ab_prefab_skin *ab_prefab_skins(const ab_prefab *v) {
    return (const ab_prefab_skin *)ab_pointer_data(&v->skins);
}

static inline const ab_prefab_clip *ab_prefab_clips(const ab_prefab *v) {
    return (const ab_prefab_clip *)ab_pointer_data(&v->clips);
}

static inline const ab_camera *ab_prefab_cameras(const ab_prefab *v) {
    return (const ab_camera *)ab_pointer_data(&v->cameras);
}

static inline const ab_light *ab_prefab_lights(const ab_prefab *v) {
    return (const ab_light *)ab_pointer_data(&v->lights);
}

static inline const ab_link *ab_prefab_links(const ab_prefab *v) {
    return (const ab_link *)ab_pointer_data(&v->links);
}

static inline const char *ab_prefab_extras(const ab_prefab *v) {
    return (const char *)ab_text(ab_pointer_data(&v->extras));
}

static inline int ab_validate_node_flags(ab_validator *c, const ab_node_flags *v);
static inline int ab_validate_link(ab_validator *c, const ab_link *v);
static inline int ab_validate_prefab_component(ab_validator *c, const ab_prefab_component *v);
static inline int ab_validate_prefab_node(ab_validator *c, const ab_prefab_node *v);
static inline int ab_validate_prefab_skin(ab_validator *c, const ab_prefab_skin *v);
static inline int ab_validate_prefab_clip(ab_validator *c, const ab_prefab_clip *v);
static inline int ab_validate_projection(ab_validator *c, const ab_projection *v);
static inline int ab_validate_camera(ab_validator *c, const ab_camera *v);
static inline int ab_validate_light_kind(ab_validator *c, const ab_light_kind *v);
static inline int ab_validate_light(ab_validator *c, const ab_light *v);
static inline int ab_validate_prefab(ab_validator *c, const ab_prefab *v);

static inline int ab_validate_node_flags(ab_validator *c, const ab_node_flags *v) {
    (void)c;
    return (*v & ~(uint64_t)0x3u) == 0;
}

static inline int ab_validate_link(ab_validator *c, const ab_link *v) {
    (void)c, (void)v;
    if (!ab_enter_pointer(c, &v->name, AB_SHAPE_STRING, 1, 1)) return ab_invalid(c, "Link.name");
    ab_leave(c);
    return 1;
}

static inline int ab_validate_prefab_component(ab_validator *c, const ab_prefab_component *v) {
    (void)c, (void)v;
    if (!ab_enter_pointer(c, &v->data, AB_SHAPE_ARRAY, 1, 16)) return ab_invalid(c, "PrefabComponent.data");
    ab_leave(c);
    return 1;
}

static inline int ab_validate_prefab_node(ab_validator *c, const ab_prefab_node *v) {
    (void)c, (void)v;
    if (!ab_enter_pointer(c, &v->name, AB_SHAPE_STRING, 1, 1)) return ab_invalid(c, "PrefabNode.name");
    ab_leave(c);
    if (!ab_validate_node_flags(c, &v->flags)) return ab_invalid(c, "PrefabNode.flags");
    if (!ab_enter_pointer(c, &v->weights, AB_SHAPE_ARRAY, 4, 4)) return ab_invalid(c, "PrefabNode.weights");
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->instances, AB_SHAPE_ARRAY, 40, 16)) return ab_invalid(c, "PrefabNode.instances");
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->links, AB_SHAPE_ARRAY, 12, 4)) return ab_invalid(c, "PrefabNode.links");
    {
        const ab_link *p1 = (const ab_link *)c->target;
        for (size_t i2 = 0; i2 < v->links.count; i2++) {
            if (!ab_validate_link(c, &p1[i2])) return ab_invalid(c, "PrefabNode.links");
        }
    }
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->components, AB_SHAPE_ARRAY, 16, 4)) return ab_invalid(c, "PrefabNode.components");
    {
        const ab_prefab_component *p1 = (const ab_prefab_component *)c->target;
        for (size_t i2 = 0; i2 < v->components.count; i2++) {
            if (!ab_validate_prefab_component(c, &p1[i2])) return ab_invalid(c, "PrefabNode.components");
        }
    }
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->extras, AB_SHAPE_STRING, 1, 1)) return ab_invalid(c, "PrefabNode.extras");
    ab_leave(c);
    return 1;
}

static inline int ab_validate_prefab_skin(ab_validator *c, const ab_prefab_skin *v) {
    (void)c, (void)v;
    if (!ab_enter_pointer(c, &v->nodes, AB_SHAPE_ARRAY, 4, 4)) return ab_invalid(c, "PrefabSkin.nodes");
    ab_leave(c);
    return 1;
}

static inline int ab_validate_prefab_clip(ab_validator *c, const ab_prefab_clip *v) {
    (void)c, (void)v;
    if (!ab_enter_pointer(c, &v->name, AB_SHAPE_STRING, 1, 1)) return ab_invalid(c, "PrefabClip.name");
    ab_leave(c);
    return 1;
}

static inline int ab_validate_projection(ab_validator *c, const ab_projection *v) {
    (void)c;
    switch (*v) {
    case AB_PROJECTION_PERSPECTIVE:
    case AB_PROJECTION_ORTHOGRAPHIC:
        return 1;
    default:
        return 0;
    }
}

static inline int ab_validate_camera(ab_validator *c, const ab_camera *v) {
    (void)c, (void)v;
    if (!ab_enter_pointer(c, &v->name, AB_SHAPE_STRING, 1, 1)) return ab_invalid(c, "Camera.name");
    ab_leave(c);
    if (!ab_validate_projection(c, &v->projection)) return ab_invalid(c, "Camera.projection");
    if (!ab_enter_pointer(c, &v->extras, AB_SHAPE_STRING, 1, 1)) return ab_invalid(c, "Camera.extras");
    ab_leave(c);
    return 1;
}

static inline int ab_validate_light_kind(ab_validator *c, const ab_light_kind *v) {
    (void)c;
    switch (*v) {
    case AB_LIGHT_KIND_DIRECTIONAL:
    case AB_LIGHT_KIND_POINT:
    case AB_LIGHT_KIND_SPOT:
        return 1;
    default:
        return 0;
    }
}

static inline int ab_validate_light(ab_validator *c, const ab_light *v) {
    (void)c, (void)v;
    if (!ab_enter_pointer(c, &v->name, AB_SHAPE_STRING, 1, 1)) return ab_invalid(c, "Light.name");
    ab_leave(c);
    if (!ab_validate_light_kind(c, &v->kind)) return ab_invalid(c, "Light.kind");
    if (!ab_enter_pointer(c, &v->extras, AB_SHAPE_STRING, 1, 1)) return ab_invalid(c, "Light.extras");
    ab_leave(c);
    return 1;
}

static inline int ab_validate_prefab(ab_validator *c, const ab_prefab *v) {
    (void)c, (void)v;
    if (!ab_enter_pointer(c, &v->nodes, AB_SHAPE_ARRAY, 192, 8)) return ab_invalid(c, "Prefab.nodes");
    {
        const ab_prefab_node *p1 = (const ab_prefab_node *)c->target;
        for (size_t i2 = 0; i2 < v->nodes.count; i2++) {
            if (!ab_validate_prefab_node(c, &p1[i2])) return ab_invalid(c, "Prefab.nodes");
        }
    }
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->skins, AB_SHAPE_ARRAY, 12, 4)) return ab_invalid(c, "Prefab.skins");
    {
        const ab_prefab_skin *p1 = (const ab_prefab_skin *)c->target;
        for (size_t i2 = 0; i2 < v->skins.count; i2++) {
            if (!ab_validate_prefab_skin(c, &p1[i2])) return ab_invalid(c, "Prefab.skins");
        }
    }
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->clips, AB_SHAPE_ARRAY, 12, 4)) return ab_invalid(c, "Prefab.clips");
    {
        const ab_prefab_clip *p1 = (const ab_prefab_clip *)c->target;
        for (size_t i2 = 0; i2 < v->clips.count; i2++) {
            if (!ab_validate_prefab_clip(c, &p1[i2])) return ab_invalid(c, "Prefab.clips");
        }
    }
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->cameras, AB_SHAPE_ARRAY, 44, 4)) return ab_invalid(c, "Prefab.cameras");
    {
        const ab_camera *p1 = (const ab_camera *)c->target;
        for (size_t i2 = 0; i2 < v->cameras.count; i2++) {
            if (!ab_validate_camera(c, &p1[i2])) return ab_invalid(c, "Prefab.cameras");
        }
    }
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->lights, AB_SHAPE_ARRAY, 48, 4)) return ab_invalid(c, "Prefab.lights");
    {
        const ab_light *p1 = (const ab_light *)c->target;
        for (size_t i2 = 0; i2 < v->lights.count; i2++) {
            if (!ab_validate_light(c, &p1[i2])) return ab_invalid(c, "Prefab.lights");
        }
    }
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->links, AB_SHAPE_ARRAY, 12, 4)) return ab_invalid(c, "Prefab.links");
    {
        const ab_link *p1 = (const ab_link *)c->target;
        for (size_t i2 = 0; i2 < v->links.count; i2++) {
            if (!ab_validate_link(c, &p1[i2])) return ab_invalid(c, "Prefab.links");
        }
    }
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->extras, AB_SHAPE_STRING, 1, 1)) return ab_invalid(c, "Prefab.extras");
    ab_leave(c);
    return 1;
}

static inline int ab_validate_root_of_prefab(ab_validator *c, const void *root) {
    return ab_validate_prefab(c, (const ab_prefab *)root);
}

static inline const ab_asset_type *ab_type_of_prefab(void) {
    static const ab_asset_type type = {
        "prefab", AB_PREFAB_MAGIC, AB_PREFAB_VERSION, 96,
        ab_validate_root_of_prefab, 0, NULL, NULL, NULL, NULL};
    return &type;
}

#endif
