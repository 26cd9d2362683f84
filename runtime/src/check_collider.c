/* A game follows a collider's indices on the CPU, so each one is checked. */
#include "check.h"

#define MAX_DEPTH 64

static const char *hull_fault(const ab_collider_hull *hull) {
    const ab_hull_face *faces = ab_collider_hull_faces(hull);
    const uint8_t *indices = ab_collider_hull_indices(hull);
    if (hull->vertices.count < 4 || hull->vertices.count > 255) return "ColliderHull.vertices";
    for (uint32_t i = 0; i < hull->faces.count; i++) {
        uint64_t end = (uint64_t)faces[i].first_index + faces[i].index_count;
        if (faces[i].index_count < 3 || end > hull->indices.count) return "ColliderHull.faces";
    }
    for (uint32_t i = 0; i < hull->indices.count; i++) {
        if (indices[i] >= hull->vertices.count) return "ColliderHull.indices";
    }
    return NULL;
}

/* A depth-first walk must meet the nodes in order, which rules out cycles and
 * shared children. */
static int is_tree(const ab_bvh_node *nodes, uint32_t count, uint32_t triangles) {
    struct { uint32_t node, depth; } waiting[MAX_DEPTH];
    uint32_t size = 0, depth = 1;
    for (uint32_t i = 0; i < count; i++) {
        if (nodes[i].count == 0) {
            if (++depth > MAX_DEPTH) return 0;
            waiting[size].node = nodes[i].first;
            waiting[size++].depth = depth;
            continue;
        }
        if ((uint64_t)nodes[i].first + nodes[i].count > triangles) return 0;
        if (size == 0) return i + 1 == count;
        if (waiting[--size].node != i + 1) return 0;
        depth = waiting[size].depth;
    }
    return 0;
}

static const char *triangles_fault(const ab_collider_mesh *mesh) {
    const uint32_t *indices = ab_collider_mesh_triangles(mesh);
    for (uint64_t i = 0; i < 3 * (uint64_t)mesh->triangles.count; i++) {
        if (indices[i] >= mesh->vertices.count) return "ColliderMesh.triangles";
    }
    return is_tree(ab_collider_mesh_nodes(mesh), mesh->nodes.count, mesh->triangles.count) ? NULL : "ColliderMesh.nodes";
}

const char *abi_collider_fault(const ab_collider *collider) {
    switch (collider->shape.tag) {
    case AB_COLLIDER_SHAPE_CONVEX: return hull_fault(&collider->shape.as.convex);
    case AB_COLLIDER_SHAPE_MESH: return triangles_fault(&collider->shape.as.mesh);
    default: return NULL;
    }
}
