/* Gives each mesh's buffers to the GPU as it loads, and draws it with its materials. */
#ifndef VIEWER_MESH_H
#define VIEWER_MESH_H

#include "gl.h"
#include "world.h"

ab_result meshes_register(ab_store *store);

struct mesh_pass {
    ab_store *store;
    GLuint draw_block, instances; /* buffers to write into */
    bool blended;                 /* draws the submeshes that blend, or else the others */
    unsigned without;             /* of enum feature */
};

bool mesh_blends(ab_store *store, const struct item *item);

/* Draws items that differ only in their matrices, and returns the number of triangles. */
size_t mesh_draw(const struct mesh_pass *pass, const struct item *items, size_t count);

#endif
