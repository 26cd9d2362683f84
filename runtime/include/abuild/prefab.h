/* Code generated from prefab.schema. DO NOT EDIT. */
#ifndef ABUILD_PREFAB_SCHEMA_H
#define ABUILD_PREFAB_SCHEMA_H

#include "layout.h"
#include "mesh.h"

typedef struct ab_prefab_node ab_prefab_node;
typedef struct ab_prefab ab_prefab;

/* What is known of a node. */
typedef uint32_t ab_node_flags;
/* its world matrix mirrors, so the front of a triangle is clockwise */
#define AB_NODE_FLAGS_MIRRORED 1u

/* A node. It is scaled, then rotated, then moved, within its parent. */
struct ab_prefab_node {
    /* may be empty, and may repeat */
    ab_pointer name;
    /* the index of an earlier node, or -1 */
    int32_t parent;
    /* or none
     * The slot of its mesh. */
    ab_slot mesh;
    ab_node_flags flags;
    float translation[3];
    /* a unit quaternion: x, y, z, w */
    float rotation[4];
    float scale[3];
    /* from the node's space to the prefab's, column by column */
    float world[16];
};
AB_ASSERT_SIZE(ab_prefab_node, 124);
AB_ASSERT_OFFSET(ab_prefab_node, name, name, 0);
AB_ASSERT_OFFSET(ab_prefab_node, parent, parent, 8);
AB_ASSERT_OFFSET(ab_prefab_node, mesh, mesh, 12);
AB_ASSERT_OFFSET(ab_prefab_node, flags, flags, 16);
AB_ASSERT_OFFSET(ab_prefab_node, translation, translation, 20);
AB_ASSERT_OFFSET(ab_prefab_node, rotation, rotation, 32);
AB_ASSERT_OFFSET(ab_prefab_node, scale, scale, 48);
AB_ASSERT_OFFSET(ab_prefab_node, world, world, 60);

/* A tree of nodes. */
struct ab_prefab {
    /* of every mesh where it stands */
    ab_bounds bounds;
    /* depth first, so that a branch is a range */
    ab_pointer nodes;
};
#define AB_PREFAB_MAGIC 0x42465041u
#define AB_PREFAB_VERSION 1u
AB_ASSERT_SIZE(ab_prefab, 48);
AB_ASSERT_OFFSET(ab_prefab, bounds, bounds, 0);
AB_ASSERT_OFFSET(ab_prefab, nodes, nodes, 40);

static inline const char *ab_prefab_node_name(const ab_prefab_node *v) {
    return (const char *)ab_text(ab_pointer_data(&v->name));
}

static inline const ab_prefab_node *ab_prefab_nodes(const ab_prefab *v) {
    return (const ab_prefab_node *)ab_pointer_data(&v->nodes);
}

static inline int ab_validate_node_flags(ab_validator *c, const ab_node_flags *v);
static inline int ab_validate_prefab_node(ab_validator *c, const ab_prefab_node *v);
static inline int ab_validate_prefab(ab_validator *c, const ab_prefab *v);

static inline int ab_validate_node_flags(ab_validator *c, const ab_node_flags *v) {
    (void)c;
    return (*v & ~(uint64_t)0x1u) == 0;
}

static inline int ab_validate_prefab_node(ab_validator *c, const ab_prefab_node *v) {
    (void)c, (void)v;
    if (!ab_enter_pointer(c, &v->name, AB_SHAPE_STRING, 1, 1)) return ab_invalid(c, "PrefabNode.name");
    ab_leave(c);
    if (!ab_validate_node_flags(c, &v->flags)) return ab_invalid(c, "PrefabNode.flags");
    return 1;
}

static inline int ab_validate_prefab(ab_validator *c, const ab_prefab *v) {
    (void)c, (void)v;
    if (!ab_enter_pointer(c, &v->nodes, AB_SHAPE_ARRAY, 124, 4)) return ab_invalid(c, "Prefab.nodes");
    {
        const ab_prefab_node *p1 = (const ab_prefab_node *)c->target;
        for (size_t i2 = 0; i2 < v->nodes.count; i2++) {
            if (!ab_validate_prefab_node(c, &p1[i2])) return ab_invalid(c, "Prefab.nodes");
        }
    }
    ab_leave(c);
    return 1;
}

#endif
