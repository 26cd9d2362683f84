/* Code generated from collider.schema. DO NOT EDIT. */
#ifndef ABUILD_COLLIDER_SCHEMA_H
#define ABUILD_COLLIDER_SCHEMA_H

#include "versions.h"
#include "mesh.h"

typedef struct ab_collider_box ab_collider_box;
typedef struct ab_collider_sphere ab_collider_sphere;
typedef struct ab_collider_capsule ab_collider_capsule;
typedef struct ab_hull_face ab_hull_face;
typedef struct ab_collider_hull ab_collider_hull;
typedef struct ab_bvh_node ab_bvh_node;
typedef struct ab_collider_mesh ab_collider_mesh;
typedef struct ab_collider_shape ab_collider_shape;
typedef struct ab_collider ab_collider;

/* A box about its centre. */
struct ab_collider_box {
    float center[3];
    /* along its own axes; one may be 0 */
    float half_extents[3];
    /* a unit quaternion: x, y, z, w */
    float rotation[4];
};
AB_ASSERT_SIZE(ab_collider_box, 40);
AB_ASSERT_ALIGNMENT(ab_collider_box, 4);
AB_ASSERT_OFFSET(ab_collider_box, center, center, 0);
AB_ASSERT_OFFSET(ab_collider_box, half_extents, half_extents, 12);
AB_ASSERT_OFFSET(ab_collider_box, rotation, rotation, 24);

/* A ball. */
struct ab_collider_sphere {
    float center[3];
    float radius;
};
AB_ASSERT_SIZE(ab_collider_sphere, 16);
AB_ASSERT_ALIGNMENT(ab_collider_sphere, 4);
AB_ASSERT_OFFSET(ab_collider_sphere, center, center, 0);
AB_ASSERT_OFFSET(ab_collider_sphere, radius, radius, 12);

/* All that lies within a radius of the line between two points. */
struct ab_collider_capsule {
    float start[3];
    float end[3];
    float radius;
};
AB_ASSERT_SIZE(ab_collider_capsule, 28);
AB_ASSERT_ALIGNMENT(ab_collider_capsule, 4);
AB_ASSERT_OFFSET(ab_collider_capsule, start, start, 0);
AB_ASSERT_OFFSET(ab_collider_capsule, end, end, 12);
AB_ASSERT_OFFSET(ab_collider_capsule, radius, radius, 24);

/* A side of a hull. dot(normal, p) <= distance for every p inside. */
struct ab_hull_face {
    /* of length 1, pointing out */
    float normal[3];
    float distance;
    /* its corners in the hull's indices, counter-clockwise from outside */
    uint32_t first_index;
    /* at least 3 */
    uint32_t index_count;
};
AB_ASSERT_SIZE(ab_hull_face, 24);
AB_ASSERT_ALIGNMENT(ab_hull_face, 4);
AB_ASSERT_OFFSET(ab_hull_face, normal, normal, 0);
AB_ASSERT_OFFSET(ab_hull_face, distance, distance, 12);
AB_ASSERT_OFFSET(ab_hull_face, first_index, first_index, 16);
AB_ASSERT_OFFSET(ab_hull_face, index_count, index_count, 20);

/* A closed convex solid of 4 to 255 vertices. */
struct ab_collider_hull {
    ab_pointer vertices;
    ab_pointer faces;
    ab_pointer indices;
};
AB_ASSERT_SIZE(ab_collider_hull, 24);
AB_ASSERT_ALIGNMENT(ab_collider_hull, 4);
AB_ASSERT_OFFSET(ab_collider_hull, vertices, vertices, 0);
AB_ASSERT_OFFSET(ab_collider_hull, faces, faces, 8);
AB_ASSERT_OFFSET(ab_collider_hull, indices, indices, 16);

/* A box around some triangles. An inner node's children are the node that follows
 * it and the node `first`. */
struct ab_bvh_node {
    float low[3];
    float high[3];
    /* a leaf's first triangle, or an inner node's second child */
    uint32_t first;
    /* of a leaf's triangles; 0 for an inner node */
    uint32_t count;
};
AB_ASSERT_SIZE(ab_bvh_node, 32);
AB_ASSERT_ALIGNMENT(ab_bvh_node, 4);
AB_ASSERT_OFFSET(ab_bvh_node, low, low, 0);
AB_ASSERT_OFFSET(ab_bvh_node, high, high, 12);
AB_ASSERT_OFFSET(ab_bvh_node, first, first, 24);
AB_ASSERT_OFFSET(ab_bvh_node, count, count, 28);

/* Triangles, with a tree of boxes to find them by. */
struct ab_collider_mesh {
    /* no two are equal */
    ab_pointer vertices;
    /* counter-clockwise from the front; each has an area */
    ab_pointer triangles;
    /* depth first; no path from the root has more than 64 */
    ab_pointer nodes;
};
AB_ASSERT_SIZE(ab_collider_mesh, 24);
AB_ASSERT_ALIGNMENT(ab_collider_mesh, 4);
AB_ASSERT_OFFSET(ab_collider_mesh, vertices, vertices, 0);
AB_ASSERT_OFFSET(ab_collider_mesh, triangles, triangles, 8);
AB_ASSERT_OFFSET(ab_collider_mesh, nodes, nodes, 16);

/* The kinds of collider. */
struct ab_collider_shape {
    uint32_t tag; /* 0 for no member */
    union {
        ab_collider_box box;
        ab_collider_sphere sphere;
        ab_collider_capsule capsule;
        ab_collider_hull convex;
        ab_collider_mesh mesh;
        uint8_t size_[40];
    } as;
};
#define AB_COLLIDER_SHAPE_BOX 1u
#define AB_COLLIDER_SHAPE_SPHERE 2u
#define AB_COLLIDER_SHAPE_CAPSULE 3u
#define AB_COLLIDER_SHAPE_CONVEX 4u
#define AB_COLLIDER_SHAPE_MESH 5u
AB_ASSERT_SIZE(ab_collider_shape, 44);
AB_ASSERT_ALIGNMENT(ab_collider_shape, 4);
AB_ASSERT_OFFSET(ab_collider_shape, box, as.box, 4);
AB_ASSERT_OFFSET(ab_collider_shape, sphere, as.sphere, 4);
AB_ASSERT_OFFSET(ab_collider_shape, capsule, as.capsule, 4);
AB_ASSERT_OFFSET(ab_collider_shape, convex, as.convex, 4);
AB_ASSERT_OFFSET(ab_collider_shape, mesh, as.mesh, 4);

/* A shape for physics, in the space of the node that holds it. */
struct ab_collider {
    /* of the shape */
    ab_bounds bounds;
    /* none where the source has nothing to collide with */
    ab_collider_shape shape;
};
#define AB_COLLIDER_MAGIC 0x4c4f4341u
#define AB_COLLIDER_VERSION 1u
AB_ASSERT_SIZE(ab_collider, 84);
AB_ASSERT_ALIGNMENT(ab_collider, 4);
AB_ASSERT_OFFSET(ab_collider, bounds, bounds, 0);
AB_ASSERT_OFFSET(ab_collider, shape, shape, 40);

static inline const float *ab_collider_hull_vertices(const ab_collider_hull *v) {
    return (const float *)ab_pointer_data(&v->vertices);
}

static inline const ab_hull_face *ab_collider_hull_faces(const ab_collider_hull *v) {
    return (const ab_hull_face *)ab_pointer_data(&v->faces);
}

static inline const uint8_t *ab_collider_hull_indices(const ab_collider_hull *v) {
    return (const uint8_t *)ab_pointer_data(&v->indices);
}

static inline const float *ab_collider_mesh_vertices(const ab_collider_mesh *v) {
    return (const float *)ab_pointer_data(&v->vertices);
}

static inline const uint32_t *ab_collider_mesh_triangles(const ab_collider_mesh *v) {
    return (const uint32_t *)ab_pointer_data(&v->triangles);
}

static inline const ab_bvh_node *ab_collider_mesh_nodes(const ab_collider_mesh *v) {
    return (const ab_bvh_node *)ab_pointer_data(&v->nodes);
}

static inline int ab_validate_collider_hull(ab_validator *c, const ab_collider_hull *v);
static inline int ab_validate_collider_mesh(ab_validator *c, const ab_collider_mesh *v);
static inline int ab_validate_collider_shape(ab_validator *c, const ab_collider_shape *v);
static inline int ab_validate_collider(ab_validator *c, const ab_collider *v);

static inline int ab_validate_collider_hull(ab_validator *c, const ab_collider_hull *v) {
    (void)c, (void)v;
    if (!ab_enter_pointer(c, &v->vertices, AB_SHAPE_ARRAY, 12, 16)) return ab_invalid(c, "ColliderHull.vertices");
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->faces, AB_SHAPE_ARRAY, 24, 16)) return ab_invalid(c, "ColliderHull.faces");
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->indices, AB_SHAPE_ARRAY, 1, 16)) return ab_invalid(c, "ColliderHull.indices");
    ab_leave(c);
    return 1;
}

static inline int ab_validate_collider_mesh(ab_validator *c, const ab_collider_mesh *v) {
    (void)c, (void)v;
    if (!ab_enter_pointer(c, &v->vertices, AB_SHAPE_ARRAY, 12, 16)) return ab_invalid(c, "ColliderMesh.vertices");
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->triangles, AB_SHAPE_ARRAY, 12, 16)) return ab_invalid(c, "ColliderMesh.triangles");
    ab_leave(c);
    if (!ab_enter_pointer(c, &v->nodes, AB_SHAPE_ARRAY, 32, 16)) return ab_invalid(c, "ColliderMesh.nodes");
    ab_leave(c);
    return 1;
}

static inline int ab_validate_collider_shape(ab_validator *c, const ab_collider_shape *v) {
    (void)c, (void)v;
    if (v->tag > 5u) return ab_invalid(c, "ColliderShape");
    if (v->tag == AB_COLLIDER_SHAPE_CONVEX) {
        if (!ab_validate_collider_hull(c, &v->as.convex)) return ab_invalid(c, "ColliderShape.convex");
    }
    if (v->tag == AB_COLLIDER_SHAPE_MESH) {
        if (!ab_validate_collider_mesh(c, &v->as.mesh)) return ab_invalid(c, "ColliderShape.mesh");
    }
    return 1;
}

static inline int ab_validate_collider(ab_validator *c, const ab_collider *v) {
    (void)c, (void)v;
    if (!ab_validate_collider_shape(c, &v->shape)) return ab_invalid(c, "Collider.shape");
    return 1;
}

static inline int ab_validate_root_of_collider(ab_validator *c, const void *root) {
    return ab_validate_collider(c, (const ab_collider *)root);
}

static inline const ab_asset_type *ab_type_of_collider(void) {
    static const ab_asset_type type = {
        "collider", AB_COLLIDER_MAGIC, AB_COLLIDER_VERSION, 84,
        ab_validate_root_of_collider, 0, NULL, NULL, NULL, NULL};
    return &type;
}

#endif
