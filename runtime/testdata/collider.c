/* Casts rays at a triangle collider, through its tree and at every triangle, and
 * prints how many hit: collider PAK */
#include "expect.h"

#include <float.h>

static void cross(const double *a, const double *b, double *out) {
    for (int i = 0; i < 3; i++) out[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
}

static double dot(const double *a, const double *b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

typedef struct ray {
    double from[3], along[3], distance;
} ray;

static void hit(const ab_collider_mesh *mesh, uint32_t first, uint32_t count, ray *r) {
    const float *vertices = ab_collider_mesh_vertices(mesh);
    for (const uint32_t *t = ab_collider_mesh_triangles(mesh) + (size_t)3 * first; count--; t += 3) {
        double ab[3], ac[3], off[3], p[3], q[3];
        for (int i = 0; i < 3; i++) {
            double a = vertices[3 * t[0] + i];
            ab[i] = vertices[3 * t[1] + i] - a, ac[i] = vertices[3 * t[2] + i] - a, off[i] = r->from[i] - a;
        }
        cross(r->along, ac, p), cross(off, ab, q);
        double det = dot(p, ab), u = dot(p, off) / det, v = dot(q, r->along) / det, distance = dot(q, ac) / det;
        if (u >= 0 && v >= 0 && u + v <= 1 && distance >= 0 && distance < r->distance) r->distance = distance;
    }
}

static int touches(const ab_bvh_node *node, const ray *r) {
    double enter = 0, leave = r->distance;
    for (int i = 0; i < 3; i++) {
        double a = (node->low[i] - r->from[i]) / r->along[i], b = (node->high[i] - r->from[i]) / r->along[i];
        if ((a < b ? a : b) > enter) enter = a < b ? a : b;
        if ((a < b ? b : a) < leave) leave = a < b ? b : a;
    }
    return enter <= leave;
}

static void cast(const ab_collider_mesh *mesh, ray *r) {
    const ab_bvh_node *nodes = ab_collider_mesh_nodes(mesh);
    uint32_t stack[64] = {0}, size = 1;
    while (size > 0) {
        uint32_t i = stack[--size];
        if (!touches(&nodes[i], r)) continue;
        if (nodes[i].count > 0) {
            hit(mesh, nodes[i].first, nodes[i].count, r);
        } else {
            stack[size++] = nodes[i].first;
            stack[size++] = i + 1;
        }
    }
}

int main(int argc, char **argv) {
    ab_store *store;
    ab_handle handle;
    EXPECT(argc > 1 && ab_store_create(NULL, &store) == AB_OK);
    OK(store, ab_mount(store, argv[1], 0));
    OK(store, ab_load(store, ab_id_of("shape"), &handle));
    EXPECT(ab_get_collider(store, handle)->shape.tag == AB_COLLIDER_SHAPE_MESH);
    const ab_collider_mesh *mesh = &ab_get_collider(store, handle)->shape.as.mesh;
    uint32_t seed = 1, hits = 0;
    for (int n = 0; n < 200; n++) {
        double random[6];
        for (int i = 0; i < 6; i++) random[i] = (seed = seed * 1664525u + 1013904223u) / 4294967296.0;
        ray fast = {{random[0], random[1], random[2]}, {random[3] - 0.5, random[4] - 0.5, random[5] - 0.5}, DBL_MAX}, slow = fast;
        cast(mesh, &fast);
        hit(mesh, 0, mesh->triangles.count, &slow);
        EXPECT(fast.distance == slow.distance);
        hits += fast.distance < DBL_MAX;
    }
    printf("%u\n", (unsigned)hits);
    ab_store_destroy(store);
    return 0;
}
